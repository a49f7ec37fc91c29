"""Whole reports."""

import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from faultline._handle import Closable, Handle
from faultline._library import CError, Error, PathLike, c_string, library

Format = Literal["text", "json", "explained"]
Report = bytes | bytearray | memoryview | str | os.PathLike[str]

_FORMAT_NUMBERS = {"text": 0, "json": 1, "explained": 2}


@dataclass(frozen=True, slots=True)
class Result:
    output: str
    warnings: tuple[str, ...]
    lacks_symbols: bool
    """Whether `faultline symbolicate --strict` would fail."""

    def json(self) -> list[dict[str, Any]]:
        """For the "json" format: Symbolicator's response to each report in the input."""
        return [json.loads(line) for line in self.output.split("\n") if line]


class Symbolicator(Closable):
    """Finds debug files by id, and keeps them open between reports. Threads may share one.

    It searches `symbols`, which are what the command's `-s` takes. With `default_paths` or `store`
    it also searches the store, Xcode's folders and the system's debug files.
    """

    def __init__(
        self,
        symbols: PathLike | Iterable[PathLike] = (),
        *,
        default_paths: bool = False,
        store: PathLike | None = None,
        source_root: PathLike | None = None,
    ) -> None:
        address = library.faultline_symbolicator_create()
        if not address:
            raise MemoryError
        super().__init__(Handle(address, library.faultline_symbolicator_destroy))
        for path in [symbols] if isinstance(symbols, str | os.PathLike) else symbols:
            self.add_path(path)
        if default_paths or store is not None:
            self._configure(library.faultline_symbolicator_add_default_paths, store)
        if source_root is not None:
            self._configure(library.faultline_symbolicator_set_source_root, source_root)

    def _configure(self, function: Callable[..., bool], path: PathLike | None) -> None:
        error = CError()
        if not function(self._open_handle(), c_string(path), error):
            raise error.exception()

    def add_path(self, path: PathLike) -> None:
        self._configure(library.faultline_symbolicator_add_path, path)

    def symbolicate(self, report: Report, format: Format = "text") -> Result:
        """`report` is a report's bytes or text, or the `Path` of its file."""
        if format not in _FORMAT_NUMBERS:
            raise ValueError(f"the format is {format!r}, not one of {list(_FORMAT_NUMBERS)}")
        contents, error = _contents(report), CError()
        address = library.faultline_symbolicate(
            self._open_handle(), contents, len(contents), _FORMAT_NUMBERS[format], error
        )
        if not address:
            raise _with_subject(error.exception(), report)
        result = Handle(address, library.faultline_result_destroy)
        warnings = str(library.faultline_result_warnings(result)).split("\n")
        return Result(
            output=str(library.faultline_result_output(result)),
            warnings=tuple(filter(None, warnings)),
            lacks_symbols=library.faultline_result_lacks_symbols(result),
        )


def _contents(report: Report) -> bytes:
    if isinstance(report, os.PathLike):
        return Path(report).read_bytes()
    if isinstance(report, str):
        return report.encode(errors="surrogateescape")
    return report if isinstance(report, bytes) else memoryview(report).tobytes()


def _with_subject(cause: Error, report: Report) -> Error:
    if isinstance(report, os.PathLike):
        return Error(f"{os.fspath(report)}: {cause}")
    if isinstance(report, str) and report and "\n" not in report:
        return Error(f"{cause}. A str is the report's text: give a file's name as a Path")
    return cause


def symbolicate(
    report: Report, symbols: PathLike | Iterable[PathLike] = (), format: Format = "text"
) -> Result:
    """One report, with these debug files alone. For many, keep a `Symbolicator`."""
    with Symbolicator(symbols) as symbolicator:
        return symbolicator.symbolicate(report, format)
