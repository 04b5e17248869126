"""Compiling one game, and compiling it again with wider assumptions when a fault calls for it."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterable
from typing import Any

from outplay.compiler.compiled import CompiledRules, Program
from outplay.compiler.problems import Assumptions, Trap, TrapSite, Unsupported
from outplay.compiler.translate import translate
from outplay.compiler.verify import Verifier
from outplay.game import AnyGame, Estimate, has_method, player_count
from outplay.native import jit
from outplay.rules.context import Fault
from outplay.rules.objects import attributes, bit_lengths
from outplay.rules.replay import replay
from outplay.rules.sampling import Sample, Step
from outplay.rules.table import Misfit, features_of

_MOST_ATTEMPTS = 24
_WIDEST_WORD = 1024
_MOST_ROOM = 64


class Builder:
    def __init__(
        self,
        sample: Sample,
        estimate: Estimate | None,
        lasting: Iterable[Any],
        assumptions: Assumptions | None,
    ) -> None:
        self._sample = sample
        self._estimate = estimate
        self._lasting = list(lasting)
        self._steps = sample.steps
        self._attempts = 0
        widest = max(
            bit_lengths([attributes(s.game) for s in (self._steps[0], *self._steps[-1:])]),
            default=0,
        )
        self._assumptions = assumptions or Assumptions(
            word_bits=min(max(widest + 63 & -64, 64), _WIDEST_WORD)
        )

    def add(self, steps: Iterable[Step]) -> None:
        """More positions that the rules must have room for."""
        self._steps += steps

    def build(self) -> CompiledRules:
        """Raises `Unsupported`, unless only the game's `predicates()` is at fault."""
        before = self._assumptions
        try:
            return self._build()
        except Unsupported as problem:
            if before.hook_problem or not has_method(self._steps[0].game, "predicates"):
                raise
            self._assumptions = dataclasses.replace(before, hook_problem=str(problem))
            self._attempts = 0
        return self._build()

    def _build(self) -> CompiledRules:
        root = self._steps[0].game
        while True:
            rules = self._compile(root)
            verifier = Verifier(rules, self._estimate)
            try:
                for line in filter(None, self._sample.lines):
                    verifier.follow(line)
                verifier.probe(root)
            except Fault as fault:
                try:
                    steps = replay(
                        root, [rules.move_value(code) for code in fault.trail], self._estimate
                    )
                except Exception:
                    return rules  # the user's own error, which is for a search to meet and report
                self.learn(rules, fault.code, steps)
            except Misfit:
                raise Unsupported("a state or move that fits no fixed layout") from None
            else:
                return rules

    def _compile(self, root: AnyGame) -> CompiledRules:
        self._attempts += 1
        if self._attempts > _MOST_ATTEMPTS:
            raise Unsupported("a state that keeps taking new shapes")
        games = [step.game for step in self._steps]
        moves = [move for step in self._steps for move in step.moves]
        features = features_of(root, self._estimate is not None)
        details = self._assumptions, player_count(root), features, self._sample.has_chance
        try:
            ir, interface = translate(
                games, moves, self._estimate, self._lasting, self._assumptions
            )
            return CompiledRules(Program(jit.cached_object(ir), interface, *details), root)
        except Unsupported:
            raise
        except Exception as error:
            # A fault of the compiler's own should cost the user speed, not the answer.
            if os.environ.get("OUTPLAY_DEBUG"):
                raise
            raise Unsupported(
                f"something that trips the compiler ({type(error).__name__})",
                "please report it, with the traceback that OUTPLAY_DEBUG=1 gives",
            ) from error

    def learn(self, rules: CompiledRules, code: int, steps: list[Step]) -> None:
        """Widen what made native code stop at the last of `steps`, which CPython got through."""
        if not all(rules.holds(step.game, step.moves) for step in steps):
            self.add(steps)
            return
        try:
            self._assumptions = _relaxed(self._assumptions, rules.interface.traps[code])
        except Unsupported as problem:
            if code < rules.interface.first_hook_trap:
                raise
            self._assumptions = dataclasses.replace(self._assumptions, hook_problem=str(problem))


def _relaxed(old: Assumptions, site: TrapSite) -> Assumptions:
    if site.trap is Trap.RANGE and site not in old.relaxed:
        return dataclasses.replace(old, relaxed=old.relaxed | {site})
    if site.trap is Trap.WIDTH and old.word_bits < _WIDEST_WORD:
        return dataclasses.replace(old, word_bits=2 * old.word_bits)
    if site.trap is Trap.CAPACITY and old.room < _MOST_ROOM:
        return dataclasses.replace(old, room=2 * old.room)
    raise Unsupported(site.construct, site.advice, site.place)
