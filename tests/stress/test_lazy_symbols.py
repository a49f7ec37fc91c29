"""Symbols are opened, decoded and demangled at first use, which many threads may reach at once."""

import json
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from excess import source_map

from support.builder import FIXTURES
from support.dwarf_writer import LineSequence, Scope, Unit, dwarf_sections
from support.inbox import native_crash
from support.macho_writer import MachO, Symbol
from support.minidump import crash_in

COPIES = 24
THREADS = 6
JAVA = "a.a: no stock\n\tat a.a.a(SourceFile:1)\n"
MAPPING = "shop.Cart -> a.a:\n    1:1:void pay():7:7 -> a\n"
JAVASCRIPT = "Error: no price\n    at p (https://shop.example/app.js:1:1)\n"


def native_report(image):
    code = [name for name in image.symbols if "stock_reserve" in name or name.startswith("_Z")]
    return json.dumps(native_crash(image, "main", *code)).encode()


def zipped_dsym(builder, folder):
    app = builder.macho()
    with zipfile.ZipFile(folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(app.dwarf, "Shop")
    return native_report(app), folder / "a.zip", "main.c"


def debug_map(builder, folder):
    app = builder.macho(keeps_debug_map=True)
    return native_report(app), shutil.copy(app.binary, folder), "main.c"


def compressed_elf(builder, _folder):
    app = builder.elf(link_flags=["-Wl,--compress-debug-sections=zlib"])
    return native_report(app), app.binary, "main.c"


def many_units(_builder, folder):
    """With enough symbols for them to be read beside the DWARF."""
    code = range(0x100001000, 0x100001000 + 4 * 20_000)
    starts = code[::400]
    units = [
        Unit("/a.c", [Scope("f", [range(at, at + 4)])], [LineSequence([(at, 7)], at + 4)])
        for at in starts
    ]
    symbols = [Symbol(f"_s{at}", at) for at in code[::4]]
    image = MachO(code, dwarf=dwarf_sections(units), symbols=symbols)
    rows = "".join(f"{number} Many {at + 2:#x}\n" for number, at in enumerate(starts))
    listed = f"0x100000000 - {code.stop:#x} Many arm64 <{image.uuid.hex}> /Many"
    report = f"Thread 0 Crashed:\n{rows}\nBinary Images:\n{listed}\n"
    return report.encode(), image.write(folder / "Many"), "a.c"


def minidump(builder, _folder):
    app = builder.macho()
    return crash_in(app, "stock_reserve", "main").to_bytes(), app.binary.parent, "main.c"


def java(_builder, folder):
    (folder / "mapping.txt").write_text(MAPPING)
    return JAVA.encode(), folder / "mapping.txt", "pay"


def javascript(_builder, folder):
    (folder / "app.js.map").write_text(source_map('["cart.js"]'))
    return JAVASCRIPT.encode(), folder / "app.js.map", "cart.js"


@pytest.mark.parametrize(
    "make", [zipped_dsym, debug_map, compressed_elf, many_units, minidump, java, javascript]
)
def test_threads_of_a_batch_all_give_what_one_gives(faultline, builder, tmp_path, make):
    report, symbols, expected = make(builder, tmp_path)
    (faultline.home / "report").write_bytes(report)
    command = ("symbolicate", "--format", "json", "--source-root", FIXTURES, "-s", symbols)
    alone = faultline(*command, "report").stdout
    assert expected in alone
    assert faultline(*command, "-j", THREADS, *["report"] * COPIES).stdout == alone * COPIES


@pytest.mark.parametrize("make", [zipped_dsym, minidump, javascript])
def test_threads_of_a_server_all_give_one_answer(serve, faultline, builder, tmp_path, make):
    report, symbols, expected = make(builder, tmp_path)
    server = serve("--threads", THREADS)
    faultline("symbols", "add", "--store", server.store, symbols)
    is_dump = make is minidump
    route = "/minidump" if is_dump else "/applecrashreport"
    part = ("upload_file_minidump" if is_dump else "apple_crash_report", "report", report)
    with ThreadPoolExecutor(THREADS) as pool:
        answers = set(pool.map(lambda _: server.post(route, parts=[part]).text, range(COPIES)))
    assert len(answers) == 1
    assert expected in answers.pop()
