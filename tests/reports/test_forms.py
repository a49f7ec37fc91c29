"""Every form of a report gives the same frames, however it was saved."""

import json
import re
from dataclasses import replace
from pathlib import PurePath

import pytest
from crash_forms import FORMS, LOAD_ADDRESS, SYSTEM, ios_text, ips, macos_text, sentry
from shop_crash import as_json, as_text, chains_of, last_stack

MAIL = "Hello,\n\nXcode says\nThread 1: signal SIGABRT\n\n{}\nThanks,\n2 of us saw it\n"
SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "spaces": lambda text: text.expandtabs(),
    "collapsed": lambda text: re.sub("[ \t]+", " ", text),
    "no-break-spaces": lambda text: text.replace(" ", "\u00a0"),
    "double-spaced": lambda text: text.replace("\n", "\n\n"),
    "no-last-newline": str.rstrip,
    "in-mail": MAIL.format,
    "quoted": lambda text: "".join(f"> {line}\n" for line in text.splitlines()),
    "fenced": "```\n{}```\n".format,
}


@pytest.mark.parametrize("form", FORMS)
def test_form_gives_the_frames_of_llvm_symbolizer(faultline, shop, form):
    exception, thread = as_json(faultline, form(shop.crash), shop.image.dsym)["stacktraces"]
    assert exception["is_exception"] and exception["is_requesting"] and thread["is_requesting"]
    assert chains_of(exception) == shop.exception
    assert chains_of(thread) == shop.thread
    assert [f.get("is_inlined", False) for f in thread["frames"]] == [
        level < len(chain) - 1 for chain in shop.thread for level in range(len(chain))
    ]


@pytest.mark.parametrize("form", FORMS)
def test_text_shows_original_addresses_and_marks_inlined_calls(faultline, shop, form):
    expected = [
        f"{number} Shop {address:#018x} {level.name} "
        f"+ {address - LOAD_ADDRESS - shop.image.offset(chain[-1].name)} "
        f"({PurePath(level.path).name}:{level.line})" + (" [inlined]" if level != chain[-1] else "")
        for stack in ((shop.crash.exception, shop.exception), (shop.crash.thread, shop.thread))
        for number, (address, chain) in enumerate(zip(*stack, strict=True))
        for level in chain
    ]
    lines = as_text(faultline, form(shop.crash), shop.image.dsym).splitlines()
    assert [" ".join(line.split()) for line in lines if re.match(r"\d+ +Shop", line)] == expected


@pytest.mark.parametrize("form", FORMS)
def test_second_run_changes_nothing(faultline, shop, form):
    text = as_text(faultline, form(shop.crash), shop.image.dsym)
    assert as_text(faultline, text, shop.image.dsym) == text
    assert as_text(faultline, text) == text
    assert last_stack(faultline, text, shop.image.dsym) == shop.thread
    result = as_json(faultline, form(shop.crash), shop.image.dsym)
    assert as_json(faultline, json.dumps(result), shop.image.dsym) == result


def test_frames_without_addresses_stay_apart_in_a_second_run(faultline):
    frames = [{"function": name, "filename": "app.js", "lineno": 3} for name in "abc"]
    event = json.dumps({"exception": {"values": [{"stacktrace": {"frames": frames}}]}})
    assert len(last_stack(faultline, json.dumps(as_json(faultline, event)))) == 3


def test_named_frame_gains_a_line(faultline, shop):
    raw = ios_text(shop.crash)
    named = re.sub(rf"{LOAD_ADDRESS:#x} \+", "shop::f<a, (b)1>(int (*)(char)) const +", raw)
    assert named != raw
    assert as_text(faultline, named, shop.image.dsym) == as_text(faultline, raw, shop.image.dsym)


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("abort + 8", {"function": "abort"}),
        ("abort + 8 (:-1)", {"function": "abort"}),
        ("abort + 8 (abort.c:12)", {"function": "abort", "filename": "abort.c", "lineno": 12}),
        ("a::operator+(a (*)(int)) + 8", {"function": "a::operator+(a (*)(int))"}),
        ("_ZN1a1bEi + 8", {"function": "a::b(int)"}),
        ("<redacted> + 8", {}),
    ],
)
def test_what_the_device_knew_is_kept(faultline, shop, description, expected):
    crash = replace(shop.crash, images=(SYSTEM,), thread=(SYSTEM.address + 8,), exception=())
    report = ios_text(crash).replace(f"{SYSTEM.address:#x} + 8", description)
    (frame,) = as_json(faultline, report)["stacktraces"][0]["frames"]
    assert {k: frame[k] for k in ("function", "filename", "lineno") if k in frame} == expected


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("form", [ios_text, ips, sentry])
def test_way_of_saving_makes_no_difference(faultline, shop, form, saved_as):
    report = SAVED_AS[saved_as](form(shop.crash))
    stacks = as_json(faultline, report, shop.image.dsym)["stacktraces"]
    assert [chains_of(stack) for stack in stacks] == [shop.exception, shop.thread]


@pytest.mark.parametrize("change_case", [str.upper, str.lower])
def test_letter_case_of_text_makes_no_difference(faultline, shop, change_case):
    report = change_case(macos_text(shop.crash))
    assert last_stack(faultline, report, shop.image.dsym) == shop.thread


@pytest.mark.parametrize("separator", ["", "\n==> next <==\n"])
@pytest.mark.parametrize("first", FORMS[:-1])
def test_file_of_several_reports_gives_each_in_order(faultline, shop, first, separator):
    other = replace(shop.crash, thread=shop.crash.thread[:2])
    options = ("symbolicate", "--format", "json", "-s", shop.image.dsym, "-")
    for second in (first, ios_text, ips, sentry):
        output = faultline(*options, stdin=first(shop.crash) + separator + second(other)).stdout
        threads = [chains_of(json.loads(line)["stacktraces"][-1]) for line in output.splitlines()]
        assert threads == [shop.thread, shop.thread[:2]], second.__name__


@pytest.mark.parametrize("form", [ios_text, macos_text])
def test_report_with_no_image_list_ends_where_the_next_starts(faultline, shop, form):
    def alone(text):
        return faultline("symbolicate", "--format", "json", "-", stdin=text).stdout

    whole = form(replace(shop.crash, thread=shop.crash.thread[:2]))
    first, second = (text.partition("Binary Images")[0] for text in (form(shop.crash), whole))
    assert alone(first + second) == alone(first) + alone(second)
    assert alone(first + whole) == alone(first) + alone(whole)
