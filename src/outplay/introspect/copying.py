"""Copying a position, so that the user writes no copy or undo."""

import contextlib
import copy
import copyreg
import functools
import operator
import types
import weakref
from collections.abc import Callable, Mapping
from typing import Any

from outplay.errors import RulesError
from outplay.game import AnyGame
from outplay.introspect.closures import OF_POSITIONS
from outplay.introspect.digests import (
    QUEUES,
    freeze,
    is_container_method,
    is_numpy_array,
    is_numpy_number,
    is_record,
    is_record_class,
    reduction,
)
from outplay.introspect.objects import CODE_LIKE, SCALARS, attributes, is_plain_class, per_class
from outplay.introspect.parts import is_part_of
from outplay.introspect.survey import Survey

__all__ = [
    "copy_game",
    "copy_sharing",
    "freeze",
    "is_lasting",
    "lasting_objects",
    "remember_lasting",
]

_LARGEST_SHARED_ARRAY = 1 << 16
_DEEPEST, _MOST_NESTED = 24, 3
_ATOMS = (*CODE_LIKE, property, weakref.ref, types.EllipsisType, types.NotImplementedType)

_NOTHING: dict[int, Any] = {}
_all_scalars = SCALARS.issuperset
_lasting: "weakref.WeakKeyDictionary[type, dict[int, Any]]" = weakref.WeakKeyDictionary()


def remember_lasting(cls: type, survey: Survey) -> None:
    _lasting[cls] = {key: item for key, item in survey.lasting.items() if type(item) is not cls}


def is_lasting(value: Any) -> bool:
    """Whether it is a module-level object of some game's rules."""
    return any(id(value) in objects for objects in list(_lasting.values()))


def lasting_objects(game: AnyGame) -> dict[int, Any]:
    """The module-level objects of its rules, by id."""
    cls = type(game)
    if cls not in _lasting:
        remember_lasting(cls, Survey(cls))
    return _lasting[cls]


def copy_game(game: AnyGame, shared: Mapping[int, Any] = _NOTHING) -> AnyGame:
    """A deep copy that keeps the identity of module-level objects, and of those in `shared`."""
    return copy_sharing(game, lasting_objects(game).copy(), shared)


def copy_sharing(
    value: Any,
    copies: dict[int, Any],
    shared: Mapping[int, Any] = _NOTHING,
    _outer: "_Copier | None" = None,
) -> Any:
    """Like `copy.deepcopy` with the memo `copies`, but faster, and for data of any depth.

    `shared` is a part of the memo that is too large to set up for each copy.
    """
    copier = _Copier()
    copier.shared = shared
    copier.copies, copier.postponed, copier.hashed = copies, [], []
    copier.root, copier.nesting = (_outer.root, _outer.nesting + 1) if _outer else (value, 0)
    made = copier.copy(value, 0)
    for fill in copier.postponed:  # which grows meanwhile
        fill(0)
    for container, contents in copier.hashed:
        container.clear()
        container.update(contents)
    return made


class _Copier:
    """Makes a shallow copy of each object, and then fills it with copies of its parts.

    Below `_DEEPEST` levels the filling is postponed, so a long chain doesn't exhaust the stack.
    """

    __slots__ = ("copies", "hashed", "nesting", "postponed", "root", "shared")

    copies: dict[int, Any]
    shared: Mapping[int, Any]
    root: Any
    nesting: int
    postponed: list[Callable[[int], object]]
    hashed: list[tuple[Any, list[Any]]]
    """Sets and dicts to fill again at the end: in a cycle, a key may not have had its hash yet."""

    def copy(self, value: Any, depth: int) -> Any:
        if id(value) in self.copies:
            return self.copies[id(value)]
        if id(value) in self.shared:
            return value
        return _method_for(type(value))(self, value, depth + 1)

    def _each(self, items: Any, depth: int) -> list[Any]:
        return [item if type(item) in SCALARS else self.copy(item, depth) for item in items]

    def _fill(self, method: Callable[..., None], made: Any, parts: Any, depth: int) -> None:
        if depth < _DEEPEST:
            method(made, parts, depth)
        else:
            self.postponed.append(functools.partial(method, made, parts))

    def atom(self, value: Any, depth: int) -> Any:
        return value

    def list_(self, value: list[Any], depth: int) -> list[Any]:
        made = self.copies[id(value)] = value[:]
        if not _all_scalars(map(type, value)):
            self._fill(self._fill_list, made, value, depth)
        return made

    def _fill_list(self, made: list[Any], value: list[Any], depth: int) -> None:
        copies, shared = self.copies, self.shared
        for index, item in enumerate(value):
            is_new_list = type(item) is list and (key := id(item)) not in copies
            if is_new_list and key not in shared and _all_scalars(map(type, item)):
                made[index] = copies[key] = item[:]  # a row of a board, without a call
            elif type(item) not in SCALARS:
                made[index] = self.copy(item, depth)

    def tuple_(self, value: tuple[Any, ...], depth: int) -> Any:
        if type(value) is not tuple and not is_record(value):
            return self.reduced(value, depth)
        if _all_scalars(map(type, value)):
            return value
        if depth < _DEEPEST:
            return self._new_tuple(value, depth)
        # A tuple can't be filled later, so nested ones are made from the inside out.
        stack = [value]
        while stack:
            if inner := [i for i in stack[-1] if is_record(i) and id(i) not in self.copies]:
                stack += inner
            else:
                made = self._new_tuple(stack.pop(), depth)
        return made

    def _new_tuple(self, value: tuple[Any, ...], depth: int) -> Any:
        items = self._each(value, depth)
        is_same = all(map(operator.is_, items, value))
        made = value if is_same else tuple.__new__(type(value), items)
        return self.copies.setdefault(id(value), made)

    def dict_(self, value: dict[Any, Any], depth: int) -> dict[Any, Any]:
        made = self.copies[id(value)] = value.copy()
        if not _all_scalars(map(type, value)):
            self._fill(self._fill_pairs, made, value, depth)
        elif not _all_scalars(map(type, value.values())):
            self._fill(self._fill_values, made, value, depth)
        return made

    def _fill_values(self, made: dict[Any, Any], value: dict[Any, Any], depth: int) -> None:
        for key, item in value.items():
            if type(item) not in SCALARS:
                made[key] = self.copy(item, depth)

    def _fill_pairs(self, made: Any, value: Any, depth: int) -> None:
        keys = self._each(value, depth)
        if all(map(operator.is_, keys, value)):
            self._fill_values(made, value, depth)
        else:
            self._refill(made, list(zip(keys, self._each(value.values(), depth), strict=True)))

    def set_(self, value: set[Any], depth: int) -> set[Any]:
        made = self.copies[id(value)] = value.copy()
        if not _all_scalars(map(type, value)):
            self._fill(self._fill_set, made, value, depth)
        return made

    def _fill_set(self, made: set[Any], value: set[Any], depth: int) -> None:
        members = self._each(value, depth)
        if not all(map(operator.is_, members, value)):
            self._refill(made, members)

    def _refill(self, made: Any, contents: list[Any]) -> None:
        made.clear()
        made.update(contents)
        self.hashed.append((made, contents))

    def frozenset_(self, value: frozenset[Any], depth: int) -> Any:
        if _all_scalars(map(type, value)):
            return value
        # Frozen sets may link a whole board's cells. Then shallow copies have to give the hashes.
        is_deep = self.nesting >= _MOST_NESTED
        members = self._each(value, depth) if is_deep else self._whole(list(value))
        is_same = all(map(operator.is_, members, value))
        return self.copies.setdefault(id(value), value if is_same else frozenset(members))

    def _whole(self, temporary: Any) -> Any:
        """A copy with nothing postponed, for code that looks inside it at once."""
        return copy_sharing(self._kept(temporary), self.copies, self.shared, self)

    def _kept(self, temporary: Any) -> Any:
        """As in `deepcopy`: an id in the memo must not pass to another object."""
        self.copies.setdefault(id(self.copies), []).append(temporary)
        return temporary

    def instance(self, value: Any, depth: int) -> Any:
        # Attributes that are set one by one are quicker to read than those in a copied dict.
        made = self.copies[id(value)] = object.__new__(type(value))
        is_simple, assign = _way_to_set(type(value))
        own = value.__dict__ if is_simple else attributes(value)
        for name, item in own.items():
            assign(made, name, item)
        self._fill(self._fill_attributes, made, own, depth)
        return made

    def _fill_attributes(self, made: Any, own: dict[str, Any], depth: int) -> None:
        assign = _way_to_set(type(made))[1]
        for name, item in own.items():
            if type(item) not in SCALARS:
                assign(made, name, self.copy(item, depth))

    def queue(self, value: Any, depth: int) -> Any:
        made = self.copies[id(value)] = type(value)(value.maxsize)
        made.queue, made.unfinished_tasks = self.copy(value.queue, depth), value.unfinished_tasks
        return made

    def method(self, value: types.MethodType, depth: int) -> Any:
        return types.MethodType(value.__func__, self.copy(value.__self__, depth))

    def builtin(self, value: Any, depth: int) -> Any:
        """`deepcopy` would leave a stored `stack.append` bound to the original's list."""
        if not is_container_method(value):
            return value
        return getattr(self.copy(value.__self__, depth), value.__name__)

    def function(self, value: types.FunctionType, depth: int) -> Any:
        """`deepcopy` would leave a stored closure over `self` bound to the original."""
        if not is_part_of(self.root, value):
            return value
        old = value.__closure__ or ()
        cells = tuple(self.copies.setdefault(id(cell), types.CellType()) for cell in old)
        made = types.FunctionType(value.__code__, value.__globals__, value.__name__, None, cells)
        self.copies[id(value)] = made
        OF_POSITIONS.add(made)
        self._fill(self._fill_function, made, value, depth)
        return made

    def _fill_function(self, made: Any, value: Any, depth: int) -> None:
        for cell, old in zip(made.__closure__ or (), value.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # an empty cell
                cell.cell_contents = self.copy(old.cell_contents, depth)
        for name in ("__defaults__", "__kwdefaults__", "__dict__"):
            setattr(made, name, self.copy(getattr(value, name), depth))

    def array(self, value: Any, depth: int) -> Any:
        if value.dtype.hasobject:
            return self.custom(value, depth)
        base = value.base
        if (
            type(base) is type(value)
            and 0 < value.size <= base.size <= _LARGEST_SHARED_ARRAY
            and base.flags.forc
        ):  # `deepcopy` would part a view from the array whose cells it shares
            start, base_start = (array.__array_interface__["data"][0] for array in (value, base))
            cells = self.copy(base, depth).ravel(order="K")
            made = type(value)(value.shape, value.dtype, cells, start - base_start, value.strides)
        else:
            made = value.copy("K")
        self.copies[id(value)] = made
        return made

    def custom(self, value: Any, depth: int) -> Any:
        if self.shared and id(self.shared) not in self.copies:
            self.copies |= {id(self.shared): self.shared, **self.shared}
        try:
            return copy.deepcopy(value, self.copies)
        except (TypeError, RecursionError) as error:
            raise _uncopyable(value, error) from None

    def reduced(self, value: Any, depth: int) -> Any:
        """By the protocol of `pickle`, as for a deque or a subclass of dict."""
        try:
            recipe: Any = copyreg.dispatch_table.get(type(value), reduction)(value)
        except TypeError as error:
            raise _uncopyable(value, error) from None
        if isinstance(recipe, str):
            return value
        make, arguments, state, items, pairs = (recipe + (None,) * 3)[:5]
        is_simple = all(_method_for(type(item)) is _Copier.atom for item in arguments)
        arguments = arguments if is_simple else self._whole(arguments)
        if id(value) not in self.copies:  # as it may be by now, in a cycle
            made = self.copies[id(value)] = make(*arguments)
            parts = self._kept((state, list(items or ()), list(pairs or ())))
            self._fill(self._fill_reduced, made, parts, depth)
        return self.copies[id(value)]

    def _fill_reduced(self, made: Any, parts: tuple[Any, Any, Any], depth: int) -> None:
        state, items, pairs = parts
        if state is not None and hasattr(made, "__setstate__"):
            made.__setstate__(self._whole(state))
        elif state is not None:
            own, slots = state if isinstance(state, tuple) else (state, None)
            for name, item in (own or {}).items():
                made.__dict__[name] = self.copy(item, depth)
            for name, item in (slots or {}).items():
                setattr(made, name, self.copy(item, depth))
        for item in self._each(items, depth):
            made.append(item)
        for key, item in pairs:
            made[key if type(key) in SCALARS else self._whole(key)] = self.copy(item, depth)


_Method = Callable[[_Copier, Any, int], Any]
_METHODS: dict[type, _Method] = {
    list: _Copier.list_,
    dict: _Copier.dict_,
    set: _Copier.set_,
    frozenset: _Copier.frozenset_,
    **dict.fromkeys(QUEUES, _Copier.queue),
    types.FunctionType: _Copier.function,
    types.MethodType: _Copier.method,
    types.BuiltinMethodType: _Copier.builtin,
}


@per_class
def _method_for(cls: type) -> _Method:
    if cls in _METHODS:
        return _METHODS[cls]
    if cls in SCALARS or issubclass(cls, _ATOMS) or is_numpy_number(cls):
        return _Copier.atom
    if is_numpy_array(cls):
        return _Copier.array
    if hasattr(cls, "__deepcopy__"):
        return _Copier.custom
    if is_record_class(cls):
        return _Copier.tuple_
    return _Copier.instance if is_plain_class(cls) else _Copier.reduced


@per_class
def _way_to_set(cls: Any) -> tuple[bool, Callable[[Any, str, Any], None]]:
    """Whether `__dict__` has all of an instance, and how to set it without running user code."""
    members = {name: item for base in cls.__mro__[-2::-1] for name, item in vars(base).items()}
    slots = [name for name, item in members.items() if type(item) is types.MemberDescriptorType]
    guarded = {name for name, item in members.items() if hasattr(type(item), "__set__")}
    guarded -= {*slots, "__dict__", "__weakref__"}
    plain = setattr if cls.__setattr__ is object.__setattr__ else object.__setattr__

    def assign(made: Any, name: str, item: Any) -> None:
        if name in guarded:
            object.__getattribute__(made, "__dict__")[name] = item
        else:
            plain(made, name, item)

    is_simple = cls.__getattribute__ is object.__getattribute__ and cls.__dictoffset__ != 0
    return is_simple and not slots, assign if guarded else plain


def _uncopyable(value: Any, error: Exception) -> RulesError:
    return RulesError(
        f"the game holds a {type(value).__name__}, which can't be copied ({error}). "
        "Keep only the position in the game object"
    )
