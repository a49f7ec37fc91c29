"""Measures loading a source map and looking up in it, against symbolic.

The input is real code: bundles that Playwright ships, minified by esbuild.
"""

import os
from array import array
from importlib.metadata import distribution
from pathlib import Path
from random import Random
from statistics import median

from agreement import EXAMPLES_SHOWN, TOLERATED_SHARE, Check
from compiler import driver
from processes import Command
from results import Result, duration, megabytes, versus
from tables import results_table
from workspace import cached, note

BUNDLES = ("coreBundle.js", "utilsBundle.js")
LOOKUPS = 200_000
RUNS = 3
TARGET_RATIO = 2
TOOLS = ("faultline", "symbolic")


def random_positions(script: str) -> bytes:
    lines = script.split("\n")
    random = Random(1)
    positions = array("I")
    for line in random.choices(range(len(lines)), list(map(len, lines)), k=LOOKUPS):
        positions.extend((line, random.randrange(len(lines[line]))))
    return positions.tobytes()


def make_inputs(folder: Path) -> None:
    library = Path(str(distribution("playwright").locate_file("playwright/driver/package/lib")))
    source, script = folder / "source.js", folder / "app.js"
    texts = ((library / name).read_text() for name in BUNDLES)
    source.write_text("".join(f"(() => {{\n{text}\n}})();\n" for text in texts))
    # With its sources in the map, each of symbolic's lookups would also find the line's text.
    flags = ("--minify", "--sourcemap", "--sources-content=false", "--log-level=error")
    Command(["esbuild", source, *flags, f"--outfile={script}"]).output()
    (folder / "positions").write_bytes(random_positions(script.read_text()))


def check_answers(files: list[Path]) -> Check:
    ours, theirs = (
        Command([driver("sourcemap"), tool, "answers", *files]).output().splitlines()
        for tool in TOOLS
    )
    # symbolic has no answer on a line whose segment repeats the last, as in a long template.
    pairs = [pair for pair in zip(ours, theirs, strict=True) if not pair[1].startswith(":")]
    if len(pairs) < LOOKUPS / 2:
        return Check(False, "most answers have no source")
    # And it leaves a dot out of some names: `a.prototypeb` for `a.prototype.b`.
    unlike = [pair for pair in pairs if pair[0].replace(".", "") != pair[1].replace(".", "")]
    passed = len(unlike) <= TOLERATED_SHARE * len(pairs)
    if not passed:
        for our, their in unlike[:EXAMPLES_SHOWN]:
            note(f"\n  faultline: {our}\n  symbolic: {their}")
    return Check(passed, f"{len(unlike):,} of symbolic's {len(pairs):,} answers differ, dots aside")


def measure(subject: str, files: list[Path]) -> list[Result]:
    check = check_answers(files)
    commands = [Command([driver("sourcemap"), tool, "time", *files]) for tool in TOOLS]
    rounds = [[command.output().split() for command in commands] for _ in range(RUNS)]
    results = []
    for column, work in enumerate((f"Loading {subject}", "One lookup in that")):
        ours, theirs = (
            median(float(run[column]) for run in runs) for runs in zip(*rounds, strict=True)
        )
        peers = {"symbolic": theirs}
        results.append(versus(work, ours, peers, show=duration, target=TARGET_RATIO, check=check))
    return results


def main() -> int:
    folder = cached("sourcemaps", make_inputs)
    source_map, script, positions = (
        folder / name for name in ("app.js.map", "app.js", "positions")
    )
    results = [
        *measure("the map and its script", [source_map, script, positions]),
        *measure("the map alone", [source_map, Path(os.devnull), positions]),
    ]
    sizes = (megabytes(path.stat().st_size) for path in (source_map, script))
    caption = "**Source maps**: a map of {} for a script of {}, CPU time in process".format(*sizes)
    print(results_table(caption, results), flush=True)
    return 0 if all(result.check.passed for result in results) else 1
