"""Unmodified SDKs, and what they recorded on iPhones."""

import csv
import gzip
import subprocess
import sys

from support.command import HANG_SECONDS
from support.courier import COURIER, Courier
from support.inbox import envelope
from support.sdk import Sdk

PYTHON_APP = """
import sys, sentry_sdk

def pay():
    raise ValueError("no such card")

sentry_sdk.init(sys.argv[1], release="shop@2.0", traces_sample_rate=1, shutdown_timeout=60,
                auto_enabling_integrations=False, http_proxy="", server_name="till")
sentry_sdk.set_user({"id": "ann"})
sentry_sdk.start_session()
sentry_sdk.capture_message("the till is open")
sentry_sdk.add_attachment(bytes=b"2 pears", filename="cart.txt")
pay()
"""


def test_sentrys_python_sdk_sends_events_sessions_and_attachments(inbox):
    app = [sys.executable, "-c", PYTHON_APP, inbox.dsn]
    ended = subprocess.run(app, capture_output=True, text=True, timeout=HANG_SECONDS)
    assert ended.stderr.splitlines()[-1] == "ValueError: no such card"
    inbox.settle()
    (error,) = inbox.events(q="no such card")
    assert (error["culprit"], error["release"], error["user"]) == ("pay", "shop@2.0", "ann")
    assert inbox.request("GET", f"events/{error['id']}/attachments/0").body == b"2 pears"
    assert len(inbox.events(q="the till is open")) == 1
    assert inbox.events(failed="true") == []
    assert inbox.get("overview")["health"]["sessions"] == 1


def test_our_sdks_crash_counts_once_by_dsn_and_as_a_file(inbox, builder, tmp_path):
    courier = Courier(Sdk(builder).program(COURIER), tmp_path / "sdk")
    inbox.server.post(
        "/api/v1/symbols", courier.program.path.read_bytes(), token=inbox.server.token
    )
    courier("user=ann", "segv", dsn=inbox.dsn)
    (record,) = (path.read_bytes() for path in courier.records())
    courier("flush", dsn=inbox.dsn)
    assert courier.records() == []
    inbox.settle()
    assert inbox.counts() == [("lose_parcel", 1)]
    health = inbox.get("overview")["health"]
    assert (health["crashed_sessions"], health["crashed_users"]) == (1, 1)
    assert inbox.send_report(record).json["events"][0]["id"] == inbox.events()[0]["id"]
    assert inbox.counts() == [("lose_parcel", 1)]


def test_iphones_events_reach_their_lines(inbox, corpus):
    folder = corpus / "crashprobe"
    for dwarf in folder.glob("dSYMs/*/Contents/Resources/DWARF/*"):
        inbox.server.post("/api/v1/symbols", dwarf.read_bytes(), token=inbox.server.token)
    expected = {}
    for row in csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"):
        body = gzip.compress(envelope([("event", (folder / row["event"]).read_bytes())]), 1)
        event_id = inbox.post_envelope(body, {"Content-Encoding": "gzip"}).json["id"]
        expected[event_id] = row["first_app_frame"]
    inbox.settle()
    assert sum(count for _, count in inbox.counts()) == len(expected) > 20
    for event_id, place in expected.items():
        assert place in inbox.request("GET", f"events/{event_id}/apple").text, event_id
