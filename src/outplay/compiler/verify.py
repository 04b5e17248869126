"""Comparing freshly compiled rules with CPython along the sample games."""

from __future__ import annotations

import functools
import random
import time
from collections.abc import Callable, Sequence

from outplay.compiler.analysis.forms import DoesNotFit, to_bytes
from outplay.compiler.compiled import CompiledRules
from outplay.compiler.prelude.fingerprints import fingerprint
from outplay.compiler.problems import Place, Unsupported
from outplay.game import (
    CHANCE,
    EXPERT_HOOKS,
    AnyGame,
    Estimate,
    has_method,
    luck_of,
    unwrapped,
    with_luck,
)
from outplay.introspect.copying import copy_game
from outplay.introspect.digests import freeze
from outplay.limits import MAX_MOVES, MAX_PLAYERS, MAX_PREDICATES
from outplay.native.memory import Block
from outplay.rules import checked
from outplay.rules.context import Context
from outplay.rules.sampling import Step
from outplay.rules.table import OVER, Feature, Selection
from outplay.support import activity

_HOOKS_EVERY = 5
_PROBING_PLIES, _PROBING_SECONDS = 3_000, 0.5
_HOOKS = ("estimate", "predicates", "observation", *EXPERT_HOOKS)


class Verifier:
    """Raises `Fault` where native code stops, and `Unsupported` where it disagrees."""

    def __init__(
        self, rules: CompiledRules, estimate: Estimate | None, compares_states: bool
    ) -> None:
        self._compares_states = compares_states and not rules.interface.is_shuffled
        self._rules, self._table, self._estimate = rules, rules.table, estimate
        self._uncompiled = rules.program.assumptions.hook_problems
        self._followed: Sequence[Step] = ()
        self.root: AnyGame = None
        """Where the trail starts."""
        self._context = Context()
        self._state = Block(rules.table.state_size)
        self._moves = Block(8 * MAX_MOVES)
        self._words = Block(8 * MAX_PREDICATES)
        self._floats = Block(8 * max(MAX_MOVES, MAX_PLAYERS))

    def _call(self, function: int, *arguments: int) -> int:
        return self._context.call(function, self._state.address, *arguments)

    def _start(self, game: AnyGame) -> None:
        self.root, draws = game, self._context.draws
        self._context.fields.trail_length = draws.redealt_for = 0
        draws.luck = draws.first_luck = luck_of(game) or 0
        self._rules.write_state(game, self._state.address)

    def _play(self, code: int) -> int:
        fields = self._context.fields
        self._context.trail[fields.trail_length] = code
        fields.trail_length += 1
        return self._call(self._table.play, code)

    @activity.awaiting_rules()
    def follow(self, line: Sequence[Step]) -> None:
        """Play one sample game."""
        if self._table.redeal:
            for ply in range(0, len(line), _HOOKS_EVERY):
                self._compare_secrets(line[ply].game, ply // _HOOKS_EVERY % self._table.seats)
        self._start(line[0].game)
        self._followed = line
        turn = self._call(self._table.turn)
        for ply, step in enumerate(line):
            activity.beat()
            _expect("is_over() or player", turn == step.turn)
            if ply % _HOOKS_EVERY == 0 or turn == OVER:
                self._compare_predicates(step.game)
            if turn == OVER:
                payoffs = functools.partial(checked.payoffs, step.game)
                self._compare_floats("payoff", payoffs, self._table.payoffs)
                return
            count = self._call(self._table.moves, self._moves.address)
            codes = self._moves.integers[:count].tolist()
            wanted = [self._rules.move_code(move) for move in step.moves]
            _expect("legal_moves", sorted(codes) == sorted(wanted))
            _expect("play", not self._compares_states or self._has_state_of(step.game))
            if ply % _HOOKS_EVERY == 0:
                self._compare_hooks(step, wanted)
            if step is line[-1] or step.played is None:
                return
            turn = self._play(wanted[step.played])

    def sampled_steps(self) -> list[Step]:
        """The last few before a fault in a sample game, which CPython is known to get through."""
        end = self._context.fields.trail_length + 1
        is_passed = end < len(self._followed)
        return list(self._followed[max(end - 4, 0) : end]) if is_passed else []

    def _has_state_of(self, game: AnyGame) -> bool:
        interface = self._rules.interface
        try:
            expected = to_bytes(interface.state, game, interface.state_size, trusts_tables=True)
        except DoesNotFit:
            return False
        actual, read = bytes(self._state.bytes), self._rules.read_fields
        # Equal sets can differ in bytes, where two members have one hash code.
        return actual.startswith(expected) or freeze(read(actual)) == freeze(read(expected))

    def _compare_secrets(self, game: AnyGame, seat: int) -> None:
        self._start(game)
        self._followed = ()
        try:
            seen = self._table.observation and game.observation(seat)
            (expected := copy_game(game)).redeal(seat)
        except Exception:
            return  # reported, with its moves, if a search ever gets there
        if self._table.observation and "observation" not in self._uncompiled:
            try:
                key = fingerprint(seen)
            except Unsupported as problem:
                problem.place, problem.hook = _place_of(game, "observation"), "observation"
                raise
            _expect("observation", self._call(self._table.observation, seat) % 2**64 == key)
        self._context.draws.redealt_for = seat + 1
        self._call(self._table.redeal, seat)
        _expect("redeal", not self._compares_states or self._has_state_of(expected))

    def _compare_hooks(self, step: Step, codes: list[int]) -> None:
        game, table = step.game, self._table
        if "estimate" not in self._uncompiled:
            estimate = lambda: [checked.estimate(game, 0, self._estimate)]  # noqa: E731
            self._compare_floats("estimate", estimate, table.estimate, 0)
        if step.turn == CHANCE:
            weight = lambda: [checked.chance_weight(game, step.moves[0])]  # noqa: E731
            self._compare_floats("chance_weight", weight, table.chance_weight, codes[0])
            return
        bounds = functools.cache(lambda: list(checked.bounds(game)))
        margins = slice(1 if self._rules.interface.has_ceiling else 2)
        for hook, part in (("margin_bounds", margins), ("soonest_result", slice(2, 4))):
            if has_method(game, hook) and hook not in self._uncompiled:
                self._compare_floats(hook, bounds, table.bounds, part=part)

    def _compare_predicates(self, game: AnyGame) -> None:
        if (hook := self._rules.interface.predicates) is None:
            return
        try:
            if hook.sets:
                expected = hook.sets.mask(game)
            else:
                prints = set(map(fingerprint, checked.predicates(game)))
        except Unsupported as problem:
            problem.place, problem.hook = _place_of(game, "predicates"), "predicates"
            raise
        except Exception:
            return  # reported, with its moves, if a search ever gets there
        count = self._call(self._rules.hook_function, self._words.address)
        if hook.sets:
            actual = int.from_bytes(self._words.bytes[: 8 * hook.sets.words], "little")
            _expect("predicates", actual == expected)
        else:
            _expect("predicates", set(self._words.bytes.cast("Q")[:count]) == prints)

    def _compare_floats(
        self,
        member: str,
        ask: Callable[[], list[float]],
        function: int,
        *arguments: int,
        part: slice = slice(None),
    ) -> None:
        try:
            expected = ask()
        except Exception:
            return  # reported, with its moves, if a search ever gets there
        self._call(function, *arguments, self._floats.address)
        _expect(member, self._floats.floats[: len(expected)].tolist()[part] == expected[part])

    def probe(self, root: AnyGame) -> None:
        """Play more games natively, so that a wrong guess shows now and not in a timed search."""
        chooser, table, turn = random.Random(0), self._table, OVER
        moves, end = self._moves.integers, time.thread_time() + _PROBING_SECONDS
        selections = [Selection.WORTH_SEARCHING]
        selections += [] if "tactical_moves" in self._uncompiled else [Selection.TACTICAL]
        self._followed, root = (), copy_game(root) if table.features & Feature.DRAWS else root
        for ply in range(_PROBING_PLIES):
            if turn == OVER:
                self._start(with_luck(root, ply << 40))
                if table.redeal:
                    self._context.draws.redealt_for = ply % table.seats + 1
                    self._call(table.redeal, ply % table.seats)
                if (turn := self._call(table.turn)) == OVER:
                    return
            if ply % _HOOKS_EVERY == 0 and turn != CHANCE:
                if time.thread_time() > end:
                    return
                self._call(table.key)
                for which in selections:
                    self._call(table.ranked_moves, which, self._moves.address, self._floats.address)
            turn = self._play(
                moves[chooser.randrange(self._call(table.moves, self._moves.address))]
            )


def _place_of(game: AnyGame, method: str) -> Place | None:
    code = getattr(getattr(unwrapped(game), method), "__code__", None)
    return code and Place(code.co_filename, code.co_firstlineno)


def _expect(member: str, agrees: bool) -> None:
    if not agrees:
        raise Unsupported(
            f"{member}{'()' * member.isidentifier()}, whose compiled result differs from "
            "CPython's in a sample game,",
            "please report it",
            hook=member if member in _HOOKS else "",
        )
