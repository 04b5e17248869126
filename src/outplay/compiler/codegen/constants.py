"""Constant tables as read-only data. They are written out only after the last pass."""

from __future__ import annotations

from typing import Any

from outplay.compiler.analysis import forms
from outplay.compiler.analysis.layout import (
    CONSTANT_MARK,
    DATA_FIELD,
    LENGTH_FIELD,
    LIST_HEADER,
    MARK,
    Layout,
    PointerForm,
)
from outplay.compiler.analysis.records import record_items
from outplay.compiler.analysis.types import (
    ITEM,
    UNSET,
    Atom,
    Frozen,
    Ref,
    Type,
)
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.codegen.values import Value

_ESCAPES = [f"\\{byte:02X}" for byte in range(256)]


def address_of(c: Emitter, value: Any, type_: Ref | Frozen | Rows) -> str:
    key = (value if type(value) is str else id(value), type_)
    return c.constants.setdefault(key, (f"@constant{len(c.constants)}", (value, type_)))[0]


class Rows:
    """Stands for a bare array of one type, with no header."""

    def __init__(self, item: Type) -> None:
        self.item = item


def text_of(c: Emitter, value: Value, target: Frozen) -> Value:
    assert isinstance(value.type, Atom)
    symbols = value.type.ordered
    if len(symbols) == 1:
        return Value(target, (address_of(c, symbols[0].value, target),))
    strings = {symbol.number: symbol.value for symbol in symbols}
    first = symbols[0].number
    rows = [strings.get(n, symbols[0].value) for n in range(first, symbols[-1].number + 1)]
    offset = c.op(f"shl i64 {c.op(f'sub i64 {value.ir}, {first}')}, 3")
    return Value(target, (c.load("ptr", c.at(address_of(c, rows, Rows(target)), offset)),))


def render(c: Emitter) -> list[str]:
    lines: list[str] = []
    while len(lines) < len(c.constants):
        for name, (value, type_) in list(c.constants.values())[len(lines) :]:
            lines.append(_Image(c, name).draw(value, type_))
    return lines


class _Image:
    """The bytes of one constant, and the pointers among them."""

    def __init__(self, c: Emitter, name: str) -> None:
        self._c = c
        self._layout: Layout = c.layout
        self._name = name
        self._buffer = forms.Buffer(bytearray())
        self._pointers: dict[int, str] = {}

    def draw(self, value: Any, type_: Ref | Frozen | Rows) -> str:
        if isinstance(type_, Rows):
            self._draw_items(value, type_.item, 0)
            return self._text()
        if isinstance(type_, Ref) and type_.box.cls is not list:
            self._draw_object(self._c.state.observer.attributes(value), type_)
        else:
            item = type_.item if isinstance(type_, Frozen) else type_.box.slots[ITEM].type
            self._draw_items(value, item, LIST_HEADER)
            self._buffer.put(LENGTH_FIELD, 8, len(value))
            self._pointers[DATA_FIELD] = f"getelementptr (i8, ptr {self._name}, i64 {LIST_HEADER})"
        self._buffer.put(MARK, 8, CONSTANT_MARK, signed=True)
        return self._text()

    def _draw_items(self, items: Any, type_: Type, start: int) -> None:
        form = self._layout.form(type_, False)
        self._buffer.data += bytes(start + form.size * len(items))
        for index, item in enumerate(items):
            self._write(form, item, start + index * form.size)

    def _draw_object(self, own: dict[str, Any], type_: Ref) -> None:
        self._buffer.data += bytes(self._layout.object_size(type_.box))
        for name, slot in self._layout.fields(type_.box):
            form = self._layout.form(slot.type, False)
            self._write(form, own.get(name, UNSET), self._layout.offset(type_.box, name))

    def _write(self, form: forms.Form, value: Any, offset: int) -> None:
        if isinstance(form, PointerForm):
            self._pointers[offset] = address_of(self._c, value, form.target)
        elif isinstance(form, forms.UnionForm):
            tag = next(tag for tag, member in enumerate(form.members) if member.accepts(value))
            self._buffer.data[offset] = tag
            self._write(form.members[tag], value, offset + 1)
        elif isinstance(form, forms.TupleForm):
            items = record_items(forms.as_class(value, form.cls))
            for item_form, item in zip(form.items, items, strict=True):
                self._write(item_form, item, offset)
                offset += item_form.size
        else:
            form.write(value, self._buffer, offset)

    def _text(self) -> str:
        data, start = self._buffer.data, 0
        pieces = []
        for offset in [*sorted(self._pointers), len(data)]:
            escaped = "".join(map(_ESCAPES.__getitem__, data[start:offset]))
            pieces.append((f"[{offset - start} x i8]", f'c"{escaped}"'))
            if offset in self._pointers:
                pieces.append(("ptr", self._pointers[offset]))
            start = offset + 8
        types = ", ".join(type_ for type_, _ in pieces)
        contents = ", ".join(map(" ".join, pieces))
        return f"{self._name} = private constant <{{{types}}}> <{{{contents}}}>, align 8"
