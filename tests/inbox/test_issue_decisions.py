"""Resolving, ignoring and merging issues, and what later events do to them."""

import time
from urllib.parse import quote

import pytest

from support.builder import SHOP_C
from support.inbox import Inbox, envelope, named_crash, native_crash


def ids(inbox):
    return {issue["culprit"]: issue["id"] for issue in inbox.issues(status="all")}


def decide(inbox, issue, decision, **options):
    return inbox.request("PATCH", f"issues/{issue}", json_body={"status": decision}, **options).json


def merge(inbox, issue, *others, **options):
    body = {"issues": list(others)}
    return inbox.request("POST", f"issues/{issue}/merge", json_body=body, **options).json


def standing(inbox, issue):
    page = inbox.get(f"issues/{issue}")
    return "regressed" if page["is_regression"] else page["status"]


def resolved_in(inbox, *releases):
    inbox.send(*(named_crash("pay", release=release) for release in releases))
    issue = ids(inbox)["pay"]
    assert decide(inbox, issue, "resolved")["status"] == "resolved"
    return issue


@pytest.mark.parametrize(
    ("older", "seen", "later"),
    [
        ("shop@1.8.20", "shop@1.9", "shop@1.10"),
        ("2.0-beta.8", "2.0-beta.9", "2.0-beta.10"),
        ("v1.9", "v2.0-rc.1", "v2.0"),
        ("a@b@2.0+98", "a@b@2.0+99", "a@b@2.0+100"),
        ("1.9 (200)", "2.0 (99)", "2.0 (100)"),
        ("1.0.0", "1.0", "1." + "9" * 30),
    ],
)
def test_only_a_later_version_is_a_regression(inbox, older, seen, later):
    issue = resolved_in(inbox, seen)
    inbox.send(*(named_crash("pay", release=release) for release in (seen, older, None)))
    assert standing(inbox, issue) == "resolved"
    assert inbox.issues() == []

    inbox.send(named_crash("pay", release=later))
    [listed] = inbox.issues(status="regressed")
    assert (listed["id"], listed["regressed_in"], listed["count"]) == (issue, later, 5)

    decide(inbox, issue, "resolved")
    inbox.send(named_crash("pay", release=later))
    assert standing(inbox, issue) == "resolved"


def test_an_event_that_is_sent_again_reopens_nothing(inbox):
    event = named_crash("pay", release=None)
    inbox.send(event)
    issue = ids(inbox)["pay"]
    decide(inbox, issue, "resolved")
    inbox.send(event)
    assert standing(inbox, issue) == "resolved"


def test_releases_without_a_version_go_by_first_sight(inbox):
    inbox.send(named_crash("other", release="9f3c2ab"))
    issue = resolved_in(inbox, "5e11a0c")
    inbox.send(named_crash("pay", release="9f3c2ab"))
    assert standing(inbox, issue) == "resolved"
    inbox.send(named_crash("pay", release="1d07e44"))
    assert standing(inbox, issue) == "regressed"


def test_without_releases_only_what_happens_afterwards_is_a_regression(inbox):
    issue = resolved_in(inbox, None)
    inbox.send(named_crash("pay", release=None, timestamp=time.time() - 600))
    assert standing(inbox, issue) == "resolved"
    inbox.send(named_crash("pay", release=None, timestamp=time.time()))
    assert standing(inbox, issue) == "regressed"


def test_an_ignored_issue_counts_on_and_stays_ignored(inbox):
    inbox.send(named_crash("pay"))
    issue = ids(inbox)["pay"]
    decide(inbox, issue, "ignored")
    inbox.send(named_crash("pay", release="shop@2.0"))
    assert (inbox.counts(), inbox.counts(status="ignored")) == ([], [("pay", 2)])
    decide(inbox, issue, "unresolved")
    assert inbox.counts() == [("pay", 2)]


def test_merging_and_unmerging_move_past_and_future_events(inbox):
    inbox.send(*map(named_crash, "abbccc"))
    a, b, c = map(ids(inbox).get, "abc")
    [group_of_c] = decide(inbox, c, "ignored")["groups"]
    merge(inbox, b, c)
    assert len(merge(inbox, a, b, b, a)["groups"]) == 3
    inbox.send(named_crash("c"))
    assert inbox.counts(status="all") == [("a", 7)]
    assert [inbox.get(f"issues/{each}")["successor"] for each in (a, b, c)] == [None, a, a]
    assert f"merged into issue {a}" in decide(inbox, c, "resolved", status=409)["detail"]
    merge(inbox, c, a, status=409)

    inbox.request("POST", f"issues/{a}/unmerge", json_body={"groups": [group_of_c]})
    assert inbox.counts() == [("a", 3), ("c", 4)]
    inbox.request("POST", f"issues/{a}/unmerge")
    assert inbox.counts() == [("a", 1), ("b", 2), ("c", 4)]
    assert ids(inbox) == {"a": a, "b": b, "c": c}


def test_a_merged_issue_regresses_only_past_the_releases_of_all_its_parts(inbox):
    inbox.send(named_crash("a", release="1.0"), named_crash("b", release="2.0"))
    a, b = map(ids(inbox).get, "ab")
    merge(inbox, a, b)
    decide(inbox, a, "resolved")
    inbox.send(named_crash("a", release="2.0"))
    assert standing(inbox, a) == "resolved"
    inbox.send(named_crash("b", release="2.1"))
    assert standing(inbox, a) == "regressed"


def test_a_merge_outlasts_late_symbols(serve, builder):
    inbox, app = Inbox(serve()), builder.macho(SHOP_C)
    inbox.send(named_crash("pay"), native_crash(app, "stock_reserve"))
    kept = ids(inbox)["pay"]
    merge(inbox, kept, *ids(inbox).values())
    inbox.upload(app)
    inbox.send(native_crash(app, "stock_reserve"))
    assert inbox.counts(status="all") == [("pay", 3)]


def test_late_symbols_reveal_a_regression(serve, builder):
    inbox, app = Inbox(serve()), builder.macho(SHOP_C)
    rebuilt = builder.macho(SHOP_C, flags=["-O0"])
    inbox.upload(app)
    inbox.send(native_crash(app, "stock_reserve"))
    issue = ids(inbox)["stock_reserve"]
    decide(inbox, issue, "resolved")
    inbox.send(native_crash(rebuilt, "stock_reserve", release="shop@1.1"))
    assert standing(inbox, issue) == "resolved"
    inbox.upload(rebuilt)
    assert standing(inbox, issue) == "regressed"
    assert inbox.counts(status="all") == [("stock_reserve", 2)]


def test_a_bad_decision_is_refused_and_changes_nothing(inbox):
    server = inbox.server
    made = server.post("/api/v1/projects", json_body={"name": "b"}, token=server.token, status=201)
    elsewhere = Inbox(server, made.json["id"])
    elsewhere.send(named_crash("foreign"))
    inbox.send(named_crash("a"), named_crash("b"))
    a, b, foreign = *map(ids(inbox).get, "ab"), ids(elsewhere)["foreign"]
    for issue in (foreign, 0, 2**63, "x"):
        decide(inbox, issue, "resolved", status=404)
    for decision in ("regressed", "", 1, None):
        decide(inbox, a, decision, status=422)
    inbox.request("PATCH", f"issues/{a}", b"{", status=400)
    merge(inbox, a, b, foreign, status=404)
    for others in ([], [b, -1], [b, 1.5], [b, 2**63], [b] * 1001):
        merge(inbox, a, *others, status=422)
    for groups, status in ((["ab"], 404), (["xyz"], 422), ([], 422), ("ab", 422)):
        inbox.request("POST", f"issues/{a}/unmerge", json_body={"groups": groups}, status=status)
    assert inbox.counts() == [("a", 1), ("b", 1)]
    assert standing(elsewhere, foreign) == "unresolved"


def test_deleting_a_release_takes_its_events_sessions_and_counts(inbox):
    doomed = "shop/ios@1.10 (7) 100%é"
    gone = [named_crash(name, release=doomed) for name in ("pay", "pay", "only")]
    session = {"sid": "a" * 32, "started": time.time(), "attrs": {"release": doomed}}
    inbox.post_envelope(envelope([("session", session)]))
    inbox.send(*gone, named_crash("pay", release="shop@1.9"))

    def releases():
        listed = inbox.get("releases")["releases"]
        return [(each["name"], each["events"], each["sessions"]) for each in listed]

    assert releases() == [(doomed, 3, 1), ("shop@1.9", 1, 0)]
    path = f"releases/{quote(doomed, safe='')}"
    assert inbox.request("DELETE", path).json == {"deleted_events": 3}
    assert releases() == [("shop@1.9", 1, 0)]
    assert inbox.counts(status="all") == [("pay", 1)]
    assert inbox.get("overview")["health"]["sessions"] == 0
    inbox.request("GET", f"events/{gone[0]['event_id']}", status=404)
    inbox.request("DELETE", path, status=404)


def test_a_deleted_release_hides_no_regression(inbox):
    issue = resolved_in(inbox, "1.0", "1.1", "99.0")
    inbox.request("DELETE", "releases/99.0")
    inbox.send(named_crash("pay", release="1.1"))
    assert standing(inbox, issue) == "resolved"
    inbox.send(named_crash("pay", release="1.2"))
    assert standing(inbox, issue) == "regressed"
