"""The JSON views of a project whose events are known."""

from datetime import datetime, timezone
from time import time
from uuid import uuid4

import pytest

from support.builder import SHOP_C, source_line
from support.inbox import Inbox, envelope, named_crash, native_crash
from support.openapi import OPERATIONS, check_against

HOUR, DAY = 3600, 86400
NOW = int(time())
IPAD = {"os": {"name": "iPadOS", "version": "16.1"}, "device": {"model": "iPad13,1"}}
ODD_TEXT = "50%_'; -- \"<b>é\\"


def crash(function, age, user, **fields):
    return named_crash(function, f"{function}_caller", timestamp=NOW - age, **fields) | {
        "user": {"id": user}
    }


EVENTS = [
    crash("pay", 20 * DAY, "ann", tags={"plan": "free"}),
    crash("pay", 3 * DAY, "ann", tags={"plan": "plus", "url": "app://cart"}),
    crash("pay", 3 * HOUR, "bob", tags={"plan": "plus"}, release="shop@1.10", contexts=IPAD),
    crash("browse", 10 * DAY, "ann", environment="beta"),
    crash("browse", 0, "cy", tags={"plan": "plus", "note": ODD_TEXT}, release="shop@1.9"),
    crash("sync", 2 * DAY, "dee"),
]


def sessions(release, **counts):
    started = datetime.fromtimestamp(NOW, timezone.utc).isoformat()
    buckets = [{"started": started, "did": user, **each} for user, each in counts.items()]
    return envelope([("sessions", {"aggregates": buckets, "attrs": {"release": release}})])


@pytest.fixture(scope="module")
def shop(shared_server):
    """Tests only read it."""
    inbox = Inbox.of_new_project(shared_server)
    inbox.post_envelope(sessions("shop@1.0", ann={"exited": 5, "crashed": 2}, dee={"exited": 1}))
    inbox.post_envelope(sessions("shop@2.0", ann={"exited": 2}))
    inbox.send(*EVENTS)
    return inbox


def issue_of(inbox, culprit):
    return next(each for each in inbox.issues(status="all") if each["culprit"] == culprit)


def seconds(text):
    return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, {"pay": 3, "browse": 2, "sync": 1}),
        ({"release": "", "tag": "", "period": "all"}, {"pay": 3, "browse": 2, "sync": 1}),
        ({"period": "24h"}, {"pay": 1, "browse": 1}),
        ({"period": "7d"}, {"pay": 2, "browse": 1, "sync": 1}),
        ({"release": "shop@1.10"}, {"pay": 1}),
        ({"environment": "beta"}, {"browse": 1}),
        ({"os": "iPadOS 16.1"}, {"pay": 1}),
        ({"device": "iPhone15,2"}, {"pay": 2, "browse": 2, "sync": 1}),
        ({"kind": "crash", "release": "shop@1.9"}, {"browse": 1}),
        ({"kind": "hang"}, {}),
        ({"tag": "plan:plus"}, {"pay": 2, "browse": 1}),
        ({"tag": ["plan:plus", "url:app://cart"]}, {"pay": 1}),
        ({"tag": ["plan:plus", "plan:free"]}, {}),
        ({"tag": "plan:plus", "period": "24h", "device": "iPad13,1"}, {"pay": 1}),
        ({"tag": f"note:{ODD_TEXT}"}, {"browse": 1}),
        ({"q": " IN SYNC "}, {"sync": 1}),
        ({"q": "wse_call"}, {"browse": 2}),
        ({"q": "ann"}, {"pay": 2, "browse": 1}),
        ({"q": "ann", "tag": "plan:free"}, {"pay": 1}),
        ({"q": "%"}, {}),
        ({"q": ODD_TEXT}, {}),
    ],
)
def test_every_view_agrees_under_a_filter(shop, filters, expected):
    issues = shop.issues(**filters)
    assert {each["culprit"]: each["count"] for each in issues} == expected
    assert {each["culprit"]: sum(each["trend"]["counts"]) for each in issues} == expected
    total = sum(expected.values())
    overview = shop.get("overview", **filters)
    events = shop.events(**filters)
    assert overview["has_events"]
    assert overview["events"] == sum(overview["timeline"]["counts"]) == len(events) == total
    assert overview["users"] == len({event["user"] for event in events})
    assert sum(each["count"] for each in shop.get("facets", **filters)["kind"]) == total
    page = shop.get(f"issues/{issue_of(shop, 'pay')['id']}", **filters)
    assert page["count"] == expected.get("pay", 0)
    assert page["users"] == len({each["user"] for each in events if each["culprit"] == "pay"})


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("count", ["pay", "browse", "sync"]),
        ("last_seen", ["browse", "pay", "sync"]),
        ("first_seen", ["sync", "browse", "pay"]),
    ],
)
def test_issues_are_ranked_and_paged(shop, order, expected):
    first = shop.get("issues", sort=order, limit=2)
    second = shop.get("issues", sort=order, limit=2, offset=first["next"])
    assert [each["culprit"] for each in first["issues"] + second["issues"]] == expected
    assert (first["total"], second["next"]) == (3, None)
    assert shop.issues(offset=99) == []


@pytest.mark.parametrize(("period", "step", "length"), [("24h", HOUR, 24), ("30d", DAY, 30)])
def test_each_event_falls_in_its_step_of_the_timeline(shop, period, step, length):
    timeline = shop.get("overview", period=period)["timeline"]
    since = seconds(timeline["since"])
    expected = [
        sum((event["timestamp"] - since) // step == at for event in EVENTS) for at in range(length)
    ]
    assert (timeline["step_seconds"], timeline["counts"]) == (step, expected)


def test_crash_free_rates_by_release(shop):
    overview = shop.get("overview")
    keys = "release", "events", "sessions", "crash_free_sessions", "crash_free_users"
    assert [tuple(each[key] for key in keys) for each in overview["releases"]] == [
        ("shop@2.0", 0, 2, 1, 1),
        ("shop@1.10", 1, 0, None, None),
        ("shop@1.9", 1, 0, None, None),
        ("shop@1.0", 4, 8, 0.75, 0.5),
    ]
    health = overview["health"]
    assert (health["crash_free_sessions"], health["users"]) == (0.8, 2)
    assert shop.get("overview", release="shop@2.0")["health"]["crash_free_sessions"] == 1


def test_an_issue_has_breakdowns_and_leads_through_its_events(shop):
    page = shop.get(f"issues/{issue_of(shop, 'pay')['id']}")
    assert (seconds(page["first_seen"]), seconds(page["last_seen"])) == (
        NOW - 20 * DAY,
        NOW - 3 * HOUR,
    )
    assert (page["first_release"], page["last_release"]) == ("shop@1.0", "shop@1.10")
    assert page["breakdowns"]["device"] == [
        {"value": "iPhone15,2", "count": 2},
        {"value": "iPad13,1", "count": 1},
    ]
    tags = {each["key"]: each["values"] for each in page["breakdowns"]["tags"]}
    assert tags["plan"] == [{"value": "plus", "count": 2}, {"value": "free", "count": 1}]
    walked = [page["latest_event"]]
    while older := shop.event(walked[-1])["older"]:
        walked.append(older)
    assert walked == [each["id"] for each in shop.events(issue=page["id"])]
    assert sorted(walked) == sorted(event["event_id"] for event in EVENTS[:3])


def test_arrivals_shift_no_page_of_events(inbox):
    inbox.send(*EVENTS[:4])
    first = inbox.get("events", limit=2)
    inbox.send(EVENTS[4])
    second = inbox.get("events", limit=2, after=first["next"])
    listed = [each["id"] for each in first["events"] + second["events"]]
    assert sorted(listed) == sorted(event["event_id"] for event in EVENTS[:4])
    assert second["next"] is None
    assert inbox.events(limit=1)[0]["id"] == EVENTS[4]["event_id"]


def test_a_merged_issue_adds_up_its_groups_and_counts_a_user_once(inbox):
    inbox.send(*EVENTS)
    pay, browse, sync = (issue_of(inbox, name)["id"] for name in ("pay", "browse", "sync"))
    inbox.request("POST", f"issues/{pay}/merge", json_body={"issues": [browse]})
    inbox.request("PATCH", f"issues/{sync}", json_body={"status": "resolved"})
    listed = inbox.get("issues")
    [merged] = listed["issues"]
    assert (merged["count"], sum(merged["trend"]["counts"]), merged["users"]) == (5, 5, 3)
    assert listed["statuses"] == {"unresolved": 1, "regressed": 0, "resolved": 1, "ignored": 0}
    assert inbox.counts(status="resolved") == [("sync", 1)]
    groups = inbox.get(f"issues/{pay}")["groups"]
    assert {each["culprit"]: each["count"] for each in groups} == {"pay": 3, "browse": 2}
    gone = inbox.get(f"issues/{browse}")
    assert (gone["successor"], gone["count"], gone["latest_event"]) == (pay, 0, None)
    assert inbox.events(issue=browse) == []

    inbox.send(crash("sync", 0, "dee", release="shop@2.0"))
    assert inbox.counts(status="regressed") == [("sync", 2)]


def test_a_raw_crash_shows_at_once_and_its_download_symbolicates(inbox, builder, faultline):
    app = builder.macho(SHOP_C, name="Exported")
    event = native_crash(app, "stock_panic", "main")
    inbox.send(event)
    assert [each["count"] for each in inbox.issues()] == [1]
    [lacking] = inbox.event(event["event_id"])["missing_symbols"]
    assert (lacking["uuid"], lacking["is_system"]) == (str(app.uuid), False)

    path = f"events/{event['event_id']}/apple"
    raw = inbox.request("GET", path)
    assert f'filename="{event["event_id"]}.crash"' in raw.headers["Content-Disposition"]
    assert "stock_panic" not in raw.text
    named = faultline("symbolicate", "-s", app.dsym, "-", stdin=raw.body).stdout
    place = f"stock.c:{source_line('shop/stock.c', 'stock_levels[1] = item')}"
    assert place in named
    inbox.upload(app)
    assert place in inbox.request("GET", path).text


def test_missing_symbols_are_listed_by_release_and_by_os_build(inbox):
    app, kit, core = (str(uuid4()) for _ in range(3))
    paths = {
        app: "/private/var/containers/Bundle/Application/1/Shop.app/Shop",
        kit: "/System/Library/Frameworks/UIKit.framework/UIKit",
        core: "/usr/lib/libobjc.A.dylib",
    }

    def raw(release, build, *uuids):
        event = named_crash(release=release)
        event["contexts"]["os"]["build"] = build
        for at, uuid in enumerate(uuids, 1):
            frames = event["exception"]["values"][0]["stacktrace"]["frames"]
            frames.append({"instruction_addr": hex((at << 32) + 64)})
            image = {"type": "macho", "debug_id": uuid, "code_file": paths[uuid]}
            event["debug_meta"]["images"].append(
                image | {"image_addr": hex(at << 32), "image_size": 4096}
            )
        return event

    inbox.send(
        raw("shop@1.0", "21A1", app, kit),
        raw("shop@1.1", "21B2", app, kit, core),
        raw("shop@1.1", "21B2", app, kit),
    )
    missing = inbox.get("missing-symbols")
    assert [(each["uuid"], each["release"], each["events"]) for each in missing["app"]] == [
        (app, "shop@1.1", 2),
        (app, "shop@1.0", 1),
    ]
    later, earlier = missing["system"]
    assert ("21B2" in later["os_build"], "21A1" in earlier["os_build"]) == (True, True)
    assert [(each["uuid"], each["events"]) for each in later["images"]] == [(kit, 2), (core, 1)]
    assert (later["events"], earlier["events"]) == (2, 1)
    check_view("missing-symbols", missing)


def test_an_attachment_is_a_file_to_save_whatever_it_claims(inbox):
    event = named_crash("pay")
    header = {"type": "attachment", "filename": 'é "x";.html', "content_type": "text/html"}
    inbox.post_envelope(envelope([("event", event), (header, b"<b>\0")]))
    inbox.settle()
    page = inbox.event(event["event_id"])
    check_view("events/{event}", page)
    [listed] = page["attachments"]
    assert (listed["name"], listed["size"]) == (header["filename"], 4)
    answer = inbox.request("GET", f"events/{page['id']}/attachments/{listed['position']}")
    assert (answer.body, answer.headers["Content-Type"]) == (b"<b>\0", "application/octet-stream")
    assert answer.headers["Content-Disposition"] == (
        "attachment; filename=\"____x__.html\"; filename*=UTF-8''%C3%A9%20%22x%22%3B.html"
    )


def test_a_failed_event_has_its_reason_and_its_original(inbox):
    assert not inbox.get("overview")["has_events"]
    inbox.send_report(b'{"cut": ')
    [failed] = inbox.events(failed="true")
    assert "JSON" in failed["failure"]
    page = inbox.event(failed["id"])
    check_view("events/{event}", page)
    assert (page["issue"], page["detail"], inbox.events()) == (None, None, [])
    assert inbox.get("overview")["has_events"]
    assert inbox.request("GET", f"events/{page['id']}/original").body == b'{"cut": '
    refusal = inbox.request("GET", f"events/{page['id']}/apple", status=422)
    assert failed["failure"] in refusal.json["detail"]


def test_a_message_can_be_downloaded_too(inbox):
    event = {"event_id": uuid4().hex, "message": "the till is open"}
    inbox.send(event)
    assert inbox.request("GET", f"events/{event['event_id']}/original").json == event
    assert event["message"] in inbox.request("GET", f"events/{event['event_id']}/apple").text


def test_a_clock_that_is_wrong_squeezes_no_chart(inbox):
    inbox.send(crash("pay", 7000 * DAY, "ann"), crash("pay", 0, "bob"))
    [issue] = inbox.issues()
    assert (issue["count"], sum(issue["trend"]["counts"])) == (2, 1)
    assert issue["trend"]["step_seconds"] == DAY
    alone = inbox.get("overview", q="ann")["timeline"]["counts"]
    assert (alone[0], len(alone) <= 96) == (1, True)
    assert inbox.get("overview", period="99999d")["events"] == 2


def test_a_clock_that_is_ahead_counts_as_the_time_of_receipt(inbox):
    inbox.send(crash("pay", -4000 * DAY, "ann"))
    [event] = inbox.events()
    assert event["occurred"] == event["received"]
    assert sum(inbox.get("overview")["timeline"]["counts"]) == 1


def check_view(path, value):
    response = OPERATIONS["GET", f"/api/v1/projects/{{project}}/{path}"]["responses"]["200"]
    check_against(response["content"]["application/json"]["schema"], value)


def test_views_have_the_described_shapes_even_when_empty(shop, inbox):
    for path in ("overview", "issues", "events", "facets", "missing-symbols"):
        check_view(path, shop.get(path))
        check_view(path, inbox.get(path))
    check_view("issues/{issue}", shop.get(f"issues/{issue_of(shop, 'pay')['id']}"))


@pytest.mark.parametrize(
    ("path", "parameter"),
    [
        ("issues?period=soon", "period"),
        ("overview?period=5m", "period"),
        ("issues?tag=plan", "tag"),
        ("issues?" + "tag=a:b&" * 17, "tag"),
        ("issues?q=" + "x" * 1025, "q"),
        ("issues?status=open", "status"),
        ("issues?sort=id", "sort"),
        ("issues?limit=0", "limit"),
        ("issues?offset=-1", "offset"),
        ("events?limit=1001", "limit"),
        ("events?after=3", "after"),
        ("events?failed=maybe", "failed"),
        ("facets?limit=x", "limit"),
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_parameter_is_named(shop, path, parameter):
    assert shop.request("GET", path, status=400).json["detail"].startswith(f"{parameter} ")


def test_what_is_absent_or_another_projects_is_not_found(shop, inbox):
    event, issue = f"events/{EVENTS[0]['event_id']}", issue_of(shop, "pay")["id"]
    for path in (event, f"{event}/apple", f"{event}/original", f"issues/{issue}"):
        shop.request("GET", path)
        inbox.request("GET", path, status=404)
    inbox.request("GET", f"events?issue={issue}", status=404)
    for path in ("issues/0", f"issues/{2**64}", "events/x", f"{event}/attachments/0"):
        shop.request("GET", path, status=404)
    shop.server.get("/api/v1/projects/9999/issues", token=shop.server.token, status=404)
    shop.request("GET", "issues", token=shop.key, status=401)
