"""`faultline reload`, with an app that embeds the agent, and `faultline patch`."""

from pathlib import Path

import pytest

from support.folders import CHECKOUT
from support.reload import Process, Project, Reloading
from support.sdk import gnu_tool
from support.tools import run_tool

START = """#include <faultline/reload.h>
__attribute__((constructor)) static void start(void) { faultline_reload_start(0, 0); }
"""


def build(project: Project, faultline_path: Path) -> None:
    agent = faultline_path.with_name("libfaultline-reload.so")
    project.build(gnu_tool("gcc"), [f"-I{CHECKOUT}/include"], [agent, f"-Wl,-rpath,{agent.parent}"])


@pytest.fixture
def shop(tmp_path: Path, faultline_path: Path) -> Project:
    project = Project(tmp_path, "session", {"start.c": START})
    build(project, faultline_path)
    return project


def launch(faultline, shop: Project) -> Process:
    return Process([shop.build_folder / "app"], faultline.env, shop.folder)


def launches(faultline) -> Path:
    return Path(faultline.env["HOME"], ".faultline/reload/launches")


def test_it_follows_the_app_through_a_relaunch(faultline, shop):
    with Reloading(faultline, shop, "reload", "-p", "build") as command:
        with launch(faultline, shop) as app:
            command.wait_until_ready()
            command.edit("price.c", "10", "11")
            assert app.ask() == "1 11 2"
        shop.replace("tax.c", "2", "3")
        with launch(faultline, shop) as app:
            assert "reloaded tax.c" in command.outcome()
            assert app.ask() == "1 10 3"
            command.edit("price.c", "11", "12")
            assert app.ask() == "2 12 3"
    assert command.process.returncode == 0


def test_a_restarted_command_takes_over_the_patches(faultline, shop):
    counting = """#include "new/step.h"
static struct { int count; } sales;
int price(void) { return sales.count += STEP; }
"""
    shop.write("new/step.h", "#define STEP 1\n")
    with launch(faultline, shop) as app:
        with Reloading(faultline, shop, "reload", "build/app") as command:
            command.wait_until_ready()
            command.save("price.c", counting)
            assert app.ask() == "1 1 2"
            command.process.kill()
        with Reloading(faultline, shop, "reload", "build/app") as command:
            command.wait_until_ready()
            command.edit("new/step.h", "1", "100")
            assert app.ask() == "2 101 2"
            assert "count" in command.edit("price.c", "int count", "long count", reloads=False)
            assert len(list(launches(faultline).glob("*/*/*.so"))) == 2
            app.input.close()
            app.process.wait()
    assert not list(launches(faultline).iterdir())


def test_an_app_whose_patches_are_lost_is_left_alone(faultline, shop):
    kept = shop.build_folder / "kept"
    with launch(faultline, shop) as app:
        with Reloading(faultline, shop, "reload", "--keep", kept, "build/app") as command:
            command.wait_until_ready()
            command.edit("price.c", "10", "11")
        (journal,) = launches(faultline).glob("*/journal")
        journal.write_bytes(journal.read_bytes()[:-9])
        with Reloading(faultline, shop, "reload", "build/app") as command:
            command.messages.until("relaunch it: their list is damaged")
        journal.unlink()
        with Reloading(faultline, shop, "reload", "build/app") as command:
            command.messages.until("relaunch it: 0 of its 1 patches are known")
        assert app.ask() == "1 11 2"
    assert [path.name for path in kept.rglob("*.so")] == ["patch-1.so"]


def test_a_broken_connection_is_made_again(faultline, shop):
    # As when iOS takes the sockets of a suspended app.
    hanging_up = """#include <sys/socket.h>
int price(void) {
    static int sales;
    for (int descriptor = 3; !sales && descriptor < 64; descriptor++) {
        shutdown(descriptor, SHUT_RDWR);
    }
    return sales += 1;
}
"""
    with (
        launch(faultline, shop) as app,
        Reloading(faultline, shop, "reload", "build/app") as command,
    ):
        command.wait_until_ready()
        command.save("price.c", hanging_up)
        assert app.ask() == "1 1 2"
        command.wait_until_ready()
        command.edit("price.c", "+= 1", "+= 100")
        assert app.ask() == "2 101 2"


@pytest.mark.parametrize("arguments", [("--port", "0"), ("--port", "65536"), ("one", "two")])
def test_wrong_usage(faultline, arguments):
    assert "usage: faultline reload" in faultline("reload", *arguments, status=2).stderr


def test_a_patch_is_written_with_no_app_running(faultline, shop):
    shop.replace("shop.h", "RATE 1", "RATE 2")
    faultline("patch", "-o", "patch.so", "build/app", "shop.h", cwd=shop.folder)
    symbols = run_tool(gnu_tool("nm"), "--defined-only", shop.folder / "patch.so").split()
    assert {"price", "tax"} <= set(symbols)


LOADER = """#include <dlfcn.h>
#include <stdio.h>
int price(void);
int main(void) {
    for (char line[80]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        void *patch = dlopen("./patch.so", RTLD_NOW);
        printf("%d\\n", patch ? ((int (*)(void))dlsym(patch, "price"))() : price());
    }
}
"""


def test_a_written_patch_uses_the_state_of_the_process_at_its_load_address(faultline, tmp_path):
    counting = "static int sold;\nint price(void) { return sold += 1; }\n"
    project = Project(tmp_path, files={"main.c": LOADER, "price.c": counting})
    project.build(gnu_tool("gcc"), ["-fPIE"], ["-pie"])
    arguments = ("-o", "patch.so", "build/app", "price.c")
    with launch(faultline, project) as app:
        assert [app.ask(), app.ask()] == ["1", "2"]
        project.replace("price.c", "+= 1", "+= 100")
        assert "needs --load-address" in faultline("patch", *arguments, cwd=tmp_path).stderr
        address = Path(f"/proc/{app.process.pid}/maps").read_text().partition("-")[0]
        assert not faultline("patch", "-l", address, *arguments, cwd=tmp_path).stderr
        assert app.ask() == "102"


@pytest.mark.parametrize(
    ("source", "cause"),
    [("price.c", "does not compile"), ("absent.c", "No such file"), ("notes.txt", "neither")],
)
def test_a_patch_that_fails_writes_nothing(faultline, shop, source, cause):
    shop.replace("price.c", "10", "ten")
    shop.write("notes.txt", "")
    result = faultline("patch", "-o", "patch.so", "build/app", source, cwd=shop.folder, status=1)
    assert cause in result.stderr
    assert not (shop.folder / "patch.so").exists()


def test_a_rebuild_settles_what_was_saved_or_refused(faultline, shop):
    with Reloading(faultline, shop, "reload", "-p", "build") as command:
        with launch(faultline, shop):
            command.wait_until_ready()
            command.edit("price.c", "10", "absent()", reloads=False)
        shop.replace("price.c", "absent()", "15")
        shop.commands.clear()
        build(shop, faultline.path)
        with launch(faultline, shop) as app:
            command.wait_until_ready()
            assert "reloaded tax.c in" in command.edit("tax.c", "2", "3")
            assert app.ask() == "1 15 3"
