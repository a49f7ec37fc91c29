"""The debug files that are measured, each made or fetched once."""

import hashlib
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random
from uuid import UUID

from symbolic.debuginfo import Archive

from app.build import APP_NAME, METHOD_COUNT, build_app
from processes import Command
from workspace import BENCH, cached, note

DEBIAN_PACKAGE = "librados2-dbg"
ROWS_THAT_READ_DWARF = ("build", "scattered")


@dataclass(frozen=True)
class Input:
    name: str
    description: str
    debug_file: Path
    object_format: str
    link_address: int
    instruction_alignment: int
    only_rows: tuple[str, ...] = ()

    @cached_property
    def code(self) -> range:
        """Every link-time address in the text section at which an instruction may start."""
        sections = Command(["llvm-objdump-19", "--section-headers", self.debug_file]).output()
        size, start = re.findall(r" (?:__|\.)text +(\w+) (\w+)", sections)[0]
        return range(int(start, 16), int(start, 16) + int(size, 16), self.instruction_alignment)

    @cached_property
    def uuid(self) -> UUID:
        [debug_object] = Archive.open(str(self.debug_file)).iter_objects()
        return UUID(debug_object.debug_id)

    def random_addresses(self, count: int) -> list[int]:
        return Random(count).choices(self.code, k=count)


def _generator_digest() -> str:
    sources = sorted(path for path in (BENCH / "app").iterdir() if path.suffix in (".py", ".h"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]


def ios_app(method_count: int = METHOD_COUNT) -> Input:
    name = f"app-{method_count}-{_generator_digest()}"
    folder = cached(name, lambda output: build_app(output, method_count))
    return Input(
        name="app",
        description=f"a generated iOS app of {method_count:,} Objective-C methods",
        debug_file=folder / f"{APP_NAME}.dSYM/Contents/Resources/DWARF/{APP_NAME}",
        object_format="macho",
        link_address=0x1_0000_0000,
        instruction_alignment=4,
    )


def _fetch_largest_debug_file(output: Path) -> None:
    """Leaves it in `output`, named after the package and its version."""
    with tempfile.TemporaryDirectory(dir=output) as scratch:
        subprocess.run(["apt-get", "-qq", "download", DEBIAN_PACKAGE], cwd=scratch, check=True)
        [package] = Path(scratch).glob("*.deb")
        subprocess.run(["dpkg-deb", "-x", package, scratch], check=True)
        largest = max(Path(scratch).rglob("*.debug"), key=lambda path: path.stat().st_size)
        largest.rename(output / f"{package.stem}.debug")


def debian_elf() -> Input | None:
    if not shutil.which("apt-get"):
        note(f"skipping the ELF input: {DEBIAN_PACKAGE} is fetched with apt-get, which is absent")
        return None
    [debug_file] = cached(DEBIAN_PACKAGE, _fetch_largest_debug_file).glob("*.debug")
    return Input(
        name="elf",
        description=f"the largest file of {debug_file.stem}, C++ with compressed sections",
        debug_file=debug_file,
        object_format="elf",
        link_address=0,
        instruction_alignment=1,
    )


def unpacked_debian_elf() -> Input | None:
    packed = debian_elf()
    if not packed:
        return None

    def unpack(output: Path) -> None:
        files = [packed.debug_file, output / packed.debug_file.name]
        Command(["llvm-objcopy-19", "--decompress-debug-sections", *files]).output()

    return replace(
        packed,
        name="elf-unpacked",
        description=f"the largest file of {packed.debug_file.stem}, with its sections unpacked",
        debug_file=cached(f"{DEBIAN_PACKAGE}-unpacked", unpack) / packed.debug_file.name,
        only_rows=ROWS_THAT_READ_DWARF,
    )


def swift_program() -> Input | None:
    program = shutil.which("swift-package")
    if not program:
        note("skipping the Swift input: swift-package is not on the PATH")
        return None
    return Input(
        name="swift",
        description="the toolchain's swift-package, from swiftc and clang",
        debug_file=Path(program).resolve(),
        object_format="elf",
        link_address=0,
        instruction_alignment=1,
        only_rows=ROWS_THAT_READ_DWARF,
    )


INPUTS = {
    "app": ios_app,
    "elf": debian_elf,
    "elf-unpacked": unpacked_debian_elf,
    "swift": swift_program,
}
