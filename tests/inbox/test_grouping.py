"""Which events are one issue, and which are two."""

import json

import pytest

from support.inbox import LOAD_ADDRESS, named_crash, native_crash

APP = "/private/var/containers/Bundle/Application/1/Shop.app/Shop"
SYSTEM = {
    "objc": "/usr/lib/libobjc.A.dylib",
    "c": "/usr/lib/system/libsystem_c.dylib",
    "dyld": "/usr/lib/dyld",
    "CoreFoundation": "/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation",
    "UIKitCore": "/System/Library/PrivateFrameworks/UIKitCore.framework/UIKitCore",
}
EVENT_LOOP = ("UIKitCore`UIApplicationMain", "main", "dyld`start")
THROW = ("CoreFoundation`__exceptionPreprocess", "objc`objc_exception_throw")


def stack(*calls):
    """Innermost first. A call is "library`function", or just the function if it is the app's."""
    frames = []
    for position, call in enumerate(calls):
        library, _, function = call.rpartition("`")
        package = SYSTEM.get(library, APP)
        address = hex(LOAD_ADDRESS + 64 * position)
        frames.append({"function": function, "package": package, "instruction_addr": address})
    return {"frames": frames[::-1]}


def crash(*calls, kind="EXC_BAD_ACCESS", value="", mechanism="mach", **fields):
    exception = {
        "type": kind,
        "value": value,
        "mechanism": {"type": mechanism, "handled": False},
        "stacktrace": stack(*calls),
    }
    return named_crash(exception={"values": [exception]}, **fields)


def abort(*calls, **options):
    return crash("c`abort", *calls, kind="SIGABRT", mechanism="signal", **options)


def thrown(reason, *calls):
    return crash(*THROW, *calls, kind="NSRangeException", value=reason, mechanism="nsexception")


def script_error(*functions, line=1, module="shop.cart", kind="KeyError"):
    frames = [{"function": "get", "module": "requests", "in_app": False, "lineno": 9}] + [
        {"function": name, "module": module, "in_app": True, "lineno": line} for name in functions
    ]
    exception = {"type": kind, "value": f"item {line}", "stacktrace": {"frames": frames[::-1]}}
    return named_crash(platform="python", level="error", exception={"values": [exception]})


def message(text):
    return named_crash(exception=None, level="info", message=text)


def grouping(inbox, event):
    return inbox.event(event["event_id"])["detail"]["grouping"]


def issues_of(inbox, *events):
    inbox.send(*events)
    issues = {event["id"]: event["issue"] for event in inbox.events()}
    assert None not in issues.values()
    return [issues[event["event_id"]] for event in events]


def test_one_bug_is_one_issue_across_builds_slides_processors_and_lines(inbox, builder):
    builds = [
        builder.macho(["till.c"], name="Till"),
        builder.macho(["till.c"], name="Till", flags=["-DLATER", "-O0"]),
        builder.macho(["till.c"], name="Till", arch="x86_64", flags=["-DLATER"]),
        builder.elf(["till.c"], name="till"),
    ]
    events = []
    for position, build in enumerate(builds):
        inbox.upload(build)
        event = native_crash(build, "add_tax", "ring_up", "main")
        slide = 0x40000 * position
        event["debug_meta"]["images"][0]["image_addr"] = hex(LOAD_ADDRESS + slide)
        for frame in event["exception"]["values"][0]["stacktrace"]["frames"]:
            frame["instruction_addr"] = hex(int(frame["instruction_addr"], 16) + slide)
        events.append(event)
    inbox.send(*events, native_crash(builds[0], "give_change", "ring_up", "main"))
    assert inbox.counts() == [("add_tax", 4), ("give_change", 1)]
    details = [inbox.event(event["event_id"])["detail"] for event in events]
    assert details[0]["location"]["line"] < 200 < details[1]["location"]["line"]
    why = details[0]["grouping"]
    assert (why["method"], why["parts"]) == (
        "own_frames",
        ["bad memory access", "add_tax", "ring_up"],
    )
    marked = [f["function"] for f in details[0]["stacks"][0]["frames"] if f.get("is_grouped")]
    assert marked == ["add_tax", "ring_up"]


def test_stacks_without_symbols_are_told_apart_within_a_build(inbox, builder):
    build, other = (builder.macho(["till.c"], name=name) for name in ("Raw", "Rawer"))
    events = [native_crash(build, name, "ring_up") for name in ("add_tax", "add_tax", "main")]
    elsewhere = native_crash(build, "add_tax", "ring_up")
    elsewhere["debug_meta"]["images"][0]["debug_id"] = str(other.uuid)
    first, again, *others = issues_of(inbox, *events, elsewhere)
    assert first == again and len({first, *others}) == 3
    why = grouping(inbox, events[0])
    assert (why["method"], why["is_provisional"]) == ("addresses", True)


ALIKE = {
    "signal or Mach exception": (crash("a", "b"), crash("a", "b", kind="SIGSEGV")),
    "outer callers": (crash("a", "b", "c"), crash("a", "b", "d")),
    "system's frames": (crash("objc`objc_msgSend", "a"), crash("objc`objc_retain", "a")),
    "blocks": (crash("__9-[A b]_block_invoke"), crash("__12-[A b]_block_invoke_2")),
    "closures": (crash("closure #1 in A.b()"), crash("specialized closure #3 in A.b(c:)")),
    "templates": (
        crash("std::string shop::sum<int>(int) const", "a"),
        crash("long shop::sum<long>(long, bool)", "a"),
    ),
    "split functions": (crash("a.cold.1", "a", "b"), crash("a", "b")),
    "reporter's frames": (
        crash("__20-[SentryHub capture]_block_invoke", "a", "b"),
        crash("a", "b"),
    ),
    "place in a recursion": (
        crash("leaf", *["a", "b"] * 40, value="Stack overflow"),
        crash(*["b", "a"] * 50, value="Stack overflow"),
    ),
    "numbers in a reason": (
        thrown("index 3 beyond 0x1f", "UIKitCore`layout", *EVENT_LOOP),
        thrown("index 70 beyond 0xa2", "UIKitCore`layout", *EVENT_LOOP),
    ),
    "script's lines": (script_error("a", "b"), script_error("a", "b", line=7)),
    "numbers in a message": (message("order 17 is late"), message("order 9 is late")),
    "a log's parameters": tuple(
        named_crash(exception=None, logentry={"message": "%s left", "formatted": f"{name} left"})
        for name in ("Ada", "Ben")
    ),
    "fingerprint": (crash("a", fingerprint=["db"]), abort("b", fingerprint=["db"])),
    "default fingerprint": (crash("a"), crash("a", fingerprint=["{{ default }}"])),
}

UNLIKE = {
    "objc_msgSend": (crash("objc`objc_msgSend", "a", "c"), crash("objc`objc_msgSend", "b", "c")),
    "abort": (abort("a", "c"), abort("b", "c")),
    "throw": (thrown("x", "a", *EVENT_LOOP), thrown("x", "b", *EVENT_LOOP)),
    "only the system's frames": (
        crash("objc`objc_msgSend", "UIKitCore`-[UITableView reloadData]", *EVENT_LOOP),
        crash("objc`objc_msgSend", "UIKitCore`-[UIControl sendAction:]", *EVENT_LOOP),
    ),
    "only the reason": (
        thrown("no such row", "UIKitCore`layout", *EVENT_LOOP),
        thrown("no such section", "UIKitCore`layout", *EVENT_LOOP),
    ),
    "selector": (
        thrown("-[A one]: unrecognized selector sent to instance 0x1", "a"),
        thrown("-[A two]: unrecognized selector sent to instance 0x1", "a"),
    ),
    "assertion": (
        abort("a", value="Assertion failed: (n > 0), function a, file a.c, line 3."),
        abort("a", value="Assertion failed: (p), function a, file a.c, line 4."),
    ),
    "shared helpers": (
        abort("log_fatal", "checkFailed", "a", "c"),
        abort("log_fatal", "checkFailed", "b", "c"),
    ),
    "caller of a small function": (crash("at", "a"), crash("at", "b")),
    "kind of failure": (crash("a"), abort("a")),
    "script's module": (script_error("run"), script_error("run", module="shop.till")),
    "script's exception": (script_error("run"), script_error("run", kind="OSError")),
    "message": (message("order is late"), message("order is lost")),
    "refined fingerprint": (
        crash("a", fingerprint=["{{ default }}", 1]),
        crash("a", fingerprint=["{{ default }}", 2]),
    ),
}


@pytest.mark.parametrize("difference", ALIKE)
def test_what_does_not_part_a_bug(inbox, difference):
    first, second = issues_of(inbox, *ALIKE[difference])
    assert first == second


@pytest.mark.parametrize("case", UNLIKE)
def test_different_bugs_are_different_issues(inbox, case):
    first, second = issues_of(inbox, *UNLIKE[case])
    assert first != second


def test_an_issue_is_named_after_the_caller_of_a_helper_that_stops_the_program(inbox):
    inbox.send(abort("shop::FatalError(char const*)", "a"), abort("-[AbortButton press]", "b"))
    assert inbox.counts() == [("-[AbortButton press]", 1), ("a", 1)]


@pytest.mark.parametrize(
    ("marks", "culprit"),
    [(("main", "current"), "third"), (("main", "idle"), "second"), (("idle", "idle"), "first")],
)
def test_with_no_crashed_thread_a_defined_one_counts(inbox, marks, culprit):
    threads = [
        {"id": number, mark: True, "stacktrace": stack(name)}
        for number, (name, mark) in enumerate(
            zip(("first", "second", "third"), ("idle", *marks), strict=True)
        )
    ]
    hang = {"type": "App Hanging", "mechanism": {"type": "AppHang"}}
    inbox.send(named_crash(exception=[hang], threads={"values": threads}, level="error"))
    (issue,) = inbox.issues()
    assert (issue["kind"], issue["title"]) == ("hang", f"Hang in {culprit}")


def sampled(offset, samples, *callees):
    return {
        "binaryUUID": "5A3C1F0E-0000-4000-8000-000000000001",
        "binaryName": "Shop",
        "offsetIntoBinaryTextSegment": offset,
        "address": LOAD_ADDRESS + offset,
        "sampleCount": samples,
        "subFrames": list(callees),
    }


def test_where_a_few_samples_happen_to_fall_does_not_count(inbox):
    for busy, counts in (0x200, (4, 3, 3)), (0x200, (3, 3, 4)), (0x280, (4, 3, 3)):
        leaves = (sampled(0x300 + 16 * at, count) for at, count in enumerate(counts))
        root = sampled(0x100, 10, sampled(busy, 10, *leaves))
        tree = {"callStackPerThread": False, "callStacks": [{"callStackRootFrames": [root]}]}
        diagnostic = {"callStackTree": tree, "diagnosticMetaData": {"totalCPUTime": "90 sec"}}
        inbox.send_report(json.dumps({"cpuExceptionDiagnostics": [diagnostic]}).encode())
    assert inbox.counts() == [("Shop+0x200", 2), ("Shop+0x280", 1)]
