"""Copying a position, so that the user writes no copy or undo."""

import copy
import weakref
from collections.abc import Mapping
from typing import Any

from outplay.errors import RulesError
from outplay.game import AnyGame
from outplay.rules.freezing import freeze
from outplay.rules.objects import CODE_LIKE, SCALARS, attributes, is_plain_class
from outplay.rules.survey import Survey

__all__ = ["copy_game", "copy_sharing", "freeze", "remember_lasting"]

_LARGEST_SHARED_ARRAY = 1 << 16

_lasting: "weakref.WeakKeyDictionary[type, dict[int, Any]]" = weakref.WeakKeyDictionary()


def remember_lasting(cls: type, survey: Survey) -> None:
    _lasting[cls] = {key: item for key, item in survey.lasting.items() if type(item) is not cls}


def copy_game(game: AnyGame, sharing: Mapping[int, Any] | None = None) -> AnyGame:
    """A deep copy that keeps the identity of module-level objects, and of those in `sharing`."""
    cls = type(game)
    if cls not in _lasting:
        remember_lasting(cls, Survey(cls))
    return copy_sharing(game, _lasting[cls] | dict(sharing or {}))


def copy_sharing(value: Any, copies: dict[int, Any]) -> Any:
    """Like `copy.deepcopy` with the memo `copies`, but several times as fast on game states."""
    kind = type(value)
    if kind in SCALARS:
        return value
    if id(value) in copies:
        return copies[id(value)]
    if kind is list:
        made = copies[id(value)] = value[:]
        if not SCALARS.issuperset(map(type, value)):
            made[:] = [copy_sharing(item, copies) for item in value]
        return made
    if kind is tuple:
        if SCALARS.issuperset(map(type, value)):
            return value
        return tuple([copy_sharing(item, copies) for item in value])
    if kind is dict:
        made = copies[id(value)] = {}
        for key, item in value.items():
            made[copy_sharing(key, copies)] = copy_sharing(item, copies)
        return made
    if kind is set:
        made = copies[id(value)] = {copy_sharing(item, copies) for item in value}
        return made
    if isinstance(value, CODE_LIKE):
        return value
    if is_plain_class(kind) and not hasattr(kind, "__deepcopy__"):
        made = copies[id(value)] = object.__new__(kind)
        for name, item in attributes(value).items():
            object.__setattr__(made, name, copy_sharing(item, copies))
        return made
    if _is_array_view(value):
        made = copies[id(value)] = _copy_view(value, copies)
        return made
    try:
        return copy.deepcopy(value, copies)
    except TypeError as error:
        raise RulesError(
            f"the game holds a {kind.__name__}, which can't be copied ({error}). "
            "Keep only the position in the game object"
        ) from None


def _is_array_view(value: Any) -> bool:
    base = getattr(value, "base", None) if hasattr(type(value), "__array_interface__") else None
    return (
        type(value).__name__ == "ndarray"
        and base is not None
        and type(base).__name__ == "ndarray"
        and 0 < value.size <= value.base.size <= _LARGEST_SHARED_ARRAY
        and value.base.flags.forc
        and not value.dtype.hasobject
    )


def _copy_view(view: Any, copies: dict[int, Any]) -> Any:
    """`deepcopy` would part a NumPy view from the array whose cells it shares."""
    start, base_start = (array.__array_interface__["data"][0] for array in (view, view.base))
    cells = copy_sharing(view.base, copies).ravel(order="K")
    return type(view)(view.shape, view.dtype, cells, start - base_start, view.strides)
