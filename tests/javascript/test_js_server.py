"""Uploads of source maps, /symbolicate-js, and JavaScript events in the inbox."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

import pytest
from minified import EXPECTED, URL, Bundle, sentry_frames

from support.command import Faultline
from support.inbox import Inbox
from support.sentry_cli import run_sentry_cli
from support.server import Server, eventually


@pytest.fixture(scope="module")
def server(faultline_path, tmp_path_factory):
    faultline = Faultline(faultline_path, tmp_path_factory.mktemp("home"))
    with Server(faultline, faultline.home / "server", "--connect-to-reserved-ips") as running:
        yield running


def ask(server, frames, **fields):
    body = {"stacktraces": [{"frames": frames}], **fields}
    return server.post("/symbolicate-js", json_body=body).json


def positions(answer):
    return [(f["function"], f["lineno"], f["colno"]) for f in answer["stacktraces"][0]["frames"]]


RESOLVED = [(name, line, column) for name, _, line, column in reversed(EXPECTED)]


def event_of(frames, **fields):
    exception = {"type": "RangeError", "value": "no price", "stacktrace": {"frames": frames}}
    event = {"event_id": uuid4().hex, "platform": "javascript", "level": "error"}
    return {**event, "exception": {"values": [exception]}, **fields}


def test_debug_ids_lead_to_maps_that_come_late(server, tmp_path):
    bundle = Bundle.make(tmp_path / "dist")
    run_sentry_cli(server, tmp_path, "sourcemaps", "inject", bundle.folder)
    debug_id = re.search(r"debugId=(\S+)", bundle.script.read_text())[1]
    modules = [{"type": "sourcemap", "code_file": URL, "debug_id": debug_id}]
    frames = sentry_frames(bundle.run())
    inbox = Inbox.of_new_project(server)
    event = event_of(frames, debug_meta={"images": modules})
    inbox.send(event)
    assert [str(each) for each in inbox.missing_symbols()] == [debug_id]
    assert ask(server, frames, modules=modules)["errors"] == [
        {"abs_path": URL, "type": "missing_source"}
    ]

    run_sentry_cli(server, tmp_path, "sourcemaps", "upload", "--wait", bundle.folder)
    answer = ask(server, frames, modules=modules)
    assert (positions(answer), answer.get("errors")) == (RESOLVED, None)
    top = answer["stacktraces"][0]["frames"][-1]
    assert (top["abs_path"], top["module"]) == ("https://shop.example/src/cart.js", "src/cart")
    assert top["pre_context"] == ["function priceOf(item) {"]
    data = {"sourcemap": f"{URL}.map", "resolved_with": "debug-id", "symbolicated": True}
    assert top["data"] == data
    assert "{snip}" in answer["raw_stacktraces"][0]["frames"][-1]["context_line"]

    eventually(lambda: not inbox.missing_symbols())
    assert inbox.counts() == [("priceOf", 1)]
    assert inbox.issues()[0]["title"] == "RangeError: no price"


def test_a_release_and_a_url_lead_to_a_map(server, bundle, stack, tmp_path):
    frames = sentry_frames(stack)
    inbox = Inbox.of_new_project(server)
    inbox.send(event_of(frames, release="web@1", dist="7"))
    options = ["--release", "web@1", "--dist", "7", "--url-prefix", "~/static"]
    run_sentry_cli(server, tmp_path, "sourcemaps", "upload", *options, bundle.folder)
    assert positions(ask(server, frames, release="web@1", dist="7")) == RESOLVED
    assert "errors" in ask(server, frames, release="web@1", dist="8")
    eventually(lambda: not inbox.missing_symbols())
    inbox.send_report(stack.encode())
    assert inbox.counts() == [("priceOf", 2)]


def test_the_command_uploads_maps(faultline, server, bundle, stack, tmp_path):
    (tmp_path / "other.js").write_bytes(bundle.script.read_bytes())
    (tmp_path / "other.js.map").write_bytes(bundle.map.read_bytes())
    env = {"FAULTLINE_TOKEN": server.token}
    faultline("symbols", "upload", "--server", server.url, tmp_path, env=env)
    frames = [frame | {"abs_path": "app:///other.js"} for frame in sentry_frames(stack)]
    assert positions(ask(server, frames)) == RESOLVED


def test_bundles_come_from_sentrys_artifact_lookup(faultline, server, bundle, stack):
    faultline("symbols", "add", bundle.folder)
    contents = next(faultline.store.glob("*/*/sourcemap")).read_bytes()
    asked = []

    class Lookup(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((parse_qs(urlsplit(self.path).query), self.headers["Authorization"]))
            listing = [{"type": "bundle", "id": "1", "url": f"{url}?download=1"}]
            body = contents if "download" in self.path else json.dumps(listing).encode()
            self.send_response(200)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Lookup) as sentry:
        url = f"http://127.0.0.1:{sentry.server_port}/artifact-lookup/"
        threading.Thread(target=sentry.serve_forever, args=(0.01,), daemon=True).start()
        source = {"type": "sentry", "id": "sentry:project", "url": url, "token": "secret"}
        answer = ask(server, sentry_frames(stack), source=source, release="web@2")
        sentry.shutdown()
    assert positions(answer) == RESOLVED
    assert asked[0] == ({"release": ["web@2"], "url": ["/static/app"]}, "Bearer secret")


def test_a_request_of_the_wrong_shape_names_the_field(server):
    body = {"stacktraces": [{"frames": [{"abs_path": URL, "lineno": "1"}]}]}
    answer = server.post("/symbolicate-js", json_body=body, status=422)
    assert answer.json["detail"].startswith("stacktraces[0]: frames[0]: lineno")


def test_an_event_is_printed_as_a_stack(faultline, bundle, stack):
    event = json.dumps(event_of(sentry_frames(stack)))
    lines = faultline("symbolicate", "-s", bundle.folder, "-", stdin=event).stdout.splitlines()
    assert lines[:2] == ["RangeError: no price", "    at priceOf (../src/cart.js:2:9)"]
