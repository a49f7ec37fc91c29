"""The files in deploy/, with the programs that they are for."""

import http.client
import json
import socket
import ssl
import subprocess

import pytest

from support.command import HANG_SECONDS
from support.folders import BUILD, CHECKOUT
from support.server import MULTIPART, multipart
from support.tools import run_tool, tool

EXAMPLES = CHECKOUT / "examples"
SBIN = ("/usr/sbin", BUILD / "deps/nginx/usr/sbin")

NGINX_FRAME = """
daemon off; pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    include site.conf;
}
"""


@pytest.fixture
def through_nginx(serve, tmp_path):
    """Gives the server, and a function that calls it by HTTPS."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        server = serve("--public-url", f"https://127.0.0.1:{port}/")
        run_tool(
            *(tool("openssl"), "req", "-x509", "-nodes", "-subj", "/CN=test", "-newkey", "ec"),
            *("-pkeyopt", "ec_paramgen_curve:P-256", "-addext", "subjectAltName=IP:127.0.0.1"),
            *("-keyout", tmp_path / "privkey.pem", "-out", tmp_path / "fullchain.pem"),
        )
        site = (CHECKOUT / "deploy/nginx.conf").read_text()
        for old, new in (
            ("listen 443", f"listen 127.0.0.1:{port}"),
            ("/etc/ssl/symbols.example.com", str(tmp_path)),
            ("http://127.0.0.1:3021", server.url),
        ):
            assert old in site
            site = site.replace(old, new)
        (tmp_path / "site.conf").write_text(site)
        (tmp_path / "nginx.conf").write_text(NGINX_FRAME)
        # nginx inherits the socket, as when it is upgraded, so the port is never free for others.
        listener.setblocking(False)
        nginx = subprocess.Popen(
            [tool("nginx", *SBIN), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"],
            env={"NGINX": f"{listener.fileno()};"},
            pass_fds=[listener.fileno()],
        )
    trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")

    def call(method, path, body=None, headers=None):
        client = http.client.HTTPSConnection("127.0.0.1", port, context=trust, timeout=HANG_SECONDS)
        client.request(method, path, body, headers or {})
        response = client.getresponse()
        answer = response.status, response.read()
        client.close()
        return answer

    yield server, call, port
    nginx.terminate()
    nginx.wait(HANG_SECONDS)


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
