"""Sessions and attachments."""

from datetime import datetime, timezone
from itertools import permutations
from uuid import uuid4

from support.inbox import envelope, named_crash

NOW = datetime.now(timezone.utc).isoformat()
RELEASE = {"release": "shop@1.0"}


def health(inbox):
    inbox.settle()
    found = inbox.get("overview")["health"]
    return tuple(found[key] for key in ("sessions", "crashed_sessions", "users", "crashed_users"))


def attachments(inbox, event):
    inbox.settle()
    path = f"events/{event['event_id']}"
    return sorted(
        (each["name"], inbox.request("GET", f"{path}/attachments/{each['position']}").body)
        for each in inbox.get(path)["attachments"]
    )


def file(name, contents):
    return {"type": "attachment", "filename": name}, contents


def test_a_sessions_updates_count_once_in_any_order(inbox):
    updates = {"status": "ok", "init": True}, {"status": "ok", "errors": 1}, {"status": "crashed"}
    for order in permutations(updates):
        session = {"sid": str(uuid4()), "did": "ann", "started": NOW, "attrs": RELEASE}
        for update in order:
            inbox.post_envelope(envelope([("session", session | update)]))
    survivors = [
        ("session", {"sid": uuid4().hex, "did": 7, "started": NOW, "status": end, "attrs": RELEASE})
        for end in ("exited", "abnormal", "unhandled")
    ]
    inbox.post_envelope(envelope(survivors))
    assert health(inbox) == (9, 6, 2, 1)


def test_aggregates_count_again_only_when_a_repeat_cannot_be_told(inbox):
    buckets = [
        {"started": NOW, "exited": 90, "errored": 6},
        {"started": NOW, "did": "ann", "crashed": 4},
    ]
    items = [("sessions", {"aggregates": buckets, "attrs": RELEASE})]
    for _ in range(2):
        inbox.post_envelope(envelope(items, sent_at=NOW))
    assert health(inbox) == (100, 4, 1, 1)
    for _ in range(2):
        inbox.post_envelope(envelope(items))
    assert health(inbox) == (300, 12, 1, 1)


def test_attachments_come_before_with_or_after_their_event_and_once(inbox):
    event = named_crash("pay")
    binary = bytes(range(256))
    for items in 2 * (
        [file("before.txt", b"one\n")],
        [file("screen.png", binary), ("event", event), file("empty", b"")],
        [file("after.txt", b"two"), file("after.txt", b"three")],
    ):
        inbox.post_envelope(envelope(items, event_id=event["event_id"]))
    assert attachments(inbox, event) == [
        ("after.txt", b"three"),
        ("after.txt", b"two"),
        ("before.txt", b"one\n"),
        ("empty", b""),
        ("screen.png", binary),
    ]
    assert inbox.counts() == [("pay", 1)]
