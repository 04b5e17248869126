"""The storage of objects with attributes, the game among them."""

from __future__ import annotations

from outplay.compiler.analysis.layout import MARK
from outplay.compiler.analysis.types import (
    CREATED,
    UNSET,
    Atom,
    Box,
    Origin,
    Ref,
    Slot,
    Type,
    members_of,
)
from outplay.compiler.codegen import conversion, flow, journal, memory
from outplay.compiler.codegen.emitter import Emitter, Frame
from outplay.compiler.codegen.values import FALSE, TRUE, UNKNOWN, Value, known, origins_of
from outplay.rules.context import Fields


def box_of(value: Value) -> Box:
    assert isinstance(value.type, Ref)
    return value.type.box


def arena_start(c: Emitter) -> str:
    return c.load("ptr", c.at("%context", Fields.arena_start.offset), "arena bounds")


def field_address(c: Emitter, owner: Value, name: str) -> str:
    box = box_of(owner)
    if (depth := c.layout.depth_of(box)) is not None and c.layout.is_unpacked(box, name):
        c.function.effects.add(("unpacks", (depth, name)))
        return c.at(arena_start(c), c.layout.unpacked_offset(box, name))
    return c.at(owner.ir, c.layout.offset(box, name))


def get(c: Emitter, owner: Value, name: str) -> Value:
    """An instance attribute, which may be `UNSET` or `Missing`."""
    slot, box = c.state.read(box_of(owner), name), box_of(owner)
    for unfinished, progress in c.scope.constructing:
        if slot is None and unfinished.type == owner.type and not _is_set(c, progress, name):
            c.state.withdraw_unset(box, name)
            slot, box = box.find().slots.get(name), box.find()
    if slot is None:
        origin = Origin(attribute=(box.cls, name))
        return conversion.constant(c, box.constants[name], frozenset([origin]))
    for unfinished, progress in c.scope.constructing:
        if unfinished.type == owner.type:
            _allow_unset_unless_set(c, slot, progress, name)
    c.function.effects.add(("reads", box))
    journal.access(c, owner, name)
    address = field_address(c, owner, name)
    if isinstance(slot.type, Ref) and c.layout.is_flat(slot.type.box) and c.layout.is_flat(box):
        return Value(slot.type, (address,))
    return memory.read(c, slot.type, address, (box.number, name))


def put(c: Emitter, owner: Value, name: str, value: Value) -> None:
    progress = next((p for made, p in c.scope.constructing if made.parts == owner.parts), None)
    if progress is None:
        owner = memory.about_to_change(c, owner)
    else:
        c.variables[progress, name] = TRUE
    if (slot := c.state.assign(box_of(owner), name, value.type, _constant(value))) is None:
        return
    if not slot.stored:
        slot.stored = True
        c.inference.changes += 1
    journal.access(c, owner, name, value)
    value, box = memory.fitted(c, slot, value), box_of(owner)
    if (depth := c.layout.depth_of(box)) is not None:
        c.function.effects.add(("assigns", (depth, name)))
    memory.write(c, value, field_address(c, owner, name), (box.number, name))


def _constant(value: Value) -> object:
    """`UNSET` unless it is known, and the same object each time."""
    is_fresh = any(origin.expression for origin in origins_of([value]))
    return UNSET if is_fresh or known(value) is UNKNOWN else known(value)


def create(c: Emitter, box: Box) -> Value:
    """An object whose attributes are still to be written."""
    made = Value(Ref(box), (memory.allocate(c, c.layout.object_size(box) + 7 & -8),))
    c.store("i64", "0", c.at(made.ir, MARK), "mark")
    c.function.new_objects.add(made.ir)
    return made


def begin(c: Emitter, cls: type, copied: Box | None = None) -> tuple[Value, Frame]:
    """A new object, and the frame in which `put` records the attributes that it has."""
    box = copied or c.state.box
    if cls is not box.cls:
        box = c.inference.remember(("object", c.site, cls), lambda: c.inference.new_box(cls)).find()
    c.inference.note(box, CREATED)
    made = create(c, box)
    progress = Frame(c.path_to("progress", c.site), (), "", {})
    for name, slot in c.layout.fields(box):
        if may_be_unset(c, slot.type):
            unset = conversion.convert(c, conversion.constant(c, UNSET), slot.type)
            memory.write(c, unset, c.at(made.ir, c.layout.offset(box, name)), (box.number, name))
    return made, progress


def finish(c: Emitter, made: Value, progress: Frame, *, is_copy: bool = False) -> None:
    if not is_copy:
        for name in list(box_of(made).constants):
            if not _is_set(c, progress, name):
                c.state.withdraw_unset(box_of(made), name)
        for name, slot in c.layout.fields(box_of(made)):
            _allow_unset_unless_set(c, slot, progress, name)
    c.variables = {key: value for key, value in c.variables.items() if key[0] is not progress}


def _is_set(c: Emitter, progress: Frame, name: str) -> bool:
    return known(flow.resolve(c.variables.get((progress, name), FALSE))) is True


def _allow_unset_unless_set(c: Emitter, slot: Slot, progress: Frame, name: str) -> None:
    if not _is_set(c, progress, name):
        c.inference.widen(slot, c.inference.atom(UNSET))


def may_be_unset(c: Emitter, type_: Type, marker: object = UNSET) -> bool:
    """Without giving the marker a number, which would widen the atoms that come after it."""
    symbol = c.inference.find_symbol(marker)
    return any(isinstance(m, Atom) and symbol in m.symbols for m in members_of(type_))
