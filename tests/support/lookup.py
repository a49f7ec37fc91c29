"""Asking Faultline and llvm-symbolizer what lies at addresses, with answers in one form."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from support.command import Faultline
from support.headers import Headers
from support.tools import llvm_tool, run_tool

ATOS_LINE = re.compile(r"(?P<name>.*?) \(in [^()]*\)(?: \((?P<path>.*):(?P<line>\d+)\)| \+ \d+)?")
INSTRUCTION_ALIGNMENT = {"i386": 1, "x86_64": 1, "arm": 2, "armv7": 2}


class Level(NamedTuple):
    """One level of an inline chain. What is unknown is empty, or 0."""

    name: str
    path: str = ""
    line: int = 0


Chain = tuple[Level, ...]  # innermost first
NOTHING: Chain = (Level(""),)


def instruction_addresses(headers: Headers) -> list[int]:
    """Every address in a code section at which an instruction could start."""
    step = INSTRUCTION_ALIGNMENT.get(headers.arch, 4)
    code = (section for section in headers.sections.values() if section.is_code)
    return [at for each in code for at in range(each.address, each.address + each.size, step)]


def as_lines(addresses: Iterable[int]) -> str:
    return "".join(f"{address:#x}\n" for address in addresses)


@cache
def _atos_level(text: str) -> Level:
    found = ATOS_LINE.fullmatch(text)
    if not found:
        assert re.fullmatch("0x[0-9a-f]+", text), f"not an answer of atos: {text}"
        return Level("")
    name = "" if found["name"].startswith("0x") else found["name"]
    return Level(name, found["path"] or "", int(found["line"] or 0))


@cache
def _atos_chain(answer: str) -> Chain:
    return tuple(map(_atos_level, answer.split("\n")))


def atos(
    faultline: Faultline,
    file: Path,
    addresses: Iterable[int],
    *options: object,
    env: Mapping[str, object] | None = None,
) -> list[Chain]:
    questions = as_lines(addresses)
    result = faultline("atos", "-o", file, "-i", "-fullPath", *options, stdin=questions, env=env)
    answers = result.stdout.split("\n\n")[:-1]
    assert len(answers) == questions.count("\n")
    return list(map(_atos_chain, answers))


def write_index(faultline: Faultline, file: Path, *options: object) -> Path:
    index = faultline.home / f"{file.name}.index"
    faultline("index", file, "-o", index, *options)
    return index


def look_up(
    faultline: Faultline, file: Path, addresses: Iterable[int], arch: str | None = None
) -> list[Chain]:
    """The answers from the debug file, having checked that its index gives the same."""
    addresses = list(addresses)
    on_demand = atos(faultline, file, addresses, *(("-arch", arch) if arch else ()))
    index = write_index(faultline, file, *(("--arch", arch) if arch else ()))
    indexed = atos(faultline, index, addresses)
    for address, direct, stored in zip(addresses, on_demand, indexed, strict=True):
        assert direct == stored, f"the index differs at {address:#x}"
    return on_demand


@cache
def _llvm_chain(answer: str) -> Chain:
    lines = answer.split("\n")
    levels = []
    for name, place in zip(lines[::2], lines[1::2], strict=True):
        path, line, _column = place.rsplit(":", 2)
        path = "" if path == "??" else posixpath.normpath(path)
        levels.append(Level("" if name == "??" else name, path, int(line)))
    return tuple(levels)


def llvm_symbolizer(file: Path, addresses: Iterable[int], arch: str) -> list[Chain]:
    """Names stay mangled. `.` and `..` are taken out of paths, as Faultline does."""
    options = (f"--obj={file}", f"--default-arch={arch}", "--no-demangle", "--no-debuginfod")
    output = run_tool(llvm_tool("llvm-symbolizer"), *options, stdin=as_lines(addresses))
    return [_llvm_chain(answer) for answer in output.split("\n\n")[:-1]]
