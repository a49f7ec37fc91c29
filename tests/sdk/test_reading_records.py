"""`faultline symbolicate` on records: real ones, and an iPhone's written from the format's page."""

import json
import random
import re
import shutil
import signal
import struct

import pytest

from support.builder import source_line
from support.dwarf_writer import uleb
from support.folders import CHECKOUT
from support.headers import read_headers
from support.mutation import mutated
from support.sdk import records_in

SOURCE = "sdk/run/embeds.c"
DSYM = CHECKOUT / "examples/Shop.app.dSYM"
START = b"\x89FLREC\r\n" + struct.pack("<I", 1)
EVENT, THREAD, IMAGE, VALUE, BREADCRUMB, NAME, END = range(1, 8)
MACH_EXCEPTION, OBJC_EXCEPTION = 2, 3
BASE, ARM64, DARWIN = 0x102F04000, 10, 2
IN_TOTAL, IN_SHOW_TOTAL = BASE + 16416, BASE + 16492


def chunk(kind, *fields):
    def encode(field):
        if isinstance(field, str):
            return uleb(len(field.encode())) + field.encode()
        return field if isinstance(field, bytes) else uleb(field)

    body = b"".join(map(encode, fields))
    return struct.pack("<II", kind, len(body)) + body


def iphone_record(*chunks, kind=MACH_EXCEPTION, name="EXC_BAD_ACCESS", message=""):
    is_fault = kind == MACH_EXCEPTION
    cause = (11, 0, "SIGSEGV", "", 16, 1, 1, 16) if is_fault else (6, 0, "SIGABRT", "", 0, 0, 0, 0)
    header = (bytes(range(32)), kind, 1 | is_fault << 3, 1718100000000, 5, 77, ARM64, DARWIN)
    uuid = read_headers((DSYM / "Contents/Resources/DWARF/Shop").read_bytes()).uuid
    image = chunk(IMAGE, BASE, 0x8000, 1 << 32, uuid.bytes, "", "/var/Shop.app/Shop", 0, 1)
    event = chunk(EVENT, *header, name, message, *cause, 0)
    return b"".join((START, event, *chunks, image, chunk(END)))


def thread(*frames, flags=3, gap=(0, 0, 0)):
    marked = [field for frame in frames for field in (frame, 0)]
    return chunk(THREAD, 259, "main", flags, len(frames), *marked, *gap, 1, "pc", frames[0])


@pytest.fixture(scope="module")
def crash(sdk, arch, tmp_path_factory):
    program, folder = sdk.program(SOURCE, arch=arch), tmp_path_factory.mktemp("sdk")
    program(folder, status=-signal.SIGSEGV)
    (record,) = records_in(folder)
    return record, program.path


def test_json_has_the_cause_the_place_and_the_surroundings(symbolicate, crash, arch):
    report = symbolicate(*crash)
    assert (report["crashed"], report["crash_reason"]) == (True, "SIGSEGV")
    assert report["diagnosis"]["kind"] == "null_dereference"
    assert report["diagnosis"]["culprit"]["lineno"] == source_line(SOURCE, "the crash")
    assert (report["system_info"]["os_name"], report["system_info"]["cpu_arch"]) == ("Linux", arch)
    assert (report["tags"], report["user"]) == ({"plan": 'gold "plus"'}, {"id": "u-17"})
    assert report["app"]["app_version"] == "4.2"
    assert report["device"]["memory_size"] > 0
    assert [crumb["level"] for crumb in report["breadcrumbs"]] == ["info", "error"]
    assert report["breadcrumbs"][0]["message"] == "opened"
    assert "is_cut_short" not in report


def test_text_can_be_read_again_whatever_the_app_wrote_in_it(faultline, crash):
    record, program = crash
    raw = faultline("symbolicate", record).stdout
    assert "info cart: opened\n" in raw
    assert 'Tags:\n  | plan: gold "plus"\n' in raw
    assert re.search(r"^Version: +4\.2$", raw, re.MULTILINE)
    assert "\033" not in raw
    again = faultline("symbolicate", "-s", program, "--format", "json", "-", stdin=raw).stdout
    stack = json.loads(again)["stacktraces"][0]
    assert stack["frames"][0]["lineno"] == source_line(SOURCE, "the crash")
    assert "Fake" not in again


def test_records_are_found_in_folders_and_zips_under_any_name(faultline, crash, tmp_path):
    (tmp_path / "in").mkdir()
    shutil.copy(crash[0], tmp_path / "in")
    shutil.copy(crash[0], tmp_path / "in/attachment")
    for container in (tmp_path / "in", shutil.make_archive(tmp_path / "z", "zip", tmp_path / "in")):
        assert len(faultline("symbolicate", "--format", "json", container).stdout.splitlines()) == 2


def test_a_record_cut_anywhere_after_its_event_is_read(faultline, crash, tmp_path):
    data = crash[0].read_bytes()
    event_end = len(START) + 8 + struct.unpack_from("<I", data, len(START) + 4)[0]
    sizes = range(event_end, len(data), 7)
    for size in sizes:
        (tmp_path / f"{size:06}.flrec").write_bytes(data[:size])
    result = faultline("symbolicate", "--format", "json", "-s", crash[1], tmp_path)
    reports = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(r["crash_reason"], r["is_cut_short"]) for r in reports] == [("SIGSEGV", True)] * len(
        sizes
    )
    assert reports[-1]["diagnosis"]["culprit"]["function"] == "main"
    assert "cut short" in result.stderr


def test_a_record_with_no_event_or_from_the_future_is_refused(faultline, tmp_path):
    record = iphone_record()
    for data, cause in ((record[:20], "cut short"), (record[:8] + b"\x09" + record[9:], "version")):
        (tmp_path / "a.flrec").write_bytes(data)
        message = faultline("symbolicate", tmp_path / "a.flrec", status=1).stderr
        assert "a.flrec" in message
        assert cause in message


@pytest.mark.parametrize("form", ["text", "json"])
def test_damaged_records_do_no_harm(faultline, crash, tmp_path, form):
    data, chance = crash[0].read_bytes(), random.Random(5)
    for number in range(300):
        damaged = mutated(data, [range(len(START), len(data))], chance)
        (tmp_path / f"{number}.flrec").write_bytes(damaged)
    result = faultline("symbolicate", "--format", form, "-s", crash[1], tmp_path, status=None)
    assert result.stdout.count("SIGSEGV") > 150


def test_a_mach_exception_reads_as_apple_would_print_it(faultline):
    record = iphone_record(thread(IN_TOTAL, IN_SHOW_TOTAL))
    text = faultline("symbolicate", "-s", DSYM, "-", stdin=record).stdout
    for expected in (
        "Shop [77]",
        "2024-06-11 10:00:00 +0000",
        "EXC_BAD_ACCESS (SIGSEGV)",
        "KERN_INVALID_ADDRESS at 0x0000000000000010",
        "-[Cart total] + 32 (Cart.m:15)",
        "-[Checkout showTotal] + 44 (Checkout.m:12)",
    ):
        assert expected in text


def test_an_exception_is_blamed_on_its_own_stack(faultline):
    stacks = thread(IN_SHOW_TOTAL, flags=12), thread(IN_TOTAL)
    record = iphone_record(*stacks, kind=OBJC_EXCEPTION, name="NSRangeException", message="3 of 2")
    result = faultline("symbolicate", "-s", DSYM, "--format", "json", "-", stdin=record)
    diagnosis = json.loads(result.stdout)["diagnosis"]
    assert "'NSRangeException', reason: '3 of 2'" in diagnosis["summary"]
    assert diagnosis["culprit"]["function"] == "-[Checkout showTotal]"


def test_names_from_the_device_stand_until_there_is_a_dsym(faultline):
    record = iphone_record(thread(IN_TOTAL)) + chunk(NAME, IN_TOTAL, IN_TOTAL - 32, "-[Cart sum]")
    assert "-[Cart sum] + 32\n" in faultline("symbolicate", "-", stdin=record).stdout
    assert "(Cart.m:15)" in faultline("symbolicate", "-s", DSYM, "-", stdin=record).stdout


def test_frames_left_out_are_counted(faultline):
    record = iphone_record(thread(IN_TOTAL, IN_SHOW_TOTAL, gap=(900, 1, 3)))
    text = faultline("symbolicate", "-", stdin=record).stdout
    assert "\n901 Shop" in text
    assert "before frame 901: 900 frames, about 300 more turns of the recursion\n" in text
    for source, gap in (
        (record, {"before_index": 1, "count": 900, "cycle_length": 3}),
        (text, None),
    ):
        report = json.loads(faultline("symbolicate", "--format", "json", "-", stdin=source).stdout)
        (stack,) = report["stacktraces"]
        assert (len(stack["frames"]), stack.get("omitted_frames")) == (2, gap)


def test_the_later_of_two_values_counts(faultline):
    tags = chunk(VALUE, 0, 0, "plan", "free", 0), chunk(VALUE, 0, 0, "plan", "gold", 0)
    text = faultline("symbolicate", "-", stdin=iphone_record(*tags)).stdout
    assert "Tags:\n  | plan: gold\n\n" in text
