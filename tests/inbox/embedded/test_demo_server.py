"""What `make demo-server` shows: from the real SDK's crashes to issues, in one program."""

import re
import subprocess
from itertools import takewhile
from pathlib import Path

from support.accounts import Person
from support.command import HANG_SECONDS, check_survived
from support.folders import CHECKOUT
from support.sdk import sdk_library
from support.server import Server
from support.tools import tool


class Demo(Server):
    """A client of the server that the script has started."""

    def __init__(self, port):
        self.port = port


def check_what_it_shows(printed):
    port, name, password = re.search(r":(\d+) and sign in as (\w+), .* (\w+)\n", printed).groups()
    person = Person(Demo(int(port)), name)
    person.sign_in(password)

    def get(path):
        return person.request("GET", f"projects/1/{path}").json

    issues = get("issues")["issues"]
    assert {each["culprit"]: each["count"] for each in issues} == {
        "subtotal": 4,
        "checkout_pay": 2,
        "orders_sync": 2,
        "receipt_title": 1,
        "category_depth": 1,
    }
    event = get(f"events/{get('issues/' + str(issues[0]['id']))['latest_event']}")
    inlined, holder = event["detail"]["stacks"][0]["frames"][:2]
    assert (inlined["is_inlined"], holder["function"]) == (True, "cart_total")
    assert "item->product->cents" in inlined["context_line"]

    # Each customer's last session waits for a next visit.
    keys = "release", "sessions", "crashed_sessions", "crash_free_users"
    assert [tuple(each[key] for key in keys) for each in get("overview")["releases"]] == [
        ("shop@1.1", 13, 3, 0.5),
        ("shop@1.0", 13, 5, 0.25),
    ]
    assert get("missing-symbols")["app"] == []


def test_the_demo_leads_from_crashes_to_inlined_frames_and_crash_free_rates(faultline):
    tool("curl")
    command = [CHECKOUT / "scripts/demo-server.sh", faultline.path, sdk_library()]
    with subprocess.Popen(
        command, env=faultline.env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as demo:
        try:
            printed = "".join(takewhile(lambda line: "Ctrl-C" not in line, demo.stdout))
            assert "Crash it:" in printed, printed
            check_what_it_shows(printed)
        finally:
            demo.terminate()
            status = demo.wait(HANG_SECONDS)
        check_survived(status, demo.stdout.read())
    assert status == 0
    assert not Path(re.search(r"Crash it: +(\S+)", printed)[1]).parent.exists()
