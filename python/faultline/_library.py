"""The declarations of faultline.h, and the passing of text and errors."""

import os
from ctypes import (
    CDLL,
    POINTER,
    Structure,
    c_bool,
    c_char,
    c_char_p,
    c_int,
    c_size_t,
    c_uint,
    c_uint32,
    c_uint64,
    c_void_p,
    string_at,
)
from pathlib import Path

PathLike = str | os.PathLike[str]


class Error(Exception):
    """A report or debug file cannot be used. The message gives the file and the cause."""


class CError(Structure):
    _fields_ = (("message", c_char * 1024),)

    def exception(self) -> Error:
        return Error(os.fsdecode(self.message))


class CText(Structure):
    _fields_ = (("data", c_void_p), ("length", c_size_t))

    def __str__(self) -> str:
        return string_at(self.data, self.length).decode(errors="replace")


class CLocation(Structure):
    _fields_ = (
        ("symbol", CText),
        ("path", CText),
        ("function_offset", c_uint64),
        ("line", c_uint32),
    )


_ERROR = POINTER(CError)
# Each function's result, then its parameters.
_PROTOTYPES = {
    "version": (c_char_p,),
    "symbolicator_create": (c_void_p,),
    "symbolicator_destroy": (None, c_void_p),
    "symbolicator_add_path": (c_bool, c_void_p, c_char_p, _ERROR),
    "symbolicator_add_default_paths": (c_bool, c_void_p, c_char_p, _ERROR),
    "symbolicator_set_source_root": (c_bool, c_void_p, c_char_p, _ERROR),
    "symbolicate": (c_void_p, c_void_p, c_char_p, c_size_t, c_int, _ERROR),
    "result_destroy": (None, c_void_p),
    "result_output": (CText, c_void_p),
    "result_warnings": (CText, c_void_p),
    "result_lacks_symbols": (c_bool, c_void_p),
    "symbols_open": (c_void_p, c_char_p, c_char_p, _ERROR),
    "symbols_close": (None, c_void_p),
    "symbols_link_address": (c_uint64, c_void_p),
    "symbols_lookup": (c_size_t, c_void_p, c_uint64, POINTER(CLocation), c_size_t),
    "index_write": (c_bool, c_char_p, c_char_p, c_char_p, c_uint, _ERROR),
    "demangle": (c_size_t, c_char_p, c_size_t, c_char_p, c_size_t),
}

# The wheel gives it this name on macOS too.
library = CDLL(str(Path(__file__).with_name("libfaultline.so")))
for _name, (_result, *_parameters) in _PROTOTYPES.items():
    _function = getattr(library, f"faultline_{_name}")
    _function.restype, _function.argtypes = _result, _parameters


def c_string(text: PathLike | None) -> bytes | None:
    if text is None:
        return None
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} holds a NUL, where C would cut it short")
    return encoded


def version() -> str:
    return str(library.faultline_version().decode())
