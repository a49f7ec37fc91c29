"""Damage to the embedded event store, and rows as ClickHouse would give them."""

import struct
from collections.abc import Iterator

from seeds.binaries import parts
from support.builder import Builder

OPERATIONS, FILTERS, EXPORT = 12, 5, 255
COLUMN, MEMBERS, NAME, ROW_COUNT = range(4)
COLUMN_COUNT, SESSION_BLOCK, FIRST_VALUE = 20, 32, 3


def damage(kind: int, row: int, offset: int, contents: bytes) -> bytes:
    return bytes([kind, row, offset, len(contents)]) + contents


def sqlite_events(_: Builder) -> Iterator[bytes]:
    for choice in (*range(OPERATIONS * FILTERS), EXPORT):
        yield bytes([choice])
    for choice in (*range(OPERATIONS), EXPORT):
        for column in range(COLUMN_COUNT):
            yield bytes([choice]) + b"".join(
                damage(COLUMN, block + column, FIRST_VALUE, b"\2") for block in (0, SESSION_BLOCK)
            )
        yield bytes([choice]) + damage(MEMBERS, 10, 0, b"\x81\1") + damage(NAME, 4, 1, b"\n")
        yield bytes([choice]) + damage(ROW_COUNT, 1, 3, b"")


def words(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}Q", *numbers)


def texts(count: int) -> bytes:
    return b"\4Shop" * count


def clickhouse_rows(_: Builder) -> Iterator[bytes]:
    event_id = b"\2".ljust(16, b"\0")
    key = words(1) + event_id + words(5)
    listed = key + words(4, 1, 7) + texts(10)
    image = event_id + texts(2) + b"\1"
    writing = (words(1 << 40, 3), key + words(5), key + words(1, 5, 4) + texts(1))
    usage = words(1 << 30, 2, 0, 1 << 29)
    in_the_operations_order = (
        writing,
        writing,
        (words(9), bytes(32), usage, bytes(32), words(5, 6), words(1, 2, 3, 4), words(9)),
        (words(2), event_id, words(1)),
        (words(7, 1, 2, 3),),
        (words(0, 1, 9), words(1, 2, 9)),
        (words(0, 1, 9), words(3)),
        (b"\5" + texts(2) + words(3),),
        ((texts(1) + words(4, 3, 2, 1)) * 2,),
        (key * 2, listed, key),
        (
            listed + texts(2) + b"\1" + texts(2) + b"\1" + image,
            key + b"\0\0\0\0\4Shop\0" + words(0),
        ),
        (image + texts(1) + words(2, 5), key, listed + texts(1)),
    )
    for choice in range(OPERATIONS * FILTERS):
        yield bytes([choice]) + parts(*in_the_operations_order[choice % OPERATIONS])


SEEDS = {maker.__name__: maker for maker in (sqlite_events, clickhouse_rows)}
