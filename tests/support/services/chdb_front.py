"""chdb, which is the current ClickHouse as a library, behind as much of the server's HTTP
interface as Faultline uses. The arguments are a folder and a port."""

import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import chdb

FOLDER, PORT = sys.argv[1:]
NOT_SETTINGS = ("database", "query", "wait_end_of_query")


def execute(parameters: dict[str, str], body: bytes) -> bytes:
    with chdb.connect(FOLDER) as session:
        for name, value in parameters.items():
            if name not in NOT_SETTINGS:
                session.query(f"SET {name} = '{value}'")
        if "database" in parameters:
            session.query(f"USE `{parameters['database']}`")
        if "query" not in parameters:
            return bytes(session.query(body.decode(), "TabSeparated").bytes())
        insert = re.fullmatch(r"(INSERT .*) FORMAT (\w+)", parameters["query"])
        with session.send_insert(*insert.groups()) as stream:
            stream.append(body)
            stream.finish()
        return b""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            status, answer = 200, execute(dict(parse_qsl(urlsplit(self.path).query)), body)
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
