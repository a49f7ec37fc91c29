"""The .deb of `make package`."""

import re
import sys
from pathlib import Path

import pytest

from support.command import Faultline
from support.folders import BUILD, CHECKOUT
from support.tools import run_tool, tool

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="the package is for Debian")


@pytest.fixture(scope="module")
def deb() -> Path:
    tool("dpkg-shlibdeps")
    for earlier in BUILD.glob("faultline_*.deb"):
        earlier.unlink()
    run_tool(tool("make"), "--old-file=all", "package", f"BUILD={BUILD}", cwd=CHECKOUT)
    (path,) = BUILD.glob("faultline_*.deb")
    return path


@pytest.fixture(scope="module")
def usr(deb: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    root = tmp_path_factory.mktemp("package")
    run_tool("dpkg-deb", "--extract", deb, root)
    return root / "usr"


def test_the_packaged_command_symbolicates(usr: Path, tmp_path: Path):
    faultline = Faultline(usr / "bin/faultline", tmp_path)
    dsym, crash = CHECKOUT / "examples/Shop.app.dSYM", CHECKOUT / "examples/Shop.crash"
    assert "(Cart.m:15)" in faultline("symbolicate", "-s", dsym, crash).stdout


@pytest.mark.parametrize(
    "name",
    [
        "lib/systemd/system/faultline.service",
        "libexec/faultline/atos",
        "libexec/faultline/faultline-server",
        "share/doc/faultline/copyright",
        "share/man/man1/faultline.1.gz",
        "share/zsh/vendor-completions/_faultline",
    ],
)
def test_files_are_where_debian_looks(usr: Path, name: str):
    assert (usr / name).is_file()


def test_root_owns_every_file_and_no_one_else_can_write(deb: Path):
    entries = run_tool("dpkg-deb", "--contents", deb).splitlines()
    assert {tuple(entry.split()[:2]) for entry in entries} == {
        (mode, "root/root") for mode in ("drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx")
    }


def test_it_depends_on_every_library_that_its_programs_name(deb: Path, usr: Path):
    """A library that is loaded at first use is only a string in the program."""
    programs = (usr / "bin/faultline", usr / "libexec/faultline/faultline-server")
    code = b"".join(program.read_bytes() for program in programs)
    named = {name.decode() for name in re.findall(rb"lib[\w+.-]+\.so\.\d+(?=\0)", code)}
    assert {"libarchive", "libcurl", "libsimdjson"} <= {name.split(".")[0] for name in named}

    depends = run_tool("dpkg-deb", "--field", deb, "Depends").split(",")
    files = run_tool("dpkg-query", "--listfiles", *(entry.split()[0] for entry in depends))
    provided = {Path(file).name for file in files.splitlines()}
    # Hot reload only looks for libatomic in a link command.
    assert named - provided <= {"libatomic.so.1"}
