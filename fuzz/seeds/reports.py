"""Reports in every form that is not binary, and what the server is sent."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import crash_forms
import minified
import sampled_forms
import served
import shop as android
import test_grouping
import test_java_stacks
import test_kscrash
import test_metrickit
import test_pasted_stacks
import test_served_requests
import test_system_logs
import test_unreal
from bundles import source_bundle
from shop_crash import shop_crash
from test_sent_minidumps import packed

from support.builder import FIXTURES, Builder
from support.folders import CHECKOUT
from support.inbox import named_crash, native_crash
from support.server import MULTIPART, multipart

SCRIPT_CALLS = (("p", 1, 65), ("e", 1, 38), ("C", 1, 120), ("c", 1, 150))
SCRIPT_FRAMES = [
    {"function": name, "abs_path": minified.URL, "lineno": line, "colno": column}
    for name, line, column in SCRIPT_CALLS
]
SCRIPT_ERROR = {"type": "RangeError", "value": "no price", "stacktrace": {"frames": SCRIPT_FRAMES}}
SCRIPT_EVENT = {"platform": "javascript", "exception": {"values": [SCRIPT_ERROR]}}
LISTED_IMAGES = [
    {"type": kind, "debug_id": android.UUID, "code_file": minified.URL}
    for kind in ("sourcemap", "jvm")
]
MIXED_FRAMES = [
    test_served_requests.EVERY_FIELD | {"addr_mode": f"rel:{android.UUID}"},
    {"platform": "java", "context_line": "a", "pre_context": ["b"], **android.FRAMES[1]},
    {"platform": "javascript", **SCRIPT_FRAMES[0]},
]
MIXED_EVENT = {
    "exception": [{"type": "Error", "stacktrace": {"frames": MIXED_FRAMES}}],
    "debug_meta": {"images": LISTED_IMAGES},
}
SURROUNDINGS = {
    "timestamp": "2024-03-01T10:00:00.25+01:00",
    "user": {"id": 7, "email": "a@shop.example"},
    "tags": [["screen", "cart"]],
    "extra": {"items": [1, {"price": 2.5}]},
    "fingerprint": ["{{ default }}", 3],
    "breadcrumbs": {"values": [{"timestamp": 1709287200.5, "message": "paid", "data": {"a": 1}}]},
}


def write_symbols(builder: Builder, folder: Path) -> None:
    """What the seeds' frames resolve through."""
    image = builder.macho()
    # A target that is running has the old files mapped, so they must not be written over.
    shutil.rmtree(folder, ignore_errors=True)
    minified.Bundle.make(folder)
    shutil.copy(image.dwarf, folder)
    (folder / "mapping.txt").write_text(android.MAPPING)
    sources = {str(path): path.read_text() for path in (FIXTURES / "shop").glob("*.[chm]")}
    (folder / "Shop.src.zip").write_bytes(source_bundle(image.uuid, sources))


def _is_json(text: str) -> bool:
    return text.startswith("{") and text.rstrip().endswith(("}", "cut"))


def _forms(builder: Builder) -> list[str]:
    crash = shop_crash(builder.macho()).crash
    logs = [log for log, *_ in test_system_logs.LOGS.values() if len(log) < 1000]
    return [*(form(crash) for form in crash_forms.FORMS), *logs]


def _native_texts(builder: Builder) -> Iterator[str]:
    shop = shop_crash(builder.macho())
    yield from (text for text in _forms(builder) if not _is_json(text))
    yield (CHECKOUT / "examples/Shop.crash").read_text()
    tree, _ = sampled_forms.sampled_tree(shop)
    for profile in (sampled_forms.sample, sampled_forms.spindump, sampled_forms.cpu_resource):
        yield profile(shop.crash, tree)
    forms, pastes = test_pasted_stacks.ROWS.values(), test_pasted_stacks.PASTES.values()
    for form, paste in zip(forms, pastes, strict=False):
        yield paste(test_pasted_stacks.pasted_rows(shop, form))
    rows = crash_forms.rows(shop.crash, shop.crash.exception).splitlines(keepends=True)
    heading = "leaks Report Version: 4.0\nSTACK OF 3 INSTANCES OF 'ROOT LEAK: <Cart>':\n"
    yield heading + "".join(reversed(rows))
    yield "0 Shop 0x104a34000 f + 4 (a.c:3) [inlined]\n1 Shop 0x104a34000 g + 4 (a.c:9) [or h]\n"


def text_reports(builder: Builder) -> Iterator[bytes]:
    yield from (text.encode() for text in _native_texts(builder))
    yield from (stack.encode() for stack, _ in test_java_stacks.CASES.values())
    for form in ("    at {0} ({url}:{1}:{2})\n", "> {0}@{url}?v=2:{1}:{2}\r\n"):
        frames = "".join(form.format(*call, url=minified.URL) for call in SCRIPT_CALLS)
        yield f"RangeError: no price\n{frames}{android.STACK}".encode()
    yield android.STACK.encode("utf-16")


def _json_texts(builder: Builder) -> Iterator[str]:
    shop = shop_crash(builder.macho())
    yield from (text for text in _forms(builder) if _is_json(text))
    kscrash = test_kscrash.report(
        shop, test_kscrash.BAD_ACCESS, [test_kscrash.thread(shop.crash.thread[:2])]
    )
    thread = {
        "frames": [{"imageOffset": 4, "imageIndex": 0, "symbol": "f", "inline": True}] * 2,
        "threadState": {"x": [{"value": 1}], "pc": {"value": 4}, "far": {"value": 16}},
    }
    termination = {"namespace": "FRONTBOARD", "code": 0x8BADF00D, "reasons": ["slow"]}
    documents = (
        kscrash,
        {"recrash_report": kscrash, "crash": {"threads": []}},
        test_metrickit.crash_diagnostic(shop),
        {"hangDiagnostics": [test_metrickit.sampled_diagnostic(shop, True, hangDuration="4 s")]},
        {"usedImages": [{"base": 8}], "threads": [thread], "termination": termination},
        {"usedImages": [], "asi": {"a": ["Fatal error: b"]}, "asiBacktraces": ["0 a 0x1 f + 1"]},
        served.request_of(shop.crash),
        android.event_of(android.UUID),
        SCRIPT_EVENT,
        MIXED_EVENT,
    )
    yield from map(json.dumps, documents)


def json_reports(builder: Builder) -> Iterator[bytes]:
    return (text.encode() for text in _json_texts(builder))


def requests(builder: Builder) -> Iterator[bytes]:
    crash = shop_crash(builder.macho()).crash
    options = {"frame_order": "callee_first", "dif_candidates": True}
    source = {"id": "a", "type": "http", "url": "https://shop.example/", "headers": {"A": "b"}}
    jvm_frames = [
        frame | {"index": index, "signature": "(La/b;[I)V"}
        for index, frame in enumerate(android.FRAMES)
    ]
    exception = {"type": "c", "module": "a"}
    documents = (
        served.request_of(crash, signal=11, options=options, sources=[source]),
        served.request_of(crash, [test_served_requests.EVERY_FIELD]),
        {"stacktraces": [{"frames": SCRIPT_FRAMES}], "options": options},
        {
            "stacktraces": [{"frames": jvm_frames, "exception": exception}],
            "modules": [{"type": "proguard", "uuid": android.UUID}],
            "exceptions": [exception],
            "classes": ["a.b"],
        },
        {
            "release": "https://shop.example:8/a/Shop Helper (GPU).pdb",
            "scraping": {"allowed_origins": ["https://*.example:8/a"]},
            "rewrite_first_module": [{"from": r"[^/\\]+ (?<kind>\w+)", "to": "a ${kind}$1"}],
        },
    )
    return (json.dumps(document).encode() for document in documents)


def envelopes(builder: Builder) -> Iterator[bytes]:
    def envelope(kind: str, payload: object) -> bytes:
        head = {"event_id": "9ec79c33ec9942ab8353589fcb2e04dc"}
        return "\n".join(map(json.dumps, (head, {"type": kind}, payload))).encode()

    pairs = (*test_grouping.ALIKE.values(), *test_grouping.UNLIKE.values())
    events = (
        *(pair[0] for pair in pairs if isinstance(pair[0], dict)),
        native_crash(builder.macho(), "stock_reserve", "place_order"),
        named_crash("pay", **SURROUNDINGS),
        android.event_of(android.UUID),
        SCRIPT_EVENT,
        MIXED_EVENT,
    )
    yield from (envelope("event", event) for event in events)
    attributes = {"attrs": {"release": "shop@1.0"}}
    yield envelope("session", {"status": "crashed", "did": 7, "started": 1709287200} | attributes)
    yield envelope("sessions", {"aggregates": [{"exited": 3, "errored": 1}]} | attributes)
    yield envelope("attachment", "a log")
    yield from (text.encode() for text in _forms(builder))
    yield json.dumps(test_metrickit.payload(shop_crash(builder.macho()))).encode()


def forms(_: Builder) -> Iterator[bytes]:
    crumb = packed({"timestamp": "2024-03-01T10:00:00Z", "data": [1, 2.5, True]})
    bodies = (
        multipart([("upload_file_minidump", "a.dmp", b"MDMP"), ("sentry[tags][a]", b"b")]),
        multipart([("sentry", b'{"tags":{"a":{"b":1}}}'), ("sentry___a", b'{"tags":{"c":[]}}')]),
        multipart([("sentry__1", b'{"user":'), ("sentry__2", b'{"id":1}}'), ("prod", b"Shop")]),
        multipart([("__sentry-event", "e", packed({"a": "b"})), ("__sentry-breadcrumb1", crumb)]),
    )
    return (f"{MULTIPART['Content-Type']}\n".encode() + body for body in bodies)


def unreal(_: Builder) -> Iterator[bytes]:
    context = test_unreal.context(
        {"__sentry": json.dumps(SURROUNDINGS), "Map": "Mall"},
        PCallStack="Shop 0x0000000000400000 + 1234 ntdll 0x00007ff6a0000000 + 1a2b",
        CrashType="Assert",
        TimeOfCrash="636764289970000000",
    )
    files = test_unreal.usual_files(context)
    yield test_unreal.unpacked(files, is_new=False)
    yield test_unreal.unpacked(files | {"UEMinidump.dmp": b""})
    report = b"Incident Identifier: 1\nThread 0 Crashed:\n0 Shop 0x401234 0x400000 + 4660\n"
    yield test_unreal.unpacked({"minidump.dmp": report, "Shop.log": files["Shop.log"]})


SEEDS = {
    maker.__name__: maker
    for maker in (text_reports, json_reports, requests, envelopes, forms, unreal)
}
