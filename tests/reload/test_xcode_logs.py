"""Compile commands from xcodebuild's output, activity logs and derived data."""

import gzip
import os
import plistlib
import random
import re
import resource
import shlex

import pytest

from support.compile_commands import commands, names, write_files


def step(heading, folder, *words):
    line = " ".join(re.sub(r"([ =&])", r"\\\1", str(word)) for word in words)
    return f"{heading}\n    cd {shlex.quote(str(folder))}\n    export LANG\\=C\n    {line}\n\n"


def compile_step(folder, name, *flags):
    return step("CompileC", folder, "/usr/bin/clang", *flags, "-c", name, "-o", f"{name}.o")


def activity_log(*steps, length=lambda text: len(text.encode())):
    strings = "".join(f'1@{length(text)}"{text}00f0^-' for text in steps).replace("\n", "\r")
    return gzip.compress(f"SLF011#21%IDEActivityLogSection{strings}2*{{}}0(".encode())


@pytest.mark.parametrize(
    ("log", "extension", "count"),
    [
        ("old-compile-failure.log", ".m", 1),
        ("slf8.xcactivitylog", ".m", 1),
        ("slf10-objc.xcactivitylog", ".m", 1),
        ("xcode10-paths-with-spaces.log", ".c", 1),
        ("xcode12-pods-storyboard.xcactivitylog", ".swift", 3),
        ("xcode12-pods-storyboard.xcactivitylog", ".storyboard", 2),
        ("xcode14-swift.xcactivitylog", ".swift", 2),
        ("xcode16-macos-objc-swift-xib.log", ".mm", 8),
        ("xcode16-macos-objc-swift-xib.log", ".xib", 5),
    ],
)
def test_real_logs(faultline, corpus, log, extension, count):
    found = names(commands(faultline, corpus / "buildlog", "-p", log))
    assert sum(name.endswith(extension) for name in found) == count


@pytest.mark.parametrize(
    "log", ["xcode12-pods-storyboard.xcactivitylog", "xcode14-swift.xcactivitylog"]
)
def test_a_logged_frontend_job_writes_only_the_object(faultline, corpus, log):
    entries = commands(faultline, corpus / "buildlog", "-p", log, "--into", "/out")
    jobs = [entry for entry in entries if entry["file"].endswith(".swift")]
    assert jobs
    for job in jobs:
        words = job["arguments"]
        assert words.count("-primary-file") == 1
        assert words[words.index("-primary-file") + 1] == job["file"]
        outputs = [
            word for word in words if re.search(r"\.(o|d|dia|swift(deps|module|doc))$", word)
        ]
        assert outputs == [f"/out/{names([job])[0]}.o"]


def test_ibtool_is_replayed_into_another_folder(faultline, corpus):
    log = "xcode12-pods-storyboard.xcactivitylog"
    entries = commands(faultline, corpus / "buildlog", "-p", log, "--into", "/out")
    [main] = [entry for entry in entries if entry["file"].endswith("/Main.storyboard")]
    assert main["arguments"][-3:] == ["--compile", "/out/Main.storyboardc", main["file"]]
    assert "--module" in main["arguments"]
    assert not any("DerivedData" in word for word in main["arguments"])


@pytest.mark.parametrize(
    "length", [lambda t: len(t.encode()), lambda t: len(t.encode("utf-16le")) // 2]
)
def test_an_activity_log_may_count_bytes_or_characters(faultline, tmp_path, length):
    steps = (compile_step(tmp_path, "größe 🙂.m"), compile_step(tmp_path, "b.m"))
    (tmp_path / "a.xcactivitylog").write_bytes(activity_log(*steps, length=length))
    assert names(commands(faultline, tmp_path, "-p", "a.xcactivitylog")) == ["b.m", "größe 🙂.m"]


def test_a_damaged_activity_log_is_read_or_refused_by_name(faultline, tmp_path):
    whole = gzip.decompress(activity_log(compile_step(tmp_path, "a.m")))
    log = tmp_path / "a.xcactivitylog"
    log.write_bytes(whole[:-30])
    assert "cut short" in faultline("compile-commands", "-p", log, status=1).stderr
    generator = random.Random(7)
    for _ in range(20):
        damaged = bytearray(whole)
        damaged[generator.randrange(len(whole))] = generator.choice(b'\0\xf0"9\\\r ')
        log.write_bytes(damaged)
        result = faultline("compile-commands", "-p", log, "--into", "/out", status=None)
        assert result.status == 0 or log.name in result.stderr


def test_swift_files_come_from_lists_and_a_missing_list_is_named(faultline, tmp_path):
    write_files(
        tmp_path, {"a b.swift": "", "c.swift": "", "d.swift": "", "list": "a b.swift\nc.swift\n"}
    )
    frontend = ("/usr/bin/swift-frontend", "-c", "-filelist", "list", "-primary-file", "c.swift")
    driver = ("builtin-SwiftDriver", "--", "/usr/bin/swiftc", "-c", "@Gone.SwiftFileList")
    text = step("SwiftCompile", tmp_path, *frontend) + step("SwiftDriver", tmp_path, *driver)
    write_files(tmp_path, {"log": text})
    [job] = commands(faultline, tmp_path, "-p", "log", "--into", "/out", "a b.swift")
    sources = ["-primary-file", f"{tmp_path}/a b.swift", f"{tmp_path}/c.swift"]
    assert job["arguments"] == [frontend[0], "-c", *sources, "-o", "/out/a b.swift.o"]
    result = faultline("compile-commands", "-p", "log", "d.swift", cwd=tmp_path, status=1)
    assert "Gone.SwiftFileList" in result.stderr


@pytest.mark.parametrize("name", ["R&D App.xcodeproj", "R&D App.xcworkspace"])
def test_a_project_leads_to_its_logs_and_their_commands_outlive_them(faultline, tmp_path, name):
    def derive(folder, project, *logs):
        root = faultline.home / "Library/Developer/Xcode/DerivedData" / folder
        (root / "Logs/Build").mkdir(parents=True)
        (root / "info.plist").write_bytes(plistlib.dumps({"WorkspacePath": str(project)}))
        for age, log in enumerate(reversed(logs)):
            path = root / f"Logs/Build/{age}.xcactivitylog"
            path.write_bytes(log)
            os.utime(path, (1e9 - age, 1e9 - age))
        return root / "Logs/Build"

    (tmp_path / name).mkdir()
    assert (
        "build it in Xcode" in faultline("compile-commands", "-p", tmp_path / name, status=1).stderr
    )
    clean = activity_log(compile_step(tmp_path, "a.m", "-DOLD"), compile_step(tmp_path, "b.m"))
    incremental = activity_log(compile_step(tmp_path, "a.m", "-DNEW"))
    logs = derive("App-ours", tmp_path / name, clean, incremental, b"")
    derive("App-theirs", tmp_path / "copy" / name, activity_log(compile_step(tmp_path, "z.m")))

    first = commands(faultline, tmp_path, "-p", name)
    assert names(first) == ["a.m", "b.m"]
    assert "-DNEW" in first[0]["arguments"]

    for log in logs.iterdir():
        log.unlink()
    (logs / "later.xcactivitylog").write_bytes(activity_log(compile_step(tmp_path, "c.m")))
    later = commands(faultline, tmp_path)
    assert names(later) == ["a.m", "b.m", "c.m"]
    assert all(entry in later for entry in first)


def test_a_long_cd_is_not_read_again_for_each_command(faultline, tmp_path):
    steps = "".join(f"/usr/bin/clang -c {number}.m\n" for number in range(3000))
    (tmp_path / "build.log").write_text(f"cd {tmp_path} {'x' * 5_000_000}\n{steps}")
    limits = {resource.RLIMIT_CPU: 10}
    result = faultline("compile-commands", "-p", "build.log", cwd=tmp_path, limits=limits)
    assert "2999.m" in result.stdout
