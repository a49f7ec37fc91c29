"""Using the dashboard in the system's Chromium."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Browser, ConsoleMessage, Page, expect, sync_playwright

from support.command import HANG_SECONDS
from support.server import Server
from support.tools import tool

DESKTOP = {"width": 1360, "height": 900}
PHONE = {"width": 390, "height": 844}


@contextmanager
def chromium() -> Iterator[Browser]:
    """Starting one is slow, so a module shares it."""
    path = tool("chromium")
    expect.set_options(timeout=HANG_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@contextmanager
def visitor(browser: Browser, server: Server, **options: Any) -> Iterator[Page]:
    """A page with cookies of its own, where `goto("#/projects")` works.

    A script's error, a breach of the security policy or a request to elsewhere fails the test.
    `options` are those of Playwright's `new_context`.
    """
    problems: list[str] = []

    def note_message(message: ConsoleMessage) -> None:
        # A refusal by the server is the page's to show.
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            problems.append(message.text)

    def note_address(url: str) -> None:
        if not url.startswith(f"{server.url}/"):
            problems.append(f"it asked for {url}")

    options = {"base_url": f"{server.url}/", "viewport": DESKTOP, **options}
    with browser.new_context(**options) as context:
        context.set_default_timeout(HANG_SECONDS * 1000)
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(str(error.stack)))
        page.on("console", note_message)
        page.on("request", lambda request: note_address(request.url))
        yield page
    assert not problems, problems
