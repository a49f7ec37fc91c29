"""`faultline run`: the crashes that it prints, and how little else it changes."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import termios
import threading
from contextlib import contextmanager
from fcntl import ioctl
from pathlib import Path

import pytest

from support.builder import FIXTURES, source_line
from support.command import HANG_SECONDS, SANITIZER_REPORT, Faultline, Result
from support.sdk import NATIVE, gnu_tool, records_in
from support.sentry_server import Answer
from support.tools import run_tool

PLAIN = "sdk/run/plain.c"


def place(text, source=PLAIN):
    return f"({Path(source).name}:{source_line(source, text)})"


class Runner:
    """Unlike other commands, this one may die of a signal."""

    def __init__(self, faultline: Faultline):
        self.faultline = faultline
        self.scratch = faultline.home / "scratch"
        self.scratch.mkdir()

    @contextmanager
    def start(self, *arguments, env=None, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(
            [self.faultline.path, "run", *map(str, arguments)],
            env=self.faultline.env | {"TMPDIR": str(self.scratch)} | (env or {}),
            text=True,
            **{"cwd": self.faultline.home} | pipes | options,
        ) as process:
            deadline = threading.Timer(HANG_SECONDS, process.kill)
            deadline.start()
            try:
                yield process
            finally:
                deadline.cancel()
                process.kill()

    def __call__(self, *arguments, status, stdin="", **options):
        with self.start(*arguments, **options) as process:
            stdout, stderr = process.communicate(stdin)
        assert not SANITIZER_REPORT.search(stderr), stderr
        assert process.returncode == status, stderr
        return Result(status, stdout, stderr)


@pytest.fixture
def run(faultline):
    return Runner(faultline)


@pytest.fixture(scope="module")
def plain(sdk):
    return sdk.program(PLAIN, link=None).path


def read_until(stream, text):
    seen = ""
    while text not in seen:
        line = stream.readline()
        assert line, seen
        seen += line
    return seen


def culprit(result):
    (line,) = re.findall(r"^  In your code: (.*)", result.stderr, re.MULTILINE)
    return line


@pytest.mark.parametrize(
    ("way", "number", "line", "said"),
    [
        ("null", signal.SIGSEGV, "the null write", "Diagnosis: Null dereference"),
        ("assert", signal.SIGABRT, "assert(argc", "abort(). Assertion `argc == 99' failed"),
        ("arithmetic", signal.SIGFPE, "raise(SIGFPE)", "Diagnosis: Arithmetic fault"),
        ("overflow", signal.SIGSEGV, "the recursion", "more turns of the recursion"),
    ],
)
def test_a_crash_is_printed_and_the_command_dies_of_its_signal(run, plain, way, number, line, said):
    result = run("--", plain, way, status=-number)
    assert place(line) in result.stderr
    assert said in result.stderr
    assert number.name in result.stderr
    assert "warning" not in result.stderr
    assert result.stdout == ""
    assert list(run.scratch.iterdir()) == []


def test_an_uncaught_exception_is_blamed_on_its_throw(run, sdk):
    source = "sdk/run/throws.cpp"
    result = run(sdk.program(source, link=None).path, status=-signal.SIGABRT)
    assert "std::out_of_range: no such shelf" in result.stderr
    assert place("throw ", source) in culprit(result)


def test_terminate_alone_is_not_called_a_throw(run, sdk):
    program = sdk.program("sdk/run/unjoined.cpp", link=None).path
    assert (
        "Diagnosis: The program called std::terminate"
        in run(program, status=-signal.SIGABRT).stderr
    )


def test_a_library_opened_by_a_relative_path_is_symbolicated(run, sdk, plain):
    plugin = sdk.library("sdk/run/plugin.c")
    result = run(plain, "plugin", f"./{plugin.name}", cwd=plugin.parent, status=-signal.SIGSEGV)
    assert place("the plugin's crash", "sdk/run/plugin.c") in culprit(result)


@pytest.mark.parametrize("flag", ["-Wl,--build-id=none", "-no-pie"])
def test_a_program_needs_no_build_id_and_need_not_be_movable(run, sdk, flag):
    program = sdk.program(PLAIN, link=None, link_flags=[flag]).path
    assert place("the null write") in culprit(run(program, "null", status=-signal.SIGSEGV))


def test_a_stripped_program_takes_its_debug_file_from_a_link_or_a_flag(run, plain, tmp_path):
    stripped, debug = tmp_path / "app", tmp_path / "app.debug"
    run_tool(gnu_tool("objcopy"), "--only-keep-debug", plain, debug)
    run_tool(gnu_tool("objcopy"), "--strip-all", f"--add-gnu-debuglink={debug}", plain, stripped)
    assert place("the null write") in culprit(run(stripped, "null", status=-signal.SIGSEGV))

    moved = debug.rename(tmp_path / "elsewhere")
    assert "has no debug information" in run(stripped, "null", status=-signal.SIGSEGV).stderr
    result = run("-s", moved, stripped, "null", status=-signal.SIGSEGV)
    assert place("the null write") in culprit(result)


def test_the_source_is_shown(run, plain):
    result = run("--source-root", FIXTURES, plain, "null", status=-signal.SIGSEGV)
    assert re.search(r"> +\d+ +\*nowhere = 1;", result.stderr)


def test_crashes_of_children_are_printed_once_each(run, plain):
    result = run("sh", "-c", '"$0" null; "$0" fork; exit 3', plain, status=3)
    assert result.stderr.count("Diagnosis: Null dereference") == 2


def test_a_notice_and_a_hang_are_printed_while_the_program_runs(run, plain):
    with run.start(plain, "live") as process:
        seen = read_until(process.stderr, place("the notice"))
        assert "the sync took too long" in seen
        seen += read_until(process.stderr, place("the hang"))
        assert "did not respond" in seen
        assert "Crashed" not in seen
        process.communicate("\n")
        assert process.returncode == 0


def test_no_notice_of_a_burst_is_lost(run, plain):
    assert run(plain, "burst", status=0).stderr.count("Diagnosis: one of many") == 300


def test_an_abort_sent_to_the_command_shows_where_the_program_is(run, plain):
    with run.start(plain, "signals") as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(signal.SIGABRT)
        assert "say_signals" in process.communicate()[1]
        assert process.returncode == -signal.SIGABRT


def test_a_signal_that_was_sent_is_not_called_a_bad_access(run):
    result = run("sh", "-c", "kill -SEGV $$", status=-signal.SIGSEGV)
    assert "Diagnosis: No common cause" in result.stderr


def test_kept_records_can_be_symbolicated_later(run, faultline, plain, tmp_path):
    for _ in range(2):
        result = run("--keep", tmp_path / "kept", plain, "null", status=-signal.SIGSEGV)
        assert result.stderr.count("Diagnosis:") == 1
    assert faultline("symbolicate", "-s", plain, tmp_path / "kept").stdout.count("Crashed:") == 2


@pytest.mark.parametrize("link", ["static", "shared"])
def test_a_program_with_its_own_sdk_keeps_its_own_records(run, sdk, tmp_path, link):
    source = "sdk/run/embeds.c"
    result = run(sdk.program(source, link=link).path, tmp_path, status=-signal.SIGSEGV)
    assert place("the crash", source) in culprit(result)
    assert len(records_in(tmp_path)) == 1


def test_a_sanitized_program_still_runs(run, sdk):
    program = sdk.program(PLAIN, link=None, sanitized=True).path
    assert run(program, "nothing", status=0).stderr == ""


def test_streams_arguments_and_status_pass_through(run):
    script = 'cat; echo "$1"; echo aside >&2; exit 42'
    result = run("sh", "-c", script, "sh", "--help", stdin="in\n", status=42)
    assert (result.stdout, result.stderr) == ("in\n--help\n", "aside\n")


def test_a_crash_nearby_adds_no_thread_to_a_healthy_program(run, plain):
    # The command is stopped, so the record still waits when the next program starts.
    script = 'kill -STOP $PPID; "$0" null; ls /proc/self/task; kill -CONT $PPID'
    assert len(run("sh", "-c", script, plain, status=0).stdout.split()) == 1


def test_an_earlier_preload_and_an_ignored_signal_are_kept(run):
    result = run(
        *("sh", "-c", 'kill -HUP $$; echo "$LD_PRELOAD"'),
        env={"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "verify_asan_link_order=0"},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN),
        status=0,
    )
    assert re.fullmatch(r"libm\.so\.6:/.*inject\.so\n", result.stdout)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL, signal.SIGPIPE])
def test_a_death_that_is_no_crash_is_repeated_in_silence(run, number):
    assert run("sh", "-c", f"kill -{int(number)} $$", status=-number).stderr == ""


def test_signals_are_forwarded(run, plain):
    with run.start(plain, "signals") as process:
        assert process.stdout.readline() == "ready\n"
        for number in (signal.SIGUSR1, signal.SIGINT, signal.SIGTERM):
            process.send_signal(number)
            assert int(process.stdout.readline()) == number
        assert process.wait() == 7


def test_the_program_has_the_terminal_and_gets_its_interrupt_once(run, plain):
    keyboard, terminal = pty.openpty()
    with run.start(
        *("sh", "-c", 'test -t 0 && exec "$0" signals', plain),
        stdin=terminal,
        start_new_session=True,
        preexec_fn=lambda: ioctl(0, termios.TIOCSCTTY, 0),
    ) as process:
        assert process.stdout.readline() == "ready\n"
        os.write(keyboard, b"\x03")
        assert int(process.stdout.readline()) == signal.SIGINT
        process.terminate()
        assert process.stdout.read() == f"{int(signal.SIGTERM)}\n"
    os.close(keyboard)
    os.close(terminal)


def test_the_command_stops_and_goes_on_with_the_program(run):
    with run.start("sh", "-c", "kill -TSTP $$; echo on", preexec_fn=os.setpgrp) as process:
        assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
        process.send_signal(signal.SIGCONT)
        assert process.communicate() == ("on\n", "")


def test_killing_the_command_kills_the_program(run, plain):
    with run.start(plain, "signals") as process:
        assert process.stdout.readline() == "ready\n"
        process.kill()
        # The pipes end only when the program is gone too.
        assert process.communicate(timeout=HANG_SECONDS) == ("", "")


def test_a_static_program_runs_with_a_warning(run, sdk):
    program = sdk.program(PLAIN, link=None, link_flags=["-static"]).path
    result = run("plain", "null", env={"PATH": str(program.parent)}, status=-signal.SIGSEGV)
    assert "cannot be caught, because it is linked statically" in result.stderr
    assert "left no record" in result.stderr


@pytest.mark.skipif(NATIVE == "arm64", reason="needs a second architecture")
def test_a_foreign_program_gets_a_warning(run, sdk):
    with run.start(sdk.program(PLAIN, link=None, arch="arm64").path, "nothing") as process:
        assert "built for another architecture" in process.stderr.readline()


def test_an_installation_may_have_a_space_in_its_path(run, faultline, plain, tmp_path):
    folder = tmp_path / "my tools"
    folder.mkdir()
    shutil.copy(faultline.path.with_name("libfaultline-inject.so"), folder)
    faultline.path = Path(shutil.copy(faultline.path, folder))
    assert place("the null write") in culprit(run(plain, "null", status=-signal.SIGSEGV))

    (folder / "libfaultline-inject.so").unlink()
    assert "libfaultline-inject.so: No such file" in run(plain, "null", status=1).stderr


def test_what_cannot_be_run_is_refused(run, tmp_path):
    (tmp_path / "text").touch()
    assert "no program given" in run("--", status=2).stderr
    assert "absent: No such file" in run(tmp_path / "absent", status=127).stderr
    assert "text: Permission denied" in run(tmp_path / "text", status=126).stderr
    for flags in (["--dsn", "nonsense"], ["--keep", tmp_path / "text"], ["-s", tmp_path / "no"]):
        result = run(*flags, "echo", "ran", status=1)
        assert result.stdout == ""
        assert result.stderr.startswith("faultline: ")
    assert list(run.scratch.iterdir()) == []


def test_a_crash_and_its_session_are_sent_to_the_dsn(run, faultline, plain, sentry):
    result = run("--dsn", sentry.dsn, plain, "null", status=-signal.SIGSEGV)
    (event,) = sentry.accepted("event")
    sent = faultline("symbolicate", "-s", plain, "-", stdin=json.dumps(event)).stdout
    assert place("the null write") in result.stderr
    assert place("the null write") in sent
    assert [session["status"] for session in sentry.accepted("session")] == ["crashed"]
    assert list(run.scratch.iterdir()) == []


def test_a_program_that_never_starts_has_no_session(run, sentry, tmp_path):
    run("--dsn", sentry.dsn, tmp_path / "absent", status=127)
    assert not sentry.accepted("session")


def test_events_are_sent_while_the_program_runs(run, plain, sentry):
    with run.start("--dsn", sentry.dsn, plain, "live") as process:
        sentry.wait_until(lambda: sentry.accepted("event"))
        assert process.poll() is None
        process.communicate("\n")
    assert "the sync took too long" in str(sentry.accepted("event")[0])
    assert [session["status"] for session in sentry.accepted("session")] == ["exited"]


def test_the_apps_version_names_the_release_of_a_run_with_no_record(run, plain, sentry):
    run("--dsn", sentry.dsn, "--app-version", "2.1", plain, "nothing", status=0)
    (session,) = sentry.accepted("session")
    assert session["attrs"]["release"] == f"{plain.name}@2.1"


def test_a_failed_upload_of_symbols_costs_no_record(run, plain, sentry, serve):
    command = ("--upload", "--dsn", sentry.dsn, plain, "null")
    assert "needs $FAULTLINE_SERVER" in run(*command, status=2).stderr
    env = {"FAULTLINE_SERVER": serve().url, "FAULTLINE_TOKEN": "not the token"}
    result = run(*command, env=env, status=-signal.SIGSEGV)
    assert f"the symbols of {plain} were not uploaded" in result.stderr
    assert len(sentry.accepted("event")) == 1


def test_a_record_that_is_not_accepted_is_kept(run, plain, sentry):
    sentry.usual_answer = Answer(503)
    result = run("--dsn", sentry.dsn, plain, "null", status=-signal.SIGSEGV)
    (record,) = records_in(run.scratch)
    assert f"the records in {record.parent} were not sent" in result.stderr
