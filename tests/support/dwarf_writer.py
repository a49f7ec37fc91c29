"""Writes 64-bit DWARF 4 from a description, for shapes that compilers give rarely or never."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

TAG_UNIT, TAG_INLINED, TAG_FUNCTION, TAG_VARIABLE = 0x11, 0x1D, 0x2E, 0x34
NAME, STMT_LIST, RANGES = (0x03, 0x08), (0x10, 0x17), (0x55, 0x17)
CALL_FILE, CALL_LINE = (0x58, 0x0B), (0x59, 0x0F)
UNIT, UNIT_WITHOUT_RANGES, FUNCTION, INLINED = 1, 2, 3, 4
ABBREVIATIONS = {
    UNIT: (TAG_UNIT, NAME, STMT_LIST, RANGES),
    UNIT_WITHOUT_RANGES: (TAG_UNIT, NAME, STMT_LIST),
    FUNCTION: (TAG_FUNCTION, NAME, RANGES),
    INLINED: (TAG_INLINED, NAME, RANGES, CALL_FILE, CALL_LINE),
}
COPY, ADVANCE_LINE, SET_ADDRESS, END_SEQUENCE = b"\1", b"\3", b"\0\x09\2", b"\0\1\1"
LINE_PARAMETERS = bytes([1, 1, 1, 251, 14, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1])


def uleb(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + uleb(value >> 7)


def sleb(value: int) -> bytes:
    if -0x40 <= value < 0x40:
        return bytes([value & 0x7F])
    return bytes([value & 0x7F | 0x80]) + sleb(value >> 7)


def with_length(body: bytes) -> bytes:
    return struct.pack("<I", len(body)) + body


@dataclass(frozen=True)
class Scope:
    """A function or, inside another scope, a call inlined at `call_line`."""

    name: str
    ranges: Sequence[range]
    inlined: Sequence["Scope"] = ()
    call_line: int = 0


@dataclass(frozen=True)
class LineSequence:
    rows: Sequence[tuple[int, int]]  # address and line
    end: int


@dataclass(frozen=True)
class Unit:
    path: str
    functions: Sequence[Scope] = ()
    sequences: Sequence[LineSequence] = ()
    states_ranges: bool = True
    is_in_aranges: bool = True
    claimed: Sequence[range] = ()

    @property
    def ranges(self) -> list[range]:
        """What it claims: by default, everything that it describes."""
        if self.claimed:
            return list(self.claimed)
        described = [span for function in self.functions for span in function.ranges]
        return described + [range(each.rows[0][0], each.end) for each in self.sequences]


def _pairs(spans: Sequence[range], *, as_sizes: bool) -> bytes:
    pairs = (struct.pack("<QQ", s.start, len(s) if as_sizes else s.stop) for s in spans)
    return b"".join(pairs) + bytes(16)


def _line_table(unit: Unit) -> bytes:
    program = bytearray()
    for sequence in unit.sequences:
        previous = 1
        for address, line in sequence.rows:
            program += SET_ADDRESS + struct.pack("<Q", address)
            program += ADVANCE_LINE + sleb(line - previous) + COPY
            previous = line
        program += SET_ADDRESS + struct.pack("<Q", sequence.end) + END_SEQUENCE
    header = LINE_PARAMETERS + b"\0" + unit.path.encode() + bytes(5)
    return with_length(struct.pack("<H", 4) + with_length(header) + program)


class _Sections:
    def __init__(self) -> None:
        self.info, self.line, self.ranges, self.aranges = (bytearray() for _ in range(4))

    def add_ranges(self, spans: Sequence[range]) -> bytes:
        offset = struct.pack("<I", len(self.ranges))
        self.ranges += _pairs(spans, as_sizes=False)
        return offset

    def entries(self, functions: Sequence[Scope]) -> bytes:
        """Not recursive, so that scopes can nest thousands deep."""
        out = bytearray()
        open_lists = [iter(functions)]
        while open_lists:
            scope = next(open_lists[-1], None)
            if scope is None:
                open_lists.pop()
                out += b"\0"
                continue
            is_call = len(open_lists) > 1
            out += uleb(INLINED if is_call else FUNCTION) + scope.name.encode() + b"\0"
            out += self.add_ranges(scope.ranges)
            out += b"\1" + uleb(scope.call_line) if is_call else b""
            open_lists.append(iter(scope.inlined))
        return bytes(out)

    def add_unit(self, unit: Unit) -> None:
        if unit.is_in_aranges:
            header = struct.pack("<HIB5x", 2, len(self.info), 8)
            self.aranges += with_length(header + _pairs(unit.ranges, as_sizes=True))
        root = uleb(UNIT if unit.states_ranges else UNIT_WITHOUT_RANGES)
        root += unit.path.encode() + b"\0" + struct.pack("<I", len(self.line))
        root += self.add_ranges(unit.ranges) if unit.states_ranges else b""
        self.line += _line_table(unit)
        self.info += with_length(struct.pack("<HIB", 4, 0, 8) + root + self.entries(unit.functions))


def dwarf_sections(units: Sequence[Unit], unused_abbreviations: int = 0) -> dict[str, bytes]:
    """Sections by bare name. As in a dSYM, all units share one abbreviation table."""
    sections = _Sections()
    for unit in units:
        sections.add_unit(unit)
    unused = {INLINED + 1 + i: (TAG_VARIABLE, NAME) for i in range(unused_abbreviations)}
    table = bytearray()
    for code, (tag, *attributes) in (ABBREVIATIONS | unused).items():
        table += uleb(code) + bytes([tag, 1]) + b"".join(map(bytes, attributes)) + bytes(2)
    return {name: bytes(data) for name, data in vars(sections).items()} | {
        "abbrev": bytes(table) + b"\0"
    }
