"""Builds a Windows program and its PDB from tests/fixtures/windows, with clang and lld-link."""

import re
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from support.builder import FIXTURES, Builder
from support.tools import llvm_tool, run_tool

TARGETS = {"x86": "i686", "x86_64": "x86_64", "arm64": "aarch64"}


@dataclass(frozen=True)
class WindowsProgram:
    exe: Path
    pdb: Path

    @property
    def guid(self) -> UUID:
        listing = run_tool(llvm_tool("llvm-pdbutil"), "dump", "--summary", self.pdb)
        return UUID(re.findall(r"GUID: (\S+)", listing)[0])

    @property
    def code(self) -> range:
        """Offsets from the image's start."""
        listing = run_tool(llvm_tool("llvm-readobj"), "--sections", self.exe)
        size, start = (int(n, 16) for n in re.findall(r"Virtual\w+: (\w+)", listing)[:2])
        return range(start, start + size)


def build_windows(
    builder: Builder, arch: str, *flags: str, sources: tuple[str, ...] = ("main.c", "accounts.cpp")
) -> WindowsProgram:
    def build(folder: Path) -> None:
        paths = [FIXTURES / "windows" / name for name in sources]
        target = f"--target={TARGETS[arch]}-pc-windows-msvc"
        options = ("-g", "-gcodeview", "-O2", "-ffunction-sections", *flags)
        run_tool(llvm_tool("clang"), target, *options, "-c", *paths, cwd=folder)
        link = ("/debug", "/nodefaultlib", "/entry:main", "/subsystem:console", "/out:ledger.exe")
        run_tool(llvm_tool("lld-link"), *link, *(f"{path.stem}.o" for path in paths), cwd=folder)

    folder = builder.cached(("windows", arch, flags, sources), build)
    return WindowsProgram(folder / "ledger.exe", folder / "ledger.pdb")
