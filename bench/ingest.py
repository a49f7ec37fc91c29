"""The inbox's rate, from an SDK's request to a stored, symbolicated event, and its memory."""

import json
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import tables
from agreement import TOLERATED_SHARE, Check
from contest import Contest
from inputs import ios_app
from reports import sentry
from reports.crash import Crash
from results import Result, megabytes
from rows.reports import Sample, draw_samples, write_reports
from serving import SECONDS, Load, Server, serve
from workspace import CACHE

METHOD_COUNT = 10_000
EVENT_BYTES = 50_000
APP_FRAMES = 44  # with which the stacks leave room for a list of images
CONNECTIONS = 32
CHECKED_EVENTS = 10
RUNS = 3
TARGET_RATE = 1500
TARGET_SHARE = 0.5
TARGET_BYTES = 200e6
PROJECT = "/api/v1/projects/1"
ID_MARK = "#" * 32  # see drivers/post.lua


@dataclass(frozen=True)
class Events:
    bodies: list[Path]
    samples: list[Sample]


@dataclass(frozen=True)
class Run:
    rate: float
    idle_bytes: int
    peak_bytes: int
    check: Check


def _envelope(crash: Crash) -> str:
    event = sentry.write(crash)
    headers = ({"event_id": ID_MARK}, {"type": "event", "length": len(event)})
    return "\n".join([*map(json.dumps, headers), event])


def draw_events(contest: Contest) -> Events:
    samples = draw_samples(contest, APP_FRAMES)
    return Events(write_reports(contest, _envelope, samples, EVENT_BYTES), samples)


def send(entrance: Server, dashboard: Server, events: Events, seconds: int = SECONDS) -> Load:
    key = urlsplit(dashboard.get(PROJECT)["dsn"]).username
    path = f"/api/1/envelope/?sentry_key={key}"
    return entrance.load(path, "application/x-sentry-envelope", events.bodies, CONNECTIONS, seconds)


def _backlog(server: Server) -> int:
    return int(server.get("/api/v1/queue")["backlog"])


def await_storing(server: Server, pause_seconds: float) -> None:
    while _backlog(server):
        time.sleep(pause_seconds)


def _has_lines_of_a_sample(server: Server, event_id: str, samples: list[Sample]) -> bool:
    stacks = server.get(f"{PROJECT}/events/{event_id}")["detail"]["stacks"]
    frames = (frame for stack in stacks for frame in stack["frames"])
    found = Counter((frame.get("file"), frame.get("line")) for frame in frames)
    expected = (sample.expected for sample in samples)
    return any((each - found).total() <= TOLERATED_SHARE * each.total() for each in expected)


def _check_count(load: Load, stored: int) -> Check:
    """wrk does not count the requests that are under way when it ends."""
    failures = load.refused + load.broken
    is_whole = not failures and load.requests <= stored <= load.requests + CONNECTIONS
    return Check(is_whole, f"{load.requests:,} answered, {failures:,} failed, {stored:,} stored")


def check_stored(server: Server, events: Events, load: Load, stored: int) -> Check:
    newest = server.get(f"{PROJECT}/events?limit={CHECKED_EVENTS}")["events"]
    if all(_has_lines_of_a_sample(server, event["id"], events.samples) for event in newest):
        return _check_count(load, stored)
    return Check(False, "an event lacks llvm-symbolizer's lines")


def _merely_store(contest: Contest, events: Events) -> Run:
    with (
        tempfile.TemporaryDirectory(dir=contest.scratch) as data,
        serve(Path(data), "--inbox-workers=0") as server,
    ):
        idle = server.resident_bytes()
        load = send(server, server, events)
        return Run(load.rate, idle, server.peak_bytes(), _check_count(load, _backlog(server)))


def _process(contest: Contest, events: Events) -> Run:
    """The clock stops when the queue is empty."""
    with tempfile.TemporaryDirectory(dir=contest.scratch) as data, serve(Path(data)) as server:
        server.post("/api/v1/symbols", "application/octet-stream", contest.source.debug_file)
        idle = server.resident_bytes()
        load = send(server, server, events)
        sent_at = time.monotonic()
        await_storing(server, 0.02)
        seconds = load.seconds + time.monotonic() - sent_at
        check = check_stored(server, events, load, server.get(f"{PROJECT}/overview")["events"])
        return Run(load.requests / seconds, idle, server.peak_bytes(), check)


def _results(pairs: list[tuple[Run, Run]], size: float) -> list[Result]:
    whole, bare = zip(*pairs, strict=True)
    check = min((run.check for run in (*whole, *bare)), key=lambda each: each.passed)
    rate = median(run.rate for run in whole)
    share = median(ours.rate / stored.rate for ours, stored in pairs)
    peak = max(run.peak_bytes for run in whole)
    return [
        Result(
            work=f"{size / 1000:.0f} KB events symbolicated, grouped and stored, a second",
            ours=f"{rate:,.0f}",
            peers=f"merely stored {median(run.rate for run in bare):,.0f}",
            ratio=f"{share:.2f}x",
            target=f"{TARGET_SHARE}x, and {TARGET_RATE:,}",
            met=share >= TARGET_SHARE and rate >= TARGET_RATE,
            check=check,
        ),
        Result(
            work="Peak resident memory meanwhile",
            ours=megabytes(peak),
            peers=f"idle {megabytes(median(run.idle_bytes for run in whole))}",
            ratio="",
            target=megabytes(TARGET_BYTES),
            met=peak < TARGET_BYTES,
            check=check,
        ),
    ]


def main() -> int:
    app = ios_app(METHOD_COUNT)
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        contest = Contest(app, Path(scratch), RUNS)
        events = draw_events(contest)
        pairs = [(_process(contest, events), _merely_store(contest, events)) for _ in range(RUNS)]
        results = _results(pairs, median(body.stat().st_size for body in events.bodies))
    print(tables.table(app, results), flush=True)
    return 0 if all(result.check.passed for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
