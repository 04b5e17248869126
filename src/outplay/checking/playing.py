"""One random game, with every member of the interface questioned along the way."""

import random
from collections.abc import Callable, Iterator
from typing import Any

from outplay.game import CHANCE, AnyGame, has_method, move_name, player_count
from outplay.limits import MAX_PLIES
from outplay.notation import after_moves
from outplay.record import draw_chance_move
from outplay.rules import checked
from outplay.rules.freezing import UnreadableState
from outplay.rules.objects import attributes
from outplay.rules.sampling import copy_move
from outplay.rules.snapshot import copy_game, freeze
from outplay.rules.table import OVER

_QUESTIONED_PLIES = 300  # after these a long game is only played on, to see that it ends


class RandomGame:
    def __init__(self, start: AnyGame, dice: random.Random) -> None:
        self._start = start
        self._dice = dice
        self.moves: list[Any] = []
        self.finished = False

    def run(self) -> None:
        """Raise the first problem met, marked with the moves that led to it."""
        game = copy_game(self._start)
        names: list[str] = []
        with after_moves(names):
            while len(self.moves) < MAX_PLIES:
                if len(self.moves) < _QUESTIONED_PLIES:
                    _question(game)
                turn = checked.turn(game)
                if turn == OVER:
                    self.finished = True
                    self._replay(checked.payoffs(game))
                    return
                legal = checked.legal_moves(game)
                if turn == CHANCE:
                    move = draw_chance_move(game, legal, self._dice)
                else:
                    move = self._dice.choice(legal)
                names.append(move_name(game, move))
                self.moves.append(copy_move(move))
                result = game.play(copy_move(move))
                if type(result) is type(game) and result is not game:
                    raise checked.broken(
                        game, "play", "returns a new game, but must change self in place"
                    )

    def _replay(self, payoffs: list[float]) -> None:
        game = copy_game(self._start)
        for move in self.moves:
            if game.is_over() or move not in checked.legal_moves(game):
                break
            game.play(copy_move(move))
        else:
            if game.is_over() and checked.payoffs(game) == payoffs:
                return
        raise checked.broken(
            game,
            "play",
            "gives another game when the same moves are played again. Keep the whole position in "
            "attributes of self, not in the class or a global, and leave dice to outplay.CHANCE",
        )


def _question(game: AnyGame) -> None:
    """Ask everything that a search may ask, and see that asking leaves the position alone."""
    untouched, before = copy_game(game), _frozen(game)
    for _, ask in _questions(game):
        ask()
    if _frozen(game) == before:
        return
    suspect = copy_game(untouched)
    for member, ask in _questions(suspect):
        ask()
        if changed := _differences(untouched, suspect):
            raise checked.broken(
                game, member, f"changes self.{changed[0]}; only play() may change the position"
            )


def _questions(game: AnyGame) -> Iterator[tuple[str, Callable[[], object]]]:
    yield "is_over", game.is_over
    yield "player", lambda: checked.turn(game)
    yield "__str__", lambda: str(game)
    if has_method(game, "predicates"):
        yield "predicates", lambda: _compare_predicates(game)
    turn = checked.turn(game)
    if turn == OVER:
        yield "payoff", lambda: checked.payoffs(game)
        return
    yield "legal_moves", lambda: checked.legal_moves(game)
    legal = checked.legal_moves(game)
    yield "legal_moves", lambda: _compare_moves(game, legal)
    yield "move_name", lambda: _compare_names(game, legal)
    yield "estimate", lambda: [checked.estimate(game, p) for p in range(player_count(game))]
    yield "position_key", lambda: _position_key(game)
    yield "banked_margin", lambda: checked.banked_margin(game)
    if turn == CHANCE:
        yield "chance_weight", lambda: [checked.chance_weight(game, move) for move in legal]
        return
    yield "moves_worth_searching", lambda: _only_legal(game, "moves_worth_searching", legal)
    yield "tactical_moves", lambda: _only_legal(game, "tactical_moves", legal)
    yield "margin_bounds", lambda: checked.bounds(game)
    if has_method(game, "move_priority"):
        yield "move_priority", lambda: [checked.move_priority(game, move) for move in legal]


def _compare_predicates(game: AnyGame) -> None:
    found, again = checked.predicates(game), checked.predicates(copy_game(game))
    if found != again and (isinstance(found, dict) or set(found) != set(again)):
        raise checked.broken(
            game,
            "predicates",
            "differs for a copy of the position. Use values that compare equal, such as strings",
        )
    if isinstance(found, dict) and has_method(game, "bit_name"):
        for bits in filter(None, found.values()):
            game.bit_name(bits.bit_length() - 1)


def _compare_moves(game: AnyGame, legal: list[Any]) -> None:
    for other in (game, copy_game(game)):
        again = checked.legal_moves(other)
        if again != legal and (lost := [move for move in legal if move not in again]):
            raise checked.broken(
                game,
                "legal_moves",
                f"offered {lost[0]!r}, but nothing equal to it when asked again. Moves must "
                "compare equal by value: use ints, strings, tuples or a frozen dataclass",
            )
    for index, move in enumerate(legal):
        if checked.turn(game) != CHANCE and legal.index(move) != index:
            raise checked.broken(game, "legal_moves", f"offers {move!r} twice")


def _compare_names(game: AnyGame, legal: list[Any]) -> None:
    meanings: dict[str, Any] = {}
    for move in legal:
        name = " ".join(move_name(game, move).split())
        if not name:
            raise checked.broken(game, "move_name", f"gives {move!r} an empty name")
        if meanings.setdefault(name, move) != move:
            raise checked.broken(
                game, "move_name", f"names both {meanings[name]!r} and {move!r} {name!r}"
            )


def _position_key(game: AnyGame) -> None:
    if has_method(game, "position_key"):
        key = game.position_key()
        if not isinstance(key, tuple) and not hasattr(key, "__index__"):
            raise checked.broken(game, "position_key", f"returned {key!r}, not an int or a tuple")


def _only_legal(game: AnyGame, hook: str, legal: list[Any]) -> None:
    for move in getattr(checked, hook)(game):
        if move not in legal:
            raise checked.broken(game, hook, f"offers {move!r}, which is not a legal move")


def _frozen(value: Any) -> bytes | None:
    try:
        return freeze(value)
    except UnreadableState:
        return None


def _differences(first: AnyGame, second: AnyGame) -> list[str]:
    def same(a: Any, b: Any) -> bool:
        try:
            return _frozen(a) == _frozen(b) or bool(a == b)  # a restored dict may be reordered
        except ValueError:  # arrays
            return False

    old, new = attributes(first), attributes(second)
    return [n for n in old | new if n not in old or n not in new or not same(old[n], new[n])]
