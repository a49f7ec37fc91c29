"""What a running or crashing program sends: minidumps, crash records and reload messages."""

import struct
from collections.abc import Iterator

from test_minidumps import annotated
from walked_programs import registers

from support import minidump as dumps
from support.builder import Builder
from support.minidump import Fault, Minidump, Module, Thread, counted
from support.reload_peer import InPatch, address, items, numbers, plan, text

BASE, STACK = 0x400000, 0x7000000
DESCRIBE, APPLY = b"\2", b"\6"


def dump_of(arch: str, system: str, code: int, codeview: bytes) -> Minidump:
    state = registers(arch, BASE + 0x1010, STACK, STACK + 16)
    words = (BASE + 0x2010, 0, STACK + 32, BASE + 0x3010, 0, 0)
    stack = struct.pack(f"<{len(words)}{dumps.PROCESSORS[arch].word}", *words)
    threads = [Thread(1, state, STACK, stack, "main")]
    fault = Fault(1, code, 1, 0x10, (1, 0x10, 0xC000009C))
    return Minidump(arch, system, threads, [Module("/app/shop", BASE, 0x8000, codeview)], fault)


def minidump(builder: Builder) -> Iterator[bytes]:
    shop = builder.macho()
    yield dumps.crash_in(shop, "main", "main").to_bytes()
    yield annotated()
    pdb, elf = dumps.pdb_codeview(shop.uuid, 1, "shop.pdb"), dumps.elf_codeview(bytes(range(20)))
    yield dump_of("x86", "windows", 0xC0000005, pdb).to_bytes()
    yield dump_of("arm64_old", "ios", 1, pdb).to_bytes()
    yield dump_of("arm", "android", 11, elf).to_bytes()

    windows = dump_of("x86_64", "windows", 0xC0000006, pdb)
    windows.threads[0].stack = b""
    windows.streams = {
        dumps.MEMORY: counted([struct.pack("<Q", STACK) + windows.location(bytes(32))]),
        dumps.MEMORY_64: struct.pack("<4Q", 1, windows.place(bytes(32)), STACK + 32, 32),
        dumps.MISC: struct.pack("<6I", 24, 3, 77, dumps.TIME, 0, 0),
        dumps.ASSERTION: "count > 0".encode("utf-16-le").ljust(776, b"\0"),
    }
    yield windows.to_bytes()

    linux = dump_of("x86_64", "linux", 6, elf)
    linux.build = "Linux 6.1.0-18-amd64 #1 SMP x86_64"
    linux.streams = {
        dumps.BREAKPAD_INFO: struct.pack("<3I", 3, 2, 1),
        0x47670004: b"Name:\tshop\nPid:\t77\n",
        0x47670005: b'DISTRIB_ID=Debian\nDISTRIB_RELEASE=12\nPRETTY_NAME="Debian 12"\n',
        0x464C0001: b'{"release":"shop@1.4","tags":{"cart":"7"},"breadcrumbs":[{"message":"pay"}]}',
        0x53790001: struct.pack("<4I", 1, 1, 1, 4)
        + struct.pack("<3I4x", 1, 0, 1)
        + struct.pack("<QII", BASE + 0x1010, 0, 4)
        + b"main",
    }
    yield linux.to_bytes()


def chunk(kind: int, *fields: int | str | bytes) -> bytes:
    """docs/record-format.md gives the fields."""

    def encoded(field: int | str | bytes) -> bytes:
        if isinstance(field, str):
            return numbers(len(field)) + field.encode()
        return field if isinstance(field, bytes) else numbers(field)

    body = b"".join(map(encoded, fields))
    return struct.pack("<II", kind, len(body)) + body


def crash_record(builder: Builder) -> Iterator[bytes]:
    shop = builder.macho()
    pc = BASE + shop.offset("main") + 4
    facts = ((0, "cart"), (1, "id"), (2, "app_name"), (2, "app_version"), (3, "model"), (4, "name"))
    rest = (
        chunk(2, 7, "main", 3, 3, pc, 0, pc, 1, 0x9010, 0, 40, 2, 1, 2, "pc", pc, "sp", STACK),
        chunk(2, 0, "", 12, 1, pc, 0, 0, 0, 0, 0),
        chunk(3, BASE, shop.text_size, shop.text_address, shop.uuid.bytes, "", "/Shop", 0, 1),
        chunk(3, 0x9000, 0x1000, 0, bytes(range(16)), "0123456789abcdef0123", "/libc.so", 0, 2),
        *(chunk(4, group, 0, key, "Shop", 0) for group, key in facts),
        chunk(4, 0, 1, "occurrences", "", 3) + chunk(4, 2, 2, "in_foreground", "", 1),
        chunk(5, 1_700_000_000_000, "ui", "pay", "info") + chunk(7),
        chunk(6, 0x9010, 0x9000, "_ZN4Cart3payEv"),
    )
    for kind in range(1, 7):
        what = ("NSRangeException", "index 3 beyond bounds", 11, 1, "SIGSEGV", "SEGV_MAPERR")
        when = (1_700_000_000_000, 500, 77, 10, 1 + kind % 2)
        event = chunk(1, bytes(range(32)), kind, 9, *when, *what, 0x10, 1, 1, 0x10, 2000)
        yield b"\x89FLREC\r\n\1\0\0\0" + event + b"".join(rest)


def reload_protocol(_: Builder) -> Iterator[bytes]:
    full = plan(
        library=b"patch",
        library_path="/patch.so",
        images=[(bytes(16), BASE)],
        sources=["price.c"],
        bindings=[(InPatch(8), BASE, 0)],
        initialisers=[InPatch(16)],
        redirects=[(BASE, 32, InPatch(64), "price")],
        replacements=[(BASE, InPatch(64), 1)],
    )
    fact = numbers(6, 8, 16) + b"Account\0name\0name\0setName:\0"
    task = numbers(0) + text("facts") + address(InPatch(8)) + text(fact)
    yield APPLY + full.removesuffix(items(())) + items([task])
    image = text("/shop") + bytes(16) + numbers(BASE, 0x8000, 0, 1)
    yield DESCRIBE + numbers(77, 5, 2, 4096, 2, 0) + items([image])
    yield b"\0FLRL\1\0\0\0" + bytes(16) + struct.pack("<II", 2, 0) + bytes(32)


SEEDS = {maker.__name__: maker for maker in (minidump, crash_record, reload_protocol)}
