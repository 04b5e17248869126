"""Variants of the rules, and what differs between their results."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from outplay.errors import OptionError
from outplay.game import AnyGame
from outplay.kinds import adapted
from outplay.loading.games import GameMaker, find_game, maker_of
from outplay.loading.options import arguments_for
from outplay.studying.results import Change
from outplay.studying.summary import Results
from outplay.support.statistics import Sample

MOST_VARIANTS = 12

Vary = str | Mapping[str, Iterable[Any]]


class Variant(NamedTuple):
    label: str | None
    maker: GameMaker
    spec: str | None
    """The GAME that loads it, if the game was named by text."""


class Evidence(NamedTuple):
    results: Results
    doublings: Sample


def variants(game: AnyGame, vary: Vary | None) -> list[Variant]:
    if vary is None:
        return [Variant(None, _maker(game), _spec(game))]
    option, values = _read(vary)
    if not isinstance(game, str | os.PathLike | type):
        raise OptionError(
            f"to vary {option}, give the game's name, file or class, and not a game already made"
        )
    found: list[Variant] = []
    for value in values:
        maker = _maker(game, **{option: value})
        if isinstance(vary, str):
            others = {name: given for name, given in maker.arguments.items() if name != option}
            typed = arguments_for(maker.make, name_of(game), {option: value}, others)
            maker = GameMaker(maker.make, typed)
        label = f"{option}={maker.arguments[option]}"
        if any(label == earlier.label for earlier in found):
            raise OptionError(f"vary names {label} twice")
        found.append(Variant(label, maker, _spec(game, option, value)))
    return found


def name_of(game: AnyGame) -> str:
    if isinstance(game, str | os.PathLike):
        return os.fspath(game).strip()
    return (game if isinstance(game, type) else type(adapted(game))).__name__


def _spec(game: AnyGame, option: str = "", value: object = None) -> str | None:
    if not isinstance(game, str | os.PathLike):
        return None
    if not option:
        return name_of(game)
    without = re.sub(rf"(?<=[,:])\s*{option}\s*=[^,:]*[,:]?", "", name_of(game)).rstrip(",:")
    return f"{without}{',' if '=' in without else ':'}{option}={value}"


def _maker(game: AnyGame, /, **options: Any) -> GameMaker:
    if isinstance(game, type):
        make = maker_of(game)
        return GameMaker(make, arguments_for(make, game.__name__, {}, options))
    return find_game(game, **options)


def _read(vary: Vary) -> tuple[str, list[Any]]:
    option, values = "", list[Any]()
    if isinstance(vary, str):
        option, _, listed = vary.partition("=")
        option = option.strip().replace("-", "_")
        values = [] if "=" in listed else [v.strip() for v in listed.split(",") if v.strip()]
    elif isinstance(vary, Mapping) and len(vary) == 1:
        ((option, given),) = vary.items()
        values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []
    if not (str(option).isidentifier() and 2 <= len(values) <= MOST_VARIANTS):
        raise OptionError(
            f"vary takes one option with 2 to {MOST_VARIANTS} values, as in seeds=3,4,5, "
            f"not {vary!r}"
        )
    return option, values


def changes(old: Evidence, new: Evidence, rivals: int) -> list[Change]:
    """`rivals` is how many variants are compared with `old`."""
    before, after = old.results, new.results
    # Scores at tables of different sizes aren't on one scale.
    same_table = len(before.by_seat) == len(after.by_seat)
    seats = before.free_seats if same_table else 0
    among = rivals * (seats + 2 + same_table)
    found = []
    for seat in range(seats):
        was, now = before.by_seat[seat], after.by_seat[seat]
        shift = now.minus(was, among)
        # It is nearer to even if it moved, and didn't reach the mirror image of where it was.
        beyond = now.minus(was.reflected(1 / len(before.by_seat)), among).side_of(0)
        found.append(Change("score", seat, shift, 0 if after.alone else -shift.side_of(0) * beyond))
    found.append(Change("draw_rate", None, after.draws.minus(before.draws, among)))
    found.append(Change("mean_length", None, after.lengths.minus(before.lengths, among)))
    if same_table:
        found.append(Change("per_doubling", None, new.doublings.minus(old.doublings, among)))
    return found
