"""Variants of the rules, and what differs between their results."""

import itertools
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from outplay.errors import OptionError
from outplay.game import AnyGame
from outplay.kinds import adapted
from outplay.loading.games import GameMaker, find_game
from outplay.loading.options import arguments_for
from outplay.studying.results import Change, Findings, Seat
from outplay.studying.summary import Results
from outplay.support.statistics import Estimate, Sample

MOST_VARIANTS = 36

Vary = str | Iterable[str] | Mapping[str, Iterable[Any]]

_NEXT_OPTION = re.compile(r"(?<=[^\s,;])[\s,;]+(?=[^\W\d][\w-]*\s*=)")


class Variant(NamedTuple):
    label: str | None
    maker: GameMaker
    spec: str | None
    """The GAME that loads it, if the game was named by text."""


class Evidence(NamedTuple):
    results: Results
    doublings: Sample
    first_seats: list[int]
    """Of each team."""


def variants(game: AnyGame, vary: Vary | None) -> list[Variant]:
    """Every combination of the values. The last option changes fastest."""
    if vary is None:
        return [Variant(None, find_game(game), _spec(game, {}))]
    varied = _read(vary)
    if not isinstance(game, str | os.PathLike | type):
        raise OptionError(
            f"to vary {', '.join(varied)}, give the game's name, file or class, and not a game "
            "already made"
        )
    found: list[Variant] = []
    for values in itertools.product(*varied.values()):
        chosen = dict(zip(varied, values, strict=True))
        maker = find_game(game, **chosen)
        if not isinstance(vary, Mapping):
            others = {name: given for name, given in maker.arguments.items() if name not in chosen}
            maker = GameMaker(maker.make, arguments_for(maker.make, name_of(game), chosen, others))
        label = ",".join(f"{option}={maker.arguments[option]}" for option in chosen)
        if any(label == earlier.label for earlier in found):
            raise OptionError(f"vary names {label} twice")
        found.append(Variant(label, maker, _spec(game, chosen)))
    return found


def name_of(game: AnyGame) -> str:
    if isinstance(game, str | os.PathLike):
        return os.fspath(game).strip()
    return (game if isinstance(game, type) else type(adapted(game))).__name__


def _spec(game: AnyGame, chosen: Mapping[str, object]) -> str | None:
    if not isinstance(game, str | os.PathLike):
        return None
    spec = name_of(game)
    for option, value in chosen.items():
        without = re.sub(rf"(?<=[,:])\s*{option}\s*=[^,:]*[,:]?", "", spec).rstrip(",:")
        spec = f"{without}{',' if '=' in without else ':'}{option}={value}"
    return spec


def _read(vary: Vary) -> dict[str, list[Any]]:
    pairs: list[tuple[Any, Any]] = []
    if isinstance(vary, Mapping):
        pairs = list(vary.items())
    elif isinstance(vary, Iterable):
        texts = [vary] if isinstance(vary, str) else map(str, vary)
        for text in (part for each in texts for part in _NEXT_OPTION.split(each.strip())):
            option, _, listed = text.partition("=")
            values = [value.strip() for value in listed.split(",") if value.strip()]
            pairs.append((option.strip().replace("-", "_"), values))
    varied = {
        option: list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []
        for option, given in pairs
    }
    if not varied or not all(str(name).isidentifier() and len(v) > 1 for name, v in varied.items()):
        raise OptionError(
            f"vary takes options with 2 to {MOST_VARIANTS} values each, as in seeds=3,4,5, "
            f"not {vary!r}"
        )
    if len(varied) < len(pairs):
        raise OptionError(f"vary names an option twice: {vary!r}")
    if (count := math.prod(map(len, varied.values()))) > MOST_VARIANTS:
        raise OptionError(f"vary makes {count:,} variants, and a study takes 2 to {MOST_VARIANTS}")
    return varied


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
        found.append(
            Change(
                "score",
                new.first_seats[seat],
                shift,
                0 if after.alone else -shift.side_of(0) * beyond,
            )
        )
    found.append(Change("draw_rate", None, after.draws.minus(before.draws, among)))
    found.append(Change("mean_length", None, after.lengths.minus(before.lengths, among)))
    if same_table:
        found.append(Change("per_doubling", None, new.doublings.minus(old.doublings, among)))
    return found


def distance_from_even(seats: Sequence[Seat]) -> Estimate:
    """Of the side whose score is farthest from an even share."""
    even, scores = 1 / len(seats), [seat.score for seat in seats]
    least = max(max(low - even, even - high, 0.0) for low, high in (s.interval for s in scores))
    most = max(score.farthest_from(even) for score in scores)
    return Estimate(max(abs(score.value - even) for score in scores), (least, most))


def fairest(studies: Sequence[Findings]) -> list[Findings]:
    """The one nearest to even, then those that aren't shown to be less fair."""
    contested = [each for each in studies if len(each.sides) > 1 and each.fairness != "unfinished"]
    contested.sort(key=lambda each: distance_from_even(each.sides).value)
    if not contested:
        return []
    best = distance_from_even(contested[0].sides)

    def is_worse(other: Estimate) -> bool:
        # The intervals already allow for every variant, and their samples are independent.
        doubt = math.hypot(other.value - other.interval[0], best.interval[1] - best.value)
        return other.value - best.value > doubt

    return [each for each in contested if not is_worse(distance_from_even(each.sides))]
