"""What is sent by DSN: keys, encodings, framing and limits."""

import ctypes
import ctypes.util
import gzip
import json
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor
from random import Random
from uuid import uuid4

import pytest

from support.inbox import Inbox, envelope, named_crash
from support.mutation import mutated
from support.tools import tool

FILLER = "x" * 500_000


def brotli(data: bytes) -> bytes:
    compress = ctypes.CDLL(ctypes.util.find_library("brotlienc")).BrotliEncoderCompress
    out = ctypes.create_string_buffer(len(data) + 1024)
    size = ctypes.c_size_t(len(out))
    assert compress(1, 22, 0, ctypes.c_size_t(len(data)), data, ctypes.byref(size), out)
    return out.raw[: size.value]


def zstd(data: bytes) -> bytes:
    return subprocess.run([tool("zstd")], input=data, capture_output=True, check=True).stdout


ENCODINGS = {
    "gzip": ("gzip", gzip.compress),
    "gzip in members": ("GZIP", lambda data: gzip.compress(data[:99]) + gzip.compress(data[99:])),
    "deflate": ("deflate", zlib.compress),
    "bare deflate": ("deflate", lambda data: zlib.compress(data)[2:-4]),
    "br": ("br", brotli),
    "zstd": ("zstd", zstd),
}


def crash_envelope(**headers) -> bytes:
    return envelope([("event", named_crash("pay"))], **headers)


def counts(inbox):
    inbox.settle()
    return inbox.counts()


@pytest.mark.parametrize(("name", "encode"), ENCODINGS.values(), ids=ENCODINGS)
def test_a_compressed_event_is_kept_whole_and_a_cut_one_refused(inbox, name, encode):
    event = named_crash("pay", extra={"filler": FILLER})
    body, headers = encode(envelope([("event", event)])), {"Content-Encoding": name}
    assert "cut short" in inbox.post_envelope(body[:-5], headers, status=400).text
    assert inbox.post_envelope(body, headers).json == {"id": event["event_id"]}
    assert counts(inbox) == [("pay", 1)]
    assert inbox.get(f"events/{event['event_id']}/original") == event


def test_an_unknown_encoding_is_refused(inbox):
    assert "gzip" in inbox.post_envelope(crash_envelope(), {"Content-Encoding": "lzma"}, 415).text


def test_the_key_may_stand_in_a_header_the_query_or_the_envelope(inbox):
    path, key = f"/api/{inbox.project}/envelope/", inbox.key
    for header, value in (
        ("X-Sentry-Auth", f"Sentry sentry_key={key},sentry_version=7"),
        ("x-sentry-auth", f"sentry  sentry_client=a/1.0 ,  sentry_key = {key} , sentry_secret=s"),
        ("Authorization", f"Sentry sentry_version=7, sentry_key={key}"),
    ):
        inbox.server.post(path, crash_envelope(), headers={header: value})
    inbox.server.post(f"{path[:-1]}?sentry_version=7&sentry_key={key}", crash_envelope())
    inbox.server.post(path, crash_envelope(dsn=inbox.dsn))
    inbox.server.post(path, iter([crash_envelope(dsn=inbox.dsn.replace("@", ":secret@"))]))
    assert counts(inbox) == [("pay", 6)]


def test_a_key_can_only_send_and_only_to_its_own_project(inbox):
    server, own = inbox.server, f"/api/{inbox.project}/envelope/"
    server.post(own, crash_envelope(), status=401)
    server.post(own, crash_envelope(), token=server.token, status=401)
    server.post(f"{own}?sentry_key={uuid4().hex}", crash_envelope(), status=403)
    server.post(own, crash_envelope(dsn="http://wrong@localhost/1"), status=403)
    for other in (1, 0, "x", 2**64):
        server.post(f"/api/{other}/envelope/?sentry_key={inbox.key}", crash_envelope(), status=403)
    for method, path in ("GET", "issues"), ("POST", "reports"):
        inbox.request(method, f"{path}?sentry_key={inbox.key}", token=None, status=401)
        inbox.request(method, path, token=inbox.key, status=401)
    assert counts(inbox) == []


def test_a_page_of_another_origin_may_send(inbox):
    page = {"Origin": "https://shop.example", "Sec-Fetch-Site": "cross-site"}
    for answer in (
        inbox.server.request("OPTIONS", "/api/1/envelope/", headers=page, status=204),
        inbox.post_envelope(crash_envelope(), page),
        inbox.post_envelope(b"nonsense", page, status=400),
    ):
        assert answer.headers["Access-Control-Allow-Origin"] == "*"
        assert "Access-Control-Allow-Credentials" not in answer.headers


def test_an_event_counts_once_however_often_and_by_whichever_route_it_comes(inbox):
    event = named_crash("pay")
    text, dashed = json.dumps(event, indent=1).encode(), str(uuid4())
    with ThreadPoolExecutor(8) as senders:
        list(senders.map(inbox.post_envelope, [envelope([("event", event)])] * 16))
    store = f"/api/{inbox.project}/store/?sentry_key={inbox.key}"
    assert inbox.server.post(store, text).json == {"id": event["event_id"]}
    assert inbox.send_report(text).json["events"][0]["id"] == event["event_id"]
    inbox.server.post(store, b"", status=400)

    nameless = envelope([("event", named_crash("ship", event_id=None))])
    assert inbox.post_envelope(nameless).json == inbox.post_envelope(nameless).json
    for spelling in dashed, dashed.upper().replace("-", ""):
        answer = inbox.post_envelope(envelope([("event", named_crash("wrap"))], event_id=spelling))
        assert answer.json == {"id": dashed.replace("-", "")}
    assert counts(inbox) == [("pay", 1), ("ship", 1), ("wrap", 1)]


@pytest.mark.parametrize(
    "form",
    [
        b'{}\n{"type":"event"}\nEVENT',
        b'\xef\xbb\xbf{}\r\n{"type":"event"}\r\nEVENT\r\n\r\n',
        b'{}\n{"type":"log","length":3}\n\n\0\n\n{"type":"event"}\nEVENT\n',
        b'{}\n{"type":"attachment","length":0}\n\n{"type":"event","length":null}\nEVENT\n',
        b'{}\n{"type":"session"}\nnonsense\n{"type":"event"}\nEVENT\n',
    ],
)
def test_every_framing_gives_the_event(inbox, form):
    inbox.post_envelope(form.replace(b"EVENT", json.dumps(named_crash("pay")).encode()))
    assert counts(inbox) == [("pay", 1)]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "not an envelope"),
        (b"[]\n", "not an envelope"),
        (b"{}\n{}\n{}", "item 1 of the envelope: its header has no type"),
        (b'{}\n{"type":"event","length":9}\n{}', "only 2 bytes are left"),
        (b'{}\n{"type":"event","length":1}\n{}', "no newline follows"),
        (b'{}\n{"type":"event","length":-1}\n{}', "not a whole number"),
        (envelope([("event", {})] * 2), "only one event"),
        (envelope([("log", {})] * 1001), "more than 1000 items"),
        (envelope([], trace=FILLER), "longer than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_envelope_is_refused_with_the_cause(inbox, body, cause):
    assert cause in inbox.post_envelope(body, status=400).json["detail"]


def test_other_items_are_accepted_and_dropped(inbox):
    assert inbox.post_envelope(b"{}").json == {}
    assert inbox.post_envelope(envelope([("client_report", {}), ("novelty", b"\0")])).json == {}
    inbox.post_envelope(envelope([("transaction", {}), ("attachment", b"a")], event_id=uuid4().hex))
    inbox.settle()
    assert not inbox.get("overview")["has_events"]


def test_an_event_that_cannot_be_read_is_kept_with_the_reason(inbox):
    event_id = inbox.post_envelope(envelope([("event", b'{"cut": ')])).json["id"]
    inbox.settle()
    (failed,) = inbox.events(failed="true")
    assert failed["id"] == event_id
    assert "JSON" in failed["failure"]


def test_damaged_envelopes_are_taken_or_refused_and_hold_nothing_up(inbox):
    session = {"sid": str(uuid4()), "started": "2024-01-01T00:00:00Z", "attrs": {"release": "1"}}
    aggregates = {"aggregates": [{"started": 1, "exited": 2}]}
    items = [("session", session), ("sessions", aggregates), ("attachment", b"log")]
    body = envelope([*items, ("event", named_crash("pay"))])
    bodies = (mutated(body, [range(len(body))], Random(seed)) for seed in range(100))
    statuses = {inbox.post_envelope(each, status=None).status for each in bodies}
    assert statuses == {200, 400}
    inbox.send(named_crash("ship"))
    assert ("ship", 1) in inbox.counts()


def test_an_event_past_its_limit_is_refused(inbox):
    body = envelope([("event", b" " * (16 << 20) + b"{}")])
    assert "16 MiB" in inbox.post_envelope(body, status=413).text


def test_the_limit_of_size_holds_for_what_is_sent_and_for_what_it_unpacks_to(serve):
    largest = envelope([("attachment", FILLER.encode())])
    inbox = Inbox(serve(config={"envelope_max_bytes": len(largest)}))
    for name, encode in ("identity", bytes), *ENCODINGS.values():
        headers = {"Content-Encoding": name}
        inbox.post_envelope(encode(largest), headers)
        assert str(len(largest)) in inbox.post_envelope(encode(largest + b"\n"), headers, 413).text


def test_a_project_past_its_rate_is_told_when_to_come_back_and_others_go_on(serve):
    server = serve(config={"max_envelopes_per_minute": 2})
    made = server.post("/api/v1/projects", json_body={"name": "b"}, token=server.token, status=201)
    noisy, quiet = Inbox(server), Inbox(server, made.json["id"])
    allowed = 2 * server.ingest_node_count
    noisy.send(*(named_crash("pay") for _ in range(allowed)))
    assert 1 <= int(noisy.post_envelope(crash_envelope(), status=429).headers["Retry-After"]) <= 60
    quiet.send(named_crash("ship"))
    assert (noisy.counts(), quiet.counts()) == ([("pay", allowed)], [("ship", 1)])
