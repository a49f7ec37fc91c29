"""Files to store, reports to ask the store with, and what the commands answer."""

import json
import subprocess
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from uuid import UUID

from support.command import Faultline
from support.macho_writer import MachO, Symbol, universal
from support.terminal import on_terminal

BASE = 0x100000000
LOAD_ADDRESS = 0x41230000
Json = dict[str, Any]


def put(path: Path, contents: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents)
    return path


def zipped(path: Path, members: Mapping[str, bytes]) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return path


def symbols(faultline: Faultline, *arguments: object, status: int = 0) -> list[Json]:
    result = faultline("symbols", *arguments, "--format", "json", status=status)
    return [json.loads(line) for line in result.stdout.splitlines()]


def column(rows: Sequence[Json], key: str) -> list[str]:
    return [row[key] for row in rows if key in row]


def report(path: str, uuid: UUID, offsets: Sequence[int], said: Sequence[str] = ()) -> str:
    """One thread in one image. `said` is what the device wrote after each address."""
    name = path.rsplit("/", 1)[1]
    said = said or [f"{LOAD_ADDRESS:#x} + {offset}" for offset in offsets]
    rows = "".join(
        f"{number:<3} {name:<30}\t{LOAD_ADDRESS + offset:#018x} {text}\n"
        for number, (offset, text) in enumerate(zip(offsets, said, strict=True))
    )
    return (
        "Process:             Shop [42]\nCode Type:           ARM-64 (Native)\n\n"
        f"Thread 0 Crashed:\n{rows}\nBinary Images:\n"
        f"{LOAD_ADDRESS:#x} - {LOAD_ADDRESS + 0xFFFFF:#x} {name} arm64 <{uuid.hex}> {path}\n"
    )


def frames(faultline: Faultline, text: str, *options: object) -> list[str]:
    """What follows the address in each row of the symbolicated thread."""
    output = faultline("symbolicate", *options, "-", stdin=text).stdout
    rows = output.split("Crashed:\n")[1].split("\n\n")[0].splitlines()
    return [row.split(maxsplit=3)[3] for row in rows]


def library(number, names=("first", "second"), arch="arm64"):
    table = [Symbol(f"_{name}", BASE + 0x100 + 16 * i) for i, name in enumerate(names)]
    image = MachO(range(BASE + 0x100, BASE + 0x200), arch, symbols=table, uuid=UUID(int=number))
    return b"".join(image.pieces())


def ask(faultline, app, *options):
    text = report("/var/Shop.app/Shop", app.uuid, [app.offset("stock_reserve")])
    return frames(faultline, text, *options)


def fat(number):
    pieces = universal([[library(number)], [library(number + 1000, arch="x86_64")]])
    return b"".join(piece if isinstance(piece, bytes) else bytes(len(piece)) for piece in pieces)


def folder_of(root: Path, uuid: UUID) -> Path:
    return root / uuid.hex[:2] / uuid.hex[2:]


def files_in(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def on_a_terminal(faultline: Faultline, *arguments: object, until: str) -> str:
    """What the command draws on stderr, up to some text."""
    command = [faultline.path, *arguments]
    with on_terminal(command, faultline.env, stdout=subprocess.DEVNULL) as terminal:
        return terminal.read_until(until)
