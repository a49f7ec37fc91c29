"""What late symbols take from the data folder, and leave in it."""

import sqlite3
from contextlib import closing

import pytest

from support.builder import SHOP_C
from support.inbox import Inbox, native_crash
from support.server import eventually

FIRST, SECOND = "stock_reserve", "main"


@pytest.fixture(scope="module")
def app(builder):
    return builder.macho(SHOP_C)


def test_symbols_that_came_while_the_server_was_down_count(serve, faultline, app):
    inbox = Inbox(serve())
    inbox.send(native_crash(app, FIRST))
    inbox.server.kill()
    faultline("symbols", "add", "--store", inbox.server.store, app.dsym)
    inbox.server.start()
    eventually(lambda: inbox.counts() == [(FIRST, 1)])


def test_an_event_whose_rereading_keeps_ending_the_server_is_set_aside(serve, app):
    inbox = Inbox(serve())
    deadly, unlucky = native_crash(app, SECOND), native_crash(app, FIRST)
    inbox.send(deadly, unlucky)
    folder = inbox.server.data / "inbox"
    marker = folder / f"rereading-1-{deadly['event_id']}"
    marker.write_bytes(bytes(3))
    (folder / f"rereading-1-{unlucky['event_id']}").write_bytes(bytes(2))

    inbox.server.post("/api/v1/symbols", app.dwarf.read_bytes(), token=inbox.server.token)
    eventually(lambda: (FIRST, 1) in inbox.counts())
    assert "stock.c" not in str(inbox.event(deadly["event_id"])["detail"])
    assert list(folder.glob("rereading-*")) == [marker]
    assert marker.name in inbox.server.log


def test_a_page_is_stored_only_for_an_event_that_lacked_symbols(serve, app):
    inbox = Inbox(serve())
    inbox.send(native_crash(app, FIRST))
    inbox.upload(app)
    inbox.send(native_crash(app, FIRST))
    with closing(sqlite3.connect(inbox.server.data / "inbox/events.sqlite")) as events:
        rows = events.execute("SELECT length(detail) > 0 FROM readings ORDER BY number")
        assert [is_stored for (is_stored,) in rows] == [1, 0]
