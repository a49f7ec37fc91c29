"""Taking a PDB apart and writing it again, to give it what only Microsoft's tools produce."""

import struct
from collections.abc import Iterator
from pathlib import Path
from random import Random

SIGNATURE = b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0"
TYPES, DBI, IDS = 2, 3, 4
FPO, OMAP_FROM_SOURCE, SECTIONS, FRAME_DATA, ORIGINAL_SECTIONS = 0, 4, 5, 9, 10
FIRST_MODULE = 64  # in the DBI stream


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


def record(kind: int, body: bytes) -> bytes:
    body += bytes(-len(body) % 4)
    return struct.pack("<HH", len(body) + 2, kind) + body


def records(data: bytes | bytearray, at: int) -> Iterator[tuple[int, int, bytes]]:
    """Each one's offset, kind and body."""
    while at < len(data):
        size, kind = struct.unpack_from("<HH", data, at)
        yield at, kind, bytes(data[at + 4 : at + 2 + size])
        at += 2 + size


class Pdb:
    def __init__(self, path: Path):
        data = path.read_bytes()
        step, _, _, directory_size = struct.unpack_from("<4I", data, len(SIGNATURE))

        def take(numbers: Iterator[tuple[int]], size: int) -> bytearray:
            blocks = (next(numbers)[0] for _ in range(-(-size // step)))
            return bytearray().join(data[n * step : (n + 1) * step] for n in blocks)[:size]

        block_map = take(struct.iter_unpack("<I", data[52:56]), step)
        directory = take(struct.iter_unpack("<I", block_map), directory_size)
        fields = struct.iter_unpack("<I", directory)
        sizes = [next(fields)[0] for _ in range(next(fields)[0])]
        self.streams = [take(fields, size % 0xFFFFFFFF) for size in sizes]

    def write(self, path: Path, step: int = 4096) -> Path:
        """No stream's blocks are in order."""
        blocks = [b""] * 3

        def put(data: bytes | bytearray) -> bytes:
            numbers = list(range(len(blocks), len(blocks) + -(-len(data) // step)))
            blocks.extend([b""] * len(numbers))
            Random(0).shuffle(numbers)
            for place, number in enumerate(numbers):
                blocks[number] = bytes(data[place * step : (place + 1) * step])
            return words(*numbers)

        directory = words(len(self.streams), *map(len, self.streams))
        directory += b"".join(map(put, self.streams))
        block_map = put(put(directory))
        blocks[0] = SIGNATURE + words(step, 1, len(blocks), len(directory), 0) + block_map
        path.write_bytes(b"".join(block.ljust(step, b"\0") for block in blocks))
        return path

    def _extra_at(self, which: int) -> int:
        (size,) = struct.unpack_from("<I", self.streams[DBI], 48)
        return len(self.streams[DBI]) - int(size) + 2 * which

    def extra(self, which: int) -> bytearray:
        (number,) = struct.unpack_from("<H", self.streams[DBI], self._extra_at(which))
        return self.streams[int(number)]

    def set_extra(self, which: int, data: bytes | bytearray) -> None:
        struct.pack_into("<H", self.streams[DBI], self._extra_at(which), len(self.streams))
        self.streams.append(bytearray(data))

    def first_module(self) -> tuple[bytes, bytes]:
        """Its symbols, and the tables after them."""
        number, size, _, tables_size = struct.unpack_from(
            "<H3I", self.streams[DBI], FIRST_MODULE + 34
        )
        stream = bytes(self.streams[number])
        return stream[:size], stream[size : size + tables_size]

    def set_first_module(self, symbols: bytes, tables: bytes) -> None:
        fields = (len(self.streams), len(symbols), 0, len(tables))
        struct.pack_into("<H3I", self.streams[DBI], FIRST_MODULE + 34, *fields)
        self.streams.append(bytearray(symbols + tables))
