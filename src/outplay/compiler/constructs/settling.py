"""A view that is left in the state becomes a plain array, so that equal states have equal bytes."""

from __future__ import annotations

import functools

from outplay.compiler.analysis.layout import MARK
from outplay.compiler.analysis.types import Ref, Tuple, Type, members_of
from outplay.compiler.codegen import conversion, flow, instances, integers, memory, sequences
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import Value, integer, layout_class, tuple_of
from outplay.compiler.constructs import array_guards, axes
from outplay.compiler.prelude.arrays import kinds
from outplay.compiler.prelude.registry import SETTLERS
from outplay.compiler.problems import Trap


def _settled(c: Emitter, value: Value, keeps_identity: bool) -> Value:
    members = members_of(value.type)
    homes = [m for m in members if isinstance(m, Ref) and issubclass(m.box.cls, kinds.Array)]
    elastic = {(m.box.cls.kind, m.box.cls.axes): m for m in homes if _is(m, kinds.Elastic)}  # type: ignore[attr-defined]
    owners = [home for home in homes if _is(home, kinds.Owner)]
    if not elastic and not (owners and any(_is(member, kinds.View) for member in members)):
        return value

    def settle(one: Value, candidates: list[Ref]) -> Value:
        if not _is(one.type, kinds.Elastic) and (home := elastic.get(axes.sameness(c, one.type))):
            one = _copied(c, axes.view(c, one), home, keeps_identity)
        if not candidates or not _is(one.type, kinds.View):
            return conversion.convert(c, one, value.type)
        owner, others = candidates[0], candidates[1:]
        return flow.branch(
            c,
            _fits(c, one, owner.box.cls),
            lambda: conversion.convert(c, _copied(c, one, owner, keeps_identity), value.type),
            lambda: settle(one, others),
        )

    return flow.split(c, value, lambda one: settle(one, owners))


def _is(type_: Type, cls: type) -> bool:
    return issubclass(layout_class(type_), cls)


def _fits(c: Emitter, view: Value, owner: type) -> str:
    assert isinstance(view.type, Tuple) and issubclass(owner, kinds.Owner)
    if view.type.cls is not kinds.view_class(owner.kind, len(owner.dimensions)):
        return "false"
    pairs = zip(view.items[2].items, owner.dimensions, strict=True)
    tests = [integers.compare(c, "==", length, integer(wanted)) for length, wanted in pairs]
    return functools.reduce(lambda a, b: integers.both(c, a, b), tests, "true")


def _copied(c: Emitter, view: Value, owner: Ref, keeps_identity: bool) -> Value:
    source, _, shape, *_ = view.items
    if issubclass(owner.box.cls, kinds.Owner):
        shape = tuple_of(map(integer, owner.box.cls.dimensions))
    cells_type = c.inference.join(owner.box.slots["_cells"].type, source.type)
    if keeps_identity:
        _claim(c, source)
    cells = sequences.create(c, cells_type, axes.size_of(c, shape))
    array_guards.note_settled(c, view, cells)
    strides = axes.packed_strides(c, shape)

    def copy_cell(index: Value) -> None:
        target = axes.place(c, integer(0), index, strides)
        sequences.initialise(c, cells, target.ir, axes.cell_at(c, view, index))

    axes.for_each_index(c, shape.items, copy_cell)
    made = instances.create(c, owner.box)
    memory.write(c, cells, c.at(made.ir, c.layout.offset(owner.box, "_cells")))
    if _is(owner, kinds.Elastic):
        shape = memory.fitted(c, owner.box.slots["_shape"], shape)
        memory.write(c, shape, c.at(made.ir, c.layout.offset(owner.box, "_shape")))
    return made


def _claim(c: Emitter, cells: Value) -> None:
    """Mark the cells as packed: a copy would hide that another part of the state has them too."""
    place = c.at(cells.ir, MARK)
    mark = c.load("i64", place, "mark")
    c.assume(c.op(f"icmp sle i64 {mark}, 0"), Trap.FINAL, "two views of one array in the state")
    flow.when(c, c.op(f"icmp eq i64 {mark}, 0"), lambda: c.store("i64", "1", place, "mark"))


SETTLERS.append(_settled)
