"""Alerts, as a receiver on loopback gets them."""

import hmac
import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from queue import Queue

import pytest

from support.builder import SHOP_C
from support.command import HANG_SECONDS
from support.inbox import Inbox, named_crash, native_crash
from support.server import eventually

HOUR = 3600


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.status
        self.server.posts.put((self.path, self.headers, body))
        self.send_response(status)
        self.send_header("Location", f"{self.server.url}/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


class Receiver(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.status = 200
        self.posts = Queue()

    def next(self):
        self.path, self.headers, self.body = self.posts.get(timeout=HANG_SECONDS)
        return json.loads(self.body)

    def drain(self, inbox):
        """Every alert so far: they come in order, so a test marks their end."""
        inbox.request("POST", "webhook/test", status=202)
        alerts = []
        while (alert := self.next())["type"] != "test":
            alerts.append(alert)
        return alerts


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        threading.Thread(target=receiver.serve_forever, args=(0.01,), daemon=True).start()
        yield receiver
        receiver.shutdown()


@pytest.fixture
def inbox(inbox):
    """Leaves no alert to be sent to a port that somebody else has by then."""
    yield inbox
    inbox.request("DELETE", "webhook", status=204)


def hook(inbox, url, status=200, **fields):
    return inbox.request("PUT", "webhook", json_body={"url": url, **fields}, status=status).json


def state(inbox):
    return inbox.get("webhook")["webhook"]


def summary(alerts):
    return [(alert["type"], alert["issue"]["culprit"]) for alert in alerts]


def test_a_new_issue_and_its_regression_are_told_once_each_and_signed(inbox, receiver):
    secret = hook(inbox, receiver.url)["webhook"]["secret"]
    inbox.send(named_crash("pay"), named_crash("pay"))
    [issue] = inbox.issues()
    inbox.request("PATCH", f"issues/{issue['id']}", json_body={"status": "resolved"})
    inbox.send(*(named_crash("pay", release=f"shop@{each}") for each in ("1.0", "1.1", "1.1")))

    new, back = receiver.drain(inbox)
    assert (new["type"], new["release"]) == ("new_issue", "shop@1.0")
    assert (back["type"], back["release"]) == ("regression", "shop@1.1")
    page = f"{inbox.server.web.url}/#/projects/{inbox.project}/issues/{issue['id']}"
    expected = {key: issue[key] for key in ("id", "title", "culprit", "kind")} | {"url": page}
    assert new["issue"] == back["issue"] == expected
    signature = hmac.new(secret.encode(), receiver.body, "sha256").hexdigest()
    assert receiver.headers["X-Faultline-Signature"] == f"sha256={signature}"
    assert receiver.headers["Content-Type"] == "application/json"


def test_a_reports_text_stays_text(inbox, receiver):
    hook(inbox, receiver.url)
    words = '`@here <!channel> &", "type": "x'
    inbox.send(named_crash("pay", release=words))
    alert = receiver.next()
    assert (alert["type"], alert["release"]) == ("new_issue", words)
    assert '`\'@here &lt;!channel&gt; &amp;", "type": "x`' in alert["text"]


def test_a_spike_is_many_more_events_than_usual_and_is_told_once(inbox, receiver):
    now = time.time()
    counts = {"sudden": 4, "steady": 4, "ignored": 4, "rare": 3, "part": 2, "merged": 2}
    inbox.send(
        *(named_crash(name, timestamp=now) for name in counts for _ in range(counts[name])),
        *(named_crash("steady", timestamp=now - hours * HOUR) for hours in range(4, 14)),
        *(named_crash("past", timestamp=now - 5 * HOUR) for _ in range(4)),
    )
    ids = {issue["culprit"]: issue["id"] for issue in inbox.issues()}
    inbox.request("PATCH", f"issues/{ids['ignored']}", json_body={"status": "ignored"})
    inbox.request("POST", f"issues/{ids['merged']}/merge", json_body={"issues": [ids["part"]]})

    hook(inbox, receiver.url, spike_threshold=4)
    spikes = [receiver.next(), receiver.next()]
    assert sorted(summary(spikes)) == [("spike", "merged"), ("spike", "sudden")]
    assert [alert["events"] for alert in spikes] == [4, 4]
    hook(inbox, receiver.url, spike_threshold=3)
    assert summary([receiver.next(), *receiver.drain(inbox)]) == [("spike", "rare")]


def test_late_symbols_announce_no_issue_again(serve, receiver, builder):
    inbox, app = Inbox(serve()), builder.macho(SHOP_C)
    hook(inbox, receiver.url)
    inbox.send(native_crash(app, "stock_reserve"))
    inbox.upload(app)
    assert inbox.counts() == [("stock_reserve", 1)]
    assert [alert["type"] for alert in receiver.drain(inbox)] == ["new_issue"]


def test_alerts_are_tried_again_in_order_and_after_a_restart(serve, receiver):
    inbox = Inbox(serve())
    receiver.status = 503
    hook(inbox, receiver.url)
    for name in ("first", "second"):
        inbox.send(named_crash(name))
    refused = receiver.next()
    eventually(lambda: "503" in state(inbox)["last_failure"])
    assert state(inbox)["waiting"] == 2
    inbox.server.stop()
    receiver.status, receiver.posts = 200, Queue()
    inbox.server.start()
    alerts = [receiver.next(), receiver.next()]
    assert summary(alerts) == [("new_issue", "first"), ("new_issue", "second")]
    assert alerts[0]["id"] == refused["id"]
    eventually(lambda: (state(inbox)["waiting"], state(inbox)["last_failure"]) == (0, ""))
    assert receiver.url not in inbox.server.log


def test_a_refused_message_holds_up_no_other(inbox, receiver):
    receiver.status = 400
    hook(inbox, receiver.url)
    inbox.send(named_crash("a"), named_crash("b"))
    assert sorted(summary(receiver.drain(inbox))) == [("new_issue", "a"), ("new_issue", "b")]


def test_a_stalled_receiver_holds_up_no_other_project(inbox, receiver):
    other = Inbox.of_new_project(inbox.server)
    hook(other, receiver.url)
    with socket.create_server(("127.0.0.1", 0)) as stalled:
        stalled.settimeout(HANG_SECONDS)
        hook(inbox, f"http://127.0.0.1:{stalled.getsockname()[1]}/")
        inbox.send(named_crash("pay"))
        with stalled.accept()[0]:
            assert receiver.drain(other) == []
            assert (state(inbox)["waiting"], state(inbox)["last_failure"]) == (1, "")
            inbox.request("DELETE", "webhook", status=204)


def test_a_redirect_is_not_followed(inbox, receiver):
    receiver.status = 307
    hook(inbox, receiver.url)
    receiver.drain(inbox)
    eventually(lambda: "redirects are not followed" in state(inbox)["last_failure"])
    assert (receiver.path, receiver.posts.empty(), state(inbox)["waiting"]) == ("/hook", True, 0)


def test_settings_are_checked_and_kept(inbox, receiver):
    url = receiver.url
    for bad in (url.replace("http", "ftp"), url[7:], "http://", f"{url} x", f"{url}\r\nA: b", None):
        hook(inbox, bad, 422)
    for fields in (
        {"secret": ""},
        {"secret": 1},
        {"spike_threshold": -1},
        {"spike_threshold": "x"},
    ):
        hook(inbox, url, 422, **fields)
    assert state(inbox) is None

    hook(inbox, url, secret="ours", spike_threshold=0)
    kept = hook(inbox, f" {url}/2\n")["webhook"]
    assert (kept["url"], kept["secret"], kept["spike_threshold"]) == (f"{url}/2", "ours", 0)
    inbox.request("DELETE", "webhook", status=204)
    assert state(inbox) is None
