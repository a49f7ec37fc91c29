"""Logs that hold no stack of an app say what they are."""

import json

import pytest
from crash_forms import IPS_HEADER, ips
from shop_crash import all_json, as_json, as_text

JETSAM = {
    "product": "iPhone15,2",
    "memoryStatus": {"pageSize": 16384},
    "largestProcess": "Camera",
    "processes": [
        {"name": "Camera", "pid": 7, "rpages": 200_000},
        {"name": "Shop", "pid": 42, "rpages": 131_072, "reason": "per-process-limit"},
    ],
}
OLD_JETSAM = (
    "Free pages: 900\nLargest process:   Camera\n\nProcesses\n"
    "  Camera <0123456789abcdef0123456789abcdef>  9000  9000  (suspended)\n"
    "    Shop <1123456789abcdef0123456789abcdef>  5120  5120  [vm-pageshortage]  (frontmost)\n"
)
PANIC = "panic(cpu 2 caller 0xfffffff01234): watchdog timeout\nThread 0:\n0 kernel 0x1 a + 1\n"
LOGS = {
    "jetsam": (
        IPS_HEADER % 298 + json.dumps(JETSAM, indent=2),
        "jetsam",
        "Shop [42] (per-process-limit), which held 2048 MiB. The largest process was Camera",
    ),
    "old-jetsam": (
        IPS_HEADER % 198 + OLD_JETSAM,
        "jetsam",
        "Shop (vm-pageshortage), which held 5120",
    ),
    "panic": (IPS_HEADER % 210 + json.dumps({"panicString": PANIC}), "panic", "watchdog timeout"),
    "panic-text": ("Anonymous UUID: 1\n\n" + PANIC.split("\n")[0], "panic", "watchdog timeout"),
    "analytics": (IPS_HEADER % 211 + '{"message":{}}\n' * 200, "system_log", "analytics"),
    "unknown": (IPS_HEADER % 777 + "Reset count: 1\n", "system_log", "bug type 777"),
}


@pytest.mark.parametrize("name", LOGS)
def test_log_says_what_it_is(faultline, name):
    log, kind, words = LOGS[name]
    text = as_text(faultline, log)
    assert words in text
    assert as_text(faultline, text) == text
    for result in (as_json(faultline, log), as_json(faultline, text)):
        assert (result["kind"], result["stacktraces"]) == (kind, [])
        assert words in result["summary"]


def test_panic_keeps_its_whole_string(faultline):
    assert as_json(faultline, LOGS["panic"][0])["crash_details"] == PANIC.strip()


def test_logs_among_crash_reports_leave_those_whole(faultline, shop):
    names = ("jetsam", "old-jetsam", "analytics", "unknown")
    text = "".join(f"{LOGS[name][0]}\n{ips(shop.crash)}" for name in names)
    kinds = [result.get("kind") for result in all_json(faultline, text)]
    assert kinds == [kind for name in names for kind in (LOGS[name][1], None)]


def test_cut_log_is_an_error_that_names_the_place(faultline):
    result = faultline("symbolicate", "-", stdin=LOGS["jetsam"][0][:-9], status=1)
    assert "line 19" in result.stderr and "cut short" in result.stderr


def test_header_may_have_bytes_that_are_not_utf8(faultline):
    log = (IPS_HEADER % 198 + OLD_JETSAM).replace("Shop", "Café").encode("latin-1")
    assert as_json(faultline, log)["kind"] == "jetsam"
