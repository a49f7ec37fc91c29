"""Indexes the PDB of a generated C++ program, built by clang and lld-link.

A missed target is only reported. Wrong answers make the exit status 1.
"""

import hashlib
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

from conversion import compare
from processes import Command
from workspace import cached

UNIT_COUNT = 80
METHODS_PER_UNIT = 150
TYPE_COUNT = 400
CHECKED_ADDRESSES = 10_000

COMPILE = shlex.split(
    "clang++-19 --target=x86_64-pc-windows-msvc -g -gcodeview -O1 -ffunction-sections -c"
)
LINK = shlex.split("lld-link-19 /debug /dll /noentry /nodefaultlib")

CONTAINERS = """
void report(const void *what, int code);
namespace kit {
template <class T> struct Span {
    T *first, *last;
    int size() const { return int(last - first); }
    T &at(int index) const {
        if (index >= size())
            report(this, index);
        return first[index];
    }
};
template <class T> struct List {
    Span<T> items;
    const T &back() const { return items.at(items.size() - 1); }
    void push(const T &item) { *items.last++ = item; }
};
}
"""
REPORT = "volatile int last;\nvoid report(const void *, int code) { last = code; }\n"
STATEMENTS = (
    "total += list.back().count;",
    "list.push(item);",
    "total ^= span.at(total).weight();",
    "if (total > span.size()) report(&item, total);",
    "total = total * 31 + item.weight();",
)


def _method(random: Random, name: str) -> tuple[str, str]:
    """Its declaration, and its body."""
    first, second = (f"Item{random.randrange(TYPE_COUNT)}" for _ in range(2))
    parameters = f"kit::List<{first}> &list, const {first} &item, kit::Span<{second}> span"
    statements = "\n".join(random.choices(STATEMENTS, k=random.randint(2, 10)))
    return f"{name}({parameters})", f"{{\n{statements}\nreturn total;\n}}"


def _unit(number: int) -> str:
    random = Random(number)
    methods = [_method(random, f"update{each}") for each in range(METHODS_PER_UNIT)]
    lines = ['#include "shop.h"', f"namespace shop {{ struct Screen{number} {{ int total;"]
    lines += [f"int {head};" for head, _ in methods]
    lines += ["};", *(f"int Screen{number}::{head} {body}" for head, body in methods), "}"]
    return "\n".join(lines) + "\n" + ("" if number else REPORT)


def _build(output: Path) -> None:
    items = (
        f"struct Item{n} {{ int count; int weight() const {{ return count * {n + 2}; }} }};\n"
        for n in range(TYPE_COUNT)
    )
    with tempfile.TemporaryDirectory(dir=output) as scratch:

        def compile_unit(number: int) -> str:
            Path(scratch, f"screen{number}.cpp").write_text(_unit(number))
            subprocess.run([*COMPILE, f"screen{number}.cpp"], cwd=scratch, check=True)
            return f"screen{number}.o"

        Path(scratch, "shop.h").write_text(CONTAINERS + "".join(items))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            objects = list(pool.map(compile_unit, range(UNIT_COUNT)))
        library = output.resolve() / "shop.dll"
        subprocess.run([*LINK, f"/out:{library}", *objects], cwd=scratch, check=True)


def _addresses(file: Path) -> list[int]:
    """Some of the addresses that functions cover. The code starts on the image's second page."""
    random = Random(2)
    listing = Command(["llvm-pdbutil-19", "dump", "-section-contribs", file]).output()
    code = re.findall(r"SC\[\.text\].* 0001:(\d+), size = ([1-9]\d*)", listing)
    chosen = random.choices(code, [int(size) for _, size in code], k=CHECKED_ADDRESSES)
    return [0x1000 + int(start) + random.randrange(int(size)) for start, size in chosen]


def main() -> int:
    digest = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]
    file = cached(f"pdb-{digest}", _build) / "shop.pdb"
    description = f"a generated C++ program of {UNIT_COUNT * METHODS_PER_UNIT:,} methods"
    return compare("pdb", description, file, _addresses(file))


if __name__ == "__main__":
    sys.exit(main())
