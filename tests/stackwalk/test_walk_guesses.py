"""Stacks that no table describes, written by hand."""

import struct

import pytest
from walked_programs import BUILD_ID, elf_program, frames_of, registers, symbolicated, word_format

from support.minidump import Minidump, Module, Thread, elf_codeview

CODE, STACK = 0x400000, 0x7000000
ARCHES = ["x86", "x86_64", "arm", "arm64"]


@pytest.fixture
def callers(faultline):
    def walk(arch, words, os="linux", pc=CODE + 0x100, **given):
        stack = struct.pack(f"<{len(words)}{word_format(arch)}", *words)
        thread = Thread(1, registers(arch, pc, STACK, **given), STACK, stack)
        module = Module("/app/shop", CODE, 0x10000, elf_codeview(b"\7" * 20))
        frames = frames_of(
            symbolicated(faultline, Minidump(arch, os, [thread], [module]).to_bytes())
        )
        return [(int(frame["instruction_addr"], 16) - CODE, frame["trust"]) for frame in frames[1:]]

    return walk


@pytest.mark.parametrize("arch", ARCHES)
def test_a_scan_reaches_160_words_and_then_40(callers, arch):
    words = [0] * 159 + [CODE + 0x200] + [0] * 39 + [CODE + 0x300] + [0] * 40 + [CODE + 0x400]
    found = callers(arch, words)
    assert found == [(0x200, "scan"), (0x300, "scan")]
    assert callers(arch, [0, *words]) == []


@pytest.mark.parametrize("arch", ARCHES)
def test_a_call_through_null_keeps_its_caller(callers, arch):
    is_intel = arch.startswith("x86")
    words = [CODE + 0x200 if is_intel else 0, 0, 0, 0]
    assert callers(arch, words, pc=0, fp=STACK + 8, lr=CODE + 0x200)[0] == (0x200, "scan")


def test_a_scan_finds_the_frame_pointer_again(callers):
    words = [0, STACK + 16, CODE + 0x200, CODE + 0x999, 0, CODE + 0x300]
    assert callers("x86", words) == [(0x200, "scan"), (0x300, "fp")]


def test_x86_64_follows_only_a_chain_that_rises(callers):
    words = [STACK + 32, CODE + 0x200, 0, 0, STACK, CODE + 0x300, 0]
    assert callers("x86_64", words, fp=STACK) == [(0x200, "fp"), (0x300, "scan")]


@pytest.mark.parametrize(("os", "first"), [("windows", (0x200, "fp")), ("linux", (0x999, "scan"))])
def test_a_windows_frame_register_may_point_into_the_frame(callers, os, first):
    words = [CODE + 0x999, 0, 0, 0, STACK + 56, CODE + 0x200, 0, 0]
    assert callers("x86_64", words, os, fp=STACK)[0] == first


@pytest.mark.parametrize(("os", "trust"), [("ios", "fp"), ("android", "scan")])
def test_arm_has_frame_records_only_on_ios(callers, os, trust):
    assert callers("arm", [0, CODE + 0x200], os, r7=STACK) == [(0x200, trust)]


def test_signatures_are_removed(callers):
    assert callers("arm64", [0, 0x3A << 48 | CODE + 0x200], fp=STACK) == [(0x200, "fp")]


def test_a_chain_that_loops_ends(callers):
    assert callers("x86", [STACK, CODE + 0x200], fp=STACK) == [(0x200, "fp")]


def test_a_walk_stops_at_256_frames(callers):
    assert len(callers("x86_64", [CODE + 0x200] * 1000)) == 255


def test_a_scan_passes_over_what_is_known_not_to_be_code(faultline, builder):
    image = elf_program(builder, "x86_64", "-fasynchronous-unwind-tables").image
    words = [image.text_address + 0x40] * 100 + [image.symbols["large"] + 9]
    module = Module("/app/walk", image.text_address, 0x20000, elf_codeview(BUILD_ID))
    stack = struct.pack("<101Q", *words)
    thread = Thread(1, registers("x86_64", 0x9000000, STACK), STACK, stack)
    dump = Minidump(threads=[thread], modules=[module]).to_bytes()
    caller = frames_of(symbolicated(faultline, dump, "-s", image.binary))[1]
    assert (caller["function"], caller["trust"], caller["original_index"]) == ("large", "scan", 1)
