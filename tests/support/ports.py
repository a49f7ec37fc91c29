"""Ports for servers that cannot choose their own.

They lie below those that the kernel hands out, and each of pytest's workers has its own. So none is
taken while its server starts, or is away.
"""

import os
import random
import socket
from contextlib import suppress
from itertools import cycle, islice

FIRST, PER_WORKER, WORKERS = 10_000, 1_000, 22
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")) % WORKERS
_OWN = range(FIRST + _WORKER * PER_WORKER, FIRST + (_WORKER + 1) * PER_WORKER)
# Shuffled, or two runs of pytest at once would ask for the same ones.
_candidates = cycle(random.sample(_OWN, PER_WORKER))


def free_port() -> int:
    for port in islice(_candidates, PER_WORKER):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError(f"all {PER_WORKER} ports of this worker are in use")
