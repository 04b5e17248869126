"""Compiling one game, and compiling it again with wider assumptions when a fault calls for it."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from outplay.compiler import hooks
from outplay.compiler.budget import Budget
from outplay.compiler.compiled import CompiledRules, Program
from outplay.compiler.problems import RAISED, Assumptions, Trap, TrapSite, Unsupported, tripped
from outplay.compiler.translate import Translator
from outplay.compiler.verify import Verifier
from outplay.game import Estimate, player_count
from outplay.introspect.objects import attributes, bit_lengths
from outplay.introspect.survey import Survey
from outplay.limits import MAX_PLIES, MAX_STATE_BYTES
from outplay.native import jit
from outplay.rules.context import Fault
from outplay.rules.replay import replay
from outplay.rules.retracing import retrace
from outplay.rules.sampling import Sample, Step
from outplay.rules.table import Misfit

_MOST_ATTEMPTS = 24
_MOST_LINES_OPTIMISED_AT_ONCE = 8_000
_WIDEST_WORD = 1024
_MOST_ROOM = 64
_LONGEST_CUT_HISTORY = 8


class Builder:
    def __init__(
        self,
        sample: Sample,
        estimate: Estimate | None,
        survey: Survey,
        assumptions: Assumptions | None,
    ) -> None:
        self._sample = sample
        self._estimate = estimate
        steps = sample.steps
        self._root = steps[0].game
        self._translator = Translator(steps, estimate, survey)
        self._attempts = 0
        widest = max(bit_lengths([attributes(s.game) for s in (steps[0], steps[-1])]), default=0)
        self._assumptions = assumptions or Assumptions(
            word_bits=min(max(widest + 63 & -64, 64), _WIDEST_WORD)
        )

    def add(self, steps: Iterable[Step]) -> None:
        """More positions that the rules must have room for."""
        self._translator.add(steps)

    @property
    def code_read(self) -> list[Any]:
        return self._translator.code_read

    def build(self, budget: Budget) -> CompiledRules:
        """Raises `Unsupported`, unless only hooks are at fault, or `OverBudget`."""
        while True:
            builds = self._compile(budget)
            try:
                for rules, is_last in builds:
                    verifier = Verifier(rules, self._estimate, compares_states=is_last)
                    for line in filter(None, self._sample.lines):
                        verifier.follow(line)
                    self._probe(rules, verifier)
            except Fault as fault:
                try:
                    steps = verifier.sampled_steps() or replay(
                        *retrace(verifier.root, rules, fault), self._estimate
                    )
                except Exception:
                    # The user's own error, which is for a search to meet and report.
                    return [rules, *(better for better, _ in builds)][-1]
                self.learn(rules, fault.code, steps)
            except Unsupported as problem:
                if not self._translator.withdraw_varying_constants():
                    self._do_without(problem)
            except Misfit:
                if self._translator.withdraw_varying_constants():
                    continue
                too_large = f"a state of over {MAX_STATE_BYTES:,} changing bytes"
                misfit = "a state or move that fits no fixed layout"
                raise Unsupported(too_large if rules.is_full else misfit) from None
            else:
                return rules

    def _probe(self, rules: CompiledRules, verifier: Verifier) -> None:
        """What no wider rules would get past costs nothing until a search gets there too."""
        try:
            verifier.probe(self._root)
        except Fault as fault:
            site = rules.interface.traps[fault.code]
            if site.trap is not Trap.FINAL or site.hook or site.construct == RAISED.construct:
                raise
            caveat = str(Unsupported(site.construct, site.advice, site.place))
            rules.program = dataclasses.replace(rules.program, caveat=caveat)

    def _compile(self, budget: Budget) -> Iterator[tuple[CompiledRules, bool]]:
        """Large rules come unoptimised first, which finds a wrong guess in a tenth of the time."""
        self._attempts += 1
        if self._attempts > _MOST_ATTEMPTS:
            raise Unsupported("a state that keeps taking new shapes")
        root, assumptions = self._root, self._assumptions
        features = hooks.features(root, self._estimate, assumptions.hook_problems)
        details = assumptions, player_count(root), features, self._sample.has_chance
        with _own_faults_refused():
            ir, interface = self._translator.translate(assumptions, budget)

        def built(level: int) -> CompiledRules:
            with _own_faults_refused():
                code = jit.cached_object(ir, level)
            return CompiledRules(Program(code, interface, *details), root, self._estimate)

        lines = ir.count("\n")
        if lines > _MOST_LINES_OPTIMISED_AT_ONCE:
            yield built(0), False
        yield built(budget.optimisation_level(lines)), True

    def learn(self, rules: CompiledRules, code: int, steps: list[Step]) -> None:
        """Widen what made native code stop at the last of `steps`, which CPython got through."""
        if not all(rules.holds(step.game, step.moves) for step in steps):
            self.add(steps)
            if rules.interface.traps[code].trap is not Trap.FINAL or not rules.is_full:
                return
        try:
            self._assumptions = _relaxed(self._assumptions, rules.interface.traps[code])
        except Unsupported as problem:
            self._do_without(problem)

    def _do_without(self, problem: Unsupported) -> None:
        old = self._assumptions
        if not problem.hook or problem.hook in old.hook_problems:
            raise problem
        self._assumptions = dataclasses.replace(
            old,
            hook_problems=dict.fromkeys(hooks.with_partner(problem.hook), str(problem))
            | old.hook_problems,
            history=MAX_PLIES if problem.hook in hooks.RUN_IN_CPYTHON else old.history,
        )


@contextmanager
def _own_faults_refused() -> Iterator[None]:
    try:
        yield
    except Unsupported:
        raise
    except Exception as error:
        raise tripped(error) from error


def _relaxed(old: Assumptions, site: TrapSite) -> Assumptions:
    if site.trap is Trap.RANGE and site not in old.relaxed:
        return dataclasses.replace(old, relaxed=old.relaxed | {site})
    if site.trap is Trap.WIDTH and old.word_bits < _WIDEST_WORD:
        return dataclasses.replace(old, word_bits=2 * old.word_bits)
    if site.trap is Trap.CAPACITY and old.room < _MOST_ROOM:
        return dataclasses.replace(old, room=2 * old.room)
    if site.trap is Trap.ORDER and old.sorts_dicts:
        return dataclasses.replace(old, sorts_dicts=False)
    if site.trap is Trap.HISTORY and old.history < MAX_PLIES:
        longer = _LONGEST_CUT_HISTORY if old.history < _LONGEST_CUT_HISTORY else MAX_PLIES
        return dataclasses.replace(old, history=longer)
    raise Unsupported(site.construct, site.advice, site.place, site.hook)
