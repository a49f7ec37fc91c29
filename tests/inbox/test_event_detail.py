"""What the inbox makes of one event: its attributes, its detail and its Apple report."""

import copy
import json
import random
from uuid import uuid4

import pytest

from support.builder import source_line
from support.guard import Guards
from support.inbox import named_crash, native_crash
from support.sdk import Sdk


def described(inbox, event):
    inbox.send(event)
    return inbox.event(event["event_id"])


def apple_report(inbox, event_id):
    return inbox.request("GET", f"events/{event_id}/apple").text


def test_what_an_sdk_says_around_a_crash_is_kept(inbox):
    crumb = {"timestamp": 1700000000.25, "category": "ui", "message": "tap", "data": {"x": 1}}
    sent = named_crash(
        "pay", user={"id": 7}, tags=[["plan", "pro"], ["seats", 3]], breadcrumbs=[crumb]
    )
    frame = sent["exception"]["values"][0]["stacktrace"]["frames"][0]
    frame |= {"abs_path": "/src/pay.c", "lineno": 2, "pre_context": ["{"], "context_line": "*p;"}
    event = described(inbox, sent)
    assert event["title"] == "EXC_BAD_ACCESS: null dereference in pay"
    assert (event["os"], event["os_build"], event["user"]) == ("iOS 17.4", "21E219", "7")
    detail = event["detail"]
    assert detail["diagnosis"]["kind"] == "null_dereference"
    assert detail["tags"] == {"plan": "pro", "seats": "3"}
    assert detail["contexts"]["device"] == {"model": "iPhone15,2"}
    del crumb["timestamp"]
    assert detail["breadcrumbs"] == [crumb | {"timestamp_ms": 1700000000250, "level": "info"}]
    (shown,) = detail["stacks"][0]["frames"]
    assert (shown["file"], shown["pre_context"], shown["context_line"]) == ("pay.c", ["{"], "*p;")


@pytest.mark.parametrize(
    ("kind", "meta"),
    [
        ("SIGSEGV", {"signal": {"number": 11, "code_name": "SEGV_MAPERR"}}),
        ("EXC_BAD_ACCESS", {"mach_exception": {"exception": 1, "code": 1, "subcode": 8}}),
    ],
)
def test_the_address_of_a_fault_is_diagnosed(inbox, kind, meta):
    sent = named_crash("pay")
    mechanism = {"handled": False, "meta": meta, "data": {"relevant_address": "0x8"}}
    sent["exception"]["values"][0] |= {"type": kind, "value": "", "mechanism": mechanism}
    assert described(inbox, sent)["title"] == f"{kind}: null dereference in pay"


def test_a_clock_that_was_never_set_does_not_date_an_event(inbox):
    unset = described(inbox, named_crash("pay", timestamp="1970-01-17T18:46:58Z"))
    assert unset["occurred"] == unset["received"]
    known = described(inbox, named_crash("pay", timestamp="2024-03-01T10:00:00.5+01:00"))
    assert known["occurred"] == "2024-03-01T09:00:00.500Z"


def test_an_app_with_only_names_still_lacks_its_dsym(inbox, builder):
    build = builder.macho(["till.c"], name="Named", flags=["-DLATER", "-O2"])
    inbox.server.post("/api/v1/symbols", build.binary.read_bytes(), token=inbox.server.token)
    sent = native_crash(build, "add_tax", "ring_up")
    assert described(inbox, sent)["culprit"] == "add_tax"
    assert inbox.missing_symbols() == {build.uuid}
    inbox.upload(build)
    assert inbox.event(sent["event_id"])["detail"]["location"]["file"] == "till.c"


def test_a_deep_stack_keeps_both_ends(inbox):
    event = described(inbox, named_crash(*(f"f{depth}" for depth in range(1000))))
    frames = event["detail"]["stacks"][0]["frames"]
    assert [frame["function"] for frame in frames[199:201]] == ["f199", "f944"]
    assert (frames[200]["omitted_before"], frames[-1]["index"]) == (744, 999)


def test_long_text_is_cut_between_characters_and_kept_on_one_line(inbox):
    event = described(inbox, named_crash("a\tb" + "é" * 5000, release="1\n2"))
    assert (event["culprit"], event["release"]) == ("a b" + "é" * 98, "1 2")


def places_in(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


def test_an_event_with_members_of_the_wrong_type_is_still_an_issue(inbox, builder):
    whole = native_crash(
        builder.macho(["till.c"], name="Raw"),
        "add_tax",
        "main",
        threads=[{"id": 1, "current": True, "stacktrace": {"frames": [{"function": "f"}]}}],
        tags={"a": "b"},
        user={"id": "u"},
        fingerprint=["{{ default }}", "x"],
        breadcrumbs={"values": [{"timestamp": 1.5, "data": {"a": [1]}}]},
        timestamp=1.5,
    )
    oddities = [None, True, -1, 1e300, 2**64 - 1, "", '"\0<', [], [[]], {}, {"": {}}]
    chance = random.Random(8)
    events = [copy.deepcopy(whole) for _ in range(100)]
    for event in events:
        for owner, key in chance.sample(list(places_in(event)), 4):
            owner[key] = chance.choice(oddities)
        event["event_id"] = uuid4().hex
    inbox.send(*events)
    for sent in events:
        event = inbox.event(sent["event_id"])
        assert event["title"] and event["detail"]["grouping"]["parts"], sent


def test_a_download_is_completed_with_a_local_dsym(inbox, builder, faultline, tmp_path):
    build = builder.macho(["till.c"], name="Private")
    event = described(inbox, native_crash(build, "add_tax", "ring_up"))
    report = tmp_path / "download.crash"
    report.write_text(apple_report(inbox, event["id"]))
    assert "add_tax" not in report.read_text()
    completed = faultline("symbolicate", "-s", build.dsym, "--format", "json", report).stdout
    frames = json.loads(completed)["stacktraces"][0]["frames"]
    assert [frame["function"] for frame in frames] == ["add_tax", "ring_up"]
    assert 0 <= frames[0]["lineno"] - source_line("till.c", "int add_tax") <= 1

    inbox.send_report(report.read_bytes())
    assert [issue["count"] for issue in inbox.issues(release="shop@1.0")] == [2]
    inbox.upload(build)
    assert "add_tax" in apple_report(inbox, event["id"])


def test_a_guards_report_is_one_issue_however_it_comes(inbox, builder, faultline, tmp_path):
    guards = Guards(Sdk(builder), faultline, tmp_path)
    app = guards.program("guard/reports.m")
    guards.run(app, "start", "zombie", "flush", DSN=inbox.dsn)
    inbox.settle()
    (listed,) = inbox.events()
    stacks = inbox.event(listed["id"])["detail"]["stacks"]
    assert [stack["title"] for stack in stacks[1:]] == ["Freed by"]
    inbox.send_report(apple_report(inbox, listed["id"]).encode())
    inbox.send_report(guards.run(app, "start", "zombie").records[0].read_bytes())
    (issue,) = inbox.issues()
    assert (issue["kind"], issue["culprit"], issue["count"]) == ("guard", "UseFreed", 3)


def test_every_kind_of_mistake_is_known_as_a_guards(inbox, builder, faultline, tmp_path):
    guards = Guards(Sdk(builder), faultline, tmp_path)
    kinds = {line.split(":")[0] for line in guards.run(guards.mistakes()).logged}
    assert len(kinds) > 10
    inbox.send(
        *(
            named_crash(level="error", exception=[{"type": kind}], tags={"occurrences": "5"})
            for kind in kinds
        )
    )
    found = {issue["title"]: (issue["kind"], issue["count"]) for issue in inbox.issues()}
    assert found == dict.fromkeys(kinds, ("guard", 5))
