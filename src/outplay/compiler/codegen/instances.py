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
    members_of,
)
from outplay.compiler.codegen import conversion, flow, memory
from outplay.compiler.codegen.emitter import Emitter, Frame
from outplay.compiler.codegen.values import FALSE, TRUE, Value, known
from outplay.rules.context import Fields


def box_of(value: Value) -> Box:
    assert isinstance(value.type, Ref)
    return value.type.box


def arena_start(c: Emitter) -> str:
    return c.load("ptr", c.at("%context", Fields.arena_start.offset), "arena bounds")


def field_address(c: Emitter, owner: Value, name: str) -> str:
    box = box_of(owner)
    if box is c.state.box and c.layout.is_flat(box) and c.layout.is_unpacked(name):
        c.function.effects.add(("unpacks", name))
        return c.at(arena_start(c), c.layout.unpacked_offset(name))
    return c.at(owner.ir, c.layout.offset(box, name))


def get(c: Emitter, owner: Value, name: str) -> Value:
    """An instance attribute, which may be `UNSET`."""
    box = box_of(owner)
    slot = c.state.read(name) if box is c.state.box else box.slots.get(name)
    if slot is None:
        value = c.state.constant(name) if box is c.state.box else UNSET
        return conversion.constant(c, value, frozenset([Origin(field=name)]))
    for unfinished, progress in c.scope.constructing:
        if unfinished.type == owner.type:
            _allow_unset_unless_set(c, slot, progress, name)
    c.function.effects.add(("reads", box))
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
    box = box_of(owner)
    if box is c.state.box:
        slot = c.state.assign(name)
    else:
        is_new = name not in box.slots
        slot = c.inference.slot(box, name)
        if is_new and (box.origins or any(other.narrow for other in box.slots.values())):
            slot.observed = c.inference.widen(slot, c.inference.atom(UNSET))
    if slot is None:
        return
    if not slot.stored:
        slot.stored = c.inference.changed = True
    value = memory.fitted(c, slot, value)
    if box is c.state.box:
        c.function.effects.add(("assigns", name))
    memory.write(c, value, field_address(c, owner, name), (box.number, name))


def create(c: Emitter, box: Box) -> Value:
    """An object whose attributes are still to be written."""
    made = Value(Ref(box), (memory.allocate(c, c.layout.object_size(box) + 7 & -8),))
    c.store("i64", "0", c.at(made.ir, MARK), "mark")
    return made


def begin(c: Emitter, cls: type) -> tuple[Value, Frame]:
    """A new object, and the frame in which `put` records the attributes that it has."""
    box = c.state.box
    if cls is not box.cls:
        box = c.inference.remember(("object", c.site, cls), lambda: c.inference.new_box(cls)).find()
    c.inference.note(box, CREATED)
    made = create(c, box)
    progress = Frame(c.path_to("progress", c.site), (), "", {})
    for name, slot in c.layout.fields(box):
        c.variables[progress, name] = FALSE
        if may_be_unset(c, slot.type):
            unset = conversion.convert(c, conversion.constant(c, UNSET), slot.type)
            memory.write(c, unset, c.at(made.ir, c.layout.offset(box, name)), (box.number, name))
    return made, progress


def finish(c: Emitter, made: Value, progress: Frame) -> None:
    for name, slot in c.layout.fields(box_of(made)):
        _allow_unset_unless_set(c, slot, progress, name)
        c.variables.pop((progress, name), None)


def _allow_unset_unless_set(c: Emitter, slot: Slot, progress: Frame, name: str) -> None:
    # An attribute that is new in this pass has no mark yet; the next pass will tell.
    if known(flow.resolve(c.variables.get((progress, name), TRUE))) is not True:
        c.inference.widen(slot, c.inference.atom(UNSET))


def may_be_unset(c: Emitter, type_: object) -> bool:
    unset = c.inference.symbol(UNSET)
    return any(isinstance(m, Atom) and unset in m.symbols for m in members_of(type_))  # type: ignore[arg-type]
