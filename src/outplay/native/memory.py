"""Blocks of raw memory for native code."""

import contextlib
import ctypes
import mmap

from outplay.errors import OptionError
from outplay.support.systems import system

_HUGE_PAGE = 2 << 20


class Block:
    """Zeroed, page-aligned memory that takes up room only where it has been written."""

    def __init__(self, size: int, *, huge_pages: bool = False) -> None:
        self.size = size
        slack = _HUGE_PAGE if huge_pages and size >= _HUGE_PAGE else 0
        try:
            self._map = system.private_memory(max(size, 1) + slack)
        except (OSError, OverflowError) as error:
            raise OptionError(f"can't get {size >> 20:,} MB of memory; ask for less") from error
        start = ctypes.addressof(ctypes.c_char.from_buffer(self._map))
        skipped = -start % slack if slack else 0
        self.address = start + skipped
        self.bytes = memoryview(self._map)[skipped : skipped + size]
        if slack:
            with contextlib.suppress(AttributeError, OSError):
                self._map.madvise(mmap.MADV_HUGEPAGE)

    @property
    def integers(self) -> "memoryview[int]":
        return self.bytes.cast("q")

    @property
    def floats(self) -> "memoryview[float]":
        return self.bytes.cast("d")
