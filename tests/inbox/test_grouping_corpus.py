"""Grouping, on crashes from real devices."""

import json
from collections import defaultdict
from uuid import uuid4

import pytest

# On arm64 these leave no frame to go by.
SMASHED = {"smash-the-bottom-of-the-stack", "smash-the-top-of-the-stack"}


def test_each_crashprobe_bug_is_one_issue_on_both_processors(inbox, corpus):
    for dwarf in corpus.glob("crashprobe/dSYMs/*/Contents/Resources/DWARF/*"):
        inbox.server.post("/api/v1/symbols", dwarf.read_bytes(), token=inbox.server.token)
    bugs = {}
    for path in corpus.glob("crashprobe/arm*/*.json"):
        if path.stem not in SMASHED:
            event_id = uuid4().hex
            bugs[event_id] = path.stem
            inbox.send(json.loads(path.read_text()) | {"event_id": event_id})
    issues = defaultdict(list)
    for event in inbox.events():
        issues[event["issue"]].append(bugs[event["id"]])
    assert len(issues) == 19
    assert sorted(issues.values()) == [[bug, bug] for bug in sorted(set(bugs.values()))]

    for event_id in bugs:
        inbox.request("POST", "reports", inbox.request("GET", f"events/{event_id}/apple").body)
    inbox.settle()
    assert [issue["count"] for issue in inbox.issues()] == [4] * 19


def test_the_nearest_exported_name_does_not_join_different_bugs(inbox, corpus):
    for path in corpus.glob("crashprobe/arm64/*.json"):
        if path.stem not in SMASHED:
            event = json.loads(path.read_text()) | {"event_id": uuid4().hex}
            # As a build whose symbols no other test uploads.
            for image in event["debug_meta"]["images"]:
                image["uuid"] = "0000" + image["uuid"][4:]
            inbox.send(event)
    assert len(inbox.issues()) == 19
    # Only the endless recursion has no unnamed frame to show that the app was stripped.
    (misnamed,) = (issue for issue in inbox.issues() if "kaboom_exception" in issue["culprit"])
    assert "stack overflow" in misnamed["title"]


@pytest.mark.parametrize(
    "names",
    [
        ("kscrash-badpointer.json", "kscrash-badpointer.txt"),
        ("kscrash-nsexception.json", "kscrash-nsexception.txt"),
        ("kscrash-stackoverflow.json", "kscrash-stackoverflow.txt"),
        ("ips-macos12-simulator-swiftui.ips", "crash-macos12-simulator-swiftui.crash"),
    ],
    ids=lambda names: names[0],
)
def test_a_crash_in_two_formats_is_one_issue(inbox, corpus, names):
    for name in names:
        inbox.send_report((corpus / "apple-reports" / name).read_bytes())
    assert len(inbox.issues()) == 1
    assert not inbox.events(failed="true")


def test_every_report_has_a_title_and_a_reason_for_its_group(inbox, corpus):
    for path in (corpus / "apple-reports").iterdir():
        if path.suffix != ".snap":
            inbox.request("POST", "reports", path.read_bytes())
    inbox.settle()
    # One sample is not valid JSON.
    assert len(inbox.events(failed="true")) == 1
    events = [event for event in inbox.events(limit=1000) if not event["failure"]]
    assert len(events) > 30
    for event in events:
        assert event["title"] and inbox.event(event["id"])["detail"]["grouping"]["parts"]
