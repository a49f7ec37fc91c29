"""Asking the server to symbolicate, and a symbol source for it to ask."""

import json
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from uuid import UUID

from crash_forms import Crash, Loaded
from shop_crash import Json, chains_of

from support.command import HANG_SECONDS, Faultline
from support.lookup import Chain
from support.server import Server


def module(image: Loaded) -> Json:
    return {
        "type": "macho",
        "debug_id": str(image.uuid),
        "code_file": image.path,
        "image_addr": hex(image.address),
        "image_size": image.size,
    }


def frames_at(*addresses: int) -> list[Json]:
    return [{"instruction_addr": hex(address)} for address in addresses]


def request_of(crash: Crash, frames: list[Json] | None = None, **fields: object) -> Json:
    trace = {"frames": frames_at(*crash.thread) if frames is None else frames}
    return {"modules": [module(image) for image in crash.images], "stacktraces": [trace], **fields}


def of_another_build(crash: Crash, number: int) -> Crash:
    return replace(crash, images=(replace(crash.images[0], uuid=UUID(int=number << 64)),))


def ask(server: Server, request: Json, query: str = "") -> Json:
    return server.post(f"/symbolicate{query}", json_body=request).json


def send_report(server: Server, report: str | bytes, query: str = "", **parts: object) -> Json:
    content = report.encode() if isinstance(report, str) else report
    fields = [(name, json.dumps(value).encode()) for name, value in parts.items()]
    form = [("apple_crash_report", "report", content), *fields]
    return server.post(f"/applecrashreport{query}", parts=form).json


def frames_of(result: Json) -> list[Json]:
    return result["stacktraces"][-1]["frames"]


def thread_of(result: Json) -> list[Chain]:
    return chains_of(result["stacktraces"][-1])


def store(faultline: Faultline, server: Server, *paths: Path | None) -> None:
    faultline("symbols", "add", "--store", server.store, *paths)


def unified_path(uuid: UUID, kind: str = "debuginfo") -> str:
    return f"/{uuid.hex[:2]}/{uuid.hex[2:]}/{kind}"


class Source:
    """An HTTP source in the unified layout. It answers only while `gate` is set."""

    def __init__(self) -> None:
        self.files: dict[str, bytes | int] = {}
        self.asked: list[str] = []
        self.authorizations: list[str] = []
        self.was_asked = threading.Event()
        self.gate = threading.Event()
        self.gate.set()
        source = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                source.asked.append(self.path)
                source.authorizations += self.headers.get_all("Authorization", [])
                source.was_asked.set()
                source.gate.wait(HANG_SECONDS)
                found = source.files.get(self.path, 404)
                status, body = (found, b"") if isinstance(found, int) else (200, found)
                self.send_response(status)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/"
        self.settings = {"id": "ours", "type": "http", "url": self.url}
        self.settings |= {"layout": {"type": "unified"}}
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self) -> None:
        self.gate.set()
        self._server.shutdown()
        self._server.server_close()
