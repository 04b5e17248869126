"""Comparing freshly compiled rules with CPython along the sample games."""

from __future__ import annotations

import functools
import random
from collections.abc import Callable, Sequence

from outplay.compiler.analysis.forms import DoesNotFit, to_bytes
from outplay.compiler.compiled import CompiledRules
from outplay.compiler.prelude.fingerprints import fingerprint
from outplay.compiler.problems import Unsupported
from outplay.game import CHANCE, AnyGame, Estimate
from outplay.limits import MAX_MOVES, MAX_PLAYERS, MAX_PREDICATES
from outplay.native.memory import Block
from outplay.rules import checked
from outplay.rules.context import Context
from outplay.rules.freezing import freeze
from outplay.rules.sampling import Step
from outplay.rules.table import OVER, Selection

_HOOKS_EVERY = 5
_PROBING_PLIES = 3_000


class Verifier:
    """Raises `Fault` where native code stops, and `Unsupported` where it disagrees."""

    def __init__(self, rules: CompiledRules, estimate: Estimate | None) -> None:
        self._rules, self._table, self._estimate = rules, rules.table, estimate
        self._context = Context()
        self._state = Block(rules.table.state_size)
        self._moves = Block(8 * MAX_MOVES)
        self._words = Block(8 * MAX_PREDICATES)
        self._floats = Block(8 * max(MAX_MOVES, MAX_PLAYERS))

    def _call(self, function: int, *arguments: int) -> int:
        return self._context.call(function, self._state.address, *arguments)

    def _start(self, game: AnyGame) -> None:
        self._context.fields.trail_length = 0
        self._rules.write_state(game, self._state.address)

    def _play(self, code: int) -> int:
        fields = self._context.fields
        self._context.trail[fields.trail_length] = code
        fields.trail_length += 1
        return self._call(self._table.play, code)

    def follow(self, line: Sequence[Step]) -> None:
        """Play one sample game, which starts from the root."""
        self._start(line[0].game)
        turn = self._call(self._table.turn)
        for ply, step in enumerate(line):
            _expect("is_over() or player", turn == step.turn)
            if ply % _HOOKS_EVERY == 0 or turn == OVER:
                self._compare_predicates(step.game)
            if turn == OVER:
                payoffs = functools.partial(checked.payoffs, step.game)
                self._compare_floats("payoff()", payoffs, self._table.payoffs)
                return
            count = self._call(self._table.moves, self._moves.address)
            codes = self._moves.integers[:count].tolist()
            wanted = [self._rules.move_code(move) for move in step.moves]
            _expect("legal_moves()", sorted(codes) == sorted(wanted))
            _expect("play()", self._has_state_of(step.game))
            if ply % _HOOKS_EVERY == 0:
                self._compare_hooks(step, wanted)
            if step is line[-1] or step.played is None:
                return
            turn = self._play(wanted[step.played])

    def _has_state_of(self, game: AnyGame) -> bool:
        interface = self._rules.interface
        try:
            expected = to_bytes(interface.state, game, interface.state_size)
        except DoesNotFit:
            return False
        actual, read = bytes(self._state.bytes), self._rules.read_fields
        # Equal sets can differ in bytes, where two members have one hash code.
        return actual == expected or freeze(read(actual)) == freeze(read(expected))

    def _compare_hooks(self, step: Step, codes: list[int]) -> None:
        game, table = step.game, self._table
        self._compare_floats(
            "estimate()", lambda: [checked.estimate(game, 0, self._estimate)], table.estimate, 0
        )
        if step.turn == CHANCE:
            weight = lambda: [checked.chance_weight(game, step.moves[0])]  # noqa: E731
            self._compare_floats("chance_weight()", weight, table.chance_weight, codes[0])
        else:
            self._compare_floats("the bounds", lambda: list(checked.bounds(game)), table.bounds)

    def _compare_predicates(self, game: AnyGame) -> None:
        if (hook := self._rules.interface.hook) is None:
            return
        try:
            if hook.sets:
                expected = hook.sets.mask(game)
            else:
                prints = set(map(fingerprint, checked.predicates(game)))
        except Exception:
            return  # reported, with its moves, if a search ever gets there
        count = self._call(self._rules.hook_function, self._words.address)
        if hook.sets:
            actual = int.from_bytes(self._words.bytes[: 8 * hook.sets.words], "little")
            _expect("predicates()", actual == expected)
        else:
            _expect("predicates()", set(self._words.bytes.cast("Q")[:count]) == prints)

    def _compare_floats(
        self, what: str, ask: Callable[[], list[float]], function: int, *arguments: int
    ) -> None:
        try:
            expected = ask()
        except Exception:
            return  # reported, with its moves, if a search ever gets there
        self._call(function, *arguments, self._floats.address)
        _expect(what, self._floats.floats[: len(expected)].tolist() == expected)

    def probe(self, root: AnyGame) -> None:
        """Play more games natively, so that a wrong guess shows now and not in a timed search."""
        chooser, table, turn = random.Random(0), self._table, OVER
        moves = self._moves.integers
        for ply in range(_PROBING_PLIES):
            if turn == OVER:
                self._start(root)
                if (turn := self._call(table.turn)) == OVER:
                    return
            if ply % _HOOKS_EVERY == 0 and turn != CHANCE:
                self._call(table.key)
                self._call(
                    table.ranked_moves,
                    Selection.WORTH_SEARCHING,
                    self._moves.address,
                    self._floats.address,
                )
            turn = self._play(
                moves[chooser.randrange(self._call(table.moves, self._moves.address))]
            )


def _expect(what: str, agrees: bool) -> None:
    if not agrees:
        raise Unsupported(
            f"{what}, whose compiled result differs from CPython's in a sample game,",
            "if it depends on the order of a set, sort the set first",
        )
