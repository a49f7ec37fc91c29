"""Files of reports, sent to the API."""

import gzip
import io
import json
import zipfile

import pytest

from support.folders import CHECKOUT
from support.inbox import Inbox, envelope, named_crash

CRASH = (CHECKOUT / "examples/Shop.crash").read_text()


def crash(number: int) -> bytes:
    return CRASH.replace("[4127]", f"[{number}]").encode()


def zipped(files: dict[str, bytes]) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, contents in files.items():
            writer.writestr(name, contents)
    return archive.getvalue()


def ids(answer) -> list[str]:
    return [event["id"] for event in answer.json["events"]]


def original(inbox, event_id: str) -> bytes:
    return inbox.request("GET", f"events/{event_id}/original").body


def total(inbox) -> int:
    return sum(count for _, count in inbox.counts())


def test_a_report_counts_once_however_it_was_saved(inbox):
    first = CRASH.replace("\n", "\r\n").encode("utf-16")
    (event_id,) = ids(inbox.send_report(first))
    respaced = CRASH.expandtabs().replace("\n", " \n")
    for saved in CRASH.encode(), CRASH.encode("utf-8-sig"), f"\n{respaced}\n".encode():
        assert ids(inbox.send_report(saved)) == [event_id]
    packed = inbox.request(
        "POST", "reports", gzip.compress(first), headers={"Content-Encoding": "gzip"}
    )
    assert ids(packed) == [event_id]
    assert total(inbox) == 1
    assert original(inbox, event_id) == first


@pytest.mark.parametrize("quote", ["", "> "])
@pytest.mark.parametrize(
    "report", [CRASH, json.dumps(named_crash("pay", event_id=None), indent=1)], ids=["text", "json"]
)
def test_a_report_counts_once_whichever_mail_it_is_in(inbox, report, quote):
    pasted = "".join(f"{quote}{line}\n" for line in report.splitlines())
    mail = f"From: Ann\nDate: Monday\n\nIt crashed again:\n\n{pasted}\nThanks,\nAnn\n"
    assert ids(inbox.send_report(mail.encode())) == ids(inbox.send_report(report.encode()))
    assert total(inbox) == 1


def test_each_text_report_in_a_file_is_an_event_of_its_own(inbox):
    together = ids(inbox.send_report(b"\n".join(map(crash, (1, 2, 3)))))
    assert [original(inbox, each).strip() for each in together] == [
        crash(number).strip() for number in (1, 2, 3)
    ]
    assert ids(inbox.send_report(crash(2))) == together[1:2]
    assert total(inbox) == 3


@pytest.mark.parametrize(
    "join",
    [json.dumps, lambda events: "\n".join(map(json.dumps, events))],
    ids=["array", "lines"],
)
def test_each_json_report_in_a_file_is_an_event_of_its_own(inbox, join):
    events = [named_crash(name) for name in ("pay", "ship", "ship")]
    assert ids(inbox.send_report(join(events).encode())) == [each["event_id"] for each in events]
    assert inbox.counts() == [("pay", 1), ("ship", 2)]


def test_damage_is_kept_with_its_reason_and_costs_no_report_before_it(inbox):
    answer = inbox.send_report(json.dumps(named_crash("pay")).encode() + b'\n{"cut": ')
    sound, damaged = answer.json["events"]
    assert "failure" not in sound
    assert "not valid JSON at line 2" in damaged["failure"]
    assert inbox.counts() == [("pay", 1)]
    assert [each["id"] for each in inbox.events(failed="true")] == [damaged["id"]]


def test_a_zip_gives_its_reports_and_nothing_else(inbox):
    point = "a.xccrashpoint/Filters"
    files = {
        "a.crash": crash(1),
        "empty.crash": b"",
        "inner.zip": zipped({"b.txt": crash(2)}),
        "notes.txt": b"It crashed twice.",
        "screen.png": b"\x89PNG\0",
        "__MACOSX/._a.crash": b"\0\5",
        f"{point}/one/Logs/c.crash": crash(3),
        f"{point}/two/Logs/LocallySymbolicated/c.crash": crash(4),
    }
    events = inbox.request("POST", "reports?name=all.zip", zipped(files)).json["events"]
    assert [(each["name"], "failure" in each) for each in events] == [
        ("all.zip/a.crash", False),
        (f"all.zip/{point}/one/Logs/c.crash", False),
        ("all.zip/empty.crash", True),
        ("all.zip/inner.zip/b.txt", False),
    ]
    inbox.settle()
    assert total(inbox) == 3


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"", "mine: empty"),
        (b"Dear support,\n", "mine: not a crash report"),
        (b"\x7fELF\2\1\1" + bytes(99), "mine: a program or debug file"),
        (zipped({"notes.txt": b"hello"}), "mine: holds no crash report"),
        (zipped({"a.crash": crash(1)})[:200], "mine: "),
    ],
    ids=["empty", "prose", "program", "other zip", "cut zip"],
)
def test_what_is_no_report_is_refused_with_its_name_and_the_cause(inbox, contents, cause):
    answer = inbox.request("POST", "reports?name=mine", contents, status=400)
    assert answer.json["detail"].startswith(cause)
    inbox.settle()
    assert not inbox.get("overview")["has_events"]


@pytest.mark.parametrize("project", [0, 999_999, 2**63, "x"])
def test_the_project_must_exist(inbox, project):
    server = inbox.server
    server.post(f"/api/v1/projects/{project}/reports", crash(1), token=server.token, status=404)


def test_a_request_past_a_limit_leaves_nothing(serve):
    inbox = Inbox(serve(config={"crash_file_body_max_bytes": 1_000_000}))
    swollen = zipped({"a.crash": crash(1), "b.crash": b"\n" * 1_000_000})
    assert "limit of 1000000" in inbox.request("POST", "reports", swollen, status=400).text
    crowd = json.dumps({"crashDiagnostics": [{}] * 10_001}).encode()
    assert "limit of 10000" in inbox.request("POST", "reports", crowd, status=413).text
    inbox.settle()
    assert not inbox.get("overview")["has_events"]


def test_every_public_report_gives_the_events_that_the_command_finds(inbox, corpus, faultline):
    damaged = []
    for path in sorted((corpus / "apple-reports").iterdir()):
        if path.suffix == ".snap":
            continue
        found = faultline("symbolicate", "--format=json", path, status=None)
        events = ids(inbox.request("POST", "reports", path.read_bytes()))
        assert len(set(events)) == len(found.stdout.splitlines()) + found.status, path
        damaged += events[-1:] if found.status else []
    inbox.settle()
    assert sorted(each["id"] for each in inbox.events(failed="true")) == sorted(damaged)


def test_a_payloads_diagnostics_are_read_alone_as_they_are_together(inbox, corpus, faultline):
    path = corpus / "apple-reports/metrickit-simulated-all-kinds.json"
    pieces = [original(inbox, each) for each in ids(inbox.send_report(path.read_bytes()))]
    assert len(pieces) > 1
    alone = faultline("symbolicate", "--format=json", "-", stdin=b"\n".join(pieces).decode())
    assert alone.stdout == faultline("symbolicate", "--format=json", path).stdout


def test_a_crash_during_which_kscrash_crashed_counts_once(inbox, corpus):
    report = json.loads((corpus / "apple-reports/kscrash-badpointer.json").read_text())
    (event_id,) = ids(inbox.send_report(json.dumps(report | {"recrash_report": report}).encode()))
    assert json.loads(original(inbox, event_id)) == report


@pytest.mark.parametrize("by_dsn", [True, False])
def test_values_that_a_strict_parser_refuses_do_not_cost_the_event(inbox, by_dsn):
    numbers = {"huge": 10**30, "low": -(2**63) - 1, "most": 2**64 - 1, "odd": float("-inf")}
    event = named_crash("pay", extra=numbers | {"cut": '😀 "\\ud83d" \ud83d é\udc00 BYTE'})
    body = json.dumps(event).encode().replace(b"BYTE", b"\xc3")
    if by_dsn:
        inbox.post_envelope(envelope([("event", body)]))
    else:
        inbox.request("POST", "reports", body)
    inbox.settle()
    assert inbox.event(event["event_id"])["detail"]["extra"] == {
        "huge": str(10**30),
        "low": str(-(2**63) - 1),
        "most": 2**64 - 1,
        "odd": "-Infinity",
        "cut": '😀 "\\ud83d" \ufffd é\ufffd \ufffd',
    }
