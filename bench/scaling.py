"""Time and peak memory at a usual size and at ten times it, in each way that a job can grow.

A missed target is only reported. Wrong answers make the exit status 1.
"""

import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from random import Random
from uuid import UUID

import browsing
from app.build import METHOD_COUNT
from contest import Contest
from inputs import ios_app
from processes import Command, Cost, median_costs
from reports import apple_text, ips, sentry
from reports.crash import Crash, invent_crash
from results import duration, megabytes
from rows.reports import Sample, Writer, check_outputs, draw_samples
from serving import serve
from workspace import CACHE, FAULTLINE

FACTOR = 10
# Caches hold less of a larger job, so linear work takes somewhat more than ten times as long.
TARGET_GROWTH = 15
RUNS = 3
REPORT_COUNT = 40
THREADS, IMAGES = 64, 500
EVENTS = 5_000
FORMATS: dict[str, Writer] = {"text": apple_text.write, ".ips": ips.write, "Sentry": sentry.write}


@dataclass(frozen=True)
class Row:
    work: str
    usual: Cost
    tenfold: Cost
    is_right: bool

    def line(self) -> str:
        time = self.tenfold.cpu_seconds / self.usual.cpu_seconds
        memory = self.tenfold.peak_bytes / self.usual.peak_bytes
        verdict = "met" if max(time, memory) <= TARGET_GROWTH else "**missed**"
        cells = [
            self.work,
            *(
                f"{duration(cost.cpu_seconds)}, {megabytes(cost.peak_bytes)}"
                for cost in (self.usual, self.tenfold)
            ),
            f"{time:.1f}x, {memory:.1f}x",
            verdict if self.is_right else "**void**",
        ]
        return f"| {' | '.join(cells)} |"


def _debug_file_rows(scratch: Path) -> Iterator[Row]:
    contests = []
    for count in (METHOD_COUNT // FACTOR, METHOD_COUNT):
        (scratch / str(count)).mkdir()
        contests.append(Contest(ios_app(count), scratch / str(count), RUNS))
    indexing, answering = [], []
    is_right = True
    for contest in contests:
        addresses = contest.source.random_addresses(100)
        indexing.append(contest.faultline.index_command())
        answering.append(contest.faultline.atos_command(contest.source.debug_file, addresses))
        indexed = contest.faultline.atos_command(contest.faultline.index, addresses).output()
        is_right &= ".m:" in indexed and indexed == answering[-1].output()
    size = f"{METHOD_COUNT // FACTOR:,} methods"
    for work, commands in (("Indexing", indexing), ("100 addresses from", answering)):
        usual, tenfold = median_costs(commands, RUNS)
        yield Row(f"{work} a dSYM of {size}", usual, tenfold, is_right)


def _with_threads(crash: Crash, factor: int) -> Crash:
    return replace(crash, threads=crash.threads * factor)


def _with_frames(crash: Crash, factor: int) -> Crash:
    return replace(crash, threads=[frames * factor for frames in crash.threads])


def _with_images(crash: Crash, factor: int) -> Crash:
    random = Random(factor)
    last = crash.images[-1]
    more = [
        replace(
            last,
            path=f"{last.path}{number}",
            uuid=UUID(int=random.getrandbits(128)),
            address=last.address + last.size * (number + 1),
        )
        for number in range(len(crash.images) * (factor - 1))
    ]
    return replace(crash, images=crash.images + more)


def _report_row(contest: Contest, work: str, sample: Sample, texts: list[str]) -> Row:
    """One report is named many times, so that the start of the process counts for little."""
    command: list[str | Path] = [FAULTLINE, "symbolicate", "--format", "json", "--threads", "1"]
    command += ["-s", contest.faultline.index]
    reports = [contest.faultline.scratch_file(text.encode()) for text in texts]
    for report in reports:
        Path(f"{report}.out").write_text(Command([*command, report]).output())
    check = check_outputs([sample] * len(reports), reports, "JSON")
    batches = [Command([*command, *[report] * REPORT_COUNT]) for report in reports]
    usual, tenfold = (
        replace(cost, cpu_seconds=cost.cpu_seconds / REPORT_COUNT)
        for cost in median_costs(batches, RUNS)
    )
    return Row(work, usual, tenfold, check.passed)


def _report_rows(scratch: Path) -> Iterator[Row]:
    contest = Contest(ios_app(METHOD_COUNT // FACTOR), scratch, RUNS)
    sample = draw_samples(contest)[0]
    crash = invent_crash(contest.source, sample.sites, IMAGES)
    few_images = replace(crash, images=crash.images[:20])
    threaded = _with_threads(few_images, THREADS // len(crash.threads))
    growths: dict[str, Callable[[int], Crash]] = {
        f"{THREADS} threads": partial(_with_threads, threaded),
        f"{sum(map(len, threaded.threads)):,} frames": partial(_with_frames, threaded),
        f"{IMAGES} images": partial(_with_images, crash),
    }
    for size, grow in growths.items():
        for name, write in FORMATS.items():
            texts = [write(grow(factor)) for factor in (1, FACTOR)]
            yield _report_row(contest, f"A report of {size}: {name}", sample, texts)


def _events_row(scratch: Path) -> Row:
    """The server's own processor time, from its start until the issues are listed."""
    costs = []
    is_right = True
    for count in (EVENTS, FACTOR * EVENTS):
        with serve(scratch / f"events-{count}") as server:
            browsing.fill(server, browsing.draw_crashes(count))
            server.get(f"{browsing.PROJECT}/issues")
            is_right &= server.get(f"{browsing.PROJECT}/overview")["events"] == count
            costs.append(Cost(0, server.cpu_seconds(), server.peak_bytes()))
    return Row(f"Storing and listing {EVENTS:,} events", costs[0], costs[1], is_right)


def main() -> int:
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        scratch = Path(folder)
        rows = [*_debug_file_rows(scratch), *_report_rows(scratch), _events_row(scratch)]
    print(
        f"\n**Scaling**: processor time and peak memory; the target is {TARGET_GROWTH}x or less\n"
    )
    print("| Work | At that size | At ten times it | Growth | Result |\n" + "| --- " * 5 + "|")
    print(*(row.line() for row in rows), sep="\n")
    return 0 if all(row.is_right for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
