"""A full disk, a report that ends the process, and little memory."""

import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from support.inbox import Inbox, envelope, named_crash
from support.server import Server, eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they use prlimit and /proc")


def leave_room(server: Server, size: int) -> None:
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def crash_in(function: str, **fields: object) -> bytes:
    return envelope([("event", named_crash(function, **fields))])


def test_a_full_disk_gives_503_and_the_server_recovers(serve):
    inbox = Inbox(serve())
    inbox.send(named_crash("before"))
    leave_room(inbox.server, 0)
    body = crash_in("during")
    assert inbox.post_envelope(body, status=503).headers["Retry-After"]
    assert inbox.counts() == [("before", 1)]

    leave_room(inbox.server, resource.RLIM_INFINITY)
    inbox.post_envelope(body)
    inbox.settle()
    assert inbox.counts() == [("before", 1), ("during", 1)]


def test_opening_the_files_writes_nothing_and_so_needs_no_room(serve):
    server = serve()
    server.stop()
    server.start()
    for name in ("queue", "events"):
        assert (server.data / f"inbox/{name}.sqlite-wal").stat().st_size == 0


def test_the_last_of_a_disk_is_kept_for_making_room(serve):
    server = serve()
    server.stop()
    script = 'mount -t tmpfs -o size=32m tmpfs "$0" && exec "$@"'
    on_small_disk = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, server.data]
    if subprocess.run([*on_small_disk, "true"], check=False).returncode:
        pytest.skip("this system lets no process mount a disk of its own")
    server.command[:0] = on_small_disk
    server.start()
    inbox = Inbox(server)
    inbox.send(named_crash("before"))

    disk = Path(f"/proc/{server.process.pid}/root{server.data}")
    (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - (3 << 20)))
    assert "disk is full" in inbox.post_envelope(crash_in("during"), status=503).text
    assert inbox.request("DELETE", "releases/shop%401.0").json == {"deleted_events": 1}

    (disk / "filler").unlink()
    inbox.send(named_crash("after"))
    assert inbox.counts() == [("after", 1)]


def test_an_event_that_fits_only_the_queue_waits_there(serve):
    inbox = Inbox(serve())
    server = inbox.server
    leave_room(server, (server.data / "inbox/queue.sqlite-wal").stat().st_size + 20_000)
    inbox.post_envelope(crash_in("pay"))
    server.wait_for_log("events wait in the queue")
    assert inbox.backlog() == 1
    eventually(lambda: server.metrics()["faultline_inbox_store_errors_total"])

    leave_room(server, resource.RLIM_INFINITY)
    inbox.settle()
    assert inbox.counts() == [("pay", 1)]


def test_a_message_that_keeps_ending_the_server_is_set_aside(serve):
    server = serve(env={"FAULTLINE_INBOX_WORKERS": 0})
    inbox = Inbox(server)
    for function in ("poison", "suspect", "innocent"):
        inbox.post_envelope(crash_in(function))
    server.stop()
    with closing(sqlite3.connect(server.data / "inbox/queue.sqlite")) as queue, queue:
        queue.execute("UPDATE messages SET attempts = 4 - number")

    del server.env["FAULTLINE_INBOX_WORKERS"]
    server.start()
    inbox.settle()
    assert inbox.counts() == [("innocent", 1), ("suspect", 1)]
    [failed] = inbox.events(failed="true")
    assert "ended 3 times" in failed["failure"]
    assert b"poison" in inbox.request("GET", f"events/{failed['id']}/original").body


def test_an_event_whose_page_keeps_ending_the_server_is_shown_without_its_stacks(serve):
    inbox = Inbox(serve())
    events = named_crash("deadly"), named_crash("unlucky")
    inbox.send(*events)
    deadly, unlucky = (event["event_id"] for event in events)
    folder = inbox.server.data / "inbox"
    for purpose in ("page", "download"):
        (folder / f"{purpose}-1-{deadly}").write_bytes(bytes(3))
        (folder / f"{purpose}-1-{unlucky}").write_bytes(bytes(2))

    page = inbox.event(deadly)
    assert (page["culprit"], page["detail"]) == ("deadly", None)
    assert f"inbox/page-1-{deadly}" in page["failure"]
    assert "ended 3 times" in inbox.request("GET", f"events/{deadly}/apple", status=422).text
    assert "deadly" in inbox.request("GET", f"events/{deadly}/original").text

    assert inbox.event(unlucky)["detail"]["stacks"]
    assert "unlucky" in inbox.request("GET", f"events/{unlucky}/apple").text
    assert not list(folder.glob(f"*-{unlucky}"))


def test_it_is_one_process_whose_memory_does_not_follow_the_backlog(serve, faultline):
    # The sanitizer would keep what is freed.
    sanitizer = faultline.env["ASAN_OPTIONS"] + ":quarantine_size_mb=1"
    server = serve(env={"FAULTLINE_INBOX_WORKERS": 0, "ASAN_OPTIONS": sanitizer})
    inbox = Inbox(server)
    attachment = ({"type": "attachment", "filename": "noise"}, Random(0).randbytes(1 << 20))
    for _ in range(60):
        inbox.post_envelope(envelope([("event", named_crash("pay")), attachment]))
    idle = server.metrics()["faultline_resident_memory_bytes"]
    server.stop()
    del server.env["FAULTLINE_INBOX_WORKERS"]
    server.start()
    inbox.settle()

    assert inbox.counts() == [("pay", 60)]
    process = Path(f"/proc/{server.process.pid}")
    peak = 1024 * int((process / "status").read_text().partition("VmHWM:")[2].split()[0])
    assert peak < min(idle + 50e6, 200e6)
    assert not any(each.read_text() for each in process.glob("task/*/children"))
