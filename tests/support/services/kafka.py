"""A broker: librdkafka's mock, or the real one that FAULTLINE_TEST_KAFKA=host:port names."""

import json
import os
import subprocess
import sys
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from support.command import HANG_SECONDS

REAL_BROKER = os.environ.get("FAULTLINE_TEST_KAFKA")
PRODUCE, FIND_COORDINATOR = 0, 10

# The mock lets a fetch wait its whole time, and a rebalance for a second less than a session. A
# real broker allows no session under six seconds.
QUICK = {
    "fetch.wait.max.ms": 20,
    "heartbeat.interval.ms": 300,
    "session.timeout.ms": 6000 if REAL_BROKER else 3000,
    "reconnect.backoff.max.ms": 500,
}


@cache
def _await_coordinator(brokers: str) -> None:
    """A new broker makes its topic of offsets when it is first asked for one, if it can."""
    from confluent_kafka import Consumer, KafkaException, TopicPartition

    settings = {"bootstrap.servers": brokers, "group.id": "test", "log_level": 0}
    with closing(Consumer(settings)) as consumer:
        try:
            consumer.committed([TopicPartition("test", 0)], HANG_SECONDS)
        except KafkaException as error:
            needs = "advertised.listeners and offsets.topic.replication.factor"
            pytest.fail(f"{brokers} serves no consumer group. Check its {needs}: {error}")


class Kafka:
    """The mock keeps only the newest 5 MB of a partition.

    `with_admin` gives a mock in any case: three brokers, on which the nodes create their topics.
    """

    def __init__(self, with_admin: bool = False) -> None:
        self.process: subprocess.Popen[str] | None = None
        self._creates_topics = with_admin or bool(REAL_BROKER)
        if REAL_BROKER and not with_admin:
            self.brokers = REAL_BROKER
            _await_coordinator(self.brokers)
            return
        program = Path(__file__).with_name("mock_kafka.py")
        self.process = subprocess.Popen(
            [sys.executable, "-I", program, *(["--admin"] if with_admin else [])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.brokers = self.process.stdout.readline().strip()
        assert self.brokers, "the mock cluster did not start"

    def skip_unless_mock(self) -> None:
        if not self.process:
            pytest.skip("only the mock broker can be made to fail")

    def _order(self, line: str) -> Any:
        self.skip_unless_mock()
        print(line, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def settings(self, name: str, partitions: int = 8) -> dict[str, object]:
        """Those of an installation whose topic and group are called `name`."""
        if not self._creates_topics:
            self._order(f"topic {name} {partitions}")
            self._order(f"topic {name}.dead 1")
        return {
            "kafka.brokers": self.brokers,
            "kafka.topic": name,
            "kafka.group": name,
            "kafka.partitions": partitions,
            "kafka.options": ",".join(f"{key}={value}" for key, value in QUICK.items()),
        }

    def kill(self) -> None:
        """Drops every connection and takes no new one. Messages and offsets are kept."""
        self._order("down")

    def start(self) -> None:
        """After `kill`, on the same port."""
        self._order("up")

    def refuse_next(self, request: int, error_code: int, times: int = 1) -> None:
        self._order(f"refuse {request}" + f" {error_code}" * times)

    def refuse_admin(self, error_code: int, cause: str = "") -> None:
        """Every request that creates or deletes, until the code is 0."""
        self._order(f"forbid {error_code} {cause}")

    def created_topics(self) -> dict[str, dict[str, object]]:
        return dict(self._order("created"))

    def stop(self) -> None:
        if self.process:
            self.process.communicate(timeout=HANG_SECONDS)

    def __enter__(self) -> "Kafka":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
