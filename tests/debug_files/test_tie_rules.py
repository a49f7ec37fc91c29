"""Where debug information is ambiguous, the answer follows the rules in docs/debug-files.md."""

import pytest

from support.dwarf_writer import LineSequence, Scope, Unit, dwarf_sections
from support.lookup import NOTHING, Level, llvm_symbolizer, look_up, write_index
from support.macho_writer import MachO, Symbol

START = 0x100001000
CODE = range(START, START + 0x100)


def span(start, end):
    return range(START + start, START + end)


def lines(*rows, end):
    return LineSequence([(START + offset, line) for offset, line in rows], START + end)


@pytest.fixture
def answers(faultline, tmp_path):
    def ask(units, offsets, symbols=()):
        file = MachO(CODE, dwarf=dwarf_sections(units), symbols=symbols).write(tmp_path / "App")
        return look_up(faultline, file, [START + offset for offset in offsets])

    return ask


def test_last_of_two_rows_at_one_address_counts(answers):
    rows = lines((0, 10), (0, 11), (4, 12), (4, 11), (8, 13), (8, 14), end=16)
    found = answers([Unit("/a.c", [Scope("f", [span(0, 16)])], [rows])], [0, 4, 8, 12])
    assert [chain[0].line for chain in found] == [11, 11, 14, 14]


def test_first_of_two_sequences_over_one_address_counts(answers):
    sequences = [lines((8, 20), end=12), lines((0, 30), (12, 31), end=16)]
    found = answers([Unit("/a.c", [Scope("f", [span(0, 16)])], sequences)], [4, 8, 12])
    assert [chain[0].line for chain in found] == [30, 20, 31]


def test_first_of_folded_functions_counts_with_its_own_inlined_calls_and_lines(answers):
    functions = [
        Scope(name, [span(0, 8)], [Scope(f"in_{name}", [span(4, 8)], call_line=line)])
        for name, line in (("first", 5), ("second", 6))
    ]
    unit = Unit("/a.c", functions, [lines((0, 1), end=8), lines((0, 2), end=8)])
    assert answers([unit], [4]) == [(Level("in_first", "/a.c", 1), Level("first", "/a.c", 5))]


def test_first_of_two_units_over_one_address_counts(answers):
    first = Unit("/a.c", [Scope("a", [span(8, 12)])], [lines((8, 1), end=12)])
    second = Unit("/b.c", [Scope("b", [span(0, 16)])], [lines((0, 2), end=16)])
    a, b = (Level("a", "/a.c", 1),), (Level("b", "/b.c", 2),)
    assert answers([first, second], [4, 8, 12]) == [b, a, b]


def test_units_are_found_by_aranges_then_own_ranges_then_line_sequences(answers):
    def unit(name, end, **evidence):
        functions = [Scope(name, [span(0, end)])]
        return Unit(f"/{name}.c", functions, [lines((0, 1), end=end)], **evidence)

    units = [
        unit("by_lines", 12, is_in_aranges=False, states_ranges=False),
        unit("by_ranges", 8, is_in_aranges=False),
        unit("by_aranges", 4),
    ]
    names = [chain[0].name for chain in answers(units, [0, 4, 8, 12])]
    assert names == ["by_aranges", "by_ranges", "by_lines", ""]


def test_symbol_at_a_functions_start_names_it(answers):
    unit = Unit("/a.c", [Scope("sort", [span(0, 8), span(16, 24)])], [lines((0, 1), end=24)])
    symbols = [Symbol("_sort.constprop.0", START), Symbol("_sort.cold", START + 16)]
    names = [chain[0].name for chain in answers([unit], [4, 20], symbols)]
    assert names == ["sort.constprop.0", "sort.cold"]


def test_symbol_inside_a_function_does_not_rename_the_rest_of_it(answers):
    unit = Unit("/a.c", [Scope("f", [span(0, 16)])], [lines((0, 1), end=16)])
    symbols = [Symbol("_f", START), Symbol("_f.__part.1", START + 8)]
    assert answers([unit], [12], symbols) == [(Level("f", "/a.c", 1),)]


@pytest.mark.parametrize(
    "names", [["_alias", "_own", "_other"], ["<deduplicated_symbol>"], ["<redacted>"]]
)
def test_function_keeps_its_own_name_over_aliases_and_placeholders(answers, names):
    unit = Unit("/a.c", [Scope("own", [span(0, 8)])], [lines((0, 1), end=8)])
    symbols = [Symbol(name, START) for name in names]
    assert answers([unit], [4], symbols) == [(Level("own", "/a.c", 1),)]


def test_first_global_alias_names_code_that_has_no_entry(answers):
    symbols = [Symbol("_local", START, False), Symbol("_z", START), Symbol("_a", START)]
    assert answers([], [4], symbols) == [(Level("z"),)]


def test_symbols_outside_the_code_are_dropped_and_do_not_wrap(answers):
    symbols = [
        Symbol("_below_text", 0x10),
        Symbol("_header", 0x100000000),
        Symbol("_real", START + 8),
        Symbol("_past_the_end", CODE.stop),
    ]
    wrapped = 0x10 + (1 << 32) - START
    found = answers([], [0x10 - START, wrapped, 0, 8, 0xFC, 0x100], symbols)
    assert found == [NOTHING, NOTHING, NOTHING, (Level("real"),), (Level("real"),), NOTHING]


def test_dots_are_taken_out_of_paths(answers):
    unit = Unit("/src/./app/../lib//a.c", [Scope("f", [span(0, 4)])], [lines((0, 1), end=4)])
    assert answers([unit], [0]) == [(Level("f", "/src/lib/a.c", 1),)]


def test_inlined_ranges_with_gaps_and_rows_that_cross_them_keep_their_chains(answers, tmp_path):
    inner = Scope("inner", [span(8, 12), span(28, 32)], call_line=30)
    split = Scope("split", [span(4, 12), span(24, 36)], [inner], call_line=10)
    in_the_gap = Scope("in_the_gap", [span(12, 20)], call_line=20)
    function = Scope("f", [span(0, 40)], [split, in_the_gap])
    unit = Unit("/a.c", [function], [lines((0, 1), (16, 2), (32, 3), end=40)])
    found = answers([unit], range(0, 40, 4))
    assert [" ".join(f"{level.name}:{level.line}" for level in chain) for chain in found] == [
        "f:1",
        "split:1 f:10",
        "inner:1 split:30 f:10",
        "in_the_gap:1 f:20",
        "in_the_gap:2 f:20",
        "f:2",
        "split:2 f:10",
        "inner:2 split:30 f:10",
        "split:3 f:10",
        "f:3",
    ]
    assert found == llvm_symbolizer(tmp_path / "App", range(START, START + 40, 4), "arm64")


def test_function_past_the_last_line_sequence_borrows_no_line(answers):
    functions = [Scope("f", [span(0, 8)]), Scope("OUTLINED_FUNCTION_0", [span(8, 16)])]
    unit = Unit("/a.c", functions, [lines((0, 1), end=8)])
    assert answers([unit], [8]) == [(Level("OUTLINED_FUNCTION_0"),)]


def test_dedup_lists_every_function_that_was_folded(faultline, tmp_path):
    unit = Unit("/a.c", [Scope("own", [span(0, 8)])], [lines((0, 1), end=8)])
    names = ["<deduplicated_symbol>", "_b", "_own", "_a"]
    symbols = [Symbol(name, START) for name in names]
    file = MachO(CODE, dwarf=dwarf_sections([unit]), symbols=symbols).write(tmp_path / "App")
    for source in (file, write_index(faultline, file)):
        assert faultline("atos", "-o", source, "-dedup", hex(START + 4)).stdout.splitlines() == [
            "own (in App) (a.c:1)",
            "b (in App) + 4",
            "a (in App) + 4",
        ]


@pytest.mark.parametrize("offsets", [[4], [20], [36, 37], [52], [68], [84], [4, 52, 84, 100]])
def test_a_few_addresses_get_the_answers_of_the_index(faultline, tmp_path, offsets):
    """Only the functions that are asked about are decoded, and symbols tell where those end."""
    functions = [
        Scope("with_a_symbol_inside", [span(0, 32)]),
        Scope("around", [span(32, 64)]),
        Scope("with_no_symbol", [span(40, 48)]),
        Scope("kept", [span(64, 80)]),
        Scope("folded_but_for_its_cold_part", [span(64, 80), span(80, 96)]),
    ]
    rows = lines(*((offset, offset + 1) for offset in range(0, 112, 8)), end=112)
    symbols = [Symbol(f"_at_{offset}", START + offset) for offset in (0, 16, 32, 64, 80, 96)]
    sections = dwarf_sections([Unit("/a.c", functions, [rows])])
    file = MachO(CODE, dwarf=sections, symbols=symbols).write(tmp_path / "App")
    assert NOTHING not in look_up(faultline, file, [START + offset for offset in offsets])
