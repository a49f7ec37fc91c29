"""A line of the results table, and how its figures are judged."""

from collections.abc import Callable
from dataclasses import dataclass

from agreement import Check


@dataclass(frozen=True)
class Result:
    work: str
    ours: str
    peers: str
    ratio: str
    target: str
    met: bool
    check: Check
    floor: str = ""


def duration(seconds: float) -> str:
    for unit, scale in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= scale:
            return f"{seconds / scale:.3g} {unit}"
    return f"{seconds / 1e-9:.3g} ns"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.1f} MB"


def versus(
    work: str,
    ours: float,
    peers: dict[str, float],
    *,
    show: Callable[[float], str],
    target: float,
    check: Check,
    floor: float | None = None,
) -> Result:
    """Judges a cost against the best peer's, which is to be `target` times ours or more."""
    ratio = min(peers.values()) / ours
    listed = ", ".join(f"{name} {show(cost)}" for name, cost in peers.items())
    distance = f"{show(floor)}, {ours / floor:.1f}x" if floor else ""
    met = ratio >= target
    return Result(work, show(ours), listed, f"{ratio:.2f}x", f"{target}x", met, check, distance)
