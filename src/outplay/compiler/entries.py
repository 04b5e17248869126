"""The exported functions of a compiled game: one for each function of the table."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from outplay.compiler.analysis.types import ADDRESS, INT64, SHARED, Int, Ref, Type, boxes_in
from outplay.compiler.codegen import flow, instances, integers, keys, memory, moves, packing
from outplay.compiler.codegen.emitter import Dead, Emitter
from outplay.compiler.codegen.ir import Edge, Function
from outplay.compiler.codegen.values import Value
from outplay.compiler.constructs import calls, names
from outplay.compiler.prelude import table
from outplay.game import Estimate, has_method, player_count
from outplay.rules.context import Exit, Fields
from outplay.rules.hook import BitSets
from outplay.rules.table import Selection

Parameters = Sequence[tuple[str, Type]]

_OUT = ("%out", ADDRESS)
_CODE = ("%code", INT64)


@dataclass(frozen=True)
class Hook:
    """The game's `predicates()`, which returns bit sets or else any values."""

    sets: BitSets | None

    @property
    def function(self) -> str:
        return "bit_sets" if self.sets else "predicates"


def state_size(c: Emitter) -> int:
    return max(c.layout.content(c.state.box).size + 7 & -8, 8)


def generate(c: Emitter, estimate: Estimate | None, hook: Hook | None) -> None:
    game = c.state.root
    c.state.read("players")
    # Moves come first, so that `play` sees their type a pass sooner.
    for name in ("moves", "moves_worth_searching", "tactical_moves"):
        if name == "moves" or has_method(game, name):
            _from_prelude(c, name, [_OUT], exported=name == "moves")
    _from_prelude(c, "play", [_CODE])
    _from_prelude(c, "turn", [])
    _from_prelude(c, "payoffs", [_OUT])
    player = ("%player", Int(0, max(player_count(game) - 1, 1)))
    _from_prelude(c, "estimate", [player, _OUT], names.outside(c, estimate, "the estimate"))
    _from_prelude(c, "chance_weight", [_CODE, _OUT])
    _from_prelude(c, "bounds", [_OUT])
    _from_prelude(c, "banked_margin", [_OUT], exported=False)
    if has_method(game, "move_priority"):
        _from_prelude(
            c, "priorities", [("%codes", ADDRESS), ("%count", INT64), _OUT], exported=False
        )
    if has_method(game, "position_key"):
        _from_prelude(c, "position_key", [], exported=False)
    if not c.inference.changed:
        _define_the_rest(c)
    c.first_hook_trap = Exit.FIRST_FAULT + len(c.trap_sites)
    if hook and hook.sets:
        layout = (hook.sets.names, hook.sets.words_each)
        _from_prelude(c, "bit_sets", [_OUT], *(names.outside(c, v, "a layout") for v in layout))
    elif hook:
        _from_prelude(c, "predicates", [_OUT])


def _define(
    c: Emitter, name: str, parameters: Parameters, body: Callable[[], str], exported: bool = True
) -> None:
    function = Function(name)
    function.is_entry = True
    declared = "".join(f", {'ptr noalias' if t is ADDRESS else 'i64'} {n}" for n, t in parameters)
    function.header = (
        f"define {'dso_local' if exported else 'internal'} i64 @{name}"
        f"(ptr %context, ptr noalias %state{declared}) nounwind inlinehint"
    )
    with c.in_function(function), contextlib.suppress(Dead):
        end = flow.Junction(c)
        end.add_path(lambda: Value(INT64, (body(),)))
        c.do(f"ret i64 {end.enter().ir}")


def _from_prelude(
    c: Emitter, name: str, parameters: Parameters, *more: Value, exported: bool = True
) -> None:
    def body() -> str:
        # What must be unpacked is known only once the body has been generated.
        start = c.function.new_block()
        prologue = Edge(c.block, start)
        c.function.edges.append(prologue)
        c.block, c.node = start, None
        box = c.state.box
        game = Value(Ref(box), ("%state" if c.layout.is_flat(box) else "%game",))
        arguments = [Value(type_, (operand,)) for operand, type_ in parameters]
        try:
            result = calls.call_builtin(c, getattr(table, name), game, *arguments, *more)
        finally:
            end, c.block, c.variables = c.block, prologue.tail, {}
            _unpack(c)
            prologue.tail, c.block = c.block, end
        _pack(c, game)
        if not isinstance(result.type, Int):
            return "0"
        return integers.resize(c, result, 64)

    _define(c, name, parameters, body, exported)


def _links(c: Emitter) -> tuple[packing.Links, int]:
    """Also how much of the arena holds unpacked attributes and the homes of shared objects."""
    fields = c.layout.object_size(c.state.box) + 7 & -8
    homes = 8 * state_size(c) if _has_links(c) else 0
    return packing.Links("%state", c.at(instances.arena_start(c), fields)), fields + homes


def _has_links(c: Emitter) -> bool:
    return any(SHARED in box.facts for box in boxes_in(Ref(c.state.box)))


def _unpacked_fields(c: Emitter) -> list[str]:
    effects = c.function.all_effects()
    every = [name for name, _ in c.layout.fields(c.state.box) if c.layout.is_unpacked(name)]
    used = [name for name in every if ("unpacks", name) in effects]
    return every if used and _has_links(c) else used


def _unpack(c: Emitter) -> None:
    box = c.state.box
    if c.inference.changed:
        return
    fields = _unpacked_fields(c)
    if memory.ALLOCATES not in c.function.all_effects() and not fields and c.layout.is_flat(box):
        return
    links, reserved = _links(c)
    top = c.at(instances.arena_start(c), reserved)
    c.store("ptr", top, c.at("%context", Fields.arena_top.offset), "arena")
    if not c.layout.is_flat(box):
        game = packing.unpack(c, Ref(box), "%state", links)
        c.do(f"%game = getelementptr i8, ptr {game.ir}, i64 0")
        return
    for name in fields:
        packed = c.at("%state", c.layout.offset(box, name))
        value = packing.unpack(c, box.slots[name].type, packed, links)
        memory.write(c, value, instances.field_address(c, Value(Ref(box)), name))


def _pack(c: Emitter, game: Value) -> None:
    box, effects = c.state.box, c.function.all_effects()
    if c.inference.changed:
        return

    def changes(type_: Type) -> bool:
        return any(("changes", inner) in effects for inner in boxes_in(type_))

    if not c.layout.is_flat(box):
        if changes(game.type):
            memory.clear(c, "%state", state_size(c))
            packing.pack(c, game, "%state", _links(c)[0])
        return
    fields = _unpacked_fields(c)
    if any(("assigns", name) in effects or changes(box.slots[name].type) for name in fields):
        links = _links(c)[0]
        for name in fields:
            type_, packed = box.slots[name].type, c.at("%state", c.layout.offset(box, name))
            memory.clear(c, packed, c.layout.size(type_, True))
            packing.pack(
                c, memory.read(c, type_, instances.field_address(c, game, name)), packed, links
            )


def _call(c: Emitter, name: str, state: str, *arguments: str) -> str:
    return c.op(f"call i64 @{name}({', '.join(['ptr %context', f'ptr {state}', *arguments])})")


def _define_the_rest(c: Emitter) -> None:
    game, size = c.state.root, state_size(c)

    def copy() -> str:
        memory.copy(c, "%state", "%child", size)
        return "0"

    def advance() -> str:
        copy()
        return _call(c, "play", "%child", "i64 %code")

    def position_hash() -> str:
        if has_method(game, "position_key"):
            return _call(c, "position_key", "%state")
        return keys.of_bytes(c, "%state", size)

    def key() -> str:
        if not has_method(game, "banked_margin"):
            return finished(position_hash())
        banked = _call(c, "banked_margin", "%state", f"ptr {c.stack_bytes(8)}")
        return keys.absorb(c, finished(position_hash()), banked)

    def finished(partial: str) -> str:
        return keys.scramble(c, partial) if has_method(game, "position_key") else partial

    def unbanked_key() -> str:
        _call(c, "banked_margin", "%state", "ptr %out")
        return finished(position_hash())

    child = ("%child", ADDRESS)
    _define(c, "copy", [child], copy)
    _define(c, "advance", [child, _CODE], advance)
    _define(c, "key", [], key)
    _define(c, "unbanked_key", [_OUT], unbanked_key)
    ranking = [("%selection", INT64), ("%codes", ADDRESS), _OUT]
    _define(c, "ranked_moves", ranking, lambda: _ranked_moves(c))
    if moves.packed_size(c) > 8:
        # For CPython's side. Here "state" is a move's bytes.
        _define(c, "code_of_move", [], lambda: moves.code_of_bytes(c, "%state"))
        _define(c, "bytes_of_move", [_CODE], lambda: _copy_move(c))


def _copy_move(c: Emitter) -> str:
    memory.copy(c, moves.bytes_of_code(c, "%code"), "%state", moves.packed_size(c))
    return "0"


def _ranked_moves(c: Emitter) -> str:
    game = c.state.root

    def selected(name: str) -> Callable[[], Value]:
        return lambda: Value(INT64, (_call(c, name, "%state", "ptr %codes") if name else "0",))

    def is_selected(selection: Selection) -> str:
        return c.op(f"icmp eq i64 %selection, {selection}")

    tactical = "tactical_moves" if has_method(game, "tactical_moves") else ""
    options = [(is_selected(Selection.TACTICAL), selected(tactical)), ("", selected("moves"))]
    if has_method(game, "moves_worth_searching"):
        options.insert(
            0, (is_selected(Selection.WORTH_SEARCHING), selected("moves_worth_searching"))
        )
    count = flow.cases(c, options).ir
    if has_method(game, "move_priority"):
        _call(c, "priorities", "%state", "ptr %codes", f"i64 {count}", "ptr %out")
    return count
