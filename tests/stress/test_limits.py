"""Input past a stated limit is refused, with its cause, within caps on memory and processor time.

A sanitizer cannot run under such a cap, so `make test-limits` runs these on the optimised build.
"""

import json
import resource
import struct
import time
import zipfile
import zlib
from uuid import UUID

import pytest
from excess import (
    GIB,
    MIB,
    Sparse,
    breakpad_calls_inlined,
    calls_inlined,
    database_using,
    dump_of_one_name_repeated,
    dump_of_threads,
    elf_with_packed_info,
    gzip_bomb,
    listed,
    macho,
    nested_zip,
    request_of,
    root_with_attributes,
    sectioned_map,
    shared_cache,
    source_map,
    zip_bomb,
    zip_of,
    zlib_bomb,
)

from support.inbox import Inbox, envelope, named_crash
from support.server import MULTIPART, multipart
from support.source_mocks import Reply, Site, redirect

SECONDS = 5
# The cap counts what is reserved, and simdjson reserves this much for each byte of a document.
JSON_FACTOR = 15

STACK = "Thread 0:\n0 a 0x1\n"
TREE = "Analysis of sampling Shop (pid 42) every 1 millisecond\nCall graph:\n    9 Thread_1\n"
CALL = "    + 1 ???  (in Shop)  [0x1]\n"
RECORD = b"\x89FLREC\r\n\1\0\0\0" + struct.pack("<II", 1, 64) + bytes(32) + b"\1" + bytes(31)
UNREAL = b"CR1" + bytes(12)
BUNDLE = b"SYSB\2\0\0\0"
MAPPING = "shop.Cart -> a:\n    1:1:void pay():7:7 -> a\n"
MACHO = macho()

REPORT = "symbolicate input"
ZIP_OF_REPORTS = "symbolicate input.zip"
ZIP_OF_SYMBOLS = "symbols add input.zip"
SOURCE_MAP = "symbols add input.js.map"
JAVA = "symbolicate stack -s input.txt"
SOURCES = "symbolicate stack --sources input.yml"
DEBUG_FILE = "index -o out input"
CACHE = "symbols add dyld_shared_cache_arm64"
COMMANDS = "compile-commands --into out a.c -p input.json"

# The limit: the command line, what makes the file that it names last, and the cause.
OF_THE_COMMAND = {
    "a file of reports": (REPORT, lambda: Sparse(STACK.encode(), 100 * GIB), "256 MiB"),
    "frames": (REPORT, lambda: "Last Exception Backtrace:\n(" + "0x1 " * 20_000_000, "2,097,152"),
    "frames in JSON": (
        REPORT,
        lambda: request_of(frames=2_200_000),
        "2,097,152",
    ),
    "threads": (REPORT, lambda: STACK * 5_000_000, "2,097,152"),
    "images": (REPORT, lambda: STACK + "0x1 - 0x2 a\n" * 2_000_000, "131,072"),
    "an image's path": (REPORT, lambda: STACK + "0x1 - 0x2 /" + "a" * 10 * MIB, "4,096"),
    "nesting of JSON": (REPORT, lambda: '{"a":' + "[" * 50 * MIB, "nested deeper"),
    "calls in a tree": (REPORT, lambda: TREE + CALL * 3_000_000, "1,048,576"),
    "a minidump's streams": (
        REPORT,
        lambda: struct.pack("<4sIII16x", b"MDMP", 0xA793, 2**32 - 1, 32),
        "65,536",
    ),
    "a minidump's threads": (REPORT, lambda: dump_of_threads(1_000_000), "32,768"),
    "a minidump's text": (REPORT, lambda: dump_of_one_name_repeated(30_000), "16 MiB"),
    "a record": (REPORT, lambda: Sparse(RECORD, 200 * MIB), "64 MB"),
    "a record's chunks": (REPORT, lambda: RECORD + struct.pack("<II", 2, 0) * 7_000_000, "100000"),
    "an Unreal archive": (REPORT, lambda: zlib_bomb(UNREAL), f"limit of {256 * MIB}"),
    "an Unreal archive's files": (
        REPORT,
        lambda: zlib.compress(UNREAL + struct.pack("<I", 2**32 - 1) + bytes(MIB)),
        "limit of 256",
    ),
    "a zipped report": (ZIP_OF_REPORTS, lambda: zip_bomb("a.crash", STACK.encode()), "256 MiB"),
    "reports in zips": (
        ZIP_OF_REPORTS,
        lambda: zip_of(dict.fromkeys(map("{}.zip".format, range(9)), zip_bomb("a.crash", b"{"))),
        f"limit of {GIB}",
    ),
    "zips around reports": (ZIP_OF_REPORTS, lambda: nested_zip(100), "3 deep"),
    "zips around symbols": (ZIP_OF_SYMBOLS, lambda: nested_zip(100), "3 deep"),
    "zipped symbols": (ZIP_OF_SYMBOLS, lambda: zip_bomb("lib", MACHO), "more than the limit"),
    "a source bundle's files": (
        ZIP_OF_SYMBOLS,
        lambda: BUNDLE + zip_of(dict.fromkeys(map(str, range(200_001)), b"")),
        "200000",
    ),
    "a source bundle's manifest": (
        ZIP_OF_SYMBOLS,
        lambda: BUNDLE + zip_bomb("manifest.json", b"{"),
        "64 MiB",
    ),
    "a packed section": (DEBUG_FILE, lambda: elf_with_packed_info(40 * GIB), "32 GiB"),
    "a cache's images": (CACHE, lambda: shared_cache(images=2**31), "65,536"),
    "a cache's parts": (CACHE, lambda: shared_cache(sub_caches=2**31), "1,024"),
    "a source map": (SOURCE_MAP, lambda: Sparse(source_map().encode(), 100 * GIB), "1024 MiB"),
    "a map's segments": (SOURCE_MAP, lambda: source_map(mappings="A," * 2**26), "67108864"),
    "a map's sources": (SOURCE_MAP, lambda: source_map(listed('""', 5_000_000)), "1048576"),
    "a map's sections": (SOURCE_MAP, lambda: sectioned_map(2000), "32 deep"),
    "a mapping": (JAVA, lambda: Sparse(MAPPING.encode() * 9999, 100 * GIB), "2047 MiB"),
    "a mapping's classes": (JAVA, lambda: MAPPING + "a -> b:\n" * 10_000_000, "4194304"),
    "a settings file": (SOURCES, lambda: Sparse(b"sources:", 100 * GIB), "1 MiB"),
    "nesting of settings": (SOURCES, lambda: "sources: " + "[" * 500_000 + "]" * 500_000, "nested"),
    "aliases in settings": (
        SOURCES,
        lambda: "- &0 a\n" + "".join(f"- &{n + 1} {listed(f'*{n}', 9)}\n" for n in range(20)),
        "aliases",
    ),
    "anchors in settings": (
        SOURCES,
        lambda: "".join(f"- &{number:x}\n" for number in range(110_000)),
        "limit of 1000",
    ),
    "sources": (
        SOURCES,
        lambda: "sources: " + listed("{id: a, type: filesystem, path: .}", 20_000),
        "limit of 100",
    ),
    "a source's field": (
        SOURCES,
        lambda: json.dumps({"sources": [{"id": "a" * 900_000, "type": "filesystem", "path": "."}]}),
        "16 KiB",
    ),
    "a build's database": (COMMANDS, lambda: Sparse(b"[", 100 * GIB), "1024 MiB"),
    "response files": (COMMANDS, lambda: database_using("endless"), "16 deep"),
}

# These cost only the part of the file that is past them.
IN_A_DEBUG_FILE = {
    "nesting of entries": (lambda: calls_inlined(200_000), "1 damaged DWARF unit"),
    "attributes": (lambda: root_with_attributes(20_000_000), "1 damaged DWARF unit"),
    "nesting in Breakpad": (lambda: breakpad_calls_inlined(1_000_000), "damaged"),
}


def caps(json_size=0):
    return {resource.RLIMIT_DATA: GIB + JSON_FACTOR * json_size, resource.RLIMIT_CPU: SECONDS}


@pytest.mark.parametrize(("line", "make", "cause"), OF_THE_COMMAND.values(), ids=OF_THE_COMMAND)
def test_the_command_refuses(faultline, line, make, cause):
    others = {"stack": "a.b: c\n\tat a.a(SourceFile:1)\n", "a.c": "", "endless": "@endless " * 9}
    for name, text in others.items():
        (faultline.home / name).write_text(text)
    path = faultline.home / line.split()[-1]
    contents = make()
    with path.open("wb") as file:
        if isinstance(contents, Sparse):
            file.write(contents.start)
            file.truncate(contents.size)
        else:
            file.write(contents.encode() if isinstance(contents, str) else contents)
    is_json = isinstance(contents, str) and contents.startswith("{")
    result = faultline(*line.split(), status=None, limits=caps(len(contents) if is_json else 0))
    path.unlink()
    assert cause in result.stderr
    # A stack is still printed when its mapping is refused.
    assert result.status == 0 if line == JAVA else result.status in (1, 2)


@pytest.mark.parametrize(("make", "warning"), IN_A_DEBUG_FILE.values(), ids=IN_A_DEBUG_FILE)
def test_the_command_leaves_out(faultline, make, warning):
    (faultline.home / "input").write_bytes(make())
    assert warning in faultline(*DEBUG_FILE.split(), limits=caps()).stderr


def form(*parts):
    return {"body": multipart(parts), "headers": MULTIPART}


def text(body):
    return {"body": body.encode(), "headers": {"Content-Type": "application/json"}}


def declared(size):
    return {"headers": {"Content-Length": str(size)}}


ENVELOPE = "/api/1/envelope/?sentry_key=KEY"
DUMP = "/api/1/minidump/?sentry_key=KEY"
FILES = "/api/v1/projects/1/reports"
UPLOAD = "/api/v1/symbols"
CHUNKS = "/api/0/organizations/o/chunk-upload/"
ASSEMBLE = "/api/0/projects/o/p/files/difs/assemble/"
MODULE = f'{{"type":"macho","debug_id":"{UUID(int=1)}","image_addr":1}}'
MAPPED = f'{{"type":"proguard","uuid":"{UUID(int=1)}"}}'
SHA1 = "1" * 40

# The limit: the route, what makes the request, its status, and the cause.
OF_THE_SERVER = {
    "a request": ("/symbolicate", lambda: declared(100 * GIB), 413, f"{55 * MIB}"),
    "a request's frames": (
        "/symbolicate",
        lambda: text(request_of(frames=2_000_000)),
        422,
        "524288",
    ),
    "a request's modules": (
        "/symbolicate",
        lambda: text(request_of(modules=listed(MODULE, 500_000))),
        422,
        "131,072",
    ),
    "a request's nesting": (
        "/symbolicate",
        lambda: text("[" * 20 * MIB + "]" * 20 * MIB),
        400,
        "deep",
    ),
    "a request's mappings": (
        "/symbolicate-jvm",
        lambda: text(request_of(modules=listed(MAPPED, 500_000))),
        422,
        "limit of 64",
    ),
    "a crash file": ("/applecrashreport", lambda: declared(100 * GIB), 413, f"{250 * MIB}"),
    "a form's parts": ("/applecrashreport", lambda: form(*[("a", b"a")] * 2000), 413, "256 parts"),
    "a JSON part": (
        "/applecrashreport",
        lambda: form(("apple_crash_report", STACK.encode()), ("sources", bytes(9 * MIB))),
        413,
        "1 MiB",
    ),
    "an envelope": (ENVELOPE, lambda: declared(100 * GIB), 413, f"{50 * MIB}"),
    "an envelope, unpacked": (
        ENVELOPE,
        lambda: {"body": gzip_bomb(b"{}\n"), "headers": {"Content-Encoding": "gzip"}},
        413,
        f"{50 * MIB}",
    ),
    "an envelope's items": (
        ENVELOPE,
        lambda: text("{}\n" + '{"type":"log"}\n{}\n' * 2_000_000),
        400,
        "1000 items",
    ),
    "an envelope's header": (
        ENVELOPE,
        lambda: text(json.dumps({"a": "a" * 40 * MIB})),
        400,
        "65536",
    ),
    "an event": (ENVELOPE, lambda: {"body": envelope([("event", bytes(40 * MIB))])}, 413, "16 MiB"),
    "a dump's parts": (DUMP, lambda: form(*[("a", b"a")] * 2000), 400, "512 parts"),
    "reports in a file": (
        FILES,
        lambda: text(json.dumps({"crashDiagnostics": [{}] * 5_000_000})),
        413,
        "limit of 10000",
    ),
    "a file, unpacked": (FILES, lambda: {"body": zip_bomb("a.crash", b"{")}, 400, f"{250 * MIB}"),
    "zips around a file": (FILES, lambda: {"body": nested_zip(100)}, 400, "3 deep"),
    "an upload": (UPLOAD, lambda: declared(100 * GIB), 413, f"{16 * GIB}"),
    "an upload, unzipped": (UPLOAD, lambda: {"body": zip_bomb("lib", MACHO)}, 422, "the limit"),
    "an upload, gunzipped": (UPLOAD, lambda: {"body": gzip_bomb(MACHO)[:MIB]}, 422, "the limit"),
    "an upload's files": (UPLOAD, lambda: form(*[("file", "a", b"a")] * 1500), 413, "1000 files"),
    "ids in a query": (
        f"{UPLOAD}/query",
        lambda: text(json.dumps({"debug_ids": [UUID(int=1).hex] * 20_000})),
        422,
        "1000",
    ),
    "a chunk": (CHUNKS, lambda: form(("file", SHA1, bytes(30 * MIB))), 413, "8 MiB"),
    "chunks": (CHUNKS, lambda: form(*[("file", SHA1, b"a")] * 500), 413, "64 chunks"),
    "a chunk, unpacked": (
        CHUNKS,
        lambda: form(("file_gzip", SHA1, gzip_bomb()[:MIB])),
        400,
        "the limit",
    ),
    "files to assemble": (
        ASSEMBLE,
        lambda: text(json.dumps({f"{n:040}": {"chunks": [SHA1]} for n in range(20_001)})),
        400,
        "20000",
    ),
    "another body": ("/api/v1/projects", lambda: declared(100 * GIB), 413, "larger than the limit"),
    "headers": ("/symbolicate", lambda: {"headers": {"Note": "a" * 200_000}}, 431, ""),
}


@pytest.fixture
def start_capped(serve, no_outside_world):
    def start(**config):
        server = serve("--threads", 2, config=config)
        for kind, cap in caps().items():
            resource.prlimit(server.process.pid, kind, (cap, resource.RLIM_INFINITY))
        return server

    return start


@pytest.mark.parametrize(
    ("route", "make", "status", "cause"), OF_THE_SERVER.values(), ids=OF_THE_SERVER
)
def test_the_server_refuses_and_goes_on(start_capped, route, make, status, cause):
    server = start_capped()
    inbox = Inbox(server)
    route = route.replace("KEY", inbox.key)
    assert cause in server.post(route, **make(), token=server.token, status=status).text
    assert inbox.backlog() == 0
    assert not inbox.events()


# The limit: what makes a source's reply, and the cause.
OF_A_DOWNLOAD = {
    "its size": (lambda: Reply(body=MACHO, **declared(100 * GIB)), f"{15 * GIB}"),
    "gzip": (lambda: gzip_bomb(MACHO)[:MIB], f"{256 * MIB}"),
    "zlib": (lambda: zlib_bomb(MACHO)[:MIB], f"{256 * MIB}"),
    "a zip": (lambda: zip_bomb("lib", MACHO), "limit of"),
    "its encoding": (
        lambda: Reply(body=gzip_bomb(MACHO)[:MIB], headers={"Content-Encoding": "gzip"}),
        f"{256 * MIB}",
    ),
    "redirects": (lambda: redirect("/again"), "10 redirects"),
}


@pytest.mark.parametrize(("make", "cause"), OF_A_DOWNLOAD.values(), ids=OF_A_DOWNLOAD)
def test_a_download_is_refused(start_capped, make, cause):
    request = json.loads(request_of(1, f"[{MODULE}]")) | {"options": {"dif_candidates": True}}
    with Site(otherwise=make()) as site:
        answer = start_capped(sources=[site.source()]).post("/symbolicate", json_body=request)
    assert cause in answer.text


def test_a_flood_of_envelopes_is_refused(start_capped):
    inbox = Inbox(start_capped(max_envelopes_per_minute=1))
    body = envelope([("event", json.dumps(named_crash("pay")).encode())])
    inbox.post_envelope(body)
    for _ in range(2000):
        inbox.post_envelope(body, status=429)
    assert inbox.counts() == [("pay", 1)]


def test_a_flood_of_passwords_is_refused(start_capped):
    """Hashing them all would pass the cap on time."""
    server = start_capped()
    guess = {"name": "admin", "password": "a wrong guess"}
    for status in [401] * 5 + [429] * 2000:
        server.post("/api/v1/session", json_body=guess, status=status)


def test_a_sessions_attributes_are_searched_once(start_capped):
    inbox = Inbox(start_capped())
    buckets = listed(json.dumps({"started": time.time(), "exited": 1}), 10_000)
    attributes = '"a":0,' * 100_000 + '"release":"1.0"'
    sessions = f'{{"attrs":{{{attributes}}},"aggregates":{buckets}}}'
    for _ in range(5):
        inbox.post_envelope(envelope([("sessions", sessions.encode())]))
    inbox.settle()
    assert inbox.get("overview")["health"]["sessions"] == 50_000


def test_a_bundles_entries_cannot_multiply_its_bytes(faultline):
    entry = '"a.js":{"type":"minified_source","url":"~/a.js"}'
    manifest = f'{{"files":{{{",".join([entry] * 20_000)}}}}}'
    members = {"manifest.json": manifest.encode(), "a.js": b" " * 20 * MIB}
    (faultline.home / "input.zip").write_bytes(BUNDLE + zip_of(members, zipfile.ZIP_DEFLATED))
    assert "input.zip" in faultline(*ZIP_OF_SYMBOLS.split(), status=1, limits=caps()).stderr
