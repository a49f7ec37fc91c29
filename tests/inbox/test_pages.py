"""The pages that show crashes, used in Chromium by someone who is signed in."""

import re
import shutil
from datetime import UTC, datetime
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from support.browser import DESKTOP, PHONE, chromium, visitor
from support.command import Faultline
from support.folders import CHECKOUT
from support.guard import Guards, place
from support.inbox import Inbox, envelope, named_crash
from support.sdk import Sdk
from support.server import eventually

REPORT = CHECKOUT / "examples/Shop.crash"
DWARF = CHECKOUT / "examples/Shop.app.dSYM/Contents/Resources/DWARF/Shop"
MEMBER = {"name": "tester", "password": "a long enough password"}
MARKUP = '<img src=x onerror="alert(1)">&amp;'


@pytest.fixture(scope="module")
def server(installation, faultline_path, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    with installation(Faultline(faultline_path, folder), folder / "data") as server:
        account = {**MEMBER, "role": "member"}
        server.post("/api/v1/users", json_body=account, token=server.token, status=201)
        yield server


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def window(browser, server):
    """Loading the scripts costs more than most tests, so they all share one window."""
    with visitor(browser, server) as page:
        assert page.request.post("api/v1/session", data=MEMBER).ok
        yield page


@pytest.fixture
def page(window):
    yield window
    window.set_viewport_size(DESKTOP)


@pytest.fixture
def inbox(server):
    body = {"name": uuid4().hex}
    made = server.post("/api/v1/projects", json_body=body, token=server.token, status=201)
    return Inbox(server, made.json["id"])


def settled(page):
    expect(page.locator("[aria-busy]")).to_have_count(0)


def show(page, inbox, path=""):
    page.goto(f"#/projects/{inbox.project}{path}")
    expect(page.get_by_label("Project", exact=True)).to_have_value(str(inbox.project))
    settled(page)


def listed(page):
    return page.locator(".entry strong")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("main").get_by_role("link", name=name).first.click()


def figure(page, name):
    return page.locator(".figure", has=page.get_by_text(name, exact=True)).locator("strong")


def drop(page, *paths):
    """As from a file manager, which Playwright has no call for."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    drag = {"x": 600, "y": 400, "data": data}
    for step in ("dragEnter", "dragOver", "dragOver"):
        session.send("Input.dispatchDragEvent", {"type": step, **drag})
    expect(page.get_by_text("Drop crash reports")).to_be_visible()
    session.send("Input.dispatchDragEvent", {"type": "drop", **drag})
    session.detach()


def full_crash(text="plain"):
    """An event with something for every part of its page."""
    event = named_crash(
        release=f"shop@{text}",
        user={"id": text},
        tags={"flow": text},
        breadcrumbs=[{"timestamp": 1700000000, "category": "ui", "message": f"tapped {text}"}],
        threads=[{"id": 7, "name": text, "stacktrace": {"frames": [{"function": "poll_socket"}]}}],
    )
    event["contexts"]["device"] |= {"free_memory": 512_000_000, "note": text}
    source = {"lineno": 12, "pre_context": ["above"], "context_line": f"pay({text});"}
    event["exception"]["values"][0] |= {"value": text}
    event["exception"]["values"][0]["stacktrace"]["frames"] = [
        {"function": "run_loop", "in_app": False},
        {"function": "send_event", "in_app": False},
        {"function": f"pay_{text}", "filename": "pay.c", "in_app": True, **source},
    ]
    return event


def test_the_overview_charts_events_and_each_releases_health(page, inbox):
    started = datetime.now(UTC).isoformat()
    for release, crashed in (("shop@1.0", 1), ("shop@1.1", 25)):
        counts = [{"started": started, "exited": 100 - crashed, "crashed": crashed}]
        item = {"attrs": {"release": release}, "aggregates": counts}
        inbox.post_envelope(envelope([("sessions", item)]))
    inbox.send(named_crash("pay"), named_crash("pay"), named_crash("load", release="shop@1.1"))

    show(page, inbox)
    expect(figure(page, "Crash-free sessions")).to_have_text("87%")
    expect(page.locator(".chart").get_by_role("img", name="3 events since")).to_be_visible()
    expect(page.get_by_role("row", name="shop@1.0")).to_contain_text("99%")
    expect(page.get_by_role("row", name="shop@1.1")).to_contain_text("75%")
    expect(listed(page)).to_have_text(["pay", "load"])
    follow(page, "shop@1.1")
    expect(listed(page)).to_have_text(["load"])


def test_filters_live_in_the_address(page, inbox):
    inbox.send(
        named_crash("pay", "submit", "tap", tags={"plan": "a&b=c"}),
        named_crash("load", tags={"plan": "a&b=c"}, release="shop@2.0"),
        named_crash("sync", user={"id": "u-17"}),
    )
    show(page, inbox, "/issues")
    page.get_by_label("Tag").select_option("plan:a&b=c")
    expect(listed(page)).to_have_count(2)
    page.get_by_label("Release").select_option("shop@2.0")
    expect(listed(page)).to_have_text(["load"])

    page.reload()
    expect(listed(page)).to_have_text(["load"])
    as_json = page.request.get(page.get_by_role("link", name="JSON").get_attribute("href"))
    assert [issue["culprit"] for issue in as_json.json()["issues"]] == ["load"]
    page.go_back()
    expect(listed(page)).to_have_count(2)
    follow(page, "Remove the filter")
    expect(listed(page)).to_have_count(3)

    for words, found in (("submit", ["pay"]), ("u-17", ["sync"]), ("nothing", [])):
        page.get_by_role("searchbox").fill(words)
        page.keyboard.press("Enter")
        expect(listed(page)).to_have_text(found)
    expect(page.get_by_text("No issues match")).to_be_visible()


def test_issues_are_merged_parted_and_resolved_by_keyboard(page, inbox):
    # The older issue takes in the other, and a cluster keeps no order within one sending.
    inbox.send(named_crash("pay"), named_crash("pay"))
    inbox.send(named_crash("load"))
    show(page, inbox, "/issues")
    page.keyboard.type("jxjx")
    page.get_by_role("button", name="Merge").press("Enter")
    expect(page.locator(".amount.event")).to_have_text(["3events"])
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Unmerge")).to_have_count(1)
    page.get_by_role("row", name="load").get_by_role("button", name="Unmerge").press("Enter")
    expect(figure(page, "Events")).to_have_text("2")
    page.get_by_role("button", name="Resolve").press("Enter")
    expect(page.get_by_role("button", name="Reopen")).to_be_visible()
    assert inbox.counts() == [("load", 1)]

    inbox.send(named_crash("pay", release="shop@2.0"))
    show(page, inbox, "/issues?status=regressed")
    expect(page.locator(".entry")).to_contain_text(["Regressed in shop@2.0"])
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_an_issue_shows_its_event_in_full(page, inbox):
    inbox.send(full_crash())
    latest = full_crash()
    log = ({"type": "attachment", "filename": "log.txt"}, b"last words")
    inbox.post_envelope(envelope([("event", latest), log]))
    inbox.settle()
    show(page, inbox, f"/issues/{inbox.issues()[0]['id']}")

    expect(page.locator(".frame.own")).to_contain_text(["pay.c:12"])
    expect(page.locator(".source .current")).to_have_text("12pay(plain);")
    for summary, hidden in (("2 system frames", "run_loop"), ("poll_socket", "poll_socket")):
        frame = page.locator(".frame", has_text=hidden)
        expect(frame).to_be_hidden()
        page.get_by_text(summary).click()
        expect(frame).to_be_visible()
    for text in ("tapped plain", "512 MB", "functions of your own code"):
        expect(page.get_by_text(text)).to_be_visible()
    expect(page.locator(".breakdown", has_text="Device")).to_contain_text("iPhone15,2100%")
    with page.expect_download() as download:
        follow(page, "log.txt")
    assert download.value.path().read_bytes() == b"last words"

    follow(page, "Older")
    expect(page.get_by_role("link", name="log.txt")).to_be_hidden()
    follow(page, "Latest")
    expect(page.get_by_role("link", name=latest["event_id"][:8])).to_be_visible()


def test_a_recursion_folds(page, inbox):
    event = named_crash(*["measure", "lay_out"] * 20, "show")
    inbox.send(event)
    show(page, inbox, f"/events/{event['event_id']}")
    expect(page.locator(".frame code:visible")).to_have_text(["measure", "lay_out", "show"])
    expect(page.get_by_text("38 repeated frames")).to_be_visible()


def test_a_dropped_report_shows_raw_and_then_with_its_symbols(page, inbox, server, tmp_path):
    shutil.copy(REPORT, tmp_path)
    show(page, inbox, "/issues")
    drop(page, DWARF, tmp_path)
    expect(page.locator(".toast.bad")).to_contain_text("Shop: ")
    expect(page.get_by_role("heading", name="Live feed")).to_be_visible()
    follow(page, "EXC_BAD_ACCESS")
    expect(page.get_by_text("Symbols are missing")).to_be_visible()
    follow(page, "Issue #")
    expect(figure(page, "Events")).to_have_text("1")

    server.post("/api/v1/symbols", DWARF.read_bytes(), token=server.token)
    eventually(lambda: not inbox.get("missing-symbols")["app"])
    page.reload()
    expect(page.locator(".frame.own").first).to_contain_text(
        re.compile("subtotal.*inlined.*Cart.m:4")
    )
    expect(page.get_by_label("Diagnosis")).to_contain_text(re.compile("null", re.IGNORECASE))
    with page.expect_download() as download:
        follow(page, "Apple report")
    assert "-[Cart total]" in download.value.path().read_text()


def test_the_feed_shows_what_arrives_and_what_could_not_be_read(page, inbox):
    show(page, inbox, "/events")
    expect(page.get_by_text("Waiting for events")).to_be_visible()
    inbox.send(named_crash("pay"))
    inbox.request("POST", "reports?name=mail.crash", b"Dear support, it broke.")
    expect(page.locator(".entry")).to_contain_text(["Not processed", "pay"])

    [failed] = inbox.events(failed="true")
    page.get_by_role("navigation").get_by_role("link", name="Not processed").click()
    expect(page.locator(".entry")).to_contain_text([failed["failure"]])
    expect(page.locator(".entry")).to_have_count(1)
    follow(page, failed["failure"])
    with page.expect_download() as download:
        follow(page, "Original")
    assert download.value.path().read_bytes() == b"Dear support, it broke."


def test_the_feed_shows_a_guards_catch_as_it_happens(page, inbox, builder, faultline, tmp_path):
    guards = Guards(Sdk(builder), faultline, tmp_path)
    app = guards.program("guard/reports.m", sanitized=True)
    inbox.server.post("/api/v1/symbols", app.path.read_bytes(), token=inbox.server.token)
    show(page, inbox, "/events")
    guards.run(app, "start", "zombie", "flush", DSN=inbox.dsn)
    expect(listed(page)).to_have_text(["UseFreed"])
    expect(page.locator(".entry .badge")).to_contain_text(["Guard"])
    follow(page, "UseFreed")
    file, line = place("guard/reports.m", "used")
    expect(page.locator(".frame.own").first).to_contain_text(f"{file}:{line}")
    expect(page.get_by_text("Freed by")).to_be_visible()


def test_long_text_with_markup_stays_text_and_fits_a_phone(page, inbox):
    event = full_crash(MARKUP + "w" * 90)
    inbox.send(event)
    page.set_viewport_size(PHONE)
    issue = f"/issues/{inbox.issues()[0]['id']}"
    for path in ("", "/issues", issue, "/events", f"/events/{event['event_id']}"):
        show(page, inbox, path)
        expect(page.get_by_role("main")).to_contain_text(MARKUP)
        expect(page.locator("main img")).to_have_count(0)
        assert page.evaluate("() => document.documentElement.scrollWidth") == PHONE["width"], path


def test_the_theme_follows_the_system_until_one_is_chosen(page, inbox):
    show(page, inbox, "/failed")
    root = page.locator("html")
    page.emulate_media(color_scheme="dark")
    expect(root).to_have_css("color-scheme", "dark")
    press(page, "Switch theme")
    page.reload()
    expect(page.get_by_role("heading", name="Not processed")).to_be_visible()
    expect(root).to_have_css("color-scheme", "light")


def test_an_address_that_leads_nowhere_says_so(page, inbox):
    show(page, inbox, "/issues/999999")
    expect(page.get_by_role("main")).to_contain_text("no such issue")
    page.goto("#/projects/999999/issues")
    expect(page.get_by_role("main")).to_contain_text("There is no such page")


def test_files_come_with_a_policy_and_are_not_sent_twice(server):
    policy = server.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    tag = server.get("/web/main.js").headers["ETag"]
    server.get("/web/main.js", headers={"If-None-Match": tag}, status=304)
    server.get("/web/absent.js", status=404)


def test_a_javascript_event_offers_no_apple_report(page, inbox):
    frames = [{"function": "pay", "abs_path": "app:///cart.js", "lineno": 2, "colno": 9}]
    exception = {"type": "RangeError", "stacktrace": {"frames": frames}}
    inbox.send({"event_id": uuid4().hex, "platform": "javascript", "exception": [exception]})
    show(page, inbox, "/issues")
    listed(page).click()
    expect(page.get_by_text("cart.js:2:9")).to_be_visible()
    expect(page.get_by_role("link", name="Original")).to_be_visible()
    expect(page.get_by_role("link", name="Apple report")).to_have_count(0)
