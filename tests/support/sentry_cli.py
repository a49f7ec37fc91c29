"""Running the real sentry-cli against a server of the tests."""

import shutil
import subprocess
import sysconfig
from pathlib import Path

from support.command import HANG_SECONDS
from support.server import TOKEN, Server
from support.tools import missing


def run_sentry_cli(
    server: Server, home: Path, *arguments: object, token: str = TOKEN, status: int = 0
) -> str:
    path = shutil.which("sentry-cli", path=sysconfig.get_path("scripts"))
    env = {
        "HOME": str(home),
        "SENTRY_URL": server.url,
        "SENTRY_AUTH_TOKEN": token,
        "SENTRY_ORG": "acme",
        "SENTRY_PROJECT": "shop",
        "SENTRY_DISABLE_UPDATE_CHECK": "true",
    }
    result = subprocess.run(
        [path or missing("sentry-cli is not installed"), *map(str, arguments)],
        env=env,
        cwd=home,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=HANG_SECONDS,
        check=False,
    )
    assert result.returncode == status, result.stdout
    return result.stdout
