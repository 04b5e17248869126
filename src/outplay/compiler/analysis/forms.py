"""How a value is laid out in bytes, and the way there and back from Python.

Forms are unaligned, and unused bytes are zero, so equal states have equal bytes.
"""

from __future__ import annotations

import struct
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from outplay.compiler.analysis import records
from outplay.compiler.analysis.types import UNSET
from outplay.compiler.prelude.ordering import SMALLEST_TABLE
from outplay.compiler.prelude.registry import MODELLED
from outplay.introspect.objects import SCALARS

LINK_SIZE = 2


class DoesNotFit(Exception):
    """The value is outside what this form was made for."""


@dataclass
class Buffer:
    data: bytearray
    homes: dict[int, tuple[int, Any]] = field(default_factory=dict)
    """Where each mutable object was written, or which was read at each offset."""
    keeps_identity: bool = True
    trusts_tables: bool = False
    """Skips comparing the larger constants, for a position that they were found in."""

    def put(self, offset: int, size: int, number: int, signed: bool = False) -> None:
        self.data[offset : offset + size] = number.to_bytes(size, "little", signed=signed)

    def get(self, offset: int, size: int, signed: bool = False) -> int:
        return int.from_bytes(self.data[offset : offset + size], "little", signed=signed)


class Form:
    @property
    def size(self) -> int:
        raise NotImplementedError

    def accepts(self, value: Any) -> bool:
        """Whether the value is of this form's kind. It may still be too large."""
        raise NotImplementedError

    def put(self, value: Any, buffer: Buffer, offset: int) -> None:
        raise NotImplementedError

    def read(self, buffer: Buffer, offset: int) -> Any:
        raise NotImplementedError

    def write(self, value: Any, buffer: Buffer, offset: int) -> None:
        if not self.accepts(value):
            raise DoesNotFit
        self.put(value, buffer, offset)


@dataclass(frozen=True)
class IntForm(Form):
    cls: type
    low: int
    high: int
    width: int

    @property
    def size(self) -> int:
        return self.width

    def accepts(self, value: Any) -> bool:
        return type(value) is self.cls and self.low <= value <= self.high  # type: ignore[operator]

    def put(self, value: Any, buffer: Buffer, offset: int) -> None:
        buffer.put(offset, self.width, value, self.low < 0)

    def read(self, buffer: Buffer, offset: int) -> Any:
        return self.cls(buffer.get(offset, self.width, self.low < 0))


@dataclass(frozen=True)
class FloatForm(Form):
    @property
    def size(self) -> int:
        return 8

    def accepts(self, value: Any) -> bool:
        return type(value) is float

    def put(self, value: Any, buffer: Buffer, offset: int) -> None:
        struct.pack_into("<d", buffer.data, offset, value)

    def read(self, buffer: Buffer, offset: int) -> Any:
        return struct.unpack_from("<d", buffer.data, offset)[0]


@dataclass(frozen=True, eq=False)
class AtomForm(Form):
    values: dict[int, Any]
    width: int

    @property
    def size(self) -> int:
        return self.width

    def __reduce__(self) -> tuple[Any, ...]:
        return AtomForm, (self.values, self.width)  # `_numbers` holds this process's ids

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        return {_atom_key(value): number for number, value in self.values.items()}

    def accepts(self, value: Any) -> bool:
        return _atom_key(value) in self._numbers

    def put(self, value: Any, buffer: Buffer, offset: int) -> None:
        buffer.put(offset, self.width, self._numbers[_atom_key(value)])

    def read(self, buffer: Buffer, offset: int) -> Any:
        return self.values[buffer.get(offset, self.width)]


def _atom_key(value: Any) -> Any:
    is_text = type(value) is str or (isinstance(value, str) and hasattr(type(value), "dtype"))
    return value if is_text else id(value)


@dataclass(frozen=True)
class UnionForm(Form):
    """A byte that says which member, then that member."""

    members: tuple[Form, ...]

    @cached_property
    def size(self) -> int:
        return 1 + max((member.size for member in self.members), default=0)

    def accepts(self, value: Any) -> bool:
        return any(member.accepts(value) for member in self.members)

    def put(self, value: Any, buffer: Buffer, offset: int) -> None:
        tag = next(tag for tag, member in enumerate(self.members) if member.accepts(value))
        buffer.data[offset] = tag
        self.members[tag].put(value, buffer, offset + 1)

    def read(self, buffer: Buffer, offset: int) -> Any:
        return self.members[buffer.data[offset]].read(buffer, offset + 1)


def as_class(value: Any, cls: type) -> Any:
    if type(value) is cls:
        return value
    return cls.adopted(value) if hasattr(cls, "adopted") else records.to_model(value)


def has_class(value: Any, cls: type) -> bool:
    return type(value) is cls or (
        MODELLED.get(cls) is type(value) and type(as_class(value, cls)) is cls
    )


@dataclass(frozen=True)
class TupleForm(Form):
    cls: type
    items: tuple[Form, ...]

    @cached_property
    def size(self) -> int:
        return sum(item.size for item in self.items)

    def accepts(self, value: Any) -> bool:
        if issubclass(self.cls, tuple):
            return type(value) is self.cls and len(value) == len(self.items)
        return has_class(value, self.cls)

    def put(self, value: Any, buffer: Buffer, offset: int) -> None:
        items = records.record_items(as_class(value, self.cls))
        for form, item in zip(self.items, items, strict=True):
            form.write(item, buffer, offset)
            offset += form.size

    def read(self, buffer: Buffer, offset: int) -> Any:
        items = []
        for form in self.items:
            items.append(form.read(buffer, offset))
            offset += form.size
        return records.make_record(self.cls, items)


@dataclass(frozen=True)
class SequenceForm(Form):
    """The length, unless it is fixed, then room for `capacity` items."""

    cls: type
    item: Form
    capacity: int
    fixed: bool

    @property
    def header(self) -> int:
        return 0 if self.fixed else 1 if self.capacity < 256 else 2

    @cached_property
    def size(self) -> int:
        return self.header + self.capacity * self.item.size

    def accepts(self, value: Any) -> bool:
        return type(value) is self.cls

    def put(self, value: Any, buffer: Buffer, offset: int) -> None:
        if len(value) > self.capacity or (self.fixed and len(value) < self.capacity):
            raise DoesNotFit
        if not self.fixed:
            buffer.put(offset, self.header, len(value))
        offset, step = offset + self.header, self.item.size
        for index, item in enumerate(value):
            self.item.write(item, buffer, offset + index * step)

    def read(self, buffer: Buffer, offset: int) -> Any:
        length = self.capacity if self.fixed else buffer.get(offset, self.header)
        offset, step = offset + self.header, self.item.size
        items = [self.item.read(buffer, offset + index * step) for index in range(length)]
        return records.make_sequence(self.cls, items)


@dataclass(frozen=True)
class LogForm(Form):
    """A list that the rules never look into."""

    @property
    def size(self) -> int:
        return 0

    def accepts(self, value: Any) -> bool:
        return type(value) is list

    def put(self, value: Any, buffer: Buffer, offset: int) -> None:
        pass

    def read(self, buffer: Buffer, offset: int) -> Any:
        return []


@dataclass(frozen=True, eq=False)
class ObjectForm(Form):
    cls: type
    fields: dict[str, Form]
    open: bool = False
    """Whether an object may have more attributes, which the rules never read."""
    constants: dict[str, Any] = field(default_factory=dict)
    """The attributes that are built into the code, which an object must have too."""
    sentinels: tuple[Any, ...] = ()
    is_ascending: bool = False
    """Of a set: see `prelude/ordering.py`."""
    is_sorted: bool = False
    """Of a dict: see `sorted_dicts.py`."""

    @cached_property
    def offsets(self) -> dict[str, int]:
        offsets, offset = {}, 0
        for name, form in self.fields.items():
            offsets[name] = offset
            offset += form.size
        return offsets

    @cached_property
    def size(self) -> int:
        return sum(form.size for form in self.fields.values())

    def accepts(self, value: Any) -> bool:
        return has_class(value, self.cls)

    def attributes_of(self, value: Any, buffer: Buffer) -> dict[str, Any]:
        if self.is_ascending and list(value) != [n for n in range(SMALLEST_TABLE) if n in value]:
            raise DoesNotFit
        model = as_class(value, self.cls)
        own = model.sorted_fields() if self.is_sorted else records.own_attributes(model)
        if not self.open and not own.keys() - self.constants.keys() <= self.fields.keys():
            raise DoesNotFit
        for name, constant in self.constants.items():
            is_trusted = buffer.trusts_tables and type(constant) not in SCALARS
            if not (
                is_trusted or records.same_value(constant, own.get(name, UNSET), self.sentinels)
            ):
                raise DoesNotFit
        return own

    def put(self, value: Any, buffer: Buffer, offset: int) -> None:
        own = self.attributes_of(value, buffer)
        for name, form in self.fields.items():
            form.write(own.get(name, UNSET), buffer, offset + self.offsets[name])

    def read_fields(self, buffer: Buffer, offset: int) -> dict[str, Any]:
        own = {n: form.read(buffer, offset + self.offsets[n]) for n, form in self.fields.items()}
        return {name: value for name, value in (self.constants | own).items() if value is not UNSET}

    def read(self, buffer: Buffer, offset: int) -> Any:
        return self.to_python(records.make_instance(self.cls, self.read_fields(buffer, offset)))

    def to_python(self, made: Any) -> Any:
        """A sorted dict may have been copied from another, so it is sorted here too."""
        return records.from_model(
            records.fill(made, made.sorted_fields()) if self.is_sorted else made
        )


@dataclass(frozen=True)
class MutableForm(Form):
    """An object whose identity matters. If `linked`, it may point back to where it already is."""

    content: Form
    linked: bool

    @cached_property
    def size(self) -> int:
        return self.linked * LINK_SIZE + self.content.size

    def accepts(self, value: Any) -> bool:
        return self.content.accepts(value)

    def put(self, value: Any, buffer: Buffer, offset: int) -> None:
        if id(value) not in buffer.homes or not buffer.keeps_identity:
            buffer.homes[id(value)] = offset, (value, self)
            self.content.put(value, buffer, offset + self.linked * LINK_SIZE)
        elif self.linked and buffer.homes[id(value)][1][1] is self:
            buffer.put(offset, LINK_SIZE, buffer.homes[id(value)][0] + 1)
        else:
            raise DoesNotFit

    def read(self, buffer: Buffer, offset: int) -> Any:
        if not self.linked:
            return self.content.read(buffer, offset)
        if link := buffer.get(offset, LINK_SIZE):
            return buffer.homes[link - 1][1]
        buffer.homes[offset] = offset, self.content.read(buffer, offset + LINK_SIZE)
        return buffer.homes[offset][1]


def to_bytes(form: Form, value: Any, size: int, **options: Any) -> bytearray:
    buffer = Buffer(bytearray(size), **options)
    form.write(value, buffer, 0)
    return buffer.data
