"""`match`: from what the user gave, through a plan and its games, to a result."""

import contextlib
import os
import time
from collections.abc import Callable
from typing import Any

from outplay.arena.bar import progress_bar
from outplay.arena.entrants import enter
from outplay.arena.plan import Plan
from outplay.arena.referee import warm_up
from outplay.arena.results import MatchResult
from outplay.arena.running import play_all
from outplay.arena.tally import Tally
from outplay.engine import options
from outplay.errors import OptionError
from outplay.game import AnyGame, player_count, require_game
from outplay.limits import MAX_PLIES
from outplay.loading.games import load
from outplay.rules.snapshot import copy_game

MAX_JOBS = 256


def match(
    game: AnyGame,
    *players: Any,
    games: int = 100,
    seed: int = 0,
    jobs: int | None = None,
    opening_plies: int = 2,
    max_plies: int = MAX_PLIES,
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
    game = load(game) if isinstance(game, str | os.PathLike) else game
    require_game(game)
    seats = player_count(game)
    if jobs is not None:
        options.whole_number("jobs", jobs, 1, MAX_JOBS)
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise OptionError(f"progress must be True, False or a function, not {progress!r}")
    max_plies = options.whole_number("max_plies", max_plies, 1)
    plan = Plan(
        game=copy_game(game),
        rotations=-(-options.whole_number("games", games, 1) // seats),
        seed=options.seed(seed) or 0,
        opening_plies=options.whole_number("opening_plies", opening_plies, 0, max_plies - 1),
        max_plies=max_plies,
        entrants=enter(game, players),
    )
    warm_up(plan)
    tally, started = Tally(plan), time.perf_counter()
    with contextlib.ExitStack() as stack:
        if progress is True:
            progress = stack.enter_context(progress_bar(plan.total))
        for played in stack.enter_context(contextlib.closing(play_all(plan, jobs))):
            tally.add(played)
            if callable(progress):
                progress(tally.result(time.perf_counter() - started))
    return tally.result(time.perf_counter() - started)
