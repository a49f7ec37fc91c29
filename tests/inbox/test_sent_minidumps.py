"""Minidumps in the inbox: by Sentry's endpoint, in envelopes and as files."""

import bz2
import gzip
import json
import lzma
import struct
from random import Random
from uuid import UUID, uuid4

import pytest

from support.inbox import envelope
from support.minidump import crash_in
from support.mutation import mutated
from support.server import MULTIPART, eventually, multipart

ATTACHED = {"type": "attachment", "attachment_type": "event.minidump", "filename": "a.dmp"}


@pytest.fixture(scope="module")
def app(builder):
    return builder.macho(name="Dumped")


@pytest.fixture(scope="module")
def dump(app):
    return crash_in(app, "stock_reserve", "place_order").to_bytes()


def packed(value):
    """MessagePack, in its wider forms."""
    if isinstance(value, dict):
        return struct.pack(">BH", 0xDE, len(value)) + b"".join(
            packed(k) + packed(v) for k, v in value.items()
        )
    if isinstance(value, list):
        return bytes([0x90 + len(value)]) + b"".join(map(packed, value))
    if isinstance(value, str):
        return bytes([0xD9, len(value.encode())]) + value.encode()
    if isinstance(value, bool):
        return b"\xc3" if value else b"\xc2"
    return (
        struct.pack(">Bd", 0xCB, value)
        if isinstance(value, float)
        else struct.pack(">Bi", 0xD2, value)
    )


def post(inbox, body=None, **options):
    return inbox.server.post(
        f"/api/{inbox.project}/minidump/?sentry_key={inbox.key}", body, **options
    )


def event_of(inbox, answer):
    inbox.settle()
    return inbox.event(UUID(answer.text).hex)


def test_crashpads_compressed_form_with_sentrys_files(inbox, dump):
    def crumbs(*seconds):
        return b"".join(
            packed({"timestamp": f"2024-01-01T00:00:0{n}Z", "message": str(n)}) for n in seconds
        )

    extra = {"depth": -300, "ratio": 0.5, "list": [True, False]}
    sent = {"event_id": str(uuid4()), "release": "shop@2", "user": {"id": "ann"}, "extra": extra}
    form = [
        ("guid", b"1234"),
        ("__sentry-event", "__sentry-event", packed(sent)),
        ("__sentry-breadcrumb1", "__sentry-breadcrumb1", crumbs(3) + b"\xde\x00"),
        ("__sentry-breadcrumb2", "__sentry-breadcrumb2", crumbs(1, 2)),
        ("log", "shop; 1.log", b"last words"),
        ("upload_file_minidump", "a.dmp", dump),
    ]
    chunks = [gzip.compress(multipart(form))]
    answer = post(inbox, chunks, headers=MULTIPART | {"Content-Encoding": "gzip"})
    event = event_of(inbox, answer)
    assert answer.text == sent["event_id"]
    assert (event["kind"], event["release"], event["user"], event["os"]) == (
        "crash",
        "shop@2",
        "ann",
        "macOS 1.2.3",
    )
    assert event["title"].startswith("EXC_BAD_ACCESS: null dereference")
    assert event["detail"]["extra"] == extra | {"guid": "1234"}
    assert [crumb["message"] for crumb in event["detail"]["breadcrumbs"]] == ["1", "2", "3"]
    assert [(each["name"], each["size"]) for each in event["attachments"]] == [("shop; 1.log", 10)]


def test_fields_are_merged_into_one_event(inbox, dump):
    form = [
        ("upload_file_minidump", "a.dmp", dump),
        ("sentry", json.dumps({"release": "old", "tags": {"a": "1"}}).encode()),
        ("sentry___global", json.dumps({"tags": {"b": "2"}}).encode()),
        ("sentry__2", b'ment": "beta"}'),
        ("sentry__1", b'{"environ'),
        ("sentry[tags][c]", b'"3"'),
        ("sentry[release]", b"new"),
    ]
    event = event_of(inbox, post(inbox, parts=form))
    assert (event["release"], event["environment"]) == ("new", "beta")
    assert {tag["key"]: tag["value"] for tag in event["tags"]} == {"a": "1", "b": "2", "c": '"3"'}


def test_a_bare_dump_counts_once_however_it_is_compressed(inbox, dump):
    answers = [
        post(inbox, pack(dump)) for pack in (bytes, gzip.compress, lzma.compress, bz2.compress)
    ]
    event = event_of(inbox, answers[0])
    assert len({answer.text for answer in answers}) == len(inbox.events()) == 1
    original = inbox.request("GET", f"events/{event['id']}/original")
    assert original.body == dump
    assert ".dmp" in original.headers["Content-Disposition"]


def test_every_way_in_leads_to_one_issue(inbox, app):
    first, second, third, fourth = (
        crash_in(app, "stock_reserve", "place_order", fault_address=n).to_bytes() for n in range(4)
    )
    post(inbox, first)
    inbox.post_envelope(
        envelope([(ATTACHED, second), ("event", {"message": "boom", "release": "r"})])
    )
    inbox.post_envelope(envelope([(ATTACHED, third)]))
    inbox.send_report(fourth)
    assert [issue["count"] for issue in inbox.issues()] == [4]


def test_annotations_are_on_the_events_page(inbox, corpus):
    data = (corpus / "minidump/crashpad-simple.dmp").read_bytes()
    for form in ([], [("sentry[event_id]", uuid4().hex.encode())]):
        event = event_of(inbox, post(inbox, parts=[("upload_file_minidump", "a", data), *form]))
        assert event["title"].startswith("SIGABRT: abort")
        assert event["detail"]["contexts"]["annotations"]["hello"] == "world"


def test_late_files_name_the_frames_and_then_walk_them_again(inbox, builder):
    image = builder.macho(name="LateDump")
    crash = crash_in(image, "stock_reserve", "place_order")
    # With no frame pointer, only a scan finds the caller until the tables say that there is none.
    crash.threads[0].registers |= {"fp": 1}
    form = [("upload_file_minidump", "a", crash.to_bytes()), ("sentry[release]", b"r")]
    event_id = event_of(inbox, post(inbox, parts=form))["id"]

    def frames():
        listed = inbox.event(event_id)["detail"]["stacks"][0]["frames"]
        return [(f.get("function"), f["trust"]) for f in listed if not f.get("is_inlined")]

    assert frames() == [(None, "context"), (None, "scan")]
    inbox.server.post("/api/v1/symbols", image.dwarf.read_bytes(), token=inbox.server.token)
    eventually(lambda: frames() == [("stock_reserve", "context"), ("place_order", "scan")])
    assert image.uuid in inbox.missing_symbols()
    inbox.server.post("/api/v1/symbols", image.binary.read_bytes(), token=inbox.server.token)
    eventually(lambda: image.uuid not in inbox.missing_symbols())
    assert inbox.event(event_id)["release"] == "r"


def test_a_late_breakpad_file_walks_and_names(inbox, corpus):
    folder = corpus / "minidump/sentry-linux"
    event_id = event_of(inbox, post(inbox, (folder / "crash.dmp").read_bytes()))["id"]

    def top():
        frames = inbox.event(event_id)["detail"]["stacks"][0]["frames"]
        return frames[0].get("function"), frames[1]["trust"]

    assert top() == (None, "scan")
    symbols = (folder / "crash.sym").read_bytes()
    inbox.server.post("/api/v1/symbols", symbols, token=inbox.server.token)
    eventually(lambda: top() == ("main", "cfi"))


def test_a_damaged_dump_is_kept_as_a_failure_with_its_event(inbox, dump):
    form = [("upload_file_minidump", "a", dump[:100]), ("sentry[release]", b"r")]
    event = event_of(inbox, post(inbox, parts=form))
    assert "cut short" in event["failure"]
    assert [each["name"] for each in event["attachments"]] == ["event.json"]


def test_refusals_name_their_cause(inbox, dump):
    form = [("upload_file_minidump", "a", dump)]
    for status, cause, options in [
        (400, "not a minidump", {"body": b"text"}),
        (400, "not xz data", {"body": lzma.compress(dump)[:-20]}),
        (400, "no part named upload_file_minidump", {"parts": [("dump", "a", dump)]}),
        (400, "cut short", {"body": multipart(form)[:-30], "headers": MULTIPART}),
        (400, "more than 512 parts", {"parts": form + [("a", b"")] * 512}),
        (413, "limit of 2 MiB", {"parts": [*form, ("a", bytes(3 << 20))]}),
    ]:
        assert cause in post(inbox, status=status, **options).json["detail"]
    inbox.server.post(f"/api/{inbox.project}/minidump/", dump, status=401)
    assert inbox.events() == []


def test_damaged_forms_are_answered(inbox, dump):
    random = Random(9)
    event = packed({"tags": {"a": "b"}, "extra": {"n": [1, 2.5, {"deep": [True]}]}})
    head = [
        ("__sentry-event", "e", event),
        ("__sentry-breadcrumb1", "b", b"\x91" * 100),
        ("sentry[a][b]", b"c"),
    ]
    body = multipart([*head, ("upload_file_minidump", "a", dump)])
    forms = [mutated(body, [range(len(body) - len(dump))], random) for _ in range(60)]
    assert {post(inbox, form, headers=MULTIPART, status=None).status for form in forms} == {
        200,
        400,
    }
    inbox.settle()
