"""The scripts in docs/uploads.md, run as they are printed."""

import re
import shutil
import subprocess
import textwrap

import pytest
from holdings import folder_of, put

from support.command import HANG_SECONDS
from support.folders import CHECKOUT

MANUAL = (CHECKOUT / "docs/uploads.md").read_text()
ADDRESS = "https://symbols.example.com"


def block_under(heading):
    return re.search(rf"^#+ {heading}\n.*?^```\w+\n(.*?)^```", MANUAL, re.S | re.M)[1]


@pytest.fixture
def ci_token(faultline, server):
    access = ("--server", server.url, "--token", server.token)
    return faultline("tokens", "create", "CI", *access).stdout.strip()


@pytest.fixture
def products(app, tmp_path):
    folder = tmp_path / "My Shop"
    shutil.copytree(app.dsym, folder / "Shop.xcarchive/dSYMs/Shop.app.dSYM")
    put(folder / "Shop.xcarchive/Products/Applications/Shop.app/Shop", app.binary.read_bytes())
    return folder


@pytest.fixture
def run(faultline, products):
    def run_script(*shell, **variables):
        path = f"{products}:{faultline.path.parent}:{faultline.env['PATH']}"
        env = faultline.env | {"PATH": path} | variables
        return subprocess.run(
            shell,
            env=env,
            cwd=products,
            capture_output=True,
            text=True,
            timeout=HANG_SECONDS,
            check=False,
        )

    return run_script


def test_xcode_build_phase(run, server, app, products, ci_token):
    script = block_under("In Xcode").replace(ADDRESS, server.url).replace("/usr/local/bin/", "")
    put(products / "security", b'#!/bin/sh\necho "${KEYCHAIN_ITEM:?}"\n').chmod(0o755)
    dsyms = str(products / "Shop.xcarchive/dSYMs")

    def build(configuration, token):
        settings = {"CONFIGURATION": configuration, "DWARF_DSYM_FOLDER_PATH": dsyms}
        return run("/bin/sh", "-c", script, KEYCHAIN_ITEM=token, **settings)

    assert build("Debug", ci_token).returncode == 0
    for token in ("", "wrong"):
        failed = build("Release", token)
        assert (failed.returncode, failed.stdout[:6]) == (1, "error:")
    assert not folder_of(server.store, app.uuid).exists()
    assert build("Release", ci_token).returncode == 0
    assert (folder_of(server.store, app.uuid) / "index").exists()


def test_ci_step(run, server, app, ci_token):
    head, script = block_under("In CI").split("run: |\n")
    head = head.replace(ADDRESS, server.url)

    def step(secret):
        filled = head.replace("${{ secrets.FAULTLINE_TOKEN }}", secret)
        variables = dict(re.findall(r"^    (\w+): (.*)$", filled, re.M))
        return run("bash", "-e", "-c", textwrap.dedent(script), **variables)

    unset = step("")
    assert (unset.returncode, "the token is empty" in unset.stderr) == (1, True)
    done = step(ci_token)
    assert done.returncode == 0, done.stderr
    assert f"present   {str(app.uuid).upper()}" in done.stdout
