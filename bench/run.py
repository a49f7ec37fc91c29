"""Measures Faultline against its peers and prints Markdown tables.

A missed target is only reported. Wrong answers make the exit status 1.
"""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import breakpad
import browsing
import browsing_clickhouse
import budgets
import cluster
import demangle
import device_names
import guards
import ingest
import mappings
import reload
import reload_swift
import scaling
import sourcemaps
import stripped
import tables
import windows
from contest import Contest
from inputs import INPUTS, Input
from results import Result
from rows import index, lookups, reports, server
from workspace import CACHE, note

ROWS = {
    "build": index.build,
    "size": index.size,
    "scattered": lookups.scattered,
    "batch": lookups.batch,
    "lookup": lookups.in_process,
    "report": reports.whole_reports,
    "server": server.under_load,
}
# These bring their own inputs and print their own tables.
TABLES = {
    "ingest": ingest.main,
    "cluster": cluster.main,
    "browsing": browsing.main,
    "browsing-clickhouse": browsing_clickhouse.main,
    "scaling": scaling.main,
    "stripped": stripped.main,
    "device-names": device_names.main,
    "demangle": demangle.main,
    "breakpad": breakpad.main,
    "pdb": windows.main,
    "sourcemaps": sourcemaps.main,
    "mappings": mappings.main,
    "budgets": budgets.main,
    "guards": guards.main,
    "reload": reload.main,
    "reload-swift": reload_swift.main,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [*ROWS, *TABLES]
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="rows to run")
    parser.add_argument(
        "--input", nargs="+", choices=INPUTS, default=list(INPUTS), help="debug files to use"
    )
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each (default: 3)")
    arguments = parser.parse_args()
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments


def measure(source: Input, rows: Sequence[str], runs: int) -> list[Result]:
    results = []
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        contest = Contest(source, Path(scratch), runs)
        for row in rows:
            note(f"{source.name}: {row}")
            results += ROWS[row](contest)
    return results


def main() -> int:
    arguments = parse_arguments()
    print(tables.preamble(arguments.runs), flush=True)
    all_right = True
    rows = [name for name in arguments.only if name in ROWS]
    for name in arguments.input if rows else ():
        source = INPUTS[name]()
        if source and (own := [row for row in rows if row in (source.only_rows or rows)]):
            results = measure(source, own, arguments.runs)
            print(tables.table(source, results), flush=True)
            all_right &= all(result.check.passed for result in results)
    for name, print_table in TABLES.items():
        if name in arguments.only:
            all_right &= print_table() == 0
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
