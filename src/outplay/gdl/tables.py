"""The table of functions for a rule sheet: the native machine's, or else the bridge."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

from outplay.game import AnyGame, Estimate
from outplay.gdl import machine
from outplay.gdl.fast import NativeReasoner
from outplay.gdl.rulebook import Rulebook
from outplay.rules.bridge.callbacks import Bridge
from outplay.rules.predicates.base import UNUSED, Facts
from outplay.rules.sampling import Sample
from outplay.rules.table import OVER, Feature, Misfit, Rules, Table


def table_for(game: AnyGame, estimate: Estimate | None, compile: bool) -> Rules:
    """The same object, until several roles are first seen to choose at once."""
    book = game._book
    with book.lock:
        key = estimate, compile, book.simultaneous
        if key not in book.tables:
            if isinstance(book.reasoner, NativeReasoner) and compile and estimate is None:
                book.tables[key] = _NativeRules(book, book.reasoner)
            else:
                why = book.slow_reason or "compiling was switched off, or the estimate is Python"
                book.tables[key] = _SlowRules(game, estimate, why)
        rules: Rules = book.tables[key]
        return rules


def _features(book: Rulebook) -> Feature:
    return Feature.POINTS | (Feature.SIMULTANEOUS if book.simultaneous else Feature(0))


def _require_foreseen(book: Rulebook, table: Table) -> None:
    if book.simultaneous and not table.features & Feature.SIMULTANEOUS:
        raise Misfit


class _Fluents(Facts):
    own = True

    def __init__(self, reasoner: NativeReasoner) -> None:
        self.words, self.function = reasoner.machine.words, machine.KERNEL[machine.facts]
        self._names = reasoner.blueprint.fluents

    def name(self, index: int) -> str:
        return self._names[index] if index < len(self._names) else UNUSED


class _NativeRules(Rules):
    compiled, slow_reason = True, None

    def __init__(self, book: Rulebook, reasoner: NativeReasoner) -> None:
        self._book, self._reasoner = book, reasoner
        self.has_chance = book.dice is not None
        self.bytes_per_state = 8 * reasoner.machine.state_words
        numbers = (machine.goal_number(value) for _, value in reasoner.blueprint.goals)
        goals = [number for number in numbers if number is not None] or [-math.inf, math.inf]
        goals += [0] if self.has_chance else []
        functions = {entry.__name__: machine.KERNEL[entry] for entry in machine.TABLE}
        details = self.bytes_per_state, len(book.roles), _features(book), min(goals), max(goals)
        self.table = Table(*details, **functions)
        self._facts = self._make_facts()

    def _make_facts(self) -> Facts:
        return _Fluents(self._reasoner)

    def write_state(self, game: AnyGame, address: int) -> None:
        if not game.is_over():
            game._require_moves()
        state = self._reasoner.write(address, game._state, game._joint)
        state.turn, state.unseen = OVER if game.is_over() else game.player, game._unseen

    def move_value(self, code: int) -> str:
        return self._reasoner.names[code]

    def move_code(self, move: Any) -> int:
        return self._reasoner.codes[move]

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        yield
        self._book.simultaneous |= self._reasoner.machine.met_simultaneous
        _require_foreseen(self._book, self.table)


class _SlowRules(Bridge):
    def __init__(self, game: AnyGame, estimate: Estimate | None, why: str) -> None:
        super().__init__(game, estimate, Sample([], {}), why)
        self._book = game._book
        self.has_chance = self._book.dice is not None
        self.table.features |= _features(self._book)

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        with super().in_use():
            yield
        _require_foreseen(self._book, self.table)
