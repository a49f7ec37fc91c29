"""Writes ELF files that no linker would."""

import struct

PROGBITS, SYMTAB, STRTAB, NOTE, NOBITS = 1, 2, 3, 7, 8
ALLOCATED_CODE, COMPRESSED = 6, 0x800
HEADER_SIZE = 64


def section(
    kind: int, size: int = 0, offset: int = 0, *, name: int = 0, flags: int = 0, address: int = 0
) -> bytes:
    """`offset` counts from the start of the strings."""
    return struct.pack("<IIQQQQI20x", name, kind, flags, address, HEADER_SIZE + offset, size, 1)


def elf(strings: bytes, *sections: bytes, data: bytes = b"") -> bytes:
    """Section 1 has the names of sections and of symbols, and `data` follows them."""
    table = [bytes(64), section(STRTAB, len(strings)), *sections]
    table_offset = HEADER_SIZE + len(strings) + len(data)
    header = struct.pack(
        "<7s9xHH20xQ10x3H", b"\x7fELF\2\1\1", 3, 62, table_offset, 64, len(table), 1
    )
    return header + strings + data + b"".join(table)
