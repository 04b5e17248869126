"""What searches have shown, for each class of game, of the outside data that its play changes."""

import weakref

from outplay.game import AnyGame, Estimate
from outplay.introspect.survey import Survey
from outplay.introspect.watching import survey_game
from outplay.rules.outside import OutsideData, leak_error

_harmless: weakref.WeakKeyDictionary[type, set[str]] = weakref.WeakKeyDictionary()
_harmful: weakref.WeakKeyDictionary[type, list[str]] = weakref.WeakKeyDictionary()


def survey_of(game: AnyGame, estimate: Estimate | None) -> Survey:
    """Without the data that keeps changing. Raises `RulesError` for a leak that is known."""
    cls = type(game)
    if names := _harmful.get(cls):  # a second search may not change it again
        raise leak_error(cls.__name__, names)
    return survey_game(game, estimate, _harmless.get(cls, ()))


def allow(game: AnyGame, names: set[str]) -> None:
    _harmless.setdefault(type(game), set()).update(names)


def review(game: AnyGame, estimate: Estimate | None, before: Survey, data: OutsideData) -> bool:
    """Whether the data has changed harmlessly. Raises `RulesError` if a change did harm."""
    later = survey_game(game, estimate, before.volatile)
    changed = set() if later.digest() == before.digest() else data.changed_in(later)
    if not any(map(data.may_be_changed_by_play, changed)):
        return False
    if leaks := list(filter(data.leaks, changed)):
        _harmful[type(game)] = leaks
        raise leak_error(type(game).__name__, leaks)
    allow(game, changed)
    return True
