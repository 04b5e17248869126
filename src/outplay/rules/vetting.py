"""Refusing rules whose results don't follow from the game object and the move alone."""

import collections
import math
import random
import sys
import time
from typing import Any

from outplay.chance.deals import other_deals
from outplay.errors import RulesError, after_moves
from outplay.game import (
    AnyGame,
    has_secrets,
    luck_of,
    move_name,
    player_count,
    unwrapped,
    with_luck,
)
from outplay.introspect.digests import UnreadableState, freeze
from outplay.introspect.randomness import stray_draws
from outplay.introspect.survey import Survey
from outplay.introspect.watching import survey_game
from outplay.rules import checked
from outplay.rules.observations import redealt, require_same_view
from outplay.rules.outside import OutsideData, leak_error
from outplay.rules.sampling import Sample, Step, copy_move, sample_games
from outplay.rules.table import OVER
from outplay.support import activity

_ADVICE = (
    "Draw only in play(), with `random` or NumPy, and keep the result in an attribute; or make the "
    "draw a move of outplay.CHANCE"
)
_SECONDS_REPEATING = 0.7
_REDEALT_STARTS, _LINES_REDEALT = 4, 3


def vetted_sample(game: AnyGame) -> tuple[Sample, set[str]]:
    """Sample games of sound rules, and the names of outside data, such as caches, they change.

    Raises `RulesError` if the rules keep state outside the game, draw random numbers that Outplay
    can't follow, or have a `redeal` that changes what its player sees.
    """
    if place := next(stray_draws(unwrapped(game)), None):
        raise RulesError(
            f"{place}: the rules draw random numbers when they are only asked about a position. "
            f"{_ADVICE}"
        )
    name, generators = type(game).__name__, _generator_states()
    outside = OutsideData(survey := survey_game(game, None, ()), game)
    sample = sample_games(game, starts=_other_starts(game))
    changed = outside.changed_in(later := survey_game(game, None, ()))
    lengths, sampled = _lengths(survey, changed), OutsideData(later, game)
    if _repeats(sample, copying=False):
        # A cache would gain nothing from the same games again.
        grown = [log for log, length in _lengths(survey, changed).items() if length > lengths[log]]
        again = changed and changed & sampled.changed_in(survey_game(game, None, ()))
        if leaks := [*filter(outside.is_read_by_rules, grown), *filter(outside.is_tally, again)]:
            raise leak_error(name, leaks)
        if has_secrets(game):
            _require_sound_redeals(sample)
        return sample, changed
    if changed and generators == _generator_states():
        raise leak_error(name, changed)
    if generators == _generator_states() and _repeats(sample, copying=True):
        raise RulesError(
            f"{name} gives different results on a copy of a position, so a search can't follow it. "
            "The usual cause is the order of a set, as in pop() or next(iter(...)), which copying "
            "changes: use min() or sorted()"
        )
    raise RulesError(
        f"{name} gives different results for the same moves, as if it drew random numbers. "
        f"{_ADVICE}"
    )


def depends_on_luck(game: AnyGame) -> bool:
    """Whether other luck changes the moves or the payoffs of any sample game."""
    sample = sample_games(game)
    for line in filter(None, sample.lines):
        with_luck(line[0].game, ~(luck_of(line[0].game) or 0))
    return not _repeats(sample, copying=True)


def _other_starts(game: AnyGame) -> list[AnyGame]:
    """Without them, what has been dealt would look like a constant."""
    starts = other_deals(game)
    if has_secrets(game):
        seats = player_count(unwrapped(game))
        with after_moves([]):
            starts += [redealt(game, seed % seats, seed) for seed in range(_REDEALT_STARTS)]
    return starts


@activity.awaiting_rules()
def _require_sound_redeals(sample: Sample) -> None:
    for line in filter(None, sample.lines[:_LINES_REDEALT]):
        names: list[str] = []
        with after_moves(names):
            for ply, step in enumerate(line):
                activity.beat()
                if step.turn >= 0:
                    seat = checked.seat(step.game)
                    require_same_view(step.game, redealt(step.game, seat, ply), seat)
                if step.played is not None:
                    names.append(move_name(step.game, step.moves[step.played]))


def _lengths(survey: Survey, names: set[str]) -> dict[str, int]:
    sequences = list, collections.deque
    return {n: sum(len(v) for v in survey.data[n] if isinstance(v, sequences)) for n in names}


def _generator_states() -> bytes:
    numpy_random = sys.modules.get("numpy.random")
    return freeze((random.getstate(), numpy_random and numpy_random.get_state()))


@activity.awaiting_rules()
def _repeats(sample: Sample, copying: bool) -> bool:
    """With `copying`, each move is played on a copy, as it was in the sample."""
    end = time.thread_time() + _SECONDS_REPEATING
    for line in filter(None, sample.lines):
        game = sample.copy(line[0].game)
        try:
            for step in line:
                activity.beat()
                if time.thread_time() > end:
                    return True
                if not _is_as_sampled(game, step):
                    return False
                if step is not line[-1] and step.played is not None:
                    game = sample.copy(game) if copying else game
                    game.play(copy_move(step.moves[step.played]))
        except Exception:
            return False
    return True


def _is_as_sampled(game: AnyGame, step: Step) -> bool:
    if checked.turn(game) != step.turn:
        return False
    if step.turn != OVER:
        return _same_moves(checked.legal_moves(game), step.moves)
    pairs = zip(checked.payoffs(game), step.payoffs, strict=True) if step.payoffs else ()
    return all(math.isclose(first, second, abs_tol=1e-9) for first, second in pairs)


def _same_moves(first: list[Any], second: list[Any]) -> bool:
    try:
        return first == second or sorted(map(freeze, first)) == sorted(map(freeze, second))
    except (UnreadableState, ValueError):
        return len(first) == len(second)
