"""Loops whose items may come in another order than in CPython.

Each is compiled like any other, and judged at the end of the pass. The next pass adds the checks
that the verdict calls for, so a loop that can't depend on its order pays nothing.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace

from outplay.compiler.analysis.types import (
    SCRAMBLED,
    SHARED,
    WHOLE,
    Box,
    Int,
    Ref,
    Tuple,
    Type,
    boxes_in,
    is_static,
)
from outplay.compiler.codegen import flow, integers, journal
from outplay.compiler.codegen.emitter import Emitter, Variable
from outplay.compiler.codegen.flow import Binding, Junction, Watched
from outplay.compiler.codegen.journal import Entry, Manner, Read, Store
from outplay.compiler.codegen.values import UNKNOWN, Value, integer, known, layout_class, tuple_of
from outplay.compiler.constructs import names
from outplay.compiler.constructs.set_order import idioms, ties
from outplay.compiler.constructs.set_order.commuting import Rounds
from outplay.compiler.constructs.set_order.uses import (
    VARIES,
    Assigned,
    Summariser,
    Use,
    Walk,
    own_boxes,
)

MUST_BE_EXACT = "a sum of floats in the order of a set"
STOPS = "an exit that relies on the order"
MAY_INSERT = "adding keys to a dict in the order of a set"

Name = tuple[int, str]
"""A variable's, in every pass."""


@dataclass(eq=False)
class _Exit:
    target: Junction
    result: Value
    variables: dict[Variable, Binding]
    node: ast.AST | None


@dataclass(eq=False)
class _Way:
    """All the exits to one place."""

    target: Junction
    key: Hashable
    is_exception: bool
    exits: list[_Exit] = field(default_factory=list)
    live: dict[Variable, Type] = field(default_factory=dict)
    """The variables that are read after it."""


class UnorderedLoop:
    """Make one before the loop, call `round` for its body, and `finish` after its last round."""

    def __init__(
        self,
        c: Emitter,
        pending: Value | None = None,
        worklist: idioms.Worklist | None = None,
    ) -> None:
        """`pending` holds the items, if the loop may add to it."""
        c.inference.learn(journal.WANTED)
        self._c, self._pending, self._worklist = c, pending, worklist
        self._function, self._first = c.function, c.function.size
        self._site = c.site
        self._held: dict[Hashable, list[Name]] = c.inference.remember(("held", self._site), dict)
        """For each way out, the variables that the leaving round sets for the code after it."""
        self._handlers = [junction for _, junction in c.scope.handlers]
        self._outcome = c.frame, f"outcome {c.path_to('outcome', self._site)}"
        self._entries: list[Entry] = []
        self.item = flow.NOTHING
        self._is_single = "false"
        self._next_round = Junction(c)
        self.start: dict[Variable, Binding] = {}
        self._stored: set[Variable] = set()
        self._carried: set[Variable] = set()
        self._needed: set[Variable] = set()
        self._ways: dict[Junction, _Way] = {}
        self._leaving: list[tuple[_Way, dict[Variable, Binding]]] = []
        self._ways_by_class: dict[type, tuple[_Way, list[Variable]]] = {}
        self.is_order_dependent = self._knows("depends on order")
        self._scans_on = self._knows("scans on") and not self.is_order_dependent
        if self._scans_on:
            c.variables[self._outcome] = names.none(c)
        if c.keeps_journal:
            c.deferred_checks.append(self._judge)

    def _knows(self, *fact: Hashable) -> bool:
        return self._c.inference.knows((self._site, *fact))

    def _learn(self, *fact: Hashable) -> None:
        self._c.inference.learn((self._site, *fact))

    def round(
        self, count: Value, take: Callable[[], Value], body: Callable[[Value], object]
    ) -> None:
        """`count` is how many items there are to choose from."""
        c = self._c
        is_single = journal.is_single(c, count)
        self._is_single = "false" if self._worklist else is_single
        if self.is_order_dependent:
            journal.stop_unless(c, is_single)
        with journal.into(c, []):
            self.item = take()
        for part in _numbers_in(self.item) if self._knows("indexes by item") else ():
            is_natural = integers.compare(c, ">=", part, integer(0))
            journal.stop_unless(c, c.op(f"or i1 {is_single}, {is_natural}"))
        self.start, outer = dict(c.variables), c.function.journal
        c.unordered_loops.append(self)
        self._next_round = Junction(c)
        try:
            with journal.into(c, self._entries):
                self._next_round.add_path(lambda: body(self.item) and None)  # type: ignore[arg-type,return-value]
        finally:
            c.unordered_loops.pop()
            outer += self._entries
        stores = (e for e in journal.flattened(self._entries) if isinstance(e, Store))
        self._stored = {store.variable for store in stores if store.variable in self.start}
        self._watch_exits()
        self._next_round.enter()
        self._carried = {
            v for v in self._stored if not flow.is_still(c.variables.get(v), self.start[v])
        }

    def diverts(self, target: Junction, result: Value) -> bool:
        """Told of each jump out of a round. True if the round ends some other way."""
        c, is_exception = self._c, target in self._handlers
        way = self._ways.setdefault(target, _Way(target, (target.site, is_exception), is_exception))
        way.exits.append(_Exit(target, result, dict(c.variables), c.node))
        if self.is_order_dependent:
            return False
        variables = c.variables
        if self._knows("stops", way.key) or (self._scans_on and is_exception):
            c.function.effects.add(STOPS)
            if self._is_single == "false":
                self._next_round.add_path(lambda: journal.stop_unless(c, "false"))
                return True
            journal.stop_unless(c, self._is_single)
        elif self._scans_on:
            self._next_round.add_path(lambda: self._hold(way, result))
            c.variables = variables
            return True
        return False

    def left(self, target: Junction, variables: dict[Variable, Binding]) -> None:
        """Told of the variables that go with a jump out."""
        self._leaving.append((self._ways[target], variables))

    def _watch_exits(self) -> None:
        for way, variables in self._leaving:
            _watch(variables, self.start, way.live.__setitem__)

    def _hold(self, way: _Way, result: Value) -> None:
        """Keep the outcome until every item has been tried: all that leave must agree."""
        c, wanted = self._c, self._held.get(way.key, [])
        variables = [v for name in wanted for v in self.start if _name(v) == name]
        cls = c.inference.remember(
            ("outcome", self._site, way.key, *map(_name, variables)),
            lambda: type(f"Outcome{c.path_to(self._site, way.key, len(wanted))}", (_Outcome,), {}),
        )
        self._ways_by_class[cls] = way, variables
        outcome = tuple_of([result, *(names.read(c, v) for v in variables)], cls)

        def compare(earlier: Value) -> None:
            if isinstance(earlier.type, Tuple):
                journal.stop_unless(c, ties.are_interchangeable(c, earlier, outcome).ir)

        flow.split(c, flow.resolve(c.variables[self._outcome]), compare)
        c.variables = self.start | {self._outcome: outcome}

    def finish(self) -> None:
        c = self._c
        if self._scans_on:
            flow.split(c, flow.resolve(c.variables.pop(self._outcome)), self._leave_with)
        _watch(c.variables, self._carried, lambda variable, _: self._needed.add(variable))

    def _leave_with(self, outcome: Value) -> None:
        c = self._c
        if not isinstance(outcome.type, Tuple):
            return
        if layout_class(outcome.type) not in self._ways_by_class:
            c.fail(SystemError)  # a shape from an earlier pass
        way, variables = self._ways_by_class[layout_class(outcome.type)]
        result, *values = outcome.items
        c.variables.update(zip(variables, values, strict=True))
        _watch(c.variables, self.start, way.live.__setitem__)
        way.target.jump(result)

    def _is_young(self, operand: str) -> bool:
        is_numbered = operand.startswith("%v") and operand[2:].isdigit()
        return operand == VARIES or (is_numbered and int(operand[2:]) > self._first)

    def _judge(self) -> None:
        if self.is_order_dependent:
            return
        c = self._c
        summariser = c.specialisations.setdefault(Summariser, Summariser())
        bulk = self._worklist.bulk if self._worklist else frozenset()
        walk = Walk(summariser, self._function, self._entries, self._is_young, self.start, bulk)
        uses = walk.uses()
        reads = [e for e in journal.flattened(self._entries) if isinstance(e, Read)]
        reads = [r for r in reads if flow.may_be(r.binding, self.start.get(r.variable))]
        rebound = {use.location for use in uses if use.is_write}
        fixed = {
            part for read in reads if read.variable not in rebound for part in read.value.parts
        }
        named = _boxes(self.item.type, Ref(c.state.box), *(read.value.type for read in reads))
        uses = {
            use
            for use in uses
            if not isinstance(owner := use.location[0], Box)
            or owner in named
            or not self._is_young(use.owner)
        }
        rounds = Rounds(
            [_by_own_key(use) for use in uses],
            tuple(part for part in self.item.parts if part.startswith("%")),
            lambda operand: operand in fixed or not self._is_young(operand),
            self._carried & rebound,
            self._needed,
            own_boxes(self._pending.type) if self._pending else (),
            bool(self._pending and not hasattr(layout_class(self._pending.type), "add")),
        )
        scrambled = self._scramble(rounds)
        if not c.is_complete:
            return  # a verdict is for good, so it waits for the final types
        if any(WHOLE in box.facts for box in scrambled) or not rounds.commute():
            self._learn("depends on order")
            return
        if rounds.relies_on_item and any(_is_indexed(use, rounds) for use in uses):
            self._learn("indexes by item")
        for use in uses:
            if use.rounds_at and (
                isinstance(use.location[0], Box) or use.location in rounds.carried
            ):
                c.inference.learn((MUST_BE_EXACT, use.rounds_at))
        self._judge_exits(rounds, named)

    def _scramble(self, rounds: Rounds) -> list[Box]:
        """Note the lists and dicts that the loop fills in its own order."""
        c, found = self._c, []
        in_state = _boxes(Ref(c.state.box))
        for use in rounds.uses:
            box = use.location[0]
            if not use.is_write or not isinstance(box, Box) or rounds.names_item(use.path):
                continue
            if use.inserts and use.inserts[0] in in_state:
                c.inference.learn((MAY_INSERT, use.inserts[1]))  # which most often it doesn't
                found += [use.inserts[0]] if SCRAMBLED in use.inserts[0].facts else []
            elif use.inserts or (use.manner is Manner.APPEND and box.cls is list):
                found.append(use.inserts[0] if use.inserts else box)
                if not found[-1].is_log:
                    c.inference.note(found[-1], SCRAMBLED)
        return found

    def _judge_exits(self, rounds: Rounds, named: set[Box]) -> None:
        exits = [one for way in self._ways.values() for one in way.exits]
        jumps = {one.node for one in exits}
        half_done = {
            use.location[0]
            for use in rounds.uses
            if use.is_write and isinstance(use.location[0], Box)
            if not (use.leads_to and jumps == {use.leads_to} and _is_constant(use, rounds))
        }
        outcomes: set[tuple[object, ...]] = set()
        can_leave = False
        for way in self._ways.values():
            changed = [v for v in way.live if v in self._stored and self._is_rebound(v, rounds)]
            reached = _boxes(
                Ref(self._c.state.box),
                self._function.parameters,
                *way.live.values(),
                *(one.result.type for one in way.exits),
            )
            if (
                half_done & reached
                or half_done - named
                or any(self._is_running_total(way, variable) for variable in changed)
                or any(is_static(one.result.type) for one in way.exits)
            ):
                self._learn("stops", way.key)
                outcomes.add((way,))
                continue
            can_leave = True
            for variable in changed:
                if _name(variable) not in (held := self._held.setdefault(way.key, [])):
                    held.append(_name(variable))
                    self._c.inference.changes += self._scans_on
            outcomes |= {(way, *_constants(one, changed)) for one in way.exits}
        if can_leave and (len(outcomes) > 1 or UNKNOWN in outcomes.pop()):
            self._learn("scans on")

    @staticmethod
    def _is_rebound(variable: Variable, rounds: Rounds) -> bool:
        return any(use.is_write and use.location == variable for use in rounds.uses)

    def _is_running_total(self, way: _Way, variable: Variable) -> bool:
        """Whether its value on the way out may come from other rounds."""
        if variable not in self._carried:
            return False
        reads = (e for e in journal.flattened(self._entries) if isinstance(e, Read))
        bindings = [one.variables.get(variable) for one in way.exits]
        bindings += [read.binding for read in reads if read.variable == variable]
        return any(b is None or flow.may_be(b, self.start[variable]) for b in bindings)


class _Outcome:
    """Each subclass is that of the records for one way out: a result, then variables."""


def _name(variable: Variable) -> Name:
    return variable[0].path, variable[1]


def _boxes(*types: Type) -> set[Box]:
    return set(boxes_in(Tuple(types)))


def _watch(
    variables: dict[Variable, Binding],
    among: set[Variable] | dict[Variable, Binding],
    notify: Callable[[Variable, Type], None],
) -> None:
    for variable in among:
        if variable in variables and " " not in variable[1]:  # the compiler's own have a space
            variables[variable] = Watched(variables[variable], variable, notify)


def _numbers_in(value: Value) -> list[Value]:
    if isinstance(value.type, Tuple):
        return [number for item in value.items for number in _numbers_in(item)]
    return [value] if isinstance(value.type, Int) and value.type.signed else []


def _by_own_key(use: Use) -> Use:
    """Different paths may lead to one row, if the state shares its rows."""
    box = use.location[0]
    if use.path and use.key and isinstance(box, Box) and SHARED in box.facts:
        return replace(use, path=(), key=use.key[len(use.path) :])
    return use


def _is_indexed(use: Use, rounds: Rounds) -> bool:
    return use.is_write and rounds.names_item(use.key) and journal.BY_INDEX in (use.key or ())


def _is_constant(use: Use, rounds: Rounds) -> bool:
    """Whether the same is written to the same place, whichever round does it."""
    is_steady = isinstance(use.manner, Assigned) and all(map(rounds.is_fixed, use.manner.inputs))
    return is_steady and use.key is not None and all(map(rounds.is_fixed, use.key))


def _constants(one: _Exit, variables: list[Variable]) -> list[object]:
    bindings = [one.result, *(one.variables.get(variable) for variable in variables)]
    values = [known(b) if isinstance(b, Value) else UNKNOWN for b in bindings]
    types = [binding.type if isinstance(binding, Value) else None for binding in bindings]
    pairs = zip(values, types, strict=True)
    return [v if v is UNKNOWN else (type_, repr(v)) for v, type_ in pairs]
