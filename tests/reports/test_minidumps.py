"""Reading minidumps: public ones against Symbolicator's results, and written ones by stream."""

import json
import re
import struct
import zipfile
from random import Random
from uuid import UUID

import pytest
import yaml

from support import minidump as dumps
from support.minidump import PROCESSORS, Fault, Minidump, Module, Thread, counted
from support.mutation import mutated

GUID = UUID("01234567-89ab-cdef-0123-456789abcdef")
CODE = Module("/opt/shop/shop", 0x400000, 0x10000, dumps.elf_codeview(bytes(range(1, 21))))
AT_CODE = {"rip": 0x400100, "rsp": 0x7000}


@pytest.fixture
def read(faultline):
    def run(dump, *options):
        data = dump if isinstance(dump, bytes) else dump.to_bytes()
        return json.loads(
            faultline("symbolicate", "--format", "json", *options, "-", stdin=data).stdout
        )

    return run


def simple(**fields):
    return Minidump(**{"threads": [Thread(1, AT_CODE)], "modules": [CODE], **fields})


def addresses(trace):
    return [int(frame["instruction_addr"], 16) for frame in trace["frames"]]


def check_holds(ours, expected, where="result"):
    """Our JSON has more fields than Symbolicator's."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            if key != "candidates":
                check_holds(ours.get(key), value, f"{where}.{key}")
    elif isinstance(expected, list):
        assert len(ours) == len(expected), where
        for index, (our_item, item) in enumerate(zip(ours, expected, strict=True)):
            check_holds(our_item, item, f"{where}[{index}]")
    else:
        assert ours == expected, where


@pytest.mark.parametrize(
    ("system", "symbols"),
    [
        ("linux", None),
        ("macos", None),
        ("windows", "pdb/crash.pdb"),
        ("windows", "minidump/sentry-windows/crash.sym"),
    ],
)
def test_public_dumps_give_symbolicators_result(read, corpus, system, symbols):
    folder = corpus / f"minidump/sentry-{system}"
    # The public dump has its user's name blanked.
    snapshot = re.sub(
        "/Users/[a-z]+", "/Users/xxxxxx", (folder / "expected-symbolicator.snap").read_text()
    )
    *_, expected = yaml.safe_load_all(snapshot)
    result = read(
        (folder / "crash.dmp").read_bytes(), *(["-s", corpus / symbols] if symbols else [])
    )
    # The snapshot has none of the inlined calls that the PDB records.
    for trace in result["stacktraces"]:
        trace["frames"] = [frame for frame in trace["frames"] if not frame.get("is_inlined")]
    check_holds(result, expected)


def test_crashpads_abort_has_its_signal_messages_and_annotations(read, corpus):
    result = read((corpus / "minidump/crashpad-simple.dmp").read_bytes())
    assert result["diagnosis"]["kind"] == "abort"
    assert result["crash_details"].startswith("abort() called")
    assert result["annotations"]["hello"] == "world"


def test_an_invalid_parameter_has_its_assertion_and_the_writers_thread_no_stack(read, corpus):
    result = read((corpus / "minidump/windows-invalid-parameter.dmp").read_bytes())
    assert result["crash_reason"] == "STATUS_INVALID_PARAMETER / 0x0"
    assert "(format != nullptr), function common_vfprintf" in result["assertion"]
    assert [trace["thread_id"] for trace in result["stacktraces"] if not trace["frames"]] == [4944]


@pytest.mark.parametrize("arch", PROCESSORS)
def test_the_faults_registers_replace_those_of_its_handler(read, arch):
    names = [name for name in PROCESSORS[arch].registers if name != "cs"]
    at_fault = {name: 0x100 + 4 * index for index, name in enumerate(names)}
    threads = [Thread(1, {}), Thread(2, {}, name="Wörker \U0001f600 \ud800")]
    result = read(Minidump(arch, threads=threads, fault=Fault(2, 11, registers=at_fault)))
    other, crashed = result["stacktraces"]
    assert result["system_info"]["cpu_arch"] == arch.removesuffix("_old")
    assert (other["is_requesting"], crashed["is_requesting"]) == (False, True)
    assert crashed["registers"] == {name: hex(value) for name, value in at_fault.items()}
    assert crashed["thread_name"] == "Wörker \U0001f600 \ufffd"


REASONS = [
    ("linux", Fault(1, 11, 1, 8), "SIGSEGV / SEGV_MAPERR / 0x8", "null_dereference"),
    ("linux", Fault(1, 11, 0x80), "SIGSEGV / SI_KERNEL / 0x0", "bad_access"),
    ("android", Fault(1, 6, 2**32 - 6), "SIGABRT / SI_TKILL / 0x0", "abort"),
    ("linux", Fault(1, 8, 99), "SIGFPE / 0x00000063 / 0x0", "arithmetic"),
    ("linux", Fault(1, 2**32 - 1), "DUMP_REQUESTED / 0x0", None),
    ("linux", Fault(1, 77, 1), "unknown 0x0000004d / 0x00000001 / 0x0", None),
    (
        "ios",
        Fault(1, 1, 2, 1 << 32),
        "EXC_BAD_ACCESS / KERN_PROTECTION_FAILURE / 0x100000000",
        "bad_access",
    ),
    ("macos", Fault(1, 2, 1), "EXC_BAD_INSTRUCTION / EXC_I386_INVOP / 0x0", "trap"),
    ("macos", Fault(1, 5, 0x10002), "EXC_SOFTWARE / SIGABRT / 0x0", "abort"),
    ("macos", Fault(1, 0x43507378), "Simulated Exception / 0x0", None),
    (
        "windows",
        Fault(1, 0xC0000005, 0, 0x400100, [0, 4]),
        "EXCEPTION_ACCESS_VIOLATION_READ / 0x4",
        "null_dereference",
    ),
    (
        "windows",
        Fault(1, 0xC0000006, 0, 0, [8, 1 << 20, 0xC000009C]),
        "EXCEPTION_IN_PAGE_ERROR_EXEC / STATUS_DEVICE_DATA_ERROR / 0x100000",
        "bad_access",
    ),
    (
        "windows",
        Fault(1, 0xC0000409, 0, 0, [7]),
        "EXCEPTION_STACK_BUFFER_OVERRUN / FAST_FAIL_FATAL_APP_EXIT / 0x0",
        "abort",
    ),
    ("windows", Fault(1, 0xC00000FD), "EXCEPTION_STACK_OVERFLOW / 0x0", "stack_overflow"),
    ("windows", Fault(1, 0xC0000094), "EXCEPTION_INT_DIVIDE_BY_ZERO / 0x0", "arithmetic"),
    ("windows", Fault(1, 0xE06D7363), "Unhandled C++ Exception / 0x0", "uncaught_exception"),
    ("windows", Fault(1, 0xC0000138), "STATUS_ORDINAL_NOT_FOUND / 0x0", None),
    ("windows", Fault(1, 0xE1234567), "unknown 0xe1234567 / 0x0", None),
]


@pytest.mark.parametrize(
    ("os", "fault", "reason", "kind"), REASONS, ids=[row[2] for row in REASONS]
)
def test_each_systems_exceptions_are_named_and_diagnosed(read, os, fault, reason, kind):
    result = read(simple(os=os, fault=fault))
    assert (result["crashed"], result["crash_reason"]) == (True, reason)
    assert result.get("diagnosis", {}).get("kind") == kind


def test_a_dump_on_request_is_no_crash(read):
    threads = [Thread(1, AT_CODE), Thread(2, AT_CODE)]
    result = read(
        simple(threads=threads, streams={dumps.BREAKPAD_INFO: struct.pack("<3I", 2, 0, 2)})
    )
    assert (result["crashed"], result["crash_reason"]) == (False, "")
    assert [trace["is_requesting"] for trace in result["stacktraces"]] == [False, True]


def test_a_crashed_thread_that_is_not_listed_is_added(read):
    result = read(simple(fault=Fault(9, 11, registers={"rip": 0x400200})))
    assert [addresses(trace) for trace in result["stacktraces"]] == [[0x400100], [0x400200]]


def test_modules_are_sorted_and_identified(read):
    old = b"NB10" + struct.pack("<3I", 0, 0x11223344, 2) + b"old.pdb\0"
    modules = [
        Module("C:\\shop.exe", 0x400000, 0x2000, dumps.pdb_codeview(GUID, 26, "shop.pdb"), 0xABC),
        Module("C:\\overlapping.dll", 0x401000, 0x2000),
        Module("C:\\empty.dll", 0x300000, 0),
        Module("C:\\old.dll", 0x200000, 0x1000, old),
        Module("C:\\bare.dll", 0x100000, 0x1000, timestamp=1),
    ]
    listed = read(simple(os="windows", modules=modules))["modules"]
    assert [(m["code_id"], m.get("debug_id"), m.get("debug_file")) for m in listed] == [
        ("000000011000", None, None),
        ("000000001000", "11223344-0000-0000-0000-000000000000-2", "old.pdb"),
        ("00000abc2000", f"{GUID}-1a", "shop.pdb"),
    ]


def test_a_mapped_file_is_listed_only_if_a_frame_is_in_it(read):
    font = Module("/fonts/a.ttf", 0x100000, 0x1000, dumps.elf_codeview(bytes(16)))
    result = read(simple(modules=[font, Module("/memfd:jit", 0x400000, 0x1000)]))
    assert [module["code_file"] for module in result["modules"]] == ["/memfd:jit"]


@pytest.mark.parametrize("stream", [dumps.MEMORY, dumps.MEMORY_64])
def test_a_stack_is_found_in_the_lists_of_memory(read, stream):
    dump = simple(threads=[Thread(1, AT_CODE, 0x7000)])
    stack = struct.pack("<4Q", 0, 0, 0x400500, 0)
    if stream == dumps.MEMORY:
        aligned = struct.pack("<I4xQ", 1, 0x7000)
        dump.streams[stream] = aligned + dump.location(stack)
    else:
        dump.streams[stream] = struct.pack("<6Q", 2, dump.place(stack), 0x7000, 16, 0x7010, 16)
    assert addresses(read(dump)["stacktraces"][0]) == [0x400100, 0x400500]


def test_a_stack_that_the_device_walked_is_preferred(read):
    frames = struct.pack("<QIIQII", 0x400300, 0, 3, 0x400400, 3, 4)
    stream = struct.pack("<7I4x", 1, 1, 2, 7, 1, 0, 2) + frames + b"paymain"
    (trace,) = read(simple(streams={0x53790001: stream}))["stacktraces"]
    assert [(f["function"], f["trust"]) for f in trace["frames"]] == [
        ("pay", "prewalked"),
        ("main", "prewalked"),
    ]


def annotated():
    dump = simple(fault=Fault(1, 6, registers=AT_CODE))

    def text(value):
        return struct.pack("<I", dump.string(value, "utf-8"))

    def listed(*entries):
        return dump.location(counted(entries))

    objects = [
        text(key) + struct.pack("<I", kind) + text("7")
        for key, kind in [("cart", 1), ("raw", 0x8000)]
    ]
    module = (
        bytes(4)
        + listed(text("Out of stock"))
        + listed(text("prod") + text("Other"))
        + listed(*objects)
    )
    pairs = listed(text("prod") + text("Shop"), text("ver") + text("1.4"))
    dump.streams[dumps.CRASHPAD_INFO] = bytes(36) + pairs + listed(bytes(4) + dump.location(module))
    return dump.to_bytes()


def test_annotations_of_the_process_and_its_modules(read, faultline):
    result = read(annotated())
    assert result["annotations"] == {"prod": "Shop", "ver": "1.4", "cart": "7"}
    assert result["crash_details"] == "Out of stock"
    assert (
        "Annotations:\n  | prod: Shop\n" in faultline("symbolicate", "-", stdin=annotated()).stdout
    )


def test_a_zip_of_dumps_is_symbolicated_as_text(faultline, builder, tmp_path):
    image = builder.macho()
    with zipfile.ZipFile(tmp_path / "dumps.zip", "w") as archive:
        archive.writestr(
            "no-suffix", dumps.crash_in(image, "stock_reserve", "place_order").to_bytes()
        )
    text = faultline("symbolicate", "-s", image.dsym, tmp_path / "dumps.zip").stdout
    assert "KERN_INVALID_ADDRESS at 0x0000000000000010" in text
    assert text.index("Thread 7 Crashed") < text.index("stock_reserve") < text.index("place_order")


def test_text_marks_the_frames_of_a_scan(faultline):
    dump = simple(threads=[Thread(1, AT_CODE, 0x7000, struct.pack("<2Q", 0x400500, 0))])
    text = faultline("symbolicate", "-", stdin=dump.to_bytes()).stdout
    assert "0x400000 + 256\n" in text
    assert "0x400000 + 1280 [from a stack scan]\n" in text


def with_repeated_name():
    dump = simple(threads=[Thread(number, AT_CODE) for number in range(300)])
    name = dump.string("x" * 60_000)
    dump.streams[dumps.THREAD_NAMES] = counted([struct.pack("<IQ", n, name) for n in range(300)])
    return dump.to_bytes()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"MDMP\x93\xa7", "cut short in its header"),
        (lambda: b"MDMP" + bytes(40), "unknown version"),
        (lambda: simple().to_bytes()[:-1], "directory of streams is missing"),
        (lambda: simple(streams={dumps.SYSTEM: b""}).to_bytes(), "has no system information"),
        (lambda: simple(streams={dumps.SYSTEM: b"\3" + bytes(55)}).to_bytes(), "processor (0x3)"),
        (lambda: simple(threads=[]).to_bytes(), "has no threads"),
        (
            lambda: simple(streams={dumps.THREADS: counted([bytes(48)] * 32_769)}).to_bytes(),
            "limit of 32,768",
        ),
        (with_repeated_name, "limit of 16 MiB"),
    ],
)
def test_a_bad_dump_is_refused_with_its_name_and_cause(faultline, tmp_path, make, cause):
    (tmp_path / "bad.dmp").write_bytes(make())
    result = faultline("symbolicate", tmp_path / "bad.dmp", status=1)
    assert "bad.dmp: the minidump" in result.stderr
    assert cause in result.stderr
    assert not result.stdout


def test_a_dump_that_lost_its_end_gives_what_it_has(read, corpus):
    whole = (corpus / "minidump/sentry-windows/crash.dmp").read_bytes()
    result = read(whole[: len(whole) * 3 // 4])
    assert result["is_cut_short"]
    assert result["crash_reason"] == "EXCEPTION_ACCESS_VIOLATION_WRITE / 0x45"


def test_damage_never_crashes_the_reader(faultline, corpus, tmp_path):
    random = Random(9)
    samples = [
        annotated(),
        *(path.read_bytes() for path in sorted(corpus.glob("minidump/**/*.dmp"))),
    ]
    for number in range(400):
        data = samples[number % len(samples)]
        count, start = struct.unpack_from("<II", data, 8)
        directory = range(start, start + 12 * count)
        entries = struct.iter_unpack("<3I", data[directory.start : directory.stop])
        streams = [range(offset, offset + min(size, 400)) for _, size, offset in entries if size]
        (tmp_path / f"{number}.dmp").write_bytes(
            mutated(data, [directory, range(4, len(data)), *streams], random)
        )
    result = faultline("symbolicate", "--format", "json", tmp_path, status=1)
    assert len([json.loads(line) for line in result.stdout.splitlines()]) > 200
