"""Indexes a generated Breakpad file, shaped like that of a large optimised C++ program.

A missed target is only reported. Wrong answers make the exit status 1.
"""

import hashlib
import sys
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from random import Random

from conversion import compare
from workspace import cached

FUNCTION_COUNT = 60_000
FILE_COUNT = 5_000
ORIGIN_COUNT = 40_000
FUNCTION_SPACING = 0x400
CHECKED_ADDRESSES = 10_000
WORDS = ("Cart", "Order", "Layout", "Stream", "Buffer", "Client", "Price", "Task", "View", "Cache")


def _name(random: Random, number: int) -> str:
    scope, verb, argument = ("".join(random.choices(WORDS, k=2)) for _ in range(3))
    return f"shop::{scope}::Update{verb}{number}(std::vector<shop::{argument}> const&, int)"


def _inlines(random: Random, bounds: list[int], depth: int) -> Iterator[str]:
    """Calls that start and end where lines do, each followed by those inlined into it."""
    at = random.randrange(4)
    while at + 1 < len(bounds):
        own = bounds[at : at + random.randint(2, 9)]
        site = f"{random.randint(1, 3000)} {random.randrange(FILE_COUNT)}"
        origin = random.randrange(ORIGIN_COUNT)
        yield f"INLINE {depth} {site} {origin} {own[0]:x} {own[-1] - own[0]:x}"
        yield from _inlines(random, own, depth + 1)
        at += len(own) + random.randrange(8)


def _function(random: Random, number: int) -> Iterator[str]:
    start = (number + 1) * FUNCTION_SPACING
    sizes = random.choices(range(2, 17), k=random.randint(2, 60))
    bounds = list(accumulate(sizes, initial=start))
    yield f"FUNC {start:x} {sum(sizes):x} 0 {_name(random, number)}"
    yield from _inlines(random, bounds, 0)
    files = random.choices(range(FILE_COUNT), k=3)
    for first, end in pairwise(bounds):
        yield f"{first:x} {end - first:x} {random.randint(1, 3000)} {random.choice(files)}"


def _records() -> Iterator[str]:
    random = Random(1)
    yield f"MODULE Linux x86_64 {random.randbytes(16).hex().upper()}0 libshop.so"
    for number in range(FILE_COUNT):
        yield f"FILE {number} /build/shop/src/{'/'.join(random.choices(WORDS, k=3))}{number}.cc"
    for number in range(ORIGIN_COUNT):
        yield f"INLINE_ORIGIN {number} {_name(random, number)}"
    for number in range(FUNCTION_COUNT):
        yield from _function(random, number)
    for start in range(FUNCTION_SPACING, (FUNCTION_COUNT + 1) * FUNCTION_SPACING, FUNCTION_SPACING):
        yield f"STACK CFI INIT {start:x} 4 .cfa: $rsp 8 + .ra: .cfa -8 + ^"
        yield f"STACK CFI {start + 1:x} .cfa: $rsp 16 + $rbp: .cfa -16 + ^"


def _write(folder: Path) -> None:
    with (folder / "libshop.so.sym").open("w") as file:
        file.writelines(f"{record}\n" for record in _records())


def _addresses(file: Path) -> list[int]:
    """Some of the addresses that functions cover."""
    random = Random(2)
    with file.open() as lines:
        functions = [line.split()[1:3] for line in lines if line.startswith("FUNC ")]
    chosen = random.choices(functions, k=CHECKED_ADDRESSES)
    return [int(start, 16) + random.randrange(int(size, 16)) for start, size in chosen]


def main() -> int:
    digest = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]
    [file] = cached(f"breakpad-{digest}", _write).glob("*.sym")
    description = f"a generated symbol file of {FUNCTION_COUNT:,} functions with inlined calls"
    return compare("breakpad", description, file, _addresses(file))


if __name__ == "__main__":
    sys.exit(main())
