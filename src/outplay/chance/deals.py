"""Deals: the starting positions of a game whose constructor draws random numbers."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from outplay.chance.draws import Draws, Refusal
from outplay.chance.primitives import Drawing
from outplay.chance.swapping import Swap, drawing_from, swaps_for, without_generators
from outplay.errors import UnsuitedSearch
from outplay.game import AnyGame, player_count, unwrapped
from outplay.introspect.digests import UnreadableState, freeze
from outplay.introspect.objects import SCALARS, attributes
from outplay.introspect.randomness import Draw, draws_in_constructor, may_draw
from outplay.introspect.survey import Survey
from outplay.introspect.watching import survey_game
from outplay.kinds import adapted, between_teams, recognise
from outplay.support import signatures

MAX_DEALS = 100_000
"""Or outcomes of a redeal, that `solve` lists."""

_SAMPLES, _TRIES, _MOST_REMEMBERED, _MOST_CLASSES = 12, 24, 8, 64
_APART = 0x2545F4914F6CDD1D  # so that a deal and the draws in its play don't repeat each other


@dataclass(frozen=True)
class Dealer:
    """A constructor with its options."""

    make: Callable[..., AnyGame]
    arguments: dict[str, Any]

    def deal(self, seed: int) -> AnyGame:
        return self._made(Draws(luck=_luck(seed)))[0]

    def draws(self) -> bool:
        """Whether deals differ. A constructor that seeds its own generator makes only one."""
        return self.first_deal()[1]

    def first_deal(self) -> tuple[AnyGame, bool]:
        """Deal 0, and `draws()`. A constructor that draws nothing is called only once."""
        first, drawing = self._made(Draws(luck=_luck(0)))
        if drawing.draws.luck == _luck(0):
            return first, False
        same = _digest(first)
        return first, any(_digest(self.deal(seed)) != same for seed in range(1, _TRIES))

    def every_deal(self) -> Iterator[tuple[AnyGame, float]]:
        """With their odds. Raises `UnsuitedSearch` if they can't be listed."""
        return every_outcome(self._made, "deals")

    def remember(self, game: AnyGame) -> None:
        """That it has made this game, so that other deals of the game can be found."""
        cls = type(unwrapped(game))
        known = [dealer for dealer in _dealers.pop(cls, []) if dealer is not self]
        _dealers[cls] = [self, *known[:_MOST_REMEMBERED]]
        if len(_dealers) > _MOST_CLASSES:
            del _dealers[next(iter(_dealers))]

    def _made(self, draws: Draws) -> tuple[AnyGame, Drawing]:
        with drawing_from(draws, _swaps(self.make)) as drawing:
            made = self.make(**self.arguments)
            if (kind := recognise(made)) and kind.sets_up_when_wrapped:
                made = kind.wrap(made)
        return without_generators(made, real_ones_too=False), drawing


_dealers: dict[type, list[Dealer]] = {}


def _luck(seed: int) -> int:
    return (seed ^ _APART) % (1 << 63)


@functools.lru_cache(maxsize=64)
def _swaps(make: Callable[..., AnyGame]) -> tuple[Swap, ...]:
    return swaps_for(Survey(make))


def _digest(game: AnyGame) -> bytes | None:
    try:
        return freeze(game)
    except UnreadableState:
        return None


def every_outcome(
    make: Callable[[Draws], tuple[AnyGame, Drawing]], what: str
) -> Iterator[tuple[AnyGame, float]]:
    draws, script, count = Draws(), 0, 0
    while script or not count:
        draws.follow(script)
        made, drawing = make(draws)
        count += 1
        if draws.refusal == Refusal.CONTINUOUS:
            raise UnsuitedSearch(
                f"{drawing.place}: this draw is continuous, so solve can't list the {what}. Draw "
                "with shuffle(), sample() or choice(), or use mcts or auto"
            )
        if count > MAX_DEALS or (count == 1 and draws.ways > MAX_DEALS):
            size = f"about {draws.ways:.3g}" if count == 1 else "too many"
            raise UnsuitedSearch(
                f"{drawing.place}: this game has {size} {what}, and solve lists at most "
                f"{MAX_DEALS:,}. Use fewer cards, draw only those that are needed with "
                "random.sample(), or use mcts or auto"
            )
        yield made, draws.odds
        script = draws.following


def constructor_draw(game: AnyGame) -> Draw | None:
    """A place where the code of its constructor uses a generator; if it shuffles, that one."""
    survey = survey_game(own := unwrapped(game), None, ())
    draws = draws_in_constructor(own, survey.classes()) if may_draw(own, survey) else ()
    return max(draws, key=lambda draw: draw.shuffles, default=None)


def likely_dealers(game: AnyGame) -> list[Dealer]:
    """Those that have made games of its class, then one with the options that it shows."""
    cls, own = type(unwrapped(game)), attributes(unwrapped(game))
    dealers = list(_dealers.get(cls, ()))
    with contextlib.suppress(TypeError, ValueError):
        parameters = signatures.signature(cls).parameters
        shown = {name: own[name] for name in parameters if type(own.get(name, [])) in SCALARS}
        if not any(p.kind is inspect.Parameter.POSITIONAL_ONLY for p in parameters.values()):
            dealers += [Dealer(cls, shown), *([Dealer(cls, {})] if shown else [])]
    return dealers


def like(game: AnyGame, made: AnyGame) -> AnyGame:
    """A new deal, inside the proxies of `game`. Raises `TypeError` if it is of another kind."""
    other = adapted(made)
    if type(other) is not type(game):
        other = between_teams(other)
    if type(other) is not type(game) or player_count(unwrapped(other)) != player_count(
        unwrapped(game)
    ):
        raise TypeError
    return other


def other_deals(game: AnyGame) -> list[AnyGame]:
    """A few, if the game seems to have been dealt. They may have other options."""
    if constructor_draw(game):
        for dealer in likely_dealers(game):
            with contextlib.suppress(Exception):
                if dealer.draws():
                    return [like(game, dealer.deal(seed)) for seed in range(_SAMPLES)]
    return []
