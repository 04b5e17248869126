"""Replaying the study's games, to see what choices they offered."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from outplay.arena.playing.plan import Plan
from outplay.arena.playing.referee import PlayedGame
from outplay.arena.rating.tally import shares
from outplay.errors import RulesError, after_moves
from outplay.game import CHANCE, AnyGame, team_of
from outplay.introspect.copying import copy_game
from outplay.position.notation import named_moves
from outplay.rules.sampling import copy_move


class Choice(NamedTuple):
    ply: int
    player: int
    """The number of the mover's team."""
    offered: list[str]
    move: str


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


def positions(plan: Plan, played: PlayedGame) -> Iterator[tuple[AnyGame, list[str]]]:
    """The position before each move, and the names on offer. One object is played on throughout."""
    game = copy_game(plan.start(played.ticket))
    made: list[str] = []
    with after_moves(made):
        for name in played.moves:
            offered = named_moves(game)
            meant: list[Any] = [move for its_name, move in offered if its_name == name]
            if not meant or any(move != meant[0] for move in meant[1:]):
                raise RulesError(
                    f"a game can't be replayed, as {name!r} names "
                    f"{'several moves' if meant else 'no move'}. Each move needs a name of its "
                    "own, and the rules must leave all luck to chance moves, `random` or NumPy"
                )
            yield game, [its_name for its_name, _ in offered]
            made.append(name)
            game.play(copy_move(meant[0]))


def choices(plan: Plan, played: PlayedGame) -> list[Choice]:
    """Each ply that a player made, and not the dice."""
    return [
        Choice(ply, team_of(plan.teams, game.player), offered, played.moves[ply])
        for ply, (game, offered) in enumerate(positions(plan, played))
        if game.player != CHANCE
    ]


def first_choice(made: list[Choice], played: PlayedGame) -> FirstChoice | None:
    """The first place where there were several moves."""
    if first := next((choice for choice in made if len(set(choice.offered)) > 1), None):
        offered = tuple(sorted(set(first.offered)))
        return FirstChoice(tuple(played.moves[: first.ply]), first.player, offered)
    return None
