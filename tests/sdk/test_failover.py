"""Launch failover, with real launches. An answer is "A", "B" or "trial"."""

import fcntl
import itertools
import shutil
import signal
import time

import pytest

from support.builder import FIXTURES
from support.folders import CHECKOUT
from support.sdk import NATIVE, Program, gnu_tool, sdk_library
from support.tools import run_tool, tool

APP = "sdk/failover/app.c"
MAPS = "sdk/failover/maps.c"
CRASH = "ask maps:load"


class Device:
    """One installation of an app. `device("ask maps:load")` launches it and gives its output."""

    def __init__(self, program, folder, **settings):
        self.program, self.folder, self.settings = program, folder, settings
        self.ledger = folder / "launches.v1"

    def run(self, steps, **settings):
        result = self.program(self.folder, *steps.split(), env=self.settings | settings)
        assert result.status != 2, f"unknown step in {steps}"
        return result

    def __call__(self, steps, **settings):
        return self.run(steps, **settings).stdout.strip()

    def start(self, steps, **settings):
        return self.program.start(self.folder, *steps.split(), env=self.settings | settings)

    def answers(self, *launches, **settings):
        return " ".join(self(steps, **settings) for steps in launches)

    def fall_back(self):
        assert self.answers(CRASH, CRASH, CRASH) == "A A B"

    def events(self):
        return self("events", ActivePrewarm=1).splitlines()


def with_library(sdk, folder, arch=NATIVE, **options):
    program = sdk.program(APP, arch=arch, link_flags=[sdk.library(MAPS, arch=arch)], **options)
    return Device(program, folder, IMAGE="libmaps.so")


def strip(program, folder):
    stripped = folder / program.path.name
    run_tool(gnu_tool("strip", program.arch), "-o", stripped, program.path)
    assert b"maps_load" not in stripped.read_bytes()
    return Program(stripped, program.arch)


@pytest.fixture
def device(sdk, tmp_path):
    return with_library(sdk, tmp_path / "state", sanitized=True)


@pytest.fixture
def stripped(sdk, tmp_path):
    """A is linked statically, and the program has no symbols."""
    return Device(strip(sdk.program(APP, MAPS), tmp_path), tmp_path / "state")


def test_the_story_runs():
    assert run_tool(CHECKOUT / "examples/failover/story.sh", sdk_library()).split("+0x")[0] == (
        "Launch 1\n  crashed with SIGSEGV\n"
        "Launch 2\n  crashed with SIGSEGV\n"
        "Launch 3\n  a picture of Oslo\n"
        "Launch 4, with version 1.1 of the library\n  a plain vector map of Oslo\n"
        "On record\n"
        "  1 x failover.recovery: vector map is back: the version changed\n"
        "  1 x failover.fallback: vector map kept crashing at launch, in "
        "vector_map_show (libvector_map.so"
    )


@pytest.mark.parametrize("how", ["load", "libc", "abort", "thread", "overflow"])
def test_the_same_crash_twice_switches(sdk, arch, tmp_path, how):
    device = with_library(sdk, tmp_path, arch)
    results = [device.run(f"ask maps:{how}") for _ in range(4)]
    assert [result.stdout for result in results] == ["A\n", "A\n", "B\n", "B\n"]
    assert [result.status < 0 for result in results] == [True, True, False, False]


@pytest.mark.parametrize("how", ["load", "libc", "abort", "thread", "overflow", "callback"])
def test_a_stripped_static_service_is_known_by_its_prefix(sdk, faultline, stripped, tmp_path, how):
    names = tmp_path / "app.names"
    faultline("index", "--names-only", sdk.program(APP, MAPS).path, "-o", names)
    answers = stripped.answers(*[f"ask maps:{how}"] * 3, PREFIX="maps_", NAMES=names)
    assert answers == ("A A A" if how == "callback" else "A A B")


@pytest.mark.parametrize(
    ("steps", "last"),
    [
        ("enter:maps maps:load", "B"),
        ("enter:maps maps:libc", "B"),
        ("enter:maps enter:ads maps:load", "B"),
        ("enter:maps enter:maps leave maps:load", "B"),
        ("enter:maps leave maps:load", "A"),
        ("enter:ads maps:load", "A"),
        ("enter:maps thread-crash", "A"),
        ("maps:load", "A"),
    ],
)
def test_a_stripped_static_service_is_known_by_its_scope(stripped, steps, last):
    assert stripped.answers(f"ask {steps}", f"ask {steps}", "ask") == f"A A {last}"


@pytest.mark.parametrize("level", ["-O0", "-O2"], ids=["through templates", "inlined"])
def test_an_uncaught_cxx_exception_belongs_to_its_namespace(sdk, tmp_path, level):
    program = sdk.program(APP, "sdk/failover/maps_cxx.cpp", flags=[level], link_flags=["-rdynamic"])
    assert Device(program, tmp_path / "a", PREFIX="maps::").answers(*[CRASH] * 3) == "A A B"
    assert Device(program, tmp_path / "b", PREFIX="ads::").answers(*[CRASH] * 3) == "A A A"


def test_an_uncaught_objc_exception_belongs_to_its_class_in_a_stripped_app(sdk, tmp_path):
    program = strip(sdk.program(APP, "sdk/failover/maps_objc.m"), tmp_path)
    device = Device(program, tmp_path / "state", PREFIX="MAP")
    device.fall_back()
    assert "-[MAPView show]" in device.events()[0]


@pytest.mark.parametrize(
    ("how", "is_stripped"),
    [("method", True), ("method", False), ("extension", False), ("library", False)],
)
def test_a_swift_crash_belongs_to_its_module(builder, tmp_path, how, is_stripped):
    app = builder.compile(gnu_tool("gcc"), [APP], ("-D_GNU_SOURCE", f"-I{CHECKOUT / 'include'}"))
    command = (tool("swiftc"), "-O", "-parse-as-library", "-module-name", "Maps", "-o", "app")
    command += (FIXTURES / "sdk/failover/Maps.swift", *app, sdk_library(), "-Xlinker", "--build-id")
    program = Program(builder.cached(command, lambda at: run_tool(*command, cwd=at)) / "app")
    program = strip(program, tmp_path) if is_stripped else program
    for prefix, last in ("Maps.", "B"), ("Ads.", "A"):
        device = Device(program, tmp_path / prefix, PREFIX=prefix, SWIFT_BACKTRACE="enable=no")
        assert device.answers(f"ask maps:{how}", f"ask maps:{how}", "ask") == f"A A {last}"


@pytest.mark.parametrize(
    "launches",
    [
        pytest.param([CRASH, "ask", CRASH], id="one-off crashes"),
        pytest.param([CRASH, "ask maps:draw", CRASH], id="different places"),
        pytest.param(["ask maps:raise4", "ask maps:raise8"], id="different kinds"),
        pytest.param(["ask crash"] * 2, id="elsewhere"),
        pytest.param(["ask maps:callback"] * 2, id="in the app's callback"),
        pytest.param([CRASH, "ask crash", CRASH], id="elsewhere in between"),
        pytest.param(["ask kill"] * 2, id="kills"),
        pytest.param([CRASH, "ask kill", CRASH], id="a kill in between"),
        pytest.param(["ask background maps:load"] * 2, id="gone to the background"),
        pytest.param(["ask succeed maps:load"] * 2, id="after the launch succeeded"),
        pytest.param(["ask child-crash kill"] * 2, id="in a forked child"),
    ],
)
def test_what_never_switches(device, launches):
    assert set(device.answers(*launches, "ask").split()) == {"A"}
    assert device.events() == []


def test_one_kind_at_one_place_switches(device):
    assert device.answers(*["ask maps:raise4"] * 3) == "A A B"


def test_a_crash_with_no_descriptor_to_spare_counts(sdk, tmp_path):
    device = with_library(sdk, tmp_path)
    assert device.answers(*["ask no-descriptors maps:load"] * 3) == "A A B"


def test_a_crash_whose_record_cannot_be_written_counts(device):
    for _ in range(2):
        with device.start("ask wait maps:load") as app:
            assert app.stdout.readline() == "A\n"
            shutil.rmtree(device.folder / "records")
            (device.folder / "records").touch()
            app.communicate("\n")
        (device.folder / "records").unlink()
    assert device("ask") == "B"


def test_a_recovered_fault_does_not_count(sdk, tmp_path):
    device = with_library(sdk, tmp_path)
    assert device.answers(*["ask recover kill"] * 3, RECOVERS=1) == "A A A"
    assert device("count ask recover", RECOVERS=1) == "0 unknown\nA"
    assert device("count") == "0 exit"


def test_a_crash_after_the_window_does_not_count(device):
    assert device.answers(*["ask sleep:30 maps:load"] * 3, WINDOW_MS=20) == "A A A"
    assert device("count") == "0 crash"


@pytest.mark.parametrize("limit", [1, 3])
def test_the_limit_can_be_set(device, limit):
    assert device.answers(*[CRASH] * (limit + 1), LIMIT=limit) == "A " * limit + "B"


@pytest.mark.parametrize("unseen", [{"ActivePrewarm": 1}, {"IN_BACKGROUND": 1}])
def test_unseen_launches_neither_count_nor_hide_a_loop(device, unseen):
    assert device.answers(CRASH, CRASH, CRASH, **unseen) == "A A A"
    assert device("count") == "0 none"
    assert device(CRASH) == "A"
    assert device("ask kill", **unseen) == "A"
    assert device(CRASH) == "A"
    assert device("ask count", **unseen) == "B\n2 launch-crash"
    time.sleep(0.002)
    assert device("ask", WAIT_MS=1, **unseen) == "B"
    assert device("ask kill", WAIT_MS=1) == "trial"
    assert device("ask", **unseen) == "B"


def test_launch_crashes_are_counted_wherever_they_are(device):
    launches = ["crash", "maps:load", "maps:abort", "", "crash", "kill", "crash"]
    assert [device(f"count {steps}") for steps in launches] == [
        *("0 none", "1 launch-crash", "2 launch-crash", "3 launch-crash"),
        *("0 exit", "1 launch-crash", "0 unknown"),
    ]
    assert device("count", APP_VERSION="2") == "0 launch-crash"


@pytest.mark.parametrize("change", [{"VERSION": "2"}, {"APP_VERSION": "2"}])
def test_a_new_version_returns_to_the_service(device, change):
    device.fall_back()
    assert device.answers(CRASH, CRASH, CRASH, **change) == "A A B"
    assert "failover.recovery: maps is back: the version changed" in device.events()


def test_a_new_build_is_a_new_version(sdk, device):
    device.fall_back()
    assert with_library(sdk, device.folder, flags=["-O1"])("ask") == "A"


def test_crashes_of_two_versions_do_not_add_up(device):
    assert device(CRASH) == "A"
    assert device.answers(CRASH, "ask", VERSION="2") == "A A"


def test_a_failed_trial_doubles_the_wait(device):
    device.fall_back()
    time.sleep(0.002)
    assert device(CRASH, WAIT_MS=1) == "trial"
    began = time.monotonic()
    assert device("ask", WAIT_MS=1) == "B"
    assert device.events()[0].startswith("failover.fallback: maps crashed on trial, in ")
    while device("ask", WAIT_MS=200) == "B":
        assert time.monotonic() - began < 60
    assert time.monotonic() - began >= 0.399


@pytest.mark.parametrize(
    ("steps", "next_answer"),
    [("ask", "A"), ("ask succeed kill", "A"), ("ask kill", "trial"), ("ask crash", "trial")],
)
def test_a_trial_goes_on_until_it_is_passed(device, steps, next_answer):
    device.fall_back()
    time.sleep(0.002)
    assert device.answers(steps, "ask", WAIT_MS=1) == f"trial {next_answer}"
    events = device.events()
    assert "failover.trial: maps is on trial" in events
    assert ("failover.recovery: maps is back: it passed its trial" in events) == (
        next_answer == "A"
    )


def test_a_trial_that_outlives_the_window_is_passed_though_killed(device):
    device.fall_back()
    with device.start("ask wait", WAIT_MS=1, WINDOW_MS=1500) as trial:
        try:
            assert trial.stdout.readline() == "trial\n"
            deadline = time.monotonic() + 60
            while device("ask", ActivePrewarm=1) != "A":
                assert time.monotonic() < deadline
                time.sleep(0.2)
        finally:
            trial.kill()
    assert device("count ask") == "0 unknown\nA"


def test_a_reset_holds_from_the_next_launch(device):
    device.fall_back()
    assert device("ask reset ask") == "B\nB"
    assert device("ask") == "A"
    assert device.events()[0] == "failover.recovery: maps is back: the app reset it"


def test_services_are_judged_apart(stripped):
    answers = stripped.answers(*["ask:ads ask enter:maps maps:load"] * 3).split()
    assert answers == ["A", "A", "A", "A", "A", "B"]


def test_each_services_switch_is_listed(stripped):
    stripped.answers(*["ask:ads ask enter:maps enter:ads maps:load"] * 3)
    assert sorted(event.split()[1] for event in stripped.events()) == ["ads", "maps"]


def test_a_worker_that_starts_during_the_launch_does_not_hide_the_loop(device):
    for _ in range(2):
        with device.start("ask wait maps:load") as app:
            assert app.stdout.readline() == "A\n"
            assert device("ask") == "A"
            app.communicate("\n")
        assert app.returncode == -signal.SIGSEGV
    assert device("ask") == "B"


def test_a_kill_at_any_write_loses_neither_the_switch_nor_its_report(sdk, tmp_path):
    killer = sdk.library("sdk/failover/killer.c")
    device = with_library(sdk, tmp_path / "state")
    assert device.answers(CRASH, CRASH) == "A A"
    looping = shutil.copytree(device.folder, tmp_path / "looping")
    for instant in itertools.count(1):
        status = device.run("ask", LD_PRELOAD=killer, KILL_AT=instant).status
        assert device("ask") == "B", instant
        assert any("maps kept crashing" in event for event in device.events()), instant
        if status != -signal.SIGKILL:
            break
        shutil.rmtree(device.folder)
        shutil.copytree(looping, device.folder)
    assert status == 0
    assert instant > 8


@pytest.mark.parametrize("contents", [b"", b"\xff" * 10, b"junk" * 4000], ids=len)
def test_a_ruined_ledger_starts_again(device, contents):
    device("")
    device.ledger.write_bytes(contents)
    device.fall_back()


def test_unreadable_state_is_not_empty_state(device):
    device.fall_back()
    before = device.ledger.read_bytes()
    with device.ledger.open() as holder:
        fcntl.flock(holder, fcntl.LOCK_EX)
        result = device.run(f"count {CRASH}")
    assert result.stdout == "0 unknown\nA\n"
    assert f"{device.ledger}: locked by another process" in result.stderr
    assert device.ledger.read_bytes() == before
    assert device("ask") == "B"


def test_a_ledger_that_cannot_be_opened_is_named(device):
    device.ledger.mkdir(parents=True)
    result = device.run("ask")
    assert (result.status, result.stdout) == (0, "A\n")
    assert result.stderr.lower() == f"{device.ledger}: is a directory\n".lower()


@pytest.mark.parametrize(
    ("steps", "settings", "message"),
    [
        ("ask", {"NO_START": 1}, "call faultline_sdk_start first"),
        ("ask:", {}, "a service's name must have 1 to 63 bytes"),
        ("ask:" + "x" * 64, {}, "a service's name must have 1 to 63 bytes"),
        (" ".join(f"ask:{n}" for n in range(17)), {}, "an app can have at most 16 services"),
    ],
    ids=["not started", "no name", "long name", "too many"],
)
def test_misuse_is_explained_and_answered_with_the_primary(device, steps, settings, message):
    result = device.run(steps, **settings)
    assert (set(result.stdout.split()), result.stderr) == ({"A"}, f"{message}\n")


def test_a_healthy_launch_names_nothing(sdk, tmp_path):
    flags = ["-Wl,--wrap=fl_name_places"]
    program = sdk.program(APP, MAPS, "sdk/failover/spy.c", link="internal", link_flags=flags)
    device = Device(program, tmp_path, PREFIX="maps_")
    assert [device.run(steps).stderr for steps in ("ask", "ask kill", "ask", CRASH)] == [""] * 4
    assert "naming" in device.run("ask").stderr
