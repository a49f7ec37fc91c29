"""Under load, each part of a cluster goes away in turn. Every count must still come out exact."""

import http.client
import itertools
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime, timezone
from uuid import uuid4

import pytest

from support.builder import SHOP_C
from support.inbox import Inbox, envelope, named_crash, native_crash
from support.server import eventually

SENDERS = 6
PAUSE_SECONDS = 0.02  # so that a long outage does not fill the mock broker
ROUND = 60
REPEAT_EVERY = 7
EXITS_PER_ENVELOPE = 3
STORED = 'faultline_inbox_events_total{result="grouped"}'
STORE_ERRORS = "faultline_inbox_store_errors_total"


def envelope_of(event):
    """With the session that it ended, a count of sessions that has no id, and a file."""
    started = datetime.now(timezone.utc).isoformat()
    attrs = {"release": event["release"]}
    session = {"sid": str(uuid4()), "started": started, "status": "crashed", "attrs": attrs}
    exits = {"aggregates": [{"started": started, "exited": EXITS_PER_ENVELOPE}], "attrs": attrs}
    log = {"type": "attachment", "filename": "log.txt"}, b"log"
    items = [("event", event), ("session", session), ("sessions", exits), log]
    return envelope(items, event_id=event["event_id"])


class Storm:
    """Senders that repeat an envelope until it gets 200, and some even after that.

    So all that is sent is acknowledged, and the right counts are known.
    """

    def __init__(self, inbox, image):
        self.inbox = inbox
        self.image = image
        self.acknowledged = []
        self.refusals = []
        self._numbers = itertools.count()
        self._is_over = threading.Event()
        self._is_abandoned = threading.Event()
        self._pool = ThreadPoolExecutor(SENDERS)
        self._senders = [self._pool.submit(self._send) for _ in range(SENDERS)]

    def _crash(self, number):
        """Half need symbols. The rest keep opening issues, for which the workers race."""
        fields = {
            "release": f"shop@1.{number % 3}",
            "user": {"id": f"user{number // 2}"},
            "tags": {"plan": f"plan{number % 5}"},
        }
        if number % 2:
            return "main", native_crash(self.image, "main", **fields)
        function = f"bug_{'x' * (number // ROUND).bit_length()}_{'abc'[number // ROUND % 3]}"
        return function, named_crash(function, **fields)

    def _is_accepted(self, body):
        try:
            answer = self.inbox.post_envelope(body, status=None)
        except (ConnectionError, http.client.HTTPException):
            return False
        if answer.status != 200:
            assert answer.status == 503, answer.text
            assert int(answer.headers["Retry-After"]) > 0
            self.refusals.append(answer)
        return answer.status == 200

    def _send(self):
        while not self._is_over.wait(PAUSE_SECONDS):
            number = next(self._numbers)
            culprit, event = self._crash(number)
            body = envelope_of(event)
            while not self._is_accepted(body):
                if self._is_abandoned.wait(PAUSE_SECONDS):
                    return
            self.acknowledged.append((culprit, event))
            if number % REPEAT_EVERY == 0:
                self._is_accepted(body)

    def until(self, condition):
        eventually(lambda: condition() or any(sender.done() for sender in self._senders))
        for sender in self._senders:
            assert not sender.done(), sender.exception()

    def go_on(self):
        goal = len(self.acknowledged) + ROUND
        self.until(lambda: len(self.acknowledged) >= goal)

    def until_each_worker_adds_to(self, metric):
        for worker in self.inbox.server.workers:
            if worker.process.returncode is None:
                before = worker.metrics()[metric]
                self.until(lambda node=worker, before=before: node.metrics()[metric] > before)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self._is_over.set()
        if failure:
            self._is_abandoned.set()
        self._pool.shutdown()
        for sender in self._senders:
            sender.result()


@contextmanager
def away(service):
    service.kill()
    try:
        yield
    finally:
        service.start()


def all_ids(inbox):
    ids, place = [], {}
    while True:
        page = inbox.get("events", limit=1000, **place)
        ids += [event["id"] for event in page["events"]]
        if not page["next"]:
            return ids
        place = {"after": page["next"]}


def counted(values):
    return {each["value"]: each["count"] for each in values}


def check_overview(overview, events):
    releases = Counter(event["release"] for event in events)
    assert overview["events"] == sum(overview["timeline"]["counts"]) == len(events)
    assert overview["users"] == len({event["user"]["id"] for event in events})
    assert {
        each["release"]: (each["events"], each["crashed_sessions"], each["sessions"])
        for each in overview["releases"]
    } == {name: (n, n, n * (1 + EXITS_PER_ENVELOPE)) for name, n in releases.items()}


def check_issue(inbox, issue, events):
    assert sum(issue["trend"]["counts"]) == len(events)
    assert issue["users"] == len({event["user"]["id"] for event in events})
    page = inbox.get(f"issues/{issue['id']}")
    assert counted(page["breakdowns"]["release"]) == Counter(each["release"] for each in events)
    [plans] = [tag["values"] for tag in page["breakdowns"]["tags"] if tag["key"] == "plan"]
    assert counted(plans) == Counter(event["tags"]["plan"] for event in events)
    assert len(inbox.event(page["latest_event"])["attachments"]) == 1


def check_every_count(storm):
    inbox = storm.inbox
    inbox.settle()
    eventually(lambda: not inbox.missing_symbols())
    events = [event for _, event in storm.acknowledged]
    assert sorted(all_ids(inbox)) == sorted(event["event_id"] for event in events)
    assert not inbox.events(failed="true")
    check_overview(inbox.get("overview"), events)
    assert inbox.counts() == sorted(Counter(culprit for culprit, _ in storm.acknowledged).items())
    for issue in inbox.issues():
        own = [event for culprit, event in storm.acknowledged if culprit == issue["culprit"]]
        check_issue(inbox, issue, own)


@pytest.fixture
def storm(cluster, builder):
    """Gives a function that starts one, on a new cluster that has the app's symbols."""
    inbox = Inbox(cluster())
    image = builder.macho(SHOP_C)
    inbox.upload(image)
    eventually(lambda: all(n.get("/ready", status=None).status == 200 for n in inbox.server.nodes))
    return lambda: Storm(inbox, image)


def test_killing_a_worker_an_ingest_node_and_the_stores_changes_no_count(storm, backends):
    with storm() as load:
        servers = load.inbox.server
        load.until_each_worker_adds_to(STORED)
        for node in (servers.workers[0], servers.ingest[0]):
            node.kill()
            load.go_on()
            load.until_each_worker_adds_to(STORED)
            servers.start()
            load.until_each_worker_adds_to(STORED)
        for store in (backends.clickhouse, backends.postgres):
            eventually(lambda: servers.ingest[0].get("/ready", status=None).status == 200)
            refused = len(load.refusals)
            with away(store):
                load.until_each_worker_adds_to(STORE_ERRORS)
                load.go_on()
            load.until_each_worker_adds_to(STORED)
            assert len(load.refusals) == refused
    check_every_count(load)


def test_without_the_broker_nothing_is_acknowledged_and_no_count_changes(storm, backends):
    backends.kafka.skip_unless_mock()
    with storm() as load:
        servers = load.inbox.server
        load.until_each_worker_adds_to(STORED)
        with away(backends.kafka):
            refused = len(load.refusals)
            load.until(lambda: len(load.refusals) >= refused + SENDERS)
            acknowledged = len(load.acknowledged)
            load.until(lambda: len(load.refusals) >= refused + 2 * SENDERS)
            # Whatever these had only in memory is gone, as are offsets that were not committed.
            for node in (servers.ingest[0], servers.workers[0]):
                node.kill()
            servers.start()
            assert len(load.acknowledged) == acknowledged
        load.go_on()
        load.until_each_worker_adds_to(STORED)
    check_every_count(load)
