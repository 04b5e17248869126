"""One sheet, ready to play: its reasoner, and what random games show about it."""

import collections
import functools
import pickle
import random
import threading
import warnings
from collections.abc import Sequence
from typing import Any

from outplay.errors import SlowRulesWarning
from outplay.gdl.building import SlowRoute, blueprint_for, key_for
from outplay.gdl.fast import NativeReasoner
from outplay.gdl.machine import NO_ROLE
from outplay.gdl.reasoning import Reasoner
from outplay.gdl.sheet import Sheet, read_sheet
from outplay.gdl.slow import SlowReasoner
from outplay.native import cache
from outplay.rules.context import ARENA_BYTES

_SAMPLE_STEPS, _SLOW_SAMPLE_STEPS = 400, 6
_LONGEST_SAMPLE = 150
_MOST_BANKS = 8

_Trace = list[tuple[int, Any, list[str]]]
"""Each step's number in its game, state and joint move."""


class Rulebook:
    """Shared by every position of the game. With `ground=False` it is ready at once, but slow.

    It then uses clingo, or the prover if `top_down`. The role numbered `dice` moves at random.
    """

    def __init__(
        self, text: str, source: str, ground: bool, top_down: bool, dice: int | None
    ) -> None:
        self._arguments = text, source, ground, top_down, dice
        self.dice = dice
        self.sheet = sheet = read_sheet(text, source)
        self.roles = list(map(sheet.spelt, sheet.roles))
        self.reasoner, self.slow_reason = _reasoner_for(sheet, ground, top_down)
        self.simultaneous = False
        """Whether several roles have been seen to have a choice at once."""
        self.idle: list[str | None] = [None] * len(self.roles)
        """The move that each role makes while others play."""
        self.tables: dict[Any, Any] = {}
        self.lock = threading.RLock()
        key = key_for(sheet, f"habits, {self.slow_reason is None}, {dice}")
        if (data := cache.read(key)) is None:
            trace = self._sample(_SLOW_SAMPLE_STEPS if self.slow_reason else _SAMPLE_STEPS)
            period = _best_period(self.reasoner, trace, len(self.roles))
            cache.write(key, data := pickle.dumps((self.simultaneous, self.idle, period)))
        self.simultaneous, self.idle, period = pickle.loads(data)
        if isinstance(reasoner := self.reasoner, NativeReasoner):
            reasoner.set_period(period)
            reasoner.machine.dice = NO_ROLE if dice is None else dice
            for role, move in enumerate(self.idle):
                reasoner.machine.roles.at(role).idle_gate = reasoner.gate(role, move)

    def __reduce__(self) -> tuple[Any, ...]:
        return open_rulebook, self._arguments

    def __deepcopy__(self, memo: object) -> "Rulebook":
        return self

    def choosers(self, legal: Sequence[Sequence[str]]) -> int:
        return sum(len(moves) > 1 for role, moves in enumerate(legal) if role != self.dice)

    def _sample(self, steps: int) -> _Trace:
        chooser, state, number = random.Random(0), self.reasoner.initial, 0
        forced: list[collections.Counter[str]] = [collections.Counter() for _ in self.roles]
        trace: _Trace = []
        for _ in range(steps):
            terminal, legal = self.reasoner.prospects(state)
            if terminal or not all(legal) or number == _LONGEST_SAMPLE:
                state, number = self.reasoner.initial, 0
                continue
            self.simultaneous |= self.choosers(legal) > 1
            for counter, moves in zip(forced, legal, strict=True):
                counter.update(moves if len(moves) == 1 else ())
            trace.append((number, state, [chooser.choice(moves) for moves in legal]))
            state, number = self.reasoner.following(*trace[-1][1:]), number + 1
        self.idle = [max(counter, key=counter.__getitem__, default=None) for counter in forced]
        return trace


@functools.lru_cache(maxsize=16)
def open_rulebook(
    text: str, source: str, ground: bool = True, top_down: bool = False, dice: int | None = None
) -> Rulebook:
    return Rulebook(text, source, ground, top_down, dice)


def _reasoner_for(sheet: Sheet, ground: bool, top_down: bool) -> tuple[Reasoner, str | None]:
    if not ground:
        return SlowReasoner(sheet, top_down), "grounding was switched off"
    built = blueprint_for(sheet)
    if not isinstance(built, SlowRoute):
        reasoner = NativeReasoner(built)
        if _fits(reasoner):
            return reasoner, None
        built = SlowRoute(f"its circuit needs over {ARENA_BYTES >> 20} MB", top_down=False)
    message = (
        f"{sheet.source}: {built.why}. It is played state by state, thousands of times more slowly."
    )
    warnings.warn(message, SlowRulesWarning, stacklevel=2)
    return SlowReasoner(sheet, built.top_down), f"{sheet.source}: {built.why}"


def _fits(reasoner: NativeReasoner) -> bool:
    return 8 * reasoner.machine.space_words() <= ARENA_BYTES


def _best_period(reasoner: Reasoner, trace: _Trace, roles: int) -> int:
    """The number of banks with which the sample games take the least work."""
    if not isinstance(reasoner, NativeReasoner):
        return 1

    def work(period: int) -> float:
        reasoner.set_period(period)
        if not _fits(reasoner):
            return float("inf")
        for number, state, joint in trace:
            reasoner.following(state, joint, number)
        return reasoner.events

    return min(sorted(n for n in {1, 2, roles, 2 * roles} if n <= _MOST_BANKS), key=work)
