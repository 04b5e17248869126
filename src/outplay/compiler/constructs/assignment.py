"""Assignment in all its forms, unpacking and `del`."""

from __future__ import annotations

import ast
import itertools

from outplay.compiler.analysis.types import UNSET, Const, Ref, Static
from outplay.compiler.codegen import conversion, flow, integers, sequences
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import Value, integer, tuple_of
from outplay.compiler.constructs import attributes, calls, containers, names, numbers, tallies
from outplay.compiler.constructs.dispatch import evaluate, located, syntax


def assign(c: Emitter, target: ast.expr, value: Value) -> None:
    if isinstance(target, ast.Name):
        names.store(c, target.id, value)
    else:
        located(c, target, lambda c, _: _assign_part(c, target, value))


def _assign_part(c: Emitter, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Attribute():
            owner = evaluate(c, target.value)
            attributes.put(c, owner, attributes.mangled(c, target.attr), value)
        case ast.Subscript():
            owner, key = evaluate(c, target.value), evaluate(c, target.slice)
            calls.call_special(c, owner, "__setitem__", key, value)
        case ast.Tuple() | ast.List():
            targets = target.elts
            star = next((n for n, t in enumerate(targets) if isinstance(t, ast.Starred)), None)
            items = flow.by_class(c, value, lambda one: unpack(c, one, len(targets), star)).items
            for inner, item in zip(targets, items, strict=True):
                assign(c, inner.value if isinstance(inner, ast.Starred) else inner, item)


def unpack(c: Emitter, value: Value, count: int, star: int | None) -> Value:
    """A tuple of `count` values, in which the one at `star` is a list of all the spare items."""
    items = containers.fixed_items(c, value)
    if items is not None and star is None:
        c.require("true" if len(items) == count else "false", ValueError)
        return tuple_of(items)
    if items is not None and star is not None:
        c.require("true" if len(items) >= count - 1 else "false", ValueError)
        end = len(items) - (count - 1 - star)
        return tuple_of([*items[:star], sequences.list_from(c, items[star:end]), *items[end:]])
    if isinstance(value.type, Static) and star is None:
        # Python asks an iterator for just one item too many.
        value = calls.call_builtin(c, itertools.islice, value, integer(count + 1))
    if not containers.is_indexable(value.type):
        value = calls.call_builtin(c, list, value)
    length = sequences.length(c, value)
    if star is None:
        c.require(integers.compare(c, "==", length, integer(count)), ValueError)
        return tuple_of([sequences.get(c, value, str(index)) for index in range(count)])
    c.require(integers.compare(c, ">=", length, integer(count - 1)), ValueError)
    rest = conversion.constant(c, slice(star, star + 1 - count or None))
    spare = calls.call_builtin(c, list, calls.call_special(c, value, "__getitem__", rest))
    ends = [c.op(f"sub i64 {length.ir}, {back}") for back in range(count - 1 - star, 0, -1)]
    items = [sequences.get(c, value, index) for index in [*map(str, range(star)), *ends]]
    return tuple_of([*items[:star], spare, *items[star:]])


@syntax(ast.Assign)
def _assign(c: Emitter, node: ast.Assign) -> None:
    if tallies.skips(c, node):
        return
    value = evaluate(c, node.value)
    for target in node.targets:
        assign(c, target, value)


@syntax(ast.AnnAssign)
def _annotated(c: Emitter, node: ast.AnnAssign) -> None:
    if node.value is not None:
        assign(c, node.target, evaluate(c, node.value))


@syntax(ast.NamedExpr)
def _walrus(c: Emitter, node: ast.NamedExpr) -> Value:
    value = evaluate(c, node.value)
    names.store(c, node.target.id, value)
    return value


@syntax(ast.AugAssign)
def _augmented(c: Emitter, node: ast.AugAssign) -> None:
    def updated(old: Value) -> Value | None:
        """None if the object changed in place: not storing it back lets it stay flat."""
        new = numbers.binary(c, node.op, old, evaluate(c, node.value), in_place=True)
        same = isinstance(old.type, Ref | Const) and (new.type, new.parts) == (old.type, old.parts)
        return None if same else new

    if tallies.skips(c, node):
        return
    match target := node.target:
        case ast.Name():
            old = evaluate(c, target)
            names.store(c, target.id, updated(old) or old)
        case ast.Attribute():
            owner, name = evaluate(c, target.value), attributes.mangled(c, target.attr)
            if new := updated(attributes.get(c, owner, name)):
                attributes.put(c, owner, name, new)
        case ast.Subscript():
            owner, key = evaluate(c, target.value), evaluate(c, target.slice)
            old = calls.call_special(c, owner, "__getitem__", key)
            new = updated(old)
            if new or not containers.holds_references(owner.type):
                calls.call_special(c, owner, "__setitem__", key, new or old)


@syntax(ast.Delete)
def _delete(c: Emitter, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            owner = evaluate(c, target.value)
            calls.call_special(c, owner, "__delitem__", evaluate(c, target.slice))
        elif isinstance(target, ast.Name):
            evaluate(c, target)
            names.store(c, target.id, conversion.constant(c, UNSET))
        elif isinstance(target, ast.Attribute):
            name, unset = attributes.mangled(c, target.attr), conversion.constant(c, UNSET)
            attributes.put(c, evaluate(c, target.value), name, unset)
        elif isinstance(target, ast.Tuple | ast.List):
            _delete(c, ast.Delete(target.elts))
