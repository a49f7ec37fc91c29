"""A web server on loopback that stands in for symbol servers and cloud services."""

import ssl
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.command import HANG_SECONDS


def leads_elsewhere(variable: str) -> bool:
    return variable.lower().endswith("_proxy") or variable.startswith(("AWS_", "DEBUGINFOD_"))


@dataclass(frozen=True)
class Seen:
    path: str
    headers: Message
    body: bytes
    client_port: int


@dataclass(frozen=True)
class Reply:
    status: int = 200
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)


def redirect(url: str) -> Reply:
    return Reply(302, b"moved", {"Location": url})


Content = bytes | Reply | Callable[[Seen], "bytes | Reply"]


class Handler(BaseHTTPRequestHandler):
    server: "Site"
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        site = self.server
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        seen = Seen(self.path, self.headers, body, self.client_address[1])
        with site.changed:
            site.seen.append(seen)
            site.changed.notify_all()
        site.gate.wait(HANG_SECONDS)
        reply = site.files.get(self.path, site.otherwise)
        reply = reply(seen) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(body=reply)
        self.close_connection = "Content-Length" in reply.headers
        with suppress(OSError):
            self.send_response(reply.status)
            for name, value in ({"Content-Length": len(reply.body)} | dict(reply.headers)).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(reply.body)

    do_POST = do_GET

    def log_message(self, *_: object) -> None:
        pass


class Site(ThreadingHTTPServer):
    """One that `is_held` answers nothing until its gate is set."""

    request_queue_size = 128

    def __init__(
        self,
        files: Mapping[str, Content] | None = None,
        *,
        otherwise: Content | None = None,
        host: str = "127.0.0.1",
        is_held: bool = False,
        tls: ssl.SSLContext | None = None,
    ):
        super().__init__((host, 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.files = dict(files or {})
        self.otherwise = otherwise or Reply(404)
        self.seen: list[Seen] = []
        self.changed = threading.Condition()
        self.gate = threading.Event()
        if not is_held:
            self.gate.set()
        self.port = self.server_address[1]
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.gate.set()
        self.shutdown()
        self.server_close()

    @property
    def paths(self) -> list[str]:
        return [each.path for each in self.seen]

    def wait_for_requests(self, count: int) -> None:
        with self.changed:
            assert self.changed.wait_for(lambda: len(self.seen) >= count, HANG_SECONDS)

    def source(self, name: str = "web", layout: str = "unified", **fields: object) -> dict:
        return {"id": name, "type": "http", "url": self.url, "layout": {"type": layout}, **fields}
