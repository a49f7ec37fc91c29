"""Checks the product's answers against the peers', before any figure counts.

On optimised C++ the peers contradict one another at several addresses in a hundred. So an answer
that differs from one peer's is put to the others, and is wrong only when none of them gives it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from answers import Chain
from contest import Contest
from tools.base import Tool
from workspace import note

TOLERATED_SHARE = 0.005
EXAMPLES_SHOWN = 3


@dataclass(frozen=True)
class Check:
    passed: bool
    summary: str


def _unlike(peer: Tool, ours: dict[int, Chain]) -> dict[int, Chain]:
    """Returns the peer's answers at the addresses where they are not ours."""
    theirs = zip(ours, peer.answers(list(ours)), strict=True)
    return {address: chain for address, chain in theirs if chain != ours[address]}


def check_answers(
    contest: Contest, addresses: Sequence[int], answers: Sequence[Chain], peer: Tool
) -> Check:
    if len(answers) != len(addresses):
        return Check(False, f"{len(answers):,} answers to {len(addresses):,} addresses")
    # Tools that all know nothing would agree perfectly. Over half of optimised Swift has line 0.
    if sum(any(level.line for level in chain) for chain in answers) < len(answers) / 4:
        return Check(False, "few answers have a line")

    ours = dict(zip(addresses, answers, strict=True))
    theirs = _unlike(peer, ours)
    wrong = set(theirs)
    for other in contest.peers:
        if wrong and other is not peer:
            wrong = set(_unlike(other, {address: ours[address] for address in wrong}))

    unlike_peer = sum(address in theirs for address in addresses)
    unlike_all = sum(address in wrong for address in addresses)
    passed = unlike_all <= TOLERATED_SHARE * len(addresses)
    if not passed:
        for address in sorted(wrong)[:EXAMPLES_SHOWN]:
            note(f"{address:#x}\n  faultline: {ours[address]}\n  {peer.name}: {theirs[address]}")
    return Check(
        passed,
        f"{unlike_peer:,} of {len(addresses):,} differ from {peer.name}, "
        f"{unlike_all:,} from every peer",
    )
