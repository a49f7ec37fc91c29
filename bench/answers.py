"""What a tool says of an address, in a form that is equal when only the spelling differs."""

import ctypes
import posixpath
import re
import subprocess
from functools import cache
from typing import NamedTuple

from workspace import FAULTLINE, LIBFAULTLINE

# A compiler's copy of a function has a suffix in the symbol table and none in DWARF.
CLONE_SUFFIX = re.compile(r"( \[clone [^\]]+\]|\.(cold|constprop|isra|localalias|part)(\.\d+)?)+$")


class Level(NamedTuple):
    function: str
    path: str
    line: int


# Innermost level first; empty when the tool knows nothing of the address.
Chain = tuple[Level, ...]


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(LIBFAULTLINE))
    library.faultline_demangle.argtypes = [ctypes.c_char_p, ctypes.c_size_t] * 2
    library.faultline_demangle.restype = ctypes.c_size_t
    return library


@cache
def _simplifier() -> subprocess.Popen[str]:
    command = [str(FAULTLINE), "demangle", "--simplified"]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8")


def _simplified(name: str) -> str:
    """Swift's short form, which atos prints and the library does not give."""
    process = _simplifier()
    assert process.stdin
    assert process.stdout
    print(name, file=process.stdin, flush=True)
    return process.stdout.readline().removesuffix("\n")


@cache
def _function(name: str) -> str:
    """No two demanglers agree on spacing, so every tool's names go through the same one."""
    if name.startswith("$s"):
        return _simplified(name)
    mangled = name.encode()
    length = _library().faultline_demangle(mangled, len(mangled), None, 0)
    output = ctypes.create_string_buffer(length + 1)
    _library().faultline_demangle(mangled, len(mangled), output, len(output))
    return CLONE_SUFFIX.sub("", output.value.decode())


_normal_path = cache(posixpath.normpath)


def level(name: str, path: str, line: int) -> Level:
    """Drops the path at line 0, where only some tools print one."""
    return Level(_function(name), _normal_path(path) if line else "", line)


def paragraphs(output: str) -> list[list[str]]:
    """Splits the output of a tool that ends each address's lines with an empty one."""
    return [paragraph.split("\n") for paragraph in output.split("\n\n")[:-1]]
