"""Holding the expert hooks to their promises, against a plain search that ignores them.

A wrong hook makes the engine's answers wrong, and nothing else would show it.
"""

from typing import Any

from outplay.errors import note_moves
from outplay.game import CHANCE, AnyGame, has_method, player_count
from outplay.introspect.copying import copy_game, freeze
from outplay.introspect.digests import UnreadableState
from outplay.rules import checked
from outplay.rules.replay import names_of
from outplay.rules.sampling import copy_move
from outplay.rules.table import OVER
from outplay.values import Value, margin_of

_PROMISING = (
    "position_key",
    "moves_worth_searching",
    "margin_bounds",
    "soonest_result",
    "banked_margin",
)
_DEEPEST = 150


class _Unsolved(Exception):
    """The plain search met dice, a cycle or the end of its budget."""


class HookAudit:
    """Solves the last positions of each game it is shown, with `budget` new positions a game."""

    def __init__(self, start: AnyGame, budget: int = 300) -> None:
        self._start = start
        self._budget = budget
        self._left = 0
        self._line: list[Any] = []
        self._values: dict[bytes, Value | None] = {}  # None while a position is being solved
        self._by_key: dict[bytes, tuple[int, float, list[Any]]] = {}
        self._by_whole_key: dict[tuple[bytes, float], tuple[Value, float, list[Any]]] = {}
        self.solved = 0

    def examine(self, moves: list[Any]) -> None:
        """Raise `RulesError` for a promise broken near the end of this line of play."""
        hooked = any(has_method(self._start, hook) for hook in _PROMISING)
        if not hooked or player_count(self._start) > 2:
            return
        game, positions = copy_game(self._start), []
        for ply, move in enumerate(moves):
            if ply >= len(moves) - _DEEPEST:
                positions.append((ply, copy_game(game)))
            game.play(copy_move(move))
        self._left = self._budget
        try:
            for ply, position in reversed([*positions, (len(moves), game)]):
                self._line = moves[:ply]
                self._solve(position, 0)
        except (_Unsolved, UnreadableState):
            pass
        except Exception as error:
            note_moves(error, names_of(self._start, self._line))
            raise

    def _solve(self, game: AnyGame, depth: int) -> tuple[int, Value]:
        """Whose the value is, and the value."""
        turn = checked.turn(game)
        if turn == OVER:
            margin = margin_of(checked.payoffs(game), 0)
            return 0, Value.result(margin, 0, alone=player_count(game) == 1)
        state = freeze(game)
        if (known := self._values.get(state)) is not None:
            return turn, known
        self._left -= 1
        if turn == CHANCE or state in self._values or self._left < 0 or depth > _DEEPEST:
            raise _Unsolved
        self._values[state] = None
        try:
            moves = checked.legal_moves(game)
            values = [self._value_of(game, turn, move, depth) for move in moves]
        finally:
            del self._values[state]
        value = max(values)
        _check_bounds(game, value)
        _check_selection(game, [m for m, v in zip(moves, values, strict=True) if v == value])
        self._check_key(game, turn, value)
        self._values[state] = value
        self.solved += 1
        return turn, value

    def _value_of(self, game: AnyGame, turn: int, move: Any, depth: int) -> Value:
        child = copy_game(game)
        self._line.append(move)
        child.play(copy_move(move))
        whose, value = self._solve(child, depth + 1)
        self._line.pop()
        return (value if whose == turn else -value).delayed()

    def _check_key(self, game: AnyGame, turn: int, value: Value) -> None:
        if not has_method(game, "position_key"):
            return
        key, banked = freeze(game.position_key()), checked.banked_margin(game)
        rest, estimate, line = value.number - banked, checked.estimate(game, turn), self._line[:]
        other_turn, other_rest, other_line = self._by_key.setdefault(key, (turn, rest, line))
        twin = self._by_whole_key.setdefault((key, banked), (value, estimate, line))
        if turn != other_turn:
            difference = f"player {other_turn} is to move there, and player {turn} here"
        elif _differ(rest, other_rest):
            difference = f"the margin still to be won is {other_rest:g} there, and {rest:g} here"
        elif value.plies != twin[0].plies:
            other_line, difference = twin[2], f"the result is {twin[0]} there, and {value} here"
        elif _differ(estimate, twin[1]):
            other_line = twin[2]
            difference = f"the estimate is {twin[1]:g} there, and {estimate:g} here"
        else:
            return
        other = " ".join(names_of(self._start, other_line)) or "no moves"
        raise checked.broken(
            game, "position_key", f"is the same as after {other}, but {difference}"
        )


def _differ(first: float, second: float) -> bool:
    return first != second and not abs(first - second) <= 1e-9 * max(abs(first), 1)


def _check_bounds(game: AnyGame, value: Value) -> None:
    low, high, soonest_win, soonest_loss = checked.bounds(game)
    if not low <= value.number <= high:
        raise checked.broken(
            game, "margin_bounds", f"returned ({low:g}, {high:g}), but best play gives a {value}"
        )
    alone = player_count(game) == 1
    soonest = soonest_win if alone or value.number > 0 else soonest_loss
    if (alone or value.number) and value.plies is not None and value.plies < soonest:
        raise checked.broken(
            game,
            "soonest_result",
            f"returned ({soonest_win:g}, {soonest_loss:g}), but best play gives a {value}",
        )


def _check_selection(game: AnyGame, best: list[Any]) -> None:
    if not any(move in best for move in checked.moves_worth_searching(game)):
        raise checked.broken(
            game, "moves_worth_searching", f"leaves out every best move, such as {best[0]!r}"
        )
