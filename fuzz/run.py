"""Fuzzes the targets one after another. docs/fuzzing.md describes it."""

import argparse
import sys
from pathlib import Path

# Seeds are made by the tests' own writers.
sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
sys.path.extend(map(str, sorted(Path(sys.path[-1]).glob("*/"))))

import seeds
from campaign import TARGETS, Campaign
from seeds.reports import write_symbols
from support.builder import Builder
from support.folders import BUILD

LOG_LINES_SHOWN = 60


def parse_arguments() -> argparse.Namespace:
    known = sorted(source.stem for source in TARGETS.glob("*.c"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=f"default: all of {', '.join(known)}")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--replay", action="store_true", help="make the seeds anew and run each once")
    mode.add_argument("--table", action="store_true", help="only print the totals")
    mode.add_argument("--until", type=float, metavar="SECONDS", help="stop a target at this total")
    parser.add_argument("--programs", type=Path, default=BUILD / "fuzz/targets")
    parser.add_argument("--state", type=Path, default=BUILD / "fuzz-state")
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(known):
        parser.error(f"no target named {min(unknown)}: choose from {', '.join(known)}")
    arguments.targets = arguments.targets or known
    return arguments


def run(campaign: Campaign, arguments: argparse.Namespace) -> bool:
    print(f"fuzz: {campaign.name}", file=sys.stderr)
    if arguments.replay or not campaign.seeds.exists():
        seeds.write(campaign.name, Builder(arguments.state / "built"), campaign.seeds)
    if campaign.replay() if arguments.replay else campaign.fuzz(arguments.until):
        return True
    lines = campaign.log.read_text(errors="replace").splitlines()
    print(*lines[-LOG_LINES_SHOWN:], f"fuzz: see {campaign.log}", sep="\n", file=sys.stderr)
    return False


def print_table(campaigns: list[Campaign], failed: list[Campaign]) -> None:
    print("| Target | Processor time | Runs | Edges | Coverage |\n|---|--:|--:|--:|---|")
    for campaign in campaigns:
        totals = campaign.totals
        state = "FAILED" if campaign in failed else "level" if totals.is_done else "unfinished"
        print(
            f"| `{campaign.name}` | {totals.seconds:.0f} s | {totals.runs:,} | {totals.edges:,} "
            f"| {state} |"
        )


def main() -> int:
    arguments = parse_arguments()
    arguments.state = arguments.state.absolute()
    arguments.state.mkdir(parents=True, exist_ok=True)
    if arguments.replay or not (arguments.state / "symbols").exists():
        write_symbols(Builder(arguments.state / "built"), arguments.state / "symbols")
    campaigns = [
        Campaign(arguments.programs / name, arguments.state / name) for name in arguments.targets
    ]
    failed = [each for each in campaigns if not arguments.table and not run(each, arguments)]
    if not arguments.replay:
        print_table(campaigns, failed)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
