"""Turning any state into bytes that are equal only for equal states."""

import array
import collections
import enum
import hashlib
import io
import marshal
import pickle
import queue as queues
import re
import sys
import types
from collections.abc import Mapping
from itertools import chain
from typing import Any

from outplay.introspect.closures import OF_RULES, captured
from outplay.introspect.objects import CODE_LIKE, SCALARS, attributes, is_plain_class, per_class

# Later versions of marshal mark repeated objects, which makes equal values differ.
_MARSHAL_VERSION = 2
_CONTAINERS = (list, dict, set, bytearray, collections.deque, array.array, types.SimpleNamespace)
_OUTLINE_PARTS = 200
QUEUES = (queues.Queue, queues.LifoQueue, queues.PriorityQueue)
"""Their locks are no part of a position."""

_all_scalars = SCALARS.issuperset


class UnreadableState(Exception):
    """Part of a state is hidden inside an extension type."""


@per_class
def is_record_class(cls: type) -> bool:
    """Whether this is `tuple`, or a subclass written in Python, such as a named tuple."""
    return issubclass(cls, tuple) and not any(
        {"n_sequence_fields", "__reduce__", "__reduce_ex__", "__deepcopy__"} & vars(base).keys()
        for base in cls.__mro__[:-1]
    )


def is_record(value: Any) -> bool:
    """Whether this is a tuple that is nothing more than its class and its items."""
    return is_record_class(type(value)) and not getattr(value, "__dict__", None)


def is_container_method(value: Any) -> bool:
    """Whether this is a builtin method that is bound to data, such as `stack.append`."""
    owner = value.__self__ if type(value) is types.BuiltinMethodType else None
    return isinstance(owner, _CONTAINERS) or _is_numpy(type(owner))


@per_class
def is_numpy_number(cls: type) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and issubclass(cls, numpy.number | numpy.bool_)


@per_class
def is_numpy_array(cls: type) -> bool:
    return cls is getattr(sys.modules.get("numpy"), "ndarray", None)


@per_class
def _is_numpy(cls: type) -> bool:
    return is_numpy_array(cls) or is_numpy_number(cls)


def reduction(value: Any) -> Any:
    """The recipe of `pickle`, with the attributes that some containers' own recipes leave out."""
    cls: Any = type(value)
    for base in (collections.defaultdict, collections.Counter):
        if issubclass(cls, base) and cls is not base and cls.__reduce__ is base.__reduce__:
            has_factory = base is collections.defaultdict
            factory = {"default_factory": value.default_factory} if has_factory else {}
            return dict.__new__, (cls,), (attributes(value), factory), None, dict.items(value)
    return value.__reduce_ex__(4)


class Freezer:
    """Flattens values into one list of tokens. Which mutable parts are shared counts too.

    Data is read breadth first, so a chain may have any length.
    """

    def __init__(self, stand_ins: Mapping[int, bytes] | None = None) -> None:
        self.tokens: list[Any] = []
        self._stand_ins = stand_ins or {}
        self._seen: dict[int, tuple[int, Any]] = {}
        self._queue: list[Any] = []

    def digest(self, size: int = 16) -> bytes:
        data = marshal.dumps(self.tokens, _MARSHAL_VERSION)
        return hashlib.blake2b(data, digest_size=size).digest()

    def numbers(self) -> dict[int, int]:
        """By id, the order in which the mutable objects were met."""
        return {key: number for key, (number, _) in self._seen.items()}

    def add(self, value: Any) -> None:
        outer, self._queue = self._queue, [value]
        try:
            self._drain()
        finally:
            self._queue = outer

    def _drain(self) -> None:
        queue, seen, stand_ins, note = self._queue, self._seen, self._stand_ins, self.tokens.append
        for value in queue:  # which grows meanwhile
            kind = type(value)
            if kind in SCALARS:
                note(value)
            elif (identity := id(value)) in stand_ins:
                note(("same", stand_ins[identity]))
            elif identity in seen:
                note(("again", seen[identity][0]))
            elif kind is list or kind is tuple:
                if kind is list:
                    seen[identity] = len(seen), value
                if _all_scalars(map(type, value)):
                    note(("items", value))
                else:
                    note((kind.__name__, len(value)))
                    queue += value
            elif kind is frozenset:
                self._add_set("frozenset", value)
            elif isinstance(value, CODE_LIKE):
                self.add_code_like(value)
            else:
                if not _is_immutable_class(kind) or (
                    isinstance(value, tuple) and getattr(value, "__dict__", None)
                ):
                    seen[identity] = len(seen), value
                if kind is dict:
                    note(("dict",))
                    queue += tuple(value), tuple(value.values())
                elif kind is set:
                    self._add_set("set", value)
                else:
                    self.add_instance(value)

    def add_table(self, value: Any) -> None:
        """Like `add`, but quick on large data in which sharing doesn't matter."""
        if type(value) in SCALARS or is_plain_data(value):
            self.tokens.append(("table", value))
        else:
            self.add(value)

    def add_code_like(self, value: Any) -> None:
        if type(value) is range:
            self.tokens.append(("range", repr(value)))
        elif type(value) is types.BuiltinMethodType and is_container_method(value):
            self.tokens.append(("method", value.__name__))
            self._queue.append(value.__self__)
        elif type(value) is types.FunctionType and value not in OF_RULES:
            # A move may have made it, and then its address could soon be another's.
            self._seen[id(value)] = len(self._seen), value
            self.tokens.append(("function", id(value.__code__), id(value.__globals__)))
            self._queue.append(tuple(item for _, item in captured(value)))
        else:
            self.tokens.append(("id", id(value)))

    def add_instance(self, value: Any) -> None:
        kind = type(value)
        self.add_code_like(kind)
        if kind in QUEUES:
            self._queue += value.queue, value.maxsize, value.unfinished_tasks
        elif is_plain_class(kind):
            own = attributes(value)
            self.tokens.append(("attributes", *own))
            self._queue += own.values()
        elif is_record(value):
            self._queue.append(tuple(tuple.__iter__(value)))
        elif kind is types.MethodType:
            self._queue += value.__func__, value.__self__
        elif _is_numpy(kind) and value.dtype.kind in "biufcSU":
            self.tokens.append((value.dtype.str, value.shape, value.tobytes()))
        elif kind is re.Pattern:
            self._queue += value.pattern, value.flags
        elif kind is types.MappingProxyType:
            self._queue.append(dict(value))
        else:
            self._add_reduced(value)

    def _add_reduced(self, value: Any) -> None:
        try:
            recipe = reduction(value)
        except Exception as error:
            raise UnreadableState(type(value).__name__) from error
        if isinstance(recipe, str):
            self.tokens.append(recipe)
            return
        parts = recipe[1:3], *(tuple(items or ()) for items in recipe[3:5])
        if isinstance(value, _CONTAINERS):
            self._queue.append(parts)
        else:  # a recipe could make new objects without end, and then recursion stops it
            self.add(parts)

    def _add_set(self, tag: str, members: Any) -> None:
        if _all_scalars(map(type, members)):
            self.tokens.append((tag, sorted(marshal.dumps(m, _MARSHAL_VERSION) for m in members)))
        elif _are_flat_records(members):
            self.tokens.append((tag, "of", sorted(map(_marshal_items, members))))
            self._queue.append(type(next(iter(members))))
        else:
            # Objects are numbered as they are met, so the members are put in order first.
            self.tokens.append((tag, len(members)))
            self._queue += sorted(members, key=self._outline)

    def _outline(self, member: Any) -> bytes:
        """The top of a value. Members that tie can only make equal states look different."""
        parts = [member]
        outline: list[Any] = []
        for part in parts:
            if type(part) in SCALARS:
                outline.append(part)
            elif id(part) in self._seen:
                outline.append((self._seen[id(part)][0],))
            elif isinstance(part, enum.Enum):
                outline.append(part._name_)
            elif isinstance(part, CODE_LIKE):
                outline.append(getattr(part, "__qualname__", None) or repr(part))
            elif _is_numpy(type(part)):
                outline.append(part.tobytes())
            else:
                outline.append([type(part).__name__])
                if len(parts) < _OUTLINE_PARTS:
                    parts += _ordered_parts(part)
        return marshal.dumps(outline, _MARSHAL_VERSION)


def _are_flat_records(values: Any) -> bool:
    """Whether they are tuples of one class that hold only scalars, such as points."""
    kinds = set(map(type, values))
    kind = kinds.pop()
    return (
        not kinds
        and is_record_class(kind)
        and not (kind.__dictoffset__ and any(map(vars, values)))
        and _all_scalars(map(type, chain(*values)))
    )


def _marshal_items(record: tuple[Any, ...]) -> bytes:
    return marshal.dumps(tuple(record), _MARSHAL_VERSION)


def _ordered_parts(value: Any) -> Any:
    if isinstance(value, tuple | list | collections.deque):
        return value
    if isinstance(value, dict):
        return value.items()
    if isinstance(value, set | frozenset):
        plain = [member for member in value if type(member) in SCALARS or is_plain_data(member)]
        return sorted(marshal.dumps(member, _MARSHAL_VERSION) for member in plain)
    return attributes(value).values() if is_plain_class(type(value)) else [repr(value)]


@per_class
def _is_immutable_class(cls: type) -> bool:
    """Whether it can't matter that two places hold the very same instance."""
    return is_numpy_number(cls) or issubclass(cls, tuple) or cls is types.MethodType


class _PlainDataPickler(pickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        raise TypeError  # only reached for something that isn't a builtin scalar or container


def is_plain_data(value: Any) -> bool:
    pickler = _PlainDataPickler(io.BytesIO())
    pickler.fast = True
    try:
        pickler.dump(value)
    except (TypeError, ValueError, RecursionError):
        return False
    return True


def freeze(value: Any) -> bytes:
    """A digest of `value`, comparable with others from this process."""
    freezer = Freezer()
    freezer.add(value)
    return freezer.digest()


class _ByName(Freezer):
    def add_code_like(self, value: Any) -> None:
        if isinstance(value, enum.Enum):
            self.tokens.append(type(value).__qualname__)
            self._queue.append(value._name_ or value._value_)  # flags in combination may have none
        elif type(value) is types.FunctionType:  # lambdas share a name
            code = value.__code__
            self.tokens.append((value.__qualname__, code.co_code))
            self._queue += code.co_names, code.co_consts
            self._queue.append(tuple(item for _, item in captured(value) if type(item) in SCALARS))
        else:
            self.tokens.append(
                repr(value) if type(value) is range else getattr(value, "__qualname__", "")
            )


def repeatable_digest(value: Any) -> bytes:
    """Like `freeze`, but the same in every process, as it knows code by its name alone."""
    freezer = _ByName()
    freezer.add(value)
    return freezer.digest()
