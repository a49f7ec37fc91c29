"""What builds and operators write."""

import gzip
import json
import struct
from collections.abc import Iterator

from test_settings import SYMBOLICATOR_CONFIG
from test_xcode_logs import activity_log, compile_step, step

from support.builder import Builder

SOURCES = """\
data: /shop.pdb/1AAD9D9E2B50454FA5F20DD5E95C154C1/shop.pdb
store: debuginfod+https://shop.example/buildid
role: web,worker
public_url: https://shop.example/
allowed_networks: 10.1.0.0/16, fd00::/8
upload_max_bytes: 1.5 GiB
sources:
  - {id: a, type: s3, bucket: b, region: [c, "https://shop.example"], access_key: d, secret_key: e}
  - {id: b, type: gcs, bucket: b, bearer_token: c, layout: {type: ssqp, casing: lowercase}}
  - {id: c, type: sentry, url: "https://shop.example/files/dsyms/", token: d}
  - id: d
    type: http
    url: https://a:b@shop.example/c?d
    headers: {A: b}
    filters: {filetypes: [pdb], path_patterns: ["/usr/**"]}
"""


def settings(_: Builder) -> Iterator[bytes]:
    yield SYMBOLICATOR_CONFIG.format(cache="/shop").replace("${BODY_LIMIT}", "5MB").encode()
    yield SOURCES.encode()
    yield SOURCES.partition("sources:")[0].encode()
    yield SOURCES.replace("role: web,worker\n", "").encode()


def build_commands(_: Builder) -> Iterator[bytes]:
    swift = ("/usr/bin/swiftc", "-module-name", "Shop", "-c", "A.swift")
    steps = (
        compile_step("/shop/my app", "é.m", "-x", "objective-c", "-include", "a.h", "@flags"),
        step("SwiftDriver", "/shop", "builtin-SwiftDriver", "--", *swift, "-filelist", "list"),
        step("CompileXIB", "/shop", "/usr/bin/ibtool", "--compile", "a.nib", "a.xib"),
        step("Ld", "/shop", "/usr/bin/clang", "a.o", "-o", "Shop"),
        step("CodeSign", "/shop", "/usr/bin/codesign", "--sign", "-", "Shop.app"),
    )
    response = b'\0-I \'a b\' -DA="\\"" \\\n-MF a.d\n#include <a.h>\n'
    yield from (each.encode() + response for each in steps)
    yield gzip.decompress(activity_log(*steps[:2])) + response
    entries = [
        {"directory": ".", "file": "a.c", "command": "ccache g++-12 -c a.c -o a.o @flags"},
        {"directory": "/shop", "arguments": swift},
    ]
    yield json.dumps(entries).encode() + response
    yield f"client:\n  name: basic\n    args: {json.dumps(swift)}\n".encode()
    yield b"a.o: a\\ b.c \\\n $$a.h\n"
    path = struct.pack("<I4sI", 8, b"a.o", 0xFFFFFFFF)
    yield b"# ninjadeps\n\4\0\0\0" + path + struct.pack("<IIQI", 1 << 31 | 16, 0, 0, 0)


SEEDS = {"settings": settings, "build_commands": build_commands}
