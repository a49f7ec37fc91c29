"""Minidumps of programs that have really run, and the stacks that are found in them."""

import json
import struct
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support.builder import Builder, Image
from support.command import Faultline
from support.minidump import Minidump, Module, Thread, elf_codeview, pdb_codeview
from support.tools import llvm_tool, run_tool, tool

CALLS = 6
FUNCTIONS = ["leaf", "with_decoy", "large", "with_saved_registers", "with_alloca", "outermost"]
TARGETS = {
    "x86": ("i686-linux-gnu", "qemu-i386"),
    "x86_64": ("x86_64-linux-gnu", "qemu-x86_64"),
    "arm": ("armv7a-linux-gnueabihf", "qemu-arm"),
    "arm64": ("aarch64-linux-gnu", "qemu-aarch64"),
}
BUILD_ID = bytes(range(1, 21))
PLAIN = ("-ffreestanding", "-fno-stack-protector")


@dataclass(frozen=True)
class Program:
    image: Image
    dump: bytes
    addresses: list[int]  # the pc, and the return addresses that the program noted


def registers(arch: str, pc: int, sp: int, fp: int = 0, **others: int) -> dict[str, int]:
    names = {"x86": ("eip", "esp", "ebp"), "x86_64": ("rip", "rsp", "rbp")}
    return dict(zip(names.get(arch, ("pc", "sp", "fp")), (pc, sp, fp), strict=True)) | others


def word_format(arch: str) -> str:
    return "Q" if "64" in arch else "I"


def link_elf(builder: Builder, arch: str, sources: Sequence[str], flags: Sequence[str]) -> Path:
    flags = ("-target", TARGETS[arch][0], "-fno-pic", *PLAIN, *flags)
    objects = builder.compile(llvm_tool("clang"), sources, flags)
    packing = ["--compress-debug-sections=zlib"] if "-gz" in flags else []
    command = (
        llvm_tool("ld.lld"),
        f"--build-id=0x{BUILD_ID.hex()}",
        *packing,
        *objects,
        "-o",
        "walk",
    )
    return builder.cached(command, lambda folder: run_tool(*command, cwd=folder)) / "walk"


def _run(host: Path, image: Image, arch: str, os: str, codeview: bytes) -> Program:
    output = subprocess.run([tool(TARGETS[arch][1]), host], capture_output=True, check=True).stdout
    head = struct.Struct(f"<{7 + CALLS}{word_format(arch)}")
    start, stack_end, pc, sp, fp, lr, r7, *returns = head.unpack_from(output)
    stack = output[head.size :][: stack_end - sp]
    thread = Thread(1, registers(arch, pc, sp, fp, lr=lr, r7=r7), sp, stack)
    module = Module(f"/app/{image.name}", start, 0x20000, codeview)
    return Program(image, Minidump(arch, os, [thread], [module]).to_bytes(), [pc, *returns])


def elf_program(builder: Builder, arch: str, *flags: str) -> Program:
    binary = link_elf(builder, arch, ["walk/calls.c", "walk/host.c"], flags)
    return _run(binary, Image(binary, binary), arch, "linux", elf_codeview(BUILD_ID))


def macho_program(builder: Builder, arch: str, *flags: str) -> Program:
    """The outermost call comes from outside the image."""
    image = builder.macho(
        ["walk/calls.c"],
        name="Walk",
        arch=arch,
        flags=(*PLAIN, "-funwind-tables", *flags),
        link_flags=["-dylib"],
    )
    defines = (f'-DIMAGE="{image.binary}"', f"-DENTRY={image.offset('outermost')}")
    host = link_elf(builder, arch, ["walk/host.c"], defines)
    return _run(host, image, arch, "macos", pdb_codeview(image.uuid, 0, image.name))


def symbolicated(faultline: Faultline, dump: bytes, *arguments: object) -> Any:
    path = faultline.home / "crash.dmp"
    path.write_bytes(dump)
    result = faultline("symbolicate", "--format", "json", *arguments, path, status=None)
    return json.loads(result.stdout)


def frames_of(answer: Any) -> list[Any]:
    return list(answer["stacktraces"][0]["frames"])


def assert_walked(answer: Any, program: Program, trust: str = "cfi") -> None:
    """A frame with a name has the address of its call, which lies a few bytes before the return."""
    frames = frames_of(answer)[: CALLS + 1]
    assert [frame["trust"] for frame in frames] == ["context"] + [trust] * CALLS
    for frame, address in zip(frames, program.addresses, strict=True):
        assert 0 <= address - int(frame["instruction_addr"], 16) <= 4
