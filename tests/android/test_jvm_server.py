"""Uploads of mappings, /symbolicate-jvm, and Java events in the inbox."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from uuid import uuid4

import pytest
from shop import FRAMES, MAPPING, UUID, event_of

from support.command import Faultline
from support.inbox import Inbox
from support.sentry_cli import run_sentry_cli
from support.server import Server, eventually


@pytest.fixture(scope="module")
def server(faultline_path, tmp_path_factory):
    faultline = Faultline(faultline_path, tmp_path_factory.mktemp("home"))
    with Server(faultline, faultline.home / "server", "--connect-to-reserved-ips") as running:
        (faultline.home / "mapping.txt").write_text(MAPPING)
        run_sentry_cli(running, faultline.home, "upload-proguard", "mapping.txt")
        eventually(lambda: not ask(running, [])["errors"])
        yield running


def ask(server, frames, stack=(), **fields):
    numbered = [frame | {"index": index} for index, frame in enumerate(frames)]
    body = {
        "stacktraces": [{"frames": numbered, **dict(stack)}],
        "modules": [{"type": "proguard", "uuid": UUID}],
    }
    return server.post("/symbolicate-jvm", json_body=body | fields).json


def calls(answer):
    return [(f["function"], f.get("lineno")) for f in answer["stacktraces"][0]["frames"]]


CALLS = [("loop", 288), ("run", 0), ("pay", 31), ("total", 11), ("of", 21)]


def test_frames_exceptions_and_classes(server):
    exceptions = [{"type": "c", "module": "a"}]
    answer = ask(
        server, FRAMES, exceptions=exceptions, classes=["a.b", "z"], release_package="shop"
    )
    assert calls(answer) == CALLS
    assert answer["exceptions"] == [{"type": "SoldOut", "module": "shop"}]
    assert answer["classes"] == {"a.b": "shop.Item"}
    frames = answer["stacktraces"][0]["frames"]
    assert frames[0] == FRAMES[0] | {"index": 0}
    assert frames[1]["method_synthesized"]
    assert frames[4] == {
        "function": "of",
        "module": "shop.Prices",
        "filename": "Pricing.kt",
        "abs_path": "Pricing.kt",
        "lineno": 21,
        "in_app": True,
        "index": 2,
    }
    assert calls(ask(server, FRAMES[::-1], options={"frame_order": "callee_first"})) == CALLS[::-1]


def test_signatures_outlines_and_rewritten_frames(server):
    cart = {"module": "a.a", "function": "a"}
    signed = cart | {"function": "b", "signature": "(La/b;[I)La/a;"}
    frame = ask(server, [signed])["stacktraces"][0]["frames"][0]
    assert (frame["function"], frame["signature"]) == ("add", "(shop.Item, int[]): shop.Cart")
    outlined = [cart | {"lineno": 5}, {"module": "a.d", "function": "a", "lineno": 1}]
    assert calls(ask(server, outlined)) == [("total", 14)]
    thrown = {"exception": {"type": "NullPointerException", "module": "java.lang"}}
    assert calls(ask(server, [cart | {"lineno": 4}], thrown)) == [("total", 12)]


def test_source_lines_come_from_sentry_clis_bundle(server, tmp_path):
    source = tmp_path / "src" / "shop" / "Cart.kt"
    source.parent.mkdir(parents=True)
    source.write_text("".join(f"line {number}\n" for number in range(1, 20)))
    uuid = str(uuid4())
    options = ["--output", tmp_path / "out", "--debug-id", uuid, tmp_path / "src"]
    run_sentry_cli(server, tmp_path, "debug-files", "bundle-jvm", *options)
    run_sentry_cli(server, tmp_path, "debug-files", "upload", "--wait", "--type=jvm", "out")
    modules = [{"type": "proguard", "uuid": UUID}, {"type": "source", "uuid": uuid}]
    frames = ask(server, FRAMES, modules=modules)["stacktraces"][0]["frames"]
    assert [frame.get("context_line") for frame in frames] == [None, None, None, "line 11", None]


def test_a_mapping_comes_from_a_sentry_source(server):
    class Sentry(BaseHTTPRequestHandler):
        def do_GET(self):
            listing = json.dumps([{"id": "7", "symbolType": "proguard"}])
            self.send_response(200)
            self.end_headers()
            self.wfile.write((MAPPING if self.path.endswith("?id=7") else listing).encode())

    modules = [{"type": "proguard", "uuid": str(uuid4())}]
    assert ask(server, [], modules=modules)["errors"] == [modules[0] | {"type": "missing"}]
    with HTTPServer(("127.0.0.1", 0), Sentry) as sentry:
        url = f"http://127.0.0.1:{sentry.server_port}/dsyms/"
        threading.Thread(target=sentry.serve_forever, args=(0.01,), daemon=True).start()
        source = {"type": "sentry", "id": "sentry:project", "url": url, "token": "secret"}
        answer = ask(server, FRAMES, modules=modules, sources=[source])
        sentry.shutdown()
    assert calls(answer) == CALLS


def test_a_mapping_that_comes_late_regroups_its_events(faultline, server, mapping):
    uuid = str(uuid4())
    inbox = Inbox.of_new_project(server)
    inbox.send(event_of(uuid) | {"event_id": uuid4().hex})
    assert [str(each) for each in inbox.missing_symbols()] == [uuid]
    named = mapping.rename(mapping.with_name(f"{uuid}.txt"))
    env = {"FAULTLINE_TOKEN": server.token}
    faultline("symbols", "upload", "--server", server.url, named, env=env)
    eventually(lambda: not inbox.missing_symbols())
    inbox.send(event_of(UUID) | {"event_id": uuid4().hex})
    assert inbox.counts() == [("of", 2)]
    assert inbox.issues()[0]["title"] == "SoldOut: no stock"


def test_a_request_of_the_wrong_shape_names_the_field(server):
    body = {"stacktraces": [{"frames": [{"module": "a.a", "index": 0}]}]}
    answer = server.post("/symbolicate-jvm", json_body=body, status=422)
    assert answer.json["detail"].startswith("stacktraces[0]: frames[0]: function")
