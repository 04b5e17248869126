"""Predicates for a state that native code can't read."""

import contextlib
import ctypes
from collections.abc import Callable

from outplay.game import AnyGame, has_method
from outplay.rules.predicates.base import Facts
from outplay.rules.predicates.deriving import derive
from outplay.rules.predicates.hook import BitSets, Interned
from outplay.rules.predicates.shapes import Derived
from outplay.rules.sampling import sample_widely


class PythonFacts(Facts):
    """The game's own predicates, or else derived ones, as a `mask` of a Python object."""

    def __init__(self, game: AnyGame, function: int = 0) -> None:
        self.function, self.own = function, has_method(game, "predicates")
        sample = sample_widely(game)
        self.mask: Callable[[AnyGame], int]
        self._name: Callable[[int], str]
        if self.own:
            games = [step.game for step in sample.steps]
            hook = BitSets.of(games) or Interned(games)
            self.words, self.mask = hook.words, hook.mask
            self.interned = hook if isinstance(hook, Interned) else None
            self._name = lambda index: hook.name(index, game)
        else:
            derived = derive(sample, type(game))
            self.words, self._name = derived.words, derived.name
            self.mask = lambda position: derived.root.mask(position, 0)

    def name(self, index: int) -> str:
        return self._name(index)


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
