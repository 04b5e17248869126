"""The dialect of Python in which the searches are written.

A function or method marked `@native` is compiled by Numba, with the types that its annotations
give: `int` (64 bits, wrapping), `Wide` (128 bits), `float`, `bool`, tuples of these, and the
`Pointer` and `Vector` classes. It may call other marked functions, with positional arguments, and
recurse. Nothing is allocated, checked or raised.

Marking only takes a note: Numba isn't imported until a `Kernel` has to be built, and a marked
function is still an ordinary Python function.
"""

import ctypes
import functools
import typing
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self, TypeAlias, TypeVar

from outplay.native.memory import Block

Wide: TypeAlias = Annotated[int, "128 bits"]
"""A signed integer that supports `+`, `-`, comparisons, `min` and `max`."""

Function = TypeVar("Function", bound=Callable[..., Any])

_word_at = ctypes.c_int64.from_address
_float_at = ctypes.c_double.from_address
_sixteen_bytes_at = (ctypes.c_char * 16).from_address
_SCALARS: dict[Any, Callable[[int], Any]] = {int: _word_at, bool: _word_at, float: _float_at}


class WideConstant(int):
    """A module constant that native code sees as `Wide`."""


@dataclass(frozen=True)
class Routine:
    function: Callable[..., Any]
    body: str | None = None
    """LLVM IR, in which the arguments have their Python names. None if Numba compiles it."""
    declarations: str = ""
    inline: bool = False

    @property
    def symbol(self) -> str:
        return f"{self.function.__module__}.{self.function.__qualname__}"


ROUTINES: dict[Callable[..., Any], Routine] = {}


def native(function: Function) -> Function:
    ROUTINES[function] = Routine(function)
    return function


def inline(function: Function) -> Function:
    """Like `native`, for a step on the hot path that LLVM would find too big to inline."""
    ROUTINES[function] = Routine(function, inline=True)
    return function


def primitive(body: str, declarations: str = "") -> Callable[[Function], Function]:
    """Like `native`, but native code runs the LLVM instructions `body` instead."""

    def mark(function: Function) -> Function:
        ROUTINES[function] = Routine(function, body, declarations)
        return function

    return mark


class Vector:
    """Many numbers that native code keeps in registers. Its methods are all primitives."""

    lanes: ClassVar[int]
    is_float: ClassVar[bool]
    """Whether they are floats of 32 bits, or else integers of 16."""


class Pointer:
    """To native code, an address. To Python, also the owner of the memory there."""

    address: int
    _owner: object

    @classmethod
    def item_size(cls) -> int:
        return 8

    @classmethod
    def view(cls, address: int, owner: object = None) -> Self:
        pointer = cls.__new__(cls)
        pointer.address, pointer._owner = address, owner
        return pointer

    @classmethod
    def array(cls, count: int, *, huge_pages: bool = False) -> Self:
        """The first of `count` zeroed items, which take up room only once they are written."""
        block = Block(count * cls.item_size(), huge_pages=huge_pages)
        return cls.view(block.address, block)

    def bytes(self, count: int) -> memoryview:
        """Of `count` items, for as long as this pointer lives."""
        return memoryview((ctypes.c_char * (count * self.item_size())).from_address(self.address))

    def at(self, index: int) -> Self:
        """The pointer `index` items further on. Native code has this too."""
        return self.view(self.address + index * self.item_size(), self._owner)


class Floats(Pointer):
    # The rules have usually just written these one by one. A volatile load isn't merged into a
    # vector load, which would have to wait for those stores to reach the cache.
    @primitive("""%item = getelementptr double, ptr %self, i64 %index
                  %value = load volatile double, ptr %item
                  ret double %value""")
    def __getitem__(self, index: int) -> float:
        return _float_at(self.address + 8 * index).value

    @primitive("""%item = getelementptr double, ptr %self, i64 %index
                  store double %value, ptr %item
                  ret void""")
    def __setitem__(self, index: int, value: float) -> None:
        _float_at(self.address + 8 * index).value = value

    def read(self, count: int) -> list[float]:
        return list((ctypes.c_double * count).from_address(self.address))


class Ints(Pointer):
    @primitive("""%item = getelementptr i64, ptr %self, i64 %index
                  %value = load i64, ptr %item
                  ret i64 %value""")
    def __getitem__(self, index: int) -> int:
        return _word_at(self.address + 8 * index).value

    @primitive("""%item = getelementptr i64, ptr %self, i64 %index
                  store i64 %value, ptr %item
                  ret void""")
    def __setitem__(self, index: int, value: int) -> None:
        _word_at(self.address + 8 * index).value = value

    @primitive("ret ptr %self")
    def as_floats(self) -> Floats:
        return Floats.view(self.address, self._owner)

    def read(self, count: int) -> list[int]:
        return list((ctypes.c_int64 * count).from_address(self.address))

    def clear(self, count: int) -> None:
        ctypes.memset(self.address, 0, 8 * count)


class Field:
    """One field of a `Struct`, and Python's access to it."""

    def __init__(self, name: str, kind: Any, offset: int) -> None:
        self.name, self.kind, self.offset = name, kind, offset
        self.size = 16 if kind == Wide else 8
        self._scalar = _SCALARS.get(kind)

    def __get__(self, struct: "Struct", _: type) -> Any:
        address = struct.address + self.offset
        if self._scalar:
            return self.kind(self._scalar(address).value)
        if self.size == 16:
            return int.from_bytes(_sixteen_bytes_at(address).raw, "little", signed=True)
        kept = struct.__dict__.get(self.name)
        return kept or self.kind.view(_word_at(address).value, struct)

    def __set__(self, struct: "Struct", value: Any) -> None:
        address = struct.address + self.offset
        if self._scalar:
            self._scalar(address).value = value
        elif self.size == 16:
            _sixteen_bytes_at(address).raw = value.to_bytes(16, "little", signed=True)
        else:
            struct.__dict__[self.name] = value  # keeps its memory alive
            _word_at(address).value = value.address


class Struct(Pointer):
    """A record that Python and native code share. Its annotations are its fields.

    A field annotated with a `Pointer` class holds an address. In a class declared with
    `shared=True` each field is read and written atomically, so threads may race on it.
    """

    fields: ClassVar[dict[str, Field]]
    shared: ClassVar[bool]
    _size: ClassVar[int]

    def __init_subclass__(cls, shared: bool = False) -> None:
        cls.fields, cls.shared, cls._size = {}, shared, 0
        for name, kind in cls.__annotations__.items():
            field = cls.fields[name] = Field(name, kind, cls._size)
            setattr(cls, name, field)
            cls._size += field.size

    def __init__(self, **values: Any) -> None:
        # A cache line of slack on each side keeps other threads' records at a distance.
        self._owner = memory = ctypes.create_string_buffer(self._size + 128)
        self.address = ctypes.addressof(memory) + 64
        for name, value in values.items():
            self.fields[name].__set__(self, value)

    @classmethod
    def item_size(cls) -> int:
        return cls._size


@functools.cache
def signature_of(function: Callable[..., Any]) -> tuple[dict[str, Any], Any]:
    """A routine's annotated arguments, `self` included, and its result."""
    hints = typing.get_type_hints(function, include_extras=True)
    code = function.__code__
    owner = function.__globals__.get(function.__qualname__.partition(".")[0])
    names = code.co_varnames[: code.co_argcount]
    return {name: owner if name == "self" else hints[name] for name in names}, hints["return"]
