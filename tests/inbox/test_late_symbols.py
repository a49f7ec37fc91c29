"""Crashes that came before their symbols are named and regrouped by themselves."""

import json

import pytest

from support.builder import SHOP_C
from support.inbox import Inbox, envelope, native_crash
from support.server import eventually

FIRST, SECOND = "stock_reserve", "main"
MORE_THAN_A_PAGE = 70


@pytest.fixture(scope="module")
def app(builder):
    return builder.macho(SHOP_C)


@pytest.fixture(scope="module")
def rebuilt(builder):
    return builder.macho(SHOP_C, flags=["-O0"])


def test_an_upload_regroups_earlier_crashes_and_counts_each_once(serve, app, rebuilt):
    inbox = Inbox(serve())
    inbox.upload(rebuilt)
    early = [native_crash(app, FIRST, "main") for _ in range(MORE_THAN_A_PAGE)]
    known = native_crash(rebuilt, FIRST, "main", release="shop@1.1")
    inbox.send(*early, native_crash(app, SECOND), known)
    assert sorted(count for _, count in inbox.counts()) == [1, 1, MORE_THAN_A_PAGE]
    [missing] = inbox.get("missing-symbols")["app"]
    assert (missing["release"], missing["events"]) == ("shop@1.0", MORE_THAN_A_PAGE + 1)

    inbox.upload(app)
    inbox.send(early[0])
    assert inbox.counts() == sorted([(FIRST, MORE_THAN_A_PAGE + 1), (SECOND, 1)])
    assert inbox.get("overview")["events"] == MORE_THAN_A_PAGE + 2
    assert "stock.c" in str(inbox.event(early[0]["event_id"])["detail"])
    eventually(lambda: inbox.server.metrics()["faultline_inbox_revisions_total"] > MORE_THAN_A_PAGE)


def test_a_decision_and_attachments_outlast_regrouping(serve, app):
    inbox = Inbox(serve())
    event = native_crash(app, FIRST)
    log = ({"type": "attachment", "filename": "log.txt"}, b"last words")
    inbox.post_envelope(envelope([("event", event), log]))
    inbox.settle()
    [raw] = inbox.issues()
    inbox.request("PATCH", f"issues/{raw['id']}", json_body={"status": "ignored"})

    inbox.upload(app)
    assert inbox.counts(status="all") == inbox.counts(status="ignored") == [(FIRST, 1)]
    assert inbox.request("GET", f"events/{event['event_id']}/attachments/0").body == b"last words"


def test_a_dsym_after_its_binary_adds_the_lines(serve, app):
    inbox = Inbox(serve())
    event = native_crash(app, FIRST)
    inbox.send(event)
    inbox.server.post("/api/v1/symbols", app.binary.read_bytes(), token=inbox.server.token)
    eventually(lambda: inbox.counts() == [(FIRST, 1)])

    inbox.upload(app)
    assert "stock.c" in str(inbox.event(event["event_id"])["detail"])
    assert inbox.counts() == [(FIRST, 1)]


def test_symbols_come_from_the_servers_sources(serve, faultline, app, tmp_path):
    faultline("symbols", "sort", "-o", tmp_path, app.dsym)
    inbox = Inbox(serve("--source", f"unified+{tmp_path}"))
    inbox.send(native_crash(app, FIRST), native_crash(app, FIRST))
    eventually(lambda: inbox.counts() == [(FIRST, 2)])

    inbox.send(native_crash(app, SECOND))
    assert inbox.counts() == sorted([(FIRST, 2), (SECOND, 1)])


def test_a_page_made_when_it_is_opened_equals_one_that_was_stored(serve, app):
    inbox = Inbox(serve())
    early = native_crash(app, FIRST, "main")
    late = early | {"event_id": "1" * 32}
    inbox.send(early)
    inbox.upload(app)
    inbox.send(late)
    stored, made = (inbox.event(each["event_id"])["detail"] for each in (early, late))
    assert json.dumps(made).replace(late["event_id"], early["event_id"]) == json.dumps(stored)
    assert "stock.c" in str(made)
