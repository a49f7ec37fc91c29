"""The dashboard's pages with a million events, which are sent to the server as an SDK would."""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from agreement import Check
from results import duration, megabytes
from serving import Server, serve
from workspace import BENCH, CACHE, note

EVENTS = 1_000_000
BUGS, FUNCTIONS, CALLERS, DEPTH = 2000, 20_000, 10, 12
RELEASES, SYSTEMS, DEVICES, USERS = 30, 40, 60, 200_000
# Every other day, so that a midnight during the run moves no event out of a period.
DAYS = range(0, 90, 2)
CONNECTIONS = 64
ROUND = 20_000
RUNS = 9
TARGET_SECONDS = 0.1
TARGET_BYTES = 200e6
PROJECT = "/api/v1/projects/1"


@dataclass(frozen=True, slots=True)
class Crash:
    number: int
    bug: int
    caller: int
    release: int
    system: int
    device: int
    user: int
    plan: int
    days_ago: int

    @property
    def functions(self) -> list[str]:
        """Outermost first. A bug is reached from several callers."""
        numbers = [(self.bug * CALLERS + self.caller) % FUNCTIONS]
        numbers += [(self.bug * 7 + depth * 1013) % FUNCTIONS for depth in range(DEPTH - 2)]
        names = [f"-[ShopController{number} updateCartWithItem:]" for number in numbers]
        return [*names, f"-[Bug{self.bug} strike]"]


def _skewed(dice: random.Random, choices: int, count: int) -> list[int]:
    """The nth commonest has 1/n of the first's share."""
    weights = list(accumulate(1 / rank for rank in range(1, choices + 1)))
    return dice.choices(range(choices), cum_weights=weights, k=count)


def draw_crashes(count: int = EVENTS) -> list[Crash]:
    """All is independent, dates included, so that no filter can pass over any part of the store."""
    dice = random.Random(1)
    skewed = [_skewed(dice, each, count) for each in (BUGS, CALLERS, RELEASES, SYSTEMS, DEVICES)]
    even = [dice.choices(each, k=count) for each in (range(USERS), range(3), DAYS)]
    return [Crash(*values) for values in zip(range(1, count + 1), *skewed, *even, strict=True)]


def _envelope(crash: Crash, now: float) -> str:
    """On one line, as drivers/post_once.lua wants it."""
    frames = [{"function": name, "in_app": True} for name in crash.functions]
    event = {
        "event_id": f"{crash.number * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128:032x}",
        "timestamp": now - crash.days_ago * 86400,
        "platform": "cocoa",
        "level": "fatal",
        "release": f"shop@1.{crash.release}",
        "environment": "production",
        "user": {"id": f"user-{crash.user}"},
        "tags": {"plan": f"plan-{crash.plan}", "region": f"region-{crash.user % 150}"},
        "contexts": {
            "os": {"name": "iOS", "version": f"17.{crash.system}"},
            "device": {"model": f"iPhone{crash.device},1"},
        },
        "exception": {"values": [{"type": "EXC_BAD_ACCESS", "stacktrace": {"frames": frames}}]},
    }
    return "\t".join(["{}", '{"type": "event"}', json.dumps(event)])


def _await_backlog(server: Server, at_most: int) -> None:
    while server.get("/api/v1/queue")["backlog"] > at_most:
        time.sleep(0.1)


def fill(server: Server, crashes: Sequence[Crash]) -> None:
    """In rounds, so that the queue neither fills up nor runs dry while the next one is written."""
    note(f"sending {len(crashes):,} events")
    key = urlsplit(server.get(PROJECT)["dsn"]).username
    wrk = ["wrk", "-t1", f"-c{CONNECTIONS}", "-d5m", f"-s{BENCH}/drivers/post_once.lua"]
    wrk.append(f"{server.url}/api/1/envelope/?sentry_key={key}")
    now = time.time()
    for start in range(0, len(crashes), ROUND):
        lines = "\n".join(_envelope(crash, now) for crash in crashes[start : start + ROUND])
        _await_backlog(server, ROUND)
        subprocess.run(wrk, input=lines.encode(), stdout=subprocess.DEVNULL, check=True)
    _await_backlog(server, 0)


Test = Callable[[Crash], bool]
FILTERS: dict[str, tuple[str, Test]] = {
    "None": ("", lambda _: True),
    "The last 30 days": ("period=30d", lambda crash: crash.days_ago < 30),
    "Release, OS and device": (
        "release=shop@1.0&os=iOS+17.0&device=iPhone0,1",
        lambda crash: crash.release == crash.system == crash.device == 0,
    ),
    "A custom tag": ("tag=plan:plan-1", lambda crash: crash.plan == 1),
    "A search that finds every event": ("q=updatecart", lambda _: True),
    "A search for one function": ("q=bug0+strike", lambda crash: crash.bug == 0),
    "A search for a user": ("q=user-7", lambda crash: crash.user == 7),
}


def _seconds(server: Server, path: str) -> float:
    """The server remembers its last search, so another goes before."""
    server.get(f"{PROJECT}/events?q=other")
    start = time.perf_counter()
    server.get(path)
    return time.perf_counter() - start


def _check(server: Server, query: str, page: str, crashes: Sequence[Crash]) -> Check:
    counts = Counter(crash.bug for crash in crashes)
    listing = server.get(f"{PROJECT}/issues?{query}")
    expected = [count for _, count in counts.most_common(len(listing["issues"]))]
    issue = server.get(page)
    is_right = (
        listing["total"] == len(counts)
        and [each["count"] for each in listing["issues"]] == expected
        and issue["count"] == counts[0]
        and issue["users"] == len({crash.user for crash in crashes if crash.bug == 0})
    )
    return Check(is_right, f"{len(crashes):,} events in {len(counts):,} issues")


def measure(server: Server, crashes: Sequence[Crash], runs: int) -> Iterator[tuple[str, bool]]:
    largest = server.get(f"{PROJECT}/issues")["issues"][0]["id"]
    for name, (query, admits) in FILTERS.items():
        paths = [f"{PROJECT}/issues?{query}", f"{PROJECT}/issues/{largest}?{query}"]
        times = [median(_seconds(server, path) for _ in range(runs)) for path in paths]
        check = _check(server, query, paths[1], list(filter(admits, crashes)))
        verdict = "met" if max(times) <= TARGET_SECONDS else "**missed**"
        cells = [name, *map(duration, times), verdict if check.passed else "**void**"]
        yield f"| {' | '.join(cells)} | {check.summary} |", check.passed


def print_rows(rows: Sequence[tuple[str, bool]]) -> None:
    print("| Filter | Issue list | Largest issue's page | Result | Check |\n" + "| --- " * 5 + "|")
    print(*(line for line, _ in rows), sep="\n")


def main() -> int:
    crashes = draw_crashes()
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as data, serve(Path(data)) as server:
        fill(server, crashes)
        rows = list(measure(server, crashes, RUNS))
        peak = server.peak_bytes()
    print(f"\n**The dashboard** with {EVENTS:,} events; the target is {duration(TARGET_SECONDS)}\n")
    print_rows(rows)
    print(f"\nPeak resident memory: {megabytes(peak)}; the target is {megabytes(TARGET_BYTES)}")
    return 0 if all(is_right for _, is_right in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
