"""The life of an object of the C library."""

import weakref
from collections.abc import Callable
from ctypes import c_void_p
from typing import TypeVar

_Self = TypeVar("_Self", bound="Closable")


class Handle:
    """Destroyed with its last reference, so never under a call on another thread."""

    def __init__(self, address: int, destroy: Callable[[int], None]) -> None:
        self._as_parameter_ = c_void_p(address)
        # At exit, a daemon thread may still be using it.
        weakref.finalize(self, destroy, address).atexit = False


class Closable:
    def __init__(self, handle: Handle) -> None:
        self._handle: Handle | None = handle

    def _open_handle(self) -> Handle:
        handle = self._handle
        if handle is None:
            raise ValueError(f"this {type(self).__name__} is closed")
        return handle

    def close(self) -> None:
        """Releases the debug files, once the calls that are under way have ended."""
        self._handle = None

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
