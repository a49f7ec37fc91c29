"""The server under wrk, on loopback."""

from dataclasses import dataclass
from pathlib import Path
from statistics import median

from agreement import Check
from contest import Contest
from reports import apple_text, symbolicator
from results import Result, duration, megabytes
from rows.reports import Sample, check_outputs, draw_samples, write_reports
from serving import Load, Server, serve

CONNECTIONS = 8
SHARE_OF_DISCARD_RATE = 0.2
P99_OVER_MEDIAN = 5
IDLE_BYTES = 30e6
SOAK_REQUESTS = 200_000
SOAK_GROWTH = 1.05
BOUNDARY = "boundary-of-the-benchmark"
# The server takes in the whole body, and refuses the request before it reads any of it.
DISCARDING_PATH = "/symbolicate?timeout=discard"


@dataclass(frozen=True)
class Work:
    name: str
    path: str
    content_type: str
    bodies: list[Path]


def _load(server: Server, work: Work, path: str) -> Load:
    return server.load(path, work.content_type, work.bodies, CONNECTIONS)


def _as_form(report: str) -> str:
    disposition = 'Content-Disposition: form-data; name="apple_crash_report"; filename="a.crash"'
    return f"--{BOUNDARY}\r\n{disposition}\r\n\r\n{report}\r\n--{BOUNDARY}--\r\n"


def _works(contest: Contest, samples: list[Sample]) -> list[Work]:
    requests = write_reports(contest, symbolicator.write, samples)
    forms = write_reports(contest, lambda crash: _as_form(apple_text.write(crash)), samples)
    form_type = f"multipart/form-data; boundary={BOUNDARY}"
    return [
        Work("request", "/symbolicate", "application/json", requests),
        Work("Apple report", "/applecrashreport", form_type, forms),
    ]


def _check(server: Server, work: Work, samples: list[Sample], loads: list[Load]) -> Check:
    if failures := sum(load.refused + load.broken for load in loads):
        return Check(False, f"{failures:,} requests failed")
    for body in work.bodies:
        Path(f"{body}.out").write_bytes(server.post(work.path, work.content_type, body))
    return check_outputs(samples, work.bodies, "JSON")


def _speed(server: Server, work: Work, samples: list[Sample], runs: int) -> list[Result]:
    pairs = [
        (_load(server, work, work.path), _load(server, work, DISCARDING_PATH)) for _ in range(runs)
    ]
    loads, discards = map(list, zip(*pairs, strict=True))
    check = _check(server, work, samples, loads)
    share = median(load.rate / discard.rate for load, discard in pairs)
    spread = median(load.p99 / load.median for load in loads)
    kilobytes = median(body.stat().st_size for body in work.bodies) / 1000
    return [
        Result(
            work=f"A {kilobytes:.0f} KB {work.name} to {work.path}, requests a second",
            ours=f"{median(load.rate for load in loads):,.0f}",
            peers=f"discarding it {median(discard.rate for discard in discards):,.0f}",
            ratio=f"{share:.2f}x",
            target=f"{SHARE_OF_DISCARD_RATE}x",
            met=share >= SHARE_OF_DISCARD_RATE,
            check=check,
        ),
        Result(
            work="Its 99th percentile",
            ours=duration(median(load.p99 for load in loads)),
            peers=f"its median {duration(median(load.median for load in loads))}",
            ratio=f"{spread:.2f}x",
            target=f"at most {P99_OVER_MEDIAN}x",
            met=spread <= P99_OVER_MEDIAN,
            check=check,
        ),
    ]


def _soak(server: Server, work: Work, samples: list[Sample]) -> Result:
    before = server.resident_bytes()
    loads: list[Load] = []
    while sum(load.requests for load in loads) < SOAK_REQUESTS:
        loads.append(_load(server, work, work.path))
    after = server.resident_bytes()
    return Result(
        work=f"Resident memory after {SOAK_REQUESTS:,} more requests",
        ours=megabytes(after),
        peers=f"before them {megabytes(before)}",
        ratio=f"{after / before:.2f}x",
        target=f"at most {SOAK_GROWTH}x",
        met=after / before <= SOAK_GROWTH,
        check=_check(server, work, samples, loads),
    )


def under_load(contest: Contest) -> list[Result]:
    if contest.source.object_format != "macho":
        return []
    samples = draw_samples(contest)
    works = _works(contest, samples)
    with serve(contest.scratch / "server") as server:
        server.post("/api/v1/symbols", "application/octet-stream", contest.source.debug_file)
        idle = server.resident_bytes()
        results = [row for work in works for row in _speed(server, work, samples, contest.runs)]
        soak = _soak(server, works[0], samples)
    work = "Resident memory when idle, after the upload"
    at_rest = Result(
        work, megabytes(idle), "none", "", megabytes(IDLE_BYTES), idle < IDLE_BYTES, soak.check
    )
    return [*results, at_rest, soak]
