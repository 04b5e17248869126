"""The primitive operations on lists, tuples and strings. The prelude builds the rest on them."""

from __future__ import annotations

from outplay.compiler.analysis.types import (
    ITEM,
    NEVER,
    Atom,
    Const,
    Float,
    Frozen,
    Int,
    Ref,
    Tuple,
    Type,
    parts_of,
)
from outplay.compiler.codegen import conversion, flow, integers, memory, sequences, tables
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import (
    FALSE,
    TRUE,
    UNKNOWN,
    Value,
    boolean,
    integer,
    known,
    python_class,
    tuple_of,
)
from outplay.compiler.constructs import calls, iteration, matching, names, numbers, subclasses
from outplay.compiler.constructs.dispatch import intrinsic
from outplay.compiler.prelude import primitives, small_keys
from outplay.compiler.problems import Trap

_LONGEST_SPELLED_OUT = 16
_LONGEST_SEARCHED_SET = 6
_LARGE_KEYS = "a key that is a large or negative number"


def is_indexable(type_: Type) -> bool:
    """Whether `codegen.sequences` can reach the items directly."""
    if isinstance(type_, Atom):
        return all(type(symbol.value) is str for symbol in type_.symbols)
    cls = python_class(type_)
    return cls in (list, str) or (issubclass(cls, tuple) and cls.__iter__ is tuple.__iter__)


def holds_references(type_: Type) -> bool:
    """Whether indexing gives the stored object itself, rather than a view or a default."""
    return python_class(type_) in (list, dict)


def fixed_items(c: Emitter, value: Value) -> list[Value] | None:
    """The items of a short sequence whose length is known while compiling."""
    if not is_indexable(value.type):
        return None
    if isinstance(value.type, Tuple):
        return value.items
    count, whole = known(sequences.length(c, value)), known(value)
    if count is UNKNOWN or count > _LONGEST_SPELLED_OUT:
        return None
    if isinstance(value.type, Atom) and count == 1:
        return [value]
    if isinstance(whole, str):
        return [conversion.constant(c, letter) for letter in whole]
    return [sequences.get(c, value, str(index)) for index in range(count)]


@intrinsic(len)
def _len(c: Emitter, value: Value) -> Value:
    return calls.call_special(c, value, "__len__")


@intrinsic(list.__len__, tuple.__len__, str.__len__)
def _length(c: Emitter, sequence: Value) -> Value:
    is_atom = isinstance(sequence.type, Atom)
    return (is_atom and tables.tabulate(c, len, len, [sequence])) or sequences.length(c, sequence)


def _pick(c: Emitter, sequence: Value, index: str) -> Value:
    """An item of any sequence, at an index known to be in range."""
    if not isinstance(sequence.type, Tuple):
        return sequences.get(c, sequence, index)
    items = sequence.items
    if not items:
        c.fail(IndexError)
    if index.isdigit() and int(index) < len(items):
        return items[int(index)]
    if len(items) > 2 and (table := tables.fold(c, list, list, [sequence])):
        return sequences.get(c, table, index)
    tests = [c.op(f"icmp eq i64 {index}, {position}") for position in range(len(items))]
    return flow.cases(
        c, [(test, lambda item=item: item) for test, item in zip(tests, items, strict=True)]
    )


def _position(c: Emitter, sequence: Value, key: Value) -> str:
    index, count = numbers.as_index(c, key), sequences.length(c, sequence)
    if known(index) is not UNKNOWN and known(count) is not UNKNOWN:
        c.require("true" if -known(count) <= known(index) < known(count) else "false", IndexError)
        return str(known(index) % known(count))
    return sequences.checked_index(c, index, count)


@intrinsic(list.__getitem__, tuple.__getitem__, str.__getitem__)
def _get_item(c: Emitter, sequence: Value, key: Value) -> Value | None:
    if python_class(key.type) is slice:
        if isinstance(sequence.type, Tuple) and known(key) is not UNKNOWN and known(key).step != 0:
            return tuple_of(sequence.items[known(key)])
        return None
    if (
        isinstance(sequence.type, Atom)
        and known(sequence) is UNKNOWN
        and (looked_up := tables.tabulate(c, str.__getitem__, "index", [sequence, key]))
    ):
        return looked_up
    return _pick(c, sequence, _position(c, sequence, key))


@intrinsic(list.__setitem__)
def _set_item(c: Emitter, sequence: Value, key: Value, value: Value) -> Value | None:
    if python_class(key.type) is slice:
        return None
    sequence = memory.about_to_change(c, sequence)
    sequences.put(c, sequence, _position(c, sequence, key), value)
    return names.none(c)


@intrinsic(list.append)
def _append(c: Emitter, sequence: Value, value: Value) -> Value:
    sequences.append(c, memory.about_to_change(c, sequence), value)
    return names.none(c)


@intrinsic(tuple.__add__)
def _concatenate(c: Emitter, first: Value, second: Value) -> Value | None:
    if (
        isinstance(first.type, Tuple)
        and isinstance(second.type, Tuple)
        and is_indexable(second.type)
    ):
        return tuple_of(first.items + second.items)
    return None


@intrinsic(tuple.__mul__, tuple.__rmul__)
def _repeat(c: Emitter, items: Value, times: Value) -> Value | None:
    if isinstance(items.type, Tuple) and known(times) in range(_LONGEST_SPELLED_OUT):
        return tuple_of(items.items * known(times))
    return None


@intrinsic(tuple)
def _tuple(c: Emitter, items: Value | None = None) -> Value | None:
    if items is None or (isinstance(items.type, Tuple) and is_indexable(items.type)):
        return tuple_of(items.items if items else [])
    return items if isinstance(items.type, Frozen) and items.type.cls is tuple else None


@intrinsic(set.__contains__, frozenset.__contains__)
def _in_small_set(c: Emitter, members: Value, item: Value) -> Value | None:
    is_small = isinstance(members.type, Const) and len(known(members)) <= _LONGEST_SEARCHED_SET
    if not is_small or not isinstance(item.type, Int | Tuple) or not matching.is_plain(item.type):
        return None
    found = "false"
    for member in sorted(known(members), key=repr):
        same = matching.matches(c, conversion.constant(c, member), item)
        found = c.op(f"or i1 {found}, {same.ir}")
    return boolean(found)


@intrinsic(small_keys.may_have_any)
def _may_have_any(c: Emitter, codes: Value) -> Value:
    if isinstance(codes.type, Ref | Frozen):
        return FALSE if sequences.item_type(codes.type) is NEVER else TRUE
    return FALSE if known(sequences.length(c, codes)) == 0 else TRUE


@intrinsic(small_keys.is_made_of_ints)
def _is_made_of_ints(c: Emitter, key: Value) -> Value:
    is_tuple = isinstance(key.type, Tuple) and key.type.cls is tuple
    return (
        TRUE if all(isinstance(k.type, Int) for k in (key.items if is_tuple else [key])) else FALSE
    )


@intrinsic(small_keys.is_small)
def _is_small(c: Emitter, code: Value, codes: Value) -> Value:
    holds = integers.compare(c, "<", code, integer(small_keys.SMALL_CODES))
    if holds in ("true", "false"):
        return boolean(holds)
    has_failed = any(site.construct == _LARGE_KEYS for site in c.inference.assumptions.relaxed)
    if has_failed or _may_have_any(c, codes) is TRUE:
        c.inference.learn(_LARGE_KEYS)  # for every container, as each failure costs a compilation
    if c.inference.knows(_LARGE_KEYS):
        return boolean(holds)
    c.assume(holds, Trap.RANGE, _LARGE_KEYS)
    return TRUE


@intrinsic(primitives.is_sequence)
def _is_sequence(c: Emitter, value: Value) -> Value:
    return flow.by_class(c, value, lambda one: TRUE if is_indexable(one.type) else FALSE)


@intrinsic(primitives.is_quick_to_scan)
def _is_quick_to_scan(c: Emitter, sequence: Value, value: Value) -> Value:
    if not (isinstance(sequence.type, Ref) and sequence.type.box.cls is list):
        return FALSE
    both = Tuple((sequences.item_type(sequence.type), value.type))
    is_simple = matching.is_plain(both) and not any(
        isinstance(p, Float | Frozen) for p in parts_of(both)
    )
    is_short = sequences.length(c, sequence).range.high <= _LONGEST_SPELLED_OUT
    return TRUE if is_simple and is_short else FALSE


def _operand(c: Emitter, index: Value) -> str:
    return integers.resize(c, index, 64)


@intrinsic(primitives.item)
def _item(c: Emitter, sequence: Value, index: Value) -> Value:
    return flow.by_class(
        c, sequence, lambda one: _pick(c, subclasses.plain(c, one), _operand(c, index))
    )


@intrinsic(primitives.put)
def _put(c: Emitter, sequence: Value, index: Value, value: Value) -> Value:
    sequences.put(c, memory.about_to_change(c, sequence), _operand(c, index), value)
    return names.none(c)


@intrinsic(primitives.truncate)
def _truncate(c: Emitter, sequence: Value, count: Value) -> Value:
    sequence = memory.about_to_change(c, sequence)
    assert isinstance(sequence.type, Ref)
    slot = c.inference.slot(sequence.type.box, ITEM)
    if not slot.stored:  # a dropped item may still be in use, so it can't live in the list's bytes
        slot.stored = True
        c.inference.changes += 1
    sequences.truncate(c, sequence, count)
    return names.none(c)


@intrinsic(primitives.collect)
def _collect(c: Emitter, items: Value, count: Value | None = None) -> Value:
    if count is not None:
        count = integers.extreme(c, max, count, integer(0))
    made = sequences.new_list(c, count)
    iteration.iterate(c, items, lambda item: sequences.append(c, made, item, has_room=bool(count)))
    return made


@intrinsic(primitives.as_tuple)
def _as_tuple(c: Emitter, made: Value) -> Value:
    return _frozen(c, made, tuple)


@intrinsic(primitives.as_text)
def _as_text(c: Emitter, made: Value) -> Value:
    return _frozen(c, made, str)


def _frozen(c: Emitter, made: Value, cls: type) -> Value:
    made = conversion.in_memory(c, made)
    sequences.inspect(c, made.type)
    sequences.require_order(c, made)
    return Value(Frozen(cls, sequences.item_type(made.type)), made.parts)


@intrinsic(slice)
def _slice(c: Emitter, first: Value, stop: Value | None = None, step: Value | None = None) -> Value:
    none = names.none(c)
    return tuple_of([none, first, none] if stop is None else [first, stop, step or none], slice)
