"""The Python package, as installed outside the checkout."""

import importlib
import json
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.folders import CHECKOUT
from support.tools import run_tool, tool

DSYM = CHECKOUT / "examples/Shop.app.dSYM"
CRASH = CHECKOUT / "examples/Shop.crash"
CRASH_OFFSET = 16416
CRASH_LINE = "-[Cart total] + 32 (Cart.m:15)"


@pytest.fixture(scope="module")
def site(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("site")
    run_tool(sys.executable, "-m", "pip", "install", "--target", folder, CHECKOUT)
    return folder


@pytest.fixture(scope="module")
def binding(site: Path):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site)
        return importlib.import_module("faultline")


def test_the_manuals_example_runs_elsewhere(site: Path, tmp_path: Path):
    (example,) = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/python.md").read_text(), re.S)
    shutil.copytree(DSYM, tmp_path / "examples" / DSYM.name)
    shutil.copy(CRASH, tmp_path / "examples")
    output = run_tool("env", f"PYTHONPATH={site}", sys.executable, "-c", example, cwd=tmp_path)
    assert CRASH_LINE in output
    assert output.splitlines()[-3:] == [
        "subtotal /Users/dev/Shop/Cart.m 4",
        "-[Cart total] /Users/dev/Shop/Cart.m 15",
        "Shop.Cart.total() -> Swift.Int",
    ]
    assert (site / "faultline/py.typed").is_file()


def test_it_declares_every_function_of_the_header(binding):
    header = (CHECKOUT / "include/faultline/faultline.h").read_text()
    declared = re.findall(r"^FAULTLINE_API [^(]*?faultline_(\w+)\(([^)]*)", header, re.MULTILINE)
    expected = {name: 0 if words == "void" else words.count(",") + 1 for name, words in declared}
    prototypes = binding._library._PROTOTYPES
    assert {name: len(types) - 1 for name, types in prototypes.items()} == expected


def test_it_answers_as_the_command_does(binding, faultline):
    assert binding.__version__ in faultline("--version").stdout
    for name, flags in {"text": [], "json": ["--format=json"], "explained": ["--explain"]}.items():
        expected = faultline("symbolicate", "-s", DSYM, *flags, CRASH).stdout
        assert binding.symbolicate(CRASH, DSYM, name).output == expected


def test_a_report_is_bytes_text_or_a_path(binding):
    with binding.Symbolicator([DSYM]) as symbolicator:
        for report in (CRASH, CRASH.read_text(), CRASH.read_text().encode("utf-16")):
            assert CRASH_LINE in symbolicator.symbolicate(report).output
        first, second = symbolicator.symbolicate(CRASH.read_bytes() * 2, "json").json()
    assert first == second
    assert '"function": "-[Cart total]"' in json.dumps(first)


def test_missing_symbols_are_warnings_until_they_are_added(binding):
    symbolicator = binding.Symbolicator()
    result = symbolicator.symbolicate(CRASH)
    assert result.lacks_symbols
    assert any("Shop" in warning for warning in result.warnings)
    symbolicator.add_path(DSYM)
    assert CRASH_LINE in symbolicator.symbolicate(CRASH).output


def test_the_store_and_the_source_root_are_used(binding, faultline, tmp_path: Path):
    faultline("symbols", "add", "--store", tmp_path / "kept", DSYM)
    symbolicator = binding.Symbolicator(store=tmp_path / "kept", source_root=CHECKOUT / "examples")
    (response,) = symbolicator.symbolicate(CRASH, "json").json()
    frames = [frame for stack in response["stacktraces"] for frame in stack["frames"]]
    (total,) = (frame for frame in frames if frame.get("function") == "-[Cart total]")
    source = (CHECKOUT / "examples/Shop/Cart.m").read_text().splitlines()
    assert total["context_line"] == source[14]


def test_an_index_answers_as_its_debug_file_does(binding, tmp_path: Path):
    binding.write_index(DSYM, tmp_path / "Shop.index", arch="arm64", threads=1)
    with binding.Symbols(DSYM) as dsym, binding.Symbols(tmp_path / "Shop.index") as index:
        assert index.link_address == 0x100000000
        assert index.lookup(CRASH_OFFSET) == dsym.lookup(CRASH_OFFSET) != []
        assert index.lookup(2**64 - 1) == []


def test_a_deep_inline_chain_comes_whole(binding, tmp_path: Path):
    inline = "static inline __attribute__((always_inline)) void"
    calls = [f"{inline} f{level}(void) {{ f{level - 1}(); }}" for level in range(1, 40)]
    lines = [f'{inline} f0(void) {{ __asm__("nop"); }}', *calls, "void outer(void) { f39(); }"]
    (tmp_path / "deep.c").write_text("\n".join(lines))
    run_tool(tool("cc"), "-g", "-shared", "deep.c", "-o", "deep.so", cwd=tmp_path)
    symbols = binding.Symbols(tmp_path / "deep.so")
    deepest = max(map(symbols.lookup, range(1 << 14)), key=len)
    assert [level.function for level in deepest] == [*(f"f{n}" for n in range(40)), "outer"]


def test_names_of_any_length_are_demangled(binding):
    assert binding.demangle("_ZN4shop4Cart5totalEv") == "shop::Cart::total()"
    assert binding.demangle("_Z1f" + "i" * 500) == f"f({', '.join(['int'] * 500)})"
    for name in ("", "main", "caf\u00e9\0\udcff"):
        assert binding.demangle(name) == name


def test_bad_input_names_the_file_and_the_cause(binding, tmp_path: Path):
    junk = tmp_path / "junk.txt"
    junk.write_text("no report")
    for attempt in (binding.symbolicate, binding.Symbols):
        with pytest.raises(binding.Error, match=r"junk\.txt: \w+"):
            attempt(junk)
    with pytest.raises(binding.Error, match="absent"):
        binding.Symbolicator(tmp_path / "absent")
    with pytest.raises(binding.Error, match="x86_64"):
        binding.Symbols(DSYM, "x86_64")


def test_a_report_may_be_any_buffer_but_no_files_name(binding):
    assert CRASH_LINE in binding.symbolicate(bytearray(CRASH.read_bytes()), DSYM).output
    with pytest.raises(binding.Error, match="as a Path"):
        binding.symbolicate(str(CRASH), DSYM)


def test_wrong_arguments_never_reach_c(binding):
    with pytest.raises(ValueError, match="NUL"):
        binding.Symbols(f"{DSYM}\0.txt")
    with pytest.raises(ValueError, match="xml"):
        binding.symbolicate(CRASH, format="xml")
    with binding.Symbols(DSYM) as symbols, pytest.raises(ValueError, match="64"):
        symbols.lookup(2**64 + CRASH_OFFSET)
    with pytest.raises(ValueError, match="closed"):
        symbols.lookup(CRASH_OFFSET)


def test_closing_spares_the_calls_of_other_threads(binding):
    symbolicator = binding.Symbolicator(DSYM)

    def attempt(number: int) -> str:
        if number == 100:
            symbolicator.close()
        try:
            return symbolicator.symbolicate(CRASH).output
        except ValueError as refusal:
            return str(refusal)

    with ThreadPoolExecutor(4) as pool:
        outcomes = set(pool.map(attempt, range(200)))
    assert outcomes == {binding.symbolicate(CRASH, DSYM).output, "this Symbolicator is closed"}
