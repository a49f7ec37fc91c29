"""What an event costs in a cluster, against a single server.

All of it shares one machine, so its rate says little. Each process's processor time is what
carries over to machines of their own.
"""

import os
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from statistics import median

import tables
from agreement import Check
from contest import Contest
from ingest import METHOD_COUNT, PROJECT, Events, await_storing, check_stored, draw_events, send
from inputs import ios_app
from results import Result, duration
from serving import Server, serve
from workspace import BENCH, CACHE

RUNS = 3
STORM_SECONDS = 12  # past the first seconds, in which workers store small batches
PARTITIONS = 64  # the mock keeps 5 MB of each
PAUSE_SECONDS = 0.1  # asking for the backlog takes time from a web node and the broker
TARGET_OVERHEAD = 0.25
ROLES = ("ingest", "worker", "web")
SINGLE = "single server"


@dataclass(frozen=True)
class Installation:
    entrance: Server
    dashboard: Server
    processes: Mapping[str, int]


@dataclass(frozen=True)
class Run:
    rate: float
    costs: Mapping[str, float]  # each process's seconds for an event
    check: Check


def _processor_seconds(pid: int) -> float:
    """Of the process and its children, living or not."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    own = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return own + sum(_processor_seconds(int(child)) for child in children)


def _stored(server: Server) -> int:
    return int(server.get(f"{PROJECT}/overview")["events"])


def _run(installation: Installation, events: Events, seconds: int = STORM_SECONDS) -> Run:
    dashboard, processes = installation.dashboard, installation.processes
    earlier = _stored(dashboard)
    before = {name: _processor_seconds(pid) for name, pid in processes.items()}
    started = time.monotonic()
    load = send(installation.entrance, dashboard, events, seconds)
    await_storing(dashboard, PAUSE_SECONDS)
    elapsed = time.monotonic() - started
    spent = {name: _processor_seconds(pid) - before[name] for name, pid in processes.items()}
    stored = _stored(dashboard) - earlier
    costs = {name: each / stored for name, each in spent.items()}
    return Run(stored / elapsed, costs, check_stored(dashboard, events, load, stored))


def _start_single(folder: Path, running: ExitStack) -> Installation:
    server = running.enter_context(serve(folder / "single"))
    return Installation(server, server, {SINGLE: server.pid})


def _start_cluster(folder: Path, running: ExitStack) -> Installation:
    sys.path.append(str(BENCH.parent / "tests"))
    cluster = import_module("support.cluster")
    backends = running.enter_context(cluster.Backends(folder, cluster.Chdb))
    settings = backends.settings() | backends.kafka.settings("bench", PARTITIONS)
    del settings["kafka.options"]  # the tests' own, which make rebalances quick
    config = folder / "cluster.yml"
    config.write_text("".join(f"{name}: {value}\n" for name, value in settings.items()))
    nodes = {
        role: running.enter_context(serve(folder / role, f"--role={role}", f"--config={config}"))
        for role in ROLES
    }
    for node in nodes.values():
        node.await_readiness()
    processes = {role: node.pid for role, node in nodes.items()}
    processes["ClickHouse"] = backends.clickhouse.process.pid
    processes["PostgreSQL"] = backends.postgres.process.pid
    processes["SeaweedFS"] = backends.s3.process.pid
    if backends.kafka.process:
        processes["mock broker"] = backends.kafka.process.pid
    return Installation(nodes["ingest"], nodes["web"], processes)


def _results(pairs: list[tuple[Run, Run]]) -> list[Result]:
    clusters, singles = zip(*pairs, strict=True)
    check = min((run.check for run in (*clusters, *singles)), key=lambda each: each.passed)
    costs = {name: median(run.costs[name] for run in clusters) for name in clusters[0].costs}
    single = median(run.costs[SINGLE] for run in singles)

    def figure(work: str, ours: str, peers: str = "") -> Result:
        return Result(work, ours, peers, "", "", True, check)

    def overhead(work: str, names: list[str]) -> Result:
        ratio = median(sum(a.costs[name] for name in names) / b.costs[SINGLE] for a, b in pairs)
        ours, peer = duration(sum(costs[name] for name in names)), f"{SINGLE} {duration(single)}"
        target, met = f"{TARGET_OVERHEAD:+.0%}", ratio - 1 <= TARGET_OVERHEAD
        return Result(work, ours, peer, f"{ratio - 1:+.0%}", target, met, check)

    return [
        figure("Events a second for each worker core", f"{1 / costs['worker']:,.0f}"),
        figure("Events a second for each ingest core", f"{1 / costs['ingest']:,.0f}"),
        overhead("Processor time for an event, in the nodes", list(ROLES)),
        overhead("The same with the services", list(costs)),
        *(figure(f"Of that, {name}", duration(cost)) for name, cost in costs.items()),
        figure(
            "Events a second with all of it on this machine",
            f"{median(run.rate for run in clusters):,.0f}",
            f"{SINGLE} {median(run.rate for run in singles):,.0f}",
        ),
    ]


def main() -> int:
    app = ios_app(METHOD_COUNT)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch, ExitStack() as running:
        folder = Path(scratch)
        events = draw_events(Contest(app, folder, RUNS))
        cluster, single = _start_cluster(folder, running), _start_single(folder, running)
        for each in (cluster, single):
            each.dashboard.post("/api/v1/symbols", "application/octet-stream", app.debug_file)
            _run(each, events, 2)  # the workers join their group and fetch the index
        results = _results([(_run(cluster, events), _run(single, events)) for _ in range(RUNS)])
    print(tables.table(app, results), flush=True)
    return 0 if all(result.check.passed for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
