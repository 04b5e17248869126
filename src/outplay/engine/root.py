"""Between the user's position and a search: what its margin and move codes mean."""

from collections.abc import Sequence
from typing import Any

from outplay.engine.line import Line
from outplay.game import AnyGame, luck_of
from outplay.introspect.copying import copy_game
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.rules.table import Rules
from outplay.values import margin_of, tidy


class DiceMet(Exception):
    """A search for games without dice met some, so another must take over."""


def margin_at(line: Line) -> float:
    """Player 0's margin at a finished root."""
    return tidy(margin_of(line.root_payoffs(), 0))


def own_moves(game: AnyGame, rules: Rules, codes: Sequence[int]) -> list[Any]:
    """A line of move codes as the very values that the game's `legal_moves` gives.

    It ends with the first move that draws random numbers.
    """
    moves: list[Any] = []
    position, luck = copy_game(game) if codes else game, luck_of(game)
    for code in codes:
        if moves:
            position.play(copy_move(moves[-1]))
            if luck_of(position) != luck:
                break
        value = rules.move_value(code)
        equal = [move for move in checked.legal_moves(position) if move == value] or [value]
        # 1 and True are equal, but a game may offer both.
        moves.append(copy_move(next((m for m in equal if type(m) is type(value)), equal[0])))
    return moves
