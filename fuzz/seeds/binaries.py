"""Debug files, and the index and unwind files that the command makes of them."""

import os
import shutil
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from pointer_formats import FORMATS, ClassicImage
from swift_app import swift_library
from test_breakpad_files import SAVED_AS
from test_breakpad_stacks import CASES, write_symbols
from test_walk_tables import ELF_BUILDS
from twins import CLASSIC, catalog, strip
from walked_programs import PLAIN, link_elf

from support.builder import FIXTURES, SHOP_C, Builder, Image
from support.dwarf_writer import LineSequence, Scope, Unit, dwarf_sections
from support.folders import CHECKOUT
from support.headers import Section, read_headers
from support.macho_writer import MachO, Symbol
from support.reload_peer import numbers
from support.tools import llvm_tool, run_tool
from support.windows import build_windows

STOCK = ("shop/stock.c",)
FOLDED = ("folded/twins.c", "folded/market.c")
DWARF_SECTIONS = "info abbrev line str line_str ranges rnglists aranges str_offsets addr"
ARCHS = ("x86", "x86_64", "arm", "arm64")
WINDOWS, MACOS, LINUX = 1, 2, 4


def parts(*contents: bytes) -> bytes:
    return b"<PART>".join(contents)


def faultline(*arguments: object) -> None:
    run_tool(os.environ["FAULTLINE"], *arguments)


def contents_of(file: bytes, section: Section | None) -> bytes:
    return file[section.offset :][: section.size] if section else b""


def code_of(file: bytes) -> range:
    """As offsets from the image's start."""
    headers = read_headers(file)
    text = headers.sections.get(".text") or headers.sections["__text"]
    return range(
        text.address - headers.text_address, text.address - headers.text_address + text.size
    )


def sample(offsets: range, count: int) -> bytes:
    return numbers(*offsets[:: len(offsets) // count + 1])


def folded_images(builder: Builder) -> Iterator[Image]:
    yield builder.elf(FOLDED, flags=["-O2", "-ffunction-sections"], link_flags=["-Wl,--icf=all"])
    yield builder.macho(FOLDED, link_flags=["-dylib", "--icf=all", "--keep-icf-stabs"])


def apple_walker(builder: Builder, arch: str, flag: str) -> Path:
    options = (*PLAIN, "-funwind-tables", flag)
    return builder.macho(["walk/calls.c"], arch=arch, flags=options, link_flags=["-dylib"]).binary


def objects(builder: Builder) -> Iterator[bytes]:
    for arch in ("x86_64", "arm64_32"):
        app = builder.macho(SHOP_C, arch=arch)
        yield from (app.binary.read_bytes(), app.dwarf.read_bytes())
    yield from (image.dwarf.read_bytes() for image in folded_images(builder))
    for arch, flag in (("x86_64", "-gz"), ("armv7a", "-funwind-tables"), ("powerpc64", "-g")):
        yield builder.elf(STOCK, arch=arch, flags=[flag]).binary.read_bytes()
    yield apple_walker(builder, "x86_64", "-fomit-frame-pointer").read_bytes()
    thin = builder.macho(STOCK, link_flags=["-dylib"]).dwarf.read_bytes()
    yield struct.pack(">7I", 0xCAFEBABE, 1, 0x100000C, 0, 28, len(thin), 2) + thin
    with TemporaryDirectory() as folder:
        linked, debug = Path(folder, "linked"), builder.elf(STOCK).binary
        run_tool(llvm_tool("llvm-objcopy"), "-S", f"--add-gnu-debuglink={debug}", debug, linked)
        yield linked.read_bytes()


def metadata(builder: Builder) -> Iterator[bytes]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        for arch, *flags in (["arm64"], ["x86_64", *CLASSIC, "-no_function_starts"]):
            yield strip(catalog(builder, arch, *flags).binary, folder).read_bytes()
        for form in FORMATS.values():
            binary = strip(catalog(builder, form.arch, *CLASSIC).binary, folder)
            yield ClassicImage(binary).chained(form)
        yield ClassicImage(strip(catalog(builder, "arm64", *CLASSIC).binary, folder)).threaded()
        yield strip(catalog(builder, "arm64", "-no_function_starts").binary, folder).read_bytes()
        if shutil.which("swiftc"):
            yield strip(swift_library(builder), folder).read_bytes()


def dwarf(builder: Builder) -> Iterator[bytes]:
    builds = (
        ("clang", STOCK, "-gdwarf-2"),
        ("clang", SHOP_C, "-gdwarf-4", "-gdwarf-aranges", "-ffunction-sections"),
        ("clang", STOCK, "-gdwarf-5", "-gdwarf64"),
        ("clang", ["shop/pricing.cpp"], "-gdwarf-5", "-ffunction-sections"),
        ("clang", SHOP_C, "-flto"),
        ("gcc", STOCK, "-gdwarf-5"),
        ("gcc", ["shop/pricing.cpp"], "-gdwarf-4"),
    )
    images = [
        builder.elf(files, compiler=name, flags=["-O2", *more]) for name, files, *more in builds
    ]
    for image in (*images, *folded_images(builder)):
        file, prefix = image.dwarf.read_bytes(), "__" if image.dsym else "."
        sections = read_headers(file).sections
        text = sections[f"{prefix}text"]
        place = struct.pack("<QQx", text.address, text.size)
        found = (sections.get(f"{prefix}debug_{name}") for name in DWARF_SECTIONS.split())
        yield parts(place, *(contents_of(file, section) for section in found))


def index(builder: Builder) -> Iterator[bytes]:
    with TemporaryDirectory() as folder:
        output = Path(folder, "index")
        for image in (builder.macho(), builder.elf(flags=["-O2"]), *folded_images(builder)):
            offsets = sample(code_of(image.binary.read_bytes()), 32)
            for options in ((), ("--names-only",)):
                faultline("index", *options, image.dwarf, "-o", output)
                yield parts(offsets, output.read_bytes())
        code = range(0x1000, 0x1400)
        names = [Symbol(f"_{'add_to_cart_' * 16}{at}", at) for at in code[::16]]
        lines = LineSequence([(at, at % 97 + 1) for at in code[:512:2]], code[512])
        unit = Unit("/cart.c", [Scope("pay", [code[:512]])], [lines])
        large = MachO(code, text_address=0, symbols=names, dwarf={**dwarf_sections([unit])})
        faultline("index", large.write(Path(folder, "Large")), "-o", output)
        yield parts(sample(code, 32), output.read_bytes())
    released = next((CHECKOUT / "tests/store/version-1").rglob("index"))
    yield parts(sample(range(0x4000, 0x4200), 32), released.read_bytes())


def breakpad(_: Builder) -> Iterator[bytes]:
    yield from SAVED_AS.values()
    with TemporaryDirectory() as folder:
        for arch, _registers, _words, records in CASES.values():
            yield write_symbols(Path(folder), arch, records.encode()).read_bytes()


def unwind_file_of(debug_file: Path) -> bytes:
    with TemporaryDirectory() as store:
        faultline("symbols", "add", "--store", store, debug_file)
        return next(Path(store).rglob("unwind")).read_bytes()


def walk(arch: str, system: int, code: range, debug_file: Path, *sections: bytes) -> bytes:
    starts = bytes([ARCHS.index(arch), system]) + numbers(code[len(code) // 2]) + sample(code, 16)
    return parts(starts, unwind_file_of(debug_file), *sections)


def walk_loaded(arch: str, system: int, binary: Path, prefix: str) -> bytes:
    file = binary.read_bytes()
    headers = read_headers(file)
    sections = []
    for name in ("text", "eh_frame", "eh_frame_hdr", "unwind_info"):
        section = headers.sections.get(prefix + name)
        offset = section.address - headers.text_address if section else 0
        sections.append(struct.pack("<I", offset) + contents_of(file, section))
    return walk(arch, system, code_of(file), binary, *sections)


def unwind(builder: Builder) -> Iterator[bytes]:
    for arch, *flags in ELF_BUILDS.values():
        binary = link_elf(builder, arch, ["walk/calls.c", "walk/host.c"], flags)
        yield walk_loaded(arch, LINUX, binary, ".")
    for arch in ("x86_64", "arm64"):
        for frames in ("-fomit-frame-pointer", "-fno-omit-frame-pointer"):
            yield walk_loaded(arch, MACOS, apple_walker(builder, arch, frames), "__")
        yield walk_loaded(arch, LINUX, builder.elf(arch=arch.replace("arm", "aarch")).binary, ".")
        for level in ("-O0", "-O2"):
            program = build_windows(builder, arch, level, sources=("frames.c",))
            yield walk(arch, WINDOWS, program.code, program.exe)
    yield walk_loaded("x86_64", LINUX, builder.elf(["walk/expressions.S"]).binary, ".")
    program = build_windows(builder, "x86")
    yield walk("x86", WINDOWS, program.code, program.pdb)
    with TemporaryDirectory() as folder:
        for arch, _registers, _words, records in CASES.values():
            symbols = write_symbols(Path(folder), arch, records.encode())
            yield walk(arch, WINDOWS, range(0x1010, 0x3010, 0x1000), symbols)


def object_files(builder: Builder) -> Iterator[bytes]:
    clang = llvm_tool("clang")
    for target in ("arm64-apple-ios16.0", "x86_64-apple-macos13.0"):
        (compiled,) = builder.compile(clang, STOCK, ("-target", target))
        yield parts(b"", compiled.read_bytes())
    image = builder.macho(STOCK, arch="x86_64", link_flags=["-dylib"], keeps_debug_map=True)
    yield parts(image.binary.read_bytes(), compiled.read_bytes())
    yield parts(image.dwarf.read_bytes(), compiled.read_bytes())
    with TemporaryDirectory() as folder:
        for style in ("darwin", "gnu"):
            archive = Path(folder, style)
            run_tool(llvm_tool("llvm-ar"), f"--format={style}", "rc", archive, compiled)
            yield parts(image.binary.read_bytes(), archive.read_bytes())
    linking = ("-dylib", "--icf=all", "--keep-icf-stabs")
    image = builder.macho(FOLDED, link_flags=linking, keeps_debug_map=True)
    (compiled,) = builder.compile(clang, FOLDED[:1], ("-target", "arm64-apple-ios16.0"))
    yield parts(image.binary.read_bytes(), compiled.read_bytes())
    for source in ("reload/layout/shop.c", "reload/layout/shapes.cpp"):
        (compiled,) = builder.compile(clang, [source], ("-target", "x86_64-linux-gnu", "-fPIC"))
        yield parts(b"", compiled.read_bytes())
        yield parts(builder.elf([source]).binary.read_bytes(), compiled.read_bytes())


def zlib_pieces(_: Builder) -> Iterator[bytes]:
    """Only after a full flush does a piece owe nothing to those before it."""
    source = (FIXTURES / "walk/calls.c").read_bytes()
    stretches = [source[at : at + 400] * 90 for at in range(0, 2400, 400)]
    for flush in (zlib.Z_FULL_FLUSH, zlib.Z_SYNC_FLUSH):
        packer = zlib.compressobj()
        blocks = b"".join(packer.compress(each) + packer.flush(flush) for each in stretches)
        yield struct.pack("<I", sum(map(len, stretches))) + blocks + packer.flush()


SEEDS = {
    maker.__name__: maker
    for maker in (objects, metadata, dwarf, index, breakpad, unwind, object_files, zlib_pieces)
}
