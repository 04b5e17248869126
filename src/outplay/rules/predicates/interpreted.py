"""Derived predicates for a state that native code can't read."""

import contextlib
import ctypes
from collections.abc import Callable

from outplay.game import AnyGame
from outplay.rules.predicates.base import Facts
from outplay.rules.predicates.shapes import Derived


class InterpretedFacts(Facts):
    own = False

    def __init__(self, derived: Derived, game_at: Callable[[int], AnyGame]) -> None:
        self._derived, self._game_at, self.words = derived, game_at, derived.words
        self._callback = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 4)(self._write)
        self.function = ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def name(self, index: int) -> str:
        return self._derived.name(index)

    def _write(self, context: int, state: int, out: int) -> int:
        mask = 0
        with contextlib.suppress(Exception):  # predicates only guide a search
            mask = self._derived.root.mask(self._game_at(state), 0)
        ctypes.memmove(out, mask.to_bytes(8 * self.words, "little"), 8 * self.words)
        return 0
