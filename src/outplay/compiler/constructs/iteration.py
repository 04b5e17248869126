"""Iteration, turned inside out: the producer is given a function that generates the loop's body.

So a generator costs nothing at run time. One that is stored, or used twice, can't be expanded like
that: its items are worked out at once, provided that nothing could tell.
"""

from __future__ import annotations

import ast
import contextlib
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from outplay.compiler.analysis.types import (
    INT64,
    LENGTH,
    MOVED_IN_LOOP,
    READ_AHEAD,
    Atom,
    Box,
    Const,
    Int,
    Ref,
    Static,
    Tuple,
    Type,
    boxes_in,
    is_static,
)
from outplay.compiler.codegen import conversion, flow, integers, journal, memory, sequences, tables
from outplay.compiler.codegen.emitter import Emitter, Variable
from outplay.compiler.codegen.ir import Function
from outplay.compiler.codegen.values import (
    UNKNOWN,
    Value,
    integer,
    known,
    python_class,
    tuple_of,
)
from outplay.compiler.constructs import attributes, calls, containers, names, numbers
from outplay.compiler.constructs.dispatch import evaluate, intrinsic
from outplay.compiler.constructs.set_order import ordering
from outplay.compiler.prelude import cursors, primitives
from outplay.compiler.problems import Trap, Unsupported

Body = Callable[[Value], None]

_MOST_COPIES = 16
_MOST_UNROLLED_RANGE = 8
_LARGEST_UNROLLED = 900
_LONGEST_WITHOUT_POLLING = 1 << 16
_COUNTER = Int(-(2**62), 2**62)


@dataclass(frozen=True, eq=False)
class _Iterator:
    run: Callable[[Body, list[Value]], None]
    captured: Variable


def is_iterator(type_: Type) -> bool:
    return isinstance(type_, Static) and isinstance(type_.thing, _Iterator)


def iterator(c: Emitter, run: Callable[[Body], None]) -> Value:
    """For use on the spot."""
    return Value(Static(_unused(c, lambda body, _: run(body), [])))


def generator(c: Emitter, run: Callable[[Body, list[Value]], None], captured: list[Value]) -> Value:
    """An iterator that may go anywhere. `run` must use no values but those it is given back."""
    key = ("stored iterator", c.site)
    made = Value(Static(_unused(c, run, captured), key, is_portable=True))
    return _in_advance(c, made) if c.inference.knows(key) else made


def _unused(
    c: Emitter, run: Callable[[Body, list[Value]], None], captured: list[Value]
) -> _Iterator:
    frame = c.frame
    frame.iterators += 1
    variable = frame, f"{flow.UNUSED_ITERATOR}{frame.iterators}"
    c.variables[variable] = tuple_of(captured)
    return _Iterator(run, variable)


def _in_advance(c: Emitter, items: Value) -> Value:
    """A cursor over all the items. Making them must change nothing that exists already."""
    producer, key = Function(""), ("can't run ahead", c.site)
    if c.inference.knows(key):
        raise Unsupported(
            "storing or reusing an iterator that changes other data", "make a list of it first"
        )
    with watching(c, producer), c.within(handlers=()), names.pinning(c) as given:
        made = calls.call_builtin(c, list, items)

    def check() -> None:
        existing = set(boxes_in(tuple_of(given).type))
        if touched(producer, "changes") & existing:
            c.inference.learn(key)
        for box in touched(producer, "reads") & existing:
            c.inference.note(box, READ_AHEAD)

    c.deferred_checks.append(check)
    return calls.call_builtin(c, cursors.Cursor, made)


@intrinsic(cursors.edits)
def _edits(c: Emitter) -> Value:
    return Value(INT64, (memory.edits(c),))


def touched(function: Function, *kinds: str) -> set[Box]:
    effects = [effect for effect in function.all_effects() if isinstance(effect, tuple)]
    return {box.find() for kind, box in effects if kind in kinds}


def in_scope(c: Emitter, body: Body) -> Body:
    """`body`, made to run in the current scope wherever the producer calls it from."""
    scope, node, place = c.scope, c.node, c.place

    def scoped(item: Value) -> None:
        with c.within(scope):
            c.node, c.place = node, place
            body(item)

    scoped.__wrapped__ = body  # type: ignore[attr-defined]
    return scoped


def unscoped(body: Body) -> Body:
    inner: Body = inspect.unwrap(body)
    return inner


def evaluate_iterable(c: Emitter, node: ast.expr) -> Value:
    """A list that is only looked through needn't be built."""
    if isinstance(node, ast.List) and not any(isinstance(e, ast.Starred) for e in node.elts):
        return tuple_of([evaluate(c, item) for item in node.elts])
    match node:
        case ast.Call(ast.Name("tuple") as name, [items], []) if (
            c.keeps_journal
            and not isinstance(items, ast.Starred)
            and known(evaluate(c, name)) is tuple
        ):
            # Unlike a tuple, a list can be marked as being in the order of a set.
            source = evaluate(c, items)
            return calls.call_builtin(
                c, tuple if python_class(source.type) is tuple else list, source
            )
    return evaluate(c, node)


def iterate(c: Emitter, iterable: Value, body: Body) -> None:
    scoped = in_scope(c, body)
    flow.by_class(c, iterable, lambda one: _iterate_alike(c, one, scoped))


def _iterate_alike(c: Emitter, iterable: Value, body: Body) -> None:
    type_, cls = iterable.type, python_class(iterable.type)
    if isinstance(type_, Static) and isinstance(type_.thing, _Iterator):
        variable = type_.thing.captured
        captured = names.read(c, variable) if variable in c.variables else flow.USED
        if not isinstance(captured.type, Tuple):
            c.inference.not_storable(type_)
            raise Unsupported("using an iterator more than once", "make a list of it first")
        c.variables[variable] = flow.USED
        type_.thing.run(body, captured.items)
    elif cls is range:
        _iterate_range(c, iterable, body)
    elif cls is list and journal.is_scrambled(c, iterable):
        ordering.loop_over(c, iterable, body, may_grow=True)
    elif containers.is_indexable(type_):
        _iterate_sequence(c, iterable, lambda _, item: body(item))
    elif (
        isinstance(type_, Const | Atom)
        and not calls.has_arbitrary_order(iterable)
        and (items := tables.fold(c, tuple, tuple, [iterable]))
    ):
        _iterate_alike(c, items, body)
    else:
        items = calls.call_special(c, iterable, "__iter__")
        flow.by_class(c, items, lambda one: iterate(c, _stepping(c, one), body))


def _stepping(c: Emitter, items: Value) -> Value:
    """What `__iter__` returned, as something whose own `__iter__` isn't asked again."""
    has_next = attributes.has_own_method(items, "__next__")
    return calls.call_builtin(c, cursors.steps_of, items) if has_next else items


def _unroll(c: Emitter, count: int, body: Callable[[int], None], *, must: bool = False) -> bool:
    """Repeat the body with constant indexes, unless that has proved to make too much code."""
    key = ("too large to unroll", c.site, count)
    if not must and (c.copies * count > _MOST_COPIES or c.inference.knows(key)):
        return False
    outer, start = c.copies, c.function.size
    c.copies *= max(count, 1)
    shared: int | None = None

    def is_too_large() -> bool:
        # Functions that a later round needs its own version of are copies too.
        versions = 0 if shared is None else c.module.size - c.function.size - shared
        return c.function.size - start + versions > _LARGEST_UNROLLED and count > 2 and not must

    try:
        for index in range(count):
            body(index)
            shared = c.module.size - c.function.size if shared is None else shared
            if is_too_large():
                break  # the pass will be repeated, with a loop here
    finally:
        c.copies = outer
        if is_too_large():
            c.inference.learn(key)
    return True


def _iterate_sequence(c: Emitter, sequence: Value, body: Callable[[Value, Value], None]) -> None:
    count = sequences.length(c, sequence)
    if isinstance(sequence.type, Tuple | Const | Atom) and known(count) is not UNKNOWN:
        items = containers.fixed_items(c, sequence)
        must = items is not None and (is_static(sequence.type) or len(items) <= 1)
        if items is not None and _unroll(
            c, len(items), lambda n: body(integer(n), items[n]), must=must
        ):
            return
    if isinstance(sequence.type, Tuple) and (table := tables.fold(c, list, list, [sequence])):
        sequence = table
    sequence = conversion.in_memory(c, sequence)
    indexes = Int(0, max(count.range.high - 1, 0))

    def goes_on(index: str) -> str:
        # The length is read again each round, as the body may change it.
        limit = count if known(count) is not UNKNOWN else sequences.length(c, sequence)
        return c.op(f"icmp slt i64 {index}, {limit.ir}")

    flow.count(c, goes_on, lambda n: body(Value(indexes, (n,)), sequences.get(c, sequence, n)))


@contextlib.contextmanager
def watching(c: Emitter, watched: Function) -> Iterator[None]:
    """Record in `watched` the effects of the code generated meanwhile."""
    function = c.function
    effects, callees = function.effects, function.callees
    function.effects, function.callees = watched.effects, watched.callees
    try:
        yield
    finally:
        # In place, as they may themselves be those of something watched.
        effects |= watched.effects
        callees += watched.callees
        function.effects, function.callees = effects, callees


def can_run_ahead(c: Emitter) -> bool:
    return not c.inference.knows(("can't run ahead", c.site))


def run_ahead(
    c: Emitter,
    produce: Callable[[], Value],
    use: Body,
    shared: set[Box] | None,
    must_only_read: bool = False,
) -> None:
    """Produce all items before using any, which is right only if neither side can tell."""
    producer, consumer = Function(""), Function("")

    def common(function: Function, *kinds: str) -> set[Box]:
        return {
            box
            for box in touched(function, *kinds)
            if shared is None or box in map(Box.find, shared)
        }

    def check() -> None:
        changed = common(producer, "changes")
        if (
            (changed and must_only_read)
            or changed & common(consumer, "reads", "changes")
            or common(consumer, "changes") & common(producer, "reads")
        ):
            c.inference.learn(key)

    if c.inference.knows(key := ("can't run ahead", c.site)):
        raise Unsupported(
            "a recursive or zipped generator that shares changing data with the loop over it",
            "make a list of it first",
        )
    c.deferred_checks.append(check)
    with watching(c, producer):
        items = produce()
    with watching(c, consumer):
        use(items)


@intrinsic(primitives.ahead)
def _ahead(c: Emitter, produce: Value) -> Value:
    return iterator(
        c, lambda body: run_ahead(c, lambda: calls.call(c, produce, [], {}), body, None)
    )


@intrinsic(primitives.moved)
def _moved(c: Emitter, items: Value) -> Value:
    if isinstance(items.type, Ref):
        c.function.effects.add(("moves", items.type.box))
        if MOVED_IN_LOOP in items.type.box.facts:
            memory.count_edit(c)
    return names.none(c)


@intrinsic(primitives.while_unmoved)
def _while_unmoved(c: Emitter, items: Value, values: Value) -> Value:
    def run(body: Body, captured: list[Value]) -> None:
        type_, loop = captured[0].type, Function("")
        if not isinstance(type_, Ref):
            iterate(c, captured[1], body)
            return
        before = memory.edits(c) if MOVED_IN_LOOP in type_.box.facts else None

        def check_unmoved() -> None:
            if before:
                is_same = c.op(f"icmp eq i64 {memory.edits(c)}, {before}")
                c.assume(
                    is_same, Trap.FINAL, "changing a deque in a loop over it", "loop over a copy"
                )

        def one_round(item: Value) -> None:
            check_unmoved()
            body(item)

        def check() -> None:
            if type_.box in touched(loop, "moves"):
                c.inference.note(type_.box, MOVED_IN_LOOP)

        c.deferred_checks.append(check)
        with watching(c, loop):
            iterate(c, captured[1], one_round)
        check_unmoved()

    return generator(c, run, [items, values])


@intrinsic(primitives.numbered)
def _numbered(c: Emitter, sequence: Value) -> Value:
    def run(body: Body) -> None:
        flow.by_class(
            c, sequence, lambda one: _iterate_sequence(c, one, lambda *pair: body(tuple_of(pair)))
        )

    return iterator(c, run)


@intrinsic(range)
def _range(
    c: Emitter, first: Value, second: Value | None = None, step: Value | None = None
) -> Value:
    bounds = [integer(0), first] if second is None else [first, second]
    parts = [numbers.as_index(c, part) for part in (*bounds, step or integer(1))]
    c.require(integers.negate(c, integers.compare(c, "==", parts[2], integer(0))), ValueError)
    return tuple_of(parts, range)


def _iterate_range(c: Emitter, numbers_: Value, body: Body) -> None:
    whole = known(numbers_)
    if (
        whole is not UNKNOWN
        and not whole[_MOST_UNROLLED_RANGE:]
        and _unroll(c, len(whole), lambda n: body(integer(whole[n])), must=len(whole) <= 1)
    ):
        return
    start, stop, step = numbers_.items
    if abs(known(step)) != 1 if known(step) is not UNKNOWN else True:
        start, stop, step = (_countable(c, part, _COUNTER) for part in (start, stop, step))
    else:
        start, stop = (_countable(c, part, Int(-(2**63), 2**63 - 1)) for part in (start, stop))
    rising = Int(start.range.low, max(stop.range.high - 1, start.range.low))
    falling = Int(min(stop.range.low + 1, start.range.high), start.range.high)
    range_ = (
        rising if step.range.low >= 0 else falling if step.range.high <= 0 else rising.hull(falling)
    )

    def goes_on(counter: str) -> str:
        below, above = (c.op(f"icmp {how} i64 {counter}, {stop.ir}") for how in ("slt", "sgt"))
        ascends = integers.compare(c, ">", step, integer(0))
        return c.op(f"select i1 {ascends}, i1 {below}, i1 {above}")

    def one_round(counter: str) -> None:
        if range_.high - range_.low > _LONGEST_WITHOUT_POLLING and not c.frame.is_prelude:
            c.poll_interrupt()
        body(Value(range_, (counter,)))

    flow.count(c, goes_on, one_round, start.ir, step.ir)


def _countable(c: Emitter, bound: Value, limit: Int) -> Value:
    return integers.assume_within(c, bound, limit, Trap.FINAL, "a range beyond 62 bits")


@intrinsic(primitives.successor)
def _successor(c: Emitter, count: Value) -> Value:
    return Value(Int(0, LENGTH.high << 16), (c.op(f"add nsw i64 {count.ir}, 1"),))


@intrinsic(primitives.poll)
def _poll(c: Emitter) -> Value:
    c.poll_interrupt()
    return names.none(c)


@intrinsic(iter)
def _iter(c: Emitter, values: Value) -> Value | None:
    """An iterator is its own."""
    if is_iterator(values.type) or python_class(values.type) is cursors.Cursor:
        return values
    is_users = not flow.is_mixed(values.type) and attributes.has_own_method(values, "__next__")
    return calls.call_special(c, values, "__iter__") if is_users else None


@intrinsic(next)
def _next(c: Emitter, items: Value, *default: Value) -> Value | None:
    if flow.is_mixed(items.type):
        return flow.by_class(c, items, lambda one: calls.call_builtin(c, next, one, *default))
    if python_class(items.type) is cursors.Cursor or not attributes.has_own_method(
        items, "__next__"
    ):
        return None
    return calls.call_builtin(c, cursors.step_of, items, *default)
