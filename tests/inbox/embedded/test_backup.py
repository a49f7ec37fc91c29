"""`faultline backup`, and serving what it made."""

import resource
import stat

import pytest

from support.builder import SHOP_C
from support.flood import Flood, stored_ids
from support.inbox import Inbox, native_crash
from support.server import Server


def test_a_backup_under_load_has_all_that_was_acknowledged_before(
    serve, faultline, builder, tmp_path
):
    app = builder.macho(SHOP_C)
    inbox = Inbox(serve("--store", tmp_path / "symbols"))
    server = inbox.server
    inbox.upload(app)
    made = server.post("/api/v1/tokens", json_body={"name": "ci"}, token=server.token, status=201)
    copy = tmp_path / "copy"
    with Flood(inbox) as flood:
        flood.wait_for(30)
        before = set(flood.acknowledged)
        faultline("backup", "--data", server.data, "--store", tmp_path / "symbols", copy)
    assert stat.S_IMODE(copy.stat().st_mode) == 0o700

    with Server(faultline, copy) as restored_server:
        restored = Inbox(restored_server)
        stored = stored_ids(restored)
        assert before <= set(stored)
        assert restored.key == inbox.key
        restored.send(native_crash(app, "main"))
        assert restored.counts() == [("flood", len(stored)), ("main", 1)]
        restored_server.get("/api/0", token=made.json["token"])


@pytest.fixture
def data(serve):
    server = serve()
    server.stop()
    return server.data


def test_it_refuses_what_would_lose_or_mislead(faultline, data, tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    for source, destination, cause in (
        (data, tmp_path, "is there already"),
        (data, tmp_path / "mine.txt", "is there already"),
        (data, tmp_path / "absent/copy", "No such file"),
        (data, data / "store/copy", "inside the store"),
        (tmp_path / "typo", tmp_path / "copy", "not a server's data folder"),
    ):
        assert cause in faultline("backup", "--data", source, destination, status=1).stderr
    assert "one new folder" in faultline("backup", "--data", data, status=2).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


def test_a_backup_appears_whole_or_not_at_all(faultline, data, tmp_path):
    command = ("backup", "--data", data, "copy/")
    failed = faultline(*command, cwd=tmp_path, limits={resource.RLIMIT_FSIZE: 40_000}, status=1)
    assert ".sqlite" in failed.stderr
    assert not list(tmp_path.iterdir())

    faultline(*command, cwd=tmp_path)
    names = {path.name for path in (tmp_path / "copy/inbox").iterdir()}
    assert names == {"queue.sqlite", "events.sqlite", "registry.sqlite"}
