"""Programs on a pseudo-terminal."""

import fcntl
import os
import pty
import select
import subprocess
import termios
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from support.command import HANG_SECONDS


class Terminal:
    def __init__(self, descriptor: int):
        self.descriptor = descriptor

    def type(self, keys: str) -> None:
        os.write(self.descriptor, keys.encode())

    def read_until(self, text: str) -> str:
        drawn = b""
        while text.encode() not in drawn:
            assert select.select([self.descriptor], [], [], HANG_SECONDS)[0], drawn
            drawn += os.read(self.descriptor, 4096)
        return drawn.decode()


@contextmanager
def on_terminal(
    command: Sequence[object], env: Mapping[str, str], cwd: object = ".", stdout: int | None = None
) -> Iterator[Terminal]:
    """Starts a program on a new terminal, and ends it afterwards."""
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [str(word) for word in command],
        env=env,
        cwd=str(cwd),
        stdin=theirs,
        stdout=stdout or theirs,
        stderr=theirs,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(theirs, termios.TIOCSCTTY, 0),
    ) as process:
        try:
            yield Terminal(ours)
        finally:
            process.kill()
            os.close(theirs)
            os.close(ours)
