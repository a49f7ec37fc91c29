"""Indexing a debug file against symbolic's conversion of it."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from symbolic.symcache import SymCache

import tables
from agreement import Check
from answers import level
from compiler import driver
from processes import Command, median_costs
from results import duration, megabytes, versus
from tools.faultline import atos_answers
from workspace import CACHE, FAULTLINE, note

RUNS = 5
TARGET = 2


def _check(index: Path, symcache: Path, addresses: Sequence[int]) -> Check:
    questions = index.with_name("addresses")
    questions.write_text("".join(f"{address:#x}\n" for address in addresses))
    ours = atos_answers(Command([FAULTLINE, "atos", "-o", index, "-i", "-fullPath"], questions))
    cache = SymCache.open(str(symcache))
    theirs = [
        tuple(level(at.symbol, at.full_path or "", at.line) for at in cache.lookup(address))
        for address in addresses
    ]
    wrong = sum(a != b for a, b in zip(ours, theirs, strict=True))
    is_telling = sum(any(at.line for at in chain) for chain in ours) > len(ours) / 2
    return Check(is_telling and not wrong, f"{wrong:,} of {len(ours):,} differ from symbolic")


def compare(title: str, description: str, debug_file: Path, addresses: Sequence[int]) -> int:
    """Prints the table. The result is 1 if any answers at these addresses differ."""
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        index, symcache = Path(scratch, "index"), Path(scratch, "symcache")
        commands = [
            Command([FAULTLINE, "index", debug_file, "-o", index], creates=index),
            Command([driver("symbolic_convert"), debug_file, symcache], creates=symcache),
        ]
        debug_file.read_bytes()  # warms the page cache
        ours, peer = median_costs(commands, RUNS)
        note(
            f"  CPU: faultline {duration(ours.cpu_seconds)}, symbolic {duration(peer.cpu_seconds)}"
        )
        check = _check(index, symcache, addresses)
    result = versus(
        "Build the index, all cores",
        ours.wall_seconds,
        {"symbolic": peer.wall_seconds},
        show=duration,
        target=TARGET,
        check=check,
    )
    size = megabytes(debug_file.stat().st_size)
    print(tables.results_table(f"**{title}**: {description} ({size})", [result]))
    return 0 if check.passed else 1
