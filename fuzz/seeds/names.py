"""Mangled names."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import test_swift_names

from support.builder import FIXTURES, Builder
from support.tools import llvm_tool, run_tool

RUST = ("_RNvMCs1_4shopINtB2_4CartjE5total", "_ZN4shop4Cart5total17h0123456789abcdefE")
WITH_C_TYPE = "$s4Shop4openyyySiXzC6_ZTSv1F"


def _compiled(builder: Builder, *command: str | Path) -> list[str]:
    folder = builder.cached(command, lambda folder: run_tool(*command, "-o", "a.o", cwd=folder))
    return run_tool(llvm_tool("llvm-nm"), "-j", folder / "a.o").split()


def names(builder: Builder) -> Iterator[bytes]:
    found = [*test_swift_names.SEEDS, *RUST, WITH_C_TYPE]
    for target in ("x86_64-pc-windows-msvc", "arm64-apple-macos"):
        options = (f"--target={target}", "-std=c++20", "-c", FIXTURES / "windows/names.cpp")
        found += _compiled(builder, llvm_tool("clang"), *options)
    if swiftc := shutil.which("swiftc"):
        options = ("-parse-as-library", "-Onone", "-c", FIXTURES / "swift_names/Names.swift")
        found += _compiled(builder, swiftc, *options)
    return (name.encode() for name in found)


SEEDS = {"names": names}
