"""Runs a Windows program in an emulator, which knows the true stack at every instruction."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

import unicorn
from unicorn import arm64_const, x86_const

from support.minidump import PROCESSORS, Thread
from support.tools import llvm_tool, run_tool

BASE = 0x1_4000_0000
SIZE = 1 << 20
STACK_END = 0x7000_0000
EXIT = BASE + 0x800


def _load(machine: unicorn.Uc, exe: Path) -> int:
    """Gives the entry point."""
    listing = run_tool(llvm_tool("llvm-readobj"), "--file-headers", "--sections", exe)
    pattern = r"VirtualAddress: (\w+)\s+RawDataSize: (\w+)\s+PointerToRawData: (\w+)"
    machine.mem_map(BASE, SIZE)
    machine.mem_map(STACK_END - SIZE, SIZE)
    for fields in re.findall(pattern, listing):
        address, size, start = (int(field, 0) for field in fields)
        machine.mem_write(BASE + address, exe.read_bytes()[start : start + size])
    return BASE + int(re.findall(r"AddressOfEntryPoint: (\w+)", listing)[0], 0)


def stops(exe: Path, arch: str) -> Iterator[tuple[Thread, list[int]]]:
    """A thread before each instruction that `main` runs, with its return addresses."""
    is_arm = arch == "arm64"
    if is_arm:
        machine = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)
        constants, prefix, pc, sp = arm64_const, "UC_ARM64_REG_", "pc", "sp"
    else:
        machine = unicorn.Uc(unicorn.UC_ARCH_X86, unicorn.UC_MODE_64)
        constants, prefix, pc, sp = x86_const, "UC_X86_REG_", "rip", "rsp"
    numbers = {
        name: getattr(constants, prefix + name.upper()) for name in PROCESSORS[arch].registers
    }
    machine.reg_write(numbers[pc], _load(machine, exe))
    machine.reg_write(numbers[sp], STACK_END - (64 if is_arm else 72))
    if is_arm:
        machine.reg_write(arm64_const.UC_ARM64_REG_LR, EXIT)
    else:
        machine.mem_write(STACK_END - 72, struct.pack("<Q", EXIT))
    returns = [EXIT]
    count = 0
    while returns:
        registers = {name: machine.reg_read(number) for name, number in numbers.items()}
        at, top = registers[pc], registers[sp]
        count += 1
        yield (
            Thread(count, registers, top, bytes(machine.mem_read(top, STACK_END - top))),
            returns[::-1],
        )
        code = machine.mem_read(at, 4)
        machine.emu_start(at, EXIT, count=1)
        if code[3] >> 2 == 0x25 if is_arm else code[0] == 0xE8:
            returns.append(at + (4 if is_arm else 5))
        elif machine.reg_read(numbers[pc]) == returns[-1]:
            returns.pop()
