"""The exported functions of a compiled game: one for each function of the table."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from outplay.compiler.analysis.running_costs import RunningCost
from outplay.compiler.analysis.types import ADDRESS, INT64, SHARED, Box, Int, Ref, Type, boxes_in
from outplay.compiler.codegen import (
    flow,
    instances,
    integers,
    keys,
    memory,
    moves,
    packing,
    streaming,
)
from outplay.compiler.codegen.emitter import Dead, Emitter
from outplay.compiler.codegen.ir import Edge, Function, callback_name, float_literal
from outplay.compiler.codegen.values import Value
from outplay.compiler.constructs import calls, names, offering
from outplay.compiler.prelude import table
from outplay.game import Estimate, has_method, player_count, unwrapped
from outplay.rules.context import Fields
from outplay.rules.predicates.hook import BitSets
from outplay.rules.table import Selection, optional_functions

Parameters = Sequence[tuple[str, Type]]
CostFinder = Callable[[], RunningCost | None]

_OUT = (offering.OUT, ADDRESS)
_CODE = ("%code", INT64)
_HOOKS: dict[str, Parameters] = {
    "moves_worth_searching": [_OUT],
    "tactical_moves": [_OUT],
    "margin_bounds": [_OUT],
    "soonest_result": [_OUT],
    "banked_margin": [_OUT],
    "move_priority": [("%codes", ADDRESS), ("%count", INT64), _OUT],
    "position_key": [],
}


@dataclass(frozen=True)
class Predicates:
    """The game's `predicates()`, which returns bit sets or else any values."""

    sets: BitSets | None

    @property
    def function(self) -> str:
        return "bit_sets" if self.sets else "predicates"


def generate(
    c: Emitter, estimate: Estimate | None, predicates: Predicates | None, cost: CostFinder
) -> None:
    c.state.read(c.state.box, "players")
    # Moves come first, so that `play` sees their type a pass sooner.
    _from_prelude(c, "moves", [_OUT])
    _from_prelude(c, "play_and_list", [_CODE, _OUT])
    _from_prelude(c, "turn", [])
    _from_prelude(c, "payoffs", [_OUT])
    _from_prelude(c, "chance_weight", [_CODE, _OUT])
    _define_optional(c)
    _define_hooks(c, estimate)
    c.hook = "predicates"
    if predicates and predicates.sets:
        layout = (predicates.sets.names, predicates.sets.words_each)
        _from_prelude(c, "bit_sets", [_OUT], *(names.outside(c, v, "a layout") for v in layout))
    elif predicates:
        _from_prelude(c, "predicates", [_OUT])
    c.hook = ""
    if found := cost():
        _from_prelude(
            c, "payoff_ceiling", [_OUT], names.outside(c, found, "a cost"), exported=False
        )
    c.state.finish_pass()
    for check in c.deferred_checks:
        check()
    if c.is_complete:
        _define_the_rest(c, has_ceiling=found is not None)


def _has(c: Emitter, hook: str) -> bool:
    return has_method(c.state.root, hook) and hook not in c.inference.assumptions.hook_problems


def _define_optional(c: Emitter) -> None:
    game = c.state.root
    seat = ("%seat", Int(0, max(player_count(unwrapped(game)) - 1, 1)))
    if c.inference.draws:
        c.module.declarations[f"@{callback_name('draw')} = global ptr null"] = None
    for name in optional_functions(game):
        c.hook = name if name == "observation" else ""
        if c.hook in c.inference.assumptions.hook_problems:
            _in_cpython(c, [seat], "%seat", "null")
        else:
            _from_prelude(c, name, [seat] if name in ("redeal", "observation") else [])


def _define_hooks(c: Emitter, estimate: Estimate | None) -> None:
    player = ("%player", Int(0, max(player_count(c.state.root) - 1, 1)))
    problems = c.inference.assumptions.hook_problems
    c.hook = "estimate"
    if c.hook in problems:
        _in_cpython(c, [player, _OUT], "%player")
    else:
        _from_prelude(c, "estimate", [player, _OUT], names.outside(c, estimate, "the estimate"))
    c.hook = "tactical_moves"
    if c.hook in problems:
        _in_cpython(c, [_OUT], "0")
    for c.hook, parameters in _HOOKS.items():
        if _has(c, c.hook):
            _from_prelude(c, c.hook, parameters, exported=False)


def _in_cpython(c: Emitter, parameters: Parameters, argument: str, out: str = "%out") -> None:
    """A hook that changes what a search finds can't be left out, so CPython is asked."""
    c.state.keep_whole(Ref(c.state.box))
    slot = f"@{callback_name(c.hook)}"
    c.module.declarations[f"{slot} = global ptr null"] = None

    def body() -> str:
        result = c.op(f"call i64 {c.load('ptr', slot)}(ptr %state, i64 {argument}, ptr {out})")
        c.require(c.op(f"icmp sge i64 {result}, 0"), Exception)
        return result

    _define(c, c.hook, parameters, body)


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
    fields = sum(map(c.layout.object_size, c.layout.roots or [c.state.box])) + 7 & -8
    homes = 8 * c.layout.state_size if _has_links(c) else 0
    return packing.Links("%state", c.at(instances.arena_start(c), fields)), fields + homes


def _has_links(c: Emitter) -> bool:
    return any(SHARED in box.facts for box in boxes_in(Ref(c.state.box)))


def _unpacked_fields(c: Emitter) -> list[tuple[Box, str]]:
    effects, every = c.function.all_effects(), c.layout.unpacked_fields()
    used = [
        (box, name) for box, name in every if ("unpacks", (c.layout.depth_of(box), name)) in effects
    ]
    return every if used and _has_links(c) else used


def _reset_arena(c: Emitter, reserved: int) -> None:
    top = c.at(instances.arena_start(c), reserved)
    c.store("ptr", top, c.at("%context", Fields.arena_top.offset), "arena")


def _unpack(c: Emitter) -> None:
    box = c.state.box
    if not c.is_complete:
        return
    if c.layout.is_streamed:
        objects = instances.arena_start(c)
        _reset_arena(c, streaming.objects_size(c))
        c.do(f"%game = getelementptr i8, ptr {streaming.unpack(c, '%state', objects).ir}, i64 0")
        return
    fields = _unpacked_fields(c)
    if memory.ALLOCATES not in c.function.all_effects() and not fields and c.layout.is_flat(box):
        return
    links, reserved = _links(c)
    _reset_arena(c, reserved)
    if not c.layout.is_flat(box):
        game = packing.unpack(c, Ref(box), "%state", links)
        c.do(f"%game = getelementptr i8, ptr {game.ir}, i64 0")
        return
    for box, name in fields:
        packed = c.at("%state", c.layout.packed_offset(box, name))
        value = packing.unpack(c, box.slots[name].type, packed, links)
        memory.write(c, value, instances.field_address(c, Value(Ref(box)), name))


def _pack(c: Emitter, game: Value) -> None:
    box, effects = c.state.box, c.function.all_effects()
    if not c.is_complete:
        return

    def changes(type_: Type) -> bool:
        return any(("changes", inner) in effects for inner in boxes_in(type_))

    if not c.layout.is_flat(box):
        if changes(game.type) and c.layout.is_streamed:
            streaming.pack(c, game, "%state")
        elif changes(game.type):
            memory.clear(c, "%state", c.layout.state_size)
            packing.pack(c, game, "%state", _links(c)[0])
        return
    fields = _unpacked_fields(c)
    if any(
        ("assigns", (c.layout.depth_of(box), name)) in effects or changes(box.slots[name].type)
        for box, name in fields
    ):
        links = _links(c)[0]
        for box, name in fields:
            type_, packed = box.slots[name].type, c.at("%state", c.layout.packed_offset(box, name))
            memory.clear(c, packed, c.layout.size(type_, True))
            value = memory.read(c, type_, instances.field_address(c, Value(Ref(box)), name))
            packing.pack(c, value, packed, links)


def _call(c: Emitter, name: str, state: str, *arguments: str) -> str:
    return c.op(f"call i64 @{name}({', '.join(['ptr %context', f'ptr {state}', *arguments])})")


def _define_the_rest(c: Emitter, has_ceiling: bool) -> None:
    def used_size() -> int | str:
        return streaming.used_size(c, "%state") if c.layout.is_streamed else c.layout.state_size

    def copy() -> str:
        memory.copy(c, "%state", "%child", used_size())
        return "0"

    def play(state: str = "%state") -> str:
        return _call(c, "play_and_list", state, "i64 %code", "ptr null")

    def advance() -> str:
        copy()
        return play("%child")

    def position_hash() -> str:
        if _has(c, "position_key"):
            return keys.scramble(c, _call(c, "position_key", "%state"))
        if isinstance(size := used_size(), str):
            return keys.of_stream(c, "%state", size)
        return keys.of_bytes(c, "%state", size)

    def key() -> str:
        if not _has(c, "banked_margin"):
            return position_hash()
        banked = _call(c, "banked_margin", "%state", f"ptr {c.stack_bytes(8)}")
        return keys.absorb(c, position_hash(), banked)

    def floats_from(hook: str, out: str, *defaults: float) -> None:
        if _has(c, hook):
            _call(c, hook, "%state", f"ptr {out}")
            return
        for index, default in enumerate(defaults):
            c.store("double", float_literal(default), c.at(out, 8 * index), "results")

    def unbanked_key() -> str:
        floats_from("banked_margin", "%out", 0.0)
        return position_hash()

    def bounds() -> str:
        floats_from("margin_bounds", "%out", -math.inf, math.inf)
        floats_from("soonest_result", c.at("%out", 16), 1.0, 1.0)
        if has_ceiling:
            _call(c, "payoff_ceiling", "%state", "ptr %out")
        return "0"

    child = ("%child", ADDRESS)
    _define(c, "play", [_CODE], play)
    _define(c, "copy", [child], copy)
    _define(c, "advance", [child, _CODE], advance)
    _define(c, "key", [], key)
    _define(c, "unbanked_key", [_OUT], unbanked_key)
    _define(c, "bounds", [_OUT], bounds)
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
    if _has(c, "moves_worth_searching"):
        options.insert(
            0, (is_selected(Selection.WORTH_SEARCHING), selected("moves_worth_searching"))
        )
    count = flow.cases(c, options).ir
    if _has(c, "move_priority"):
        _call(c, "move_priority", "%state", "ptr %codes", f"i64 {count}", "ptr %out")
    return count
