"""An app, a fresh object of one of its sources, and the library that the command links of it."""

import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import test_macho
import test_swift_macho

from seeds.binaries import faultline, parts
from support.builder import FIXTURES, Builder
from support.tools import llvm_tool, run_tool, tool

# The target calls a source of each kind this.
NAMES = ("cart.c", "shapes.cpp", "Cart.m", "Cart.mm", "home.swift")
FORBIDS_CODE_WRITES = 8
FOR_ELF = ("-fPIC", "-ffunction-sections", "-fdata-sections", "-ftls-model=initial-exec")
LINK_ELF = ("-no-pie", "-Wl,-znoseparate-code")
LINK_MACHO = ("-fuse-ld=lld", "-nostdlib", "-Wl,-undefined,dynamic_lookup,-adhoc_codesign")
LEDGER = "int ledger_add(int amount) { return amount; }\n"
MAIN = "\nint main(void) { return 0; }\n"


def patched(name: str, text: str, compile_command: Sequence[str], link: Sequence[str]) -> bytes:
    with TemporaryDirectory() as folder:
        source, compiled, app, library = (Path(folder, n) for n in (name, "a.o", "app", "library"))
        source.write_text(text)
        command = [*compile_command, str(source), "-g", "-o", str(compiled)]
        run_tool(*command)
        run_tool(*link, compiled, "-o", app)
        entry = {"directory": folder, "file": str(source), "arguments": command}
        Path(folder, "compile_commands.json").write_text(json.dumps([entry]))
        faultline("patch", "-p", folder, "-o", library, app, source)
        files = parts(*(file.read_bytes() for file in (source, app, compiled, library)))
        return bytes([NAMES.index(name)]) + files


def swift_for_ios() -> bytes:
    with TemporaryDirectory() as folder:
        compiler = test_swift_macho.compiler_beside_lld(Path(folder))
        options = (*test_swift_macho.TARGET, *test_swift_macho.FLAGS.split())
        command = (str(compiler), "-frontend", *options, "-c", "-primary-file")
        link = (llvm_tool("clang"), *test_swift_macho.TARGET, *LINK_MACHO)
        return patched("home.swift", test_swift_macho.SOURCE, command, link)


def patches(_: Builder) -> Iterator[bytes]:
    clang = llvm_tool("clang")
    counter = FIXTURES / "reload/elf/c/counter.c"
    sources = {"cart.c": counter.read_text() + LEDGER, "shapes.cpp": test_macho.CXX}
    options = (f"-I{counter.parent}", "-fno-exceptions", "-c")
    link = (tool("g++"), *LINK_ELF)
    for name, text in sources.items():
        for compiler in (tool("gcc"), clang):
            seed = patched(name, text + MAIN, (compiler, *FOR_ELF, *options), link)
            yield seed
            yield bytes([seed[0] | FORBIDS_CODE_WRITES]) + seed[1:]
    sources |= {"cart.c": (FIXTURES / "reload/apple/cart.c").read_text(), "Cart.m": test_macho.OBJC}
    for target in test_macho.TARGETS.values():
        compiler_for = (clang, "-target", target)
        for name, text in sources.items():
            command = (*compiler_for, "-fno-rtti", *options)
            yield patched(name, text + MAIN, command, (*compiler_for, *LINK_MACHO))
    if shutil.which("swift-frontend"):
        yield swift_for_ios()


SEEDS = {"patches": patches}
