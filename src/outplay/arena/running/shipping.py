"""Sending a user's objects to another process, with their code and its source.

A user's classes and functions travel by value, wherever they were defined: the other process
then runs no script or file again, and sees the rules as they are now, whatever is on disk.
"""

import dataclasses
import functools
import io
import linecache
import marshal
import os
import pickle
import sys
import types
from typing import Any, ForwardRef

import cloudpickle

from outplay.arena.running import imports
from outplay.support.tracebacks import is_users_file

_CACHED_FUNCTION = type(functools.cache(len))


class CannotShip(Exception):
    """The message says why."""


def pack(value: Any) -> bytes:
    file = io.BytesIO()
    packer = _Packer(file)
    try:
        packer.dump(value)
    except Exception as error:
        raise CannotShip(f"the game or a player can't be sent to a process ({error})") from None
    finally:
        packer.release_modules()
    sources = {code.co_filename: linecache.getlines(code.co_filename) for code in packer.code}
    return pickle.dumps((sources, imports.needed_by(packer.code), file.getvalue()))


def unpack(parcel: bytes) -> Any:
    sources, modules, pickled = pickle.loads(parcel)
    imports.offer(modules)
    for name, lines in sources.items():
        if lines:
            imports.remember_lines(name, lines)
        folder = os.path.dirname(name)
        if os.path.isfile(name) and is_users_file(name) and folder not in sys.path:
            sys.path.append(folder)  # a function may import, by a computed name, from there
    try:
        return pickle.loads(pickled)
    except Exception as error:
        raise CannotShip(f"the game or a player can't be rebuilt in a process ({error})") from None


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.code: list[types.CodeType] = []
        self._seen = set(cloudpickle.list_registry_pickle_by_value())
        self._registered: list[types.ModuleType] = []

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, types.CodeType):
            self.code.append(obj)
            return marshal.loads, (marshal.dumps(obj),)  # cloudpickle may leave out the file's name
        if obj is dataclasses.MISSING:
            return getattr, (dataclasses, "MISSING")  # a copy would pass for a field's default
        if isinstance(obj, ForwardRef):
            return ForwardRef, (obj.__forward_arg__,)  # without the scopes that it may hold
        if isinstance(obj, types.ModuleType):
            self._send_by_value_if_users(obj.__name__)
        elif isinstance(obj, type | types.FunctionType):
            self._send_by_value_if_users(obj.__module__)
        elif isinstance(obj, functools.cached_property):
            return functools.cached_property, (obj.func,), {"attrname": obj.attrname}
        elif isinstance(obj, _CACHED_FUNCTION):
            return _cached, (obj.__wrapped__, obj.cache_parameters())
        elif "original_class" in vars(type(obj)):
            return obj.__reduce_ex__(pickle.HIGHEST_PROTOCOL)  # its class travels by value too
        try:
            reduced = super().reducer_override(obj)
        except NameError:  # from Python 3.14, reading a function's annotations evaluates them
            if not isinstance(obj, types.FunctionType):
                raise
            return super().reducer_override(_without_annotations(obj))
        if isinstance(obj, type) and reduced is not NotImplemented:
            return _keeping_layout(obj, reduced)
        return reduced

    def release_modules(self) -> None:
        for module in self._registered:
            cloudpickle.unregister_pickle_by_value(module)

    def _send_by_value_if_users(self, name: str) -> None:
        if name not in self._seen:
            self._seen.add(name)
            module = sys.modules.get(name)
            file = getattr(module, "__file__", None) or ""
            if module and file.lower().endswith(".py") and is_users_file(file):
                cloudpickle.register_pickle_by_value(module)
                self._registered.append(module)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _without_annotations(function: types.FunctionType) -> types.FunctionType:
    bare = types.FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
    about = "__name__", "__qualname__", "__module__", "__doc__"
    for name in (*about, "__defaults__", "__kwdefaults__", "__dict__"):
        setattr(bare, name, getattr(function, name))
    return bare


def _keeping_layout(cls: type, reduced: tuple[Any, ...]) -> tuple[Any, ...]:
    """Keep a class's slots and the order of its members, both of which cloudpickle drops.

    The rules' fingerprint depends on them, and with the same one a worker needn't compile.
    """
    make, arguments, *rest = reduced
    if make.__name__ != "_make_skeleton_class":
        return reduced
    places = {}
    for key, member in vars(cls).items():
        if isinstance(member, types.MemberDescriptorType):
            break  # Python itself adds the slots, and what follows them
        if key == "__slots__":
            places[key] = member
        elif not key.startswith("__") or member is None or isinstance(member, types.FunctionType):
            places[key] = None
    metaclass, name, bases, namespace, *tracking = arguments
    if issubclass(cls, tuple):
        bases = cls.__bases__  # not `NamedTuple`, which would make the members again
    return make, (metaclass, name, bases, places | namespace, *tracking), *rest
