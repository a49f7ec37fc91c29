"""A PostgreSQL server on loopback."""

import os
import secrets
import shutil
import signal
import subprocess
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from support.command import HANG_SECONDS
from support.ports import free_port
from support.server import eventually
from support.tools import HOMEBREW_PREFIXES, run_tool, tool

USER = "faultline"
NODES_SESSIONS = "SELECT pid FROM pg_stat_activity WHERE application_name = 'faultline'"
OPTIONS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "max_connections": 300,
    "shared_buffers": "32MB",
    "fsync": "off",
}


def _program(name: str) -> str:
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders += [path for each in HOMEBREW_PREFIXES for path in Path(each).glob("postgresql*/bin")]
    return shutil.which(name, path=os.pathsep.join(map(str, folders))) or tool(name)


class Postgres:
    """Runs once it is made. `folder` gets its log.

    PostgreSQL does not run as root, so for root it runs as nobody, who cannot enter pytest's
    folders. Its data is therefore in a temporary folder of its own.
    """

    def __init__(self, folder: Path):
        folder.mkdir(parents=True, exist_ok=True)
        self.log = folder / "postgres.log"
        self.port = free_port()
        self.password = secrets.token_hex(12)
        self._home = Path(tempfile.mkdtemp(prefix="faultline-postgres-"))
        weakref.finalize(self, shutil.rmtree, self._home, ignore_errors=True)
        self._launch: dict[str, Any] = {"cwd": self._home}
        if os.geteuid() == 0:
            shutil.chown(self._home, "nobody")
            self._launch |= {"user": "nobody", "group": 65534, "extra_groups": []}
        (self._home / "password").write_text(self.password)
        command = [_program("initdb"), "--pgdata=data", f"--username={USER}", "--pwfile=password"]
        command += ["--auth=scram-sha-256", "--no-sync", "--no-locale", "--encoding=UTF8"]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True, **self._launch)
        self.start()

    def start(self) -> None:
        """Also starts it again, on the same port, after `stop` or `kill`."""
        command = [_program("postgres"), "-D", "data", f"--port={self.port}"]
        command += [f"--{name}={value}" for name, value in OPTIONS.items()]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, stderr=log, **self._launch)
        eventually(self._is_ready)

    def _is_ready(self) -> bool:
        assert self.process.poll() is None, self.log.read_text()
        status = self._home / "data/postmaster.pid"
        return status.exists() and status.read_text().rstrip().endswith("ready")

    def _end(self, how: signal.Signals) -> None:
        self.process.send_signal(how)
        self.process.wait(HANG_SECONDS)

    def stop(self) -> None:
        self._end(signal.SIGINT)

    def kill(self) -> None:
        """Ends all its processes at once, so that the next start recovers from the log."""
        self._end(signal.SIGQUIT)

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Keeps its connections open and answers nothing, like a machine that is cut off."""
        sessions = self.sql("postgres", NODES_SESSIONS)
        processes = [self.process.pid, *map(int, sessions.split())]

        def tell(how: signal.Signals) -> None:
            for process in processes:
                with suppress(ProcessLookupError):
                    os.kill(process, how)

        tell(signal.SIGSTOP)
        try:
            yield
        finally:
            tell(signal.SIGCONT)

    def __enter__(self) -> "Postgres":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def url(self, database: str) -> str:
        return f"postgresql://{USER}:{self.password}@127.0.0.1:{self.port}/{database}"

    def _client(self, database: str) -> list[str]:
        flags = ["--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1"]
        return [_program("psql"), *flags, self.url(database)]

    def sql(self, database: str, text: str) -> str:
        """The rows, with `|` between their columns."""
        return run_tool(*self._client(database), stdin=text).strip()

    @contextmanager
    def session(self, database: str, query: str) -> Iterator[None]:
        """Stays connected after a query of one row, and so keeps what that has locked."""
        pipe = subprocess.PIPE
        with subprocess.Popen(self._client(database), stdin=pipe, stdout=pipe, text=True) as psql:
            print(f"{query};", file=psql.stdin, flush=True)
            assert psql.stdout.readline()
            yield

    def settings(self, name: str) -> dict[str, str]:
        """Those of a new, empty database."""
        self.sql("postgres", f'CREATE DATABASE "{name}"')
        return {"postgres.url": self.url(name)}
