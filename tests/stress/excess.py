"""Makes inputs that are far larger than what it costs to make them."""

import io
import json
import struct
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass

from support.dwarf_writer import Scope, Unit, dwarf_sections
from support.elf_writer import COMPRESSED, PROGBITS, elf, section
from support.macho_writer import MachO
from support.minidump import THREAD_NAMES, THREADS, Minidump, Thread, counted

MIB = 1 << 20
GIB = 1 << 30
CODE = range(0x100001000, 0x100001004)


@dataclass(frozen=True)
class Sparse:
    """A file that goes on with zeros, which take no room on disk."""

    start: bytes
    size: int


def listed(item: str, count: int) -> str:
    return f"[{','.join([item] * count)}]"


def request_of(frames: int = 0, modules: str = "[]") -> str:
    stack = listed('{"instruction_addr":1}', frames)
    return f'{{"stacktraces":[{{"frames":{stack}}}],"modules":{modules}}}'


def deflated_run(start: bytes, byte: bytes, mebibytes: int) -> bytes:
    """One packed mebibyte is repeated, which a full flush allows."""
    packer = zlib.compressobj(wbits=-15)
    head = packer.compress(start) + packer.flush(zlib.Z_FULL_FLUSH)
    block = packer.compress(byte * MIB) + packer.flush(zlib.Z_FULL_FLUSH)
    return head + block * mebibytes + packer.flush()


def gzip_bomb(start: bytes = b"") -> bytes:
    """Unpacks to 20 GiB. Its checksum is wrong, which nothing should read far enough to see."""
    return b"\x1f\x8b\x08" + bytes(7) + deflated_run(start, b" ", 20 << 10) + bytes(8)


def zlib_bomb(start: bytes) -> bytes:
    return b"\x78\x9c" + deflated_run(start, b"\0", 20 << 10) + bytes(4)


def zip_of(members: Mapping[str, bytes], method: int = zipfile.ZIP_STORED) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return file.getvalue()


def zip_bomb(name: str, start: bytes, mebibytes: int = 4000) -> bytes:
    """Its one file is stored already deflated, and the headers are then made to say so."""
    packed = deflated_run(start, b" ", mebibytes)
    archive = bytearray(zip_of({name: packed}))
    for method_at in (8, archive.rindex(b"PK\1\2") + 10):
        struct.pack_into("<H", archive, method_at, zipfile.ZIP_DEFLATED)
        struct.pack_into("<I", archive, method_at + 14, len(start) + mebibytes * MIB)
    return bytes(archive)


def nested_zip(depth: int) -> bytes:
    return zip_of({"inner.zip": nested_zip(depth - 1)} if depth else {"note": b""})


def dump_of_threads(count: int) -> bytes:
    return Minidump(streams={THREADS: counted([bytes(48)] * count)}).to_bytes()


def dump_of_one_name_repeated(count: int) -> bytes:
    dump = Minidump(threads=[Thread(number, {}) for number in range(count)])
    name = dump.string("x" * 60_000)
    dump.streams[THREAD_NAMES] = counted([struct.pack("<IQ", n, name) for n in range(count)])
    return dump.to_bytes()


def source_map(sources: str = '["a.js"]', mappings: str = "AAAA") -> str:
    return f'{{"version":3,"names":[],"sources":{sources},"mappings":"{mappings}"}}'


def sectioned_map(depth: int) -> str:
    opening = '{"version":3,"sections":[{"offset":{"line":0,"column":0},"map":'
    return opening * depth + source_map() + "}]}" * depth


def database_using(response_file: str) -> str:
    command = f"cc -c a.c @{response_file}"
    return json.dumps([{"directory": ".", "file": "a.c", "command": command}])


def macho(**dwarf: bytes) -> bytes:
    return b"".join(MachO(CODE, dwarf=dwarf).pieces())


def calls_inlined(depth: int) -> bytes:
    calls: list[Scope] = []
    for _ in range(depth):
        calls = [Scope("pay", [CODE], calls)]
    return macho(**dwarf_sections([Unit("a.c", calls)]))


def root_with_attributes(count: int) -> bytes:
    sections = dwarf_sections([Unit("a.c", [Scope("pay", [CODE])])])
    table, external = sections["abbrev"], b"\x3f\x19"
    return macho(**sections | {"abbrev": table[:3] + external * count + table[3:]})


def breakpad_calls_inlined(depth: int) -> bytes:
    start = f"MODULE Linux x86 {'1' * 33} a\nFILE 0 a.c\nINLINE_ORIGIN 0 pay\nFUNC 0 4 0 main\n"
    return (start + "".join(f"INLINE {level} 1 0 0 0 4\n" for level in range(depth))).encode()


def elf_with_packed_info(size: int) -> bytes:
    names = b"\0.debug_info\0"
    packed = struct.pack("<I4xQQ", 1, size, 1) + zlib_bomb(b"")
    info = section(PROGBITS, len(packed), len(names), name=1, flags=COMPRESSED)
    return elf(names, info, data=packed)


def shared_cache(images: int = 1, sub_caches: int = 0) -> Sparse:
    header = bytearray(b"dyld_v1   arm64\0".ljust(0x200, b"\0"))
    for offset, count in ((0x10, 0), (0x188, sub_caches), (0x1C0, images)):
        struct.pack_into("<II", header, offset, len(header), count)
    return Sparse(bytes(header), 100 * GIB)
