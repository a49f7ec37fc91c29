"""Real mappings, against Symbolicator's results and symbolic's."""

import json
import re
from uuid import uuid4

import pytest
import yaml
from symbolic.proguard import ProguardMapper

from support.command import Faultline
from support.server import Server

SOURCE_KEYS = ("pre_context", "context_line", "post_context")
ACTIVITY = {"module": "io.sentry.sample.MainActivity", "filename": "MainActivity.java"}
LAMBDA = {"module": "io.sentry.samples.instrumentation.ui.g", "filename": "R8$$SyntheticClass"}
SENT = {
    "remap_exception": ({"type": "g$a", "module": "org.a.b"}, []),
    "resolving_inline": (
        {"type": "g$a", "module": "org.a.b"},
        [
            {"module": "e.a.c.a", "function": "onClick", "lineno": 2, "index": 0},
            ACTIVITY | {"function": "t", "lineno": 1, "index": 1},
        ],
    ),
    "source_lookup_with_proguard": (
        {"type": "RuntimeException", "module": "java.lang"},
        [LAMBDA | {"function": "onMenuItemClick", "lineno": 40, "in_app": True, "index": 18}],
    ),
}


@pytest.fixture(scope="module")
def server(faultline_path, tmp_path_factory):
    faultline = Faultline(faultline_path, tmp_path_factory.mktemp("home"))
    with Server(faultline, faultline.home / "server") as running:
        yield running


@pytest.mark.parametrize("name", SENT)
def test_the_route_agrees_with_symbolicator(faultline, server, corpus, tmp_path, name):
    folder = corpus / "proguard" / f"symbolicator-{name}"
    _, expected = yaml.safe_load_all((folder / "expected.snap").read_text())
    mapping = tmp_path / f"{uuid4()}.txt"
    mapping.write_bytes((folder / "mapping.txt").read_bytes())
    env = {"FAULTLINE_TOKEN": server.token}
    faultline("symbols", "upload", "--server", server.url, mapping, env=env)
    exception, frames = SENT[name]
    body = {
        "modules": [{"type": "proguard", "uuid": mapping.stem}],
        "exceptions": [exception],
        "stacktraces": [{"frames": frames}],
    }
    answer = server.post("/symbolicate-jvm", json_body=body).json
    assert answer["exceptions"] == expected["exceptions"]
    assert answer["stacktraces"][0]["frames"] == [
        {key: value for key, value in frame.items() if key not in SOURCE_KEYS}
        for frame in expected["stacktraces"][0]["frames"]
        if frame["index"] in {sent["index"] for sent in frames}
    ]


def ranged_frames(text):
    for line in text.splitlines():
        if found := re.fullmatch(r"\S+ -> (\S+):", line):
            owner = found[1]
        elif found := re.fullmatch(r" +\d+:([1-9]\d*):.* -> (\S+)", line):
            yield owner, found[2], int(found[1])


@pytest.mark.parametrize("name", ["mapping.txt", "mapping-inlines.txt"])
def test_every_range_agrees_with_symbolic(faultline, corpus, name):
    path = corpus / "proguard" / name
    mapper = ProguardMapper.open(str(path))
    frames = sorted(set(ranged_frames(path.read_text())))
    text = "".join("x.Error\n at {}.{}(:{})\n".format(*frame) for frame in frames)
    stacks = faultline("symbolicate", "-s", path, "-", stdin=text).stdout.split("x.Error\n")[1:]
    assert len(frames) > 100
    for frame, stack in zip(frames, stacks, strict=True):
        theirs = [(f"{f.class_name}.{f.method}", f.line) for f in mapper.remap_frame(*frame)]
        calls = re.findall(r"at (\S+)\([^:)]*:?(\d*)\)", stack)
        ours = [(call, int(line or 0)) for call, line in calls]
        # It repeats overloads that share a line.
        assert list(dict.fromkeys(ours)) == list(dict.fromkeys(theirs)), frame


def test_a_chain_of_causes_agrees_with_symbolicator(faultline, corpus):
    folder = corpus / "proguard" / "measure-sqlite"
    line = "\tat {class_name}.{method_name}({file_name}:{line_num})\n"

    def trace(types, stacks):
        return "Caused by: ".join(
            f"{name}\n" + "".join(line.format_map({"line_num": 0} | frame) for frame in frames)
            for name, frames in zip(types, stacks, strict=True)
        )

    sent = json.loads((folder / "input.json").read_text())["exception"]["exceptions"]
    expected = json.loads((folder / "expected.json").read_text())[0]
    text = trace([each["type"] for each in sent], [each["frames"] for each in sent])
    result = faultline("symbolicate", "-s", folder / "mapping.txt", "-", stdin=text)
    assert result.stdout == trace(expected["exception_types"], expected["exception_frames"])
