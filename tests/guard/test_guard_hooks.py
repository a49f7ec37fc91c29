"""Swizzling, type encodings, trampolines and side tables."""

import pytest

from support.folders import CHECKOUT
from support.sdk import ARCHS, NATIVE

UNHOOKED = {
    **dict.fromkeys(("-Base", "-Child", "-Grandchild", "-Sibling"), "base"),
    **dict.fromkeys(("+Base", "+Child"), "class"),
    "box": "1.5",
}


@pytest.fixture
def swizzle(guards):
    program = guards.program("guard/hooks.m", sanitized=True)
    return lambda *steps: guards.run(program, *steps).stdout.splitlines()


def calls(lines):
    return dict(line.split(": ", 1) for line in lines)


def expect(child, base="base"):
    return UNHOOKED | {"-Base": base, "-Sibling": base, "-Child": child, "-Grandchild": child}


@pytest.mark.parametrize("steps", ["child", "child child", "race"])
def test_hooks_once_and_leaves_the_superclass_and_siblings_alone(swizzle, steps):
    assert calls(swizzle(*steps.split())) == expect("on_child base")


@pytest.mark.parametrize(
    ("steps", "child", "base"),
    [
        ("base base", "on_base base", "on_base base"),
        ("base child", "on_child on_base base", "on_base base"),
        ("child base", "on_child on_base base", "on_base base"),
        ("child foreign-child", "foreign on_child base", "base"),
        ("foreign-child child", "on_child foreign base", "base"),
        ("child foreign-child child", "foreign on_child base", "base"),
        ("child foreign-base", "on_child foreign base", "foreign base"),
        ("foreign-base child", "on_child foreign base", "foreign base"),
    ],
)
def test_chains_in_any_order(swizzle, steps, child, base):
    assert calls(swizzle(*steps.split())) == expect(child, base)


def test_hooks_a_class_method_and_a_structure_result(swizzle):
    assert calls(swizzle("class", "box")) == UNHOOKED | {"+Child": "on_class class", "box": "3"}


def test_refuses_with_the_cause_and_changes_nothing(swizzle):
    types, absent, no_class, *rest = swizzle("wrong")
    assert "boxWithSide: of Child has the types {" in types and types.endswith("not @@:d")
    assert absent == "refused: Child has no method absent"
    assert "needs a class" in no_class
    assert calls(rest) == UNHOOKED


def parts(guards, arch=NATIVE):
    names = ("encoding", "side_table", "trampolines")
    sources = [
        *(CHECKOUT / f"sdk/guard/hook/{name}.c" for name in names),
        CHECKOUT / "src/base/map.c",
    ]
    return guards.sdk.program(
        "guard/hook_parts.c", *sources, arch=arch, link=None, sanitized=arch == NATIVE
    )


@pytest.mark.parametrize("arch", ARCHS)
def test_each_trampoline_passes_its_own_hook_and_the_arguments(guards, arch):
    assert parts(guards, arch)("trampolines", status=0).stdout == "1024\n"


def test_side_table_agrees_with_an_array(guards):
    parts(guards)("table", status=0)


def test_encodings_match_only_where_the_calls_are_alike(guards):
    same = [
        ("@24@0:8Q16", "@@:q"),
        ("{_NSRange=QQ}32@0:8{_NSRange=QQ}16", "{?=QQ}@:{?=QQ}"),
        ('{R="location"Q"length"Q}@:', "{?=QQ}@:"),
        ("Vv16@0:8", "v@:"),
        ("B@:#", "C@:@"),
        ('v@:@?<v@?@>@"NSString"', "v@:@@"),
        ("@32@0:8r^@16Q24", "@@:^vQ"),
        ("@@:^r@^rQ", "@@:^v^v"),
        ("v@:^{_NSZone=^?^{x=i}}r*", "v@:^v^v"),
    ]
    other = [
        ("{_NSRange=QQ}@:@", "@@:@"),
        ("@@:Q", "@@:I"),
        ("d@:", "q@:"),
        ("f@:", "d@:"),
        ("v@:@", "v@:@@"),
        ("v@:^@", "v@:@"),
        ("{?=QQ}@:", "{?=dd}@:"),
        *((cut, "v@:") for cut in ("", "^", "{", "^{a=", '@"', "@?<", "{a=(")),
    ]
    words = [encoding for pair in (*same, *other) for encoding in pair]
    verdicts = parts(guards)("encodings", *words, status=0).stdout.split()
    assert verdicts == ["same"] * len(same) + ["other"] * len(other)
