"""The index as a file: reproducible, replaced atomically, versioned, and safe when damaged."""

import random
import resource
import struct

import pytest

from support.dwarf_writer import LineSequence, Scope, Unit, dwarf_sections
from support.folders import CHECKOUT
from support.lookup import as_lines, instruction_addresses, write_index
from support.macho_writer import MachO
from support.mutation import mutated

HEADER_SIZE, PART_COUNT, VERSION_OFFSET = 64, 11, 8
MUTATIONS = 100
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


def check_same_for_any_thread_count(faultline, file):
    counts = (1, 2, 3, 16, 16)
    assert len({write_index(faultline, file, "--threads", n).read_bytes() for n in counts}) == 1


def test_index_is_the_same_for_any_thread_count(faultline, builder):
    check_same_for_any_thread_count(faultline, builder.macho().dsym)


def test_index_of_hundreds_of_units_is_the_same_for_any_thread_count(faultline, corpus):
    (dsym,) = corpus.glob("crashprobe/dSYMs/3CD3E3CC-*.dSYM")
    check_same_for_any_thread_count(faultline, dsym)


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
    struct.pack_into("<I", data, VERSION_OFFSET, 2)
    index.write_bytes(data)
    message = faultline("atos", "-o", index, "0x1000", status=1).stderr
    assert index.name in message
    assert "version 2, but this Faultline reads version 1" in message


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
