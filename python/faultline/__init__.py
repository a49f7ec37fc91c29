"""Crash reports and addresses to functions, files and lines, through libfaultline."""

from faultline._library import Error, version
from faultline._names import demangle
from faultline._reports import Format, Result, Symbolicator, symbolicate
from faultline._symbols import Location, Symbols, write_index

__version__ = version()

__all__ = [
    "Error",
    "Format",
    "Location",
    "Result",
    "Symbolicator",
    "Symbols",
    "demangle",
    "symbolicate",
    "write_index",
]
