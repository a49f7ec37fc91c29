"""A broker: librdkafka's mock, or the real one that FAULTLINE_TEST_KAFKA=host:port names."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.command import HANG_SECONDS

REAL_BROKER = os.environ.get("FAULTLINE_TEST_KAFKA")

# The mock lets a fetch wait its whole time, and a rebalance for a second less than a session. A
# real broker allows no session under six seconds.
QUICK = {
    "fetch.wait.max.ms": 20,
    "heartbeat.interval.ms": 300,
    "session.timeout.ms": 6000 if REAL_BROKER else 3000,
    "reconnect.backoff.max.ms": 500,
}


class Kafka:
    """The mock keeps only the newest 5 MB of a partition."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[str] | None = None
        if REAL_BROKER:
            self.brokers = REAL_BROKER
            return
        self.process = subprocess.Popen(
            [sys.executable, "-I", Path(__file__).with_name("mock_kafka.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.brokers = self.process.stdout.readline().strip()
        assert self.brokers, "the mock cluster did not start"

    def _order(self, line: str) -> None:
        if not self.process:
            pytest.skip("only the mock broker can be made to fail")
        print(line, file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "done\n"

    def settings(self, name: str, partitions: int = 8) -> dict[str, object]:
        """Those of an installation whose topic and group are called `name`."""
        if self.process:  # it lacks the request that creates topics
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

    def refuse_next_write(self, error_code: int) -> None:
        self._order(f"refuse {error_code}")

    def stop(self) -> None:
        if self.process:
            self.process.communicate(timeout=HANG_SECONDS)

    def __enter__(self) -> "Kafka":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
