"""A stack through the C library and a signal handler, against gdb's."""

import platform
import re
import sys

import pytest
from walked_programs import frames_of, symbolicated

from support.builder import FIXTURES
from support.minidump import PROCESSORS, Minidump, Module, Thread, elf_codeview
from support.tools import llvm_tool, run_tool, tool

pytestmark = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"),
    reason="reads x86_64 Linux's registers",
)


def module_of(path, maps):
    ranges = re.findall(rf"^ *(0x\w+) +(0x\w+) .* {re.escape(path)} *$", maps, re.MULTILINE)
    start, end = int(ranges[0][0], 16), int(ranges[-1][1], 16)
    build_id = re.search(r"Build ID: (\w+)", run_tool(llvm_tool("llvm-readelf"), "-n", path))[1]
    return Module(path, start, end - start, elf_codeview(bytes.fromhex(build_id)))


def test_a_walk_crosses_a_signal_handler(faultline, tmp_path):
    binary, stack = tmp_path / "handler", tmp_path / "stack"
    run_tool(tool("gcc"), "-O2", "-Wl,--build-id", FIXTURES / "walk/handler.c", "-o", binary)
    commands = [
        "set debuginfod enabled off",
        "set debug-file-directory /nonexistent",
        "set backtrace past-main",
        "handle SIGSEGV nostop noprint pass",
        "run",
        "info registers",
        "info proc mappings",
        f"dump binary memory {stack} $sp *(char**)&environ",
        'frame apply all -q printf "frame %lu\\n", $pc',
    ]
    said = run_tool(tool("gdb"), "-batch", "-nx", *(f"-ex={each}" for each in commands), binary)
    values = dict(re.findall(r"^(r\w+) +(0x\w+)", said, re.MULTILINE))
    registers = {name: int(values[name], 16) for name in PROCESSORS["x86_64"].registers}
    paths = [str(binary), re.search(r"r-xp +(/\S*/libc\.so\S*)", said)[1]]
    thread = Thread(1, registers, registers["rsp"], stack.read_bytes())
    dump = Minidump(threads=[thread], modules=[module_of(path, said) for path in paths])

    answer = symbolicated(faultline, dump.to_bytes(), "-s", paths[0], "-s", paths[1])
    frames = {frame["original_index"]: frame for frame in frames_of(answer)}.values()
    expected = [int(pc) for pc in re.findall(r"^frame (\d+)", said, re.MULTILINE)]
    found = [int(frame["instruction_addr"], 16) for frame in frames]
    assert all(0 <= pc - address <= 1 for pc, address in zip(expected, found, strict=True))
    assert {frame["trust"] for frame in frames} == {"context", "cfi"}
    (interrupted,) = (frame for frame in frames if frame.get("function") == "compare")
    assert int(interrupted["instruction_addr"], 16) in expected
