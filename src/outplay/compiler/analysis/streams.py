"""A state as a stream of bytes, for objects that refer to each other or have no useful bound.

The stream starts with its length, a multiple of 8. Objects follow depth first, each container with
its count of items. An object whose identity matters starts with 0, or else is just the number of
its first appearance. `codegen/streaming.py` writes and reads the same bytes natively.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from outplay.compiler.analysis import forms, records
from outplay.compiler.analysis.forms import Buffer, DoesNotFit, Form
from outplay.compiler.analysis.types import UNSET, Missing
from outplay.compiler.prelude.registry import MODELLED
from outplay.compiler.recursion import deep_recursion
from outplay.limits import MAX_STATE_BYTES

HEADER = 8
NUMBER_SIZE = 2
"""Of a count or a link."""

_DEEPEST = 3 * MAX_STATE_BYTES  # calls, for a chain of the smallest objects


@dataclass(eq=False)
class Shared(Form):
    """An object whose identity matters. Its content is set later, as it may lead back here."""

    cls: type
    content: Form = field(init=False)

    def accepts(self, value: Any) -> bool:
        return forms.has_class(value, self.cls)


@dataclass(frozen=True)
class Items(Form):
    cls: type
    item: Form

    def accepts(self, value: Any) -> bool:
        return type(value) is self.cls


@dataclass(frozen=True)
class Fixed(Form):
    """A value without containers."""

    form: Form

    def accepts(self, value: Any) -> bool:
        return self.form.accepts(value)


@dataclass(frozen=True)
class History(Form):
    """A link to the state before, which is of class `cls`. Only `longest` links are followed."""

    cls: type
    form: Form
    longest: int


@dataclass(frozen=True, eq=False)
class StreamForm(Form):
    root: Shared

    def encode(self, game: Any, trusts_tables: bool) -> bytearray:
        writer = _Writer(trusts_tables)
        with deep_recursion(_DEEPEST):
            writer.write(self.root, game, 0)
        data = writer.data + bytes(-len(writer.data) % 8)
        data[:HEADER] = len(data).to_bytes(HEADER, "little")
        return data

    def write(self, value: Any, buffer: Buffer, offset: int) -> None:
        data = self.encode(value, buffer.trusts_tables)
        if len(data) > len(buffer.data):
            raise DoesNotFit
        buffer.data[:] = data

    def read(self, buffer: Buffer, offset: int) -> Any:
        with deep_recursion(_DEEPEST):
            return _Reader(buffer).read(self.root)


class _Writer:
    def __init__(self, trusts_tables: bool) -> None:
        self.data = bytearray(HEADER)
        self._buffer = Buffer(self.data, trusts_tables=trusts_tables)
        self._numbers: dict[int, tuple[int, Shared, Any]] = {}

    def _number(self, number: int) -> None:
        if number >= MAX_STATE_BYTES or len(self.data) > MAX_STATE_BYTES:
            raise DoesNotFit
        self.data += number.to_bytes(NUMBER_SIZE, "little")

    def write(self, form: Form, value: Any, age: int) -> None:
        if isinstance(form, Fixed):
            offset = len(self.data)
            self.data += bytes(form.form.size)
            form.form.write(value, self._buffer, offset)
        elif isinstance(form, History):
            is_old = age >= form.longest and type(value) is form.cls
            self.write(form.form, Missing.FORGOTTEN if is_old else value, age + 1)
        elif form.accepts(value):
            self._put(form, value, age)
        else:
            raise DoesNotFit

    def _put(self, form: Form, value: Any, age: int) -> None:
        match form:
            case Shared() if id(value) in self._numbers:
                number, first_form, _ = self._numbers[id(value)]
                if first_form is not form:
                    raise DoesNotFit
                self._number(number)
            case Shared():
                self._numbers[id(value)] = len(self._numbers) + 1, form, value
                self._number(0)
                self._put(form.content, value, age)
            case Items():
                self._number(len(value))
                for item in value:
                    self.write(form.item, item, age)
            case forms.ObjectForm():
                own = form.attributes_of(value, self._buffer)
                for name, inner in form.fields.items():
                    self.write(inner, own.get(name, UNSET), age)
            case forms.TupleForm():
                items = records.record_items(forms.as_class(value, form.cls))
                for inner, item in zip(form.items, items, strict=True):
                    self.write(inner, item, age)
            case forms.UnionForm():
                tag = next(tag for tag, member in enumerate(form.members) if member.accepts(value))
                self.data.append(tag)
                self.write(form.members[tag], value, age)


class _Reader:
    def __init__(self, buffer: Buffer) -> None:
        self._buffer, self._offset = buffer, HEADER
        self._objects: list[Any] = []

    def _take(self, size: int) -> int:
        self._offset += size
        return self._offset - size

    def _number(self, size: int = NUMBER_SIZE) -> int:
        return self._buffer.get(self._take(size), size)

    def read(self, form: Form) -> Any:
        match form:
            case Fixed():
                return form.form.read(self._buffer, self._take(form.form.size))
            case History():
                return self.read(form.form)
            case Shared():
                number = self._number()
                return self._objects[number - 1] if number else self._first_appearance(form)
            case Items():
                items = [self.read(form.item) for _ in range(self._number())]
                return records.make_sequence(form.cls, items)
            case forms.ObjectForm():
                return form.to_python(records.make_instance(form.cls, self._fields(form)))
            case forms.TupleForm():
                return records.make_record(form.cls, [self.read(inner) for inner in form.items])
            case forms.UnionForm():
                return self.read(form.members[self._number(1)])
        return []  # a log

    def _fields(self, form: forms.ObjectForm) -> dict[str, Any]:
        own = form.constants | {name: self.read(inner) for name, inner in form.fields.items()}
        return {name: value for name, value in own.items() if value is not UNSET}

    def _first_appearance(self, form: Shared) -> Any:
        """The object is made before its content, which may refer to it."""
        place, cls = len(self._objects), MODELLED.get(form.cls, form.cls)
        if cls is not form.cls and cls not in records.CONTAINERS:  # such as an array
            self._objects.append(None)
            self._objects[place] = self.read(form.content)
            return self._objects[place]
        made = records.blank(cls)
        self._objects.append(made)
        if isinstance(form.content, forms.ObjectForm) and cls is form.cls:
            records.fill(made, self._fields(form.content))
        else:
            records.refill(made, self.read(form.content))
        return made
