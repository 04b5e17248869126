"""Between the user's position and a search: what its margin and move codes mean."""

from collections.abc import Sequence
from typing import Any

from outplay.engine.line import Line
from outplay.errors import OutplayError
from outplay.game import AnyGame
from outplay.introspect.copying import copy_game
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.rules.table import Feature, Rules
from outplay.values import margin_of, tidy


class DiceMet(Exception):
    """A search for games without dice met some, so another must take over."""


def require_turns(rules: Rules) -> None:
    if rules.table.features & Feature.SIMULTANEOUS:
        raise OutplayError(
            "several players choose at once in this game, and a depth-first search would let one "
            "see the other's move. Use mcts or auto"
        )


def margin_at(line: Line) -> float:
    """Player 0's margin at a finished root."""
    return tidy(margin_of(line.root_payoffs(), 0))


def own_moves(game: AnyGame, rules: Rules, codes: Sequence[int]) -> list[Any]:
    """A line of move codes as the very values that the game's `legal_moves` gives."""
    moves: list[Any] = []
    position = copy_game(game) if codes else game
    for code in codes:
        if moves:
            position.play(copy_move(moves[-1]))
        value = rules.move_value(code)
        equal = [move for move in checked.legal_moves(position) if move == value] or [value]
        # 1 and True are equal, but a game may offer both.
        moves.append(copy_move(next((m for m in equal if type(m) is type(value)), equal[0])))
    return moves
