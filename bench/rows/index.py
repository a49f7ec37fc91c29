"""Building the index, and its size."""

from agreement import Check, check_answers
from contest import Contest
from processes import floor_command, median_costs
from results import Result, duration, megabytes, versus
from tools.base import Tool
from workspace import note

CHECKED_ADDRESSES = 10_000


def _check_index(contest: Contest, peer: Tool) -> Check:
    addresses = contest.source.random_addresses(CHECKED_ADDRESSES)
    return check_answers(contest, addresses, contest.faultline.answers(addresses), peer)


def build(contest: Contest) -> list[Result]:
    tools = (contest.faultline, contest.gsymutil, contest.symbolic)
    contest.source.debug_file.read_bytes()  # warms the page cache
    commands = [tool.index_command() for tool in tools]
    *costs, floor = median_costs(
        [*commands, floor_command("all", contest.source.debug_file)], contest.runs
    )
    for tool, cost in zip(tools, costs, strict=True):
        note(
            f"  {tool.name}: {duration(cost.wall_seconds)} wall, {duration(cost.cpu_seconds)} CPU, "
            f"{megabytes(cost.peak_bytes)} peak, {megabytes(tool.index.stat().st_size)} written"
        )
    ours, gsymutil, symbolic = costs
    return [
        versus(
            "Build the index, all cores",
            ours.wall_seconds,
            {"gsymutil": gsymutil.wall_seconds, "symbolic": symbolic.wall_seconds},
            show=duration,
            target=10,
            check=_check_index(contest, contest.symbolic),
            floor=floor.wall_seconds,
        ),
        versus(
            "Build the index, peak memory",
            ours.peak_bytes,
            {"gsymutil": gsymutil.peak_bytes},
            show=megabytes,
            target=3,
            check=_check_index(contest, contest.gsymutil),
        ),
    ]


def size(contest: Contest) -> list[Result]:
    return [
        versus(
            "Index size",
            contest.faultline.index.stat().st_size,
            {"gsymutil": contest.gsymutil.index.stat().st_size},
            show=megabytes,
            target=2,
            check=_check_index(contest, contest.gsymutil),
        )
    ]
