"""The default predicates, read straight from the bytes of a state by following its forms."""

from __future__ import annotations

import collections
import contextlib
import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from outplay.compiler.analysis import forms, records
from outplay.compiler.analysis.forms import Form
from outplay.compiler.codegen.ir import float_literal, int_literal
from outplay.compiler.predicates.lanes import Writer, vector
from outplay.compiler.prelude.registry import MODELLED, is_value_model
from outplay.rules.predicates import shapes
from outplay.rules.predicates.shapes import Derived, Shape

_LANES = 32


class Test(NamedTuple):
    """A comparison of the `width` bytes at `offset` with a constant."""

    offset: int
    width: int
    comparison: str
    constant: float


class Place(NamedTuple):
    position: int
    offset: int
    guards: tuple[Test, ...] = ()
    """What must hold for the bytes to mean anything: a union's tag, a list's length."""

    def moved(self, by: int, *guards: Test) -> Place:
        return Place(self.position, self.offset + by, self.guards + guards)


@dataclass(frozen=True)
class Region:
    """The bytes that places are measured from: the state, or something found at run time."""

    pointer: str
    size: int
    shift: str | None = None
    """Inside a loop over entries, what to add to each position."""
    valid: str = "true"


def generate(derived: Derived, state: Form, size: int) -> str:
    reader = _Reader(derived.words)
    reader.read(derived.root, state, [Place(0, 0)], Region("%state", size))
    return reader.finish()


def _encoded(form: Form, value: Any) -> bytes | None:
    """None if the form can't hold the value, or anything equal to it."""
    is_number = type(value) in (bool, int, float) and value in (0, 1)
    for equal in (value, *((int(value), bool(value), float(value)) if is_number else ())):
        with contextlib.suppress(forms.DoesNotFit):
            return bytes(forms.to_bytes(form, equal, form.size, keeps_identity=False))
    return None


def _equality(data: bytes) -> list[Test]:
    tests, start = [], 0
    while start < len(data):
        width = min(1 << (len(data) - start).bit_length() - 1, 8)
        number = int.from_bytes(data[start : start + width], "little")
        tests.append(Test(start, width, "icmp eq", number))
        start += width
    return tests


def _at_least(form: Form, edge: float) -> Test:
    if isinstance(form, forms.FloatForm):
        return Test(0, 8, "fcmp oge", edge)
    assert isinstance(form, forms.IntForm)
    sign = "s" if form.low < 0 else "u"
    if edge > form.high:
        return Test(0, form.width, f"icmp {sign}gt", form.high)
    return Test(0, form.width, f"icmp {sign}ge", max(math.ceil(edge), form.low))


def _are_consecutive(edges: Sequence[float]) -> bool:
    is_small = all(type(edge) is int and abs(edge) < 1 << 32 for edge in edges)
    return is_small and all(high == low + 1 for low, high in itertools.pairwise(edges))


def _runs(places: Sequence[Place], width: int) -> Iterator[list[Place]]:
    """Places with consecutive positions, as many at a time as suit a vector."""
    most = max(_LANES // width, 4)
    for _, group in itertools.groupby(enumerate(places), lambda pair: pair[1].position - pair[0]):
        run = [place for _, place in group]
        yield from (run[start : start + most] for start in range(0, len(run), most))


def _inner(form: Form, offset: int) -> tuple[forms.SequenceForm, int]:
    """The list in which a set or a dict keeps something, which nothing else refers to."""
    if isinstance(form, forms.MutableForm):
        return _inner(form.content, offset + form.linked * forms.LINK_SIZE)
    assert isinstance(form, forms.SequenceForm)
    return form, offset


def _unwrapped(form: Form) -> tuple[Form, int] | None:
    """A NumPy scalar as its number, or an array as nested lists, and where that starts."""
    if isinstance(form, forms.TupleForm) and is_value_model(MODELLED.get(form.cls, object)):
        return (form.items[0], 0) if hasattr(form.cls, "dtype") else None
    if not (isinstance(form, forms.ObjectForm) and form.cls in MODELLED):
        return None
    if (dimensions := getattr(form.cls, "dimensions", None)) is None:
        return None
    cells, offset = _inner(form.fields["_cells"], 0)
    nested = cells.item
    for length in reversed(dimensions):
        nested = forms.SequenceForm(list, nested, length, True)
    return nested, offset + cells.header


def _is_bare(form: Form) -> bool:
    """Whether each value has only one spelling in bytes."""
    return not (isinstance(form, forms.UnionForm) and any(map(_unwrapped, form.members)))


def _fields(form: Form) -> dict[Any, tuple[Form, int]]:
    if isinstance(form, forms.ObjectForm):
        return {name: (inner, form.offsets[name]) for name, inner in form.fields.items()}
    if not isinstance(form, forms.TupleForm):
        return {}
    names = records.record_fields(form.cls) or range(len(form.items))
    offsets = itertools.accumulate((item.size for item in form.items), initial=0)
    return dict(zip(names, zip(form.items, offsets, strict=False), strict=True))


class _Reader(Writer):
    def read(self, shape: Shape, form: Form, places: Sequence[Place], region: Region) -> None:
        if not places or (isinstance(shape, shapes.Leaf) and not shape.places):
            return
        if isinstance(shape, shapes.Either):
            for kind in shape.kinds:
                self.read(kind, form, places, region)
        elif unwrapped := _unwrapped(form):
            self.read(shape, unwrapped[0], [place.moved(unwrapped[1]) for place in places], region)
        elif isinstance(shape, shapes.Choice) and form.size in (1, 2) and _is_bare(form):
            self._choice(shape, form, places, region)  # a union's tag and all, in one comparison
        elif isinstance(form, forms.UnionForm):
            for tag, member in enumerate(form.members):
                inside = [p.moved(1, Test(p.offset, 1, "icmp eq", tag)) for p in places]
                self.read(shape, member, inside, region)
        elif isinstance(form, forms.MutableForm):
            self._mutable(shape, form, places, region)
        elif isinstance(shape, shapes.Choice):
            self._choice(shape, form, places, region)
        elif isinstance(form, forms.AtomForm):
            self._atoms(shape, form, places, region)
        elif isinstance(form, forms.IntForm | forms.FloatForm):
            if isinstance(shape, shapes.Buckets) and not form.accepts(True):
                self._buckets(shape, form, places, region)
            elif isinstance(shape, shapes.Bits) and isinstance(form, forms.IntForm):
                self._bits(shape, form, places, region)
        elif isinstance(shape, shapes.Row):
            self._row(shape, form, places, region)
        elif isinstance(shape, shapes.Parts):
            self._parts(shape, form, places, region)
        elif isinstance(shape, shapes.Members | shapes.Entries):
            for place in places:
                self._keyed(shape, form, place, region)

    def _passing(self, tests: Sequence[Test], region: Region) -> str:
        """A word with a bit for each test. They differ only in offset and constant."""
        width, comparison = tests[0].width, tests[0].comparison
        lanes = 1 << (len(tests) - 1).bit_length()
        lanes = max(lanes, 16 // width) if len(tests) > 2 else lanes
        found = self.gather(region.pointer, region.size, [t.offset for t in tests], width, lanes)
        constants = [test.constant for test in tests] + [tests[0].constant] * (lanes - len(tests))
        if comparison.startswith("fcmp"):
            found = self.op(f"bitcast <{lanes} x i64> {found} to <{lanes} x double>")
            type_, literals = "double", [float_literal(number) for number in constants]
        else:
            type_, literals = f"i{8 * width}", [int_literal(int(n), 8 * width) for n in constants]
        passed = self.op(f"{comparison} <{lanes} x {type_}> {found}, {vector(type_, literals)}")
        return self.word(self.op(f"bitcast <{lanes} x i1> {passed} to i{lanes}"), lanes)

    def _holding(self, run: Sequence[Place], region: Region, tests: Sequence[Test] = ()) -> str:
        """A bit for each place that is in use and passes the tests, which are relative to it."""
        bits = self.op(f"select i1 {region.valid}, i64 {(1 << len(run)) - 1}, i64 0")
        columns: list[Sequence[Test]] = list(zip(*(place.guards for place in run), strict=True))
        columns += [[t._replace(offset=t.offset + place.offset) for place in run] for t in tests]
        for column in columns:
            bits = self.op(f"and i64 {bits}, {self._passing(column, region)}")
        return bits

    def _in_use(self, place: Place, region: Region) -> str:
        return self.op(f"icmp ne i64 {self._holding([place], region)}, 0")

    def _set(self, bits: str, count: int, index: int, region: Region, step: int = 1) -> None:
        if region.shift is None:
            self.put(bits, count, index)
        else:
            shift = self.op(f"mul i64 {region.shift}, {step}")
            self.put_at(bits, count, self.op(f"add i64 {shift}, {index}"))

    def _one_of(
        self, leaf: shapes.Leaf, options: dict[int, str], run: Sequence[Place], region: Region
    ) -> None:
        """Set a leaf's predicates from the bits of each, of which a place has at most one."""
        if region.shift is None or len(run) > 1:
            for which, bits in options.items():
                self._set(bits, len(run), leaf.index(which, run[0].position), region)
            return
        index, found = region.shift, "0"
        for which, bit in options.items():
            index = self.op(f"add i64 {index}, {self.op(f'mul i64 {bit}, {which * leaf.places}')}")
            found = self.op(f"or i64 {found}, {bit}")
        self.put_at(found, 1, self.op(f"add i64 {index}, {leaf.index(0, run[0].position)}"))

    def _choice(
        self, shape: shapes.Choice, form: Form, places: Sequence[Place], region: Region
    ) -> None:
        encoded = {which: _encoded(form, value) for which, value in enumerate(shape.values)}
        tests = {which: _equality(data) for which, data in encoded.items() if data is not None}
        for run in _runs(places, min(form.size, 8)) if tests else ():
            options = {which: self._holding(run, region, own) for which, own in tests.items()}
            self._one_of(shape, options, run, region)

    def _buckets(
        self, shape: shapes.Buckets, form: Form, places: Sequence[Place], region: Region
    ) -> None:
        if isinstance(form, forms.IntForm) and form.width < 8 and _are_consecutive(shape.edges):
            self._counts(shape, form, places, region)
            return
        is_float = isinstance(form, forms.FloatForm)
        lowest = [_at_least(form, -math.inf)] if is_float else []  # which NaN is not
        for run in _runs(places, form.size):
            above = [self._holding(run, region, [_at_least(form, edge)]) for edge in shape.edges]
            pairs = itertools.pairwise([self._holding(run, region, lowest), *above, "0"])
            options = [self.op(f"xor i64 {wider}, {narrower}") for wider, narrower in pairs]
            self._one_of(shape, dict(enumerate(options)), run, region)

    def _counts(
        self, shape: shapes.Buckets, form: forms.IntForm, places: Sequence[Place], region: Region
    ) -> None:
        """Where each number has its own bucket, the index takes no comparison with each edge."""
        type_, most = f"i{8 * form.width}", len(shape.edges)
        for place in places:
            loaded = self.load(type_, region.pointer, place.offset)
            number = self.op(f"{'sext' if form.low < 0 else 'zext'} {type_} {loaded} to i64")
            which = self.op(f"sub i64 {number}, {int_literal(int(shape.edges[0]) - 1)}")
            for comparison, bound in ("slt", 0), ("sgt", most):
                is_beyond = self.op(f"icmp {comparison} i64 {which}, {bound}")
                which = self.op(f"select i1 {is_beyond}, i64 {bound}, i64 {which}")
            first = self.op(f"add i64 {region.shift or 0}, {shape.index(0, place.position)}")
            index = self.op(f"add i64 {first}, {self.op(f'mul i64 {which}, {shape.places}')}")
            self.put_at(self._holding([place], region), 1, index)

    def _bits(
        self, shape: shapes.Bits, form: forms.IntForm, places: Sequence[Place], region: Region
    ) -> None:
        total = min(shape.count, 8 * form.width)
        for place, first in itertools.product(places, range(0, total, 64)):
            count, loaded = min(total - first, 64), min(8 * form.width, 64)
            word = self.load(f"i{loaded}", region.pointer, place.offset + first // 8)
            kept = self.op(f"and i64 {self.word(word, loaded)}, {int_literal((1 << count) - 1)}")
            kept = self.op(f"select i1 {self._in_use(place, region)}, i64 {kept}, i64 0")
            index = shape.start + place.position * shape.count + first
            self._set(kept, count, index, region, shape.count)

    def _atoms(
        self, shape: Shape, form: forms.AtomForm, places: Sequence[Place], region: Region
    ) -> None:
        """Constants that have parts, such as strings: their predicates are known in advance."""
        for (number, value), place in itertools.product(form.values.items(), places):
            mask = shape.mask(value, place.position) if region.shift is None else 0
            for first in range(0, mask.bit_length(), 64):
                held = self._holding([place], region, [Test(0, form.width, "icmp eq", number)])
                self.put(self.op(f"mul i64 {held}, {int_literal(mask >> first)}"), 64, first)

    def _mutable(
        self, shape: Shape, form: forms.MutableForm, places: Sequence[Place], region: Region
    ) -> None:
        if not form.linked:
            self.read(shape, form.content, places, region)
            return
        for place in places:
            valid = self._in_use(place, region)
            link = self.word(self.load("i16", region.pointer, place.offset), 16)
            is_elsewhere = self.op(f"and i1 {valid}, {self.op(f'icmp ne i64 {link}, 0')}")
            there = self.at("%state", self.op(f"add i64 {link}, {forms.LINK_SIZE - 1}"))
            here = self.at(region.pointer, place.offset + forms.LINK_SIZE)
            pointer = self.op(f"select i1 {is_elsewhere}, ptr {there}, ptr {here}")
            home = Region(pointer, form.content.size, region.shift, valid)
            self.read(shape, form.content, [Place(place.position, 0)], home)

    def _scaled(self, region: Region, factor: int) -> Region:
        return replace(region, shift=region.shift and self.op(f"mul i64 {region.shift}, {factor}"))

    def _row(self, shape: shapes.Row, form: Form, places: Sequence[Place], region: Region) -> None:
        def item(place: Place, index: int, offset: int) -> Place:
            guards = place.guards + _longer_than(form, place, index)
            return Place(place.position * shape.length + index, place.offset + offset, guards)

        inner = self._scaled(region, shape.length)
        if isinstance(form, forms.SequenceForm):
            indexes, step = range(min(shape.length, form.capacity)), form.item.size
            items = [item(p, n, form.header + n * step) for p in places for n in indexes]
            self.read(shape.item, form.item, items, inner)
        elif isinstance(form, forms.TupleForm) and issubclass(form.cls, tuple):
            for n, (part, offset) in enumerate(list(_fields(form).values())[: shape.length]):
                self.read(shape.item, part, [item(place, n, offset) for place in places], inner)
        elif isinstance(form, forms.ObjectForm) and form.accepts(collections.deque()):
            held, offset = _fields(form)["_items"]
            self.read(shape, held, [place.moved(offset) for place in places], region)

    def _parts(
        self, shape: shapes.Parts, form: Form, places: Sequence[Place], region: Region
    ) -> None:
        if getattr(form, "cls", None) is not shape.cls:
            return
        fields = _fields(form)
        if isinstance(form, forms.SequenceForm):
            fields = {
                n: (form.item, form.header + n * form.item.size) for n in range(form.capacity)
            }
        for name, part in shape.parts.items():
            if name in fields:
                inside = [p.moved(fields[name][1], *_longer_than(form, p, name)) for p in places]
                self.read(part, fields[name][0], inside, region)

    def _keyed(
        self, shape: shapes.Members | shapes.Entries, form: Form, place: Place, region: Region
    ) -> None:
        fields = _fields(form)
        if isinstance(shape, shapes.Members):
            keys, name = shape.members, "_items"
        else:
            keys, name = shape.keys, "_keys"
        if not {name, "_codes"} <= fields.keys():
            return
        held, start = _inner(*fields[name])
        encoded = {_encoded(held.item, key): number for number, key in enumerate(keys)}
        numbers = {data: number for data, number in encoded.items() if data is not None}
        if not numbers:
            return
        count = str(held.capacity)
        if not held.fixed:
            length = self.load(f"i{8 * held.header}", region.pointer, place.offset + start)
            count = self.word(length, 8 * held.header)
        count = self.op(f"select i1 {self._in_use(place, region)}, i64 {count}, i64 0")

        def entry(row: forms.SequenceForm, offset: int, index: str) -> str:
            first = self.at(region.pointer, place.offset + offset + row.header)
            return self.at(first, self.op(f"mul i64 {index}, {row.item.size}"))

        with self.loop(count) as index:
            number, is_known = self.look_up(entry(held, start, index), held.item.size, numbers)
            shift = self.op(f"add i64 {number}, {self._scaled(region, len(keys)).shift or 0}")
            position = place.position * len(keys)
            if isinstance(shape, shapes.Members):
                bit = self.op(f"add i64 {shift}, {shape.start + position}")
                self.put_at(self.word(is_known, 1), 1, bit)
            else:
                values, offset = _inner(*fields["_values"])
                home = Region(entry(values, offset, index), values.item.size, shift, is_known)
                self.read(shape.item, values.item, [Place(position, 0)], home)


def _longer_than(form: Form, place: Place, index: int) -> tuple[Test, ...]:
    if isinstance(form, forms.SequenceForm) and not form.fixed:
        return (Test(place.offset, form.header, "icmp ugt", index),)
    return ()
