"""Boils a journal down to the ways in which it uses each part of memory, and each variable."""

from __future__ import annotations

import ast
import collections
import fractions
import numbers
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from outplay.compiler.analysis.records import CONTAINERS
from outplay.compiler.analysis.types import (
    BOOL,
    Box,
    Float,
    Ref,
    Tuple,
    Type,
    boxes_in,
    members_of,
)
from outplay.compiler.codegen import flow
from outplay.compiler.codegen.emitter import Frame, Variable
from outplay.compiler.codegen.ir import Function
from outplay.compiler.codegen.journal import (
    Access,
    Call,
    Entry,
    Manner,
    Operands,
    Operation,
    Read,
    Statement,
    Store,
    flattened,
)
from outplay.compiler.codegen.values import UNKNOWN, Value, known, python_class
from outplay.compiler.constructs.set_order import idioms
from outplay.compiler.prelude.registry import MODELLED
from outplay.introspect.objects import SCALARS

VARIES = "%varies"
"""Stands for an operand of another function, and for whatever else can't be traced."""

Location = tuple[Box, str] | Variable


class Assigned(NamedTuple):
    """The manner of stores of one value. It is the same each time if the inputs are."""

    expression: Hashable
    inputs: Operands


class Guard(NamedTuple):
    """An `if` that tests one key of a container, like `if cell not in seen:`.

    If it depends on nothing but that key, it doesn't matter when each key has its turn.
    """

    node: ast.stmt
    inputs: Operands
    """All else that it depends on."""
    totals: frozenset[Variable]
    adds_key_to: frozenset[Box] | None
    """None if it does anything else."""


@dataclass(frozen=True)
class Use:
    location: Location
    is_write: bool
    owner: str = VARIES
    manner: Manner | Assigned | str | None = None
    """A string is the operator of a running total."""
    path: Operands = ()
    key: Operands | None = None
    """Uses with different keys don't meet. It starts with the path."""
    guard: Guard | None = None
    is_guarded: bool = False
    """Whether it is under a guard, even one on another container."""
    is_bulk: bool = False
    leads_to: ast.AST | None = None
    """The jump that is sure to follow."""
    inserts: tuple[Box, Hashable] | None = None
    """The dict that may gain a key, and where."""
    rounds_at: Hashable = None
    """The addition, if it is of floats."""
    node: ast.AST | None = None
    written: Value | None = None


def own_boxes(type_: Type) -> set[Box]:
    """A container's, but not those of its items."""
    if isinstance(type_, Tuple):  # a view of an array
        return set(boxes_in(type_))
    if not isinstance(type_, Ref):
        return set()
    slots = type_.box.slots.values() if type_.box.cls in MODELLED else ()
    return {type_.box} | {slot.type.box for slot in slots if isinstance(slot.type, Ref)}


def _can_total(operator: str, type_: Type) -> bool:
    if operator in ("and", "or"):
        return type_ is BOOL
    if isinstance(type_, Float):
        return operator != "*"
    cls = python_class(type_)
    if issubclass(cls, set | frozenset):
        return operator not in ("min", "max")
    return issubclass(cls, numbers.Integral | fractions.Fraction) or cls.__name__ == "bool"


class Summariser:
    """One for each pass, once all the code has been generated."""

    def __init__(self) -> None:
        self._known: dict[Function, set[Use]] = {}
        self._guesses: dict[Function, set[Use]] = {}
        self._open: list[Function] = []
        self._has_recursed = False

    def of_function(self, function: Function) -> set[Use]:
        if function in self._open:
            self._has_recursed = True
            return self._guesses.get(function, set())
        while function not in self._known:
            outer, self._has_recursed = self._has_recursed, False
            self._open.append(function)
            found = Walk(self, function, function.journal, lambda _: True).uses()
            self._open.pop()
            found = {_seen_from_outside(u) for u in found if isinstance(u.location[0], Box)}
            is_guess, self._has_recursed = self._has_recursed, outer or self._has_recursed
            guessed = self._guesses.get(function, set())
            self._guesses[function] = guessed | found
            if not is_guess or (found <= guessed and not self._open):
                self._known[function] = found
            elif found <= guessed:
                return found
        return self._known[function]


def _renamed(use: Use, rename: Callable[[str], str]) -> Use:
    def each(operands: Operands) -> Operands:
        return tuple(map(rename, operands))

    manner, guard = use.manner, use.guard
    return replace(
        use,
        owner=rename(use.owner),
        path=each(use.path),
        key=use.key and each(use.key),
        manner=manner._replace(inputs=each(manner.inputs))
        if isinstance(manner, Assigned)
        else manner,
        guard=guard and guard._replace(inputs=each(guard.inputs)),
    )


def _seen_from_outside(use: Use) -> Use:
    use = replace(use, node=None, written=None, leads_to=None)
    return _renamed(use, lambda operand: VARIES if operand.startswith("%v") else operand)


@dataclass
class Walk:
    summariser: Summariser
    function: Function
    entries: list[Entry]
    is_young: Callable[[str], bool]
    """Whether an operand was made within the entries. New objects among those don't count."""
    start: dict[Variable, flow.Binding] | None = None
    """The variables at the start of a loop's round. Others don't count."""
    bulk: frozenset[ast.stmt] = frozenset()

    def __post_init__(self) -> None:
        self._reads = _count_reads(self.entries)

    def uses(self) -> set[Use]:
        return self._all(self.entries)

    def _all(self, entries: list[Entry]) -> set[Use]:
        found: set[Use] = set()
        for entry in entries:
            found.update(self._one(entry))
        return found

    def _is_new(self, operand: str) -> bool:
        return operand in self.function.new_objects and self.is_young(operand)

    def _one(self, entry: Entry) -> Iterable[Use]:
        start = self.start or {}
        match entry:
            case Read() if flow.may_be(entry.binding, start.get(entry.variable)):
                return [Use(entry.variable, False, node=entry.node)]
            case Store() if entry.variable in start:
                return [Use(entry.variable, True, node=entry.node, written=entry.value)]
            case Access(Value(Ref() as type_, (owner,))) if not self._is_new(owner):
                key = None if type_.box.cls is list else (owner,)
                where, is_write = (type_.box, entry.part), entry.written is not None
                return [
                    Use(where, is_write, owner, key=key, node=entry.node, written=entry.written)
                ]
            case Call():
                given = {f"%p{n}": operand for n, operand in enumerate(entry.operands)}
                inner = self.summariser.of_function(entry.function)
                renamed = (_renamed(use, lambda name: given.get(name, name)) for use in inner)
                return [use for use in renamed if not self._is_new(use.owner)]
            case Operation():
                return self._operation(entry)
            case Statement():
                return self._statement(entry)
        return []

    def _operation(self, entry: Operation) -> Iterable[Use]:
        boxes, owner = own_boxes(entry.owner.type), next(iter(entry.owner.parts), VARIES)
        is_dict = issubclass(python_class(entry.owner.type), dict)
        may_insert = is_dict and (entry.written or entry.manner is Manner.LOOK_UP)
        for use in self._all(entry.entries):
            if use.location[0] not in boxes:
                yield use
            elif not self._is_new(owner):
                assert isinstance(entry.owner.type, Ref) or not is_dict
                inserts = None
                if may_insert and use.is_write and isinstance(entry.owner.type, Ref):
                    inserts = entry.owner.type.box, entry.site
                yield Use(
                    use.location,
                    use.is_write,
                    owner,
                    entry.manner,
                    entry.path,
                    None if entry.key is None else entry.path + entry.key,
                    inserts=inserts,
                    node=entry.node,
                    written=entry.written,
                )

    def _statement(self, entry: Statement) -> Iterable[Use]:
        uses, node = self._all(entry.entries), entry.node
        if node in self.bulk:
            uses = {replace(use, is_bulk=True) for use in uses}
        if not any(use.is_write for use in uses) and not isinstance(node, ast.If):
            return uses
        if found := idioms.reduction(node):
            uses = self._reduction(entry, found, uses)
        elif isinstance(node, ast.Assign) and len(node.targets) == 1:
            uses = _assignment(entry, node, uses)
        if isinstance(node, ast.If):
            uses = self._branch(entry, idioms.branch(node, entry.rest), uses)
        return uses

    def _reduction(self, entry: Statement, found: idioms.Reduction, uses: set[Use]) -> set[Use]:
        own = {use for use in uses if use.node in found.nodes}
        types = [m for use in own if use.written for m in members_of(use.written.type)]
        is_in_place = isinstance(entry.node, ast.AugAssign)
        if is_in_place and types and all(python_class(type_) in CONTAINERS for type_ in types):
            return uses - {use for use in own if use.written}  # it stores the same object back
        if not types or not all(_can_total(found.operator, type_) for type_ in types):
            return uses
        rounds = found.operator == "+" and any(isinstance(type_, Float) for type_ in types)
        at = (entry.frame.path, found.arithmetic) if rounds else None
        return uses - own | {replace(use, manner=found.operator, rounds_at=at) for use in own}

    def _branch(self, entry: Statement, branch: idioms.Branch, uses: set[Use]) -> set[Use]:
        tests = {
            (use.location[0], use.key): condition
            for condition in branch.conditions
            for use in uses
            if use.node in condition and use.key and VARIES not in use.key
        }
        guards = {(box, key): self._guard(entry, branch, uses, key, tests) for box, key in tests}
        changed = {use.location[0] for use in uses if use.is_write}
        last = entry.node.body[-1] if isinstance(entry.node, ast.If) else None
        is_marking = any(box in changed for box, _ in guards)
        return {
            replace(
                use,
                guard=use.guard or guards.get((use.location[0], use.key or ())),
                is_guarded=use.is_guarded or is_marking,
                leads_to=use.leads_to or (last if use.node in branch.last_steps else None),
            )
            for use in uses
        }

    def _guard(
        self,
        entry: Statement,
        branch: idioms.Branch,
        uses: set[Use],
        key: Operands,
        tests: dict[tuple[Box | Frame, Operands], frozenset[ast.AST]],
    ) -> Guard:
        # The other conditions only decide whether the key has a turn.
        own = [condition for (_, tested), condition in tests.items() if tested == key]
        ignored = branch.aside.union(*(c for c in branch.conditions if c not in own))
        inside = [e for e in flattened(entry.entries) if isinstance(e, Read | Store)]
        inside = [e for e in inside if e.variable in entry.before and e.node not in ignored]
        totals = {u.location for u in uses if isinstance(u.manner, str) and u.is_write}
        inputs = [
            operand
            for read in _inputs(entry, inside)
            if read.variable not in totals
            for operand in read.value.parts
            if operand not in key
        ]
        stored = {e.variable for e in inside if isinstance(e, Store)} - totals
        stored -= {v for v in stored if _is_stored_back(inside, v)}
        reads = _count_reads(entry.entries)
        is_loops_own = any(frame is entry.frame for frame, _ in self.start or ())
        if (
            any(self._reads[variable] > reads[variable] for variable in stored)
            or branch.breaks
            or (branch.returns and not is_loops_own and (branch.has_result or not entry.rest))
        ):
            inputs.append(VARIES)  # other code can tell which way it went
        writes = [use for use in uses if use.is_write and use.node not in branch.aside]
        only_adds = not (branch.has_else or branch.has_result) and all(
            set(key) <= set(use.key or ()) for use in writes
        )
        return Guard(
            entry.node,
            tuple(dict.fromkeys(inputs)),
            frozenset(e.variable for e in inside if e.variable in totals),
            frozenset(u.location[0] for u in writes if isinstance(u.location[0], Box))
            if only_adds
            else None,
        )


def _is_stored_back(entries: Iterable[Read | Store], variable: Variable) -> bool:
    """As by `seen |= more`."""
    return all(
        isinstance(e.node, ast.AugAssign) and python_class(e.value.type) in CONTAINERS
        for e in entries
        if isinstance(e, Store) and e.variable == variable
    )


def _count_reads(entries: list[Entry]) -> collections.Counter[Variable]:
    return collections.Counter(e.variable for e in flattened(entries) if isinstance(e, Read))


def _inputs(entry: Statement, entries: Iterable[Entry]) -> list[Read]:
    """The reads of what variables held before the statement."""
    reads = (e for e in entries if isinstance(e, Read))
    return [read for read in reads if flow.may_be(read.binding, entry.before.get(read.variable))]


def _assignment(entry: Statement, node: ast.Assign, uses: set[Use]) -> set[Use]:
    target = node.targets[0]
    own = {use for use in uses if use.node in (node, target) and use.written and not use.manner}
    if not own or isinstance(target, ast.Tuple | ast.List):
        return uses
    in_target = idioms.nodes_in([target])
    reads = [r for r in _inputs(entry, flattened(entry.entries)) if r.node not in in_target]

    def manner(written: Value | None) -> Assigned:
        assert written is not None
        if (constant := known(written)) is not UNKNOWN and type(constant) in SCALARS:
            return Assigned(repr(constant), ())
        constants = [read.value.type for read in reads if not read.value.parts]
        inputs = tuple(operand for read in reads for operand in read.value.parts)
        return Assigned((ast.dump(node.value), *constants), inputs)

    return uses - own | {replace(use, manner=manner(use.written)) for use in own}
