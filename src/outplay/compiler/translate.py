"""From a game and sample positions to LLVM IR: passes over the rules until the types settle."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from outplay.compiler import array_support, entries
from outplay.compiler.analysis import sorted_dicts
from outplay.compiler.analysis.forms import Form, ObjectForm
from outplay.compiler.analysis.inference import Inference
from outplay.compiler.analysis.payoff_range import payoff_range
from outplay.compiler.analysis.running_costs import RunningCost, running_cost
from outplay.compiler.analysis.state import Attribute, GameState
from outplay.compiler.analysis.streams import StreamForm
from outplay.compiler.analysis.types import (
    GROWN,
    KEPT_SORTED,
    SCRAMBLED,
    SHUFFLED,
    Box,
    Ref,
    boxes_in,
)
from outplay.compiler.budget import Budget
from outplay.compiler.codegen import constants, journal, moves
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.problems import Assumptions, TrapSite, Unsupported
from outplay.compiler.recursion import run_deeply
from outplay.game import Estimate, HoldsLuck, has_method, layer, unwrapped
from outplay.introspect.randomness import reordering_lines
from outplay.introspect.survey import Survey
from outplay.rules.context import LEAVE_IR
from outplay.rules.predicates.hook import BitSets
from outplay.rules.sampling import Step

_MOST_PASSES = 60
_SHAPING_TYPES = ("history", "hook_problems", "sorts_dicts")
_MOST_LINES_TO_RISK = 10_000  # a second compilation, for a dict whose order turns out to matter


@dataclass(frozen=True)
class Interface:
    """What CPython's side needs to know about compiled rules."""

    state: ObjectForm | StreamForm
    state_size: int
    move: Form
    move_size: int
    constants: tuple[str, ...]
    """The game's attributes whose values are built into the code."""
    inputs: tuple[str, ...]
    """Those, and the attributes of modules that were read."""
    fields: dict[type, set[str]]
    """For each class in the state, the attributes that the bytes hold."""
    is_shuffled: bool
    """Whether the state has a list whose order is random in CPython, or that of a set."""
    traps: dict[int, TrapSite]
    payoff_range: tuple[float, float]
    predicates: entries.Predicates | None
    has_ceiling: bool
    """Whether `bounds` allows for a running cost."""
    has_growing_state: bool


class Translator:
    """Keeps what it has inferred, so that translating again after a fault takes few passes."""

    def __init__(self, steps: Sequence[Step], estimate: Estimate | None, survey: Survey) -> None:
        """Constants are read from the first step."""
        self._steps = list(steps)
        self._estimate = estimate
        self._survey = survey
        self._changing: set[Attribute] = set()
        self._known: tuple[Inference, GameState] | None = None
        self._steps_known = 0

    def add(self, steps: Iterable[Step]) -> None:
        """More positions that the rules must have room for."""
        known = set(map(id, self._steps))
        self._steps += [step for step in steps if id(step) not in known]

    @property
    def code_read(self) -> list[Any]:
        """The functions and classes that the last translation rests on."""
        assert self._known
        return list(self._known[0].readings.code)

    def withdraw_varying_constants(self) -> bool:
        """Whether the last translation had any. The search is slow, so it follows a failure."""
        varying = self._known[1].varying_constants() - self._changing if self._known else set()
        if varying:
            self._changing |= varying
            self._known = None
        return bool(varying)

    def translate(self, assumptions: Assumptions, budget: Budget) -> tuple[str, Interface]:
        """Raises `Unsupported` or `OverBudget`."""
        games = [step.game for step in self._steps]
        wanted = (
            has_method(games[0], "predicates") and "predicates" not in assumptions.hook_problems
        )
        predicates = entries.Predicates(BitSets.of(games)) if wanted else None
        old = self._known[0].assumptions if self._known else assumptions
        if any(getattr(old, name) != getattr(assumptions, name) for name in _SHAPING_TYPES):
            self._known = None

        def work() -> tuple[str, Interface]:
            c = self._settle(assumptions, budget, predicates)
            ir = "\n".join([LEAVE_IR, *constants.render(c), str(c.module)])
            return ir, _interface(c, predicates, self._cost(c) is not None)

        try:
            return run_deeply(work)
        except BaseException:
            self._known = None
            raise

    def _settle(
        self, assumptions: Assumptions, budget: Budget, predicates: entries.Predicates | None
    ) -> Emitter:
        is_draft = False
        for _ in range(_MOST_PASSES):
            budget.require()
            inference, state = self._knowledge(assumptions)
            inference.begin_pass()
            c = Emitter(inference, state, budget, is_draft)
            entries.generate(c, self._estimate, predicates, functools.partial(self._cost, c))
            is_sized = is_draft or c.is_complete  # a first pass may reach little of the rules
            if is_sized and assumptions.sorts_dicts and c.module.size < _MOST_LINES_TO_RISK:
                sorted_dicts.sort_changing_dicts(inference, state.box)
                if inference.knows(KEPT_SORTED):
                    inference.learn(journal.WANTED)
            if sorted_dicts.is_mistaken(state.box):
                assumptions, self._known = replace(assumptions, sorts_dicts=False), None
            elif mistaken := state.mistaken_constants():
                # Start afresh: types learnt from a false constant would make slower code.
                self._changing |= mistaken
                self._known = None
            elif c.is_complete:
                return c
            is_draft = inference.changed
        raise Unsupported("data that nests ever more deeply")

    def _cost(self, c: Emitter) -> RunningCost | None:
        """An equal one is the same object in every pass, so that its table is one constant."""
        found = running_cost(c.state.root, self._survey, c.inference.sightings)
        return found and c.inference.remember(found, lambda: found)

    def _knowledge(self, assumptions: Assumptions) -> tuple[Inference, GameState]:
        if self._known is None:
            array_support.register()
            inference = Inference(assumptions, self._survey.lasting.values(), self._survey.volatile)
            root = self._steps[0].game
            if layer(root, HoldsLuck):
                inference.draws = True
                inference.quiet_lines = reordering_lines(unwrapped(root), self._survey.classes())
            self._known = inference, GameState(inference, root, self._changing)
            self._steps_known = 0
        inference, state = self._known
        inference.assumptions = assumptions
        if steps := self._steps[self._steps_known :]:
            self._steps_known = len(self._steps)
            sample_moves = [move for step in steps for move in step.moves]
            state.add_samples([step.game for step in steps], sample_moves)
        return self._known


def _interface(c: Emitter, predicates: entries.Predicates | None, has_ceiling: bool) -> Interface:
    return Interface(
        c.layout.state_form,
        c.layout.state_size,
        c.layout.form(c.state.move.type, True),
        moves.packed_size(c),
        constant_names := tuple(sorted(c.state.box.constants)),
        (*constant_names, *sorted(c.inference.readings.module_attributes)),
        _fields(c),
        any(map(_is_shuffled, boxes_in(Ref(c.state.box)))),
        {code: site for site, code in c.trap_sites.items()},
        payoff_range(c.state.root, c.inference.sightings),
        predicates,
        has_ceiling,
        _grows(c),
    )


def _is_shuffled(box: Box) -> bool:
    return bool(box.facts & {SHUFFLED, SCRAMBLED}) and KEPT_SORTED not in box.facts


def _grows(c: Emitter) -> bool:
    return c.layout.is_streamed or any(GROWN in b.facts for b in boxes_in(Ref(c.state.box)))


def _fields(c: Emitter) -> dict[type, set[str]]:
    found: dict[type, set[str]] = {}
    for box in boxes_in(Ref(c.state.box)):
        held = (
            n for n, s in box.slots.items() if not (isinstance(s.type, Ref) and s.type.box.is_log)
        )
        found.setdefault(box.cls, set()).update(held)
    return found
