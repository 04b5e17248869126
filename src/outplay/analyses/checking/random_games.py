"""One random game, with every member of the interface questioned along the way."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from outplay.errors import RulesError, after_moves
from outplay.game import (
    CHANCE,
    AnyGame,
    declared_teams,
    has_method,
    has_secrets,
    move_name,
    player_count,
    unwrapped,
)
from outplay.introspect.copying import copy_game, freeze
from outplay.introspect.digests import UnreadableState
from outplay.introspect.objects import attributes
from outplay.limits import MAX_PLIES
from outplay.position.notation import named_moves
from outplay.position.record import draw_chance_move
from outplay.rules import checked
from outplay.rules.observations import redealt, require_same_view
from outplay.rules.sampling import copy_move
from outplay.rules.table import OVER

_QUESTIONED_PLIES = 300  # after these a long game is only played on, to see that it ends
_ROUNDS_TO_SETTLE = 6
_DEPENDS_ON_SECRETS = (
    "gives a result that depends on how the hidden items lay, so a search's choice may too. Deal "
    "them with outplay.mix"
)


class RandomGame:
    def __init__(self, start: AnyGame, dice: random.Random, opening: Sequence[Any] = ()) -> None:
        self._start = start
        self._opening = opening
        self._dice = dice
        self.moves: list[Any] = []
        self.finished = False
        self.warnings: list[str] = []

    def run(self) -> None:
        """Raise the first problem met, marked with the moves that led to it."""
        game, change = copy_game(self._start), None
        unasked: AnyGame = None  # from the first change on: the same game, but only ever played
        names: list[str] = []
        with after_moves(names):
            while len(self.moves) < MAX_PLIES:
                if len(self.moves) < _QUESTIONED_PLIES:
                    before = copy_game(game)
                    if (found := _question(game, before)) and change is None:
                        change, unasked = found, before
                        self.warnings.append(f"{change}. No answer depended on it")
                    if change and not _agree(game, unasked):
                        raise _forbidden(change)
                    if has_secrets(game):
                        self._try_redeals(game)
                    if declared_teams(game) != declared_teams(self._start):
                        raise RulesError(f"{type(game).__name__}.teams changes during the game")
                turn = checked.turn(game)
                if turn == OVER:
                    self.finished = True
                    self._replay(checked.payoffs(game))
                    return
                legal = checked.legal_moves(game)
                if len(self.moves) < len(self._opening):
                    move = self._opening[len(self.moves)]
                elif turn == CHANCE:
                    move = draw_chance_move(game, legal, self._dice)
                else:
                    move = self._dice.choice(legal)
                names.append(move_name(game, move))
                self.moves.append(copy_move(move))
                game.play(copy_move(move))
                if change and len(self.moves) < _QUESTIONED_PLIES:
                    try:
                        unasked.play(copy_move(move))
                    except Exception:
                        raise _forbidden(change) from None

    def _try_redeals(self, game: AnyGame) -> None:
        for seat in range(player_count(game)):
            seed = self._dice.getrandbits(62)
            require_same_view(game, other := redealt(game, seat, seed), seat)
            if _differences(unwrapped(other), unwrapped(redealt(other, seat, seed))):
                self.warnings.append(str(checked.broken(game, "redeal", _DEPENDS_ON_SECRETS)))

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
            "attributes of self, not in the class or a global, and draw with `random` or NumPy",
        )


def _question(game: AnyGame, untouched: AnyGame) -> RulesError | None:
    """Ask everything that a search may ask, and return what that changed, if anything.

    A cache, or the path compression of a union-find, settles. A change that doesn't is raised.
    """
    before = _frozen(game)
    for _, ask in _questions(game):
        ask()
    if _frozen(game) == before or not (change := _first_change(untouched)):
        return None
    later = copy_game(game)
    for _ in range(_ROUNDS_TO_SETTLE):
        if not (further := _first_change(later)):
            return change
        for _, ask in _questions(later):
            ask()
    raise _forbidden(further or change)


def _first_change(game: AnyGame) -> RulesError | None:
    suspect = copy_game(game)
    for member, ask in _questions(suspect):
        ask()
        old, new = unwrapped(game), unwrapped(suspect)
        if changed := _differences(old, new):
            path = f"self.{changed[0]}"
            if "original_class" in vars(type(old)):  # a wrapper: look inside the user's object
                parts = (attributes(each).get(changed[0]) for each in (old, new))
                path = ".".join([changed[0], *_differences(*parts)[:1]])
            return checked.broken(game, member, f"changes {path}")
    return None


def _forbidden(change: RulesError) -> RulesError:
    return RulesError(f"{change}; only play() may change the position")


def _agree(asked: AnyGame, unasked: AnyGame) -> bool:
    """Whether having been questioned makes no difference to any answer."""
    try:
        return all(answer(copy_game(asked)) == answer(copy_game(unasked)) for answer in _ANSWERS)
    except Exception:
        return False


def _while_playing(ask: Callable[[AnyGame], object]) -> Callable[[AnyGame], object]:
    return lambda game: checked.turn(game) != OVER and ask(game)


_ANSWERS: tuple[Callable[[AnyGame], object], ...] = (
    checked.turn,
    lambda game: checked.turn(game) == OVER and checked.payoffs(game),
    _while_playing(lambda game: sorted(name for name, _ in named_moves(game))),
    _while_playing(lambda game: checked.estimate(game, 0)),
    _while_playing(lambda game: has_method(game, "position_key") and _frozen(game.position_key())),
)


def _questions(game: AnyGame) -> Iterator[tuple[str, Callable[[], object]]]:
    yield "is_over", game.is_over
    yield "player", lambda: checked.turn(game)
    yield "__str__", lambda: str(game)
    if has_secrets(game) and has_method(game, "observation"):
        yield "observation", lambda: [game.observation(p) for p in range(player_count(game))]
    if has_method(game, "predicates"):
        yield "predicates", lambda: _compare_predicates(game)
    turn = checked.turn(game)
    if turn == OVER:
        yield "payoff", lambda: checked.payoffs(game)
        return
    yield "legal_moves", lambda: checked.legal_moves(game)
    legal = checked.legal_moves(game)
    yield "legal_moves", lambda: _compare_moves(game, legal)
    yield "move_name", lambda: _compare_names(game)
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


def _compare_names(game: AnyGame) -> None:
    meanings: dict[str, Any] = {}
    for written, move in named_moves(game):
        name = " ".join(written.split())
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
