"""A ClickHouse server on loopback."""

import http.client
import secrets
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlencode

from support.command import HANG_SECONDS
from support.ports import free_port
from support.server import eventually
from support.tools import missing, tool

USER = "faultline"
CONFIG = """<yandex>
  <logger><level>warning</level><console>1</console></logger>
  <listen_host>127.0.0.1</listen_host>
  <http_port>{port}</http_port>
  <path>{folder}/data/</path>
  <mark_cache_size>268435456</mark_cache_size>
  <users_config>server.xml</users_config>
  <profiles><default><background_pool_size>4</background_pool_size></default></profiles>
  <quotas><default/></quotas>
  <users>
    <{user}>
      <password>{password}</password>
      <networks><ip>127.0.0.1</ip></networks>
      <profile>default</profile>
      <quota>default</quota>
    </{user}>
    <!-- Version 18's replicas call each other as this one. -->
    <default>
      <password/>
      <networks><ip>127.0.0.1</ip></networks>
      <profile>default</profile>
      <quota>default</quota>
    </default>
  </users>
  {more}
</yandex>
"""


class ClickHouse:
    """Runs once it is made. `folder` gets its data and log. `more` is XML for its settings."""

    def __init__(self, folder: Path, more: str = ""):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.log = folder / "clickhouse.log"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.password = secrets.token_hex(12)
        config = CONFIG.format(
            port=self.port, folder=folder, user=USER, password=self.password, more=more
        )
        (folder / "server.xml").write_text(config)
        self.start()

    def _command(self) -> list[str]:
        return [tool("clickhouse-server", "/usr/sbin"), f"--config-file={self.folder}/server.xml"]

    def start(self) -> None:
        """Also starts it again, on the same port, after `stop` or `kill`."""
        command = self._command()
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        eventually(self._is_ready)

    def _is_ready(self) -> bool:
        assert self.process.poll() is None, self.log.read_text()
        try:
            return self.query("SELECT 1") == "1"
        except ConnectionError:
            return False

    def query(self, sql: str, database: str = "default") -> str:
        """The rows, with tabs between their columns."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=HANG_SECONDS)
        headers = {"X-ClickHouse-User": USER, "X-ClickHouse-Key": self.password}
        try:
            connection.request("POST", "/?" + urlencode({"database": database}), sql, headers)
            answer = connection.getresponse()
            text = answer.read().decode(errors="replace")
        finally:
            connection.close()
        assert answer.status == 200, text
        return text.strip()

    def settings(self, name: str) -> dict[str, str]:
        """Those of a database that the first node to use it makes."""
        return {
            "clickhouse.url": self.url,
            "clickhouse.database": name,
            "clickhouse.user": USER,
            "clickhouse.password": self.password,
        }

    def _end(self, how: signal.Signals) -> None:
        self.process.send_signal(how)
        self.process.wait(HANG_SECONDS)

    def stop(self) -> None:
        self._end(signal.SIGTERM)

    def kill(self) -> None:
        self._end(signal.SIGKILL)

    def __enter__(self) -> "ClickHouse":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


class Chdb(ClickHouse):
    """The current engine. It asks for no password."""

    def _command(self) -> list[str]:
        if not find_spec("chdb"):
            missing("chdb is not installed")
        front = Path(__file__).with_name("chdb_front.py")
        return [sys.executable, "-I", str(front), str(self.folder / "data"), str(self.port)]
