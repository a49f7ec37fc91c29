"""Storyboards, xibs and the refresh helper, with stand-ins for ibtool and UIKit."""

import json
import time

from support.builder import FIXTURES
from support.command import HANG_SECONDS
from support.folders import CHECKOUT
from support.reload import Project, run_reloading
from support.sdk import gnustep_flags

IBTOOL = """#!/bin/sh
while [ "$1" != --compile ]; do shift; done
if grep broken "$3"; then exit 1; fi
case $2 in
*.nib) cp "$3" "$2" ;;
*) mkdir "$2" && cp "$3" "$2/Scene.nib" && echo plist >"$2/Info.plist" ;;
esac
"""


def test_saved_interfaces_replace_the_bundles(faultline, tmp_path):
    files = {
        "main.m": (FIXTURES / "reload/objc_screens.m").read_text(),
        "Cell.xib": "cell 1",
        "Base.lproj/Main.storyboard": "scene 1",
        "tools/ibtool": IBTOOL,
    }
    project = Project(tmp_path, files=files)
    ibtool = tmp_path / "tools/ibtool"
    ibtool.chmod(0o755)
    flags = [*gnustep_flags("objc-flags"), "-std=gnu11", f"-I{CHECKOUT / 'include'}"]
    program = project.build("gcc", flags, gnustep_flags("base-libs"))
    for name in ("Cell.xib", "Base.lproj/Main.storyboard"):
        source = str(tmp_path / name)
        words = [str(ibtool), "--errors", "--compilation-directory", "out", source]
        project.commands.append({"directory": str(tmp_path), "file": source, "arguments": words})
    (project.build_folder / "compile_commands.json").write_text(json.dumps(project.commands))

    with run_reloading(faultline, project, program) as app:
        assert (app.ask("nib"), app.ask("storyboard")) == ("absent", "absent")
        app.save("Cell.xib", "cell 2")
        deadline = time.monotonic() + HANG_SECONDS
        while not app.ask("refreshed").endswith("label"):
            assert time.monotonic() < deadline
        assert app.ask("refreshed") == "root child sheet window label"

        app.save("Base.lproj/Main.storyboard", "scene 2")
        assert (app.ask("nib"), app.ask("storyboard")) == ("cell 2", "scene 2")
        app.save("Cell.xib", "cell 3")
        assert "broken cell" in app.save("Cell.xib", "broken cell", reloads=False)
        assert (app.ask("nib"), app.ask("storyboard")) == ("cell 3", "scene 2")
