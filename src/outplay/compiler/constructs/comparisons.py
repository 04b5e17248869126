"""Truth, equality, order, identity and membership."""

from __future__ import annotations

import ast
import functools
import itertools
import operator
from typing import Any

from outplay.compiler.analysis.types import (
    BOOL,
    CREATED,
    MUTATED,
    Atom,
    Const,
    Float,
    Int,
    Ref,
    Tuple,
    Type,
    Union,
    boxes_in,
)
from outplay.compiler.codegen import conversion, floats, flow, integers, tables
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.flow import Junction
from outplay.compiler.codegen.values import FALSE, TRUE, Value, boolean, integer, python_class
from outplay.compiler.constructs import (
    attributes,
    calls,
    emptiness,
    iteration,
    matching,
    numbers,
    speculation,
)
from outplay.compiler.constructs.dispatch import evaluate, intrinsic, located, syntax
from outplay.compiler.prelude import sequences as sequence_methods
from outplay.compiler.prelude.hashing import has_own_eq
from outplay.compiler.problems import Trap, Unsupported

_SYMBOLS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_METHODS = {
    "==": ("__eq__", "__eq__"),
    "!=": ("__ne__", "__ne__"),
    "<": ("__lt__", "__gt__"),
    "<=": ("__le__", "__ge__"),
    ">": ("__gt__", "__lt__"),
    ">=": ("__ge__", "__le__"),
}
TEXT_CELLS = "some strings are cells of an array, which NumPy makes afresh each time"
_CACHED_INTEGERS = Int(-5, 256)


@intrinsic(bool)
def _bool(c: Emitter, value: Value = FALSE) -> Value:
    return boolean(truth(c, value))


def truth(c: Emitter, value: Value) -> str:
    return flow.split(c, value, lambda member: boolean(_truth_of_member(c, member))).ir


def _truth_of_member(c: Emitter, value: Value) -> str:
    type_ = value.type
    if type_ is BOOL:
        return value.ir
    if isinstance(type_, Int):
        return integers.negate(c, integers.compare(c, "==", value, integer(0)))
    if found := tables.fold(c, bool, bool, [value]):
        return found.ir
    if isinstance(type_, Float):
        return c.op(f"fcmp une double {value.ir}, 0.0")
    if isinstance(type_, Atom) and (found := tables.tabulate(c, bool, bool, [value])):
        return found.ir
    for method in ("__len__",) if python_class(type_) is range else ("__bool__", "__len__"):
        if attributes.has_special(python_class(type_), method):
            return truth(c, calls.call_special(c, value, method))
    return "true"


@syntax(ast.Compare)
def _compare(c: Emitter, node: ast.Compare) -> Value:
    if found := emptiness.compared_with_nothing(c, node):
        return boolean(found)
    match node:
        case ast.Compare(
            item,
            [ast.In() | ast.NotIn() as how],
            [ast.BinOp(op=ast.Sub() | ast.BitAnd() | ast.BitOr()) as sets],
        ):
            return _in_combination(c, evaluate(c, item), how, sets)
    after = Junction(c)

    def chain() -> Value:
        left, result = evaluate(c, node.left), TRUE
        for op, comparator in zip(node.ops, node.comparators, strict=True):
            flow.leave_unless(c, truth(c, result), after, FALSE if result.type is BOOL else result)
            is_container = isinstance(op, ast.In | ast.NotIn)
            right = (iteration.evaluate_iterable if is_container else evaluate)(c, comparator)
            left, result = right, _one_comparison(c, op, left, right)
        return result

    after.add_path(chain)
    return after.enter()


def test_chain_at_once(c: Emitter, node: ast.Compare) -> str:
    def from_link(left: Value, link: int) -> str:
        right = evaluate(c, node.comparators[link])
        holds = truth(c, _one_comparison(c, node.ops[link], left, right))
        if link + 1 == len(node.ops):
            return holds
        return speculation.both(c, holds, node, lambda: from_link(right, link + 1))

    return from_link(evaluate(c, node.left), 0)


def _in_combination(c: Emitter, item: Value, how: ast.cmpop, node: ast.BinOp) -> Value:
    """`item in a - b` and the like, which for plain sets needs no new one."""
    first, second = evaluate(c, node.left), evaluate(c, node.right)
    if not (_is_plain_set(first) and _is_plain_set(second) and matching.is_plain(item.type)):
        made = located(c, node, lambda c, _: numbers.binary(c, node.op, first, second))
        return _one_comparison(c, how, item, made)
    here, there = (truth(c, _contains(c, side, item)) for side in (first, second))
    if isinstance(node.op, ast.BitOr):
        holds = integers.negate(
            c, integers.both(c, *(integers.negate(c, x) for x in (here, there)))
        )
    else:
        is_removed = isinstance(node.op, ast.Sub)
        holds = integers.both(c, here, integers.negate(c, there) if is_removed else there)
    return boolean(integers.negate(c, holds) if isinstance(how, ast.NotIn) else holds)


def _is_plain_set(value: Value) -> bool:
    return not isinstance(value.type, Union) and python_class(value.type) in (set, frozenset)


def _one_comparison(c: Emitter, op: ast.cmpop, left: Value, right: Value) -> Value:
    if isinstance(op, ast.Is | ast.IsNot):
        holds = identical(c, left, right)
    elif isinstance(op, ast.In | ast.NotIn):
        holds = truth(c, flow.by_class(c, right, lambda container: _contains(c, container, left)))
    else:
        return compare(c, _SYMBOLS[type(op)], left, right)
    return boolean(integers.negate(c, holds) if isinstance(op, ast.IsNot | ast.NotIn) else holds)


def _contains(c: Emitter, container: Value, item: Value) -> Value:
    if attributes.has_special(python_class(container.type), "__contains__"):
        return calls.call_special(c, container, "__contains__", item)
    return calls.call_builtin(c, sequence_methods.Sequence.__contains__, container, item)


def _is_equal_only_to_itself(type_: Type) -> bool:
    return isinstance(type_, Atom) and all(
        type(symbol.value) is str
        or attributes.class_member(type(symbol.value).__mro__, "__eq__") is object.__eq__
        or symbol.value is None
        for symbol in type_.symbols
    )


def _same_atom(c: Emitter, left: Value, right: Value) -> str:
    assert isinstance(left.type, Atom) and isinstance(right.type, Atom)
    if not left.type.symbols & right.type.symbols:
        return "false"
    if len(left.type.symbols | right.type.symbols) == 1:
        return "true"
    return c.op(f"icmp eq i64 {left.ir}, {right.ir}")


def compare(c: Emitter, symbol: str, left: Value, right: Value) -> Value:
    def members(a: Value, b: Value) -> Value:
        if symbol in ("==", "!=") and all(_is_equal_only_to_itself(v.type) for v in (a, b)):
            same = _same_atom(c, a, b)
            return boolean(same if symbol == "==" else integers.negate(c, same))
        return flow.by_class(c, a, lambda x: flow.by_class(c, b, lambda y: _alike(c, symbol, x, y)))

    if symbol in ("==", "!=") and (same := _same_cell(c, left, right)):
        return boolean(same if symbol == "==" else integers.negate(c, same))
    return flow.split(c, left, lambda a: flow.split(c, right, lambda b: members(a, b)))


def _same_cell(c: Emitter, left: Value, right: Value) -> str | None:
    """`==` on values such as `None` or an int, without a branch on which each is."""
    sides = [side.items if isinstance(side.type, Union) else [side] for side in (left, right)]
    kinds = [member.type for side in sides for member in side]
    if len(kinds) == 2 or not all(isinstance(k, Int) or _is_equal_only_to_itself(k) for k in kinds):
        return None

    def is_in_use(side: Value, tag: int) -> str:
        return c.op(f"icmp eq i8 {side.ir}, {tag}") if isinstance(side.type, Union) else "true"

    differ = "true"
    for (mine, a), (theirs, b) in itertools.product(*map(enumerate, sides)):
        if isinstance(a.type, Int) == isinstance(b.type, Int):
            same = integers.both(c, is_in_use(left, mine), is_in_use(right, theirs))
            # The parts of a member that isn't in use may be poison.
            equal = c.op(f"freeze i1 {compare(c, '==', a, b).ir}")
            differ = integers.both(c, differ, integers.negate(c, integers.both(c, same, equal)))
    c.function.unpredictable.add(differ)
    return integers.negate(c, differ)


def _alike(c: Emitter, symbol: str, left: Value, right: Value) -> Value:
    method, reflected = _METHODS[symbol]
    function = getattr(operator, method)
    if not (numbers.is_number(left.type) and numbers.is_number(right.type)) and (
        folded := tables.fold(c, function, function, [left, right])
    ):
        return folded
    if symbol == "!=" and _negates_eq(left) and _negates_eq(right):
        return boolean(integers.negate(c, truth(c, _alike(c, "==", left, right))))
    left, right = numbers.plain_number(c, left, method), numbers.plain_number(c, right, reflected)
    if numbers.is_number(left.type) and numbers.is_number(right.type):
        if isinstance(left.type, Float) or isinstance(right.type, Float):
            return boolean(floats.compare(c, symbol, left, right))
        left, right = integers.from_bool(c, left), integers.from_bool(c, right)
        return boolean(integers.compare(c, symbol, left, right))
    if (
        isinstance(left.type, Atom)
        and isinstance(right.type, Atom)
        and (looked_up := tables.tabulate(c, function, function, [left, right]))
    ):
        return looked_up
    if symbol == "==" and _is_plain_tuple(left) and _is_plain_tuple(right):
        return _equal_tuples(c, left.items, right.items)

    def by_default() -> Value:
        plain = [numbers.plain_number(c, value) for value in (left, right)]
        if all(numbers.is_number(value.type) for value in plain):  # an IntEnum's method declined
            return _alike(c, symbol, *plain)
        if symbol not in ("==", "!="):
            c.fail(TypeError)
        same = identical(c, left, right)
        return boolean(same if symbol == "==" else integers.negate(c, same))

    attempts = [(left, method, right), (right, reflected, left)]
    if calls.is_of_subclass(right, left):
        attempts.reverse()
    return calls.first_implemented(c, attempts, by_default)


def _negates_eq(value: Value) -> bool:
    """Not so for a subclass of a builtin that overrides only `__eq__`."""
    cls: Any = python_class(value.type)
    keeps_builtins = has_own_eq(cls) and cls.__ne__ is not object.__ne__
    return not (keeps_builtins or attributes.has_own_method(value, "__ne__"))


def _is_plain_tuple(value: Value) -> bool:
    return isinstance(value.type, Tuple) and value.type.cls.__eq__ is tuple.__eq__  # type: ignore[comparison-overlap]


def _equal_tuples(c: Emitter, first: list[Value], second: list[Value]) -> Value:
    is_as_long = TRUE if len(first) == len(second) else FALSE
    if all(matching.is_plain(item.type) for item in first + second):
        pairs = zip(first, second, strict=True) if is_as_long is TRUE else ()
        each = [matching.matches(c, a, b).ir for a, b in pairs]  # with no branch
        return boolean(functools.reduce(lambda a, b: integers.both(c, a, b), each, is_as_long.ir))
    after = Junction(c)

    def in_turn() -> Value:
        for a, b in zip(first, second, strict=False):
            flow.leave_unless(c, matching.matches(c, a, b).ir, after, FALSE)
        return is_as_long

    after.add_path(in_turn)
    return after.enter()


def identical(c: Emitter, left: Value, right: Value) -> str:
    def members(a: Value, b: Value) -> Value:
        return boolean(_identical_members(c, a, b))

    return flow.split(c, left, lambda a: flow.split(c, right, lambda b: members(a, b))).ir


def _identical_members(c: Emitter, left: Value, right: Value) -> str:
    a, b = left.type, right.type
    if isinstance(a, Atom) and isinstance(b, Atom):
        shares_text = any(type(symbol.value) is str for symbol in a.symbols & b.symbols)
        if shares_text and not c.frame.is_prelude and c.inference.knows(TEXT_CELLS):
            raise Unsupported("`is` on text that may be a numpy.str_", "compare with ==")
        return _same_atom(c, left, right)
    if isinstance(a, Atom) or isinstance(b, Atom):
        atom, other = (a, b) if isinstance(a, Atom) else (b, a)
        assert isinstance(atom, Atom)
        if python_class(other) is not str or not any(type(s.value) is str for s in atom.symbols):
            return "false"
    elif python_class(a) is not python_class(b):
        return "false"
    elif a is BOOL:
        return integers.compare(c, "==", integers.from_bool(c, left), integers.from_bool(c, right))
    elif isinstance(a, Int):
        integers.assume_within(c, left, _CACHED_INTEGERS, Trap.FINAL, "`is` on large integers")
        return integers.compare(c, "==", left, right)
    elif isinstance(a, Const) and isinstance(b, Const) and not _may_be_copies(c, a, b):
        return "true" if a == b else "false"
    elif isinstance(c.inference.at_run_time(a), Ref):
        return _same_object(c, conversion.in_memory(c, left), conversion.in_memory(c, right))
    raise Unsupported(f"`is` on a {python_class(a).__name__}", "compare with ==")


def _may_be_copies(c: Emitter, *constants: Const) -> bool:
    """One constant stands for the equal attributes of all the objects in a box."""
    game = c.state.box
    origins = [origin for constant in constants for origin in constant.origins]
    owners = {origin.attribute[0] for origin in origins if origin.attribute}
    is_of_many = bool(owners - {game.cls}) or (bool(owners) and CREATED in game.facts)
    return is_of_many or any(origin.expression for origin in origins)


def _same_object(c: Emitter, left: Value, right: Value) -> str:
    assert isinstance(left.type, Ref) and isinstance(right.type, Ref)
    for box in (left.type.box, right.type.box):
        # In the state, it would be a copy.
        if any(origin.outside for origin in box.origins) and box in boxes_in(Ref(c.state.box)):
            raise Unsupported(f"`is` on a module-level {box.cls.__name__}", "compare with ==")
        c.inference.note(box, MUTATED)
    return c.op(f"icmp eq ptr {left.ir}, {right.ir}") if left.type == right.type else "false"
