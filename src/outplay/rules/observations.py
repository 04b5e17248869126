"""The hooks of hidden information, called in CPython with their results checked."""

import collections
import enum
import inspect
from collections.abc import Hashable
from typing import Any

from outplay.chance.draws import CANONICAL, Draws
from outplay.chance.primitives import local
from outplay.errors import RulesError
from outplay.game import AnyGame, has_method, unwrapped
from outplay.introspect import bytecode
from outplay.introspect.copying import copy_game
from outplay.introspect.digests import Freezer, freeze
from outplay.introspect.objects import attributes
from outplay.introspect.watching import survey_game
from outplay.rules import checked
from outplay.support import signatures


def why_redeal_is_no_hook(game: AnyGame) -> str | None:
    """A game may use the name for something else."""
    if not has_method(game, "redeal"):
        return "it has no redeal(player)"
    try:
        signature = signatures.signature(game.redeal)
        signature.bind(0)
    except (TypeError, ValueError):
        return "its redeal() doesn't take just a player"
    for function in survey_game(game, None, ()).functions():
        if function.__name__ != "redeal" and "redeal" in bytecode.read(function.__code__).names:
            return f"{function.__qualname__} calls its redeal()"
    return None


def redealt(game: AnyGame, seat: int, seed: int = 0) -> AnyGame:
    """A copy that depends on `seed` and on what the seat knows, if `redeal` uses `mix`."""
    game = copy_game(game)
    outer, local.supplied = local.supplied, Draws(luck=seed, mode=CANONICAL)
    try:
        game.redeal(seat)
    finally:
        local.supplied = outer
    return game


def knowledge(game: AnyGame, seat: int) -> Hashable:
    """Equal in the positions that the seat can't tell apart."""
    if has_method(game, "observation"):
        return observation_key(game, seat)
    return freeze(unwrapped(redealt(game, seat)))


def observation_key(game: AnyGame, seat: int) -> int:
    freezer = Freezer()
    freezer.add(_plain(game.observation(seat)))
    return int.from_bytes(freezer.digest(8), "little", signed=True)


def _plain(value: Any) -> Any:
    """Without what equality ignores, such as the order of a dict."""
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if value is None or isinstance(value, str | bytes | enum.Enum) or inspect.isclass(value):
        return value
    if isinstance(value, int):
        return int(value)
    if isinstance(value, list | tuple | collections.deque | range):
        return tuple(map(_plain, value))
    if isinstance(value, set | frozenset | dict):
        return frozenset(map(_plain, value.items() if isinstance(value, dict) else value))
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return type(value), _plain(attributes(value) or freeze(value))


def require_same_view(game: AnyGame, other: AnyGame, seat: int) -> None:
    """`other` is `game` after a redeal for the seat."""
    if has_method(game, "observation"):
        seen, again = game.observation(seat), other.observation(seat)
        if not _are_equal(seen, again):
            if not _are_equal(seen, copy := copy_game(game).observation(seat)):
                raise _incomparable(game, seen, copy)
            raise _changes_view(game, seat, "observation", seen, again)
    turn = checked.turn(game)
    if checked.turn(other) != turn:
        raise _changes_view(game, seat, "turn", turn, checked.turn(other))
    if checked.seat(game) == seat:
        moves, again = checked.legal_moves(game), checked.legal_moves(other)
        if len(moves) != len(again) or any(move not in again for move in moves):
            raise _changes_view(game, seat, "legal moves", moves, again)


def _are_equal(first: Any, second: Any) -> bool:
    try:
        return bool(first == second)
    except (TypeError, ValueError, RecursionError):
        return False


def _incomparable(game: AnyGame, seen: Any, of_copy: Any) -> RulesError:
    return checked.broken(
        game,
        "observation",
        f"can't be compared: {seen!r:.200} isn't equal to {of_copy!r:.200}, which a copy of the "
        "position gives. Return numbers, strings, tuples, lists, sets, dicts or dataclasses; use "
        "tolist() on an array, and tuple() on a generator",
    )


def _changes_view(game: AnyGame, seat: int, what: str, before: Any, after: Any) -> RulesError:
    return checked.broken(
        game,
        "redeal",
        f"changes the {what} of player {seat}, for whom it was called, from {before!r:.300} to "
        f"{after!r:.300}. Mix only what that player can't see, and keep out of observation() what "
        "is mixed",
    )
