"""Walking stacks by the unwind data in a PE file."""

import json
from random import Random

import pytest
from emulated_windows import BASE, SIZE, stops

from support.minidump import Minidump, Module, pdb_codeview
from support.mutation import mutated
from support.windows import build_windows


def dump_of(program, arch, threads, age=1):
    module = Module("C:\\ledger.exe", BASE, SIZE, pdb_codeview(program.guid, age, "ledger.pdb"))
    return Minidump(arch, "windows", threads, [module]).to_bytes()


def callers(result):
    traces = json.loads(result.stdout)["stacktraces"]
    return [[f for f in trace["frames"][1:] if f["trust"] == "cfi"] for trace in traces]


@pytest.mark.parametrize(
    ("arch", "flags"),
    [
        ("x86_64", ()),
        ("x86_64", ("-O0",)),
        ("arm64", ()),
        ("arm64", ("-O0",)),
        ("arm64", ("-fno-omit-frame-pointer", "-mbranch-protection=pac-ret")),
    ],
)
def test_every_instruction_has_its_true_callers(faultline, builder, tmp_path, arch, flags):
    program = build_windows(builder, arch, *flags, sources=("frames.c",))
    threads, expected = zip(*stops(program.exe, arch), strict=True)
    (tmp_path / "all.dmp").write_bytes(dump_of(program, arch, threads))
    result = faultline("symbolicate", "--format=json", tmp_path / "all.dmp", "-s", program.exe)
    found = [[int(f["instruction_addr"], 16) for f in frames] for frames in callers(result)]
    assert max(map(len, expected)) >= 7
    assert found == list(expected)


@pytest.fixture(scope="module")
def deepest(builder):
    program = build_windows(builder, "x86_64", sources=("frames.c",))
    return program, *max(stops(program.exe, "x86_64"), key=lambda stop: len(stop[1]))


def test_the_store_joins_the_program_and_its_pdb_for_their_age_only(faultline, deepest, tmp_path):
    program, thread, returns = deepest
    faultline("symbols", "add", program.exe, program.pdb)
    walked = {}
    for age in (1, 2):
        (tmp_path / "one.dmp").write_bytes(dump_of(program, "x86_64", [thread], age))
        (walked[age],) = callers(
            faultline("symbolicate", "--format=json", tmp_path / "one.dmp", status=None)
        )
    assert len(walked[1]) == len(returns)
    assert [frame["function"] for frame in walked[1][-3:-1]] == ["aligned_frame", "main"]
    assert not walked[2]


@pytest.mark.parametrize("arch", ["x86_64", "arm64"])
def test_damaged_programs_do_no_harm(faultline, builder, tmp_path, arch):
    program = build_windows(builder, arch, sources=("frames.c",))
    threads = [thread for thread, _ in stops(program.exe, arch)][::3]
    (tmp_path / "all.dmp").write_bytes(dump_of(program, arch, threads))
    data = program.exe.read_bytes()
    record = data.index(b"RSDS")
    targets = [
        range(0x78, 0x240),
        range(record, record + 400),
        range(len(data) - 512, len(data) - 400),
    ]
    random = Random(arch)
    statuses = set()
    for _ in range(20):
        (tmp_path / "bad.exe").write_bytes(mutated(data, targets, random))
        arguments = ("--format=json", tmp_path / "all.dmp", "-s", tmp_path / "bad.exe")
        statuses.add(faultline("symbolicate", *arguments, status=None).status)
    assert 0 in statuses
