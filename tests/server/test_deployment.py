"""The files in deploy/, with the programs that they are for."""

import json
import subprocess

import pytest

from support.folders import CHECKOUT
from support.nginx import Nginx
from support.server import MULTIPART, multipart
from support.tools import tool

EXAMPLES = CHECKOUT / "examples"


@pytest.fixture
def through_nginx(serve, tmp_path):
    """Gives the server, and a function that calls it by HTTPS."""
    with Nginx(tmp_path) as nginx:
        server = serve("--public-url", f"https://127.0.0.1:{nginx.port}/")
        nginx.start("nginx.conf", {"http://127.0.0.1:3021": server.url})
        yield server, nginx.call, nginx.port


def test_https_behind_nginx(through_nginx):
    server, call, port = through_nginx
    token = {"Authorization": f"Bearer {server.token}"}
    # Larger than nginx's own limit.
    dwarf = (EXAMPLES / "Shop.app.dSYM/Contents/Resources/DWARF/Shop").read_bytes() + bytes(3 << 20)
    report = multipart([("apple_crash_report", (EXAMPLES / "Shop.crash").read_bytes())])

    assert call("GET", "/healthcheck") == (200, b"ok")
    assert call("POST", "/api/v1/symbols", dwarf)[0] == 401
    assert call("POST", "/api/v1/symbols", dwarf, token)[0] == 200
    assert call("POST", "/applecrashreport", report, MULTIPART)[0] == 401
    assert b"-[Cart total]" in call("POST", "/applecrashreport", report, MULTIPART | token)[1]
    options = json.loads(call("GET", "/api/0/organizations/o/chunk-upload/", None, token)[1])
    assert options["url"].startswith(f"https://127.0.0.1:{port}/api/0/")


def test_systemd_finds_nothing_wrong_with_the_unit(faultline_path, tmp_path):
    text = (CHECKOUT / "deploy/faultline.service").read_text()
    unit = tmp_path / "faultline.service"
    unit.write_text(text.replace("ExecStart=faultline ", f"ExecStart={faultline_path} "))
    check = [tool("systemd-analyze"), "verify", "--man=no", unit]
    result = subprocess.run(check, capture_output=True, text=True, check=True)
    assert "faultline" not in result.stdout + result.stderr
