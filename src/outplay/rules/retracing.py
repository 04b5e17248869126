"""From the trail of a fault, with its draws, to a position and moves that CPython can follow."""

from typing import Any, NamedTuple

from outplay.chance.draws import Refusal
from outplay.errors import UnsuitedSearch, after_moves
from outplay.game import (
    AnyGame,
    HoldsLuck,
    layer,
    with_luck,
)
from outplay.introspect.copying import copy_game
from outplay.limits import MAX_MOVES
from outplay.rules.context import Fault
from outplay.rules.listing import ListedRules
from outplay.rules.sampling import copy_move
from outplay.rules.table import Rules
from outplay.support import activity


@activity.awaiting_rules()
def retrace(root: AnyGame, rules: Rules, fault: Fault) -> tuple[AnyGame, list[Any]]:
    """The start, with the luck and any redeal that native code had, and the moves from there."""
    if not layer(root, HoldsLuck):
        return root, list(map(rules.move_value, fault.trail))
    start = with_luck(copy_game(root), fault.first_luck)
    if not isinstance(rules, ListedRules):
        if fault.redealt_for:
            with after_moves([]):
                start.redeal(fault.redealt_for - 1)
        return start, list(map(rules.move_value, fault.trail))
    line: list[tuple[Any, int]] = []
    position = ListedPosition(start)
    for code in fault.trail:
        # The last move's draws follow whichever script was being tried.
        move = line.pop()[0] if position.drawing else rules.move_value(code)
        line.append((move, code if position.drawing else fault.last_script))
        try:
            position = position.after(rules, code)
        except Exception:
            break  # for the replay to meet again
    holder: Any = layer(start, HoldsLuck)
    holder.scripts = tuple(script for _, script in line)
    return start, [move for move, _ in line]


class ListedPosition(NamedTuple):
    """In CPython, what a state of `ListedRules` stands for."""

    game: AnyGame
    drawing: tuple[Any, ...] = ()
    """The move whose outcome is to come, if any."""

    def after(self, rules: Rules, code: int) -> "ListedPosition":
        move, script = (self.drawing[0], code) if self.drawing else (rules.move_value(code), 0)
        holder: Any = layer(game := copy_game(self.game), HoldsLuck)
        if holder is None:
            game.play(copy_move(move))
        elif holder._listing(copy_move(move), script).draws.ways > 1 and not self.drawing:
            return ListedPosition(self.game, (move,))
        return ListedPosition(game)


def unlistable(start: AnyGame, moves: list[Any]) -> UnsuitedSearch:
    """The error for a line from `retrace`, whose last move's outcomes can't be listed."""
    game = copy_game(start)
    for move in moves[:-1]:
        game.play(copy_move(move))
    holder: Any = layer(game, HoldsLuck)
    drawing = holder._listing(copy_move(moves[-1]), holder.scripts[0])
    if drawing.draws.refusal == Refusal.CONTINUOUS:
        cause = "this draw is continuous, so an exact search can't list its outcomes"
        advice = "Draw with randint(), choice() or choices(), or use mcts or auto"
    else:
        cause = f"a move that draws here has over {MAX_MOVES:,} outcomes, too many to list"
        advice = "Draw only what the move uses, or use mcts or auto"
    return UnsuitedSearch(f"{drawing.place}: {cause}. {advice}")
