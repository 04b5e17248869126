"""From games between equal players to seats' results, lengths, branching and openings."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from outplay.arena.playing.plan import Plan
from outplay.arena.playing.referee import PlayedGame
from outplay.studying import records
from outplay.studying.move_scores import FEWEST_TO_COMPARE, MoveScores
from outplay.studying.results import Branching, Fairness, Opening, Seat, Spread
from outplay.support.statistics import Sample

FAIR_WITHIN = 0.05
"""A game is called fair if no seat's score can be farther than this from an even share."""


class Results:
    """The samples that one set of rules gave. Verdicts allow for how many `variants` get one."""

    def __init__(self, games: Sequence[PlayedGame], variants: int = 1) -> None:
        self.games, self.scores = games, records.scores(games)
        count = len(games[0].seating)
        self.alone = count == 1
        self.by_seat = [
            Sample.of(column, shares=not self.alone) for column in zip(*self.scores, strict=True)
        ]
        self._estimates = [sample.estimate(self.free_seats * variants) for sample in self.by_seat]
        self.draws = Sample.of(map(_is_draw, games), shares=True)
        self.lengths = Sample.of((len(played.moves) for played in games), shares=False)
        self.cut_off = sum(played.payoffs is None for played in games)

    @property
    def free_seats(self) -> int:
        """With two seats, one's score says all about the other's."""
        return 1 if len(self.by_seat) == 2 else len(self.by_seat)

    def seats(self) -> list[Seat]:
        seats = []
        for seat, score in enumerate(self._estimates):
            won = [_is_win(played, seat) for played in self.games]
            rate = Sample.of(won, shares=True).estimate()
            payoffs = [played.payoffs[seat] for played in self.games if played.payoffs]
            paid = spread(payoffs) if payoffs else None
            seats.append(Seat(sum(won), rate.value, rate.interval, score, paid))
        return seats

    def fairness(self) -> Fairness:
        if self.alone:
            return "one player"
        even, scores = 1 / len(self.by_seat), self._estimates
        if any(score.side_of(even) for score in scores):
            return "edge"
        if 2 * self.cut_off > len(self.games):
            return "unfinished"
        close = all(score.farthest_from(even) <= FAIR_WITHIN for score in scores)
        return "fair" if close else "no edge found"

    def choices(self, plan: Plan, by_name: MoveScores) -> tuple[list[Branching], list[Opening]]:
        """Each game is added to `by_name` too."""
        widths: dict[int, Counter[int]] = defaultdict(Counter)
        opened: dict[records.FirstChoice, dict[str, list[float]]] = {}
        for played, scores in zip(self.games, self.scores, strict=True):
            by_name.add(made := records.choices(plan, played), scores)
            for choice in made:
                widths[choice.ply][len(choice.offered)] += 1
            if first := records.first_choice(made, played):
                # Each deal offers other moves, so those of all the deals are taken together.
                moves = opened.setdefault(replace(first, offered=()) if plan.maker else first, {})
                for name in first.offered:
                    moves.setdefault(name, [])
                moves[played.moves[len(first.after)]].append(scores[first.player])
        branching = [
            Branching(
                ply + 1, seen.total(), float(np.mean([*seen.elements()])), min(seen), max(seen)
            )
            for ply, seen in sorted(widths.items())
        ]
        return branching, openings(opened, shares=not self.alone)


def openings(
    opened: dict[records.FirstChoice, dict[str, list[float]]], *, shares: bool
) -> list[Opening]:
    """A move is compared only with the others after the same dice. The most played come first."""
    rows = []
    for first, moves in opened.items():
        for name, own in moves.items():
            rest = [score for other, scores in moves.items() if other != name for score in scores]
            comparable = min(len(own), len(rest)) >= FEWEST_TO_COMPARE
            others = Sample.of(rest, shares=shares) if comparable else None
            rows.append((first, name, Sample.of(own, shares=shares), others))
    compared = sum(others is not None for *_, others in rows)
    found = [
        Opening(
            after=list(first.after),
            player=first.player,
            move=name,
            games=int(own.count),
            score=own.estimate() if own.count else None,
            stands_out=own.minus(others, compared).side_of(0) if others else 0,
        )
        for first, name, own, others in rows
    ]
    return sorted(found, key=lambda opening: (-opening.games, opening.after, opening.move))


def spread(values: Sequence[float]) -> Spread:
    lower, median, upper = map(float, np.quantile(values, [0.25, 0.5, 0.75]))
    sample = Sample.of(values, shares=False)
    return Spread(
        mean=sample.mean,
        deviation=(sample.squares / sample.count) ** 0.5,
        lowest=min(values),
        quartiles=(lower, median, upper),
        highest=max(values),
        counts=sorted(Counter(values).items()),
    )


def _is_win(played: PlayedGame, seat: int) -> bool:
    if not played.payoffs:
        return False
    others = played.payoffs[:seat] + played.payoffs[seat + 1 :]
    return played.payoffs[seat] > max(others, default=0)


def _is_draw(played: PlayedGame) -> bool:
    if played.payoffs and len(played.payoffs) == 1:
        return played.payoffs[0] == 0
    return not any(_is_win(played, seat) for seat in range(len(played.seating)))
