"""Where a game has got to, kept in memory that outlasts the process which plays it."""

import math
import mmap
import struct
from typing import NamedTuple

from outplay.support.activity import State
from outplay.support.systems import system

RULES = -1
SEARCH = -2
"""A built-in search, which can hang only if the rules do."""

BYTES = 64 << 20  # address space; only what is written takes up memory
_STEP = struct.Struct("qqqdq")
_MOVES_END, _BEATS, _PAUSED = range(_STEP.size // 8, _STEP.size // 8 + 3)
_MOVES_START = _STEP.size + 3 * 8


class Step(NamedTuple):
    """One call of a player, or the calls of the rules between two moves."""

    serial: int
    game: int
    """Its place in the batch, or -1 before the first."""
    seat: int
    """Or `RULES` or `SEARCH`, when no player is to blame."""
    allowed_seconds: float
    on_the_clock: int
    """Whether it is the game's clock that allows so much."""


class Trace:
    """The referee writes it at every move, and a watcher reads it."""

    def __init__(self, memory: mmap.mmap | None = None) -> None:
        """`memory`, of `BYTES`, may be shared with another process."""
        self.game = -1
        self._in_built_in = False
        self._state = State()
        self._memory = system.private_memory(BYTES) if memory is None else memory
        self._words = memoryview(self._memory).cast("q")
        self._serial = 0
        self._names: list[str] = []
        self._recorded = 0

    def enter(
        self,
        seat: int,
        allowed_seconds: float,
        on_the_clock: bool = False,
        *,
        built_in: bool = False,
    ) -> None:
        """With `built_in`, the step may take any time, as long as the rules keep answering."""
        self._serial += 1
        self._in_built_in = built_in
        self.notice(self._state)
        # Not `pack_into`, which clears the bytes first, in full view of the watcher.
        step = self._serial, self.game, seat, allowed_seconds, on_the_clock
        self._memory[: _STEP.size] = _STEP.pack(*step)

    def rest(self) -> None:
        self.enter(RULES, math.inf)

    def record(self, names: list[str]) -> None:
        """Keep these moves. Of a list given before, only those added since are copied."""
        if names is not self._names:
            self._names, self._recorded, self._words[_MOVES_END] = names, 0, 0
        start = _MOVES_START + self._words[_MOVES_END]
        text = "\0".join([*names[self._recorded :], ""]).encode(errors="replace")
        if start + len(text) <= BYTES:
            self._memory[start : start + len(text)] = text
            self._words[_MOVES_END] += len(text)
        self._recorded = len(names)

    def beat(self) -> None:
        """Give Outplay's own work its whole allowance again."""
        self._words[_BEATS] += self._is_own_work()

    def notice(self, state: State) -> None:
        self._state = state
        self._words[_PAUSED] = self._is_own_work() and not state.awaits_rules

    def _is_own_work(self) -> bool:
        return self._in_built_in or self._state.is_compiling

    @property
    def paused(self) -> bool:
        return bool(self._words[_PAUSED])

    @property
    def beats(self) -> int:
        return self._words[_BEATS]

    @property
    def step(self) -> Step:
        return Step(*_STEP.unpack_from(self._memory))

    @property
    def moves(self) -> list[str]:
        text = self._memory[_MOVES_START : _MOVES_START + self._words[_MOVES_END]]
        return text.decode().split("\0")[:-1]
