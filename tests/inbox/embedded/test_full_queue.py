from support.inbox import Inbox, envelope, named_crash
from support.server import Server


def test_a_full_queue_refuses_until_it_is_worked_off(faultline, tmp_path):
    first, second = (envelope([("event", named_crash(name))]) for name in ("pay", "ship"))
    start = faultline, tmp_path / "data", "--queue-max-size", 1
    with Server(*start, "--inbox-workers", 0) as server:
        inbox = Inbox(server)
        inbox.post_envelope(first)
        refusal = inbox.post_envelope(second, status=503)
        assert "backlog" in refusal.text
        assert int(refusal.headers["Retry-After"]) > 0
    with Server(*start) as server:
        inbox = Inbox(server)
        inbox.settle()
        inbox.post_envelope(second)
        inbox.settle()
        assert inbox.counts() == [("pay", 1), ("ship", 1)]
