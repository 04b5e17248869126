"""Making one call of the rules, whose random numbers follow from the position's luck."""

import weakref
from collections.abc import Callable
from typing import Any

from outplay.chance.draws import Draws
from outplay.chance.primitives import Drawing, Line, local
from outplay.chance.swapping import Swap, drawing_from, swaps_for
from outplay.game import AnyGame, unwrapped
from outplay.introspect.randomness import reordering_lines
from outplay.introspect.watching import survey_game

_needs: "weakref.WeakKeyDictionary[type, tuple[tuple[Swap, ...], frozenset[Line]]]"
_needs = weakref.WeakKeyDictionary()


def forget(game: AnyGame) -> None:
    """Its code may have changed."""
    _needs.pop(type(game), None)


def run(
    proxy: Any, method: Callable[[Any], object], argument: Any, given: Draws | None = None
) -> Drawing:
    """`proxy` has `luck`, `scripts` and `game`. Compiled code only makes the call."""
    if (needs := _needs.get(type(proxy.game))) is None:
        survey = survey_game(own := unwrapped(proxy), None, ())
        needs = _needs[type(proxy.game)] = (
            swaps_for(survey),
            reordering_lines(own, survey.classes()),
        )
    given = given or local.supplied
    draws = given or Draws(luck=proxy.luck)
    if proxy.scripts and not given:
        draws.follow(proxy.scripts[0])
        proxy.scripts = proxy.scripts[1:]
    with drawing_from(draws, *needs) as drawing:
        method(argument)
    if not given:
        proxy.luck = draws.luck
    return drawing
