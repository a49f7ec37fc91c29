"""Several senders that keep an inbox busy."""

import http.client
from concurrent.futures import ThreadPoolExecutor

from support.inbox import Inbox, envelope, named_crash
from support.server import eventually

SENDERS = 4
MAX_EVENTS = 900  # so that one page lists them all


class Flood:
    """Sends during its `with` block, or until the server goes. Each event is a crash in `flood`."""

    def __init__(self, inbox: Inbox):
        self.inbox = inbox
        self.acknowledged: list[str] = []
        self._is_over = False
        self._pool = ThreadPoolExecutor(SENDERS)
        self._senders = [self._pool.submit(self._send) for _ in range(SENDERS)]

    def _send(self) -> None:
        while not self._is_over and len(self.acknowledged) < MAX_EVENTS:
            event = named_crash("flood", "main")
            try:
                answer = self.inbox.post_envelope(envelope([("event", event)]), status=None)
            except (OSError, http.client.HTTPException):
                return
            if answer.status != 200:
                assert "is stopping" in answer.text
                return
            self.acknowledged.append(event["event_id"])

    def wait_for(self, count: int) -> None:
        eventually(lambda: len(self.acknowledged) >= count or self._senders[0].done())
        assert len(self.acknowledged) >= count, self._senders[0].exception()

    def __enter__(self) -> "Flood":
        return self

    def __exit__(self, *_: object) -> None:
        self._is_over = True
        self._pool.shutdown()
        for sender in self._senders:
            sender.result()


def stored_ids(inbox: Inbox) -> list[str]:
    inbox.settle()
    return [event["id"] for event in inbox.events(limit=1000)]
