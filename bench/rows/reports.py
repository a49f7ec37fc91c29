"""Symbolicating whole reports in process, with the index open."""

import json
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from posixpath import basename
from statistics import median

from agreement import TOLERATED_SHARE, Check
from answers import Chain
from compiler import driver
from contest import Contest
from processes import Command
from reports import apple_text, ips, sentry
from reports.crash import APP_FRAMES, Crash, invent_crash
from results import Result, duration

REPORT_BYTES = 100_000
TARGET_SECONDS = 0.3e-3
# Many different reports, so that neither the caches nor the branch predictor learn one by heart.
REPORT_COUNT = 50
IMAGE_COUNTS = range(2, 1024)

Writer = Callable[[Crash], str]
Locations = Counter[tuple[str, int]]

WRITERS: dict[str, dict[str, Writer]] = {
    "macho": {"Sentry event": sentry.write, ".ips": ips.write, "Apple report": apple_text.write},
    "elf": {"Sentry event": sentry.write},
}


@dataclass(frozen=True)
class Sample:
    """The app's addresses in one report, and the files and lines that they should gain."""

    sites: list[int]
    expected: Locations


def _sample(answers: list[tuple[int, Chain]]) -> Sample:
    expected = Counter((basename(at.path), at.line) for _, chain in answers for at in chain)
    return Sample([address for address, _ in answers], expected)


def draw_samples(contest: Contest, app_frames: int = APP_FRAMES) -> list[Sample]:
    needed = REPORT_COUNT * app_frames
    candidates = contest.source.random_addresses(2 * needed)
    answers = zip(candidates, contest.llvm_symbolizer.answers(candidates), strict=True)
    usable = [(at, chain) for at, chain in answers if chain and all(level.line for level in chain)]
    return [_sample(usable[start : start + app_frames]) for start in range(0, needed, app_frames)]


def write_reports(
    contest: Contest, write: Writer, samples: list[Sample], size: int = REPORT_BYTES
) -> list[Path]:
    """As in real reports, the list of images makes up the size."""

    def report(sample: Sample, image_count: int) -> bytes:
        return write(invent_crash(contest.source, sample.sites, image_count)).encode()

    enough = bisect_left(IMAGE_COUNTS, size, key=lambda n: len(report(samples[0], n)))
    return [contest.faultline.scratch_file(report(s, IMAGE_COUNTS[enough])) for s in samples]


def _json_locations(output: str) -> Locations:
    frames = (frame for trace in json.loads(output)["stacktraces"] for frame in trace["frames"])
    return Counter((basename(frame.get("filename", "")), frame.get("lineno")) for frame in frames)


def _text_locations(output: str) -> Locations:
    found = re.findall(r" \(([^():\n]+):(\d+)\)", output)
    return Counter((file, int(line)) for file, line in found)


LOCATION_READERS = {"JSON": _json_locations, "text": _text_locations}


def check_outputs(samples: list[Sample], reports: list[Path], output_format: str) -> Check:
    outputs = (Path(f"{report}.out").read_text() for report in reports)
    found = map(LOCATION_READERS[output_format], outputs)
    missing = sum((s.expected - got).total() for s, got in zip(samples, found, strict=True))
    expected = sum(sample.expected.total() for sample in samples)
    summary = f"{missing:,} of llvm-symbolizer's {expected:,} lines are missing"
    return Check(missing <= TOLERATED_SHARE * expected, summary)


def _median_seconds(contest: Contest, reports: list[Path], output_format: str) -> float:
    arguments = [output_format.lower(), str(contest.faultline.index)]
    command = Command([driver("symbolicate"), *arguments, *reports])
    return median(float(time) for _ in range(contest.runs) for time in command.output().split())


def whole_reports(contest: Contest) -> list[Result]:
    samples = draw_samples(contest)
    results = []
    for kind, write in WRITERS[contest.source.object_format].items():
        reports = write_reports(contest, write, samples)
        kilobytes = median(report.stat().st_size for report in reports) / 1000
        for output_format in LOCATION_READERS:
            seconds = _median_seconds(contest, reports, output_format)
            results.append(
                Result(
                    work=f"A {kilobytes:.0f} KB {kind} to {output_format}, in process",
                    ours=duration(seconds),
                    peers="none",
                    ratio="",
                    target=duration(TARGET_SECONDS),
                    met=seconds <= TARGET_SECONDS,
                    check=check_outputs(samples, reports, output_format),
                )
            )
    return results
