"""Builds the crash SDK and programs that use it, runs them, and finds the records they leave."""

import fcntl
import os
import platform
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from support.builder import Builder
from support.command import HANG_SECONDS, SANITIZER_REPORT, SANITIZER_STATUS, Result
from support.folders import BUILD, CHECKOUT
from support.tools import missing, run_tool, tool

NATIVE = platform.machine().replace("aarch64", "arm64")
ARCHS = sorted({NATIVE, "arm64"}, reverse=True)
CROSS_PREFIX = "aarch64-linux-gnu-"
# The build tree of the sanitized libraries, and the flags of programs that link them.
NATIVE_TREE, *SANITIZERS = (
    ("threads", "-fsanitize=thread")
    if "TSAN_OPTIONS" in os.environ
    else ("sanitized", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")
)
RECORD_SUFFIX = ".flrec"

# How a program takes the SDK: the CMake target, and the file that it makes.
LIBRARIES = {
    "static": ("faultline_sdk_static", "libfaultline-sdk.a"),
    "shared": ("faultline_sdk", "libfaultline-sdk.so"),
    "internal": ("faultline_sdk_internal", "libfaultline-sdk-internal.a"),
    "guard-static": ("faultline_guard_static", "libfaultline-guard.a"),
    "guard-shared": ("faultline_guard", "libfaultline-guard.so"),
    "reload": ("faultline_reload_static", "libfaultline-reload.a"),
}
SANITIZED_LIBRARIES = {
    "internal": ("faultline_sdk_sanitized", "libfaultline-sdk-sanitized.a"),
    "guard-internal": ("faultline_guard_sanitized", "libfaultline-guard-sanitized.a"),
    "reload": ("faultline_reload_sanitized", "libfaultline-reload-sanitized.a"),
}


def gnu_tool(name: str, arch: str = NATIVE) -> str:
    """The path of "gcc", "g++", "strip" or the like for an architecture."""
    if platform.system() != "Linux":
        missing("the SDK's test programs are written for Linux")
    return tool(name if arch == NATIVE else CROSS_PREFIX + name)


@cache
def emulator(arch: str) -> tuple[str, ...]:
    """The words to put before a program of that architecture."""
    if arch == NATIVE:
        return ()
    libc = run_tool(gnu_tool("gcc", arch), "-print-file-name=libc.so.6").strip()
    return (tool("qemu-aarch64"), "-L", str(Path(libc).resolve().parent.parent))


@cache
def sdk_library(link: str = "static", arch: str = NATIVE, sanitized: bool = False) -> Path:
    """Brings one of the libraries up to date, in a build tree that outlives the run."""
    target, name = (SANITIZED_LIBRARIES if sanitized else LIBRARIES)[link]
    gnu_tool("g++", arch)  # skips the test where that is missing
    tree = BUILD / (NATIVE_TREE if arch == NATIVE else f"sdk/{arch}")
    tree.mkdir(parents=True, exist_ok=True)
    with (tree / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (tree / "build.ninja").exists():
            build, goal = (os.path.relpath(at, CHECKOUT) for at in (BUILD, tree / "build.ninja"))
            run_tool("make", "FAULTLINE_NO_SETUP=1", f"BUILD={build}", goal, cwd=CHECKOUT)
        run_tool("sh", "-c", 'cmake --build "$0" --target "$1" >&2', tree, target)
    return tree / name


@cache
def gnustep_flags(kind: str) -> tuple[str, ...]:
    """`kind` is "objc-flags" or "base-libs"."""
    words = run_tool(tool("gnustep-config"), f"--{kind}").split()
    return tuple(word for word in words if word not in ("-MMD", "-MP", "-O2"))


def records_in(folder: Path) -> list[Path]:
    """The records anywhere under a folder, oldest first."""
    return sorted(folder.rglob(f"*{RECORD_SUFFIX}"), key=lambda path: path.name)


@dataclass(frozen=True)
class Program:
    """`program("null", folder)` runs it. A status below zero is the signal that it died of."""

    path: Path
    arch: str = NATIVE

    def start(
        self, *arguments: object, env: Mapping[str, object] | None = None, cwd: Path | None = None
    ) -> subprocess.Popen[str]:
        """Starts it on pipes. The caller ends it."""
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("FAULTLINE_")}
        # ASan leaves the fatal signals to the SDK, which keeps its memory for the process's life.
        signals = "handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0"
        inherited["ASAN_OPTIONS"] = f"exitcode={SANITIZER_STATUS}:detect_leaks=0:{signals}"
        return subprocess.Popen(
            [*emulator(self.arch), self.path, *map(str, arguments)],
            env=inherited | {name: str(value) for name, value in (env or {}).items()},
            cwd=cwd,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
        )

    def __call__(
        self,
        *arguments: object,
        status: int | None = None,
        env: Mapping[str, object] | None = None,
        cwd: Path | None = None,
        timeout: float = HANG_SECONDS,
    ) -> Result:
        """`status` is the one to insist on, such as 0 or -signal.SIGSEGV."""
        with self.start(*arguments, env=env, cwd=cwd) as process:
            try:
                stdout, stderr = process.communicate(timeout=timeout)
            finally:
                process.kill()
        assert not SANITIZER_REPORT.search(stderr), stderr
        assert status is None or process.returncode == status, f"{process.returncode}: {stderr}"
        return Result(process.returncode, stdout, stderr)


class Sdk:
    """Sources are paths under tests/fixtures, or absolute: C, C++, or Objective-C for GNUstep."""

    def __init__(self, builder: Builder):
        self.builder = builder

    def program(
        self,
        *sources: str | Path,
        name: str | None = None,
        arch: str = NATIVE,
        link: str | None = "static",
        sanitized: bool = False,
        flags: Sequence[str] = (),
        link_flags: Sequence[object] = (),
    ) -> Program:
        """`link` is a key of LIBRARIES, or None for a program that knows nothing of the SDK."""
        name = name or Path(sources[0]).stem
        suffixes = {Path(source).suffix for source in sources}
        shared_flags = ("-pthread", *(SANITIZERS if sanitized else ()))
        includes = [f"-I{CHECKOUT / folder}" for folder in ("include", "src", "sdk")]
        objects = []
        for source in sources:
            objc = gnustep_flags("objc-flags") if Path(source).suffix == ".m" else ()
            options = (*objc, "-D_GNU_SOURCE", *includes, *shared_flags, *flags)
            objects += self.builder.compile(gnu_tool("gcc", arch), [source], options)

        libraries: list[object] = [*link_flags]
        if link:
            library = sdk_library("internal" if sanitized else link, arch, sanitized)
            libraries += [library, f"-Wl,--gc-sections,-rpath,{library.parent}"]
        if ".m" in suffixes:
            libraries += gnustep_flags("base-libs")
        driver = gnu_tool("g++" if ".cpp" in suffixes else "gcc", arch)
        command = (driver, *shared_flags, "-Wl,--build-id", *objects, *libraries, "-o", name)
        folder = self.builder.cached(command, lambda folder: run_tool(*command, cwd=folder))
        return Program(folder / name, arch)

    def library(self, *sources: str | Path, arch: str = NATIVE, flags: Sequence[str] = ()) -> Path:
        """A shared library without the SDK, to dlopen or to name in `link_flags`."""
        return self.program(
            *sources,
            name=f"lib{Path(sources[0]).stem}.so",
            arch=arch,
            link=None,
            flags=("-fPIC", *flags),
            link_flags=("-shared",),
        ).path
