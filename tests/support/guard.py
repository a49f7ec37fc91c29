"""Builds Objective-C programs with the guards, runs them, and reads what the guards reported."""

import json
import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from support.builder import FIXTURES, source_line
from support.command import Result
from support.folders import CHECKOUT
from support.sdk import Program, Sdk, records_in, sdk_library

EXAMPLES = CHECKOUT / "examples/guards"
LOG_LINE = re.compile(r"^faultline: guard: (.*)$", re.MULTILINE)
KEEP_GUARDS = "-Wl,-u,faultline_guard_enable"


def place(source: str | Path, mark: str) -> tuple[str, int]:
    """The file name and line of the comment `// mark`."""
    lines = (FIXTURES / source).read_text().splitlines()
    (number,) = (number for number, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))
    return Path(source).name, number


def place_of(source: str | Path, text: str) -> tuple[str, int]:
    """The file name and number of the only line that holds `text`."""
    return Path(source).name, source_line(str(source), text)


@dataclass(frozen=True)
class Run:
    status: int
    stdout: str
    stderr: str
    folder: Path
    program: Program
    faultline: Callable[..., Result]

    @property
    def logged(self) -> list[str]:
        """Each report's first line: "KIND: -[CLASS SELECTOR]: TEXT"."""
        return LOG_LINE.findall(self.stderr)

    @property
    def records(self) -> list[Path]:
        return records_in(self.folder)

    def symbolicated(self, record: Path, *options: str) -> str:
        return self.faultline("symbolicate", "-s", self.program.path, *options, record).stdout

    @cached_property
    def places(self) -> list[tuple[str, int] | None]:
        """For each record, the file and line of the first frame that has them."""
        return [self._place(record) for record in self.records]

    def _place(self, record: Path) -> tuple[str, int] | None:
        stacks = json.loads(self.symbolicated(record, "--format", "json"))["stacktraces"]
        blamed = next(stack for stack in stacks if stack.get("is_requesting"))
        frames = (frame for frame in blamed["frames"] if frame.get("lineno"))
        return next(((Path(frame["abs_path"]).name, frame["lineno"]) for frame in frames), None)


class Guards:
    """Sources are paths under tests/fixtures, or absolute."""

    def __init__(self, sdk: Sdk, faultline: Callable[..., Result], folder: Path):
        self.sdk, self.faultline, self.folder = sdk, faultline, folder

    def program(
        self,
        *sources: str | Path,
        name: str | None = None,
        guarded: bool = True,
        sanitized: bool = False,
        flags: Sequence[str] = (),
        link_flags: Sequence[object] = (),
    ) -> Program:
        """Linked statically. Only a sanitized one reaches the guards' hidden names."""
        if guarded:
            link = "guard-internal" if sanitized else "guard-static"
            link_flags = (*link_flags, KEEP_GUARDS, sdk_library(link, sanitized=sanitized))
        return self.sdk.program(
            *sources,
            name=name,
            link="static" if guarded else None,
            sanitized=sanitized,
            flags=("-O0", "-std=gnu11", *flags),
            link_flags=link_flags,
        )

    def mistakes(self, guarded: bool = True, sanitized: bool = False) -> Program:
        """The app in examples/guards."""
        sources = sorted(EXAMPLES.glob("*.m"))
        return self.program(*sources, name="Mistakes", guarded=guarded, sanitized=sanitized)

    def run(
        self, program: Program, *arguments: object, status: int | None = 0, **env: object
    ) -> Run:
        """Runs it with a new folder for records. FAULTLINE_GUARDS="none" switches all off."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        env = {"XDG_STATE_HOME": folder, "CRASH_ON_ABORT": "YES"} | env
        result = program(*arguments, status=status, env=env)
        return Run(result.status, result.stdout, result.stderr, folder, program, self.faultline)
