"""The check of the layers finds each kind of fault. `make lint` runs it on the tree."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).parents[1] / "scripts/check_layers.py"
ARCHITECTURE = "## Folders\n\n| `low/` | |\n| | |\n| `high/` | |\n"
SOUND = {
    "src/low/a.h": [],
    "src/low/b.h": ["low/a.h"],
    "src/high/c.h": ["low/b.h"],
    "src/high/inner/d.h": ["high/c.h"],
    "sdk/crash/e.h": ["low/a.h"],
}


def check(root, files):
    (root / "docs").mkdir()
    (root / "docs/architecture.md").write_text(ARCHITECTURE)
    for name, headers in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("".join(f'#include "{header}"\n' for header in headers))
    command = [sys.executable, CHECK, root]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_sound_tree_passes(tmp_path):
    result = check(tmp_path, SOUND)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "header", "message"),
    [
        ("src/low/f.c", "high/c.h", "src/low/f.c: it may not use src/high/c.h"),
        ("sdk/crash/f.c", "high/c.h", "sdk/crash/f.c: it may not use src/high/c.h"),
        ("src/high/f.c", "crash/e.h", "src/high/f.c: it may not use sdk/crash/e.h"),
        ("src/other/f.c", "low/a.h", "src/other/f.c: its folder is not in the table"),
        ("src/low/a.c", "low/b.h", "src/low: these need each other"),
        ("src/high/c.c", "high/inner/d.h", "src/high: these need each other"),
    ],
)
def test_a_fault_is_named(tmp_path, name, header, message):
    result = check(tmp_path, SOUND | {name: [header]})
    assert result.returncode == 1
    assert message in result.stderr
