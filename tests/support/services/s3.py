"""SeaweedFS on loopback, as an S3 that checks signatures."""

import json
import os
import shutil
import subprocess
import urllib.error
import urllib.request
from pathlib import Path
from urllib.parse import quote

from support.folders import BUILD
from support.ports import free_port
from support.server import eventually
from support.tools import missing

BUCKET = "faultline"
ACCESS_KEY = "key-of-the-tests"
SECRET_KEY = "se/cr+et-of-the-tests"
PORT_FLAGS = [
    f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
]
IDENTITY = {
    "name": "tests",
    "credentials": [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}],
    "actions": ["Read", "List", "Write"],
}


def _request(url: str, method: str = "GET", body: bytes | None = None) -> bytes:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    request = urllib.request.Request(url, body, {"Accept": "application/json"}, method=method)
    with opener.open(request, timeout=30) as answer:
        return bytes(answer.read())


class S3:
    """Runs once it is made, with one bucket. Objects are read and written here past S3's door."""

    def __init__(self, folder: Path):
        path = os.pathsep.join([str(BUILD / "tools/bin"), os.environ["PATH"]])
        self._program = shutil.which("weed", path=path) or missing("SeaweedFS is not installed")
        self._folder = folder
        self._ports = {flag: free_port() for flag in PORT_FLAGS}
        self.endpoint = f"http://127.0.0.1:{self._ports['s3.port']}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "s3.json").write_text(json.dumps({"identities": [IDENTITY]}))
        self.start()

    def start(self) -> None:
        """Also starts it again, on the same ports, after `stop` or `kill`."""
        command = [self._program, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3"]
        command += ["-master.telemetry=false", "-s3.config=s3.json", "-s3.port.iceberg=0"]
        command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
        command += ["-master.volumeSizeLimitMB=1024", "-volume.max=32", "-master.peers=none"]
        command += [f"-{flag}={port}" for flag, port in self._ports.items()]
        with (self._folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                command, cwd=self._folder, env={}, stdout=log, stderr=log
            )
        eventually(self._is_ready)

    def _is_ready(self) -> bool:
        assert self.process.poll() is None, (self._folder / "log").read_text()
        try:
            _request(f"{self.endpoint}/status")
            self.put("ready", b"ready")
        except OSError:
            return False
        return True

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    stop = kill

    def __enter__(self) -> "S3":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def settings(self, name: str) -> dict[str, str]:
        """Those of an empty folder in the bucket."""
        return {
            "s3.endpoint": self.endpoint,
            "s3.bucket": BUCKET,
            "s3.prefix": name,
            "s3.access_key": ACCESS_KEY,
            "s3.secret_key": SECRET_KEY,
        }

    def _url(self, key: str) -> str:
        return f"http://127.0.0.1:{self._ports['filer.port']}/buckets/{BUCKET}/{quote(key)}"

    def put(self, key: str, contents: bytes) -> None:
        _request(self._url(key), "PUT", contents)

    def get(self, key: str) -> bytes:
        return _request(self._url(key))

    def delete(self, key: str) -> None:
        _request(self._url(key), "DELETE")

    def names(self, folder: str) -> list[str]:
        """Of what lies directly in it."""
        try:
            listing = json.loads(_request(self._url(folder) + "/?limit=100000"))
        except urllib.error.HTTPError as refusal:
            with refusal:
                assert refusal.code == 404
            return []
        return [entry["FullPath"].rsplit("/", 1)[1] for entry in listing["Entries"] or []]
