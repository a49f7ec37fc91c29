"""One damaged unit costs that unit only."""

import struct

import pytest

from support.dwarf_writer import LineSequence, Scope, Unit, dwarf_sections, with_length
from support.headers import read_headers
from support.lookup import Level, instruction_addresses, look_up
from support.macho_writer import MachO, Symbol

START = 0x100001000
FUNCTIONS = {"a": START, "b": START + 16, "c": START + 32}
WHOLE = [(Level("inner", f"/{name}.c", 7), Level(name, f"/{name}.c", 3)) for name in FUNCTIONS]
ONLY_SYMBOL = (Level("b"),)
SYMBOL_AND_LINE = (Level("b", "/b.c", 7),)
UNIT_HEADER_SIZE, ROOT_ENTRY_SIZE = 11, 14


def unit(name, depth=1, **options):
    code = range(FUNCTIONS[name], FUNCTIONS[name] + 16)
    calls = []
    for _ in range(depth):
        calls = [Scope("inner", [code], calls, call_line=3)]
    sequence = LineSequence([(code.start, 7)], code.stop)
    return Unit(f"/{name}.c", [Scope(name, [code], calls)], [sequence], **options)


def write(path, sections):
    symbols = [Symbol(f"_{name}", address) for name, address in FUNCTIONS.items()]
    return MachO(range(START, START + 48), dwarf=sections, symbols=symbols).write(path)


def second_unit(section):
    return 4 + struct.unpack_from("<I", section)[0]


def overwritten(data, offset, patch):
    return data[:offset] + patch + data[offset + len(patch) :]


@pytest.mark.parametrize("is_in_aranges", [True, False], ids=["aranges", "no aranges"])
@pytest.mark.parametrize(
    ("section", "offset", "patch", "left"),
    [
        pytest.param("info", 0, b"\xf0\xff\xff\x7f", ONLY_SYMBOL, id="length past the end"),
        pytest.param("info", 0, bytes(4), ONLY_SYMBOL, id="length zero"),
        pytest.param("info", 0, b"\x1d", SYMBOL_AND_LINE, id="length too short"),
        pytest.param("info", 4, b"\x63", ONLY_SYMBOL, id="version"),
        pytest.param("info", 6, b"\xff\xff", ONLY_SYMBOL, id="abbreviation offset"),
        pytest.param("info", 10, b"\x03", ONLY_SYMBOL, id="address size"),
        pytest.param("info", UNIT_HEADER_SIZE, b"\x7f", ONLY_SYMBOL, id="root entry"),
        pytest.param(
            "info", UNIT_HEADER_SIZE + ROOT_ENTRY_SIZE, b"\x7f", SYMBOL_AND_LINE, id="entry"
        ),
        pytest.param("line", 4, b"\x63", (Level("inner"), Level("b")), id="line table"),
    ],
)
def test_neighbours_of_a_damaged_unit_are_whole(
    faultline, tmp_path, is_in_aranges, section, offset, patch, left
):
    sections = dwarf_sections([unit(name, is_in_aranges=is_in_aranges) for name in FUNCTIONS])
    data = sections[section]
    sections[section] = overwritten(data, second_unit(data) + offset, patch)
    file = write(tmp_path / "App", sections)
    assert look_up(faultline, file, FUNCTIONS.values()) == [WHOLE[0], left, WHOLE[2]]
    assert "damaged DWARF unit" in faultline("index", file, "-o", tmp_path / "index").stderr


def test_length_that_reaches_into_the_next_unit_does_not_cost_it(faultline, tmp_path):
    sections = dwarf_sections([unit(name) for name in FUNCTIONS])
    info = sections["info"]
    sections["info"] = overwritten(info, 0, struct.pack("<I", second_unit(info) + 9))
    found = look_up(faultline, write(tmp_path / "App", sections), FUNCTIONS.values())
    assert found[1:] == WHOLE[1:]


@pytest.mark.parametrize(
    "filler",
    [
        pytest.param(with_length(struct.pack("<HIB", 4, 0, 8)), id="no entries"),
        pytest.param(with_length(struct.pack("<HIBx", 4, 0, 8)), id="null entry"),
        pytest.param(bytes(12), id="padding"),
    ],
)
def test_empty_units_and_padding_are_no_damage(faultline, tmp_path, filler):
    sections = dwarf_sections([unit(name, is_in_aranges=False) for name in FUNCTIONS])
    info, split = sections["info"], second_unit(sections["info"])
    sections["info"] = filler + info[:split] + filler + info[split:] + filler
    file = write(tmp_path / "App", sections)
    assert look_up(faultline, file, FUNCTIONS.values()) == WHOLE
    assert faultline("index", file, "-o", tmp_path / "index").stderr == ""


def test_damaged_aranges_cost_nothing(faultline, tmp_path):
    sections = dwarf_sections([unit(name) for name in FUNCTIONS])
    sections["aranges"] = overwritten(sections["aranges"], 0, b"\xee" * 16)
    assert look_up(faultline, write(tmp_path / "App", sections), FUNCTIONS.values()) == WHOLE


def test_inlining_4000_deep_is_read_and_5000_deep_counts_as_damage(faultline, tmp_path):
    file = write(tmp_path / "App", dwarf_sections([unit("a", 4000), unit("b", 5000), unit("c")]))
    deep, too_deep, plain = look_up(faultline, file, FUNCTIONS.values())
    assert (len(deep), too_deep, plain) == (4001, SYMBOL_AND_LINE, WHOLE[2])


def test_compiled_unit_overwritten_with_noise_leaves_the_others_alone(faultline, builder, tmp_path):
    app = builder.macho(flags=["-gdwarf-5"])
    data = app.dwarf.read_bytes()
    info = read_headers(data).sections["__debug_info"].offset
    damaged = tmp_path / "Shop"
    damaged.write_bytes(overwritten(data, info, b"\xee" * second_unit(data[info:])))
    addresses = instruction_addresses(app.headers)
    pairs = zip(
        *(look_up(faultline, file, addresses) for file in (app.dwarf, damaged)), strict=True
    )
    changes = {(before[-1].name, after) for before, after in pairs if before != after}
    assert changes == {(name, (Level(name),)) for name in ("main", "place_order", "cancel_order")}


@pytest.mark.parametrize("part_count", [1, 2])
def test_an_inlined_call_that_overruns_its_function_is_cut(faultline, tmp_path, part_count):
    a, b, c = (range(start, start + 16) for start in FUNCTIONS.values())
    overrun = Scope("inner", [range(a.start + 8, b.stop)], call_line=3)
    scopes = [Scope("b", [b]), Scope("a", [a, c][:part_count], [overrun])]
    sections = dwarf_sections([Unit("/a.c", scopes, [LineSequence([(START, 7)], c.stop)])])
    assert look_up(faultline, write(tmp_path / "App", sections), [a.start + 8, b.start]) == [
        WHOLE[0],
        (Level("b", "/a.c", 7),),
    ]
