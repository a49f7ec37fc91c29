"""The example that `make demo` shows."""

import re
import sys
from pathlib import Path

import pytest

from support.command import Faultline
from support.folders import CHECKOUT
from support.tools import run_tool, tool

EXAMPLES = CHECKOUT / "examples"
APP_FRAME = re.compile(
    r"^\d+ +Shop\s+0x\w+ (.+?)(?: \+ \d+)? \((\S+):(\d+)\)( \[inlined\])?$", re.M
)

# Function, the source text on its line, and whether it is inlined.
CRASHED_THREAD = [
    ("subtotal", "return item->quantity * item->product->cents;", True),
    ("-[Cart total]", "cents += subtotal(&_items[i]);", False),
    ("-[Checkout showTotal]", "long cents = [_cart total];", False),
    ("-[Checkout payTapped:]", "[self showTotal];", False),
    ("main", 'return UIApplicationMain(argc, argv, 0, @"AppDelegate");', False),
]


def app_frames(report: str) -> list[tuple[str, str, bool]]:
    frames = []
    for function, file, line, inlined in APP_FRAME.findall(report):
        source = (EXAMPLES / "Shop" / file).read_text().splitlines()
        frames.append((function, source[int(line) - 1].strip(), bool(inlined)))
    return frames


def test_the_demo_shows_the_crash_before_and_after(
    faultline: Faultline, monkeypatch: pytest.MonkeyPatch
):
    for name, value in faultline.env.items():
        monkeypatch.setenv(name, value)
    shown = run_tool("scripts/demo.sh", faultline.path, cwd=CHECKOUT)
    before, after = shown.split("\n$ ")
    assert len(re.findall(r"Shop\s+0x\w+ 0x\w+ \+ \d+", before)) == 4
    assert app_frames(after) == CRASHED_THREAD


def test_the_example_needs_no_other_symbols(faultline: Faultline):
    result = faultline("symbolicate", "--strict", EXAMPLES / "Shop.crash")
    assert app_frames(result.stdout) == CRASHED_THREAD
    assert result.stderr == ""


def test_a_regenerated_example_crashes_at_the_same_lines(faultline: Faultline, tmp_path: Path):
    for name in ("clang-19", "ld64.lld-19", "dsymutil-19", "llvm-objdump-19"):
        tool(name)
    run_tool(sys.executable, EXAMPLES / "regenerate.py", tmp_path)
    result = faultline("symbolicate", "-s", tmp_path / "Shop.app.dSYM", tmp_path / "Shop.crash")
    assert app_frames(result.stdout) == CRASHED_THREAD
