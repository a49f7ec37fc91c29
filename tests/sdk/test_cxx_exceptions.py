"""Uncaught C++ exceptions, with libstdc++ and with libc++abi, which Apple's systems use."""

import re
import signal

import pytest

from support.builder import FIXTURES
from support.folders import CHECKOUT
from support.monitors import CXX_EXCEPTIONS, SOURCES, place, recorded_in
from support.sdk import Program, sdk_library
from support.tools import llvm_tool, missing, run_tool

EXCEPTIONS = f"{SOURCES}/exceptions.cpp"
THROWER = f"{SOURCES}/thrower.cpp"
UNOPTIMIZED = ("-O0",)


def with_libcxx(builder, source, *flags):
    clang = llvm_tool("clang++")
    if "/" not in run_tool(clang, "-print-file-name=libc++abi.so"):
        missing("libc++ is not installed")
    command = (clang, "-g", "-stdlib=libc++", "-Wl,--build-id", f"-I{CHECKOUT}/include")
    command += (FIXTURES / source, *flags, "-o", "image")
    return builder.cached(command, lambda folder: run_tool(*command, cwd=folder)) / "image"


@pytest.fixture(scope="module", params=["libstdc++", "libc++", "arm64"])
def build(request, sdk, builder):
    """The program, and a library for it to load."""
    if request.param == "libc++":
        program = Program(with_libcxx(builder, EXCEPTIONS, sdk_library()))
        return program, with_libcxx(builder, THROWER, "-shared", "-fPIC")
    if request.param == "arm64":
        program = sdk.program(EXCEPTIONS, arch="arm64", flags=UNOPTIMIZED)
    else:
        program = sdk.program(EXCEPTIONS, sanitized=True, flags=UNOPTIMIZED)
    return program, sdk.library(THROWER, arch=program.arch)


@pytest.fixture
def crash(faultline, tmp_path):
    def run(build, *arguments, **env):
        program, library = build
        env |= {"FOLDER": tmp_path, "LIBRARY": library}
        result = program(*arguments, env=env, status=-signal.SIGABRT)
        (record,) = recorded_in(faultline, tmp_path, program.path, library)
        return record, result.stderr

    return run


@pytest.mark.parametrize(
    "way",
    [
        *("plain", "rethrow", "noexcept", "catch-and-terminate", "thread", "future"),
        *("after-many", "many-alive"),
    ],
)
def test_blames_the_first_throw(build, crash, way):
    record, _ = crash(build, way)
    assert "exception of type std::runtime_error: out of stock\n" in record.text
    assert record.places[0] == place("exceptions.cpp", "fail")


@pytest.mark.parametrize(
    ("way", "source", "told"),
    [
        ("library", "thrower.cpp", "std::length_error: from the library"),
        ("virtual-base", "exceptions.cpp", "shop::Declined: card declined"),
        ("int", "exceptions.cpp", "int"),
        ("text", "exceptions.cpp", "char const*: plain text"),
        ("never-thrown", "exceptions.cpp", "std::runtime_error: made"),
    ],
)
def test_tells_what_was_thrown_and_where(build, crash, way, source, told):
    record, _ = crash(build, way)
    assert f"exception of type {told}\n" in record.text
    assert record.places[0] == place(source, way.replace("-", " "))


def test_terminate_without_an_exception_is_an_abort(build, crash):
    record, _ = crash(build, "terminate")
    assert "SIGABRT" in record.text
    assert "exception of type" not in record.text
    assert record.places[0] == place("exceptions.cpp", "terminate")


@pytest.mark.parametrize("order", ["other-first", "other-last"])
def test_another_handler_runs_once(build, crash, order):
    record, stderr = crash(build, "rethrow", order)
    assert stderr.count("other handler") == 1
    assert "out of stock" in stderr, "the runtime's own handler ends the chain"
    assert record.places[0] == place("exceptions.cpp", "fail")


def test_leaves_the_signal_when_disabled(build, crash):
    record, _ = crash(build, "plain", DISABLED=CXX_EXCEPTIONS)
    assert "exception of type" not in record.text
    assert record.places[0] == place("exceptions.cpp", "fail")


def test_starts_while_threads_throw_and_destroys_every_exception(build, tmp_path):
    build[0]("start-while-throwing", env={"FOLDER": tmp_path}, status=0)


@pytest.mark.parametrize("link", ["static", "shared"])
def test_finds_a_runtime_that_is_linked_in_and_read_only(sdk, crash, link):
    link_flags = ("-static-libstdc++", "-Wl,-z,relro,-z,now")
    program = sdk.program(EXCEPTIONS, link=link, flags=UNOPTIMIZED, link_flags=link_flags)
    record, _ = crash((program, program.path), "rethrow")
    assert "std::runtime_error: out of stock\n" in record.text
    assert record.places[0] == place("exceptions.cpp", "fail")


@pytest.mark.parametrize(
    ("binding", "kind"), [("-fixup_chains", "read-only"), ("-no_fixup_chains", "writable")]
)
def test_finds_the_slot_of_cxa_throw_in_a_macho_image(sdk, builder, tmp_path, binding, kind):
    source = tmp_path / "throws.cpp"
    source.write_text("void other(); void fail() { other(); throw 1; }")
    image = builder.macho([source], name="throws", arch="x86_64", link_flags=["-dylib", binding])
    listing = run_tool(llvm_tool("llvm-objdump"), "--macho", "--indirect-symbols", image.binary)
    _stub, slot = re.findall(r"^(0x\w+) +\d+ ___cxa_throw$", listing, re.MULTILINE)
    finder = sdk.program(f"{SOURCES}/macho_imports.c", sanitized=True)
    assert finder(image.binary, "___cxa_throw", status=0).stdout == f"{int(slot, 16)} {kind}\n"
    assert finder(image.binary, "___cxa_thro", status=0).stdout == ""
