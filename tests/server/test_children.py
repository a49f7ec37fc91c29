"""The processes that read debug files, played here by scripts that crash or hang."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.folders import CHECKOUT
from support.server import Server, eventually

DWARF = CHECKOUT / "examples/Shop.app.dSYM/Contents/Resources/DWARF/Shop"


@pytest.fixture
def serve_with(serve, faultline, tmp_path):
    def start(script: str, *flags: object, **env: str) -> Server:
        command = tmp_path / "command"
        command.write_text(f"#!/bin/sh\n{script}\n")
        command.chmod(0o755)
        server = serve(*flags, env=env)
        server.stop()
        server.command[:1] = [faultline.path.with_name("faultline-server"), command]
        server.start()
        return server

    return start


@pytest.fixture
def lifeline(tmp_path):
    """A pipe that a hanging child holds open, so that its start and its end can be waited for."""
    os.mkfifo(tmp_path / "lifeline")
    return tmp_path / "lifeline"


def hang(lifeline: Path) -> str:
    return f"exec sleep 600 3>'{lifeline}'"


def upload(server: Server):
    return server.post("/api/v1/symbols", DWARF.read_bytes(), token=server.token, status=None)


def test_a_crash_fails_only_its_upload(serve_with):
    server = serve_with("kill -SEGV $$")
    answer = upload(server)
    assert answer.status >= 400 and "signal 11" in answer.text
    assert server.metrics()['faultline_children_total{end="crashed"}'] == 1


def test_a_hang_is_ended(serve_with):
    server = serve_with("exec sleep 600", "--conversion-timeout", "100ms")
    assert "conversion_timeout" in upload(server).text
    assert server.metrics()['faultline_children_total{end="timed_out"}'] == 1


def test_a_child_gets_no_secret(serve_with, tmp_path):
    server = serve_with(
        f"env >'{tmp_path}/env'; exit 1",
        FAULTLINE_CLICKHOUSE_PASSWORD="hunter2",
        ANY_NAME="hunter2",
    )
    upload(server)
    variables = (tmp_path / "env").read_text()
    assert "PATH=" in variables
    assert server.token not in variables
    assert "hunter2" not in variables


def test_a_stop_ends_children_and_answers_their_requests(serve_with, lifeline):
    server = serve_with(hang(lifeline), "--shutdown-timeout", "0", "--max-conversions", 1)
    with ThreadPoolExecutor() as pool, ExitStack() as stack:
        answers = [pool.submit(upload, server) for _ in range(3)]
        held = stack.enter_context(lifeline.open())
        eventually(lambda: server.metrics()["faultline_http_requests_under_way"] == 4)
        assert server.metrics()["faultline_children_running"] == 1
        server.stop()
        assert held.read() == ""
        assert [answer.result().status for answer in answers] == [503] * 3


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux signals a parent's death")
def test_a_child_dies_with_the_server(serve_with, lifeline):
    server = serve_with(hang(lifeline))
    with ThreadPoolExecutor() as pool:
        pool.submit(upload, server)
        with lifeline.open() as held:
            server.kill()
            os.set_blocking(held.fileno(), False)
            eventually(lambda: held.buffer.raw.read(1) == b"")
