"""The pages for signing in, people, projects, settings, symbols and the first run."""

import re
import subprocess
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from support.accounts import PASSWORD, Person, add_account
from support.browser import PHONE, chromium, visitor
from support.command import HANG_SECONDS, Faultline
from support.folders import CHECKOUT
from support.inbox import Inbox, named_crash

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(installation, faultline_path, tmp_path_factory):
    folder = tmp_path_factory.mktemp("admin-pages")
    with installation(Faultline(faultline_path, folder), folder / "data") as server:
        yield server


@pytest.fixture(scope="module")
def page(browser, server):
    """An admin's."""
    with visitor(browser, server) as page:
        form = {"name": add_account(server, "admin")["name"], "password": PASSWORD}
        assert page.request.post("api/v1/session", data=form).ok
        yield page


@pytest.fixture
def inbox(server):
    return Inbox.of_new_project(server)


def go(page, address):
    """The page before stays until the new one is drawn, and its fields must not be filled."""
    page.goto("#/nowhere")
    expect(page.get_by_text("no such page")).to_be_visible()
    page.goto(address)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def submit(page, fields):
    """By keyboard, from the last field."""
    for label, value in fields.items():
        page.get_by_label(label, exact=True).fill(value)
    page.keyboard.press("Enter")


def confirm(page, name):
    press(page, name)
    press(page.get_by_role("dialog"), name.split()[0])


def drop(page, path):
    """As from a file manager, which no script in the page can imitate for a folder."""
    devtools = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 300, "data": data})


def expect_heading(page, text):
    expect(page.locator("h1")).to_have_text(text)


def test_from_the_logged_link_to_the_first_crash(browser, serve, faultline):
    server = serve()
    with visitor(browser, server) as page:
        page.goto("")
        expect(page.get_by_label("Admin token")).to_be_visible()
        page.goto(re.search(rf"{server.web.url}/(#/setup/\w+)", server.log)[1])
        expect(page.get_by_label("Admin token")).to_have_count(0)
        submit(page, {"Name or email": "ada", "Password": PASSWORD})
        expect_heading(page, "Send your first crash")
        expect(page.get_by_text("Waiting for the first event")).to_be_visible()
        press(page, "Any program")
        command = page.locator("pre", has_text="faultline run").inner_text()
        script = command.replace("faultline", '"$0"', 1)
        subprocess.run(
            ["sh", "-c", script, faultline.path], env=server.env, timeout=HANG_SECONDS, check=False
        )
        page.get_by_role("link", name="See the issues").click()
        expect(page.locator("main")).to_contain_text("SIGSEGV")


def test_an_invited_member_comes_in_on_a_phone(browser, server, page, inbox):
    name = "bo+ios@example.com"
    go(page, "#/people")
    submit(page, {"Name or email": name})
    link = page.locator(".callout pre").inner_text()
    expect(page.get_by_role("row", name=name)).to_contain_text("invited")
    with visitor(browser, server, viewport=PHONE) as phone:
        phone.goto(link)
        expect(phone.get_by_label("Name or email")).to_have_value(name)
        submit(phone, {"Password": PASSWORD})
        phone.get_by_role("link", name="Account").click()
        submit(phone, {"Current password": PASSWORD, "New password": PASSWORD + "!"})
        expect(phone.get_by_text("Changed your password")).to_be_visible()
        press(phone, "Sign out")
        expect_heading(phone, "Sign in")

        phone.goto(f"#/projects/{inbox.project}/settings")
        phone.wait_for_url(re.compile("next="))
        phone.reload()
        submit(phone, {"Name or email": name, "Password": PASSWORD})
        expect(phone.get_by_role("alert")).to_contain_text("password is wrong")
        submit(phone, {"Password": PASSWORD + "!"})
        expect_heading(phone, "Settings")
        expect(phone.locator("main").get_by_role("button")).to_have_text(["Copy"])
        assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

        confirm(page, f"Remove {name}")
        expect(page.get_by_role("row", name=name)).to_have_count(0)
        phone.get_by_role("link", name="Projects").click()
        expect_heading(phone, "Sign in")


def test_a_role_is_changed_in_the_list(server, page):
    person = Person(server, add_account(server)["name"])
    go(page, "#/people")
    page.get_by_label(f"Role of {person.name}").select_option("admin")
    expect(page.get_by_text("has the role of admin")).to_be_visible()
    assert person.sign_in().json["account"]["role"] == "admin"


def test_a_project_is_made_given_a_new_key_and_deleted(server, page):
    go(page, "#/projects")
    submit(page, {"Name": MARKUP})
    expect_heading(page, "Send your first crash")
    inbox = Inbox(server, int(re.search(r"projects/(\d+)", page.url)[1]))
    expect(page.locator("pre").first).to_have_text(inbox.dsn)
    page.get_by_role("link", name="Settings").click()
    press(page, "Add a key")
    confirm(page, f"Revoke key {inbox.key[:8]}")
    expect(page.locator(".key pre")).to_have_count(1)
    assert inbox.key not in inbox.dsn
    press(page, f"Delete project {MARKUP}")
    page.keyboard.press("Escape")
    inbox.request("GET", "")
    confirm(page, f"Delete project {MARKUP}")
    expect_heading(page, "Projects")
    inbox.request("GET", "", status=404)


def test_a_release_is_deleted(page, inbox):
    release = f"shop@1.0+7/#?{MARKUP}"
    inbox.send(named_crash("pay", release=release), named_crash("undo"))
    go(page, f"#/projects/{inbox.project}/settings")
    confirm(page, f"Delete {release}")
    expect(page.locator("tbody tr")).to_have_count(1)
    assert inbox.counts() == [("undo", 1)]


def test_a_webhook_is_saved_tried_and_removed(server, page, inbox):
    go(page, f"#/projects/{inbox.project}/settings")
    submit(page, {"URL": f"{server.url}/nothing-here"})
    press(page, "Send a test")
    expect(page.locator("p", has_text="failed")).to_contain_text("404")
    confirm(page, "Remove the webhook")
    expect(page.get_by_label("URL")).to_have_value("")
    assert inbox.get("webhook") == {"webhook": None}


def test_missing_symbols_are_listed_until_they_are_uploaded(page, inbox):
    inbox.send_report((CHECKOUT / "examples/Shop.crash").read_bytes())
    system = {"type": "macho", "code_file": "/usr/lib/libobjc.A.dylib", "debug_id": str(uuid4())}
    system |= {"image_addr": "0x180000000", "image_size": 4096}
    event = named_crash(debug_meta={"images": [system]})
    event["exception"]["values"][0]["stacktrace"]["frames"] = [{"instruction_addr": "0x180000010"}]
    inbox.send(event)
    (missing,) = inbox.get("missing-symbols")["app"]
    go(page, f"#/projects/{inbox.project}/symbols")
    uuid = missing["uuid"].upper()
    expect(page.locator(".card", has_text="Missing from the app")).to_contain_text(uuid)
    page.get_by_text("21E219").click()
    page.locator("input[type=file]").set_input_files(CHECKOUT / "examples/Shop.crash")
    expect(page.locator(".callout.bad")).to_contain_text("Shop.crash")
    drop(page, CHECKOUT / "examples/Shop.app.dSYM")
    expect(page.locator(".callout")).to_have_text(["Stored Shop (arm64)."])
    expect(page.locator(".card", has_text="Stored, for all projects")).to_contain_text(uuid)
    expect(page.get_by_text("Nothing is missing")).to_be_visible()
    expect(page.get_by_role("row", name="libobjc")).to_contain_text(system["debug_id"].upper())


def test_an_upload_token_is_made_and_revoked(server, page):
    go(page, "#/projects/1/symbols")
    submit(page, {"Token name": MARKUP})
    command = page.locator("pre", has_text=f"FAULTLINE_SERVER={server.url} ").inner_text()
    token = re.search(r"FAULTLINE_TOKEN=(\w+)", command)[1]
    server.get("/api/0", token=token)
    confirm(page, f"Revoke {MARKUP}")
    expect(page.get_by_role("row", name=MARKUP)).to_have_count(0)
    server.get("/api/0", token=token, status=401)
