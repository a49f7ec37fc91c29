"""A library that Apple's own compiler and linker made: PyObjC's, from its macOS wheel."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from twins import functions, names_at, strip

from support.builder import Builder
from support.folders import BUILD, CHECKOUT
from support.headers import read_headers, slices
from support.tools import llvm_tool, missing, run_tool

REQUIREMENTS = CHECKOUT / "requirements/apple-binaries.txt"
WHEEL_TAGS = ("--platform=macosx_11_0_universal2", "--python-version=3.12", "--only-binary=:all:")


def download(folder: Path) -> None:
    command = (sys.executable, "-m", "pip", "download", "--no-deps", "--retries=1", *WHEEL_TAGS)
    result = subprocess.run(
        [*command, "-r", REQUIREMENTS, "-d", folder], capture_output=True, text=True, check=False
    )
    if result.returncode:
        missing(f"pip could not download {REQUIREMENTS.name}: {result.stderr.strip()}")


@pytest.fixture(scope="module")
def images() -> dict[str, bytes]:
    BUILD.mkdir(exist_ok=True)
    (wheel,) = Builder(BUILD / "wheels").cached(REQUIREMENTS.read_text(), download).glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        library = archive.read("objc/_objc.cpython-312-darwin.so")
    return {read_headers(image).arch: image for image in slices(library)}


def without_category(name: str) -> str:
    """Apple's linker merges a class's categories, and the symbols keep the old names."""
    return re.sub(r"\(\w+\) ", " ", name)


@pytest.mark.parametrize("arch", ["arm64", "x86_64"])
def test_every_method_and_export_is_named_and_nothing_else(faultline, images, tmp_path, arch):
    library = tmp_path / "objc.so"
    library.write_bytes(images[arch])
    exports = run_tool(llvm_tool("llvm-nm"), "-gjU", library).split()
    expected = {
        address: without_category(name) if name.endswith("]") or f"_{name}" in exports else ""
        for address, (name, *_) in functions(library).items()
    }
    assert sum(name.endswith("]") for name in expected.values()) > 250
    found = names_at(faultline, strip(library, tmp_path / "stripped"), expected)
    assert {address: without_category(name) for address, name in found.items()} == expected


def test_selector_stubs(faultline, images, tmp_path):
    library = tmp_path / "objc.so"
    library.write_bytes(images["arm64"])
    rows = (row.split(" ", 2) for row in run_tool(llvm_tool("llvm-nm"), "-U", library).splitlines())
    expected = {int(at, 16): name[1:] for at, _, name in rows if name.startswith("_objc_msgSend$")}
    assert len(expected) > 50
    assert names_at(faultline, strip(library, tmp_path / "stripped"), expected) == expected
