"""Symbols as Microsoft's compiler writes them."""

from random import Random

import pytest

from support.builder import FIXTURES
from support.mutation import mutated
from support.tools import llvm_tool, run_tool


@pytest.fixture(scope="module")
def symbols(tmp_path_factory):
    found = set()
    output = tmp_path_factory.mktemp("msvc") / "names.o"
    for processor in ("i686", "x86_64"):
        options = (f"--target={processor}-pc-windows-msvc", "-std=c++20", "-c", "-o", output)
        run_tool(llvm_tool("clang"), *options, FIXTURES / "windows/names.cpp")
        found |= set(run_tool(llvm_tool("llvm-nm"), "-j", output).split())
    return sorted(name for name in found if name.startswith("?"))


def test_full_names_are_those_of_llvm_undname(faultline, symbols):
    lines = "\n".join(symbols) + "\n"
    expected = run_tool(llvm_tool("llvm-undname"), stdin=lines).splitlines()[1::3]
    assert len(expected) == len(symbols) > 100
    assert faultline("demangle", stdin=lines).stdout.splitlines() == expected


def test_short_names_have_only_scopes_and_parameters(faultline):
    names = {
        "??3@YAXPEAX@Z": "operator delete(void*)",
        "?open@Till@shop@@SAXXZ": "shop::Till::open(void)",
        "??9@YA_NAEBVCart@@0@Z": "operator!=(Cart const&, Cart const&)",
        "?sum@Cart@@QEBA_J_KP6AXH@Z@Z": "Cart::sum(uint64_t, void (*)(int)) const",
        "?put@@YAXU?$Box@U?$Box@H@@@@@Z.cold.1": "put(Box<Box<int> >)",
        "??_GCart@?A0x12ab@@UEAAPEAXI@Z": (
            "`anonymous namespace'::Cart::`scalar deleting destructor'(unsigned int)"
        ),
        "?total@shop@@3HA": "shop::total",
        "??_C@_02PCEFGMJL@hi?$AA@": "`string'",
    }
    assert faultline("demangle", "--simplified", *names).stdout.splitlines() == [*names.values()]


def test_what_is_cut_short_too_deep_or_too_long_comes_back_unchanged(faultline):
    doubling = "".join(f"P6AX{n}{n}{n}{n}@Z" for n in range(9))
    names = [
        "?open@Till@shop@@SAX",
        "?f@@YAX5@Z",
        "??@0123456789abcdef0123456789abcdef@",
        "?f@@YAX" + "PEA" * 50_000 + "H@Z",
        "?f@" + "?$a@V" * 50_000,
        "?f@" + "?1??f@" * 50_000,
        f"?f@@YAXPEAH{doubling}@Z",
    ]
    lines = "\n".join(names) + "\n"
    assert faultline("demangle", stdin=lines).stdout == lines


def test_damaged_symbols_each_get_an_answer(faultline, symbols):
    random = Random(1)
    damaged = [mutated(s.encode(), [range(1, len(s))], random) for s in symbols * 5]
    spliced = [(a[: len(a) // 2] + random.choice(symbols)[5:]).encode() for a in symbols * 5]
    lines = b"\n".join(damaged + spliced).translate(None, b"\0\r") + b"\n"
    assert faultline("demangle", stdin=lines).stdout.count("\n") == lines.count(b"\n")
