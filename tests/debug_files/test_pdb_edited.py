"""What only Microsoft's tools write into a PDB, and what none should."""

import json
import struct
from random import Random

import pytest

from support.lookup import NOTHING, Level, atos, look_up
from support.mutation import mutated
from support.pdb_editor import (
    DBI,
    FIRST_MODULE,
    FPO,
    FRAME_DATA,
    OMAP_FROM_SOURCE,
    ORIGINAL_SECTIONS,
    SECTIONS,
    TYPES,
    Pdb,
    record,
    records,
    words,
)
from support.windows import build_windows

S_END, S_GPROC32, S_SEPCODE, S_INLINESITE, S_INLINESITE_END = 6, 0x1110, 0x1132, 0x114D, 0x114E
LINES, INLINEE_LINES, IMPORTS, EXPORTS = 0xF2, 0xF6, 0xF7, 0xF8
LF_POINTER = 0x1002
TEXT = 0x1000
END_SITE = record(S_INLINESITE_END, b"")


@pytest.fixture
def program(builder):
    return build_windows(builder, "x86", "-O2")


@pytest.fixture
def pdb(program):
    return Pdb(program.pdb)


def table(kind, body):
    return words(kind, len(body)) + body


def procedure(name, offset, size):
    return record(S_GPROC32, words(0, 0, 0, size, 0, 0, 0, offset) + b"\1\0\0" + name + b"\0")


def site(inlinee, annotations):
    return record(S_INLINESITE, words(0, 0, inlinee) + bytes(annotations))


def sequence(offset, size, *lines):
    rows = b"".join(words(*line) for line in lines)
    return table(LINES, words(offset, 1, size, 0, len(lines), 12 + len(rows)) + rows)


def checksums_of(tables):
    while (header := struct.unpack_from("<II", tables))[0] != 0xF4:
        tables = tables[8 + header[1] :]
    return tables[: 8 + header[1]]


def first_inlinee(symbols):
    body = next(body for _, kind, body in records(symbols, 4) if kind == S_INLINESITE)
    return struct.unpack_from("<I", body, 8)[0]


def brief(answers):
    return [[(level.name, level.line) for level in chain] for chain in answers]


@pytest.mark.parametrize("block_size", [512, 32768])
def test_blocks_may_have_any_size_and_order(faultline, program, pdb, tmp_path, block_size):
    edited = pdb.write(tmp_path / "ledger.pdb", block_size)
    assert atos(faultline, edited, program.code) == atos(faultline, program.pdb, program.code)


@pytest.mark.parametrize("flag", ["-O2", "-g0"])
def test_omap_moves_and_drops_code(faultline, builder, tmp_path, flag):
    program = build_windows(builder, "x86", flag)
    pdb, code = Pdb(program.pdb), program.code
    cut, dropped = 3, 5  # both within functions
    pdb.set_extra(ORIGINAL_SECTIONS, pdb.extra(SECTIONS))
    struct.pack_into("<I", pdb.extra(SECTIONS), 12, 0x9000)
    moves = (TEXT, 0x9000 + len(code) - cut, code[cut], 0x9000, code[-dropped], 0)
    pdb.set_extra(OMAP_FROM_SOURCE, words(*moves))
    before = atos(faultline, program.pdb, code)
    after = look_up(faultline, pdb.write(tmp_path / "a.pdb"), range(0x9000, 0x9000 + len(code)))
    assert after == before[cut:-dropped] + [NOTHING] * dropped + before[:cut]


def test_separated_code_belongs_to_its_procedure(faultline, pdb, tmp_path):
    symbols, tables = pdb.first_module()
    inlinee = first_inlinee(symbols)
    in_first_chunk = [2, 1, 12, 2, 4]
    symbols = words(4) + procedure(b"hot", 0, 8) + site(inlinee, in_first_chunk) + END_SITE
    symbols += record(S_END, b"") + record(S_SEPCODE, words(0, 0, 8, 0, 32, 0, 0x10001))
    tables = checksums_of(tables) + table(INLINEE_LINES, words(0, inlinee, 0, 70))
    tables += sequence(0, 8, (0, 10), (4, 0xFEEFEE)) + sequence(32, 8, (0, 20))
    pdb.set_first_module(symbols, tables)
    addresses = [TEXT + offset for offset in (5, 32, 36, 38)]
    assert brief(look_up(faultline, pdb.write(tmp_path / "a.pdb"), addresses)) == [
        [("hot", 10)],
        [("hot", 20)],
        [("record_twice(int)", 70), ("hot", 20)],
        [("hot", 20)],
    ]


def test_an_inlined_function_may_be_imported_from_a_module(faultline, pdb, tmp_path):
    symbols, tables = pdb.first_module()
    name = pdb.streams[DBI][FIRST_MODULE + 64 :].partition(b"\0")[0].upper() + b"\0"
    [strings] = (each for each in pdb.streams if each.startswith(words(0xEFFEEFFE)))
    (name_offset,) = struct.unpack_from("<I", strings, 8)
    strings[8:] = words(name_offset + len(name)) + strings[12 : 12 + name_offset] + name
    imported, local = 0x80100001, 0x80001234
    tables = checksums_of(tables) + sequence(0, 8, (0, 10))
    tables += table(INLINEE_LINES, words(1, imported, 0, 70, 1, 0))
    tables += table(IMPORTS, words(0, 1, 7, name_offset, 2, 7, local))
    tables += table(EXPORTS, words(local, first_inlinee(symbols)))
    pdb.set_first_module(words(4) + procedure(b"f", 0, 8) + site(imported, [12, 2, 4]), tables)
    answers = look_up(faultline, pdb.write(tmp_path / "a.pdb"), [TEXT + 4])
    assert brief(answers) == [[("record_twice(int)", 70), ("f", 10)]]


@pytest.mark.parametrize(
    ("kept", "trust"), [("frame data", "cfi"), ("FPO", "cfi"), ("neither", "scan")]
)
def test_x86_stacks_are_walked_by_either_kind_of_record(faultline, corpus, tmp_path, kept, trust):
    pdb = Pdb(corpus / "pdb/crash.pdb")
    # At the crash in `main`, 61 words and two registers lie below its return address.
    pdb.extra(FPO)[:] = struct.pack("<3IHBB", 0x2910, 350, 61, 2, 0, 2) if kept == "FPO" else b""
    if kept != "frame data":
        pdb.extra(FRAME_DATA).clear()
    dump, symbols = corpus / "minidump/sentry-windows/crash.dmp", pdb.write(tmp_path / "crash.pdb")
    report = json.loads(faultline("symbolicate", dump, "-s", symbols, "--format", "json").stdout)
    frames = report["stacktraces"][0]["frames"]
    [caller] = (frame for frame in frames if frame.get("function") == "__scrt_common_main_seh")
    assert (caller["lineno"], caller["trust"]) == (283, trust)


def test_sites_that_multiply_without_end_are_cut_short(faultline, pdb, tmp_path):
    symbols, tables = pdb.first_module()
    inlinee, count = first_inlinee(symbols), 16_000
    everywhere = site(inlinee, [12, 0x80 | count >> 8, count & 0xFF, 0])
    tables = checksums_of(tables) + table(INLINEE_LINES, words(0, inlinee, 0, 70))
    tables += sequence(0, count, *((at, at + 1) for at in range(count)))
    pdb.set_first_module(words(4) + procedure(b"f", 0, count) + everywhere * count, tables)
    result = faultline("index", pdb.write(tmp_path / "a.pdb"), "-o", tmp_path / "index")
    assert "1 damaged compilation unit" in result.stderr


def test_types_that_point_to_themselves_end(faultline, program, pdb, tmp_path):
    for number, (at, kind, _) in enumerate(list(records(pdb.streams[TYPES], 56)), 0x1000):
        if kind == LF_POINTER:
            struct.pack_into("<I", pdb.streams[TYPES], at + 4, number)
    answers = atos(faultline, pdb.write(tmp_path / "a.pdb"), program.code)
    [name] = {chain[0].name for chain in answers if chain[0].name.startswith("bank::visit(")}
    assert name.startswith("bank::visit(?*")
    assert len(name) < 20_000


def test_a_damaged_module_spares_the_others(faultline, program, pdb, tmp_path):
    pdb.set_first_module(b"\xff" * 64, b"\xff" * 64)
    answers = look_up(faultline, pdb.write(tmp_path / "a.pdb"), program.code)
    assert (Level("main"),) in answers
    assert any(chain[-1].name == "settle" and chain[-1].line for chain in answers)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda data: data[:40], "truncated"),
        (lambda data: data[:-4096], "truncated"),
        (lambda data: data[:32] + words(1000) + data[36:], "block size of 1000"),
        (lambda data: data[:52] + words(9999) + data[56:], "directory of streams"),
        (lambda data: b"Microsoft C/C++ program database 2.00\r\n" + data, "MSF 7.00"),
    ],
)
def test_a_bad_file_is_refused_by_name(faultline, program, tmp_path, edit, cause):
    path = tmp_path / "bad.pdb"
    path.write_bytes(edit(program.pdb.read_bytes()))
    result = faultline("index", path, "-o", tmp_path / "index", status=1)
    assert "bad.pdb" in result.stderr
    assert cause in result.stderr
    assert not (tmp_path / "index").exists()


def test_a_compiler_s_pdb_is_explained(faultline, pdb, tmp_path):
    pdb.streams[DBI].clear()
    result = faultline("index", pdb.write(tmp_path / "vc140.pdb"), "-o", "index", status=1)
    assert "only types" in result.stderr


def test_mutated_files_are_read_or_refused(faultline, program, tmp_path):
    random = Random(9)
    for number in range(150):
        pdb = Pdb(program.pdb)
        for stream in random.sample([each for each in pdb.streams if each], 3):
            stream[:] = mutated(bytes(stream), [range(len(stream))], random)
        pdb.streams[1][12:16] = words(number)  # a GUID of its own, so that each is stored
        pdb.write(tmp_path / f"{number}.pdb", 512)
    faultline("symbols", "add", tmp_path, status=None)
    assert faultline("symbols", "list").stdout.count(".pdb") > 100
