"""Telling cheaply that a class's survey still holds, as every search has to ask."""

import contextlib
import functools
import operator
import types
from collections.abc import Collection, Hashable
from typing import Any

from outplay.rules.freezing import UnreadableState
from outplay.rules.imports import imported_by
from outplay.rules.objects import attributes
from outplay.rules.survey import CodeFinder, Survey, is_library, is_library_class, names_in

_MOST_KEPT = 64
_ABSENT = object()


class _Watch:
    """A survey's tokens hold its plain data itself, so only rebinding a name can outdate it."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self._places = [place for place in survey.landmarks if _is_users(place)]
        self._bound = self._look()

    def holds(self) -> bool:
        bound = self._look()
        if len(bound) != len(self._bound) or not all(map(operator.is_, bound, self._bound)):
            return False
        try:
            self.survey.digest()
        except ValueError:  # a table has gained something that isn't plain data
            return False
        return True

    def _look(self) -> list[Any]:
        bound: list[Any] = []
        for place in self._places:
            if isinstance(place, types.FunctionType):
                code, scope = place.__code__, place.__globals__
                bound += code, place.__defaults__, place.__kwdefaults__
                bound += [scope.get(name, _ABSENT) for name in names_in(code)]
                bound += imported_by(place)
                bound += map(_contents, place.__closure__ or ())
            else:
                bound += (*vars(place), *vars(place).values(), getattr(place, "__bases__", None))
        return bound


def _is_users(place: Any) -> bool:
    if isinstance(place, type):
        return not is_library_class(place)
    if isinstance(place, types.FunctionType):
        return not is_library(place.__globals__.get("__name__"))
    return isinstance(place, types.ModuleType) and not is_library(place.__name__)


def _contents(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return _ABSENT


_watches: dict[Hashable, _Watch] = {}


def _survey_class(cls: type, estimate: Any, volatile: Collection[str]) -> Survey:
    key = cls, id(estimate), frozenset(volatile)  # the survey keeps the estimate alive
    if (watch := _watches.get(key)) and watch.holds():
        return watch.survey.copy()
    survey = Survey(cls, estimate, volatile=volatile)
    wrappers = property, classmethod, staticmethod, functools.cached_property
    if not survey.too_deep and all(type(item) in wrappers for item in survey.objects_met()):
        if len(_watches) >= _MOST_KEPT:
            _watches.clear()
        _watches[key] = _Watch(survey.copy())
    return survey


def survey_game(game: Any, estimate: Any, volatile: Collection[str]) -> Survey:
    """Covers the game's class, the names of its attributes, and any other classes in them."""
    survey, finder = _survey_class(type(game), estimate, volatile), CodeFinder()
    own = attributes(game)
    for value in own.values():
        with contextlib.suppress(UnreadableState):
            finder.add_table(value)
    strangers = [value for value in finder.found.values() if not survey.covers(value)]
    survey.add_rules(tuple(sorted(own)), *sorted(strangers, key=lambda value: value.__qualname__))
    return survey
