"""Finding out at run time whether data holds one object twice, which `deepcopy` would preserve."""

from __future__ import annotations

from collections.abc import Callable

from outplay.compiler.analysis.layout import CONSTANT_MARK, MARK
from outplay.compiler.analysis.types import Atom, Frozen, Ref, Tuple, Union, boxes_in, parts_of
from outplay.compiler.codegen import conversion, flow, instances, sequences
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import FALSE, TRUE, Value
from outplay.compiler.constructs.dispatch import intrinsic
from outplay.compiler.prelude import primitives
from outplay.compiler.problems import Unsupported

_DEEPEST = 12


@intrinsic(primitives.holds_mutables)
def _holds_mutables(c: Emitter, value: Value) -> Value:
    type_ = c.inference.at_run_time(value.type)
    lasting = c.inference.lasting
    if any(
        isinstance(p, Atom) and any(id(s.value) in lasting for s in p.symbols)
        for p in parts_of(type_)
    ):
        raise Unsupported("deepcopy() of a module-level object", "copy by hand")
    return TRUE if boxes_in(type_) else FALSE


@intrinsic(primitives.is_tree)
def _is_tree(c: Emitter, value: Value) -> Value:
    answer = flow.Junction(c)

    def mark(place: str) -> None:
        old = c.load("i64", place, "mark")
        flow.leave_unless(c, c.op(f"icmp sle i64 {old}, 0"), answer, FALSE)
        flow.when(c, c.op(f"icmp eq i64 {old}, 0"), lambda: c.store("i64", "1", place, "mark"))

    def unmark(place: str) -> None:
        writable = c.op(f"icmp ne i64 {c.load('i64', place, 'mark')}, {CONSTANT_MARK}")
        flow.when(c, writable, lambda: c.store("i64", "0", place, "mark"))

    def walk_twice() -> Value:
        for visit in (mark, unmark):
            _walk(c, conversion.convert(c, value, c.inference.at_run_time(value.type)), visit, 0)
        return TRUE

    answer.add_path(walk_twice)
    return answer.enter()


def _walk(c: Emitter, value: Value, visit: Callable[[str], None], depth: int) -> None:
    type_ = value.type
    if depth > _DEEPEST:
        raise Unsupported("deepcopy() of data nested this deeply")
    if not boxes_in(type_):
        return
    if isinstance(type_, Union):
        flow.split(c, value, lambda member: _walk(c, member, visit, depth))
    elif isinstance(type_, Tuple):
        for item in value.items:
            _walk(c, item, visit, depth + 1)
    elif isinstance(type_, Ref | Frozen):
        if isinstance(type_, Ref) and not c.layout.is_flat(type_.box):
            visit(c.at(value.ir, MARK))
        if isinstance(type_, Ref) and type_.box.cls is not list:
            for name, _ in c.layout.fields(type_.box):
                _walk(c, instances.get(c, value, name), visit, depth + 1)
        else:
            count = sequences.length(c, value).ir
            flow.count_to(
                c, count, lambda n: _walk(c, sequences.get(c, value, n), visit, depth + 1)
            )
