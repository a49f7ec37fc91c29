"""Measures loading a source map and looking up in it, against symbolic.

The input is real code: the two bundles that Playwright ships, minified by esbuild.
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
RUNS = 5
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
    texts = ((library / name).read_text() for name in BUNDLES)
    source = folder / "source.js"
    source.write_text("".join(f"(() => {{\n{text}\n}})();\n" for text in texts))
    minify = ["esbuild", str(source), "--minify", "--sourcemap", "--log-level=error"]
    Command([*minify, f"--outfile={folder}/app.js"]).output()
    Command([*minify, f"--outfile={folder}/bare.js", "--sources-content=false"]).output()
    (folder / "positions").write_bytes(random_positions((folder / "app.js").read_text()))


def check_answers(files: list[Path]) -> Check:
    ours, theirs = (
        Command([driver("sourcemap"), tool, "answers", *files]).output().splitlines()
        for tool in TOOLS
    )
    if sum(answer.startswith(":") for answer in ours) > LOOKUPS / 2:
        return Check(False, "most answers have no source")
    unlike = [pair for pair in zip(ours, theirs, strict=True) if pair[0] != pair[1]]
    passed = len(unlike) <= TOLERATED_SHARE * LOOKUPS
    if not passed:
        for our, their in unlike[:EXAMPLES_SHOWN]:
            note(f"\n  faultline: {our}\n  symbolic: {their}")
    return Check(passed, f"{len(unlike):,} of {LOOKUPS:,} differ from symbolic")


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
    script, positions = folder / "app.js", folder / "positions"
    full, bare = folder / "app.js.map", folder / "bare.js.map"
    results = [
        *measure("the map with its sources and script", [full, script, positions]),
        *measure("the map alone", [bare, Path(os.devnull), positions]),
    ]
    sizes = [megabytes(path.stat().st_size) for path in (script, bare, full)]
    caption = "**Source maps**: a script of {}, and its map of {}, or {} with sources; CPU time"
    print(results_table(caption.format(*sizes), results), flush=True)
    return 0 if all(result.check.passed for result in results) else 1
