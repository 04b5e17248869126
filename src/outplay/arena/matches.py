"""`match`: from what the user gave, through a plan and its games, to a result."""

import contextlib
import time
from collections.abc import Callable
from typing import Any

from outplay.arena.bar import progress_bar
from outplay.arena.plan import make_plan
from outplay.arena.results import MatchResult
from outplay.arena.tally import Tally
from outplay.arena.venue import Venue
from outplay.errors import OptionError
from outplay.game import AnyGame
from outplay.limits import MAX_PLIES


def match(
    game: AnyGame,
    *players: Any,
    games: int = 100,
    seed: int = 0,
    jobs: int | None = None,
    opening_plies: int = 2,
    max_plies: int = MAX_PLIES,
    cluster: str | None = None,
    hang_seconds: float | None = None,
    progress: Callable[[MatchResult], object] | bool | None = None,
) -> MatchResult:
    """Play games from the position `game`, each opening once from every seat, and rate `players`.

    players: objects with `choose(game)`, their classes, or text such as "scout:depth=4". As many
        as the game has seats share one table, and more make a round robin.
    games: at each table, rounded up to whole rotations of the seats.
    seed: fixes the openings, the dice and the players' random choices.
    jobs: how many games run at once, each in a process; 1 plays them in this one.
    opening_plies: random moves at the start of each game.
    max_plies: a game still going after this many is a draw.
    progress: True for a progress bar, or a function to call with the result after each game.
    """
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise OptionError(f"progress must be True, False or a function, not {progress!r}")
    venue = Venue(jobs=jobs, cluster=cluster)
    plan = make_plan(
        game,
        players,
        games=games,
        seed=seed,
        opening_plies=opening_plies,
        max_plies=max_plies,
        hang_seconds=hang_seconds,
    )
    tally, started = Tally(plan), time.perf_counter()
    with venue, contextlib.ExitStack() as stack:
        if progress is True:
            progress = stack.enter_context(progress_bar(plan.total))
        for played in stack.enter_context(contextlib.closing(venue.games(plan, "match"))):
            tally.add(played)
            if callable(progress):
                progress(tally.result(time.perf_counter() - started))
    return tally.result(time.perf_counter() - started)
