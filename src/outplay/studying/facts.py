"""Which of PAST's predicates, early in a game, go with winning it.

PAST counts every state of a playout, so its favourites tend to restate the end, and its counts
aren't independent. Here a game counts once, at a ply that is the same for all the games.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from outplay import prepare
from outplay.arena.playing.plan import Plan
from outplay.engine.line import Line
from outplay.game import AnyGame
from outplay.kinds import between_teams
from outplay.native.language import Ints
from outplay.rules.predicates.base import UNUSED
from outplay.rules.table import Rules
from outplay.studying import records
from outplay.studying.move_scores import FEWEST_TO_COMPARE
from outplay.studying.results import Fact
from outplay.studying.summary import Results
from outplay.support.statistics import Sample

_STAGES = 0.25, 0.5  # of the median game
_MOST_GAMES = 5_000
_FEWEST_SHOWN, _MOST_SHOWN = 4, 8

_Split = tuple[str, int, int, Sample, Sample]
"""A fact, a ply and a seat, with its scores where the fact held and where it didn't."""


def telling_facts(plan: Plan, results: Results) -> list[Fact]:
    """The best supported first."""
    median = np.median([len(played.moves) for played in results.games])
    reader = _Reader()
    reader.true_of(
        plan.game
    )  # predicates are derived from the first position that the rules are given
    plies = sorted({max(1, round(median * stage)) for stage in _STAGES})
    splits = [split for ply in plies for split in _splits(plan, results, ply, reader)]
    facts = [_fact(split, len(splits), len(results.by_seat)) for split in splits]
    # Facts are ranked by the effect that they are sure to have, so a rare fluke comes low.
    facts.sort(key=lambda fact: (-fact.difference.interval[0], fact.name, fact.ply, fact.player))
    best: dict[str, Fact] = {}
    for fact in facts:
        if fact.difference.value > 0:
            best.setdefault(fact.name, fact)
    clear = sum(fact.difference.side_of(0) for fact in best.values())
    return list(best.values())[: min(max(clear, _FEWEST_SHOWN), _MOST_SHOWN)]


def _splits(plan: Plan, results: Results, ply: int, reader: "_Reader") -> Iterator[_Split]:
    holders: dict[str, list[int]] = defaultdict(list)
    rows: list[list[float]] = []
    for played, scores in zip(results.games[:_MOST_GAMES], results.scores, strict=False):
        for game, _ in itertools.islice(records.positions(plan, played), ply, ply + 1):
            for name in reader.true_of(game):
                holders[name].append(len(rows))
            rows.append(scores)
    table, seen = np.array(rows), set()
    for name, holding in sorted(holders.items()):
        holds = np.zeros(len(rows), bool)
        holds[holding] = True
        split = (holds ^ holds[0]).tobytes()  # the same for a fact's opposite
        if min(len(holding), len(rows) - len(holding)) >= FEWEST_TO_COMPARE and split not in seen:
            seen.add(split)
            for seat in range(results.free_seats):
                held, not_held = (
                    Sample.of(table[where, seat].tolist(), shares=not results.alone)
                    for where in (holds, ~holds)
                )
                yield name, ply, seat, held, not_held


def _fact(split: _Split, among: int, seats: int) -> Fact:
    name, ply, seat, held, not_held = split
    games = held.count
    if held.mean < not_held.mean and seats == 2:
        seat, held, not_held = 1, held.reflected(0.5), not_held.reflected(0.5)
    elif held.mean < not_held.mean and seats == 1:
        name, games, held, not_held = f"not ({name})", not_held.count, not_held, held
    return Fact(name, ply, seat, int(games), held.mean, not_held.mean, held.minus(not_held, among))


class _Reader:
    """Goes by names, as the indices change when the rules have to be compiled again."""

    def __init__(self) -> None:
        self._line: Line | None = None

    def true_of(self, game: AnyGame) -> set[str]:
        game = between_teams(game)

        def job(rules: Rules) -> set[str]:
            if self._line is None or self._line.rules is not rules:
                self._line = Line(rules)
            facts = rules.facts()
            words = Ints.array(facts.words)
            self._line.start(game)
            self._line.context.call(facts.function, self._line.state(0), words.address)
            octets = np.array(words.read(facts.words), "<i8").view(np.uint8)
            indices = np.flatnonzero(np.unpackbits(octets, bitorder="little"))
            return set(map(facts.name, indices.tolist())) - {UNUSED}

        return prepare.run(game, job)
