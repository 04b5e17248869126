"""Branches and loops, and the variables that flow through them.

A variable gets its phi only when something reads it. So variables that are dead cost nothing,
and may hold values of types that could never be joined.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NoReturn, Protocol, TypeAlias

from outplay.compiler.analysis.types import BOOL, Atom, Slot, Type, Union
from outplay.compiler.codegen import conversion
from outplay.compiler.codegen.emitter import Dead, Emitter, Variable
from outplay.compiler.codegen.ir import Block, Edge, Phi
from outplay.compiler.codegen.values import Value, ir_types, tuple_of
from outplay.compiler.problems import Unsupported

NOTHING = tuple_of([])
UNUSED_ITERATOR = "unused iterator "
"""Starts the name of a variable that holds what an iterator has captured, until it is `USED`."""
USED = Value(BOOL, ("true",))


@dataclass(eq=False)
class _Merged:
    junction: Junction
    sources: list[Binding | None]
    value: Value | None = None


@dataclass(eq=False)
class _Carried:
    loop: Loop
    variable: Variable
    entering: Binding
    value: Value | None = None
    phis: list[Phi] | None = None
    untouched: bool = False


@dataclass(eq=False)
class Watched:
    """Tells whether anything reads the variable from here on."""

    inner: Binding
    variable: Variable
    notify: Callable[[Variable, Type], None]
    value: Value | None = None


Binding: TypeAlias = Value | _Merged | _Carried | Watched


def resolve(binding: Binding) -> Value:
    if isinstance(binding, Value):
        return binding
    if binding.value is None:
        if isinstance(binding, _Carried):
            binding.loop.resolve(binding)
        elif isinstance(binding, Watched):
            binding.value = resolve(binding.inner)
            binding.notify(binding.variable, binding.value.type)
        else:
            values = [resolve(source) if source else None for source in binding.sources]
            binding.value = binding.junction.merge(values)
    assert binding.value is not None
    return binding.value


def _simplified(binding: Binding) -> Binding:
    while isinstance(binding, _Carried) and binding.untouched:
        binding = binding.entering
    return binding


def _origins(binding: Binding | None, stop: Binding | None) -> Iterator[Binding]:
    """The assignments that a binding may stand for, going back no further than `stop`."""
    pending, seen = [binding], set()
    while pending:
        if (one := pending.pop()) is None or id(one) in seen:
            continue
        seen.add(id(one))
        if one is stop or isinstance(one, Value):
            yield one
        elif isinstance(one, _Merged):
            pending += one.sources
        elif isinstance(one, Watched):
            pending.append(one.inner)
        else:
            pending += [one.entering, one.loop.at_end.get(one.variable)]


def may_be(binding: Binding, earlier: Binding | None) -> bool:
    """Whether a variable may still hold what it did."""
    if earlier is None or binding is earlier:
        return binding is earlier
    earlier_ones = {id(earlier), id(_simplified(earlier))}
    return any(id(origin) in earlier_ones for origin in _origins(binding, earlier))


def is_still(binding: Binding | None, earlier: Binding) -> bool:
    """Whether it must."""
    return all(origin is earlier for origin in _origins(binding, earlier))


@contextlib.contextmanager
def trapping(c: Emitter) -> Iterator[None]:
    try:
        yield
    except Unsupported as problem:
        c.give_up(problem)


@contextlib.contextmanager
def _on_edge(c: Emitter, edge: Edge) -> Iterator[None]:
    outer = c.block, c.variables, c.speculation, c.deferred_trap
    c.block, c.variables, c.speculation, c.deferred_trap = edge.tail, {}, None, ""
    c.loop_depth += 1  # the edge may well be inside a loop that we have left
    try:
        with trapping(c):
            yield
    except Dead:
        c.block = c.function.new_block()  # which nothing reaches, but the phis expect the edge
    finally:
        c.loop_depth -= 1
        edge.tail = c.block
        c.block, c.variables, c.speculation, c.deferred_trap = outer


def _new_phis(c: Emitter, block: Block, type_: Type) -> tuple[Value, list[Phi]]:
    phis = [Phi(c.function.new_name(), part) for part in ir_types(type_)]
    block.phis += phis
    return Value(type_, tuple(phi.name for phi in phis)), phis


def _poison(type_: Type) -> Value:
    return Value(type_, ("poison",) * len(ir_types(type_)))


def _feed(c: Emitter, phis: list[Phi], type_: Type, value: Value, edge: Edge) -> None:
    if value.type != type_:
        source, value = value, _poison(type_)
        with _on_edge(c, edge):
            value = conversion.convert(c, source, type_)
    for phi, part in zip(phis, value.parts, strict=True):
        phi.incoming.append((part, edge))


class GuardedLoop(Protocol):
    """A loop that is told of every jump out of its body, as one over a set must be."""

    start: dict[Variable, Binding]

    def diverts(self, target: Junction, result: Value) -> bool: ...

    def left(self, target: Junction, variables: dict[Variable, Binding]) -> None: ...


class Junction:
    """A point that several paths reach, each perhaps with a result."""

    def __init__(self, c: Emitter) -> None:
        self._c = c
        self.site, self._depth = c.site, len(c.unordered_loops)
        self._block = Block("")
        self._paths: list[tuple[Edge, dict[Variable, Binding], Value]] = []

    def add(self, result: Value | None = None) -> None:
        """End the current block with a jump here."""
        c = self._c
        loops = c.unordered_loops[self._depth :]
        if any(loop.diverts(self, result or NOTHING) for loop in reversed(loops)):
            return
        variables = dict(c.variables)
        for loop in loops:
            loop.left(self, variables)
        self._paths.append((Edge(c.block, self._block), variables, result or NOTHING))

    def jump(self, result: Value | None = None) -> NoReturn:
        self.add(result)
        raise Dead

    def add_path(self, generate: Callable[[], Value | None]) -> None:
        """Generate some code, and come here afterwards if it doesn't go elsewhere."""
        try:
            try:
                self.add(generate())
            except Unsupported as problem:
                self._c.give_up(problem)
        except Dead:
            return

    @property
    def is_reached(self) -> bool:
        return bool(self._paths)

    def enter(self) -> Value:
        """Continue from here. Raises `Dead` if no path does."""
        c = self._c
        if not self._paths:
            raise Dead
        edge, variables, result = self._paths[0]
        if len(self._paths) == 1:
            c.block, c.variables = edge.tail, variables
            return result
        c.block = self._block = c.function.new_block()
        for edge, _, _ in self._paths:
            edge.target = self._block
            c.function.edges.append(edge)
        c.variables = self._merge_variables([variables for _, variables, _ in self._paths])
        return self.merge([result for _, _, result in self._paths])

    def _merge_variables(self, paths: list[dict[Variable, Binding]]) -> dict[Variable, Binding]:
        merged, first = dict(paths[0]), paths[0]
        differing: dict[Variable, None] = {}
        for other in paths[1:]:
            differing |= {v: None for v, binding in other.items() if first.get(v) is not binding}
            if not first.keys() <= other.keys():
                differing |= {variable: None for variable in first if variable not in other}
        partial = {}
        for variable in differing:
            sources = [_simplified(path[variable]) if variable in path else None for path in paths]
            if None in sources:  # its frame has ended on some path, or never began
                merged.pop(variable, None)
                partial[variable] = sources
            else:
                same = all(source is sources[0] for source in sources)
                merged[variable] = sources[0] if same and sources[0] else _Merged(self, sources)
        # An iterator that only some paths made may still be chosen, and needs its variables.
        if any(v[1].startswith(UNUSED_ITERATOR) and USED not in s for v, s in partial.items()):
            merged |= {variable: _Merged(self, sources) for variable, sources in partial.items()}
        return merged

    def merge(self, values: Sequence[Value | None]) -> Value:
        """None stands for a path on which the value is never used."""
        first = values[0]
        if first and all(v and v.parts == first.parts and v.type == first.type for v in values):
            return first
        type_ = self._c.inference.one_of([value.type for value in values if value])
        merged, phis = _new_phis(self._c, self._block, type_)
        for value, (edge, _, _) in zip(values, self._paths, strict=True):
            _feed(self._c, phis, type_, value or _poison(type_), edge)
        return merged


class Loop:
    """A variable is taken to be invariant until a pass shows that the loop changes it."""

    def __init__(self, c: Emitter) -> None:
        self._c = c
        self._site = c.site
        self.head = c.function.new_block()
        self.entry = Edge(c.block, self.head)
        self.back: Edge | None = None
        self.at_end: dict[Variable, Binding] = {}
        self._closed = False
        self._carried = {v: _Carried(self, v, _simplified(b)) for v, b in c.variables.items()}
        c.function.edges.append(self.entry)
        c.block, c.variables = self.head, dict(self._carried)

    def run(self, generate: Callable[[], object]) -> None:
        """Generate one round. The way out is a jump to some junction."""
        c = self._c
        c.loop_depth += 1
        try:
            end = Junction(c)
            end.add_path(lambda: generate() and None)  # type: ignore[arg-type,return-value]
            if end.is_reached:
                end.enter()
                self.back, self.at_end = Edge(c.block, self.head), c.variables
                c.function.edges.append(self.back)
        finally:
            c.loop_depth -= 1
        self._closed = True
        for variable, carried in self._carried.items():
            carried.untouched = _simplified(self.at_end.get(variable, carried)) is carried
        for carried in [carried for carried in self._carried.values() if carried.value]:
            self._close(carried)

    def _key(self, carried: _Carried) -> tuple[object, ...]:
        frame, name = carried.variable
        return "carried", self._site, frame.path, name

    def resolve(self, carried: _Carried) -> None:
        inference = self._c.inference
        entering = carried.value = resolve(carried.entering)
        if not carried.untouched and inference.knows(self._key(carried)):
            slot = inference.remember(self._key(carried), Slot)
            type_ = inference.widen(slot, entering.type, far=True)
            carried.value, carried.phis = _new_phis(self._c, self.head, type_)
            _feed(self._c, carried.phis, type_, entering, self.entry)
        if self._closed:
            self._close(carried)

    def _close(self, carried: _Carried) -> None:
        assert carried.value is not None
        if self.back is None:
            return
        try:
            self._carry(carried, carried.value, self.back)
        except Unsupported as problem:
            with _on_edge(self._c, self.back):
                raise problem
            for phi in carried.phis or ():
                phi.incoming.append(("poison", self.back))

    def _carry(self, carried: _Carried, at_head: Value, back: Edge) -> None:
        inference = self._c.inference
        at_end = resolve(self.at_end.get(carried.variable, carried))
        if carried.phis is None and (at_end.type, at_end.parts) == (at_head.type, at_head.parts):
            return
        joined = inference.join(at_head.type, at_end.type)
        slot = inference.remember(self._key(carried), Slot)
        inference.widen(slot, joined, far=True)
        if carried.phis is not None and slot.type == at_head.type:
            _feed(self._c, carried.phis, slot.type, at_end, back)
        else:
            inference.changes += 1


def branch(
    c: Emitter, condition: str, yes: Callable[[], Value | None], no: Callable[[], Value | None]
) -> Value:
    if condition in ("true", "false"):
        return (yes() if condition == "true" else no()) or NOTHING
    after, variables = Junction(c), c.variables
    for block, generate in zip(c.fork(condition), (yes, no), strict=True):
        c.block, c.variables = block, dict(variables)
        after.add_path(generate)
    return after.enter()


def when(c: Emitter, condition: str, generate: Callable[[], object]) -> None:
    branch(c, condition, lambda: generate() and None, lambda: None)  # type: ignore[arg-type,return-value]


def leave_unless(c: Emitter, condition: str, target: Junction, result: Value | None = None) -> None:
    if condition == "false":
        target.jump(result)
    if condition != "true":
        onward, c.block = c.fork(condition)
        target.add(result)
        c.block = onward


def count(
    c: Emitter,
    goes_on: Callable[[str], str],
    body: Callable[[str], object],
    start: str = "0",
    step: str = "1",
) -> None:
    """A loop over a 64-bit counter that can't overflow."""
    loop, after = Loop(c), Junction(c)
    counter = Phi(c.function.new_name(), "i64", [(start, loop.entry)])
    loop.head.phis.append(counter)
    following = []

    def one_round() -> None:
        leave_unless(c, goes_on(counter.name), after)
        body(counter.name)
        following.append(c.op(f"add nsw i64 {counter.name}, {step}"))

    loop.run(one_round)
    if loop.back:
        counter.incoming.append((following[0], loop.back))
    after.enter()


def count_to(c: Emitter, limit: str, body: Callable[[str], object]) -> None:
    count(c, lambda index: c.op(f"icmp slt i64 {index}, {limit}"), body)


def cases(c: Emitter, options: Sequence[tuple[str, Callable[[], Value | None]]]) -> Value:
    """Take the first option whose condition holds; the last needs none."""
    after = Junction(c)
    for condition, generate in options[:-1]:
        variables = dict(c.variables)
        c.block, otherwise = c.fork(condition)
        after.add_path(generate)
        c.block, c.variables = otherwise, variables
    after.add_path(options[-1][1])
    return after.enter()


def _each(
    c: Emitter, options: list[tuple[str, Value]], use: Callable[[Value], Value | None]
) -> Value:
    return cases(c, [(test, functools.partial(use, value)) for test, value in options])


def split(c: Emitter, value: Value, use: Callable[[Value], Value | None]) -> Value:
    """Generate `use` once for each member of a union."""
    if not isinstance(value.type, Union):
        return use(value) or NOTHING
    tests = [c.op(f"icmp eq i8 {value.ir}, {tag}") for tag in range(len(value.type.members))]
    return _each(c, list(zip(tests, value.items, strict=True)), use)


def split_atom(
    c: Emitter,
    value: Value,
    group: Callable[[object], object],
    use: Callable[[Value], Value | None],
) -> Value:
    """Generate `use` once for each group of the constants that an atom may be."""
    assert isinstance(value.type, Atom)
    groups: dict[object, list] = {}  # type: ignore[type-arg]
    for symbol in value.type.ordered:
        groups.setdefault(group(symbol.value), []).append(symbol)
    if len(groups) == 1:
        return use(value) or NOTHING
    options = []
    ordered = sorted(groups.values(), key=len)
    for symbols in ordered:
        test = "false"
        for symbol in symbols if symbols is not ordered[-1] else ():
            test = c.op(f"or i1 {test}, {c.op(f'icmp eq i64 {value.ir}, {symbol.number}')}")
        operand = str(symbols[0].number) if len(symbols) == 1 else value.ir
        options.append((test, Value(Atom(frozenset(symbols)), (operand,))))
    return _each(c, options, use)


def is_mixed(type_: Type) -> bool:
    """Whether values of this type may be of different Python classes."""
    if isinstance(type_, Atom):
        return len({type(symbol.value) for symbol in type_.symbols}) > 1
    return isinstance(type_, Union)


def by_class(c: Emitter, value: Value, use: Callable[[Value], Value | None]) -> Value:
    """Generate `use` once for each Python class that the value may have."""
    if isinstance(value.type, Union):
        return split(c, value, lambda member: by_class(c, member, use))
    if isinstance(value.type, Atom):
        return split_atom(c, value, type, use)
    return use(value) or NOTHING
