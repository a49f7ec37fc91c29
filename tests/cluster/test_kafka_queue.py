"""The queue in Kafka, under servers whose other stores are their own."""

import re
import resource
import signal
import socket
import sqlite3
import struct
from contextlib import ExitStack, closing, contextmanager
from random import Random
from uuid import uuid4

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition

from support.command import HANG_SECONDS
from support.inbox import Inbox, envelope, named_crash
from support.server import Server, eventually
from support.services.kafka import FIND_COORDINATOR, PRODUCE, REAL_BROKER, Kafka

NO_WORKERS = {"FAULTLINE_INBOX_WORKERS": 0}
ONE_WORKER = {"FAULTLINE_INBOX_WORKERS": 1}
OUT_OF_ORDER_SEQUENCE_NUMBER, TOPIC_AUTHORIZATION_FAILED, NOT_ENOUGH_REPLICAS = 45, 29, 19
GROUP_AUTHORIZATION_FAILED, POLICY_VIOLATION = 30, 44


@pytest.fixture(scope="module")
def kafka():
    with Kafka() as broker:
        yield broker


@pytest.fixture(scope="module")
def deleting():
    """Brokers that can delete records. librdkafka 2.0.2 leaks when it asks one that cannot."""
    with Kafka(with_admin=not REAL_BROKER) as brokers:
        yield brokers


class Topic:
    """A new topic, and the servers on it."""

    def __init__(self, kafka, faultline, folder, servers, partitions):
        self.name = f"test{uuid4().hex[:12]}"
        self.settings = kafka.settings(self.name, partitions)
        if kafka.process:  # each of the mock's rebalances takes a session, less a second
            self.settings["kafka.options"] += ",session.timeout.ms=1800"
        self.client = {"bootstrap.servers": kafka.brokers, "log_level": 0}
        self.faultline, self.folder, self.servers = faultline, folder, servers

    def serve(self, env=ONE_WORKER):
        data = self.folder / uuid4().hex
        server = Server(self.faultline, data, config=self.settings, env=env)
        self.servers.enter_context(server)
        eventually(lambda: server.get("/ready", status=None).status == 200)
        return Inbox(server)

    def command(self, *action, **options):
        config = self.folder / "settings.yml"
        config.write_text("".join(f"{key}: '{value}'\n" for key, value in self.settings.items()))
        return self.faultline("dead-letters", *action, "-c", config, **options)

    def dead_letters(self, *action):
        return self.command(*action).stdout

    def consumer(self, suffix=""):
        group = {"group.id": self.name + suffix, "enable.auto.commit": False}
        return closing(Consumer(self.client | group))

    def read(self, count, suffix=""):
        with self.consumer() as consumer:
            name = self.name + suffix
            numbers = consumer.list_topics(name).topics[name].partitions
            consumer.assign([TopicPartition(name, number, 0) for number in numbers])
            return consumer.consume(count, HANG_SECONDS)

    def write(self, *values):
        producer = Producer(self.client | {"linger.ms": 1000})
        for value in values:
            producer.produce(self.name, value, partition=0)
        assert producer.flush(HANG_SECONDS) == 0

    def committed(self):
        with self.consumer() as consumer:
            [place] = consumer.committed([TopicPartition(self.name, 0)], HANG_SECONDS)
            return place.offset, place.metadata or ""

    def commit(self, offset, note="", suffix=""):
        with self.consumer(suffix) as consumer:
            place = TopicPartition(self.name + suffix, 0, offset, note)
            consumer.commit(offsets=[place], asynchronous=False)


@pytest.fixture
def new_topic(kafka, faultline, tmp_path):
    with ExitStack() as servers:
        yield lambda partitions=1, on=kafka: Topic(on, faultline, tmp_path, servers, partitions)


@pytest.fixture
def admin():
    """Brokers of this test's own. Name it before `new_topic`, so that it outlasts the servers."""
    with Kafka(with_admin=True) as brokers:
        yield brokers


def crash_in(function, *items, **fields):
    return envelope([("event", named_crash(function, **fields)), *items])


def start_working(server):
    server.stop()
    server.env["FAULTLINE_INBOX_WORKERS"] = "1"
    server.start()


@contextmanager
def store_held(server):
    """A worker waits, with its batch out, for as long as this lasts."""
    with closing(sqlite3.connect(server.data / "inbox/events.sqlite")) as events:
        events.execute("BEGIN IMMEDIATE")
        yield


def test_events_wait_in_the_topic_and_not_on_the_node(new_topic):
    topic = new_topic(4)
    sender = topic.serve(NO_WORKERS)
    for count in range(1, 21):
        sender.post_envelope(crash_in("pay"))
        assert sender.backlog() == count
    eventually(lambda: sender.server.metrics()["faultline_inbox_backlog"] == 20)
    sender.server.kill()

    other = topic.serve()
    other.settle()
    assert other.counts() == [("pay", 20)]


def test_copies_of_an_event_meet_in_one_partition_in_the_documented_format(new_topic):
    topic = new_topic(4)
    inbox = topic.serve(NO_WORKERS)
    ids = [Random(seed).randbytes(16) for seed in range(12)]
    for each in ids * 2:
        inbox.post_envelope(envelope([("event", named_crash("pay"))], event_id=each.hex()))
    records = topic.read(24)
    places = {(record.key(), record.partition()) for record in records}
    assert sorted(key for key, _ in places) == sorted(struct.pack("<Q", 1) + each for each in ids)
    assert len({partition for _, partition in places}) > 1
    for record in records:
        assert re.match(rb"FLQ\x01[\x01\x03]\x00", record.value())
        assert record.value()[6:23] == record.key()[8:] + b"\x01"


def test_reading_the_topic_again_counts_nothing_twice(new_topic):
    topic = new_topic()
    inbox = topic.serve()
    inbox.send(*(named_crash("pay") for _ in range(5)))
    assert topic.committed() == (5, "")
    topic.write(*(record.value() for record in topic.read(5)))
    inbox.settle()
    assert topic.committed() == (10, "")
    assert inbox.counts() == [("pay", 5)]


def test_workers_share_the_partitions_and_take_over_from_one_that_dies(new_topic):
    topic = new_topic(4)
    first, second = topic.serve(), topic.serve()

    def both_have_some():
        first.send(*(named_crash("early") for _ in range(8)))
        return first.counts() and second.counts()

    eventually(both_have_some)
    second.server.kill()
    first.send(*(named_crash("late") for _ in range(30)))
    assert ("late", 30) in first.counts()


def test_an_offset_is_committed_only_after_the_store_has_the_batch(new_topic):
    topic = new_topic()
    inbox = topic.serve()
    with store_held(inbox.server):
        inbox.post_envelope(crash_in("pay"))
        eventually(lambda: topic.committed() == (0, "v1 attempts=1 before=1"))
        inbox.server.kill()
    other = topic.serve()
    other.settle()
    assert other.counts() == [("pay", 1)]
    assert topic.committed() == (1, "")


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="it uses prlimit")
def test_a_batch_that_cannot_be_stored_waits_and_is_not_blamed(new_topic):
    topic = new_topic()
    inbox = topic.serve()
    server, unlimited = inbox.server, resource.RLIM_INFINITY
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, unlimited))
    inbox.post_envelope(crash_in("pay"))
    eventually(lambda: server.metrics()["faultline_inbox_store_errors_total"] > 1)
    server.stop()
    assert topic.committed() == (0, "")
    server.start()
    inbox.settle()
    assert inbox.counts() == [("pay", 1)]


def test_without_a_broker_senders_get_503_and_the_server_recovers(new_topic, kafka):
    kafka.skip_unless_mock()
    topic = new_topic()
    topic.settings["kafka.options"] += ",message.timeout.ms=1500"
    inbox = topic.serve()
    inbox.send(named_crash("before"))
    body = crash_in("during")
    kafka.kill()
    try:
        answer = inbox.post_envelope(body, status=503)
        assert answer.headers["Retry-After"]
        assert kafka.brokers not in answer.text
        inbox.server.stop()
        inbox.server.start()
        inbox.server.wait_for_log("trouble with Kafka")
        inbox.server.get("/api/v1/queue", token=inbox.server.token, status=503)
    finally:
        kafka.start()
    eventually(lambda: inbox.post_envelope(body, status=None).status == 200)
    eventually(lambda: inbox.counts() == [("before", 1), ("during", 1)])


def test_a_broker_that_stops_answering_holds_neither_a_sender_nor_the_servers_end(new_topic, kafka):
    kafka.skip_unless_mock()
    topic = new_topic()
    topic.settings["kafka.options"] += ",message.timeout.ms=1500"
    inbox = topic.serve()
    inbox.send(named_crash("before"))
    kafka.process.send_signal(signal.SIGSTOP)
    try:
        inbox.post_envelope(crash_in("during"), status=503)
        inbox.server.stop()
    finally:
        kafka.process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize(
    ("code", "status"),
    [
        (NOT_ENOUGH_REPLICAS, 200),
        (TOPIC_AUTHORIZATION_FAILED, 503),
        (OUT_OF_ORDER_SEQUENCE_NUMBER, 503),
    ],
)
def test_a_write_that_the_broker_refuses_is_repeated_or_reported(new_topic, kafka, code, status):
    inbox = new_topic().serve()
    kafka.refuse_next(PRODUCE, code)
    body = crash_in("pay")
    inbox.post_envelope(body, status=status)
    eventually(lambda: inbox.post_envelope(body, status=None).status == 200)
    inbox.settle()
    assert inbox.counts() == [("pay", 1)]


def test_unreadable_records_become_dead_letters_and_hold_up_nothing(new_topic, deleting):
    topic = new_topic(on=deleting)
    inbox = topic.serve()
    inbox.send(named_crash("before"))
    [good] = (record.value() for record in topic.read(1))
    reasons = {
        b"hello": "not a message",
        None: "not a message",
        b"FLQ\x02" + good[4:]: "version 2",
        good[:-1]: "damaged",
        good + b"x": "damaged",
        good[:4] + b"\x09" + good[5:]: "damaged",
    }
    topic.write(*reasons)
    inbox.send(named_crash("after"))
    assert inbox.counts() == [("after", 1), ("before", 1)]
    letters = topic.read(len(reasons), ".dead")
    assert [letter.value() for letter in letters] == list(reasons)
    for letter in letters:
        assert reasons[letter.value()] in dict(letter.headers())["faultline-reason"].decode()

    assert len(topic.dead_letters("list").splitlines()) == len(reasons)
    assert topic.dead_letters("discard") == "discarded 6\n"
    assert topic.dead_letters("list") == ""
    assert topic.committed() == (8, "")


@pytest.mark.parametrize(("attempts", "most"), [(1, 32), (2, 1)])
def test_a_suspect_batch_is_narrowed_down(new_topic, attempts, most):
    source, topic = new_topic(), new_topic()
    source.serve(NO_WORKERS).post_envelope(crash_in("pay"))
    [record] = source.read(1)
    inherited = f"v1 attempts={attempts} before=40"
    inbox = topic.serve(NO_WORKERS)  # a real broker takes no offset until there is a topic
    topic.commit(0, inherited)
    start_working(inbox.server)
    with store_held(inbox.server):
        topic.write(*[record.value()] * 40)
        eventually(lambda: topic.committed() != (0, inherited))
        _, note = topic.committed()
    assert int(note.removeprefix(f"v1 attempts={attempts + 1} before=")) <= most
    inbox.settle()
    assert topic.committed() == (40, "")
    assert inbox.counts() == [("pay", 1)]


def test_what_retention_deletes_unread_is_reported(new_topic, kafka):
    if not kafka.process:
        pytest.skip("only the mock broker keeps so little")
    topic = new_topic()
    topic.commit(0)
    topic.write(*[bytes(900_000)] * 8)
    topic.serve(NO_WORKERS).server.wait_for_log(r"retention deleted \d+ messages unread")


def test_a_message_that_keeps_ending_workers_is_set_aside_and_can_be_replayed(new_topic, deleting):
    topic = new_topic(on=deleting)
    inbox = topic.serve(NO_WORKERS)
    poison = uuid4().hex
    inbox.post_envelope(crash_in("poison", event_id=poison))
    inbox.post_envelope(crash_in("innocent"))
    topic.commit(0, "v1 attempts=4 before=1")
    start_working(inbox.server)
    inbox.settle()
    assert inbox.counts() == [("innocent", 1)]
    assert re.fullmatch(rf"\S+Z\t1\t{poison}\t.*ended 4 times.*\n", topic.dead_letters("list"))

    failure = inbox.event(f"{int(poison, 16) ^ (2**128 - 1):032x}")
    assert "ended 4 times" in failure["failure"]

    assert topic.dead_letters("replay") == "replayed 1\n"
    inbox.settle()
    assert inbox.counts() == [("innocent", 1), ("poison", 1)]
    assert topic.dead_letters("replay") == "replayed 0\n"


def test_a_message_that_ends_workers_even_as_a_failure_is_only_set_aside(new_topic):
    topic = new_topic()
    inbox = topic.serve(NO_WORKERS)
    inbox.post_envelope(crash_in("poison"))
    topic.commit(0, "v1 attempts=5 before=1")
    start_working(inbox.server)
    inbox.settle()
    assert inbox.server.metrics()['faultline_inbox_events_total{result="failed"}'] == 0
    assert "ended 5 times" in topic.dead_letters("list")


def test_topics_are_created_as_documented_once_the_brokers_allow_it(admin, new_topic, faultline):
    topic = new_topic(5, on=admin)
    admin.refuse_admin(POLICY_VIOLATION, "topics need a ticket")
    with Server(faultline, topic.folder / "data", config=topic.settings, env=ONE_WORKER) as server:
        server.wait_for_log("creating it failed: topics need a ticket")
        server.get("/ready", status=503)
        admin.refuse_admin(0)
        eventually(lambda: server.get("/ready", status=None).status == 200)
        Inbox(server).send(named_crash("pay"))
        assert Inbox(server).counts() == [("pay", 1)]
    safe = {"replicas": 3, "min.insync.replicas": "2"}
    lasting = {"retention.ms": "-1", "max.message.bytes": str(16 << 20)}
    assert admin.created_topics() == {
        topic.name: {"partitions": 5, **safe},
        f"{topic.name}.dead": {"partitions": 1, **safe, **lasting},
    }


def test_discarded_letters_stay_away_when_the_brokers_forget_the_offset(admin, new_topic):
    topic = new_topic(on=admin)
    inbox = topic.serve()
    topic.write(b"hello")
    inbox.settle()
    admin.refuse_admin(TOPIC_AUTHORIZATION_FAILED)
    warning = topic.command("discard").stderr
    assert re.search("not deleted.*authorization failed", warning)
    assert topic.dead_letters("list") == ""
    topic.commit(0, suffix=".dead")
    assert "not a message" in topic.dead_letters("list")

    admin.refuse_admin(0)
    result = topic.command("discard")
    assert (result.stdout, result.stderr) == ("discarded 1\n", "")
    topic.commit(0, suffix=".dead")
    assert topic.dead_letters("list") == ""


def test_a_missing_right_to_the_group_is_named(admin, new_topic):
    topic = new_topic(on=admin)
    server = topic.serve(NO_WORKERS).server
    eventually(lambda: len(admin.created_topics()) == 2)
    server.stop()
    admin.refuse_next(FIND_COORDINATOR, GROUP_AUTHORIZATION_FAILED, times=200)
    assert "Group authorization failed" in topic.command("list", status=1).stderr


def test_an_offset_past_the_end_hides_no_backlog(new_topic):
    topic = new_topic()
    inbox = topic.serve(NO_WORKERS)
    inbox.post_envelope(crash_in("pay"))
    topic.commit(50)
    assert inbox.backlog() == 1
    start_working(inbox.server)
    inbox.settle()
    assert inbox.counts() == [("pay", 1)]


def test_a_large_message_goes_through_the_bucket(new_topic, backends):
    s3 = backends.s3
    topic = new_topic()
    topic.settings |= s3.settings(topic.name)
    folder = f"{topic.name}/queue"
    inbox = topic.serve(NO_WORKERS)
    noise = Random(0).randbytes(3 << 20)
    attachment = ({"type": "attachment", "filename": "noise"}, noise)
    inbox.post_envelope(crash_in("poison", attachment))
    [poison] = s3.names(folder)
    inbox.post_envelope(crash_in("lost", attachment))
    [lost] = set(s3.names(folder)) - {poison}
    s3.delete(f"{folder}/{lost}")
    inbox.post_envelope(crash_in("kept", attachment))
    assert [len(record.value()) < 100 for record in topic.read(3)] == [True] * 3
    topic.commit(0, "v1 attempts=4 before=1")

    start_working(inbox.server)
    inbox.settle()
    [event] = inbox.events()
    assert [each["size"] for each in inbox.event(event["id"])["attachments"]] == [len(noise)]
    assert inbox.counts() == [("kept", 1)]
    assert lost in topic.dead_letters("list")
    eventually(lambda: list(s3.names(folder)) == [poison])


def test_without_the_bucket_only_large_messages_are_refused(new_topic, backends):
    topic = new_topic()
    attachment = ({"type": "attachment", "filename": "noise"}, Random(0).randbytes(1 << 20))
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        topic.settings |= backends.s3.settings(topic.name)
        topic.settings["s3.endpoint"] = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        inbox = topic.serve(NO_WORKERS)
        assert inbox.post_envelope(crash_in("big", attachment), status=503).headers["Retry-After"]
        inbox.post_envelope(crash_in("small"))


def test_with_tls_asked_for_nothing_is_sent_without_it(new_topic, faultline, tmp_path):
    settings = new_topic().settings
    settings["kafka.options"] += ",security.protocol=ssl,message.timeout.ms=500"
    with Server(faultline, tmp_path / "data", config=settings) as server:
        Inbox(server).post_envelope(crash_in("pay"), status=503)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("acks=1", "acks cannot be changed"),
        ("topic.request.required.acks=0", "cannot be changed"),
        ("enable.auto.commit=true", "enable.auto.commit cannot be changed"),
        ("sasl.password=hunter,hunter2", "entry 2 is not NAME=VALUE"),
        ("sasl.password=hunter,hunter=2", "entry 2 is not NAME=VALUE"),
        ("security.protocol=sasl_ssl sasl.password=hunter2", "entry 1 runs into the next"),
        ("client.id=a\nsasl.mechanism=PLAIN,sasl.password=hunter2", "entry 2 runs into the next"),
        ("# TLS\r\nsasl.password = hunter,2\r\n\r\nsecurity.protocol = tls\r\n", 'value "tls"'),
        ("security.protocol=ssl,ssl.ca.location=/no/such.pem", "ssl.ca.location"),
        ("security.protocol=sasl_plaintext,sasl.mechanism=PLAIN", "sasl.username"),
    ],
)
def test_wrong_options_are_refused_without_showing_a_password(
    kafka, faultline, tmp_path, options, message
):
    result = faultline(
        *("serve", "--listen", "127.0.0.1:0", "--data", tmp_path / "data"),
        *("--kafka-brokers", kafka.brokers),
        env={"FAULTLINE_KAFKA_OPTIONS": options},
        status=1,
    )
    assert "kafka.options: " in result.stderr
    assert message in result.stderr
    assert "hunter" not in result.stderr
