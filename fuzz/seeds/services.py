"""Requests to the server, the answers of other services, and the smallest formats."""

import bz2
import gzip
import json
import lzma
import struct
import zlib
from collections.abc import Iterator

from test_objc import PROPERTIES, PROPERTY_USERS
from test_swift_macho import SOURCE

from seeds.binaries import parts
from seeds.containers import REPORT, ZSTD
from support.builder import Builder
from support.reload_peer import numbers

HEADERS = (
    "/api/1/envelope/\nX-Sentry-Auth=Sentry sentry_version=7, sentry_key=k\nHost=[::1]:80",
    "/api/1/envelope\ndsn=https://k:s@shop.example/1\nOrigin=https://shop.example\nHost=localhost",
    "/proxy/a/b/c\nX-Forwarded-For=192.0.2.1, 2001:db8::1\nSec-Fetch-Site=none\nsentry_key=k",
    f"/\nq=cart\ntag=a:b\nperiod=24h\nlimit=5\nfailed=true\nafter=17-{'ab' * 16}\nrelease=1.0",
)
BODIES = (
    ("gzip", gzip.compress(lzma.compress(REPORT), mtime=0)),
    ("deflate", zlib.compress(REPORT * 4000)),
    ("zstd", ZSTD + REPORT),
    ("br", b"\x0b\x00\x80a\x03"),
    ("identity", bz2.compress(REPORT)),
)


def http(_: Builder) -> Iterator[bytes]:
    yield from (head.encode() for head in HEADERS)
    for head, (encoding, body) in zip((*HEADERS, "/"), BODIES, strict=True):
        yield parts(f"{head}\nContent-Encoding={encoding}".encode(), body)


def small_formats(_: Builder) -> Iterator[bytes]:
    listed = [{"id": 7, "symbolType": "macho", "data": {"type": "dbg"}}, {"id": "8"}]
    in_the_targets_order: tuple[str | bytes, ...] = (
        b"FLQ\1\1\0" + bytes(16) + numbers(1, 1_700_000_000_000, 1) + b"a\2{}",
        json.dumps(listed),
        "<Error><Code>AccessDenied</Code></Error>",
        "10.1.0.0/16, 192.168.0.7, fd00::/8",
        "https://key:secret@shop.example:8/prefix/1/?a",
        "2.5\n60:error;session:key, 7::organization",
        b"FLPAST\1" + numbers(1, 9, *range(7)) + b"SIGSEGV\0Shop\0pay\0\0" + b"1.0\0id\0",
        'r^{Cart="a"i[4(?=qf)]}24@0:8@"NSString"16@?<v@?>',
        f"@interface Account : Base {{ int n; }}{PROPERTIES}@end\n"
        f"@implementation Account{PROPERTY_USERS}@end",
        SOURCE + '/* a /* b */ */ let a = #"\\#(b)"# +\n"""\n\\(c("d"))\n""" // e',
        struct.pack("<7I32x2I2Q", 1 << 31, 84, 1, 2, 0, 2405, 2, 1, 2, 1, 8),
    )
    for number, contents in enumerate(in_the_targets_order):
        yield bytes([number]) + (contents.encode() if isinstance(contents, str) else contents)


SEEDS = {maker.__name__: maker for maker in (http, small_formats)}
