"""The members of the game interface, called in CPython with their results checked."""

import inspect
import itertools
import math
import numbers
from collections.abc import Iterable
from typing import Any

from outplay.errors import RulesError
from outplay.game import (
    CHANCE,
    SIMULTANEOUS,
    AnyGame,
    Estimate,
    Proxy,
    Teams,
    has_method,
    player_count,
    unwrapped,
)
from outplay.limits import MAX_INTEGER_PAYOFF, MAX_MOVES, MAX_PLAYERS, MAX_PREDICATES
from outplay.rules.table import OVER

NO_ODDS = "chance_weight() is 0 for every move of a position with dice"


def broken(game: AnyGame, member: str, complaint: str) -> RulesError:
    """An error that points to where `member` is defined."""
    owner = unwrapped(game) if hasattr(type(unwrapped(game)), member) else game
    function = inspect.getattr_static(type(owner), member, None)
    code = getattr(getattr(function, "fget", function), "__code__", None)
    place = f"{code.co_filename}, line {code.co_firstlineno}: " if code else ""
    return RulesError(f"{place}{type(game).__name__}.{member} {complaint}")


def turn(game: AnyGame) -> int:
    """The player to move, `CHANCE` or `OVER`."""
    if game.is_over():
        return OVER
    player, count = game.player, getattr(game, "players", 2)
    if type(player) is int and type(count) is int and CHANCE <= player < count <= MAX_PLAYERS:
        return player
    count = player_count(game)
    if not isinstance(player, int | numbers.Integral) or not CHANCE <= int(player) < count:
        wanted = f"must be from 0 to {count - 1}, or outplay.CHANCE"
        if player == SIMULTANEOUS:
            wanted += ". With outplay.SIMULTANEOUS, define moves_of(player) and play_joint(moves)"
        raise broken(game, "player", f"is {player!r}, but {wanted}")
    return int(player)


def seat(game: AnyGame) -> int:
    """Like `turn`, but which member of the team it is, if the game's players are teams."""
    mover = turn(game)
    is_team = mover >= 0 and isinstance(game, Proxy) and hasattr(type(game), "seat")
    return int(game.seat) if is_team else mover


def _moves(game: AnyGame, member: str) -> list[Any]:
    return _listed(game, member, getattr(game, member)())


def _listed(game: AnyGame, member: str, offered: Any) -> list[Any]:
    if type(offered) in (list, tuple) and len(offered) <= MAX_MOVES:
        return list(offered)
    if not hasattr(offered, "__iter__"):
        raise broken(game, member, f"returned {offered!r}; it must return or yield the moves")
    moves = list(itertools.islice(offered, MAX_MOVES + 1))
    if len(moves) > MAX_MOVES:
        raise broken(game, member, f"offers more than {MAX_MOVES:,} moves, which is the limit")
    return moves


def legal_moves(game: AnyGame) -> list[Any]:
    return listed_moves(game, game.legal_moves())


def listed_moves(game: AnyGame, offered: Any) -> list[Any]:
    """A new list of what `legal_moves()` has offered."""
    if moves := _listed(game, "legal_moves", offered):
        return moves
    raise broken(
        game,
        "legal_moves",
        "offers no legal move, but is_over() is false. End the game there, or offer a pass",
    )


def moves_worth_searching(game: AnyGame) -> list[Any]:
    if not has_method(game, "moves_worth_searching"):
        return legal_moves(game)
    if moves := _moves(game, "moves_worth_searching"):
        return moves
    raise broken(game, "moves_worth_searching", "must offer at least one move, even when all lose")


def tactical_moves(game: AnyGame) -> list[Any]:
    return _moves(game, "tactical_moves") if has_method(game, "tactical_moves") else []


def _number(game: AnyGame, member: str, value: Any, *, finite: bool = False) -> float:
    if type(value) is int and abs(value) <= MAX_INTEGER_PAYOFF:
        return float(value)
    if type(value) is float and math.isfinite(value):
        return value
    if not isinstance(value, str | bytes) and hasattr(value, "__float__"):
        try:
            number = float(value)
        except OverflowError:
            number = math.inf if value > 0 else -math.inf
        if math.isfinite(number) or not (finite or math.isnan(number)):
            return number
    wanted = "a finite number" if finite else "a number"
    raise broken(game, member, f"returned {value!r}, but must return {wanted}")


def payoffs(game: AnyGame) -> list[float]:
    values = list(map(game.payoff, range(player_count(game))))
    for value in values:
        if type(value) not in (int, float) or not abs(value) <= MAX_INTEGER_PAYOFF:
            break
    else:
        return list(map(float, values))
    for value in values:
        if isinstance(value, (int, numbers.Integral)) and abs(int(value)) > MAX_INTEGER_PAYOFF:
            raise broken(game, "payoff", f"returned {value}; the limit on whole payoffs is 2**52")
    return [_number(game, "payoff", value, finite=True) for value in values]


def team_payoffs(game: AnyGame, teams: Teams) -> list[float]:
    by_seat = payoffs(game)
    return [sum(by_seat[seat] for seat in team) / len(team) for team in teams]


def estimate(game: AnyGame, player: int, own: Estimate | None = None) -> float:
    if own is not None:
        return _number(game, "estimate", own(game, player))
    return _number(game, "estimate", game.estimate(player)) if has_method(game, "estimate") else 0.0


def chance_weight(game: AnyGame, move: Any) -> float:
    if not has_method(game, "chance_weight"):
        return 1.0
    return _weight(game, move, game.chance_weight(move))


def _weight(game: AnyGame, move: Any, value: Any) -> float:
    weight = _number(game, "chance_weight", value, finite=True)
    if weight < 0:
        raise broken(game, "chance_weight", f"is {weight} for {move!r}; odds can't be negative")
    return weight


def odds(game: AnyGame, moves: list[Any]) -> list[float]:
    """The running totals of these chance moves' weights, in a game that gives them."""
    total, totals = 0.0, []
    for move in moves:
        weight = game.chance_weight(move)
        is_plain = type(weight) in (int, float) and 0 <= weight <= MAX_INTEGER_PAYOFF
        total += weight if is_plain else _weight(game, move, weight)
        totals.append(total)
    if not total:
        raise RulesError(NO_ODDS)
    return totals


def move_priority(game: AnyGame, move: Any) -> float:
    return _number(game, "move_priority", game.move_priority(move))


def _pair(game: AnyGame, member: str, default: tuple[float, float]) -> tuple[float, float]:
    if not has_method(game, member):
        return default
    pair = getattr(game, member)()
    if member == "soonest_result" and not isinstance(pair, tuple | list):
        pair = pair, pair
    if not isinstance(pair, tuple | list) or len(pair) != 2:
        raise broken(game, member, f"returned {pair!r}, but must return two numbers")
    return _number(game, member, pair[0]), _number(game, member, pair[1])


def bounds(game: AnyGame) -> tuple[float, float, float, float]:
    """The lowest and highest margin, then the soonest win and loss."""
    low, high = _pair(game, "margin_bounds", (-math.inf, math.inf))
    if low > high:
        raise broken(game, "margin_bounds", f"returned ({low}, {high}); low must come first")
    return (low, high, *_pair(game, "soonest_result", (1.0, 1.0)))


def banked_margin(game: AnyGame) -> float:
    if not has_method(game, "banked_margin"):
        return 0.0
    banked = _number(game, "banked_margin", game.banked_margin(), finite=True)
    if not banked.is_integer():
        raise broken(game, "banked_margin", f"returned {banked}, but must return a whole number")
    return banked


def predicates(game: AnyGame) -> list[Any] | dict[str, int]:
    """Hashable values, or bit sets by name."""
    offered = game.predicates()
    if isinstance(offered, dict):
        for name, bits in offered.items():
            if not isinstance(name, str) or not isinstance(bits, int) or bits < 0:
                wanted = "a dict must map names to bit sets, which are ints from 0 up"
                raise broken(game, "predicates", f"gave {name!r}: {bits!r}, but {wanted}")
        return offered
    if not isinstance(offered, Iterable) or isinstance(offered, str):
        raise broken(game, "predicates", f"returned {offered!r}; it must return or yield several")
    values = list(itertools.islice(offered, MAX_PREDICATES + 1))
    if len(values) > MAX_PREDICATES:
        raise broken(
            game, "predicates", f"gives over {MAX_PREDICATES:,} at once, which is the limit"
        )
    try:
        hash(tuple(values))
    except TypeError as error:
        raise broken(game, "predicates", f"must give hashable values ({error})") from None
    return values
