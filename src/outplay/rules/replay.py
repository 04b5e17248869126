"""Replaying a fault in CPython, which either raises the user's own exception or doesn't."""

from collections.abc import Iterator
from typing import Any

from outplay.errors import note_moves
from outplay.game import (
    CHANCE,
    AnyGame,
    Estimate,
    has_method,
    has_secrets,
    move_name,
    player_count,
    unwrapped,
)
from outplay.introspect.copying import copy_game
from outplay.rules import checked
from outplay.rules.observations import knowledge
from outplay.rules.sampling import Step, copy_move
from outplay.rules.table import OVER
from outplay.support import activity


@activity.awaiting_rules()
def names_of(game: AnyGame, moves: list[Any]) -> list[str]:
    """The names of as many of the moves as can be played, and of the one that fails."""
    game, names = copy_game(game), []
    for move in moves:
        activity.beat()
        try:
            names.append(move_name(game, move))
        except Exception:
            names.append(str(move))
        try:
            game.play(copy_move(move))
        except Exception:
            break
    return names


@activity.awaiting_rules()
def replay(root: AnyGame, moves: list[Any], estimate: Estimate | None) -> list[Step]:
    """Ask along the line all that a search could have asked. Return the last few positions."""
    steps: list[Step] = []
    # The rules go first, so that a bug in a hook that wasn't in use can't hide theirs.
    for with_hooks in (False, True):
        played = 0
        try:
            for played, game in _walk(root, moves):
                if game is None:
                    continue
                step = _question(game, estimate, with_hooks)
                if with_hooks and played >= len(moves) - 3:
                    steps.append(Step(copy_game(game), step.turn, step.moves))
                if step.turn == OVER:
                    break
        except Exception as error:
            note_moves(error, names_of(root, moves[:played]))
            raise
    return steps


def _walk(root: AnyGame, moves: list[Any]) -> Iterator[tuple[int, AnyGame]]:
    game = copy_game(root)
    yield 0, game
    for played, move in enumerate(moves, 1):
        activity.beat()
        yield played, None  # from here on, the move counts as made
        game.play(copy_move(move))
        yield played, game


def _question(game: AnyGame, estimate: Estimate | None, with_hooks: bool) -> Step:
    turn = checked.turn(game)
    if with_hooks and has_method(game, "predicates"):
        checked.predicates(game)
    if turn == OVER:
        checked.payoffs(game)
        return Step(game, turn)
    moves = checked.legal_moves(game)
    if turn == CHANCE:
        for move in moves:
            checked.chance_weight(game, move)
    if with_hooks:
        for player in range(player_count(game)):
            checked.estimate(game, player, estimate)
        if has_method(game, "position_key"):
            game.position_key()
        checked.banked_margin(game)
        if has_secrets(game):
            for seat in range(player_count(unwrapped(game))):
                knowledge(game, seat)
    if with_hooks and turn != CHANCE:
        checked.bounds(game)
        selected = checked.moves_worth_searching(game) + checked.tactical_moves(game)
        if has_method(game, "move_priority"):
            for move in moves + selected:
                checked.move_priority(game, move)
    return Step(game, turn, moves)
