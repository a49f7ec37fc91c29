"""What a record holds, and how the SDK starts."""

import json
from signal import SIGSEGV

import pytest

from support.builder import source_line
from support.sdk import NATIVE, records_in

SOURCE = "sdk/capture/contents.c"


def build(sdk, arch=NATIVE):
    return sdk.program(SOURCE, arch=arch, link="internal", flags=("-O1", "-fno-inline"))


@pytest.fixture(scope="module")
def program(sdk):
    return build(sdk)


def functions(stack):
    return [frame.get("function") for frame in stack["frames"]]


def test_every_thread_has_its_name_stack_and_registers(sdk, arch, symbolicate, tmp_path):
    program = build(sdk, arch)
    program("everything", tmp_path, status=-SIGSEGV)
    crashed, *others = symbolicate(*records_in(tmp_path), program.path)["stacktraces"]
    assert functions(crashed)[0] == "everything"
    by_name = {stack.get("thread_name"): stack for stack in others}
    # Under qemu, /proc describes the emulator, so a thread that blocks signals has no stack.
    for name in ["sleeper", "spinner"] + ["deaf"] * (arch == NATIVE):
        assert name in functions(by_name[name])
        assert by_name[name]["registers"]
    assert "deaf" in by_name


def test_it_holds_the_app_the_device_and_what_the_app_noted(program, symbolicate, tmp_path):
    program("everything", tmp_path, status=-SIGSEGV)
    (record,) = records_in(tmp_path)
    assert record.stat().st_mode & 0o777 == 0o600
    report = symbolicate(record, program.path)
    assert [report["app"][f"app_{key}"] for key in ("name", "version", "build")] == [
        *("Shop", "2.1", "77")
    ]
    assert 0 < report["app"]["app_memory"] < report["device"]["memory_size"]
    assert 0 < report["device"]["free_storage"] <= report["device"]["storage_size"]
    assert report["device"]["uptime_ms"] > 0
    assert report["tags"] == {"cart": "three items"}
    assert report["user"] == {"id": "user-7"}
    assert report["breadcrumbs"][-1]["message"] == "the price list is late"


def test_threads_may_report_at_once(sdk, faultline, tmp_path):
    program = sdk.program(SOURCE, sanitized=True)
    program("notices", tmp_path, status=0)
    output = faultline("symbolicate", "--format", "json", "-s", program.path, *records_in(tmp_path))
    reports = [json.loads(line) for line in output.stdout.splitlines()]
    lines = [report["stacktraces"][0]["frames"][0]["lineno"] for report in reports]
    assert lines == [source_line(SOURCE, "at notice.")] * 15


def test_threads_may_make_every_call_at_once(sdk, tmp_path):
    program = sdk.program("sdk/capture/all_at_once.c", sanitized=True)
    assert program("everything", tmp_path, status=0).stdout == "32 sent, 32 counted\n"


def test_reading_a_thread_does_not_cut_its_wait_short(program, symbolicate, tmp_path):
    assert program("undisturbed_wait", tmp_path, status=0).stdout == "waited\n"
    (stack,) = symbolicate(*records_in(tmp_path), program.path)["stacktraces"]
    assert "undisturbed_wait" in functions(stack)


def test_the_default_folder_is_the_programs_own(program, tmp_path):
    program("default_folder", "", status=-SIGSEGV, env={"HOME": tmp_path, "XDG_STATE_HOME": ""})
    (record,) = records_in(tmp_path)
    assert record.parent == tmp_path / ".local/state/faultline/contents/records"


def test_a_relative_folder_outlives_a_change_of_working_folder(program, tmp_path):
    program("changes_folder", "a/b", status=-SIGSEGV, cwd=tmp_path)
    assert len(records_in(tmp_path / "a/b")) == 1


def test_the_signal_monitor_can_be_left_out(program, tmp_path):
    program("without_signals", tmp_path, status=-SIGSEGV)
    assert records_in(tmp_path) == []


def test_a_start_that_fails_says_why(program, tmp_path):
    (tmp_path / "file").touch()
    for scenario, folder, message in [
        ("changes_folder", tmp_path / "file", "file: not a directory"),
        ("changes_folder", tmp_path / ("long/" * 200), "path is longer than"),
        ("starts_twice", tmp_path, "already started"),
    ]:
        assert message in program(scenario, folder, status=2).stderr.lower()
