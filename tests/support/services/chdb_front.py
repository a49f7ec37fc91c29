"""chdb, which is the current ClickHouse as a library, behind as much of the server's HTTP
interface as Faultline uses. The arguments are a folder and a port."""

import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import chdb

FOLDER, PORT = sys.argv[1:]


def open_session(settings: dict[str, str]) -> Any:
    session = chdb.connect(FOLDER)
    for name, value in settings.items():
        if name == "database":
            session.query(f"USE `{value}`")
        elif name != "wait_end_of_query":
            session.query(f"SET {name} = '{value}'")
    return session


def execute(session: Any, insert: str | None, body: bytes) -> bytes:
    if not insert:
        return bytes(session.query(body.decode(), "TabSeparated").bytes())
    with session.send_insert(*insert.split(" FORMAT ")) as stream:
        stream.append(body)
        stream.finish()
    return b""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        """A session is slow to open, so a connection keeps one for each choice of settings."""
        self.sessions: dict[str, Any] = {}
        try:
            super().handle()
        finally:
            for session in self.sessions.values():
                session.close()

    def _answer(self, body: bytes) -> bytes:
        settings = dict(parse_qsl(urlsplit(self.path).query))
        insert = settings.pop("query", None)
        if str(settings) not in self.sessions:
            self.sessions[str(settings)] = open_session(settings)
        return execute(self.sessions[str(settings)], insert, body)

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            status, answer = 200, self._answer(body)
        except RuntimeError as error:
            status, answer = 500, str(error).encode()
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)


class Front(ThreadingHTTPServer):
    request_queue_size = 128


if __name__ == "__main__":
    # The engine runs for as long as one session is open.
    with chdb.connect(FOLDER):
        Front(("127.0.0.1", int(PORT)), Handler).serve_forever()
