"""Addresses in one image."""

from dataclasses import dataclass

from faultline._handle import Closable, Handle
from faultline._library import CError, CLocation, PathLike, c_string, library
from faultline._names import demangle

_USUAL_DEPTH = 16


@dataclass(frozen=True, slots=True)
class Location:
    """One level of an inline chain."""

    symbol: str
    """As the linker has it."""
    path: str | None
    line: int | None
    function_offset: int
    """Where the outermost function starts, from the image's start."""

    @property
    def function(self) -> str:
        return demangle(self.symbol)


class Symbols(Closable):
    """A debug file, binary or index. `arch` chooses among several. Threads may share one."""

    def __init__(self, path: PathLike, arch: str | None = None) -> None:
        error = CError()
        address = library.faultline_symbols_open(c_string(path), c_string(arch), error)
        if not address:
            raise error.exception()
        super().__init__(Handle(address, library.faultline_symbols_close))

    @property
    def link_address(self) -> int:
        return int(library.faultline_symbols_link_address(self._open_handle()))

    def lookup(self, offset: int) -> list[Location]:
        """What lies at an address minus the image's load address, innermost first, or nothing."""
        if not 0 <= offset < 1 << 64:
            raise ValueError(f"the offset {offset} does not fit in 64 unsigned bits")
        handle = self._open_handle()
        room = _USUAL_DEPTH
        while True:
            levels = (CLocation * room)()
            depth = library.faultline_symbols_lookup(handle, offset, levels, room)
            if depth <= room:
                return [_location(level) for level in levels[:depth]]
            room = depth


def _location(level: CLocation) -> Location:
    path, line = str(level.path) or None, level.line or None
    return Location(str(level.symbol), path, line, level.function_offset)


def write_index(
    path: PathLike, output: PathLike, *, arch: str | None = None, threads: int = 0
) -> None:
    """Indexes a debug file, and replaces `output` atomically. 0 threads means all cores."""
    if threads < 0:
        raise ValueError(f"{threads} is not a number of threads")
    error = CError()
    paths = c_string(path), c_string(arch), c_string(output)
    if not library.faultline_index_write(*paths, threads, error):
        raise error.exception()
