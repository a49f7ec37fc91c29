"""Measures loading an R8 mapping and retracing frames with it, against symbolic.

The mapping is generated, with the shape of a large app's: inlined calls, fields and comments.
"""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import median

from agreement import Check
from compiler import driver
from processes import Command
from results import duration, megabytes, versus
from tables import results_table
from workspace import cached

CLASSES = 8_000
LOOKUPS = 200_000
RUNS = 3
TARGET_RATIO = 2
TOOLS = ("faultline", "symbolic")
TYPES = ("int", "boolean", "java.lang.String", "java.lang.Object", "android.view.View")


def class_name(number: int) -> str:
    return f"com.example.shop.feature{number % 97}.CheckoutPresenter{number}"


def signature(random: Random, owner: str) -> str:
    parameters = ",".join(random.choices(TYPES, k=random.randrange(3)))
    return f"{random.choice(TYPES)} {owner}updateState{random.randrange(999)}({parameters})"


def method_lines(random: Random, name: str, starts: list[int]) -> Iterator[str]:
    method = signature(random, "")
    for first in starts:
        lines = f"    {first}:{first + 2}:"
        depth = random.choice((0, 0, 0, 1, 1, 2, 4))
        owners = [class_name(random.randrange(CLASSES)) + "." for _ in range(depth)]
        for level, call in enumerate([*(signature(random, owner) for owner in owners), method]):
            line = random.randrange(1, 900)
            yield f"{lines}{call}:{line}{'' if level else f':{line + 2}'} -> {name}"
        if random.random() < 0.05:
            yield '      # {"id":"com.android.tools.r8.residualsignature","signature":"(La/b;)V"}'


def make_inputs(folder: Path) -> None:
    random = Random(1)
    lines: list[str] = []
    frames: list[str] = []
    firsts: list[str] = []
    for number in range(CLASSES):
        obfuscated = f"p{number % 97}.c{number}"
        lines.append(f"{class_name(number)} -> {obfuscated}:")
        lines.append(f'# {{"id":"sourceFile","fileName":"CheckoutPresenter{number}.kt"}}')
        lines.extend(f"    {random.choice(TYPES)} field{name} -> {name}" for name in "abc")
        firsts.append(f"{obfuscated} a 1\n")
        for name in "abcdefghijk"[: random.randint(1, 11)]:
            starts = list(range(1, 3 * random.choice((1, 1, 2, 4, 12)), 3))
            lines.extend(method_lines(random, name, starts))
            frames.extend(f"{obfuscated} {name} {first + 1}\n" for first in starts)
    (folder / "mapping.txt").write_text("\n".join(lines) + "\n")
    (folder / "firsts").write_text("".join(firsts))
    (folder / "frames").write_text("".join(random.choices(frames, k=LOOKUPS)))


def check_answers(files: list[Path]) -> Check:
    ours, theirs = (
        Command([driver("mapping"), tool, "answers", *files]).output().splitlines()
        for tool in TOOLS
    )
    unlike = sum(not our or our != their for our, their in zip(ours, theirs, strict=True))
    return Check(not unlike, f"{unlike:,} of {len(ours):,} differ from symbolic")


def main() -> int:
    folder = cached("mappings", make_inputs)
    files = [folder / name for name in ("mapping.txt", "firsts", "frames")]
    check = check_answers(files)
    commands = [Command([driver("mapping"), tool, "time", *files]) for tool in TOOLS]
    rounds = [[command.output().split() for command in commands] for _ in range(RUNS)]
    results = []
    works = ("Loading", "Loading, and a frame in every class", "One frame after that")
    for column, work in enumerate(works):
        ours, theirs = (
            median(float(run[column]) for run in runs) for runs in zip(*rounds, strict=True)
        )
        peers = {"symbolic": theirs}
        results.append(versus(work, ours, peers, show=duration, target=TARGET_RATIO, check=check))
    size = megabytes(files[0].stat().st_size)
    caption = f"**R8 mappings**: a generated one of {size}, with {CLASSES:,} classes; CPU time"
    print(results_table(caption, results), flush=True)
    return 0 if check.passed else 1
