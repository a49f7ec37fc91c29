"""Every command's help, and what is said of wrong usage."""

import re
import shlex

import pytest

from support.command import Faultline
from support.folders import CHECKOUT


def section(text: str, heading: str) -> list[str]:
    return text.partition(f"\n{heading}:\n")[2].partition("\n\n")[0].splitlines()


def options_in(text: str) -> set[str]:
    labels = [re.match(r"  (-[\w-]+)(?:, (-[\w-]+))?", line) for line in section(text, "Options")]
    return {name for label in labels if label for name in label.groups() if name}


@pytest.fixture(scope="module")
def helps(faultline_path, tmp_path_factory) -> dict[str, str]:
    """The help of each command and action that a user can find, by its name."""
    faultline = Faultline(faultline_path, tmp_path_factory.mktemp("home"))
    found = {}
    waiting = [[]]
    for words in waiting:
        result = faultline(*words, "--help")
        assert not result.stderr
        found[" ".join(words)] = result.stdout
        listed = section(result.stdout, "Commands") + section(result.stdout, "Actions")
        waiting += [[*words, line.split()[0]] for line in listed if line[2] != " "]
    assert {"symbolicate", "symbols gc", "tokens revoke", "dead-letters replay"} <= found.keys()
    return found


def test_each_command_has_its_usage_and_an_example_within_80_columns(helps):
    for name, text in helps.items():
        assert text.startswith(f"usage: faultline {name}")
        assert any(f"faultline {name}" in line for line in section(text, "Examples")), name
        assert [line for line in text.splitlines() if len(line) > 80] == []


def test_examples_use_only_listed_options(helps):
    for name, text in helps.items():
        for example in section(text, "Examples") if options_in(text) else []:
            words = shlex.split(example.partition(" -- ")[0])
            assert {word for word in words if word.startswith("-")} <= options_in(text), name


def test_the_man_page_has_each_command_and_option(helps):
    page = re.sub(r"\\f.|\\", "", (CHECKOUT / "docs/faultline.1").read_text())
    parts = dict(part.split("\n", 1) for part in page.partition(".SH EXIT")[0].split("\n.SS ")[1:])
    for name, text in helps.items():
        if name:
            command, *action = name.split()
            wanted = {*action, *options_in(text)} - {"-h", "--help"}
            assert wanted - set(re.findall(r"[\w-]+", parts[command])) == set(), name


@pytest.mark.parametrize("words", ["help symbols add", "symbols add x -h", "-h symbols add"])
def test_other_ways_to_ask(faultline, helps, words):
    assert faultline(*words.split()).stdout == helps["symbols add"]


def test_no_command_is_wrong_usage(faultline, helps):
    assert faultline(status=2).stderr == helps[""]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("symbolicat", "unknown command 'symbolicat'; did you mean `symbolicate` or "),
        ("demnagle", "unknown command 'demnagle'; did you mean `demangle`?"),
        ("upload", "did you mean `symbols upload`?"),
        ("/dev/null", "did you mean `faultline symbolicate /dev/null`?"),
        ("help nothing", "unknown command 'nothing'\n"),
        ("tokens lsit", "unknown action 'lsit'; did you mean `tokens list`?"),
        ("symbolicate --json", "unknown option --json; did you mean `--format json`?"),
        ("symbolicate --st", "did you mean `--strict` or `--store`?"),
        ("symbolicate --strict=1", "--strict takes no value"),
        ("symbols sort -qxz", "unknown option -x\n"),
        ("index --arch", "--arch needs a value"),
        ("serve --token t", "other users can read a command line, so set $FAULTLINE_TOKEN"),
        ("serve --lisen", "unknown option --lisen"),
    ],
)
def test_wrong_usage_says_what_was_meant_and_where_help_is(faultline, words, message):
    result = faultline(*words.split(), status=2)
    assert message in result.stderr
    assert re.match(r"See `faultline.* --help`", result.stderr.splitlines()[-1])
    assert not result.stdout


def test_options_may_come_before_the_action(faultline):
    assert faultline("symbols", "--store", "add", "list").stderr.startswith("faultline: add: ")
    assert "in gc\n" in faultline("symbols", "--cache", "gc", "gc").stdout


def test_an_option_of_another_action_is_only_a_warning(faultline):
    assert "symbols list has no use for --threads" in faultline("symbols", "list", "-j2").stderr
