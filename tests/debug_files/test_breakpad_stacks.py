"""Walking a dump by STACK records. No stack here has frame pointers, and each has a decoy."""

import json
import struct
from random import Random
from uuid import UUID

import pytest

from support.minidump import PROCESSORS, Fault, Minidump, Module, Thread, pdb_codeview
from support.mutation import mutated

ID = UUID("0123abcd-0000-4000-8000-00000000cafe")
BASE, STACK = 0x400000, 0x7000000
LEAF, MIDDLE, OUTER, DECOY = (BASE + offset for offset in (0x1010, 0x2010, 0x3010, 0x4010))
NAMES = "".join(
    f"FUNC {number}000 100 0 {name}\n"
    for number, name in enumerate(["leaf", "middle", "outer", "decoy"], 1)
)
SEARCH = "$T0 .raSearch = $eip $T0 ^ = $esp $T0 4 + ="

# Each has a processor, registers, the words on the stack, and records.
CASES = {
    "changes up to the pc": (
        "x86_64",
        {"rip": LEAF, "rsp": STACK},
        [DECOY, STACK + 40, MIDDLE, DECOY, DECOY, 0, OUTER],
        """CFI INIT 1000 100 .cfa: $rsp 8 + .ra: .cfa -8 + ^
        CFI 1010 .cfa: $rsp 24 + $xmm0: 1 $rbx: .cfa -16 + ^
        CFI 1011 .cfa: $rsp 8 +
        CFI INIT 2000 100 .cfa: $rbx 16 + .ra: .cfa 8 - ^""",
    ),
    "arm64's link register": (
        "arm64",
        {"pc": LEAF, "sp": STACK, "lr": MIDDLE},
        [DECOY, DECOY, 0, OUTER],
        """CFI INIT 1000 100 .cfa: sp 0 + .ra: x30
        CFI INIT 2000 100 .cfa: sp 4 8 * + .ra: .cfa -8 + ^ x29: .cfa -16 + ^""",
    ),
    "arm": (
        "arm",
        {"pc": LEAF, "sp": STACK, "lr": DECOY},
        [STACK + 12, MIDDLE, DECOY, OUTER],
        """CFI INIT 1000 100 .cfa: sp 16 2 / + .ra: .cfa -4 + ^ r4: .cfa -8 + ^
        CFI INIT 2000 100 .cfa: r4 9 5 % + .ra: .cfa -4 + ^""",
    ),
    "nested frame data, and pushed arguments": (
        "x86",
        {"eip": LEAF, "esp": STACK},
        [DECOY, DECOY, MIDDLE, DECOY, DECOY, DECOY, OUTER],
        f"""WIN 4 1008 f8 0 0 8 4 4 0 1 {SEARCH}
        WIN 4 1000 100 0 0 8 0 0 0 1 {SEARCH}
        WIN 0 1000 100 0 0 0 0 0 0 0 0
        WIN 4 2000 100 0 0 0 0 4 0 1 {SEARCH.replace("= ", "=")}""",
    ),
    "an aligned frame": (
        "x86",
        {"eip": LEAF, "esp": STACK, "ebp": STACK + 8},
        [DECOY, STACK + 20, 0, MIDDLE, DECOY, OUTER],
        """WIN 4 1000 100 0 0 0 0 0 0 1 $T1 .raSearch = $T0 $T1 8 @ = $eip $T1 ^ = \
            $esp $T1 4 + = $ebx $T0 4 - ^ =
        WIN 4 2000 100 0 0 0 0 0 0 1 $eip $ebx ^ = $esp $ebx 4 + =""",
    ),
    "fpo that saves ebp, after a system call": (
        "x86",
        {"eip": LEAF, "esp": STACK},
        [STACK + 20, DECOY, LEAF, MIDDLE, DECOY, OUTER],
        """WIN 0 1000 100 0 0 0 8 0 0 0 1
        WIN 4 2000 100 0 0 0 0 0 0 1 $eip $ebp ^ = $esp $ebp 4 + =""",
    ),
}


def write_dump(folder, arch, registers, words):
    stack = struct.pack(f"<{len(words) + 8}{PROCESSORS[arch].word}", *words, *[0] * 8)
    dump = Minidump(
        arch=arch,
        os="windows" if arch == "x86" else "linux",
        threads=[Thread(1, registers, STACK, stack)],
        modules=[Module("shop", BASE, 0x10000, pdb_codeview(ID, 0, "shop"))],
        fault=Fault(1, 11, registers=registers),
    )
    (folder / "crash.dmp").write_bytes(dump.to_bytes())
    return folder / "crash.dmp"


def write_symbols(folder, arch, records):
    stack = b"".join(b"STACK " + line.strip() + b"\n" for line in records.split(b"\n"))
    header = f"MODULE Linux {arch} {ID.hex.upper()}0 shop\n{NAMES}"
    (folder / "shop.sym").write_bytes(header.encode() + stack)
    return folder / "shop.sym"


def walked(faultline, dump, *options):
    report = json.loads(faultline("symbolicate", "--format", "json", dump, *options).stdout)
    return [(frame.get("function"), frame["trust"]) for frame in report["stacktraces"][0]["frames"]]


@pytest.mark.parametrize("case", CASES)
def test_records_lead_past_the_decoys(faultline, tmp_path, case):
    arch, registers, words, records = CASES[case]
    dump = write_dump(tmp_path, arch, registers, words)
    symbols = write_symbols(tmp_path, arch, records.encode())
    expected = [("leaf", "context"), ("middle", "cfi"), ("outer", "cfi")]
    assert walked(faultline, dump, "-s", symbols) == expected
    faultline("symbols", "add", symbols)
    symbols.unlink()
    assert walked(faultline, dump) == expected


def test_records_count_far_from_the_files_end(faultline, tmp_path):
    arch, registers, words, records = CASES["arm"]
    dump = write_dump(tmp_path, arch, registers, words)
    symbols = write_symbols(tmp_path, arch, records.encode())
    symbols.write_text(symbols.read_text() + f"PUBLIC 9000 0 {'long' * 20000}\n")
    assert walked(faultline, dump, "-s", symbols)[1] == ("middle", "cfi")
    faultline("symbols", "add", symbols)
    assert walked(faultline, dump)[1] == ("middle", "cfi")


@pytest.mark.parametrize(
    "cfa", ["$rsp 0 /", "$rsp 3 @", "$rsp +", "$rsp 8", "$nothing", "0 ^", "1 " * 40 + "+ " * 39]
)
def test_a_rule_that_fails_leaves_the_frame_to_scanning(faultline, tmp_path, cfa):
    dump = write_dump(tmp_path, "x86_64", {"rip": LEAF, "rsp": STACK}, [MIDDLE])
    symbols = write_symbols(
        tmp_path, "x86_64", f"CFI INIT 1000 100 .cfa: {cfa} .ra: $rsp ^".encode()
    )
    assert walked(faultline, dump, "-s", symbols) == [("leaf", "context"), ("middle", "scan")]


def test_mutated_records_are_survived(faultline, tmp_path):
    random = Random(4)
    for arch, registers, words, records in [*CASES.values()] * 4:
        dump = write_dump(tmp_path, arch, registers, words)
        damaged = mutated(records.encode(), [range(len(records))], random)
        symbols = write_symbols(tmp_path, arch, damaged)
        assert walked(faultline, dump, "-s", symbols)[0] == ("leaf", "context")
