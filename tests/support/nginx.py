"""nginx on loopback, with one of the sites in deploy/."""

import http.client
import re
import socket
import ssl
import subprocess
from collections.abc import Mapping
from pathlib import Path

from support.command import HANG_SECONDS
from support.folders import BUILD, CHECKOUT
from support.tools import run_tool, tool

SBIN = ("/usr/sbin", BUILD / "deps/nginx/usr/sbin")

FRAME = """
daemon off; pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    include site.conf;
}
"""


class Nginx:
    """Has its `port` from the start, so that servers can be told their public address."""

    def __init__(self, folder: Path):
        self._folder = folder
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._process: subprocess.Popen[bytes] | None = None
        self.port = self._listener.getsockname()[1]

    def start(self, site_name: str, replacements: Mapping[str, str]) -> None:
        folder = self._folder
        run_tool(
            *(tool("openssl"), "req", "-x509", "-nodes", "-subj", "/CN=test", "-newkey", "ec"),
            *("-pkeyopt", "ec_paramgen_curve:P-256", "-addext", "subjectAltName=IP:127.0.0.1"),
            *("-keyout", folder / "privkey.pem", "-out", folder / "fullchain.pem"),
        )
        site = re.sub(r"/etc/ssl/[^/]+", str(folder), (CHECKOUT / "deploy" / site_name).read_text())
        for old, new in {"listen 443": f"listen 127.0.0.1:{self.port}", **replacements}.items():
            assert old in site
            site = site.replace(old, new)
        (folder / "site.conf").write_text(site)
        (folder / "nginx.conf").write_text(FRAME)
        # nginx inherits the socket, as when it is upgraded, so the port is never free for others.
        with self._listener as listener:
            listener.setblocking(False)
            self._process = subprocess.Popen(
                [tool("nginx", *SBIN), "-p", folder, "-c", "nginx.conf", "-e", "stderr"],
                env={"NGINX": f"{listener.fileno()};"},
                pass_fds=[listener.fileno()],
            )

    def call(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> tuple[int, bytes]:
        trust = ssl.create_default_context(cafile=self._folder / "fullchain.pem")
        client = http.client.HTTPSConnection(
            "127.0.0.1", self.port, context=trust, timeout=HANG_SECONDS
        )
        try:
            client.request(method, path, body, dict(headers or {}))
            response = client.getresponse()
            return response.status, response.read()
        finally:
            client.close()

    def __enter__(self) -> "Nginx":
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.close()
        if self._process:
            self._process.terminate()
            self._process.wait(HANG_SECONDS)
