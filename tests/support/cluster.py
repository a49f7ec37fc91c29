"""A cluster on loopback: its back ends, and nodes that together look like one server."""

import itertools
import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from uuid import uuid4

from support.command import Faultline
from support.front import Front
from support.server import TOKEN, Server
from support.services.clickhouse import Chdb, ClickHouse
from support.services.kafka import Kafka
from support.services.postgres import Postgres
from support.services.s3 import S3

ROLES = ("ingest", "ingest", "worker", "worker", "web")
ENGINE = Chdb if os.environ.get("FAULTLINE_TEST_CLICKHOUSE") == "chdb" else ClickHouse
SENT_BY_DSN = re.compile(r"/api/[^/]+/(envelope|store|minidump|unreal)\b")


class Backends:
    """One of each service, which many clusters can share."""

    def __init__(self, folder: Path, engine: type[ClickHouse] = ENGINE):
        with ExitStack() as started:
            # First, since it takes no write until some seconds after its start.
            self.s3 = started.enter_context(S3(folder / "s3"))
            self.kafka = started.enter_context(Kafka())
            self.postgres = started.enter_context(Postgres(folder / "postgres"))
            self.clickhouse = started.enter_context(engine(folder / "clickhouse"))
            self._started = started.pop_all()

    def settings(self) -> dict[str, object]:
        """Those of a new, empty installation."""
        name = f"test{uuid4().hex[:12]}"
        services = (self.kafka, self.postgres, self.clickhouse, self.s3)
        return {key: value for each in services for key, value in each.settings(name).items()}

    def __enter__(self) -> "Backends":
        return self

    def __exit__(self, *_: object) -> None:
        self._started.close()


def _all_at_once(act: Callable[[Any], Any], items: Iterable[Any]) -> None:
    with ThreadPoolExecutor(len(ROLES)) as pool:
        list(pool.map(act, items))


class Cluster(Server):
    """Two `ingest` nodes, two `workers` and a `web` node, behind a load balancer.

    Every node gets the flags, `config` and `env`. `settings` are the back ends' own: those of an
    installation that exists, or else a new one's.
    """

    ingest_node_count = ROLES.count("ingest")

    def __init__(
        self,
        faultline: Faultline,
        data: Path,
        backends: Backends,
        *arguments: object,
        config: Mapping[str, object] | None = None,
        env: Mapping[str, object] | None = None,
        settings: Mapping[str, object] | None = None,
    ):
        data.mkdir(parents=True, exist_ok=True)
        self.token = TOKEN
        self.settings = dict(settings or backends.settings())
        self._turns = itertools.count()
        self._front = Front(self._ports_for)
        self.port = self._front.port
        self.url = f"http://127.0.0.1:{self.port}"
        options = {"config": self.settings | dict(config or {}), "env": env}
        started: dict[int, Server] = {}

        def start_node(number: int) -> None:
            role = ROLES[number]
            folder = data / f"{role}{number}"
            started[number] = Server(faultline, folder, "--role", role, *arguments, **options)

        try:
            _all_at_once(start_node, range(len(ROLES)))
        except BaseException:
            _all_at_once(Server.kill, started.values())
            raise
        self.nodes = [started[number] for number in range(len(ROLES))]
        self.ingest, self.workers = self.nodes[:2], self.nodes[2:4]
        self.env = self.web.env
        for node in self.nodes:
            node.env = self.env

    @property
    def web(self) -> Server:
        return self.nodes[-1]

    def _ports_for(self, path: str) -> list[int]:
        nodes = [self.web]
        if SENT_BY_DSN.match(path):
            nodes = self.ingest[::-1] if next(self._turns) % 2 else self.ingest
        return [node.port for node in nodes if node.process.returncode is None]

    def _running(self) -> list[Server]:
        return [node for node in self.nodes if node.process.returncode is None]

    def start(self) -> None:
        """Starts the nodes that have ended, each with an empty disk."""
        ended = [node for node in self.nodes if node.process.returncode is not None]
        for node in ended:
            shutil.rmtree(node.data)
        _all_at_once(Server.start, ended)

    def stop(self) -> None:
        _all_at_once(Server.stop, self._running())

    def kill(self) -> None:
        _all_at_once(Server.kill, self._running())

    def __exit__(self, *_: object) -> None:
        self._front.close()
        self.stop()

    @property
    def log(self) -> str:
        return "".join(node.log for node in self.nodes)

    def metrics(self) -> dict[str, float]:
        """The counters of all nodes added up, and the web node's gauges."""
        totals: Counter[str] = Counter()
        for node in self._running():
            samples = node.metrics().items()
            totals.update({name: n for name, n in samples if "_total" in name or node is self.web})
        return dict(totals)
