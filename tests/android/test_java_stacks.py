"""Java stack traces through the command."""

import json
import textwrap
from random import Random
from uuid import uuid4
from zipfile import ZipFile

import pytest
from shop import MAPPING, R8_ID, RETRACED, STACK, UUID, event_of

from support.mutation import mutated


def retrace(faultline, mapping, text, *options):
    return faultline("symbolicate", "--strict", "-s", mapping, *options, "-", stdin=text).stdout


@pytest.mark.parametrize(
    "prefix", ["", "> ", "01-02 03:04:05.678  900  900 E AndroidRuntime: ", "E/Shop( 900): "]
)
def test_only_names_and_frames_change(faultline, mapping, prefix):
    above = "FATAL EXCEPTION: main\nProcess: com.shop, PID: 900\n"
    given, expected = (textwrap.indent(above + text, prefix) for text in (STACK, RETRACED))
    assert retrace(faultline, mapping, given) == expected


CASES = {
    "an outline": (
        "a.c\n at a.d.a(:2)\n at a.a.a(:5)",
        "shop.SoldOut\n at shop.Cart.total(Cart.kt:15)",
    ),
    "a null check for an inlined call": (
        "java.lang.NullPointerException\n at a.a.a(:4)\n at a.a.a(:4)",
        "java.lang.NullPointerException\n at shop.Cart.total(Cart.kt:12)\n"
        " at shop.Item.weight(Item.kt:7)\n at shop.Cart.total(Cart.kt:12)",
    ),
    "another exception there": (
        "a.c\n at a.a.a(:4)",
        "shop.SoldOut\n at shop.Item.weight(Item.kt:7)\n at shop.Cart.total(Cart.kt:12)",
    ),
    "overloads": (
        " at a.a.b(Unknown Source)",
        " at shop.Cart.add(Cart.kt)\n <OR> at shop.Cart.clear(Cart.kt)",
    ),
    "no line": (" at a.a.a(Native Method)", " at shop.Cart.total(Native Method)"),
    "a kept method": (" at a.b.hashCode(SourceFile:3)", " at shop.Item.hashCode(Item.java:3)"),
    "a module and a jar": (
        " at app//a.a.a(SourceFile:6) ~[shop.jar:1]",
        " at shop.Cart.total(Cart.kt:14) ~[shop.jar:1]",
    ),
    "Play's spacing": (
        "Exception a.c:\n at a.a.a (SourceFile:6)",
        "Exception shop.SoldOut:\n at shop.Cart.total(Cart.kt:14)",
    ),
    "causes": (
        'Exception in thread "main" java.lang.Error: a.c: a.b is a loss\n at a.a.a(:6)\n'
        " Suppressed: a.c\n  at a.a.a(:7)\nCaused by: a.c: first\n ... 1 more",
        'Exception in thread "main" java.lang.Error: shop.SoldOut: shop.Item is a loss\n'
        " at shop.Cart.total(Cart.kt:14)\n Suppressed: shop.SoldOut\n"
        "  at shop.Cart.total(Cart.kt:15)\nCaused by: shop.SoldOut: first\n ... 1 more",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_retracing(faultline, mapping, case):
    given, expected = CASES[case]
    assert retrace(faultline, mapping, given + "\n") == expected + "\n"


def test_a_rule_past_the_limit_is_passed_over(faultline, mapping):
    stack = "java.lang.NullPointerException\n  at a.a.a(:4)\n"
    assert "Item.weight" not in retrace(faultline, mapping, stack)
    mapping.write_text(MAPPING.replace('"actions"', " " * (64 << 10) + '"actions"'))
    assert "Item.weight" in retrace(faultline, mapping, stack)


def test_a_thread_dump_has_a_stack_for_each_thread(faultline, mapping):
    dump = '"main" prio=5 tid=1 Blocked\n  at a.a.a(:6)\n  - locked <0x1> (a a.b)\n  at a.a.a(:7)\n'
    dump += '\n"worker" prio=5 tid=2 Runnable\n  at a.e.run(:0)\n'
    stacks = json.loads(retrace(faultline, mapping, dump, "--format", "json"))["stacktraces"]
    calls = [[(f["module"], f["function"], f["lineno"]) for f in s["frames"]] for s in stacks]
    total = ("shop.Cart", "total")
    assert calls == [[(*total, 14), (*total, 15)], [("shop.Screen", "pay", 31)]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_mapping_as_windows_saves_it(faultline, mapping, encoding):
    mapping.write_text(MAPPING, encoding=encoding, newline="\r\n")
    assert retrace(faultline, mapping, STACK) == RETRACED


def test_a_mapping_is_found_in_a_folder_an_archive_and_beside_the_report(faultline, mapping):
    assert retrace(faultline, mapping.parent, STACK) == RETRACED
    with ZipFile(mapping.with_name("app.aab"), "w") as archive:
        archive.write(mapping, "BUNDLE-METADATA/com.android.tools.build.obfuscation/proguard.map")
    assert retrace(faultline, archive.filename, STACK) == RETRACED
    mapping.with_name("crash.txt").write_text(STACK)
    assert faultline("symbolicate", mapping.with_name("crash.txt")).stdout == RETRACED
    given = mapping.rename(mapping.with_name("chosen"))
    mapping.write_text("shop.Old -> a.a:\n")
    assert faultline("symbolicate", "-s", given, mapping.with_name("crash.txt")).stdout == RETRACED


def test_the_store_finds_a_mapping_by_either_id(faultline, mapping):
    faultline("symbols", "add", mapping)
    assert UUID.upper() in faultline("symbols", "list").stdout
    stack = STACK.replace("SourceFile", f"r8-map-id-{R8_ID}")
    assert faultline("symbolicate", "--strict", "-", stdin=stack).stdout == RETRACED
    printed = faultline("symbolicate", "--strict", "-", stdin=json.dumps(event_of(UUID))).stdout
    assert printed.splitlines()[:2] == ["SoldOut: no stock", "    at shop.Prices.of(Pricing.kt:21)"]


def test_the_explanation_names_the_class(faultline, mapping):
    assert "In your code: shop.Prices, of" in retrace(faultline, mapping, STACK, "--explain")


def test_doubts_are_told(faultline, mapping):
    def warning(text, *options):
        return faultline("symbolicate", *options, "-", stdin=text).stderr

    assert "no ProGuard or R8 mapping" in warning(STACK)
    assert "could not be verified" in warning(json.dumps(event_of(str(uuid4()))), "-s", mapping)
    mapping.with_name("older.txt").write_text("shop.Old -> a.a:\n")
    assert "several were given" in warning(STACK, "-s", mapping.parent)
    assert warning(json.dumps(event_of(UUID)), "-s", mapping.parent) == ""
    mapping.write_text("Dear all\n")
    assert f"{mapping}: not a ProGuard or R8 mapping" in warning(STACK, "-s", mapping)


def test_an_earlier_diagnosis_that_quotes_a_frame_is_replaced(faultline, mapping):
    frame = next(line for line in STACK.splitlines() if line.strip().startswith("at "))
    explained = retrace(faultline, mapping, f"Diagnosis: Old {frame}\n\n{STACK}", "--explain")
    assert "Looper.loop" in explained
    assert "Diagnosis: Old" not in explained


def test_damaged_mappings_and_stacks_do_no_harm(faultline, mapping):
    random = Random(1)
    text = MAPPING.encode()
    stack = "\n".join(given for given, _ in CASES.values()).encode()
    crash = mapping.with_name("crash.log")
    for _ in range(25):
        mapping.write_bytes(mutated(text, [range(len(text))], random))
        crash.write_bytes(STACK.encode() + mutated(stack, [range(len(stack))], random))
        assert "Looper.loop" in faultline("symbolicate", "--format", "text", crash).stdout
