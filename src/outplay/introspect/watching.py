"""Telling cheaply that a class's survey still holds, as every search has to ask."""

import contextlib
import enum
import operator
import types
from collections.abc import Collection, Hashable
from typing import Any

from outplay.introspect.digests import Freezer, UnreadableState
from outplay.introspect.libraries import is_machinery, is_rules_code
from outplay.introspect.objects import attributes
from outplay.introspect.parts import Seal, is_part_of, mutable_parts
from outplay.introspect.references import Reference, is_code, references
from outplay.introspect.survey import Survey

_MOST_KEPT = 64


class Watch:
    """Holds until a name that the survey followed is rebound, or data that it met changes.

    It can be confined to the data with some `names`, or, without `data`, to rebinding.
    """

    def __init__(
        self, survey: Survey, names: Collection[str] | None = None, *, data: bool = True
    ) -> None:
        self.survey = survey
        self._code = [code for code in survey.landmarks if is_code(code) and _can_change(code)]
        if names is None:
            self._seal = Seal(survey.objects_met() if data else [])
        else:
            self._code = [
                c for c in self._code if not dict(self._pairs(c)).keys().isdisjoint(names)
            ]
            self._seal = Seal(mutable_parts(*(survey.data.get(name) for name in names)))
        self._names, self._values = self._look()

    def holds(self) -> bool:
        names, values = self._look()
        is_same = names == self._names and all(map(operator.is_, values, self._values))
        return is_same and self._seal.holds()

    def _look(self) -> tuple[list[str], list[Any]]:
        pairs = [pair for code in self._code for pair in self._pairs(code)]
        return [name for name, _ in pairs], [value for _, value in pairs]

    def _pairs(self, code: Any) -> list[Reference]:
        if isinstance(code, types.ModuleType):
            return self.survey.references_in(code)
        return references(code)


def _can_change(code: Any) -> bool:
    return is_rules_code(code) or isinstance(code, enum.Enum) or hasattr(code, "cache_info")


_watches: dict[Hashable, Watch] = {}


def _survey_class(cls: type, estimate: Any, volatile: Collection[str]) -> Survey:
    key = cls, id(estimate), frozenset(volatile)  # the survey keeps the estimate alive
    if (watch := _watches.get(key)) and watch.holds():
        return watch.survey.copy()
    survey = Survey(cls, estimate, volatile=volatile)
    if not survey.too_deep and (estimate is None or survey.covers(estimate)):
        if len(_watches) >= _MOST_KEPT:
            _watches.clear()
        _watches[key] = Watch(survey)
    return survey.copy()


class _CodeFinder(Freezer):
    """The user's classes and functions in a position."""

    def __init__(self, game: Any) -> None:
        super().__init__()
        self.found: dict[int, Any] = {}
        self._game = game

    def add_code_like(self, value: Any) -> None:
        value = type(value) if isinstance(value, enum.Enum) else value
        if isinstance(value, types.FunctionType) and is_part_of(self._game, value):
            super().add_code_like(value)
        elif isinstance(value, type | types.FunctionType):
            if is_rules_code(value) or hasattr(value, "__wrapped__"):
                self.found[id(value)] = value
        else:
            super().add_code_like(value)

    def add_instance(self, value: Any) -> None:
        if is_code(value) and hasattr(value, "__wrapped__"):
            self.found[id(value)] = value
        elif not is_machinery(type(value)):
            with contextlib.suppress(UnreadableState):
                super().add_instance(value)


def survey_game(game: Any, estimate: Any, volatile: Collection[str]) -> Survey:
    """Covers the game's class, the names of its attributes, and any other code in them."""
    survey, finder = _survey_class(type(game), estimate, volatile), _CodeFinder(game)
    own = attributes(game)
    for value in own.values():
        finder.add_table(value)
    strangers = [value for value in finder.found.values() if not survey.covers(value)]
    strangers.sort(key=lambda value: getattr(value, "__qualname__", ""))
    survey.add_rules(tuple(sorted(own)), *strangers)
    return survey
