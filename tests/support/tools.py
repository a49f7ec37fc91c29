"""Finding and running the outside tools that tests need."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NoReturn

import pytest

LLVM_VERSION = 19
HOMEBREW_PREFIXES = ("/opt/homebrew/opt", "/usr/local/opt")


def missing(reason: str) -> NoReturn:
    """Skips the test for a user. CI must have everything, so there it fails."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def tool(name: str, *folders: object) -> str:
    """The path of a program on the PATH, or else in one of `folders`."""
    path = shutil.which(name) or shutil.which(name, path=os.pathsep.join(map(str, folders)))
    return path or missing(f"{name} is not installed")


def llvm_tool(name: str) -> str:
    """The path of an LLVM program, such as "clang", in the version that the tests compare with."""
    for prefix in HOMEBREW_PREFIXES:
        for formula in ("llvm", "lld"):
            path = Path(prefix, f"{formula}@{LLVM_VERSION}", "bin", name)
            if path.exists():
                return str(path)
    return tool(f"{name}-{LLVM_VERSION}")


def run_tool(*command: object, cwd: Path | None = None, stdin: str = "") -> str:
    """Runs a program that must succeed, and gives its output."""
    words = [str(word) for word in command]
    # Through a pipe, a tool that flushes each of a million answers would wake us for each.
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        result = subprocess.run(
            words,
            cwd=cwd,
            input=stdin,
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            check=False,
        )
        assert result.returncode == 0, f"{' '.join(words)}\n{result.stderr}"
        output.seek(0)
        return output.read()
