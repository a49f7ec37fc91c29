"""The server on loopback, and wrk to load it."""

import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from processes import Command
from workspace import BENCH, FAULTLINE

TOKEN = "token-of-the-benchmark"
AUTHORIZATION = {"Authorization": f"Bearer {TOKEN}"}
SECONDS = 3


@dataclass(frozen=True)
class Load:
    requests: int
    seconds: float
    median: float
    p99: float
    refused: int
    broken: int

    @property
    def rate(self) -> float:
        return self.requests / self.seconds


@dataclass(frozen=True)
class Server:
    url: str
    pid: int

    def get(self, path: str) -> Any:
        with urlopen(Request(self.url + path, headers=AUTHORIZATION)) as answer:
            return json.load(answer)

    def post(self, path: str, content_type: str, body: Path) -> bytes:
        headers = {"Content-Type": content_type, **AUTHORIZATION}
        with urlopen(Request(self.url + path, body.read_bytes(), headers)) as answer:
            return bytes(answer.read())

    def load(
        self,
        path: str,
        content_type: str,
        bodies: Sequence[Path],
        connections: int,
        seconds: int = SECONDS,
    ) -> Load:
        options = ["-t1", f"-c{connections}", f"-d{seconds}", f"-s{BENCH}/drivers/post.lua"]
        wrk = Command(["wrk", *options, self.url + path, "--", content_type, *bodies])
        return Load(**json.loads(wrk.output().splitlines()[-1]))

    def await_readiness(self) -> None:
        while True:
            try:
                self.get("/ready")
                return
            except HTTPError:
                time.sleep(0.05)

    def resident_bytes(self) -> int:
        return self._memory("VmRSS")

    def peak_bytes(self) -> int:
        return self._memory("VmHWM")

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().split()[13:15]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def _memory(self, field: str) -> int:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return 1024 * int(status.partition(f"{field}:")[2].split()[0])


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def await_port(process: subprocess.Popen[bytes], port: int) -> None:
    while process.poll() is None and not _is_listening(port):
        time.sleep(0.01)


@contextmanager
def serve(data: Path, *flags: str) -> Iterator[Server]:
    port = free_port()
    command = [str(FAULTLINE), "serve", "--listen", f"127.0.0.1:{port}", "--data", str(data)]
    env = {name: value for name, value in os.environ.items() if not name.startswith("FAULTLINE_")}
    # A line in the log for each discarded body would make discarding look slow.
    env |= {"FAULTLINE_TOKEN": TOKEN, "FAULTLINE_LOG_LEVEL": "warn"}
    with subprocess.Popen([*command, *flags], env=env) as process:
        try:
            await_port(process, port)
            yield Server(f"http://127.0.0.1:{port}", process.pid)
        finally:
            process.terminate()
