"""Names, lines and inlined calls from Breakpad's symbol files."""

import json
import re
from pathlib import Path
from random import Random
from uuid import UUID

import pytest

from support.lookup import NOTHING, Level, atos, look_up
from support.mutation import mutated
from support.tools import missing

ID = UUID("0123abcd-0000-4000-8000-00000000beef")
BUILD_ID = ID.bytes_le.hex() + "11223344"
MODULE = f"MODULE Linux x86_64 {ID.hex.upper()}0 my shop\n"
SHOP = f"""{MODULE}INFO CODE_ID {BUILD_ID.upper()}
FILE 0 /src/out/../my cart.cc
FILE 7 C:\\src\\out\\..\\price.h
INLINE_ORIGIN 0 total(int, int)
PUBLIC m 100 0 _start
FUNC m 1000 40 0 Cart::pay(int, char const*)
INLINE 1 21 7 5 1014 8
INLINE 0 11 0 0 1010 8 1030 4
INLINE 0 12 0 0 1018 8
INLINE_ORIGIN 5 tax()
1010 30 30 7
1000 0 99 0
1000 8 10 0
FUNC 800 10 0 early
800 8 -1 0
PUBLIC 1000 0 _ZN4Cart3payEiPKc
PUBLIC 1020 0 inside
PUBLIC 2000 0 _Z4lastv
STACK CFI INIT 1000 40 .cfa: $rsp 8 + .ra: .cfa -8 + ^
"""
PAY, TOTAL = "Cart::pay(int, char const*)", "total(int, int)"
CART, PRICE = "/src/my cart.cc", "C:\\src\\price.h"
ANSWERS = {
    0xFF: NOTHING,
    0x7FE: (Level("_start"),),
    0x808: (Level("early", CART, 0),),
    0x810: NOTHING,
    0x1000: (Level(PAY, CART, 10),),
    0x100F: (Level(PAY, CART, 10),),
    0x1010: (Level(TOTAL, PRICE, 30), Level(PAY, CART, 11)),
    # One record of tax() runs on from one call of total() into the next.
    0x1017: (Level("tax()", PRICE, 30), Level(TOTAL, PRICE, 21), Level(PAY, CART, 11)),
    0x1018: (Level("tax()", PRICE, 30), Level(TOTAL, PRICE, 21), Level(PAY, CART, 12)),
    0x1020: (Level(PAY, PRICE, 30),),
    0x1033: (Level(TOTAL, PRICE, 30), Level(PAY, CART, 11)),
    0x1040: NOTHING,
    0x2345: (Level("last()"),),
}
SAVED_AS = {
    "plain": SHOP.encode(),
    "crlf": SHOP.replace("\n", "\r\n").encode(),
    "cr": SHOP.replace("\n", "\r").encode(),
    "bom": SHOP.encode("utf-8-sig"),
    "utf-16": SHOP.replace("\n", "\r\n").encode("utf-16"),
    "spaced": ("\n" + SHOP.replace("\n", " \n\n")).encode(),
    "unended": SHOP.split("\nSTACK")[0].encode(),
    "unknown record": SHOP.replace("1010 30", "NEW_KIND 1 2\n1010 30").encode(),
}


def saved(folder: Path, contents: str | bytes) -> Path:
    file = folder / "shop.sym"
    file.write_bytes(contents.encode() if isinstance(contents, str) else contents)
    return file


@pytest.mark.parametrize("form", SAVED_AS)
def test_records_give_the_same_answers_however_saved(faultline, tmp_path, form):
    file = saved(tmp_path, SAVED_AS[form])
    assert dict(zip(ANSWERS, look_up(faultline, file, ANSWERS), strict=True)) == ANSWERS
    assert "damaged" not in faultline("symbols", "check", file).stdout


def test_the_early_form_of_inline_records(faultline, tmp_path):
    records = """FILE 0 a.c
INLINE_ORIGIN 0 -1 made up()
INLINE_ORIGIN 1 0 tax()
FUNC 1000 40 0 pay
INLINE 0 11 0 1010 8 1030 4
INLINE 1 21 1 1030 2
1000 40 30 0
"""
    file = saved(tmp_path, MODULE + records)
    (levels,) = look_up(faultline, file, [0x1030])
    assert levels == (Level("tax()", "a.c", 30), Level("made up()"), Level("pay"))
    assert "damaged" not in faultline("index", file, "-o", tmp_path / "index").stderr


def test_public_samples_agree_with_symbolic(faultline, corpus):
    try:
        from symbolic.debuginfo import Archive
    except ImportError:
        missing("symbolic is not installed")
    files = sorted(corpus.rglob("*.sym"))
    assert files
    for file in files:
        cache = next(Archive.open(str(file)).iter_objects()).make_symcache()
        addresses = range(0, 0x10000, 47)
        for address, ours in zip(addresses, look_up(faultline, file, addresses), strict=True):
            theirs = [Level(at.symbol, at.full_path or "", at.line) for at in cache.lookup(address)]
            assert ours == (tuple(theirs) or NOTHING), f"{file} {address:#x}"


def test_a_file_of_many_pieces_in_any_order(faultline, tmp_path):
    numbers = Random(1).sample(range(1, 5000), k=4999)
    padding = "x" * 500
    functions = (f"FUNC {n:x}00 10 0 f{n}{padding}\n{n:x}00 10 {n} 0\n" for n in numbers)
    publics = (f"PUBLIC {n:x}80 0 p{n}\n" for n in numbers)
    file = saved(tmp_path, "".join([MODULE, "FILE 0 a.c\n", *functions, *publics]))
    found = look_up(faultline, file, [n * 0x100 + at for n in numbers for at in (15, 0xFF)])
    assert found[::2] == [(Level(f"f{n}{padding}", "a.c", n),) for n in numbers]
    assert found[1::2] == [(Level(f"p{n}"),) for n in numbers]


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("MODULE Linux x86_64 12345 shop\n", "no Breakpad id"),
        (SHOP + SHOP, "a second MODULE record"),
        (f"Here are the symbols:\n\n{SHOP}", "must start with its MODULE record"),
        (SHOP.lower(), "must start with its MODULE record"),
    ],
    ids=["id", "joined", "mail", "lower case"],
)
def test_unusable_files_are_refused_with_the_cause(faultline, tmp_path, contents, cause):
    file = saved(tmp_path, contents)
    result = faultline("index", file, "-o", tmp_path / "index", status=1)
    assert re.search(f"shop.sym: .*{cause}", result.stderr), result.stderr
    assert not (tmp_path / "index").exists()


@pytest.mark.parametrize("record", ["1010 3", "INLINE 256 1 0 0 1000 4", "FUNC 3000 zz 0 f"])
def test_a_malformed_record_is_reported_and_costs_no_other(faultline, tmp_path, record):
    file = saved(tmp_path, SHOP.replace("FUNC 800", f"{record}\nFUNC 800"))
    assert atos(faultline, file, ANSWERS) == list(ANSWERS.values())
    assert "damaged" in faultline("index", file, "-o", tmp_path / "index", status=None).stderr


def test_mutated_files_are_survived(faultline, tmp_path):
    random = Random(9)
    for number in range(150):
        data = mutated(SHOP.encode(), [range(len(MODULE), len(SHOP))], random)
        numbers = list(re.finditer(rb" [0-9a-f]+ ", data[len(MODULE) :]))
        start, end = (len(MODULE) + at for at in random.choice(numbers).span())
        extreme = random.choice([b" 0 ", b" 255 ", b" ffffffff ", b" fffffffffffffff0 "])
        data = (data[:start] + extreme + data[end:])[: random.randint(200, 2 * len(data))]
        (tmp_path / f"{number}.sym").write_bytes(data.replace(b"0123ABCD", b"%08X" % number))
    assert faultline("symbols", "add", tmp_path, status=None).stdout.count(".sym") > 100


@pytest.mark.parametrize("records", ["PUBLIC 0 0 other\n", "FUNC 0 ffffff 0 other\n"])
def test_a_native_file_with_lines_is_preferred(faultline, builder, tmp_path, records):
    app = builder.macho()
    file = saved(tmp_path, f"MODULE mac arm64 {app.uuid.hex.upper()}0 Shop\n{records}")
    request = {
        "modules": [{"type": "macho", "debug_id": str(app.uuid), "image_addr": "0x10000"}],
        "stacktraces": [{"frames": [{"instruction_addr": hex(0x10000 + app.offset("main"))}]}],
    }

    def function(*options: object) -> str:
        result = faultline("symbolicate", "--format=json", *options, "-", stdin=json.dumps(request))
        return json.loads(result.stdout)["stacktraces"][0]["frames"][-1]["function"]

    assert function("-s", file) == "other"
    assert function("-s", file, "-s", app.dsym) == "main"


def test_sorted_under_its_code_id(faultline, tmp_path):
    faultline("symbols", "sort", "-o", tmp_path / "sorted", saved(tmp_path, SHOP))
    assert (tmp_path / "sorted" / BUILD_ID[:2] / BUILD_ID[2:] / "breakpad").read_text() == SHOP


def functions_served(server, **request: object) -> list[str]:
    module = {
        "type": "elf",
        "debug_id": str(ID),
        "code_id": BUILD_ID,
        "debug_file": "/opt/shop",
        "image_addr": "0x10000",
        "image_size": 0x4000,
    }
    request |= {"modules": [module], "stacktraces": [{"frames": [{"instruction_addr": "0x11010"}]}]}
    answer = server.post("/symbolicate", json_body=request).json
    return [frame.get("function") for frame in answer["stacktraces"][0]["frames"]]


def test_the_server_takes_files_from_sources_and_uploads(faultline, serve, tmp_path):
    server = serve(config={"allow_filesystem_sources": True})
    places = {
        "native": f"shop/{ID.hex.upper()}0/shop.sym",
        "unified": f"{BUILD_ID[:2]}/{BUILD_ID[2:]}/breakpad",
    }
    for layout, place in places.items():
        file = tmp_path / layout / place
        file.parent.mkdir(parents=True)
        file.write_text(SHOP)
        folder = str(tmp_path / layout)
        source = {"id": layout, "type": "filesystem", "path": folder, "layout": {"type": layout}}
        assert functions_served(server, sources=[source]) == [TOTAL, PAY]
    assert functions_served(server) == [None]
    env = {"FAULTLINE_TOKEN": server.token}
    faultline("symbols", "upload", "--server", server.url, tmp_path / "native", env=env)
    assert functions_served(server) == [TOTAL, PAY]
