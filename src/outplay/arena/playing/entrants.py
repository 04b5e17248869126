"""The players of a match: their names, and how to get a fresh one for each game."""

import copy
import functools
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from outplay.errors import OptionError
from outplay.game import AnyGame, has_method, layer, player_count, teams_of
from outplay.introspect.survey import Survey
from outplay.loading.players import find_player
from outplay.players.base import BuiltInPlayer
from outplay.position.history import asked_for
from outplay.programs.base import Program
from outplay.rules.table import SuppliesRules


@dataclass(frozen=True)
class Entrant:
    name: str
    make: Callable[[], Any]
    threads: int
    built_in: bool
    """Its `choose` is Outplay's, which keeps to the rules and leaves the game unchanged."""
    asks_for: tuple[str, ...] = ()
    """The parameters of its `choose` after the game."""
    is_program: bool = False

    def for_game(self, seed: int) -> Any:
        player = self.make()
        return player._for_game(seed) if isinstance(player, BuiltInPlayer) else player

    def recipe(self) -> tuple[Any, Any]:
        """The class or function that makes it, and its options or the object that is copied."""
        if isinstance(player := self.make(), BuiltInPlayer):
            return type(player), player
        if not isinstance(self.make, functools.partial):
            return self.make, {}
        if self.make.func is _copy:
            return type(player), self.make.args[0]
        maker, _, arguments = self.make.args
        return maker, arguments


def enter(game: AnyGame, players: Sequence[Any], position: str | None = None) -> list[Entrant]:
    seats = len(teams_of(game))
    if len(players) < seats:
        has, each = (
            (f"seats {seats}", "seat")
            if seats == player_count(game)
            else (f"has {seats} team{'s' * (seats > 1)}", "team")
        )
        raise OptionError(
            f"{type(game).__name__} {has}, but {len(players)} "
            f"{'player was' if len(players) == 1 else 'players were'} named. Name one for each "
            f"{each}; the same player may be named again"
        )
    entrants = [_entrant(game, player, position) for player in players]
    names = _distinct([entrant.name for entrant in entrants])
    return [replace(entrant, name=name) for entrant, name in zip(entrants, names, strict=True)]


def _entrant(game: AnyGame, given: Any, position: str | None) -> Entrant:
    name = None
    make: Callable[[], Any]
    if isinstance(given, str | os.PathLike):
        name = os.fspath(given).strip()
        make = find_player(name)
    elif isinstance(given, type):
        make = given
    elif has_method(given, "choose"):
        # Rules that Outplay supplies have no sentinels, only machinery that can't travel.
        lasting = {} if layer(game, SuppliesRules) else Survey(type(game)).lasting
        make = functools.partial(_copy, given, [*lasting.values()])
    else:
        raise OptionError(
            f"{given!r} is not a player. Give an object with choose(game), or text such as "
            '"scout:depth=4"'
        )
    player = make()
    if not has_method(player, "choose"):
        raise OptionError(f"{name or _name_of(player)} is not a player: it has no choose(game)")
    if isinstance(player, Program):
        player.require_suited(game, position)
    ours = isinstance(player, BuiltInPlayer)
    return Entrant(
        name=name or _name_of(player),
        make=make,
        threads=(ours and player._given.get("threads")) or 1,
        built_in=ours and getattr(player.choose, "__module__", "").startswith("outplay."),
        asks_for=asked_for(player),
        is_program=isinstance(player, Program),
    )


def _copy(player: Any, shared: list[Any]) -> Any:
    """`shared` are the rules' sentinels and the like, which are told apart by identity."""
    try:
        return copy.deepcopy(player, {id(item): item for item in shared if item is not player})
    except TypeError as error:
        name = type(player).__name__
        raise OptionError(
            f"each game needs its own {name}, but this one can't be copied ({error}). "
            f"Pass the class {name} itself, and one is made for each game"
        ) from None


def _name_of(player: Any) -> str:
    if isinstance(player, BuiltInPlayer):
        return repr(player)
    name = getattr(player, "name", None)
    return name if isinstance(name, str) and name.strip() else type(player).__name__


def _distinct(names: list[str]) -> list[str]:
    counts, taken = Counter(names), set(names)
    result = []
    for name in names:
        number, unique = 0, name
        while counts[name] > 1 and unique in taken:
            number += 1
            unique = f"{name} #{number}"
        taken.add(unique)
        result.append(unique)
    return result
