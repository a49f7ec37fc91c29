"""Checks that folders depend only downwards, and that no folders or files need each other.

The order of the layers is that of the table in docs/architecture.md.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

INCLUDE = re.compile(r'^\s*#\s*include "([^"]+)"', re.MULTILINE)
LAYER_ROW = re.compile(r"^\| `(\w+)/` \|", re.MULTILINE)
GROUP_BREAK = "\n| | |\n"

Edge = tuple[Path, Path]


def includes(root: Path) -> Iterator[Edge]:
    """Each file of the product, with each of the product's headers that it names."""
    for source in sorted([*root.glob("src/**/*.[ch]*"), *root.glob("sdk/**/*.[chm]")]):
        for name in INCLUDE.findall(source.read_text()):
            places = (source.parent / name, root / "src" / name, root / "sdk" / name)
            if header := next((place for place in places if place.is_file()), None):
                yield source.relative_to(root), header.resolve().relative_to(root)


def upward_uses(edges: list[Edge], architecture: str) -> Iterator[str]:
    table = architecture.partition("## Folders")[2].partition("\n## ")[0]
    layers = LAYER_ROW.findall(table)
    for_sdk = LAYER_ROW.findall(table.partition(GROUP_BREAK)[0])
    for user, used in edges:
        if user.parts[0] == "sdk":
            allowed = for_sdk
        elif user.parts[1] in layers:
            allowed = layers[: layers.index(user.parts[1]) + 1]
        else:
            yield f"{user}: its folder is not in the table of docs/architecture.md"
            continue
        if not (used.parts[1] in allowed if used.parts[0] == "src" else user.parts[0] == "sdk"):
            yield f"{user}: it may not use {used}, which is not of a lower layer"


def cycles(edges: list[Edge]) -> Iterator[str]:
    """A file and its header are one part, as is all of a folder when seen from beside it."""
    needs: dict[Path, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for user, used in edges:
        folder = next(parent for parent in user.parents if parent in used.parents)
        first, second = (_part_of(folder, path) for path in (user, used))
        if first != second:
            needs[folder][first].add(second)
    for folder, graph in needs.items():
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            yield f"{folder}: these need each other: {' -> '.join(reversed(error.args[1]))}"


def _part_of(folder: Path, path: Path) -> str:
    return path.stem if path.parent == folder else path.relative_to(folder).parts[0] + "/"


def main() -> int:
    root = Path(sys.argv[1]).resolve()
    edges = list(includes(root))
    faults = [*upward_uses(edges, (root / "docs/architecture.md").read_text()), *cycles(edges)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
