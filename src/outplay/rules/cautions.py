"""Signs that a tabletop game lacks a hook, or has one that Outplay doesn't take for it."""

import collections
import contextlib
import itertools
import random
import time
from collections.abc import Iterator

from outplay.chance.deals import constructor_draw, other_deals
from outplay.game import (
    AnyGame,
    declared_teams,
    has_method,
    has_secrets,
    player_count,
    unwrapped,
    with_luck,
)
from outplay.introspect.copying import copy_game
from outplay.introspect.digests import freeze
from outplay.introspect.parts import containers_in
from outplay.rules import checked
from outplay.rules.observations import why_redeal_is_no_hook
from outplay.rules.sampling import copy_move
from outplay.rules.silence import silenced
from outplay.rules.table import SuppliesRules
from outplay.support import activity

_PLIES, _LONGEST_GAME, _SECONDS = 20_000, 1_000, 0.5
_PLIES_FOR_LISTS = 100


@activity.awaiting_rules()
def cautions(game: AnyGame) -> list[str]:
    """Of a game that is `adapted`. An error in its rules is left for whatever plays it next."""
    found: list[str] = []
    if not isinstance(unwrapped(game), SuppliesRules):
        for look in _open_deck, _undeclared_teams:
            with contextlib.suppress(Exception), silenced():
                found += look(game)
    return found


def _open_deck(game: AnyGame) -> Iterator[str]:
    draw = None if has_secrets(game) else constructor_draw(game)
    if not (draw and draw.shuffles and (deals := other_deals(game))):
        return
    first, *others = (dict(containers_in(unwrapped(deal))) for deal in deals)
    shuffled = {
        path
        for path, items in first.items()
        if any(freeze(other.get(path)) != freeze(items) for other in others)
    }
    drawn: dict[str, None] = {}
    position, chooser = copy_game(deals[0]), random.Random(0)
    for _ in range(_PLIES_FOR_LISTS):
        if position.is_over():
            break
        position.play(copy_move(chooser.choice(checked.legal_moves(position))))
        for path, items in containers_in(unwrapped(position)):
            if path in shuffled and len(items) < len(first[path]):
                drawn[path.partition("[")[0]] = None
    if drawn:
        yield (
            f"{type(game).__name__} shuffles {' and '.join(sorted(drawn))}, and play() takes from "
            "there, but the players can see all of it. If it is secret or face down, define "
            "redeal(player)."
        )


def _undeclared_teams(game: AnyGame) -> Iterator[str]:
    if declared_teams(game):
        return
    seats = range(player_count(game))
    alike, seen = set(itertools.combinations(seats, 2)), set()
    for payoffs in _endings(game) if alike else ():
        alike = {(one, other) for one, other in alike if payoffs[one] == payoffs[other]}
        seen.add(tuple(payoffs))
        if not alike:
            return
    alike = {pair for pair in alike if len({payoffs[pair[0]] for payoffs in seen}) > 1}
    if alike:
        partners = ({seat}.union(*(pair for pair in alike if seat in pair)) for seat in seats)
        teams = sorted({tuple(sorted(team)) for team in partners})
        named = "; so are those of ".join(
            f"seats {', '.join(map(str, team[:-1]))} and {team[-1]}{' are always equal' * (not n)}"
            for n, team in enumerate(team for team in teams if len(team) > 1)
        )
        yield (
            f"In random games the payoffs of {named}. They count as rivals who tie. If they win "
            f"together, add teams = {teams}."
        )


def _endings(start: AnyGame) -> Iterator[list[float]]:
    chooser, left, end = random.Random(0), _PLIES, time.thread_time() + _SECONDS
    starts = itertools.cycle([start, *other_deals(start)])
    while left > 0 and time.thread_time() < end:
        game = with_luck(copy_game(next(starts)), chooser.getrandbits(62))
        for _ in range(_LONGEST_GAME):
            activity.beat()
            left -= 1
            if game.is_over():
                yield checked.payoffs(game)
                break
            if time.thread_time() > end:
                return
            game.play(copy_move(chooser.choice(checked.legal_moves(game))))


def near_misses(game: AnyGame) -> Iterator[str]:
    """Members that have a hook's name, but don't count as it."""
    own = unwrapped(game)
    name = type(own).__name__
    if isinstance(own, SuppliesRules):
        return
    if has_method(own, "redeal") and (reason := why_redeal_is_no_hook(own)):
        yield f"{name} hides nothing from its players, because {reason}"
    elif has_method(own, "observation") and not has_method(own, "redeal"):
        yield f"{name}.observation is ignored, and nothing is hidden, until it has redeal(player)"
    if hasattr(own, "teams") and not declared_teams(own) and (flaw := _flaw_in_teams(own)):
        yield f"{name}.teams is ignored, because {flaw}"


def _flaw_in_teams(game: AnyGame) -> str | None:
    """None if it doesn't look like seats at all, as where it holds each side's pieces."""
    try:
        members = [seat for team in game.teams for seat in team]
    except TypeError:
        return "it isn't a list of the seats of each team, such as [(0, 2), (1, 3)]"
    if not all(isinstance(seat, int | str) for seat in members):
        return None
    listed = collections.Counter(members)
    seats = range(player_count(game))
    flaws = [f"seat {seat} is in {listed[seat]} teams" for seat in seats if listed[seat] > 1]
    flaws += [f"seat {seat} is in no team" for seat in seats if not listed[seat]]
    flaws += [f"there is no seat {seat!r}" for seat in listed if seat not in seats]
    return ", and ".join(flaws) or "it isn't a list of teams, each with a seat or more"
