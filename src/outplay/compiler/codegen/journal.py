"""A record of what generated code reads and writes, kept if the rules loop over a set."""

from __future__ import annotations

import ast
import contextlib
import enum
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from outplay.compiler.analysis.types import KEPT_SORTED, SCRAMBLED, Box, Ref
from outplay.compiler.problems import Trap

if TYPE_CHECKING:
    from outplay.compiler.codegen.emitter import Emitter, Frame, Variable
    from outplay.compiler.codegen.flow import Binding
    from outplay.compiler.codegen.ir import Function
    from outplay.compiler.codegen.values import Value

WANTED = "the rules loop over a set"
ORDER_MATTERS = "relying on the order of a set", "sort the set first, by a key that has no ties"
BY_INDEX = "index"
"""Starts a key that is a position."""

Operands = tuple[str, ...]


class Manner(enum.Enum):
    """Steps of one manner on one container give the same in any order."""

    LOOK_UP = enum.auto()  # which may insert a default
    ADD = enum.auto()
    DISCARD = enum.auto()
    APPEND = enum.auto()  # apart from the order of the list
    REMOVE = enum.auto()


@dataclass(eq=False, slots=True)
class Read:
    variable: Variable
    binding: Binding
    value: Value
    node: ast.AST | None


@dataclass(eq=False, slots=True)
class Store:
    variable: Variable
    value: Value
    node: ast.AST | None


@dataclass(eq=False, slots=True)
class Access:
    """To an attribute, or to the items or the length of a list."""

    owner: Value
    part: str
    written: Value | None
    node: ast.AST | None


@dataclass(eq=False, slots=True)
class Call:
    function: Function
    operands: Operands


@dataclass(eq=False, slots=True)
class Operation:
    """A call to a container's method, and the accesses that it is made of."""

    owner: Value
    manner: Manner | None
    path: Operands
    """The keys by which the container was taken out of others."""
    key: Operands | None
    written: Value | None
    node: ast.AST | None
    site: Hashable
    entries: list[Entry] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Statement:
    node: ast.stmt
    rest: tuple[ast.stmt, ...]
    """The statements after an `if` that skips them."""
    frame: Frame
    before: dict[Variable, Binding]
    entries: list[Entry] = field(default_factory=list)


Entry: TypeAlias = Read | Store | Access | Call | Operation | Statement


def record(c: Emitter, entry: Entry) -> None:
    if c.keeps_journal:
        c.function.journal.append(entry)


def access(c: Emitter, owner: Value, part: str, written: Value | None = None) -> None:
    if c.keeps_journal and isinstance(owner.type, Ref):
        c.function.journal.append(Access(owner, part, written, c.node))


@contextlib.contextmanager
def into(c: Emitter, entries: list[Entry]) -> Iterator[None]:
    function = c.function
    outer, function.journal = function.journal, entries
    try:
        yield
    finally:
        function.journal = outer


def within(c: Emitter, span: Operation | Statement) -> contextlib.AbstractContextManager[None]:
    record(c, span)
    return into(c, span.entries)


def flattened(entries: list[Entry]) -> Iterator[Entry]:
    for entry in entries:
        yield entry
        if isinstance(entry, Operation | Statement):
            yield from flattened(entry.entries)


def is_scrambled(c: Emitter, value: Value) -> bool:
    """Whether a list or a dict may be in another order than in CPython, and the code must care."""
    if not isinstance(value.type, Ref) or SCRAMBLED not in value.type.box.facts:
        return False
    is_packing = c.frame.node is None
    return not is_packing and value.type.box not in map(Box.find, c.scope.any_order)


def is_single(c: Emitter, count: Value) -> str:
    return c.op(f"icmp ule i64 {count.ir}, 1")


def order_trap(c: Emitter) -> Trap:
    """The order in doubt may be that of a dict, which can be had after all."""
    return Trap.ORDER if c.inference.knows(KEPT_SORTED) else Trap.FINAL


def stop_unless(c: Emitter, condition: str) -> None:
    c.assume(condition, order_trap(c), *ORDER_MATTERS)
