"""The whole loop, by the commands of docs/tutorial.md as they are printed."""

import os
import re
import signal

import pytest
from playwright.sync_api import expect

from support.browser import chromium, visitor
from support.command import HANG_SECONDS, check_survived
from support.folders import CHECKOUT
from support.inbox import Inbox
from support.reload import OUTCOME, READY, Process, Project
from support.server import Server, eventually
from support.tools import tool

TUTORIAL = (CHECKOUT / "docs/tutorial.md").read_text()
ADDRESS = "127.0.0.1:3021"


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", TUTORIAL, re.S | re.M)


START_INBOX, SET_VARIABLES, BUILD_AND_RUN = blocks("sh")
FAILURE, SUCCESS = (block.splitlines() for block in blocks("text"))
FAULT, FIX = (line[1:].strip() for line in blocks("diff")[0].splitlines())


class StartedServer(Server):
    """A client of the server that the tutorial has started."""

    def __init__(self, folder):
        log = folder / "log"
        eventually(lambda: log.exists() and re.search("#/setup/.*\n", log.read_text()))
        self.link, self.url, port = re.search(
            r"((http\S+:(\d+))/#/setup/\w+)", log.read_text()
        ).groups()
        self.port = int(port)
        self.token = (folder / "data/admin-token").read_text().strip()


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "menu"


@pytest.fixture
def terminal(faultline, folder):
    """A shell that has taken the first step. Its stdin is the app's too, as a terminal's is."""
    tool("gnustep-config")
    env = faultline.env | {"FAULTLINE_LISTEN": "127.0.0.1:0"}
    del env["FAULTLINE_STORE"]
    start = START_INBOX.replace("$PWD/build", str(faultline.path.parent))
    with Process(["bash"], env, CHECKOUT) as shell:
        shell.tell(start.replace("/tmp/menu", str(folder)))
        shell.tell("trap 'kill %1; wait %1; exit $?' EXIT")
        try:
            yield shell
        finally:
            shell.input.close()
            status = shell.process.wait(HANG_SECONDS)
    check_survived(status, (folder / "log").read_text())
    assert status == 0


def make_first_account(page, server):
    page.goto(server.link)
    page.get_by_label("Name").fill("ada")
    page.get_by_label("Password").fill("a long enough password")
    page.keyboard.press("Enter")


def launch(terminal, commands):
    terminal.tell(f"{commands.strip()}; echo it has ended")
    shown = terminal.output.until("which will it be|it has ended")
    assert "which will it be" in shown, terminal.messages.seen
    terminal.messages.until(READY)


def save(terminal, folder, old, new):
    Project(folder).replace("Menu.m", old, new)
    assert "faultline: reloaded Menu.m" in terminal.messages.until(OUTCOME)


def without_offset(text):
    return re.sub(r" \+ \d+", "", text)


def check_the_issue_shows(page, line):
    expect(page.locator(".frame.own").first).to_contain_text("Menu.m:32")
    expect(page.get_by_text(line)).to_be_visible()


def test_a_fault_is_caught_shown_mended_in_the_running_app_and_resolved(terminal, folder):
    server = StartedServer(folder)
    inbox = Inbox(server)
    with chromium() as browser, visitor(browser, server) as page:
        make_first_account(page, server)
        expect(page.get_by_role("main")).to_contain_text(inbox.dsn)
        variables = SET_VARIABLES.replace(f"http://KEY@{ADDRESS}/1", inbox.dsn)
        terminal.tell(variables.replace(f"http://{ADDRESS}", server.url))
        launch(terminal, BUILD_AND_RUN)

        assert terminal.ask("3") == FAILURE[0]
        report = terminal.messages.until("In your code")
        assert without_offset("\n".join(FAILURE[1:])) in without_offset(report)

        eventually(lambda: inbox.counts() == [("-[Menu order:]", 1)])
        page.get_by_role("link", name="Issues", exact=True).click()
        page.get_by_role("link", name="-[Menu order:]").click()
        check_the_issue_shows(page, FAULT)

        save(terminal, folder, FAULT, FIX)
        assert terminal.ask("3") == SUCCESS[0]

        page.get_by_role("button", name="Resolve").click()
        expect(page.get_by_role("button", name="Reopen")).to_be_visible()
        assert inbox.counts() == []

        # A fault in reloaded code joins the issue, with the patch's own source.
        wrong_fix = FIX.replace("- 1", "+ 1")
        save(terminal, folder, FIX, wrong_fix)
        assert terminal.ask("3") == "order 3: nothing"
        eventually(lambda: inbox.counts(status="resolved") == [("-[Menu order:]", 2)])
        page.reload()
        check_the_issue_shows(page, wrong_fix)
        assert inbox.get("missing-symbols")["app"] == []

    # The build was never mended, so as a later version it reopens the issue.
    (pid,) = re.findall(r"menu \[(\d+)\]", terminal.messages.until(r"Process:"))
    os.kill(int(pid), signal.SIGTERM)
    terminal.output.until("it has ended")
    launch(terminal, BUILD_AND_RUN.splitlines()[1].replace("1.0", "1.1"))
    assert terminal.ask("3") == FAILURE[0]
    eventually(lambda: inbox.issues(status="regressed"))
    assert [issue["regressed_in"] for issue in inbox.issues()] == ["menu@1.1"]
