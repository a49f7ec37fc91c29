"""The inputs that each target starts from, made from the project's fixtures and examples.

Every module here has a table, SEEDS, from a target's name to the function that makes its inputs.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterable
from pathlib import Path

from support.builder import Builder

Maker = Callable[[Builder], Iterable[bytes]]


def makers() -> dict[str, Maker]:
    table: dict[str, Maker] = {}
    for module in pkgutil.iter_modules(__path__):
        table |= importlib.import_module(f"{__name__}.{module.name}").SEEDS
    return table


def write(target: str, builder: Builder, folder: Path) -> None:
    inputs = list(makers()[target](builder))
    folder.mkdir(parents=True, exist_ok=True)
    for number, contents in enumerate(inputs):
        (folder / str(number)).write_bytes(contents)
