"""`faultline reload` finding and trusting an app that embeds the agent."""

import shutil
import socket
import struct

import pytest

from support.command import HANG_SECONDS
from support.folders import CHECKOUT
from support.reload import Process, Project, Reloading
from support.reload_peer import SECRET_FILE
from support.sdk import gnu_tool, sdk_library

MAIN = """
#include <faultline/reload.h>
#include <stdio.h>
#include <stdlib.h>
int value(void);
int main(int argc, char **argv) {
    if (!faultline_reload_start(FAULTLINE_RELOAD_OPTIONS(.port = atoi(argv[argc - 1])), NULL)) {
        return 1;
    }
    for (char line[8]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        printf("%d\\n", value());
    }
}
"""


@pytest.fixture
def project(tmp_path):
    files = {"main.c": MAIN, "value.c": "int value(void) { return 1; }\n"}
    made = Project(tmp_path / "project", files=files)
    made.build(gnu_tool("gcc"), [f"-I{CHECKOUT / 'include'}"], [sdk_library("reload")])
    return made


def launch(project, env, port=0):
    return Process([project.build_folder / "app", port], env, project.folder)


def reload(faultline, project, *options):
    return Reloading(faultline, project, "reload", "-p", project.build_folder, *options)


def test_it_pairs_unaided_and_finds_the_app_after_a_relaunch(faultline, project):
    with reload(faultline, project) as command:
        for value in (1, 2):
            with launch(project, faultline.env) as app:
                command.wait_until_ready()
                project.replace("value.c", f"return {value}", f"return {value + 1}")
                while app.ask() != str(value + 1):
                    command.outcome()


def test_an_app_may_carry_the_secret(faultline, project, tmp_path):
    with launch(project, faultline.env) as app:
        app.ask()
    shutil.copy(f"{faultline.env['HOME']}/.faultline/reload/{SECRET_FILE}", project.build_folder)
    with socket.socket() as placeholder:
        # It keeps the port from others, and gives way to a listener.
        placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        placeholder.bind(("127.0.0.1", 0))
        port = placeholder.getsockname()[1]
        options = ("--host", "127.0.0.1", "--port", port, project.build_folder / "app")
        with launch(project, {"TMPDIR": tmp_path}, port) as app:
            app.ask()
            with reload(faultline, project, *options) as command:
                command.wait_until_ready()
                command.edit("value.c", "1", "2")
                assert app.ask() == "2"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "does not speak Faultline's reload protocol"),
        (b"FLRL" + struct.pack("<I", 2) + bytes(16), "has another version of Faultline"),
        (b"FLRL" + struct.pack("<I", 1) + bytes(16 + 24 + 16), "holds another secret"),
    ],
)
def test_a_stranger_on_the_port_is_named(faultline, project, answer, cause):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(HANG_SECONDS)
        port = server.getsockname()[1]
        options = ("--host", "127.0.0.1", "--port", port, project.build_folder / "app")
        with reload(faultline, project, *options) as command, server.accept()[0] as stranger:
            stranger.sendall(answer)
            command.messages.until(f"the app {cause}")
