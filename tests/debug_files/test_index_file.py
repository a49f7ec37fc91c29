"""The index as a file: reproducible, replaced atomically, versioned, and safe when damaged."""

import ctypes.util
import random
import resource
import struct
from itertools import pairwise

import pytest

from support.dwarf_writer import LineSequence, Scope, Unit, dwarf_sections
from support.folders import CHECKOUT
from support.lookup import as_lines, instruction_addresses, look_up, write_index
from support.macho_writer import MachO, Symbol
from support.mutation import mutated
from support.tools import missing

HEADER_SIZE, PART_COUNT, VERSION_OFFSET = 64, 11, 8
MUTATIONS = 100
BLOCK_SIZE = 4096
SPECIFICATION = CHECKOUT / "docs/index-format.md"


def test_example_in_the_specification_is_what_the_command_writes(faultline, tmp_path):
    start = 0x100001000
    code = range(start, start + 16)
    main = Scope("main", [code], [Scope("add", [code[4:12]], call_line=11)])
    lines = LineSequence([(start, 10), (start + 4, 3), (start + 12, 12)], code.stop)
    file = MachO(code, dwarf=dwarf_sections([Unit("/a.c", [main], [lines])])).write(
        tmp_path / "App"
    )
    dump = SPECIFICATION.read_text().split("```hexdump\n")[1].split("```")[0]
    documented = b""
    for row in dump.splitlines():
        offset, data = row.split("|")[0].split(maxsplit=1)
        assert int(offset, 16) == len(documented)
        documented += bytes.fromhex(data)
    assert write_index(faultline, file).read_bytes() == documented


def named_functions(folder, names):
    code = range(0x100001000, 0x100001000 + 4 * len(names))
    starts = code[::4]
    symbols = [Symbol(f"_{name}", start) for name, start in zip(names, starts, strict=True)]
    return MachO(code, symbols=symbols).write(folder / "App"), starts


def test_strings_are_lz4_blocks_as_specified(faultline, tmp_path):
    library = ctypes.CDLL(ctypes.util.find_library("lz4") or missing("liblz4 is not installed"))
    names = [f"checkout_{'step' * (i % 20)}_{i**3}" for i in range(1000)]
    data = write_index(faultline, named_functions(tmp_path, names)[0]).read_bytes()
    (start,) = struct.unpack_from("<Q", data, HEADER_SIZE + 16 * (PART_COUNT - 1))
    (size,) = struct.unpack_from("<I", data, start)
    bounds = struct.unpack_from(f"<{-(-size // BLOCK_SIZE) + 1}I", data, start + 4)
    blocks = data[start + 4 + 4 * len(bounds) :]
    text = b""
    for first, end in pairwise(bounds):
        block = ctypes.create_string_buffer(min(BLOCK_SIZE, size - len(text)))
        unpacked = library.LZ4_decompress_safe(blocks[first:end], block, end - first, len(block))
        assert unpacked == len(block)
        text += block.raw
    assert text == b"".join(bytes([len(name)]) + name.encode() for name in names)
    assert len(blocks) < size / 2


@pytest.mark.parametrize("count", [1, 20, 300])
def test_names_are_read_with_fields_of_each_size(faultline, tmp_path, count):
    noise = random.Random(count)
    names = [f"f{noise.randbytes(120).hex()}" for _ in range(count)]
    file, starts = named_functions(tmp_path, names)
    assert [chain[0].name for chain in look_up(faultline, file, starts)] == names


def check_same_for_any_thread_count(faultline, file):
    counts = (1, 2, 3, 16, 16)
    assert len({write_index(faultline, file, "--threads", n).read_bytes() for n in counts}) == 1


def test_index_is_the_same_for_any_thread_count(faultline, builder):
    check_same_for_any_thread_count(faultline, builder.macho().dsym)


def test_index_of_hundreds_of_units_is_the_same_for_any_thread_count(faultline, corpus):
    (dsym,) = corpus.glob("crashprobe/dSYMs/3CD3E3CC-*.dSYM")
    check_same_for_any_thread_count(faultline, dsym)


def test_a_pipe_gets_the_same_index_as_a_file(faultline, builder):
    dsym = builder.macho().dsym
    piped = faultline("index", dsym, "-o", "/dev/stdout").stdout
    assert piped.encode(errors="surrogateescape") == write_index(faultline, dsym).read_bytes()


def test_failed_write_leaves_the_old_index_and_nothing_else(faultline, builder, tmp_path):
    index = tmp_path / "index"
    faultline("index", builder.elf().binary, "-o", index)
    old = index.read_bytes()
    limits = {resource.RLIMIT_FSIZE: 500}
    result = faultline("index", builder.macho().dsym, "-o", index, limits=limits, status=1)
    assert str(index) in result.stderr
    assert index.read_bytes() == old
    assert list(tmp_path.iterdir()) == [index]


def test_reader_of_the_old_index_is_not_disturbed_by_a_new_one(faultline, builder, tmp_path):
    index = tmp_path / "index"
    faultline("index", builder.elf().binary, "-o", index)
    old = index.read_bytes()
    with index.open("rb") as reader:
        faultline("index", builder.macho().dsym, "-o", index)
        assert reader.read() == old
    assert index.read_bytes() != old


@pytest.fixture
def index(faultline, builder):
    return write_index(faultline, builder.macho().dsym)


def test_newer_version_is_refused_with_both_numbers(faultline, index):
    data = bytearray(index.read_bytes())
    struct.pack_into("<I", data, VERSION_OFFSET, 3)
    index.write_bytes(data)
    message = faultline("atos", "-o", index, "0x1000", status=1).stderr
    assert index.name in message
    assert "version 3, but this Faultline reads up to version 2" in message
    assert message.count("index the debug file again") == 1


def test_truncated_index_is_refused(faultline, index):
    data = index.read_bytes()
    for size in (8, 11, HEADER_SIZE - 1, HEADER_SIZE, 150, len(data) // 2, len(data) - 1):
        index.write_bytes(data[:size])
        message = faultline("atos", "-o", index, "0x1000", status=1).stderr
        assert index.name in message
        assert "truncated" in message


def test_corrupted_index_gives_an_error_or_an_answer_for_each_address(faultline, builder, index):
    data = index.read_bytes()
    parts = list(struct.iter_unpack("<QQ", data[HEADER_SIZE : HEADER_SIZE + 16 * PART_COUNT]))
    targets = [range(parts[0][0])] + [range(at, at + size) for at, size in parts if size]
    addresses = instruction_addresses(builder.macho().headers)
    for seed in range(MUTATIONS):
        index.write_bytes(mutated(data, targets, random.Random(seed)))
        result = faultline("atos", "-i", "-o", index, stdin=as_lines(addresses), status=None)
        if result.status:
            assert (result.status, index.name in result.stderr) == (1, True), f"seed {seed}"
        else:
            assert result.stdout.count("\n\n") == len(addresses), f"seed {seed}"
