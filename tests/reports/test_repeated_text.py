"""One long part of a report, and many short ones that each refer to it. Time and output must follow
the sum of the two, not their product."""

import resource

import pytest

LONG = "a" * 200_000
KEYS = '"a":0,' * 200_000
CPU_SECONDS = 5
TREE = "Call graph:\n 9 Thread_1: {thread}\n  9 {name}  (in a) + 1  [0x1]\n"
LEAVES = "   1 f  (in a) + 1  [0x2]\n" * 4000
DOUBLING = "_Z1f1A" + "".join(f"1BIS{n}_S{n}_E" for n in ["", *"13579BDFHJ"])


def items(item, count):
    return "[" + ",".join([item] * count) + "]"


REPORTS = {
    "an event's keys and its frames": lambda: (
        f'{{{KEYS}"stacktrace":{{"frames":{items("{}", 15_000)}}}}}'
    ),
    "an exception's keys and the threads": lambda: (
        f'{{"exception":[{{{KEYS}"b":0}}],"threads":{items("{}", 15_000)}}}'
    ),
    "a payload's time and its diagnostics": lambda: (
        f'{{"timeStampEnd":"{LONG}","crashDiagnostics":{items("{}", 4000)}}}'
    ),
    "reports on one line": lambda: '{"stacktraces":[]}' * 10_000 + " " * 3_000_000 + "{}",
    "an image's name and inlined calls": lambda: (
        f"Thread 0:\n0 {LONG} 0x1 _Z1fv [inlined]\n" + "0 a 0x1 f [inlined]\n" * 4000
    ),
    "a row's indentation and inlined calls": lambda: (
        f"Call graph:\n{' ' * len(LONG)}1 _Z1fv  (in a) + 1  [0x1]\n"
        + "1 f [inlined]  (in a) + 1  [0x1]\n" * 4000
    ),
    "a log's prefix and its lines": lambda: "a " * 8000 + "at a.b(c:1)" + "\n" * 200_000,
    "the process's name and frames": lambda: (
        f"Process: {LONG * 10}\nIdentifier: a\nThread 0:\n" + "0 a 0x2 0x1 + 1\n" * 15_000
    ),
}


@pytest.mark.parametrize("name", REPORTS)
def test_cost_follows_the_sum(faultline, name):
    report, limits = REPORTS[name](), {resource.RLIMIT_CPU: CPU_SECONDS}
    output = faultline("symbolicate", "--explain", "-", stdin=report, limits=limits).stdout
    assert len(output) < 50 * len(report)


def test_each_path_has_only_the_start_of_a_long_thread_name(faultline):
    report = TREE.format(thread=LONG, name="f") + LEAVES
    assert len(faultline("symbolicate", "--format", "json", "-", stdin=report).stdout) < 10 << 20


def test_a_long_caller_counts_as_many_frames(faultline):
    report = TREE.format(thread="main", name=LONG) + LEAVES
    assert (
        "leaves out the callers" in faultline("symbolicate", "--explain", "-", stdin=report).stdout
    )


def test_names_stay_mangled_once_they_have_grown_too_much(faultline):
    report = "Thread 0:\n" + "".join(f"{n} a {n + 1:#x} {DOUBLING} + 1\n" for n in range(1000))
    lines = faultline("symbolicate", "-", stdin=report).stdout.splitlines()
    assert len(lines[1]) > 20_000
    assert sum(DOUBLING in line for line in lines) > 200
