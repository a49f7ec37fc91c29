"""The results as Markdown."""

import os
import platform
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from agreement import TOLERATED_SHARE
from inputs import Input
from processes import Command
from results import Result, megabytes
from tools import gsymutil, llvm_symbolizer
from workspace import FAULTLINE

COLUMNS = ("Work", "Faultline", "Peers", "Ratio", "Target", "Result", "Check")


def _version(program: str | Path) -> str:
    return str(re.findall(r"\d+(?:\.\d+)+", Command([program, "--version"]).output())[0])


def _hardware() -> str:
    models = re.findall(r"Model name: +(.+)", Command(["env", "LC_ALL=C", "lscpu"]).output())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    cores = len(os.sched_getaffinity(0))
    return f"{models[0]}, {cores} cores, {memory / 2**30:.0f} GiB, {platform.platform()}"


def preamble(runs: int) -> str:
    return (
        f"- Hardware: {_hardware()}\n"
        f"- Tools: faultline {_version(FAULTLINE)}, llvm-gsymutil {_version(gsymutil.PROGRAM)}, "
        f"llvm-symbolizer {_version(llvm_symbolizer.PROGRAM)}, symbolic {version('symbolic')}\n"
        f"- Medians of {runs} interleaved runs with a warm page cache. "
        "The ratio is the best listed peer's cost over Faultline's.\n"
        f"- A figure is void when over {TOLERATED_SHARE:.1%} of the answers match no peer's."
    )


def _cells(result: Result) -> Sequence[str]:
    verdict = "met" if result.met else "**missed**"
    if not result.target:
        verdict = ""
    if not result.check.passed:
        verdict = "**void**"
    figures = (result.ours, result.peers, result.ratio, result.target)
    return (result.work, *figures, verdict, result.check.summary)


def results_table(caption: str, results: Sequence[Result]) -> str:
    rows = [COLUMNS, *map(_cells, results)]
    if any(result.floor for result in results):
        floors = ["Floor, and Faultline over it", *(result.floor for result in results)]
        rows = [(*cells, floor) for cells, floor in zip(rows, floors, strict=True)]
    rows.insert(1, ["---"] * len(rows[0]))
    lines = "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
    return f"\n{caption}\n\n{lines}"


def table(source: Input, results: Sequence[Result]) -> str:
    size = megabytes(source.debug_file.stat().st_size)
    return results_table(f"**{source.name}**: {source.description} ({size})", results)
