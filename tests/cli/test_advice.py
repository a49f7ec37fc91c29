"""Errors say what to do next, and only a terminal gets colour."""

import json
import shutil
import socket

import pytest

from support.folders import CHECKOUT
from support.terminal import on_terminal

DSYM = CHECKOUT / "examples/Shop.app.dSYM"
REPORT = CHECKOUT / "examples/Shop.crash"
RED = "\x1b[1;31m"


@pytest.fixture
def files(faultline):
    shutil.copy(REPORT, faultline.home / "report")
    (faultline.home / "notes").write_text("Nothing happened.\n")
    command = {"directory": str(faultline.home), "file": "a.c", "command": "cc -c a.c"}
    (faultline.home / "compile_commands.json").write_text(json.dumps([command]))
    (faultline.home / "list.json").write_text('[{"directory": "/", "file": "a.c"}]')
    (faultline.home / "unset.yml").write_text("sources: ${NO_SUCH_VARIABLE}\n")
    (faultline.home / "later.zip").write_bytes(b"SYSB\x09\0\0\0" + bytes(64))
    (faultline.home / "bare.js.map").write_text('{"version": 3, "sections": [{}]}')
    (faultline.home / "folder").mkdir()
    shutil.copy(DSYM / "Contents/Resources/DWARF/Shop", faultline.home / "folder")
    (faultline.home / "cut").write_bytes((faultline.home / "folder/Shop").read_bytes()[:3000])


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("symbolicate report", "give that build's dSYM or debug file with -s"),
        ("symbolicate absent", "check the path"),
        ("symbolicate ", "the path is empty"),
        ("symbolicate notes", "give the report whole"),
        ("symbolicate folder/Shop", "give a crash report here, and debug files with -s"),
        ("symbolicate -s notes report", "give the dSYM"),
        ("symbolicate -s cut report", "get a whole copy"),
        ("symbolicate --store cut report", "give a debug file with -s"),
        ("symbolicate -o folder report", "name a file"),
        ("atos -o folder/Shop -arch x86_64", "name one image and its architecture"),
        ("index folder/Shop -o folder/Shop", "give another path with -o"),
        ("symbols sort -o notes folder", "a file stands where a folder should"),
        ("symbols list", "fill it with `faultline symbols add`"),
        ("run ./notes", "name a program on the PATH"),
        ("compile-commands -p . notes", "name a source file that"),
        ("compile-commands -p list.json notes", "have the build write its compile commands"),
        ("symbolicate --sources unset.yml report", "set it in the environment"),
        ("symbols add later.zip", "upgrade Faultline"),
        ("symbols add bare.js.map", "have the bundler write the source map again"),
        ("backup --data folder copy", "name the server's own with --data"),
    ],
)
def test_a_problem_ends_with_advice(faultline, words, advice):
    assert f"; {advice}" in faultline(*words.split(" "), status=None).stderr


def test_advice_about_a_port(faultline):
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        result = faultline("tokens", "list", f"--server=http://{address}", "--token=t", status=1)
        assert "; check the address, and that the server runs" in result.stderr
        taken.listen()
        assert (
            "another port with --listen" in faultline("serve", "--listen", address, status=1).stderr
        )


def test_advice_is_given_once(faultline):
    assert faultline("symbolicate", "a", "b", status=1).stderr.splitlines() == [
        "faultline: a: No such file or directory; check the path",
        "faultline: b: No such file or directory",
    ]


def drawn(faultline, variables, stdout=None):
    command = [faultline.path, "symbolicate", REPORT, "absent"]
    with on_terminal(
        command, faultline.env | {"NO_COLOR": ""} | variables, stdout=stdout
    ) as terminal:
        return terminal.read_until("check the path")


def test_a_terminal_gets_colour(faultline):
    text = drawn(faultline, {"TERM": "xterm"})
    assert f"{RED}Thread 0 Crashed:" in text
    assert f"{RED}faultline: " in text


@pytest.mark.parametrize("variables", [{"TERM": "xterm", "NO_COLOR": "1"}, {"TERM": "dumb"}])
def test_a_terminal_may_decline_colour(faultline, variables):
    assert "\x1b[1" not in drawn(faultline, variables)


def test_each_stream_is_judged_alone(faultline, tmp_path):
    with (tmp_path / "out").open("w") as file:
        assert RED in drawn(faultline, {"TERM": "xterm"}, stdout=file.fileno())
    assert "Crashed:" in (tmp_path / "out").read_text()
    assert "\x1b" not in (tmp_path / "out").read_text()
    piped = faultline("symbolicate", REPORT, "absent", status=1, env={"TERM": "xterm"})
    assert "\x1b" not in piped.stdout + piped.stderr
