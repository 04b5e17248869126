"""The functions of the table, in terms of the game interface. `rules/table.py` says what each does.

A `raise` here only stops native code. The replay in CPython then words the error.
"""

import math
import operator
from collections.abc import Iterator
from typing import Any

from outplay.compiler.prelude.fingerprints import fingerprint
from outplay.compiler.prelude.primitives import each_class, is_sequence, successor
from outplay.compiler.prelude.registry import order_aware
from outplay.game import CHANCE
from outplay.limits import MAX_INTEGER_PAYOFF, MAX_PREDICATES
from outplay.rules.table import LISTED_SHIFT, OVER


def moves_from(method: Any) -> Iterator[Any]:
    """Like `iter(method())`, but a list that is only returned is never built."""
    raise NotImplementedError


def entries_from(method: Any) -> Iterator[Any]:
    """Like `iter(method().items())`, but a dict that is only returned is never built."""
    raise NotImplementedError


def write_word(words: Any, index: int, word: int) -> None:
    raise NotImplementedError


def write_move(move: Any) -> None:
    """To the function's `out`. Stops past the limit on moves."""
    raise NotImplementedError


def moves_written() -> int:
    """After the last `write_move`."""
    raise NotImplementedError


def read_move(code: int) -> Any:
    raise NotImplementedError


def read_code(moves: Any, index: int) -> int:
    raise NotImplementedError


def read_float(floats: Any, index: int) -> float:
    raise NotImplementedError


def write_float(floats: Any, index: int, number: float) -> None:
    raise NotImplementedError


def mix(key: int, scalar: Any) -> int:
    """A new 64-bit key. For a given `key`, no two 64-bit scalars give the same."""
    raise NotImplementedError


def _has(game: Any, hook: str) -> bool:
    return callable(getattr(game, hook, None))  # a subclass may switch a hook off with None


def _players(game: Any) -> Any:
    return getattr(game, "players", 2)


def turn(game: Any) -> Any:
    return OVER if game.is_over() else _player(game)


def _player(game: Any) -> Any:
    player = operator.index(game.player)
    if not CHANCE <= player < _players(game):
        raise ValueError
    return player


def _recheck_player(game: Any) -> None:
    """`turn` has passed it already. Asking again shows LLVM its range, which indexes depend on."""
    if not isinstance(getattr(type(game), "player", None), property):
        _player(game)


def play_and_list(game: Any, code: int, out: Any) -> Any:
    """`out` may be null. Only `constructs/emptiness.py` writes to it."""
    _recheck_player(game)
    game.play(read_move(code))
    return turn(game) + (moves_written() << LISTED_SHIFT)


def unseen(game: Any) -> Any:
    return game._unseen_moves() if _has(game, "_unseen_moves") else unseen(game.game)


def seat(game: Any) -> Any:
    return operator.index(game.seat)


def redeal(game: Any, player: int) -> None:
    game.redeal(player)


def observation(game: Any, player: int) -> Any:
    return fingerprint(game.observation(player))


def write_all(method: Any, fewest: int) -> int:
    for move in moves_from(method):
        write_move(move)
    count = moves_written()
    if count < fewest:
        raise ValueError
    return count


def moves(game: Any, out: Any) -> int:
    _recheck_player(game)
    return write_all(game.legal_moves, 1)


def moves_worth_searching(game: Any, out: Any) -> int:
    return write_all(game.moves_worth_searching, 1)


def tactical_moves(game: Any, out: Any) -> int:
    return write_all(game.tactical_moves, 0)


def _number(value: Any) -> float:
    if isinstance(value, str):
        raise TypeError
    number = float(value)
    if number != number:
        raise ValueError
    return number


def _finite(value: Any) -> float:
    number = _number(value)
    if not math.isfinite(number):
        raise ValueError
    return number


def move_priority(game: Any, codes: Any, count: int, out: Any) -> None:
    if count == 1:
        write_float(out, 0, 0.0)
        return
    for index in range(count & 0xFFFF):
        write_float(out, index, _number(game.move_priority(read_move(read_code(codes, index)))))


def payoffs(game: Any, out: Any) -> None:
    for player in range(_players(game)):
        payoff = game.payoff(player)
        if not isinstance(payoff, float) and abs(payoff) > MAX_INTEGER_PAYOFF:
            raise ValueError
        write_float(out, player, _finite(payoff))


def estimate(game: Any, player: int, out: Any, own: Any) -> None:
    if own is not None:
        write_float(out, 0, _number(own(game, player)))
    else:
        write_float(out, 0, _number(game.estimate(player)) if _has(game, "estimate") else 0.0)


def chance_weight(game: Any, code: int, out: Any) -> None:
    weight = _finite(game.chance_weight(read_move(code))) if _has(game, "chance_weight") else 1.0
    if weight < 0:
        raise ValueError
    write_float(out, 0, weight)


def margin_bounds(game: Any, out: Any) -> None:
    low, high = game.margin_bounds()
    if low > high:
        raise ValueError
    write_float(out, 0, _number(low))
    write_float(out, 1, _number(high))


def soonest_result(game: Any, out: Any) -> None:
    plies = game.soonest_result()
    win, loss = plies if isinstance(plies, tuple | list) else (plies, plies)
    write_float(out, 0, _number(win))
    write_float(out, 1, _number(loss))


def payoff_ceiling(game: Any, bounds: Any, cost: Any) -> None:
    """Lower the highest margin in `bounds` to what a `RunningCost` allows."""
    moves_left = min(max(read_float(bounds, 2), 1.0), float(len(cost.ceilings)))
    spent = (float(getattr(game, cost.name)) - cost.start) * cost.direction
    spent += cost.per_move * int(moves_left)
    if spent >= 0:
        ceiling = cost.ceilings[int(min(spent, len(cost.ceilings) - 1.0))]
        write_float(bounds, 1, min(read_float(bounds, 1), ceiling))


def banked_margin(game: Any, out: Any) -> Any:
    banked = game.banked_margin()
    if banked != int(banked):
        raise ValueError
    write_float(out, 0, float(banked))
    return int(banked)


@order_aware
def predicates(game: Any, out: Any) -> int:
    count = 0
    for value in moves_from(game.predicates):
        if count >= MAX_PREDICATES:
            raise ValueError
        write_word(out, count, fingerprint(value))
        count = successor(count)
    return count


def bit_sets(game: Any, out: Any, names: Any, words_each: int) -> None:
    for index in range(max(len(names) * words_each, 1)):
        write_word(out, index, 0)
    for name, bits in entries_from(game.predicates):
        if not isinstance(name, str) or not isinstance(bits, int) or bits < 0:
            raise ValueError
        if name in names:
            first = names.index(name) * words_each
            for word in range(words_each):
                write_word(out, first + word, bits >> 64 * word & 0xFFFFFFFFFFFFFFFF)


def position_key(game: Any) -> Any:
    return _fold_in(game.position_key(), 0)


def _fold_in(value: Any, key: int) -> Any:
    return each_class(_fold_in_one, value, key)


@order_aware
def _fold_in_one(value: Any, key: int) -> Any:
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        return _fold_in(value.tolist(), key)
    if isinstance(value, dict):
        return _fold_in_one(list(value.items()), key)
    if is_sequence(value) or isinstance(value, set | frozenset | bytes | bytearray):
        key = mix(key, len(value))
        for part in value:
            key = _fold_in(part, key)
        return key
    return mix(key, value)
