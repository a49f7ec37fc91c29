"""Demangling."""

from ctypes import create_string_buffer

from faultline._library import library

_USUAL_ROOM = 1024


def demangle(name: str) -> str:
    """The readable form of a Swift, C++ or Rust name. Any other comes back unchanged."""
    mangled = name.encode(errors="surrogateescape")
    room = _USUAL_ROOM
    while True:
        output = create_string_buffer(room)
        length = library.faultline_demangle(mangled, len(mangled), output, room)
        if length < room:
            return output.raw[:length].decode(errors="surrogateescape")
        room = length + 1
