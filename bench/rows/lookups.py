"""Looking up addresses: a few with no index, many with one, and inside a process."""

from pathlib import Path
from statistics import median

from agreement import check_answers
from contest import Contest
from processes import Command, floor_command, median_costs
from results import Result, duration, versus
from tools.faultline import atos_answers
from tools.gsymutil import Gsymutil
from tools.in_process import InProcessLookups
from tools.llvm_symbolizer import LlvmSymbolizer

FEW = 40
MANY = 200_000


def _whole_process(
    contest: Contest,
    work: str,
    *,
    count: int,
    symbols: Path,
    peer: Gsymutil | LlvmSymbolizer,
    target: float,
    floor: Command,
) -> list[Result]:
    addresses = contest.source.random_addresses(count)
    atos = contest.faultline.atos_command(symbols, addresses)
    # The check comes first because it also warms the page cache.
    check = check_answers(contest, addresses, atos_answers(atos), peer)
    costs = median_costs([atos, peer.lookup_command(addresses), floor], contest.runs)
    ours, theirs, least = (cost.wall_seconds for cost in costs)
    peers = {peer.name: theirs}
    return [versus(work, ours, peers, show=duration, target=target, check=check, floor=least)]


def scattered(contest: Contest) -> list[Result]:
    return _whole_process(
        contest,
        f"{FEW} scattered addresses, no index, whole process",
        count=FEW,
        symbols=contest.source.debug_file,
        peer=contest.llvm_symbolizer,
        target=10,
        floor=floor_command("open", contest.source.debug_file),
    )


def batch(contest: Contest) -> list[Result]:
    return _whole_process(
        contest,
        f"{MANY:,} random addresses from the index, whole process",
        count=MANY,
        symbols=contest.faultline.index,
        peer=contest.gsymutil,
        target=5,
        floor=floor_command("file", contest.faultline.index),
    )


def in_process(contest: Contest) -> list[Result]:
    addresses = contest.source.random_addresses(MANY)
    ours = InProcessLookups(contest.faultline, addresses)
    theirs = InProcessLookups(contest.symbolic, addresses)
    check = check_answers(contest, addresses, ours.answers(), contest.symbolic)
    rounds = [(ours.seconds_per_lookup(), theirs.seconds_per_lookup()) for _ in range(contest.runs)]
    our_time, their_time = (median(times) for times in zip(*rounds, strict=True))
    peers = {"symbolic": their_time}
    return [versus("One lookup in process", our_time, peers, show=duration, target=5, check=check)]
