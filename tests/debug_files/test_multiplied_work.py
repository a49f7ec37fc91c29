"""Small files whose entries all point to one large thing. Reading it for each would take hours."""

import resource
import struct

import pytest

LIMITS = {resource.RLIMIT_CPU: 10}
START, COUNT = 0x1000, 60_000
LONG_TEXT = b"\0" + b"x" * (8 << 20)
PROGBITS, SYMTAB, STRTAB, NOTE, NOBITS = 1, 2, 3, 7, 8
HEADER_SIZE = 64


def section(kind, size=0, offset=0, *, name=0, flags=0, address=0):
    return struct.pack("<IIQQQQI20x", name, kind, flags, address, HEADER_SIZE + offset, size, 1)


def elf(strings, *sections, data=b""):
    """Section 1 has the names of sections and of symbols, and section 2 is the code."""
    code = section(NOBITS, 4 * COUNT, flags=6, address=START)
    table = [bytes(64), section(STRTAB, len(strings)), code, *sections]
    table_offset = HEADER_SIZE + len(strings) + len(data)
    header = struct.pack(
        "<7s9xHH20xQ10x3H", b"\x7fELF\2\1\1", 3, 62, table_offset, 64, len(table), 1
    )
    return header + strings + data + b"".join(table)


def with_symbols(kind, name_offsets):
    entries = b"".join(
        struct.pack("<IBxHQQ", name, 0x10 | kind, 2, START + 4 * number, 4)
        for number, name in enumerate(name_offsets)
    )
    return elf(LONG_TEXT, section(SYMTAB, len(entries), len(LONG_TEXT)), data=entries)


FILES = {
    "section names": lambda: elf(LONG_TEXT, *[section(PROGBITS, name=1)] * COUNT),
    "notes": lambda: elf(bytes(1 << 20), *[section(NOTE, 1 << 20)] * COUNT),
    "labels": lambda: with_symbols(0, [1] * COUNT),
}


@pytest.mark.parametrize("shared", FILES)
def test_an_elf_file_opens_in_linear_time(faultline, tmp_path, shared):
    (tmp_path / "shop").write_bytes(FILES[shared]())
    result = faultline("atos", "-o", tmp_path / "shop", "0x10", limits=LIMITS)
    assert result.stdout == "0x10\n"
