"""Small files whose entries all point to one large thing. Reading it for each would take hours."""

import resource
import struct

import pytest

from support.dwarf_writer import LINE_PARAMETERS, uleb, with_length
from support.elf_writer import ALLOCATED_CODE, NOBITS, NOTE, PROGBITS, SYMTAB, elf, section
from support.macho_writer import MachO

LIMITS = {resource.RLIMIT_CPU: 10}
START, COUNT = 0x1000, 60_000
LONG_TEXT = b"\0" + b"x" * (8 << 20)
CODE = section(NOBITS, 4 * COUNT, flags=ALLOCATED_CODE, address=START)
NEGATE, VARIABLE = b"\6", bytes([2, 0x34, 0, 0, 0])
SET_EACH_FILE = b"".join(b"\4" + uleb(1 + number) for number in range(COUNT))


def with_symbols(kind, name_offsets, names=LONG_TEXT):
    entries = b"".join(
        struct.pack("<IBxHQQ", name, 0x10 | kind, 2, START + 4 * number, 4)
        for number, name in enumerate(name_offsets)
    )
    return elf(names, CODE, section(SYMTAB, len(entries), len(names)), data=entries)


FILES = {
    "section names": lambda: elf(LONG_TEXT, CODE, *[section(PROGBITS, name=1)] * COUNT),
    "notes": lambda: elf(bytes(1 << 20), CODE, *[section(NOTE, 1 << 20)] * COUNT),
    "labels": lambda: with_symbols(0, [1] * COUNT),
}


@pytest.mark.parametrize("shared", FILES)
def test_an_elf_file_opens_in_linear_time(faultline, tmp_path, shared):
    (tmp_path / "shop").write_bytes(FILES[shared]())
    result = faultline("atos", "-o", tmp_path / "shop", "0x10", limits=LIMITS)
    assert result.stdout == "0x10\n"


def test_a_symbol_is_cut_at_1_mib(faultline, tmp_path):
    (tmp_path / "shop").write_bytes(with_symbols(2, [1]))
    result = faultline("atos", "-o", tmp_path / "shop", hex(START))
    assert result.stdout == f"{'x' * (1 << 20)} (in shop) + 0\n"


def with_dwarf(**sections):
    code = range(START, START + 4 * COUNT)
    return b"".join(MachO(code, text_address=0, dwarf=sections).pieces())


def unit(entries):
    """Its root covers all the code, and has the first line table."""
    root = struct.pack("<BQII", 1, START, 4 * COUNT, 0)
    abbreviations = bytes([1, 0x11, 1, 0x11, 1, 0x12, 6, 0x10, 0x17, 0, 0])
    abbreviations += bytes([2, 0x2E, 0, 0x11, 1, 0x12, 6, 0x03, 0x0E, 0, 0, 0])
    return {
        "info": with_length(struct.pack("<HIB", 4, 0, 8) + root + entries),
        "abbrev": abbreviations,
    }


def line_table(folder=b"/", files=b"", program=b""):
    header = LINE_PARAMETERS + folder + b"\0\0" + files + b"\0"
    return with_length(struct.pack("<H", 4) + with_length(header) + program)


def functions_in_one_name():
    entries = b"".join(struct.pack("<BQII", 2, START + 4 * n, 4, 1 + n) for n in range(COUNT))
    return with_dwarf(**unit(entries), line=line_table(), str=LONG_TEXT[: 2 << 20])


def files_in_one_folder():
    return with_dwarf(
        **unit(b""), line=line_table(b"x" * 8000, b"a\0\1\0\0" * COUNT, SET_EACH_FILE)
    )


def files_in_one_name():
    """Only version 5 lets a file's name lie among the shared strings."""
    files = b"\1\1\x0e" + uleb(COUNT) + struct.pack("<I", 1) * COUNT
    header = with_length(LINE_PARAMETERS + b"\0\0" + files)
    line = with_length(struct.pack("<HBx", 5, 8) + header + SET_EACH_FILE)
    return with_dwarf(**unit(b""), line=line, str=LONG_TEXT)


def symbols_in_one_name():
    return with_symbols(2, range(1, COUNT), LONG_TEXT[: 1 << 18])


def small_units(table_offset, *, state_their_code=True):
    """Each has the first line table. Abbreviation 1, their root's, ends the table."""
    units = (
        struct.pack("<HIBBI", 4, table_offset(n), 8, 1, 0)
        + struct.pack("<QI", START + 4 * n, 4) * state_their_code
        for n in range(COUNT)
    )
    root = bytes([1, 0x11, 0, 0x10, 0x17]) + bytes([0x11, 1, 0x12, 6]) * state_their_code
    return b"".join(map(with_length, units)), root + bytes(3)


def units_in_one_line_table(**options):
    info, abbreviations = small_units(lambda _: 0, **options)
    return with_dwarf(info=info, abbrev=abbreviations, line=line_table(program=NEGATE * (1 << 20)))


def units_in_one_abbreviation_table():
    info, root = small_units(lambda number: len(VARIABLE) * number)
    return with_dwarf(info=info, abbrev=VARIABLE * COUNT + root, line=line_table())


@pytest.mark.parametrize(
    "make",
    [lambda: units_in_one_line_table(state_their_code=False), units_in_one_abbreviation_table],
    ids=["lines", "abbreviations"],
)
def test_units_that_share_a_table_open_in_linear_time(faultline, tmp_path, make):
    (tmp_path / "shop").write_bytes(make())
    result = faultline("atos", "-o", tmp_path / "shop", "0x10", limits=LIMITS)
    assert result.stdout == "0x00000010 (in shop)\n"


@pytest.mark.parametrize(
    "make",
    [
        functions_in_one_name,
        files_in_one_folder,
        files_in_one_name,
        symbols_in_one_name,
        units_in_one_line_table,
    ],
)
def test_text_that_is_shared_too_often_gives_no_index(faultline, tmp_path, make):
    (tmp_path / "shop").write_bytes(make())
    result = faultline(
        "index", tmp_path / "shop", "-o", tmp_path / "index", limits=LIMITS, status=1
    )
    assert "more than the limit of 64 times its size; build the debug file" in result.stderr
    assert not (tmp_path / "index").exists()
