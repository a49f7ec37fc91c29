"""Ports for servers that cannot choose their own.

They lie below those that the kernel hands out, and each of pytest's workers has its own. So none is
taken while its server starts, or is away.
"""

import os
import socket
from contextlib import suppress
from itertools import cycle, islice

FIRST, PER_WORKER, WORKERS = 10_000, 200, 100
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")) % WORKERS
_candidates = cycle(range(FIRST + _WORKER * PER_WORKER, FIRST + (_WORKER + 1) * PER_WORKER))


def free_port() -> int:
    for port in islice(_candidates, PER_WORKER):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError(f"all {PER_WORKER} ports of this worker are in use")


def free_ports(count: int) -> list[int]:
    return [free_port() for _ in range(count)]
