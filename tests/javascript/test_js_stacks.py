"""JavaScript stacks through the command."""

import base64
import json
import shutil
from random import Random

import pytest
from minified import EXPECTED, URL, Bundle, calls_in

from support.mutation import mutated


def traces(faultline, text, *options):
    result = faultline("symbolicate", "--format", "json", *options, "-", stdin=text)
    return json.loads(result.stdout)["stacktraces"]


def places(faultline, text, *options):
    frames = traces(faultline, text, *options)[0]["frames"]
    return [(f.get("function"), f["abs_path"], f["lineno"], f["colno"]) for f in frames[:4]]


def test_a_stack_changes_only_in_its_frames_and_agrees_with_node(faultline, bundle, stack):
    result = faultline("symbolicate", "--strict", "-s", bundle.folder, "-", stdin=stack)
    lines = result.stdout.splitlines()
    assert lines[:5] == [
        "RangeError: no price",
        "    at priceOf (../src/cart.js:2:9)",
        "    at eachItem (../node_modules/lists/each.js:2:31)",
        "    at new Cart (../src/cart.js:7:5)",
        "    at checkOut (../src/cart.js:12:10)",
    ]
    assert lines[6:] == stack.splitlines()[6:]
    by_node = calls_in(bundle.run("--enable-source-maps"))
    assert [call[1:] for call in calls_in(result.stdout)] == [call[1:] for call in by_node]
    again = faultline("symbolicate", "-s", bundle.map, "-", stdin=result.stdout)
    assert again.stdout == result.stdout


@pytest.mark.parametrize(
    "form",
    [
        "{0}@{url}?v=2:{1}:{2}\n",
        ">     at async {0} ({url}:{1}:{2})\r\n",
        "03-01 10:23:45.678 E ReactNativeJS:     at {0} (C:\\my app\\app.min.js:{1}:{2})\n",
        "03-01 10:23:45.678 E AndroidRuntime: {0}@app.min.js:{1}:{2}\n",
    ],
)
def test_each_dialect_gives_the_same_places(faultline, bundle, stack, form):
    text = "It crashed at 10:23:45\n" + "".join(form.format(*c, url=URL) for c in calls_in(stack))
    assert places(faultline, text, "-s", bundle.script) == EXPECTED


def test_json_has_the_exception_and_source_lines(faultline, bundle, stack):
    (trace,) = traces(faultline, stack, "-s", bundle.map)
    assert (trace["exception_type"], trace["exception_message"]) == ("RangeError", "no price")
    assert trace["frames"][0]["context_line"] == '  throw new RangeError("no price");'
    assert trace["frames"][1]["in_app"] is False


def test_a_map_is_found_inline_in_a_zip_and_beside_the_report(faultline, bundle, stack, tmp_path):
    inline = "data:application/json;base64," + base64.b64encode(bundle.map.read_bytes()).decode()
    (tmp_path / "app.min.js").write_text(bundle.script.read_text().replace(bundle.map.name, inline))
    assert places(faultline, stack, "-s", tmp_path) == EXPECTED
    archive = shutil.make_archive(faultline.home / "web", "zip", bundle.folder)
    assert places(faultline, stack, "-s", archive) == EXPECTED
    report = Bundle.make(tmp_path / "copy").folder / "stack.txt"
    report.write_text(stack)
    assert "cart.js:2:9" in faultline("symbolicate", report).stdout


def test_a_given_folder_may_also_be_the_reports(faultline, bundle, stack, tmp_path):
    folder = shutil.copytree(bundle.folder, tmp_path / "dist")
    (folder / "stack.txt").write_text(stack)
    assert "at new Cart (" in faultline("symbolicate", "-s", folder, folder / "stack.txt").stdout


def test_without_the_script_callers_name_their_callees(faultline, bundle, stack, tmp_path):
    shutil.copy(bundle.map, tmp_path)
    assert places(faultline, stack, "-s", tmp_path)[1] == EXPECTED[1]


def test_the_store_keeps_maps(faultline, bundle, stack):
    assert "sourcemap" in faultline("symbols", "check", bundle.folder).stdout
    assert faultline("symbols", "add", bundle.folder).stdout.startswith("added")
    assert faultline("symbols", "add", bundle.folder).stdout.startswith("kept")
    assert faultline("symbols", "list").stdout.split()[-2:] == ["sourcemap", "app.min.js"]
    assert places(faultline, stack) == EXPECTED
    assert "could not be verified" in faultline("symbolicate", "-", stdin=stack).stderr


def test_an_escaped_url_finds_its_file(faultline, bundle, stack, tmp_path):
    shutil.copy(bundle.script, tmp_path / "[é d].js")
    shutil.copy(bundle.map, tmp_path / "[é d].js.map")
    text = stack.replace("app.min.js", "%5B%C3%A9%20d%5D.js")
    assert places(faultline, text, "-s", tmp_path) == EXPECTED
    faultline("symbols", "add", tmp_path / "[é d].js")
    assert places(faultline, text) == EXPECTED


def test_a_missing_damaged_or_ambiguous_map_is_named(faultline, stack, tmp_path):
    def warning(*options):
        result = faultline("symbolicate", "--strict", *options, "-", stdin=stack, status=3)
        assert result.stdout == stack
        return result.stderr

    assert "no source map for" in warning()
    one, _ = Bundle.make(tmp_path / "one"), Bundle.make(tmp_path / "two")
    assert "several have that name" in warning("-s", tmp_path)
    one.map.write_text(one.map.read_text()[:-20])
    assert f"{one.map}: " in warning("-s", one.folder)
    assert f"{one.map}: " in faultline("symbols", "add", one.folder, status=1).stderr


def test_hermes_offsets_go_through_the_only_map(faultline, corpus):
    folder = corpus / "sourcemap"
    source_map = folder / "hermes-composed.map"
    result = faultline("symbolicate", "-s", source_map, folder / "hermes-composed.stack.txt")
    assert "at foo (module.js:2:11)\n    at <global> (input.js:3:1)\n" in result.stdout
    for frame in ["foo@1:11939", "foo@main.jsbundle:1:11939", "at foo (main.jsbundle:1:11939)"]:
        assert places(faultline, f"{frame}\n", "-s", source_map) == [("foo", "module.js", 2, 11)]


def test_a_number_is_a_ram_bundles_module_or_a_chunk(faultline, corpus, bundle, stack, tmp_path):
    source_map = corpus / "sourcemap/ram-bundle-indexed.map"
    found = places(faultline, "a@3.js:1:90\nb@1.js:1:90\n", "-s", source_map)
    assert [place[1].rpartition("/")[2] for place in found] == ["other.js", "1.js"]
    shutil.copy(bundle.script, tmp_path / "7.js")
    shutil.copy(bundle.map, tmp_path / "7.js.map")
    assert places(faultline, stack.replace("app.min.js", "7.js"), "-s", tmp_path) == EXPECTED


@pytest.mark.parametrize("engine", ["chrome", "firefox", "node", "safari"])
def test_every_line_of_real_stacks_is_a_frame(faultline, corpus, engine):
    text = (corpus / f"sourcemap/stack-{engine}.log").read_text()
    lines = [line for line in text.splitlines() if line[:1] not in ("", "#", "E") or "@" in line]
    found = traces(faultline, text)
    assert len(found) == 2
    assert sum(len(trace["frames"]) for trace in found) == len(lines)


def test_other_text_is_no_stack(faultline):
    text = "Met at 10:23:45, mail bob@example.com\n   at src/main.rs:3:5\n"
    assert "not a crash report" in faultline("symbolicate", "-", stdin=text, status=1).stderr


def test_damaged_stacks_and_bundles_do_no_harm(faultline, bundle, stack, tmp_path):
    random = Random(1)
    faultline("symbols", "add", bundle.folder)
    stored = next(faultline.store.glob("*/*/sourcemap")).read_bytes()
    for number in range(60):
        (tmp_path / f"{number}.txt").write_bytes(mutated(stack.encode(), [range(400)], random))
        (tmp_path / f"{number}.zip").write_bytes(mutated(stored, [range(len(stored))], random))
    result = faultline("symbolicate", "-s", bundle.map, *tmp_path.glob("*.txt"), status=None)
    assert "priceOf" in result.stdout
    faultline("symbols", "check", *tmp_path.glob("*.zip"), status=1)
