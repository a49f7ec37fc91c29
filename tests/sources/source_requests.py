"""Asking for a frame of an image, and reading what came of it."""

import json
import re
import struct
import time
import zipfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from uuid import UUID

from support.builder import FIXTURES, Image
from support.command import HANG_SECONDS
from support.server import Server
from support.tools import llvm_tool, run_tool

LOAD_ADDRESS = 0x10000000
OPEN = {"connect_to_reserved_ips": True}


def build_id(file: Path) -> str:
    return re.search(r"Build ID: (\w+)", run_tool(llvm_tool("llvm-readelf"), "--notes", file))[1]


def code_id(image: Image) -> str:
    return image.uuid.hex if image.dsym else build_id(image.binary)


def unified(image: Image, kind: str = "debuginfo") -> str:
    digits = code_id(image)
    return f"/{digits[:2]}/{digits[2:]}/{kind}"


def put_file(folder: Path, path: str, content: bytes) -> Path:
    file = folder / path.lstrip("/")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    return file


def module_of(image: Image, **fields: object) -> dict:
    debug_id = image.uuid if image.dsym else UUID(bytes_le=bytes.fromhex(code_id(image))[:16])
    return {
        "type": "macho" if image.dsym else "elf",
        "debug_id": str(debug_id),
        "code_id": code_id(image),
        "code_file": f"/opt/{image.name}",
        "debug_file": image.name,
        "image_addr": hex(LOAD_ADDRESS),
        "image_size": 1 << 20,
    } | fields


def request_for(image: Image, **module: object) -> dict:
    frame = {"instruction_addr": hex(LOAD_ADDRESS + image.offset("main"))}
    return {
        "stacktraces": [{"frames": [frame]}],
        "modules": [module_of(image, **module)],
        "options": {"dif_candidates": True},
    }


@dataclass(frozen=True)
class Outcome:
    answer: dict

    @property
    def module(self) -> dict:
        return self.answer["modules"][0]

    @property
    def frame(self) -> dict:
        return self.answer["stacktraces"][0]["frames"][-1]

    @property
    def status(self) -> str:
        return self.module["debug_status"]

    @property
    def has_lines(self) -> bool:
        return self.frame.get("function") == "main" and self.frame.get("lineno", 0) > 0

    @property
    def downloads(self) -> dict[str, dict]:
        """What came of each location, in the order in which they are listed."""
        return {each["location"]: each["download"] for each in self.module.get("candidates", [])}

    @property
    def details(self) -> str:
        return json.dumps(self.module.get("candidates"))


def ask(
    server: Server,
    image: Image,
    sources: Sequence[dict] | None = None,
    scope: str = "global",
    **module: object,
) -> Outcome:
    request = request_for(image, **module) | ({} if sources is None else {"sources": sources})
    return Outcome(server.post(f"/symbolicate?scope={scope}", json_body=request).json)


def eventually(condition: Callable[[], object]) -> None:
    """For what the server does by the clock, and tells nobody."""
    deadline = time.monotonic() + HANG_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def zipped(files: dict[str, bytes], prefix: bytes = b"") -> bytes:
    file = BytesIO()
    file.write(prefix)
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def cabinet(data: bytes) -> bytes:
    """One file in blocks of 32 KiB, compressed with MSZIP as `symstore /compress` does."""
    pieces = [data[at : at + 0x8000] for at in range(0, len(data), 0x8000)]
    blocks = b""
    for piece in pieces:
        packed = b"CK" + zlib.compress(piece, wbits=-15)
        blocks += struct.pack("<IHH", 0, len(packed), len(piece)) + packed
    entry = struct.pack("<IIHHHH", len(data), 0, 0, 0x21, 0, 0) + b"Shop\0"
    start = 44 + len(entry)
    header = struct.pack(
        "<4s5I2B5H", b"MSCF", 0, start + len(blocks), 0, 44, 0, 3, 1, 1, 1, 0, 0, 0
    )
    return header + struct.pack("<IHH", start, len(pieces), 1) + entry + blocks


def source_bundle() -> bytes:
    source = FIXTURES / "shop/main.c"
    manifest = {"files": {"files/main.c": {"type": "source", "path": str(source)}}}
    files = {"files/main.c": source.read_bytes(), "manifest.json": json.dumps(manifest).encode()}
    return zipped(files, b"SYSB\2\0\0\0")
