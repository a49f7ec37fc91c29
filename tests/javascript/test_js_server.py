"""Uploads of source maps, /symbolicate-js, and JavaScript events in the inbox."""

import json
import re
import threading
from base64 import b64encode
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


def test_a_project_prefers_its_own_map_of_a_release(server, stack, tmp_path):
    inboxes = {}
    for slug in ["north", "south"]:
        body = {"name": slug}
        made = server.post("/api/v1/projects", json_body=body, token=server.token, status=201)
        inboxes[slug] = Inbox(server, made.json["id"])
        bundle = Bundle.make(tmp_path / slug)
        bundle.map.write_text(bundle.map.read_text().replace("priceOf", slug))
        options = ["--project", slug, "--release", "1.0", "--url-prefix", "~/static"]
        run_sentry_cli(server, tmp_path, "sourcemaps", "upload", *options, bundle.folder)
    for slug, inbox in inboxes.items():
        inbox.send(event_of(sentry_frames(stack), release="1.0"))
        assert inbox.counts() == [(slug, 1)]


def test_the_command_uploads_maps(faultline, server, bundle, stack, tmp_path):
    (tmp_path / "other.js").write_bytes(bundle.script.read_bytes())
    (tmp_path / "other.js.map").write_bytes(bundle.map.read_bytes())
    env = {"FAULTLINE_TOKEN": server.token}
    faultline("symbols", "upload", "--server", server.url, tmp_path, env=env)
    frames = [frame | {"abs_path": "app:///other.js"} for frame in sentry_frames(stack)]
    assert positions(ask(server, frames)) == RESOLVED


@pytest.fixture
def site():
    """Serves `files`, by path or by the `download` parameter, and notes what it is asked."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            query = parse_qs(url.query)
            web.asked.append((query, self.headers["Authorization"]))
            body = web.files.get(query.get("download", [url.path])[0])
            self.send_response(200 if body else 404)
            self.end_headers()
            self.wfile.write(body or b"")

    with HTTPServer(("127.0.0.1", 0), Handler) as web:
        web.url, web.files, web.asked = f"http://127.0.0.1:{web.server_port}", {}, []
        threading.Thread(target=web.serve_forever, args=(0.01,), daemon=True).start()
        yield web
        web.shutdown()


def ask_through_sentry(server, site, stack, entries):
    url = f"{site.url}/lookup/"
    listing = [entry | {"url": f"{url}?download={entry['id']}"} for entry in entries]
    site.files["/lookup/"] = json.dumps(listing).encode()
    source = {"type": "sentry", "id": "sentry:project", "url": url, "token": "secret"}
    frames = [frame | {"abs_path": "app:///static/app.min.js"} for frame in sentry_frames(stack)]
    return ask(server, frames, source=source, release="web@2", allow_scraping=False)


def test_bundles_come_from_sentrys_artifact_lookup(faultline, server, site, bundle, stack):
    faultline("symbols", "add", bundle.folder)
    site.files["7"] = next(faultline.store.glob("*/*/sourcemap")).read_bytes()
    answer = ask_through_sentry(server, site, stack, [{"type": "bundle", "id": "7"}])
    assert (positions(answer), answer["used_artifact_bundles"]) == (RESOLVED, ["7"])
    assert site.asked[0] == ({"release": ["web@2"], "url": ["/static/app"]}, "Bearer secret")


def test_single_release_files_come_from_the_lookup(server, site, bundle, stack):
    site.files |= {"1": bundle.script.read_bytes(), "2": bundle.map.read_bytes()}
    headers = {"sourcemap": "../maps/app.map"}
    entries = [
        {"type": "file", "id": "1", "abs_path": "~/static/app.min.js", "headers": headers},
        {"type": "file", "id": "2", "abs_path": "~/maps/app.map"},
    ]
    answer = ask_through_sentry(server, site, stack, entries)
    assert (positions(answer), answer.get("used_artifact_bundles")) == (RESOLVED, None)
    data = answer["stacktraces"][0]["frames"][0]["data"]
    assert (data["sourcemap"], data["resolved_with"]) == ("app:///maps/app.map", "release-old")


def scrape(server, site, stack, code, **fields):
    site.files["/js/live.js"] = code.encode()
    frames = [frame | {"abs_path": f"{site.url}/js/live.js"} for frame in sentry_frames(stack)]
    return ask(server, frames, **fields)


def outcomes(answer):
    attempts = [each.get("reason", each["status"]) for each in answer.get("scraping_attempts", [])]
    return attempts, [error["type"] for error in answer.get("errors", [])]


def test_a_script_and_its_map_are_scraped_once(server, site, bundle, stack):
    site.files["/js/app.min.js.map"] = bundle.map.read_bytes()
    scraping = {"enabled": True, "allowed_origins": [site.url], "headers": {"Authorization": "t"}}
    for _ in range(2):
        answer = scrape(server, site, stack, bundle.script.read_text(), scraping=scraping)
        assert (positions(answer), outcomes(answer)) == (RESOLVED, (["success"] * 2, []))
    assert answer["stacktraces"][0]["frames"][0]["data"]["resolved_with"] == "scraping"
    assert site.asked == [({}, "t")] * 2


@pytest.mark.parametrize(
    ("link", "attempts", "errors"),
    [
        ("", ["success"], []),
        ("data:application/json;base64,INLINE", ["success"], []),
        ("gone.map", ["success", "not_found"], ["missing_sourcemap"]),
        ("../private/app.map", ["success", "invalid_host"], ["missing_sourcemap"]),
        ("live.js", ["success", "success"], ["malformed_sourcemap"]),
    ],
)
def test_a_scraped_scripts_link(server, site, bundle, stack, link, attempts, errors):
    code = bundle.script.read_text().splitlines()[0] + f"\n//# sourceMappingURL={link}" * bool(link)
    code = code.replace("INLINE", b64encode(bundle.map.read_bytes()).decode())
    answer = scrape(server, site, stack, code, scraping={"allowed_origins": [f"{site.url}/js/*"]})
    assert outcomes(answer) == (attempts, errors)
    assert (positions(answer) == RESOLVED) == link.startswith("data:")


@pytest.mark.parametrize(
    ("fields", "attempts", "error"),
    [
        ({}, [], "missing_source"),
        ({"allow_scraping": False}, ["disabled"], "scraping_disabled"),
        ({"scraping": {"enabled": False}}, ["disabled"], "scraping_disabled"),
        ({"scraping": {"allowed_origins": []}}, ["invalid_host"], "missing_source"),
        (
            {"scraping": {"allowed_origins": ["*:1", "*.7.0.0.1", "https://*"]}},
            ["invalid_host"],
            "missing_source",
        ),
    ],
)
def test_scraping_can_be_forbidden(server, site, stack, fields, attempts, error):
    answer = scrape(server, site, stack, "0", **fields)
    assert (outcomes(answer), site.asked) == ((attempts, [error]), [])


def test_scraping_reaches_no_private_address_unless_that_is_allowed(faultline, site, stack):
    with Server(faultline, faultline.home / "guarded") as guarded:
        answer = scrape(guarded, site, stack, "0", allow_scraping=True)
    assert (outcomes(answer), site.asked) == ((["download_error"], ["missing_source"]), [])


def test_a_request_of_the_wrong_shape_names_the_field(server):
    body = {"stacktraces": [{"frames": [{"abs_path": URL, "lineno": "1"}]}]}
    answer = server.post("/symbolicate-js", json_body=body, status=422)
    assert answer.json["detail"].startswith("stacktraces[0]: frames[0]: lineno")


def test_the_list_of_allowed_origins_is_limited(server):
    body = {"stacktraces": [], "scraping": {"allowed_origins": ["shop.example"] * 6000}}
    assert "64 KiB" in server.post("/symbolicate-js", json_body=body, status=422).json["detail"]


def test_an_event_is_printed_as_a_stack(faultline, bundle, stack):
    event = json.dumps(event_of(sentry_frames(stack)))
    lines = faultline("symbolicate", "-s", bundle.folder, "-", stdin=event).stdout.splitlines()
    assert lines[:2] == ["RangeError: no price", "    at priceOf (../src/cart.js:2:9)"]
