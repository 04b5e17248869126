"""Finding the rules already made for a game: in memory, and then on disk."""

import contextlib
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from outplay.compiler import store
from outplay.compiler.budget import allowed_seconds
from outplay.compiler.build import Builder
from outplay.compiler.compiled import Program
from outplay.game import AnyGame
from outplay.introspect.survey import Survey
from outplay.rules.outside import OutsideData
from outplay.rules.table import Rules

_MOST_KEPT = 64


@dataclass
class Entry:
    rules: Rules
    survey: Survey
    """Keeps alive the objects whose ids are in this entry's key."""
    builder: Builder | None = None
    outside: OutsideData | None = None


_entries: OrderedDict[Hashable, Entry] = OrderedDict()
_input_names: dict[Hashable, list[tuple[str, ...]]] = {}


class CacheKeys:
    """Those of one game, as it is now.

    A key covers the survey, and the values of the attributes that were read as constants. Which
    attributes those are is known only after compiling, so it is kept under the survey alone.
    """

    def __init__(self, game: AnyGame, survey: Survey, compile: bool) -> None:
        self.survey, self.fingerprint = survey, survey.digest()
        self._game, self._compile = game, compile
        self._family = (self.fingerprint, compile, *map(id, survey.landmarks))

    def survey_with(self, names: Sequence[str]) -> Survey:
        return self.survey.extended(self._game, names)

    def _key(self, survey: Survey) -> Hashable:
        return survey.digest(), self._compile, allowed_seconds(), *map(id, survey.landmarks)

    def in_memory(self) -> Entry | None:
        for names in _input_names.get(self._family, ()):
            with contextlib.suppress(KeyError):
                _entries.move_to_end(key := self._key(self.survey_with(names)))
                return _entries[key]
        return None

    def keep(self, rules: Rules, names: tuple[str, ...], builder: Builder | None) -> Entry:
        survey = self.survey_with(names)
        entry = _entries[self._key(survey)] = Entry(rules, survey, builder)
        others = [other for other in _input_names.get(self._family, ()) if other != names]
        _input_names[self._family] = [names, *others]
        if len(_entries) > _MOST_KEPT:
            _entries.popitem(last=False)
        return entry

    def on_disk(self) -> tuple[tuple[str, ...], Program | store.Refusal] | None:
        is_wanted = self._compile and not self.survey.too_deep
        for names in store.load_constant_names(self.fingerprint) if is_wanted else ():
            survey = self.survey_with(names)
            if found := store.load(survey.digest(), survey.landmarks):
                return names, found
        return None

    def save(self, names: tuple[str, ...], outcome: Program | store.Refusal) -> None:
        survey = self.survey_with(names)
        store.save(self.fingerprint, names, survey.digest(), survey.landmarks, outcome)
