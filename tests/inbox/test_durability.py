"""What has been acknowledged is stored once, however the server ends."""

import pytest

from support.flood import Flood, stored_ids
from support.inbox import Inbox, envelope, named_crash


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_an_end_under_load_loses_no_acknowledged_event(serve, end):
    inbox = Inbox(serve())
    acknowledged = set()
    for _ in range(2):
        with Flood(inbox) as flood:
            flood.wait_for(40)
            getattr(inbox.server, end)()
        acknowledged |= set(flood.acknowledged)
        inbox.server.start()
    stored = stored_ids(inbox)
    assert acknowledged <= set(stored)
    assert inbox.counts() == [("flood", len(set(stored)))]
    assert not inbox.events(failed="true")


def test_events_wait_for_a_worker_across_a_kill(serve):
    server = serve(env={"FAULTLINE_INBOX_WORKERS": 0})
    inbox = Inbox(server)
    twice = envelope([("event", named_crash("pay"))])
    for body in (twice, twice, envelope([("event", named_crash("pay"))])):
        inbox.post_envelope(body)
    assert inbox.backlog() == server.metrics()["faultline_inbox_backlog"] == 3
    assert inbox.counts() == []

    server.kill()
    del server.env["FAULTLINE_INBOX_WORKERS"]
    server.start()
    inbox.settle()
    assert inbox.counts() == [("pay", 2)]


def test_an_event_that_cannot_be_read_is_kept_and_holds_up_no_other(serve):
    inbox = Inbox(serve())
    inbox.post_envelope(envelope([("event", b'{"cut": ')], event_id="ab" * 16))
    inbox.send(named_crash("pay"))

    [failed] = inbox.events(failed="true")
    assert "JSON" in failed["failure"]
    assert b'{"cut": ' in inbox.request("GET", f"events/{failed['id']}/original").body
    assert inbox.counts() == [("pay", 1)]
    metrics = inbox.server.metrics()
    assert metrics['faultline_inbox_events_total{result="failed"}'] == 1
    assert metrics['faultline_inbox_events_total{result="grouped"}'] == 1
