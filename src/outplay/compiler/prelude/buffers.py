"""`bytes`, `bytearray` and `array.array`, each held as a run of numbers."""

from __future__ import annotations

import array
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from outplay.compiler.prelude.library import to_single
from outplay.compiler.prelude.primitives import assume, item, unsupported
from outplay.compiler.prelude.registry import models, pure, replaces


def _byte(value: Any) -> int:
    if not 0 <= operator.index(value) < 256:
        raise ValueError
    return operator.index(value) & 255


class _Readable:
    """Each class has `_items`, and says what it is `_alike` and how to make one `_like` it."""

    def __len__(self: Any) -> int:
        return len(self._items)

    def __iter__(self: Any) -> Iterator[Any]:
        yield from self._items

    def __getitem__(self: Any, key: Any) -> Any:
        return self._like(self._items[key]) if isinstance(key, slice) else self._items[key]

    def __add__(self: Any, other: Any) -> Any:
        return self._like([*self, *self._joined(other)]) if self._alike(other) else NotImplemented

    def __mul__(self: Any, times: int) -> Any:
        return self._like(self._items * times)

    __rmul__ = __mul__

    def _compare(self: Any, other: Any, test: Any) -> Any:
        return test(list(self._items), list(other._items)) if self._alike(other) else NotImplemented

    def __eq__(self: Any, other: Any) -> Any:
        if not self._alike(other):
            return NotImplemented
        mine, theirs = self._items, other._items
        return len(mine) == len(theirs) and all(x == item(theirs, n) for n, x in enumerate(mine))

    def __lt__(self: Any, other: Any) -> Any:
        return self._compare(other, operator.lt)

    def __le__(self: Any, other: Any) -> Any:
        return self._compare(other, operator.le)

    def __gt__(self: Any, other: Any) -> Any:
        return self._compare(other, operator.gt)

    def __ge__(self: Any, other: Any) -> Any:
        return self._compare(other, operator.ge)


class _Changeable(_Readable):
    """Each class also says how a value is `_checked`."""

    def __setitem__(self: Any, key: Any, value: Any) -> None:
        if isinstance(key, slice):
            new = self._joined(value)
            assume(len(new) > 0, "assigning nothing to a slice of a bytearray or an array")
            self._items[key] = new
        else:
            assume(-len(self) <= key < len(self) or _fits(self, value), "two errors at once")
            self._items[key] = self._checked(value)

    def __delitem__(self: Any, key: Any) -> None:
        del self._items[key]

    def __iadd__(self: Any, other: Any) -> Any:
        if not self._alike(other):
            raise TypeError
        self._items.extend(self._joined(other))
        return self

    def append(self: Any, value: Any) -> None:
        self._items.append(self._checked(value))

    def insert(self: Any, index: int, value: Any) -> None:
        self._items.insert(index, self._checked(value))

    def remove(self: Any, value: Any) -> None:
        self._items.remove(value)

    def pop(self: Any, index: int = -1) -> Any:
        return self._items.pop(index)

    def reverse(self: Any) -> None:
        self._items.reverse()

    def clear(self: Any) -> None:
        self._items.clear()

    def copy(self: Any) -> Any:
        return self._like(list(self._items))

    __copy__ = copy

    def __deepcopy__(self: Any, memo: Any) -> Any:
        return self._like(list(self._items))


def _fits(buffer: Any, value: Any) -> bool:
    try:
        buffer._checked(value)
    except (TypeError, ValueError, OverflowError):
        return False
    return True


class _OfBytes:
    def _alike(self: Any, other: Any) -> bool:
        return isinstance(other, bytes | bytearray)

    def _joined(self: Any, values: Any) -> list[int]:
        return [_byte(value) for value in values]

    def _starts(self: Any, part: Any, start: int) -> Iterator[int]:
        """Where a byte, or a run of them, occurs without overlaps."""
        wanted = part._items if self._alike(part) else (_byte(part),)
        free = max(start + len(self), 0) if start < 0 else start
        for at in range(len(self) - len(wanted) + 1):
            if at >= free and all(item(self._items, at + n) == x for n, x in enumerate(wanted)):
                free = at + len(wanted)
                yield at

    def __contains__(self: Any, part: Any) -> bool:
        return any(True for _ in self._starts(part, 0))

    def count(self: Any, part: Any) -> int:
        return sum(1 for _ in self._starts(part, 0))

    def find(self: Any, part: Any, start: int = 0) -> int:
        return next(self._starts(part, start), -1)

    def index(self: Any, part: Any, start: int = 0) -> int:
        for at in self._starts(part, start):
            return at  # type: ignore[no-any-return]
        raise ValueError

    def startswith(self: Any, prefix: bytes) -> Any:
        assume(self._alike(prefix), "startswith() of several runs of bytes")
        return self[: len(prefix)] == prefix

    def decode(self: Any, encoding: str = "utf-8") -> str:
        _require_ascii(encoding, all(byte < 128 for byte in self))
        return "".join(chr(byte) for byte in self)


def _require_ascii(encoding: str, is_ascii: bool) -> None:
    assume(is_ascii and encoding in ("utf-8", "utf8", "ascii"), "encoding text beyond ASCII")


@models(bytes)
@dataclass(frozen=True, eq=False)
class Bytes(_OfBytes, _Readable):
    _items: tuple[int, ...]
    is_scalar: ClassVar[bool] = True

    @classmethod
    def from_python(cls, values: bytes) -> Bytes:
        return cls(tuple(values))

    def to_python(self) -> bytes:
        return bytes(self._items)

    def _like(self, items: Any) -> Bytes:
        return Bytes(tuple(items))


@models(bytearray)
class ByteArray(_OfBytes, _Changeable):
    def __init__(self, items: list[int]) -> None:
        self._items = items

    @classmethod
    def from_python(cls, values: bytearray) -> ByteArray:
        return cls(list(values))

    def to_python(self) -> bytearray:
        return bytearray(self._items)

    def _like(self, items: list[int]) -> ByteArray:
        return ByteArray(items)

    def _checked(self, value: Any) -> int:
        return _byte(value)

    def extend(self, values: Any) -> None:
        self._items.extend(self._joined(values))


def _bytes_from(source: Any, encoding: Any) -> list[int]:
    if isinstance(source, str) != (encoding is not None):
        raise TypeError
    if isinstance(source, str):
        _require_ascii(encoding, all(letter.isascii() for letter in source))
        return [ord(letter) & 127 for letter in source]
    if hasattr(source, "tobytes") and hasattr(source, "__len__"):
        return list(source.tobytes())
    if not hasattr(source, "__index__"):
        return [_byte(value) for value in source]
    if source < 0:
        raise ValueError
    return [0] * operator.index(source)


replaces(bytearray)(lambda source=0, encoding=None: ByteArray(_bytes_from(source, encoding)))
replaces(bytes)(lambda source=0, encoding=None: Bytes(tuple(_bytes_from(source, encoding))))
replaces(str.encode)(lambda text, encoding="utf-8": bytes(text, encoding))


def _in_order(items: list[int], byteorder: str) -> list[int]:
    """From or to the lowest byte first."""
    if byteorder not in ("little", "big"):
        raise ValueError
    return items if byteorder == "little" else items[::-1]


@replaces(int.to_bytes)
def _to_bytes(number: int, length: int = 1, byteorder: str = "big", *, signed: bool = False) -> Any:
    assume(length > 0, "to_bytes() with no length")
    items = _in_order([number >> 8 * n & 255 for n in range(length)], byteorder)
    if number >> 8 * length - signed != (-1 if signed and number < 0 else 0):
        raise OverflowError
    return Bytes(tuple(items))


@replaces(vars(int)["from_bytes"])
def _from_bytes(cls: Any, bytes: Any, byteorder: str = "big", *, signed: bool = False) -> Any:
    items = _in_order([_byte(value) for value in bytes], byteorder)
    number = -1 if signed and items and items[-1] >= 128 else 0
    for byte in reversed(items):
        number = number << 8 | byte
    return cls(number)


@pure
def _limits(typecode: str) -> tuple[int, int]:
    bits = 8 * array.array(typecode).itemsize
    return (0, 2**bits - 1) if typecode.isupper() else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


@models(array.array)
class Array(_Changeable):
    def __init__(self, typecode: str, items: list[Any]) -> None:
        self._typecode = typecode
        self._items = items

    @classmethod
    def from_python(cls, values: Any) -> Array:
        return cls(values.typecode, values.tolist())

    def to_python(self) -> Any:
        return array.array(self._typecode, self._items)

    def _like(self, items: list[Any]) -> Array:
        return Array(self._typecode, items)

    def _alike(self, other: Any) -> bool:
        return isinstance(other, array.array)

    def _joined(self, other: Any) -> list[Any]:
        if not self._alike(other) or other._typecode != self._typecode:
            raise TypeError
        return list(other._items)

    def _checked(self, value: Any) -> Any:
        if self._typecode in ("f", "d"):
            if not isinstance(value, int | float):
                unsupported("storing this in an array of floats", "convert it with float()")
            return float(value) if self._typecode == "d" else to_single(float(value))
        assume(self._typecode not in ("u", "w"), "an array of letters")
        number, (low, high) = operator.index(value), _limits(self._typecode)
        if not low <= number <= high:
            raise OverflowError
        return number

    def typecode(self) -> str:
        return self._typecode

    def __contains__(self, value: Any) -> bool:
        return value in self._items

    def count(self, value: Any) -> int:
        return self._items.count(value)

    def index(self, value: Any, start: Any = None, stop: Any = None) -> int:
        return self._items.index(value, start, stop)

    def extend(self, values: Any) -> None:
        for value in self._joined(values) if self._alike(values) else values:
            self.append(value)

    def tolist(self) -> list[Any]:
        return list(self._items)

    def tobytes(self) -> Bytes:
        assume(self._typecode in ("b", "B"), "tobytes() of an array of wide numbers")
        return Bytes(tuple([number & 255 for number in self._items]))


@replaces(array.array)
def _array(typecode: str, initializer: Any = ()) -> Any:
    _limits(typecode)  # it may raise
    made = Array(typecode, [])
    is_raw = isinstance(initializer, bytes | bytearray)
    assume(not is_raw or typecode == "B", "an array made from raw bytes")
    for value in initializer:
        made.append(value)
    return made
