"""Each move by name, over all seats: how often it was offered and chosen, and how those did."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from outplay.studying.records import Choice
from outplay.studying.results import MoveScore
from outplay.support.statistics import Sample

FEWEST_TO_COMPARE = 10
"""Games on each side of a comparison between openings, moves or facts."""

_MOST_KEPT = 500


@dataclass
class _Tally:
    offered: int = 0
    chosen: int = 0
    by_chance: float = 0.0
    # A game gives each list at most one score, since its seats' results depend on each other.
    choosers: list[float] = field(default_factory=list)
    passers: list[float] = field(default_factory=list)


class MoveScores:
    def __init__(self) -> None:
        self._tallies: dict[str, _Tally] = defaultdict(_Tally)

    def add(self, choices: Iterable[Choice], scores: list[float]) -> None:
        """One game. A player passed a move over if it had the choice, and never made it."""
        offered, chosen = Counter[tuple[str, int]](), Counter[tuple[str, int]]()
        for choice in choices:
            if len(names := set(choice.offered)) > 1:
                offered.update((name, choice.player) for name in names)
                chosen[choice.move, choice.player] += 1
                for name in names:
                    self._tallies[name].by_chance += 1 / len(names)
        by_name: dict[tuple[str, bool], list[float]] = defaultdict(list)
        for (name, player), count in offered.items():
            tally = self._tallies[name]
            tally.offered += count
            tally.chosen += chosen[name, player]
            by_name[name, chosen[name, player] > 0].append(scores[player])
        for (name, was_chosen), own in by_name.items():
            tally = self._tallies[name]
            (tally.choosers if was_chosen else tally.passers).append(sum(own) / len(own))

    def add_possible(self, names: Iterable[str]) -> None:
        """Moves that other players were offered, and that these may never have been."""
        for name in names:
            self._tallies[name]

    def results(self, *, shares: bool) -> list[MoveScore]:
        """The most often offered, from the best result of choosing them down."""
        ranked = sorted(self._tallies.items(), key=lambda pair: (-pair[1].offered, pair[0]))
        kept = ranked[:_MOST_KEPT]
        compared = sum(_is_comparable(tally) for _, tally in kept)
        found = [_score(name, tally, compared, shares) for name, tally in kept]
        return sorted(
            found, key=lambda row: (not row.difference, row.difference and -row.difference.value)
        )


def _is_comparable(tally: _Tally) -> bool:
    return min(len(tally.choosers), len(tally.passers)) >= FEWEST_TO_COMPARE


def _score(name: str, tally: _Tally, among: int, shares: bool) -> MoveScore:
    choosers, passers = (Sample.of(own, shares=shares) for own in (tally.choosers, tally.passers))
    taken = Sample.of([1] * tally.chosen + [0] * (tally.offered - tally.chosen), shares=True)
    difference = None
    if _is_comparable(tally):
        # One game may have a chooser who won and a passer who therefore lost. At worst that
        # doubles the variance, as halving the samples does.
        halves = (replace(s, count=s.count / 2, squares=s.squares / 2) for s in (choosers, passers))
        difference = next(halves).minus(next(halves), among)
    return MoveScore(
        move=name,
        offered=tally.offered,
        chosen=tally.chosen,
        rate=taken.estimate() if tally.offered else None,
        random_rate=tally.by_chance / max(tally.offered, 1),
        score=choosers.estimate() if choosers.count else None,
        score_otherwise=passers.estimate() if passers.count else None,
        difference=difference,
    )
