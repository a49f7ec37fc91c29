"""Running `faultline serve`, and talking to it."""

import http.client
import json
import re
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from email.message import Message
from pathlib import Path
from typing import Any

from support.command import HANG_SECONDS, Faultline, check_survived

TOKEN = "admin-token-of-the-tests"
BOUNDARY = "boundary-of-the-tests"
MULTIPART = {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}

# A name and its content, with a file name between them if the part has one.
Part = tuple[str, bytes] | tuple[str, str, bytes]


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Message
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode()

    @property
    def json(self) -> Any:
        return json.loads(self.body)


def multipart(parts: Iterable[Part]) -> bytes:
    body = b""
    for name, *filename, content in parts:
        names = f'name="{name}"' + "".join(f'; filename="{each}"' for each in filename)
        body += f"--{BOUNDARY}\r\nContent-Disposition: form-data; {names}\r\n\r\n".encode()
        body += content + b"\r\n"
    return body + f"--{BOUNDARY}--\r\n".encode()


def eventually(condition: Callable[[], object]) -> None:
    """For what another process does without a signal to wait for."""
    deadline = time.monotonic() + HANG_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


class Server:
    """A server on a free port of loopback. Leaving its `with` block stops it and checks its end.

    `config` becomes its settings file. An `env` value of None removes that variable.
    """

    ingest_node_count = 1

    def __init__(
        self,
        faultline: Faultline,
        data: Path,
        *arguments: object,
        config: Mapping[str, object] | None = None,
        env: Mapping[str, object] | None = None,
    ):
        self.data = data
        self.store = data / "store"
        self.token = TOKEN
        self.command = [faultline.path, "serve", "--listen", "127.0.0.1:0", "--data", data]
        self.command += map(str, arguments)
        if config is not None:
            path = data.with_suffix(".yml")
            path.write_text(json.dumps(config, default=str))
            self.command += ["--config", path]
        variables = {**faultline.env, "FAULTLINE_TOKEN": TOKEN, "FAULTLINE_STORE": None}
        variables |= env or {}
        self.env = {name: str(value) for name, value in variables.items() if value is not None}
        self.start()

    def start(self) -> None:
        """Also starts it again, on another port, after `stop` or `kill`."""
        self.lines: list[str] = []
        self._has_ended = False
        self._logged = threading.Condition()
        self.process = subprocess.Popen(
            self.command, env=self.env, stderr=subprocess.PIPE, text=True, errors="replace"
        )
        self._reader = threading.Thread(target=self._read_log, daemon=True)
        self._reader.start()
        self.port = int(self.wait_for_log(r"listening.*?http://\S*?:(\d+)\b[^:\]]")[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def _read_log(self) -> None:
        with self.process.stderr as stream:
            for line in stream:
                with self._logged:
                    self.lines.append(line)
                    self._logged.notify_all()
        with self._logged:
            self._has_ended = True
            self._logged.notify_all()

    @property
    def web(self) -> "Server":
        """The process that has the dashboard."""
        return self

    @property
    def log(self) -> str:
        return "".join(self.lines)

    def wait_for_log(self, pattern: str) -> re.Match[str]:
        with self._logged:
            self._logged.wait_for(
                lambda: re.search(pattern, self.log) or self._has_ended, HANG_SECONDS
            )
        match = re.search(pattern, self.log)
        assert match, f"no {pattern} in the log:\n{self.log}"
        return match

    def _end(self, how: signal.Signals) -> int:
        self.process.send_signal(how)
        try:
            return self.process.wait(HANG_SECONDS)
        finally:
            self.process.kill()
            self._reader.join(HANG_SECONDS)

    def stop(self) -> None:
        """SIGTERM, which must end it with status 0, no sanitizer's report and no leak."""
        status = self._end(signal.SIGTERM)
        check_survived(status, self.log)
        assert status == 0, self.log

    def kill(self) -> None:
        assert self._end(signal.SIGKILL) == -signal.SIGKILL, self.log
        check_survived(0, self.log)

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.returncode is None:
            self.stop()

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=HANG_SECONDS)

    def request(
        self,
        method: str,
        path: str,
        body: bytes | Iterable[bytes] | None = None,
        *,
        json_body: object = None,
        parts: Iterable[Part] | None = None,
        token: str | None = None,
        headers: Mapping[str, str] | None = None,
        status: int | None = 200,
    ) -> Answer:
        """`status` is the one to insist on; None takes any. An iterable body is sent chunked."""
        sent = {"Authorization": f"Bearer {token}"} if token else {}
        if json_body is not None:
            body = json.dumps(json_body).encode()
            sent["Content-Type"] = "application/json"
        if parts is not None:
            body = multipart(parts)
            sent |= MULTIPART
        connection = self.connect()
        try:
            connection.request(method, path, body, sent | dict(headers or {}))
            response = connection.getresponse()
            answer = Answer(response.status, response.headers, response.read())
        finally:
            connection.close()
        assert status in (None, answer.status), f"{answer.status}: {answer.body[:2000]!r}"
        return answer

    def get(self, path: str, **options: Any) -> Answer:
        return self.request("GET", path, **options)

    def post(
        self, path: str, body: bytes | Iterable[bytes] | None = None, **options: Any
    ) -> Answer:
        return self.request("POST", path, body, **options)

    def metrics(self) -> dict[str, float]:
        """Each sample, by its name and labels as they are printed."""
        lines = self.get("/metrics", token=self.token).text.splitlines()
        samples = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {name: float(value) for name, value in samples}
