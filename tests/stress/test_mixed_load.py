"""Every part of one server at work at once, for the thread sanitizer to watch."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event

from support.builder import SHOP_C
from support.inbox import Inbox, envelope, named_crash, native_crash
from support.minidump import crash_in
from support.server import eventually

ROUNDS = 40
FUNCTION = "stock_reserve"
SESSION = {"sid": "1" * 32, "init": True, "status": "ok", "attrs": {"release": "shop@1.0"}}


def send(inbox, app, number):
    for event in native_crash(app, FUNCTION), named_crash(f"bug{number % 4}"):
        inbox.post_envelope(envelope([("event", event), ("session", SESSION)]))


def browse(inbox, _app, number):
    inbox.get(("overview", "facets", "missing-symbols")[number % 3])
    inbox.issues(q=f"bug{number % 4}")
    for event in inbox.events(limit=1):
        assert inbox.event(event["id"])["detail"]
        inbox.request("GET", f"events/{event['id']}/apple")


def decide(inbox, _app, _number):
    ids = [issue["id"] for issue in inbox.issues(q="bug", status="all")]
    if len(ids) > 1:
        inbox.request("PATCH", f"issues/{ids[0]}", json_body={"status": "resolved"})
        inbox.request("POST", f"issues/{ids[0]}/merge", json_body={"issues": [ids[1]]})
        inbox.request("POST", f"issues/{ids[0]}/unmerge")


def symbolicate(inbox, app, _number):
    report = json.dumps(native_crash(app, FUNCTION)).encode()
    dump = crash_in(app, FUNCTION, "main").to_bytes()
    inbox.server.post("/applecrashreport", parts=[("apple_crash_report", "report", report)])
    inbox.server.post("/minidump", parts=[("upload_file_minidump", "dump", dump)])


def administer(inbox, app, _number):
    server = inbox.server
    server.metrics()
    server.post("/api/v1/symbols", app.dwarf.read_bytes(), token=server.token)
    server.get("/api/v1/symbols", token=server.token)
    Inbox.of_new_project(server)


def test_no_event_is_lost_while_others_browse_merge_upload_and_symbolicate(serve, builder):
    app = builder.macho(SHOP_C)
    inbox = Inbox(serve("--threads", 4, config={"inbox_workers": 3, "inbox_trim_interval": "1s"}))
    inbox.send(*(native_crash(app, FUNCTION) for _ in range(ROUNDS)))  # for the sweep to regroup
    is_over = Event()

    def keep_doing(job):
        for number in count():
            job(inbox, app, number)
            if is_over.is_set():
                return

    jobs = (browse, browse, browse, decide, symbolicate, symbolicate, administer, administer)
    with ThreadPoolExecutor(len(jobs) + 2) as pool:
        others = [pool.submit(keep_doing, job) for job in jobs]
        try:
            list(pool.map(lambda number: send(inbox, app, number), range(ROUNDS)))
            inbox.settle()
            eventually(lambda: not inbox.missing_symbols())
        finally:
            is_over.set()
    for other in others:
        other.result()

    bugs = [(f"bug{number}", ROUNDS // 4) for number in range(4)]
    assert inbox.counts(status="all") == [*bugs, (FUNCTION, 2 * ROUNDS)]
