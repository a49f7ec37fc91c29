"""Runs commands, for their output or for what they cost."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Literal

from compiler import driver


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: float


@dataclass(frozen=True)
class Command:
    arguments: Sequence[str | Path]
    stdin: Path = Path(os.devnull)
    creates: Path | None = None

    def output(self) -> str:
        with self.stdin.open("rb") as stdin:
            done = subprocess.run(self.arguments, stdin=stdin, stdout=subprocess.PIPE, check=True)
        return done.stdout.decode()

    def cost(self) -> Cost:
        """Measures the whole process. Its output is discarded, so that no reader slows it."""
        if self.creates:
            # Replacing a file costs more than creating one, by an amount that the disk decides.
            self.creates.unlink(missing_ok=True)
        with self.stdin.open("rb") as stdin, tempfile.NamedTemporaryFile("r") as record:
            measured = [driver("measure"), record.name, *self.arguments]
            subprocess.run(measured, stdin=stdin, stdout=subprocess.DEVNULL, check=True)
            return Cost(*map(float, record.read().split()))


def floor_command(extent: Literal["all", "open", "file"], path: Path) -> Command:
    """Only reads what a job must read; drivers/floor.c explains the extents."""
    return Command([driver("floor"), extent, path])


def median_costs(commands: Sequence[Command], runs: int) -> list[Cost]:
    """Runs the commands in turn, so that a change in the machine's load falls on all alike."""
    rounds = [[command.cost() for command in commands] for _ in range(runs)]
    return [
        Cost(
            median(cost.wall_seconds for cost in costs),
            median(cost.cpu_seconds for cost in costs),
            median(cost.peak_bytes for cost in costs),
        )
        for costs in zip(*rounds, strict=True)
    ]
