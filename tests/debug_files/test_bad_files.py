"""A truncated, foreign or corrupted debug file gives a clear error or an answer, never a crash."""

import random
import struct

import pytest

from support.dwarf_writer import with_length
from support.headers import read_headers
from support.lookup import as_lines, instruction_addresses, look_up
from support.macho_writer import MachO, universal, write_pieces
from support.mutation import mutated
from support.tools import llvm_tool, run_tool

MUTATIONS_PER_KIND = 40


@pytest.fixture(params=["dSYM", "DWARF 5 dSYM", "app", "fat", "ELF", "32-bit ELF", "packed ELF"])
def sample(request, builder, tmp_path):
    """A file's bytes, and the headers of its only image or of its arm64 one."""
    kind = request.param
    if kind.endswith("ELF"):
        options = {
            "ELF": {},
            "32-bit ELF": {"arch": "i386", "flags": ["-gdwarf-5"]},
            "packed ELF": {"link_flags": ["-Wl,--compress-debug-sections=zlib"]},
        }
        path = builder.elf(**options[kind]).binary
    else:
        app = builder.macho(flags=["-gdwarf-5"] if kind == "DWARF 5 dSYM" else [])
        path = app.binary if kind == "app" else app.dwarf
    data = path.read_bytes()
    headers = read_headers(data)
    if kind == "fat":
        data = write_pieces(tmp_path / "fat", universal([[data]])).read_bytes()
    return data, headers


def check_refused(faultline, file, cause):
    index = file.with_name("index")
    for arguments in (("index", file, "-o", index), ("atos", "-o", file, "0x1000")):
        result = faultline(*arguments, status=1)
        assert file.name in result.stderr
        assert cause in result.stderr
        assert result.stdout == ""
    assert not index.exists()


def test_truncated_file_is_refused(faultline, tmp_path, sample):
    data, _ = sample
    file = tmp_path / "cut-short"
    for size in (8, 20, 40, 100, 1000, len(data) // 4, len(data) * 9 // 10):
        file.write_bytes(data[:size])
        check_refused(faultline, file, "truncated")


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        pytest.param(b"", "too short", id="empty"),
        pytest.param(b"Dear diary,\n" * 20, "not a Mach-O file", id="text"),
        pytest.param(b"MZ" + bytes(200), "has no PE header", id="DOS program"),
        pytest.param(b"\xca\xfe\xba\xbe\0\0\0\x3d" + bytes(200), "not a Mach-O file", id="Java"),
        pytest.param(b"\x7fELF\x09\x09" + bytes(200), "unknown ELF class", id="ELF class"),
    ],
)
def test_foreign_file_is_refused(faultline, tmp_path, contents, cause):
    file = tmp_path / "foreign"
    file.write_bytes(contents)
    check_refused(faultline, file, cause)


@pytest.mark.parametrize("target", ["arm64-apple-ios16.0", "x86_64-linux-gnu"])
def test_unlinked_object_is_refused(faultline, builder, tmp_path, target):
    (built,) = builder.compile(llvm_tool("clang"), ["shop/main.c"], ["-target", target])
    file = tmp_path / "main.o"
    file.write_bytes(built.read_bytes())
    check_refused(faultline, file, "not been linked")


@pytest.mark.parametrize(
    ("offset", "patch", "cause"),
    [
        (0, struct.pack("<I", 9), "neither zlib nor zstd"),
        (8, struct.pack("<Q", 1 << 40), "past the limit"),
        (8, struct.pack("<Q", 100), "cannot be decompressed"),
        (24, b"\xee" * 8, "cannot be decompressed"),
    ],
    ids=["method", "huge size", "wrong size", "stream"],
)
@pytest.mark.parametrize("method", ["zlib", "zstd"])
def test_bad_compressed_section_is_refused(
    faultline, builder, tmp_path, method, offset, patch, cause
):
    file = tmp_path / "packed"
    option = f"--compress-debug-sections={method}"
    run_tool(llvm_tool("llvm-objcopy"), option, builder.elf().binary, file)
    data = bytearray(file.read_bytes())
    offset += read_headers(bytes(data)).sections[".debug_info"].offset
    data[offset : offset + len(patch)] = patch
    file.write_bytes(data)
    check_refused(faultline, file, cause)


def test_corrupted_file_gives_an_error_or_the_same_answers_as_its_index(
    faultline, tmp_path, sample
):
    data, headers = sample
    targets = [range(1500), range(len(data) - 1500, len(data))] + [
        range(section.offset, section.offset + section.size)
        for name, section in headers.sections.items()
        if "debug_" in name and "loc" not in name and section.size
    ]
    addresses = as_lines(instruction_addresses(headers)[::3])
    file, index = tmp_path / "corrupted", tmp_path / "index"
    answered = 0
    for seed in range(MUTATIONS_PER_KIND):
        file.write_bytes(mutated(data, targets, random.Random(seed)))
        written = faultline("index", file, "-o", index, status=None)
        if written.status:
            assert (written.status, file.name in written.stderr) == (1, True), f"seed {seed}"
            continue
        answers = [faultline("atos", "-i", "-o", f, stdin=addresses).stdout for f in (file, index)]
        is_same = answers[0] == answers[1]
        assert is_same, f"seed {seed}"
        answered += 1
    assert answered


def test_a_wrong_sibling_of_a_call_site_hides_no_inlined_call(faultline, tmp_path):
    start, code_and_name = 0x100001000, [0x11, 0x01, 0x12, 0x0B, 0x03, 0x08, 0, 0]
    abbreviations = [1, 0x11, 1, *code_and_name, 2, 0x2E, 1, *code_and_name]
    abbreviations += [3, 0x1D, 0, *code_and_name, 4, 0x48, 1, 0x7D, 0x01, 0x01, 0x13, 0, 0, 0]

    def entry(code, name):
        return struct.pack("<BQB", code, start, 8) + name + b"\0"

    before = struct.pack("<HIB", 4, 0, 8) + entry(1, b"cart.c") + entry(2, b"pay")
    before += struct.pack("<BQ", 4, start + 4)
    passed_over = b"\0" + entry(3, b"total")
    sibling = struct.pack("<I", 4 + len(before) + 4 + len(passed_over))
    info = with_length(before + sibling + passed_over + bytes(2))
    image = MachO(range(start, start + 8), dwarf={"info": info, "abbrev": bytes(abbreviations)})
    [levels] = look_up(faultline, image.write(tmp_path / "Shop"), [start])
    assert [level.name for level in levels] == ["total", "pay"]
