"""Reading and writing values in memory, and getting memory for temporaries."""

from __future__ import annotations

from collections.abc import Hashable

from outplay.compiler.analysis.layout import CONSTANT_MARK, MARK, atom_width, int_width
from outplay.compiler.analysis.types import (
    BOOL,
    MUTATED,
    NEVER,
    READ_AHEAD,
    UINT64,
    Atom,
    Const,
    Float,
    Int,
    Ref,
    Slot,
    Tuple,
    Type,
    Union,
    member_like,
)
from outplay.compiler.codegen import conversion, flow, integers
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import Value, tuple_of
from outplay.compiler.problems import Trap, TrapSite, Unsupported
from outplay.rules.context import ARENA_BYTES, Fields

ALLOCATES = "allocates"
LARGEST_ON_STACK = 512
_TOO_MUCH = f"using over {ARENA_BYTES >> 20} MB of temporaries in one call"
_OUTSIDE_ADVICE = "keep it in an attribute of self, or change a copy"


def allocate(c: Emitter, size: int | str, owner: str = "") -> str:
    """Memory that lasts until the table's function returns. `size` is a multiple of 8.

    If only the object at `owner` points to it, it needn't outlast that.
    """
    is_small = isinstance(size, int) and size <= LARGEST_ON_STACK
    if is_small and runs_once(c):
        return c.stack_bytes(int(size))
    c.function.effects.add(ALLOCATES)
    c.module.declarations[_allocator(c)] = None
    code = c.trap_code(TrapSite(Trap.FINAL, c.place, _TOO_MUCH, hook=c.hook))
    start = c.op(f"call ptr @allocate(ptr %context, i64 {size}, i64 {code})")
    if is_small:
        c.function.allocations[start] = owner or start, int(size), c.block, len(c.block.lines) - 1
    return start


def _allocator(c: Emitter) -> str:
    top, bounds = c.module.alias_tag("arena"), c.module.alias_tag("arena bounds")
    return f"""define internal ptr @allocate(ptr %context, i64 %size, i64 %code) alwaysinline {{
  %top = getelementptr i8, ptr %context, i64 {Fields.arena_top.offset}
  %start = load ptr, ptr %top{top}
  %end = getelementptr i8, ptr %start, i64 %size
  %bound = getelementptr i8, ptr %context, i64 {Fields.arena_end.offset}
  %limit = load ptr, ptr %bound{bounds}
  %fits = icmp ule ptr %end, %limit
  br i1 %fits, label %done, label %full
full:
  call void @leave(ptr %context, i64 %code)
  unreachable
done:
  store ptr %end, ptr %top{top}
  ret ptr %start
}}"""


def runs_once(c: Emitter) -> bool:
    """Whether this code runs at most once in a call from outside, so that the stack will do."""
    return c.function.is_entry and not c.loop_depth


def clear(c: Emitter, pointer: str, size: int | str) -> None:
    arguments = ("ptr", pointer), ("i8", "0"), ("i64", str(size)), ("i1", "false")
    c.call_native("void", "llvm.memset.p0.i64", *arguments)


def copy(c: Emitter, source: str, target: str, size: int | str, *, overlap: bool = False) -> None:
    arguments = ("ptr", target), ("ptr", source), ("i64", str(size)), ("i1", "false")
    c.call_native("void", f"llvm.mem{'move' if overlap else 'cpy'}.p0.p0.i64", *arguments)


def read(c: Emitter, type_: Type, pointer: str, alias: Hashable = None) -> Value:
    """Load a value that is held in place, with any containers in it held by pointer."""
    match type_:
        case Int() | Atom():
            bits = 8 * (int_width(type_) if isinstance(type_, Int) else atom_width(type_))
            operand = c.load(f"i{bits}", pointer, alias)
            if bits < 64:
                how = "sext" if isinstance(type_, Int) and type_.signed else "zext"
                operand = c.op(f"{how} i{bits} {operand} to i64")
            return Value(type_, (operand,))
        case Float():
            return Value(type_, (c.load("double", pointer, alias),))
        case Tuple():
            items, offset = [], 0
            for item in type_.items:
                items.append(read(c, item, c.at(pointer, offset), alias))
                offset += c.layout.size(item, False)
            return tuple_of(items, type_.cls)
        case Union():
            payload = c.at(pointer, 1)
            parts = [part for m in type_.members for part in read(c, m, payload, alias).parts]
            return Value(type_, (c.load("i8", pointer, alias), *parts))
    if type_ is NEVER:
        c.fail(SystemError)  # nothing was ever stored here, so nothing gets this far
    if type_ is BOOL:
        return Value(BOOL, (c.op(f"icmp ne i8 {c.load('i8', pointer, alias)}, 0"),))
    return Value(type_, (c.load("ptr", pointer, alias),))


def write(c: Emitter, value: Value, pointer: str, alias: Hashable = None) -> None:
    match type_ := value.type:
        case Int() | Atom():
            bits = 8 * (int_width(type_) if isinstance(type_, Int) else atom_width(type_))
            operand = c.op(f"trunc i64 {value.ir} to i{bits}") if bits < 64 else value.ir
            c.store(f"i{bits}", operand, pointer, alias)
        case Float():
            c.store("double", value.ir, pointer, alias)
        case Tuple():
            offset = 0
            for item in value.items:
                write(c, item, c.at(pointer, offset), alias)
                offset += c.layout.size(item.type, False)
        case Union() if all(_is_word(member) for member in type_.members):
            c.store("i8", value.ir, pointer, alias)
            _write_word_in_use(c, value, c.at(pointer, 1), alias)
        case Union():
            c.store("i8", value.ir, pointer, alias)
            payload, size = c.at(pointer, 1), c.layout.size(type_, False) - 1
            if any(c.layout.size(member, False) < size for member in type_.members):
                c.store(f"i{8 * size}", "0", payload, alias)
            flow.split(c, value, lambda member: write(c, member, payload, alias))
        case _ if type_ is BOOL:
            c.store("i8", c.op(f"zext i1 {value.ir} to i8"), pointer, alias)
        case _:
            c.store("ptr", value.ir, pointer, alias)


def _is_word(type_: Type) -> bool:
    return isinstance(type_, Atom | Ref) or (isinstance(type_, Int) and type_.bits == 64)


def _write_word_in_use(c: Emitter, union: Value, pointer: str, alias: Hashable) -> None:
    """A union's payload, without a branch."""
    word, bits = "0", 8 * (c.layout.size(union.type, False) - 1)
    for tag, member in enumerate(union.items):
        own, size = member.ir, c.layout.size(member.type, False)
        if isinstance(member.type, Ref):
            own = c.op(f"ptrtoint ptr {own} to i64")
        elif size < 8:
            own = c.op(f"and i64 {own}, {(1 << 8 * size) - 1}")
        word = c.op(f"select i1 {c.op(f'icmp eq i8 {union.ir}, {tag}')}, i64 {own}, i64 {word}")
    c.store(f"i{bits}", c.op(f"trunc i64 {word} to i{bits}") if bits < 64 else word, pointer, alias)


def fitted(c: Emitter, slot: Slot, value: Value) -> Value:
    """The value in the slot's type, which is first widened if it has to be."""
    type_ = c.inference.at_run_time(value.type)
    # A bitboard reaches its top bit sooner or later, and each wrong guess costs a compilation.
    exact = slot.narrow and (
        type_ == UINT64 or c.is_relaxed(conversion.NARROWING) or _is_outside(type_, slot.type)
    )
    return conversion.convert(c, value, c.inference.widen(slot, type_, exact=exact))


def _is_outside(type_: Type, room: Type) -> bool:
    """Whether storing this integer would fail every time."""
    range_ = member_like(room, type_)
    if not (isinstance(type_, Int) and isinstance(range_, Int)):
        return False
    return type_.high < range_.low or type_.low > range_.high


def edits(c: Emitter) -> str:
    return c.load("i64", c.at("%context", Fields.edits.offset), "edits")


def count_edit(c: Emitter) -> None:
    c.store("i64", c.op(f"add i64 {edits(c)}, 1"), c.at("%context", Fields.edits.offset), "edits")


def about_to_change(c: Emitter, value: Value) -> Value:
    """Record that code changes this object, and return it as a reference."""
    if isinstance(value.type, Const):
        for origin in value.type.origins:
            if origin.outside:
                outside = f"changing {origin.outside}, which is outside the game object,"
                raise Unsupported(outside, _OUTSIDE_ADVICE)
        value = conversion.in_memory(c, value)
    if not isinstance(value.type, Ref):
        raise Unsupported("changing a constant", _OUTSIDE_ADVICE)
    box = value.type.box
    c.inference.note(box, MUTATED)
    c.function.effects.add(("changes", box))
    if READ_AHEAD in box.facts:
        count_edit(c)
    if outside_name := min((o.outside for o in box.origins if o.outside), default=None):
        mark = c.load("i64", c.at(value.ir, MARK), "mark")
        is_constant = c.op(f"icmp eq i64 {mark}, {CONSTANT_MARK}")
        c.assume(
            integers.negate(c, is_constant), Trap.FINAL, f"changing {outside_name}", _OUTSIDE_ADVICE
        )
    return value
