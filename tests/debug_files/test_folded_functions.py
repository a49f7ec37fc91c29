"""Functions that the linker folded into one, and those that the compiler outlined."""

import json
import re

import pytest

from support.builder import source_line
from support.dwarf_writer import LineSequence, Scope, Unit, dwarf_sections
from support.lookup import Level, look_up, write_index
from support.macho_writer import MachO, Symbol
from support.tools import llvm_tool, run_tool

SOURCES = ("folded/twins.c", "folded/market.c", "folded/Basket.cpp")
TWINS = {"weigh_apples": SOURCES[0], "weigh_pears": SOURCES[0], "weigh_plums": SOURCES[1]}
CALLEES = {
    "sell_apples": "weigh_apples",
    "sell_pears": "weigh_pears",
    "export_pears": "weigh_pears",
    "sell_plums": "weigh_plums",
}
LOAD_ADDRESS, START = 0x200000000, 0x100001000


@pytest.fixture(params=["all stabs", "all stabs, DWARF 5", "debug map", "first stab", "elf"])
def build(request, builder, faultline, tmp_path):
    """The image, its debug file and index, and whether they describe every twin."""
    kind = request.param
    if kind == "elf":
        flags = ["-ffunction-sections", "-gdwarf-4"]
        image = builder.elf(SOURCES, arch="aarch64", flags=flags, link_flags=["-Wl,--icf=all"])
    else:
        image = builder.macho(
            SOURCES,
            flags=["-gdwarf-5"] if "5" in kind else [],
            link_flags=["--icf=all"] + ([] if kind == "first stab" else ["--keep-icf-stabs"]),
            keeps_debug_map=True,
        )
    file = tmp_path / "alone"
    file.write_bytes((image.binary if kind == "debug map" else image.dwarf).read_bytes())
    return image, (file, write_index(faultline, file)), kind not in ("first stab", "elf")


def return_offset(image, caller):
    option = f"--disassemble-symbols={'_' if image.dsym else ''}{caller}"
    listing = run_tool(llvm_tool("llvm-objdump"), option, image.binary)
    return int(re.search(r"(\w+):.*\tblr?\t", listing)[1], 16) + 4 - image.text_address


def first_functions(faultline, image, file, stacks):
    """For each stack of offsets, the outermost level of its first frame."""
    module = {"type": "macho", "debug_id": str(image.uuid), "image_addr": hex(LOAD_ADDRESS)}
    request = {
        "modules": [module | {"image_size": 1 << 20}],
        "stacktraces": [
            {"frames": [{"instruction_addr": hex(LOAD_ADDRESS + at)} for at in stack]}
            for stack in stacks
        ],
    }
    result = faultline("symbolicate", "--format=json", "-s", file, "-", stdin=json.dumps(request))
    return [
        [frame for frame in stack["frames"] if frame["original_index"] == 0][-1]
        for stack in json.loads(result.stdout)["stacktraces"]
    ]


def test_caller_chooses_the_function_and_only_its_own_line(faultline, build):
    image, files, describes_all = build
    inside = image.offset("weigh_apples") + 12
    stacks = [[inside, return_offset(image, caller)] for caller in CALLEES]
    for file in files:
        frames = first_functions(faultline, image, file, stacks)
        for frame, callee in zip(frames, CALLEES.values(), strict=True):
            has_lines = describes_all or callee == "weigh_apples"
            line = source_line(TWINS[callee], f"in {callee}") if has_lines else 0
            assert (frame["function"], frame.get("lineno", 0)) == (callee, line)
            assert "other_functions" not in frame


def test_all_are_listed_without_a_known_call_but_no_aliases(faultline, build):
    image, files, _ = build
    inside = image.offset("weigh_apples") + 12
    stacks = [[inside], [inside, return_offset(image, "sell_any")]]
    stacks += [[image.offset(name)] for name in ("_ZN6BasketC1Ei", "_ZN6BasketD1Ev")]
    stacks += [[image.offset("count_crates")]]
    for file in files:
        frames = first_functions(faultline, image, file, stacks)
        assert [[each["function"], *each["other_functions"]] for each in frames[:2]] == [
            list(TWINS)
        ] * 2
        assert [each.get("other_functions") for each in frames[2:]] == [None] * 3


def test_functions_that_only_dwarf_knows_are_listed(faultline, tmp_path):
    code = range(START, START + 8)
    units = [
        Unit(f"/{name}.c", [Scope(name, [code])], [LineSequence([(START, line)], code.stop)])
        for name, line in (("a", 1), ("b", 2))
    ]
    symbols = [Symbol("<deduplicated_symbol>", START)]
    file = MachO(code, dwarf=dwarf_sections(units), symbols=symbols).write(tmp_path / "App")
    for source in (file, write_index(faultline, file)):
        answer = faultline("atos", "-o", source, "-dedup", hex(START)).stdout
        assert answer == "a (in App) (a.c:1)\nb (in App) (b.c:2)\n"


def test_a_function_outside_its_units_ranges_is_no_twin(faultline, tmp_path):
    """The third unit claims none of the code that the others contest, yet describes it."""
    code, own = range(START, START + 8), range(START + 8, START + 16)
    units = [Unit(f"/{name}.c", [Scope(name, [code])]) for name in "ab"]
    units += [Unit("/c.c", [Scope("stray", [code]), Scope("c", [own])], claimed=[own])]
    symbols = [Symbol("<deduplicated_symbol>", START)]
    app = MachO(range(START, own.stop), dwarf=dwarf_sections(units), symbols=symbols)
    file = app.write(tmp_path / "App")
    for source in (file, write_index(faultline, file)):
        answer = faultline("atos", "-o", source, "-dedup", hex(START)).stdout
        assert [line.split()[0] for line in answer.splitlines()] == ["a", "b"]


def test_the_names_that_glibc_gives_one_function_are_not_listed(faultline, tmp_path):
    names = ["__start_impl", "__start_alias_1", "__start_alias_2", "__start@@GLIBC_2.34", "stop"]
    symbols = [Symbol(f"_{name}", START) for name in names]
    file = MachO(range(START, START + 8), symbols=symbols).write(tmp_path / "App")
    answer = faultline("atos", "-o", file, "-dedup", hex(START)).stdout
    assert [line.split()[0] for line in answer.splitlines()] == ["__start_impl", "stop"]


def test_outlined_function_has_its_name_and_no_line(faultline, builder):
    image = builder.macho(["folded/outlined.c"], flags=["-Oz"], link_flags=["-dylib"])
    start = image.symbols["OUTLINED_FUNCTION_0"]
    answers = look_up(faultline, image.dwarf, [start, start + 4, image.symbols["stamp_side"]])
    assert answers[:2] == [(Level("OUTLINED_FUNCTION_0"),)] * 2
    assert answers[2][0].line


def test_outlined_function_within_or_beyond_a_neighbours_lines(faultline, tmp_path):
    code = range(START, START + 24)
    names = ["f", "OUTLINED_FUNCTION_0", "OUTLINED_FUNCTION_1"]
    functions = [Scope(name, [code[8 * i : 8 * i + 8]]) for i, name in enumerate(names)]
    unit = Unit("/a.c", functions, [LineSequence([(START, 3)], START + 16)])
    file = MachO(code, dwarf=dwarf_sections([unit])).write(tmp_path / "App")
    expected = [(Level("f", "/a.c", 3),), (Level(names[1]),), (Level(names[2]),)]
    assert look_up(faultline, file, code[4::8]) == expected
