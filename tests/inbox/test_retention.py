"""The settings that evict events, whose counts stay."""

from random import Random

from support.inbox import Inbox, envelope, named_crash
from support.server import eventually


def test_an_old_event_is_evicted_and_still_counted(serve):
    inbox = Inbox(serve("--inbox-max-age", "1ms", "--inbox-trim-interval", "20ms"))
    inbox.send(named_crash("pay"))
    eventually(lambda: not inbox.events())
    assert inbox.counts() == [("pay", 1)]


def test_a_burst_past_the_cap_evicts_the_oldest_at_once(serve):
    inbox = Inbox(serve("--inbox-max-size", "2MB", "--inbox-trim-interval", "1d"))
    noise = ({"type": "attachment", "filename": "noise"}, Random(0).randbytes(400_000))
    events = [named_crash("pay") for _ in range(8)]
    for event in events:
        inbox.post_envelope(envelope([("event", event), noise]))
        inbox.settle()
    eventually(lambda: len(inbox.events()) <= 5)
    assert inbox.events()[0]["id"] == events[-1]["event_id"]
    assert inbox.counts() == [("pay", 8)]
