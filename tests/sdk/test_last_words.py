"""The messages that Swift and the C library leave as they end the process."""

import signal

import pytest

from support.builder import FIXTURES
from support.folders import CHECKOUT
from support.monitors import SOURCES, place, recorded_in
from support.sdk import Program, gnu_tool, sdk_library
from support.tools import run_tool, tool

TRAPS = (-signal.SIGILL, -signal.SIGTRAP)


@pytest.fixture(scope="module")
def swift_program(builder):
    starter = builder.compile(
        gnu_tool("gcc"), [f"{SOURCES}/start_for_swift.c"], [f"-I{CHECKOUT}/include"]
    )
    command = (tool("swiftc"), "-g", FIXTURES / SOURCES / "fatal.swift", *starter, sdk_library())
    command += ("-Xlinker", "--build-id", "-o", "fatal")
    return Program(builder.cached(command, lambda folder: run_tool(*command, cwd=folder)) / "fatal")


@pytest.mark.parametrize(
    ("way", "told"),
    [("assert", "Assertion `count == 100' failed."), ("double-free", "double free detected")],
)
def test_keeps_the_c_librarys_message(sdk, arch, faultline, tmp_path, way, told):
    program = sdk.program(f"{SOURCES}/last_words.c", arch=arch)
    program(way, env={"FOLDER": tmp_path}, status=-signal.SIGABRT)
    (record,) = recorded_in(faultline, tmp_path, program.path)
    assert told in record.text


@pytest.mark.parametrize(
    ("way", "told"),
    [
        ("fatal", "Fatal error: the cart is empty\n"),
        ("short", "Fatal error: no\n"),
        ("unwrap", "Unexpectedly found nil while unwrapping an Optional value\n"),
        ("precondition", "Precondition failed: needs a way\n"),
    ],
)
def test_keeps_swifts_message(swift_program, faultline, tmp_path, way, told):
    result = swift_program(way, env={"FOLDER": tmp_path, "SWIFT_BACKTRACE": "enable=no"})
    assert result.status in TRAPS
    (record,) = recorded_in(faultline, tmp_path, swift_program.path)
    assert told in record.text
    assert record.places[0] == place("fatal.swift", way)


def test_lives_beside_swifts_backtracer(swift_program, faultline, tmp_path):
    settings = "enable=yes,interactive=no,color=no,symbolicate=off"
    result = swift_program("fatal", env={"FOLDER": tmp_path, "SWIFT_BACKTRACE": settings})
    assert result.status in TRAPS
    assert result.stderr.count("Program crashed") == 1
    (record,) = recorded_in(faultline, tmp_path, swift_program.path)
    assert "Fatal error: the cart is empty\n" in record.text
