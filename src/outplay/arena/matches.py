"""`match`: from what the user gave, through a plan and its games, to a result."""

import contextlib
import os
import time
from collections.abc import Callable, Sequence
from typing import Any

from outplay.arena.game_source import GameSource
from outplay.arena.playing.plan import make_plan
from outplay.arena.rating.results import MatchResult
from outplay.arena.rating.sprt import start_test
from outplay.arena.rating.tally import Tally
from outplay.arena.running.progress_bar import progress_bar
from outplay.arena.storing.writing import MATCH
from outplay.errors import OptionError
from outplay.game import AnyGame
from outplay.limits import MAX_PLIES

_GAMES, _OPENING_PLIES = 100, 2
_MOST_SPRT_GAMES = 100_000
_BAR_SECONDS = 0.1


def match(
    game: AnyGame,
    *players: Any,
    games: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    opening_plies: int | None = None,
    openings: str | os.PathLike[str] | Sequence[str] | None = None,
    clock: str | float | tuple[float, float] | None = None,
    max_plies: int = MAX_PLIES,
    position: str | None = None,
    moves: str | None = None,
    gauntlet: bool = False,
    sprt: Sequence[float] | str | None = None,
    alpha: float = 0.05,
    beta: float = 0.05,
    store: str | os.PathLike[str] | None = None,
    cluster: object = None,
    hang_seconds: float | None = None,
    progress: Callable[[MatchResult], object] | bool | None = None,
) -> MatchResult:
    """Play games from the position `game`, each opening once from every seat, and rate `players`.

    players: objects with `choose(game)`, their classes, or text such as "scout:depth=4". As many
        as the game has seats share one table, and more make a round robin.
    games: at each table, rounded up to whole rotations of the seats. 100 by default; with
        `sprt` it is the most to play, and 100,000 by default.
    seed: fixes the openings, the dice and the players' random choices.
    jobs: how many games run at once, each in a process.
    opening_plies: random moves at the start of each game; 2, or none after one of `openings`.
    openings: a file with the moves of an opening on each line, or a list of such lines.
    clock: each player's seconds for a whole game, and any increment, as in "60+0.5".
    max_plies: a game still going after this many is a draw.
    position, moves: where every game starts, as for `load`.
    gauntlet: play only the tables at which the first player sits.
    sprt: two Elo leads of the first of two players. Stop once the games favour one of them,
        wrongly the higher with chance `alpha`, and wrongly the lower with chance `beta`.
    store: a file that keeps every game. Those that it already has aren't played again.
    cluster: the address of a Dask scheduler to play on, or a `Client`.
    hang_seconds: a player that takes longer over a move forfeits.
    progress: True for a progress bar, or a function to call with the result after each game.
    """
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise OptionError(f"progress must be True, False or a function, not {progress!r}")
    test = None if sprt is None else start_test(sprt, alpha, beta)
    source = GameSource(store=store, jobs=jobs, cluster=cluster)
    if games is None:
        games = _MOST_SPRT_GAMES if test else _GAMES
    plan = make_plan(
        game,
        players,
        games=games,
        seed=seed,
        opening_plies=_OPENING_PLIES * (openings is None)
        if opening_plies is None
        else opening_plies,
        openings=openings,
        clock=clock,
        max_plies=max_plies,
        hang_seconds=hang_seconds,
        position=position,
        moves=moves,
        gauntlet=gauntlet,
    )
    if test and not plan.seats == len(players) == 2:
        raise OptionError("sprt compares two players in a game with two seats")
    tally, started = Tally(plan, test), time.perf_counter()
    with source, contextlib.ExitStack() as stack:
        pause, due = _BAR_SECONDS if progress is True else 0, 0.0
        if progress is True:
            progress = stack.enter_context(progress_bar(plan.total))
        for played in stack.enter_context(contextlib.closing(source.games(plan, MATCH))):
            tally.add(played)
            if callable(progress) and (seconds := time.perf_counter() - started) >= due:
                due = seconds + pause
                progress(tally.result(seconds))
            if tally.sprt and tally.sprt.accepted:
                break
    return tally.result(time.perf_counter() - started)
