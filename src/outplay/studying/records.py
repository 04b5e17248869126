"""Replaying the study's games, to see what choices they offered."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from outplay.arena.playing.referee import PlayedGame
from outplay.arena.rating.tally import shares
from outplay.errors import RulesError
from outplay.game import CHANCE, AnyGame
from outplay.introspect.copying import copy_game
from outplay.position.notation import after_moves, named_moves
from outplay.rules.sampling import copy_move


@dataclass(frozen=True)
class FirstChoice:
    after: tuple[str, ...]
    player: int
    offered: tuple[str, ...]


def scores(games: Sequence[PlayedGame]) -> list[list[float]]:
    """Each game's worth to each seat. Alone, an unfinished game is as bad as the worst finished."""
    if len(games[0].seating) > 1:
        return [list(shares(played)) for played in games]
    worst = min((played.payoffs[0] for played in games if played.payoffs), default=0.0)
    return [played.payoffs or [worst] for played in games]


def positions(start: AnyGame, names: Sequence[str]) -> Iterator[tuple[AnyGame, list[str]]]:
    """The position before each move, and the names on offer. One object is played on throughout."""
    game = copy_game(start)
    made: list[str] = []
    with after_moves(made):
        for name in names:
            offered = named_moves(game)
            meant: list[Any] = [move for its_name, move in offered if its_name == name]
            if not meant or any(move != meant[0] for move in meant[1:]):
                raise RulesError(
                    f"a game can't be replayed, as {name!r} names "
                    f"{'several moves' if meant else 'no move'}. Each move needs a name of its "
                    "own, and the rules must leave all luck to chance moves"
                )
            yield game, [its_name for its_name, _ in offered]
            made.append(name)
            game.play(copy_move(meant[0]))


def choices(start: AnyGame, names: Sequence[str]) -> tuple[dict[int, int], FirstChoice | None]:
    """How many moves a player had at each ply, and the first place where there were several."""
    widths, first = {}, None
    for ply, (game, offered) in enumerate(positions(start, names)):
        if game.player != CHANCE:
            widths[ply] = len(offered)
            if first is None and len(set(offered)) > 1:
                first = FirstChoice(tuple(names[:ply]), game.player, tuple(sorted(set(offered))))
    return widths, first
