"""Where this package meets the other constructs: loops, statements and containers' methods."""

from __future__ import annotations

import array
import ast
import collections
import contextlib
import heapq
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from outplay.compiler.analysis.types import (
    ASCENDING,
    BOOL,
    CREATED,
    GAINS_MEMBERS,
    ITEM,
    KEPT_SORTED,
    SCRAMBLED,
    Float,
    Int,
    Ref,
    Tuple,
    Type,
    members_of,
    parts_of,
)
from outplay.compiler.codegen import conversion, floats, flow, integers, journal, sequences
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.journal import Manner, Operation
from outplay.compiler.codegen.values import FALSE, TRUE, Value, python_class
from outplay.compiler.constructs import assignment, calls, comparisons, iteration, names, subclasses
from outplay.compiler.constructs.dispatch import evaluate, intrinsic
from outplay.compiler.constructs.set_order import idioms, loops, ties
from outplay.compiler.constructs.set_order.uses import own_boxes
from outplay.compiler.prelude import ordering, worklists
from outplay.compiler.problems import Trap

_OF_SETS = {
    "__contains__": Manner.LOOK_UP,
    "add": Manner.ADD,
    "discard": Manner.DISCARD,
    "remove": Manner.DISCARD,
    "_take": Manner.DISCARD,
}
_OF_DICTS = {
    **dict.fromkeys(["__contains__", "__getitem__", "get", "setdefault"], Manner.LOOK_UP),
    **dict.fromkeys(["__setitem__", "pop"]),
    "__delitem__": Manner.DISCARD,
}
_BY_INDEX = {"__getitem__": Manner.LOOK_UP, "__setitem__": None}
_BY_VALUE = {
    "__contains__": Manner.LOOK_UP,
    "append": Manner.APPEND,
    "heappush": Manner.APPEND,
    "remove": Manner.REMOVE,
}
_METHODS: dict[type, dict[str, Manner | None]] = {
    set: dict(_OF_SETS),
    list: _BY_INDEX | _BY_VALUE,
    collections.deque: _BY_INDEX | _BY_VALUE,
    **dict.fromkeys([bytearray, array.array], _BY_INDEX),
    **dict.fromkeys(
        [dict, collections.defaultdict, collections.Counter, collections.OrderedDict], _OF_DICTS
    ),
}
_EXACT_STEP, _EXACT_LIMIT = 2.0**16, 2.0**20


def as_operation(
    c: Emitter, function: Any, arguments: Sequence[Value], call: Callable[[], Value]
) -> Value:
    """Make the call, and if it is to a container's method, tell the journal which key it uses."""
    name = getattr(function, "__name__", "")
    cls = python_class(arguments[0].type)
    methods = _BY_INDEX if cls.__name__ == "ndarray" else _METHODS.get(cls, {})
    is_builtin = hasattr(function, "__objclass__") or name == "_take" or function is heapq.heappush
    if name not in methods or not is_builtin or not own_boxes(arguments[0].type):
        return call()
    owner, key, *rest = arguments
    manner, selects = methods[name], key.parts if _is_one_key(key.type) else None
    if name in _BY_INDEX and not issubclass(cls, dict):
        selects = (journal.BY_INDEX, *key.parts) if _is_index(key.type) else None
    if (name == "setdefault" and not _has_plain_default(c.node)) or (
        name == "add" and _mixes_numbers(key.type)
    ):
        manner = None
    path = c.function.paths.get(owner.parts, ())
    written = rest[0] if name == "__setitem__" else None
    operation = Operation(owner, manner, path, selects, written, c.node, c.site)
    with _noticing_new_keys(c, owner), journal.within(c, operation):
        result = call()
    if manner is Manner.LOOK_UP and selects and own_boxes(result.type):
        c.function.paths[result.parts] = path + selects
    return result


def _is_one_key(type_: Type) -> bool:
    """Whether different operands mean different keys, unless they are equal."""
    return not any(python_class(part) is slice for part in parts_of(type_))


def _is_index(type_: Type) -> bool:
    if isinstance(type_, Tuple):
        return type_.cls not in (slice, range) and all(map(_is_index, type_.items))
    return isinstance(type_, Int)


def _has_plain_default(node: ast.AST | None) -> bool:
    defaults = node.args[1:] if isinstance(node, ast.Call) else [ast.Name("")]
    names_used = (n for d in defaults for n in ast.walk(d) if isinstance(n, ast.Name))
    return all(name.id in ("set", "list", "dict") for name in names_used)


def _mixes_numbers(type_: Type) -> bool:
    """A set keeps the first of 1, 1.0 and True."""
    return any(
        sum(member is BOOL or isinstance(member, Int | Float) for member in members_of(part)) > 1
        for part in parts_of(type_)
    )


@contextlib.contextmanager
def _noticing_new_keys(c: Emitter, mapping: Value) -> Iterator[None]:
    """A dict in the state is taken to keep its order until a loop over a set does add a key."""
    is_watched = c.inference.knows((loops.MAY_INSERT, c.site)) and isinstance(mapping.type, Ref)
    if not is_watched or not issubclass(python_class(mapping.type), dict):
        yield
    elif c.is_relaxed(loops.MAY_INSERT) and isinstance(mapping.type, Ref):
        c.inference.note(mapping.type.box, SCRAMBLED)
        yield
    else:
        before = _unrecorded_length(c, mapping)
        yield
        is_same = integers.compare(c, "==", before, _unrecorded_length(c, mapping))
        c.assume(is_same, Trap.RANGE, loops.MAY_INSERT)


def _unrecorded_length(c: Emitter, container: Value) -> Value:
    with journal.into(c, []):
        return calls.call_builtin(c, len, container)


def require_exact(c: Emitter, *terms: Value) -> None:
    """Floats add up the same in any order only if no sum needs rounding."""
    if c.keeps_journal and c.inference.knows((loops.MUST_BE_EXACT, (c.frame.path, c.node))):
        for term in terms:
            number = floats.operand(c, term)
            steps = c.op(f"fmul double {number}, {_EXACT_STEP}")
            is_whole = c.op(f"fcmp oeq double {steps}, {floats.intrinsic(c, 'floor', steps)}")
            is_small = c.op(
                f"fcmp olt double {floats.intrinsic(c, 'fabs', number)}, {_EXACT_LIMIT}"
            )
            c.assume(
                integers.both(c, is_whole, is_small),
                journal.order_trap(c),
                "a sum of floats that rounds, in the order of a set,",
                "sort the set first",
            )


def loop_over(c: Emitter, items: Value, body: iteration.Body, *, may_grow: bool) -> None:
    """Over a list or a tuple in memory. Unless it `may_grow`, it belongs to a set or a dict."""
    first_count = sequences.length(c, items)
    if not may_grow:
        journal.access(c, items, "[]")
    loop = loops.UnorderedLoop(c, items if may_grow else None)
    counts = [first_count]

    def goes_on(index: str) -> str:
        counts.append(sequences.length(c, items) if may_grow else first_count)
        return c.op(f"icmp slt i64 {index}, {counts[-1].ir}")

    def take(index: str) -> Value:
        with c.within(any_order=tuple(own_boxes(items.type))):
            return sequences.get(c, items, index)

    def one_round(index: str) -> None:
        loop.round(counts[-1], lambda: take(index), body)
        if not may_grow and isinstance(items.type, Ref):
            _check_unchanged(c, loop, items, first_count, lambda: take(index))

    flow.count(c, goes_on, one_round)
    loop.finish()


def _check_unchanged(
    c: Emitter, loop: loops.UnorderedLoop, items: Value, count: Value, take: Callable[[], Value]
) -> None:
    has_size = integers.compare(c, "==", count, sequences.length(c, items))
    if c.scope.handlers:  # which round gets that far depends on the order
        journal.stop_unless(c, c.op(f"or i1 {has_size}, {journal.is_single(c, count)}"))
    c.require(has_size, RuntimeError)
    if loop.is_order_dependent:  # CPython may go on to an item that took this one's place
        journal.stop_unless(c, ties.are_interchangeable(c, loop.item, take()).ir)


@intrinsic(ordering.in_any_order)
def _in_any_order(c: Emitter, items: Value) -> Value:
    def run(body: iteration.Body) -> None:
        flow.by_class(c, items, lambda one: over(one, body))

    def over(one: Value, body: iteration.Body) -> None:
        if sequences.length(c, one).range.high <= 1:
            with c.within(any_order=tuple(own_boxes(one.type))):
                iteration.iterate(c, one, body)
        else:
            loop_over(c, conversion.in_memory(c, one), body, may_grow=False)

    return iteration.iterator(c, run)


def worklist_of(c: Emitter, node: ast.While) -> tuple[idioms.Worklist, Value] | None:
    """If the loop empties a set, or a list that was filled in the order of one."""
    if c.frame.is_prelude or not (found := idioms.worklist(node)):
        return None
    pending = evaluate(c, found.pending)
    if not isinstance(pending.type, Ref):
        return None
    cls, is_scrambled = python_class(pending.type), _may_be_scrambled(pending.type)
    if (cls is set and not found.from_front) or (cls in (list, collections.deque) and is_scrambled):
        return found, pending
    return None


def _may_be_scrambled(type_: Type) -> bool:
    return any(SCRAMBLED in box.facts for box in own_boxes(type_))


def work_round(
    c: Emitter, loop: loops.UnorderedLoop, found: idioms.Worklist, rest: Callable[[], None]
) -> None:
    pending = evaluate(c, found.pending)
    taken: list[journal.Entry] = []

    def take() -> Value:
        with c.within(any_order=tuple(own_boxes(pending.type))), journal.into(c, taken):
            from_front = TRUE if found.from_front else FALSE
            return calls.call_builtin(c, worklists.take, pending, from_front)

    def body(item: Value) -> None:
        assignment.assign(c, found.target, item)
        rest()

    try:
        loop.round(calls.call_builtin(c, len, pending), take, body)
    finally:
        c.function.journal += taken  # a loop around this one has to know


intrinsic(ordering.loops_over_sets)(lambda c: TRUE if c.keeps_journal else FALSE)


@intrinsic(ordering.is_unordered)
def _is_unordered(c: Emitter) -> Value:
    start = c.unordered_loops[-1].start if c.unordered_loops else ()
    return TRUE if (c.frame, c.frame.variables[0]) in start else FALSE


@intrinsic(ordering.is_scrambled)
def _is_scrambled(c: Emitter, items: Value) -> Value:
    def one(member: Value) -> Value:
        return TRUE if journal.is_scrambled(c, subclasses.plain(c, member)) else FALSE

    return flow.by_class(c, items, one) if c.keeps_journal else FALSE


@intrinsic(ordering.keeps_sorted)
def _keeps_sorted(c: Emitter, mapping: Value) -> Value:
    return TRUE if any(KEPT_SORTED in box.facts for box in own_boxes(mapping.type)) else FALSE


@intrinsic(ordering.inherit_order)
def _inherit_order(c: Emitter, copy: Value, original: Value) -> Value:
    if journal.is_scrambled(c, original) and isinstance(copy.type, Ref):
        c.inference.note(copy.type.box, SCRAMBLED)
    return names.none(c)


@intrinsic(ordering.regardless_of_order)
def _regardless_of_order(c: Emitter, items: Value, function: Value, *arguments: Value) -> Value:
    boxes = own_boxes(items.type) if _may_be_scrambled(items.type) else ()
    with c.within(any_order=(*c.scope.any_order, *boxes)):
        return calls.call(c, function, [items, *arguments], {})


@intrinsic(ordering.is_ascending)
def _is_ascending(c: Emitter, members: Value) -> Value:
    if not isinstance(members.type, Ref) or python_class(members.type) is not set:
        return FALSE
    box = members.type.box.find()
    items = box.slots["_items"].type if "_items" in box.slots else None
    if box.facts & {CREATED, GAINS_MEMBERS} or not isinstance(items, Ref):
        return FALSE
    seen = c.inference.slot(items.box.find(), ITEM).observed
    if not (isinstance(seen, Int) and seen.within(Int(0, ordering.SMALLEST_TABLE - 1))):
        return FALSE
    c.inference.note(box, ASCENDING)  # so that each position that is written is checked
    return TRUE


@intrinsic(ordering.gains_members)
def _gains_members(c: Emitter, members: Value) -> Value:
    for box in own_boxes(members.type):
        if ASCENDING in box.find().facts:
            c.inference.note(box, GAINS_MEMBERS)
        box.find().facts.add(GAINS_MEMBERS)
    return names.none(c)


@intrinsic(ordering.takes_any)
def _takes_any(c: Emitter, members: Value) -> Value:
    is_allowed = own_boxes(members.type) & {box.find() for box in c.scope.any_order}
    return TRUE if is_allowed else FALSE


@intrinsic(ordering.stop_unless)
def _stop_unless(c: Emitter, condition: Value) -> Value:
    journal.stop_unless(c, comparisons.truth(c, condition))
    return names.none(c)
