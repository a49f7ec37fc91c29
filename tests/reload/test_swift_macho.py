"""Swift patches for iOS. There is no Apple standard library here, so the source does without."""

import json
import re
import resource
import shlex
from pathlib import Path

from support.reload import Project
from support.tools import llvm_tool, run_tool, tool

SOURCE = """
public enum Mode { case on, off }
public protocol Switch { func read() -> Mode }
public struct Lamp: Switch { public var mode: Mode; public func read() -> Mode { .on } }
public struct Fan: Switch { public func read() -> Mode { .off } }
public class Room { public func light() -> Mode { .on } }
public class Hall: Room { public override func light() -> Mode { .off } }
public func pick() -> some Switch { Lamp(mode: .on) }
@_cdecl("main") public func main() {}
"""
TARGET = ("-target", "arm64-apple-ios13")
FLAGS = (
    "-parse-stdlib -parse-as-library -module-name Home -g -Onone -disable-legacy-type-info "
    "-disable-implicit-concurrency-module-import -disable-implicit-string-processing-module-import"
)
UNSAFE_CHANGES = [
    ("on, off", "on, off, dim", "Mode changed: case dim was added"),
    ("Room { public func", "Room { func air() {}; public func", "Room.air() was added"),
    ("{ Lamp(mode: .on) }", "{ Fan() }", "its opaque result was Lamp, and is now Fan"),
]


def compiler_beside_lld(folder: Path) -> Path:
    """The Linux toolchain's own lld declines Apple targets, so LLVM's has to be found first."""
    folder.mkdir(exist_ok=True)
    compiler = folder / "swift-frontend"
    compiler.write_text(f'#!/bin/sh\nexec {shlex.quote(tool("swift-frontend"))} "$@"')
    compiler.chmod(0o755)
    (folder / "ld64.lld").symlink_to(Path(llvm_tool("ld64.lld")).resolve())
    return compiler


def build_app(tmp_path):
    """Gives the project, and the command line that patches it."""
    project = Project(tmp_path, files={"home.swift": SOURCE})
    compiler = compiler_beside_lld(tmp_path / "bin")
    source, app, patch = tmp_path / "home.swift", tmp_path / "app", tmp_path / "patch.dylib"
    command = [str(compiler), "-frontend", "-c", "-primary-file", str(source), *TARGET]
    command += [*FLAGS.split(), "-o", "home.o"]
    run_tool(*command, cwd=tmp_path)
    entry = {"directory": str(tmp_path), "file": str(source), "arguments": command}
    project.write("build/compile_commands.json", json.dumps([entry]))
    link = ("-fuse-ld=lld", "-nostdlib", "-Wl,-undefined,dynamic_lookup,-adhoc_codesign")
    run_tool(llvm_tool("clang"), *TARGET, *link, "home.o", "-o", app, cwd=tmp_path)

    return project, ("patch", "-p", project.build_folder, "-o", patch, app, source)


def test_a_patch_links_and_changed_types_are_refused(faultline, tmp_path):
    project, arguments = build_app(tmp_path)
    patch = tmp_path / "patch.dylib"
    project.replace("home.swift", "Mode { .on }", "Mode { .off }")
    faultline(*arguments)
    assert "_$s4Home4RoomC5lightAA4ModeOyF" in run_tool(llvm_tool("llvm-nm"), "-U", patch)
    for old, new, message in UNSAFE_CHANGES:
        project.write("home.swift", SOURCE.replace(old, new))
        assert message in faultline(*arguments, status=1).stderr


def test_a_damaged_count_of_fields_is_not_believed(faultline, tmp_path):
    project, arguments = build_app(tmp_path)
    app = tmp_path / "app"
    listing = run_tool(llvm_tool("llvm-nm"), app)
    fields = int(re.search(r"0*1(\w{8}) . _\$s4Home4ModeOMF", listing)[1], 16)
    with app.open("r+b") as file:
        file.seek(fields + 12)
        file.write(b"\xff" * 4)
    project.replace("home.swift", "on, off", "on, off, dim")
    refusal = faultline(*arguments, status=1, limits={resource.RLIMIT_CPU: 10})
    assert "case dim was added" in refusal.stderr
