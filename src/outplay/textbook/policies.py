"""Playout policies as the papers give them: random, MAST and PAST."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeAlias


class State(Protocol):
    """A position that never changes. Its moves are numbered from 0."""

    turn: int
    """A player, `CHANCE` or `OVER`."""

    @property
    def branches(self) -> int: ...

    @property
    def odds(self) -> Sequence[float]: ...

    def after(self, index: int) -> "State": ...

    def move_name(self, index: int) -> str: ...

    def rewards(self) -> Sequence[float]:
        """Each player's, from 0 to 1."""

    def predicates(self) -> frozenset[str]: ...


Line: TypeAlias = list[tuple[State, int]]


class Tally(NamedTuple):
    wins: float = 0.0
    samples: float = 0

    @property
    def rate(self) -> float:
        """What hasn't been seen counts as the best, so that it gets tried."""
        return self.wins / self.samples if self.samples else 1.0


class Evidence(NamedTuple):
    """A move's own record, or a predicate that it turns true or false."""

    name: str
    tally: Tally
    adds: float
    """To the move's value."""
    becomes: bool | None = None


@dataclass(frozen=True)
class Choice:
    state: State
    indexes: Sequence[int]
    evidence: list[list[Evidence]]
    values: list[float]
    odds: list[float]
    chosen: int
    mean: float | None = None
    """In PAST, the rate that predicates are measured from."""


@dataclass
class Policy:
    """This one has no opinion. The others draw by Gibbs, or without a temperature ε-greedily."""

    temperature: float | None = None
    epsilon: float = 0.0
    tallies: dict[tuple[int, str], Tally] = field(default_factory=dict)
    """By player, and move or predicate."""
    updated: dict[tuple[int, str], Tally] = field(default_factory=dict)
    """Those that the last round changed, as they were before it."""

    def choose(self, state: State, indexes: Sequence[int], dice: random.Random) -> Choice | None:
        if len(indexes) < 2 or type(self) is Policy:
            return None
        evidence = [self.evidence(state, index) for index in indexes]
        values = [math.fsum(each.adds for each in own) for own in evidence]
        odds = self._odds(values)
        (chosen,) = dice.choices(indexes, odds)
        return Choice(state, indexes, evidence, values, odds, chosen, self.mean(state.turn))

    def evidence(self, state: State, index: int) -> list[Evidence]:
        return []

    def mean(self, player: int) -> float | None:
        return None

    def learn(self, line: Line, end: State, rewards: Sequence[float]) -> None:
        """From one whole game: the moves in the tree, and those of the playout."""

    def _odds(self, values: list[float]) -> list[float]:
        top = max(values)
        if self.temperature is not None:
            weights = [math.exp((value - top) / self.temperature) for value in values]
            total = sum(weights)
            return [weight / total for weight in weights]
        best = [math.isclose(value, top, abs_tol=1e-12) for value in values]
        greedy = (1 - self.epsilon) / sum(best)
        return [self.epsilon / len(values) + greedy * is_best for is_best in best]

    def _credit(self, counts: Counter[tuple[int, str]], rewards: Sequence[float]) -> None:
        self.updated = {key: self.tallies.get(key, Tally()) for key in counts}
        for key, (wins, samples) in self.updated.items():
            self.tallies[key] = Tally(wins + counts[key] * rewards[key[0]], samples + counts[key])


class Mast(Policy):
    """A move is worth the mover's mean reward in the games that had it, at any point."""

    def evidence(self, state: State, index: int) -> list[Evidence]:
        name = state.move_name(index)
        tally = self.tallies.get((state.turn, name), Tally())
        return [Evidence(name, tally, tally.rate)]

    def learn(self, line: Line, end: State, rewards: Sequence[float]) -> None:
        moves = [(state.turn, state.move_name(index)) for state, index in line if state.turn >= 0]
        self._credit(Counter(moves), rewards)


@dataclass
class Past(Policy):
    """A move is worth what the predicates that it makes true are, less those it makes false.

    Rates count from the player's mean, so that making many predicates true isn't good as such.
    """

    overall: dict[int, Tally] = field(default_factory=dict)
    """For each player, over all transits."""

    def evidence(self, state: State, index: int) -> list[Evidence]:
        here, ahead, found = state.predicates(), state.after(index).predicates(), []
        for name in sorted(here ^ ahead):
            tally = self.tallies.get((state.turn, name), Tally())
            worth = tally.rate - self.mean(state.turn)
            found.append(Evidence(name, tally, worth if name in ahead else -worth, name in ahead))
        return found

    def mean(self, player: int) -> float:
        return self.overall.get(player, Tally()).rate

    def learn(self, line: Line, end: State, rewards: Sequence[float]) -> None:
        states, players = [*(state for state, _ in line), end], range(len(rewards))
        held = [name for state in states for name in sorted(state.predicates())]
        self._credit(Counter((player, name) for name in held for player in players), rewards)
        for player in players:
            wins, transits = self.overall.get(player, Tally())
            self.overall[player] = Tally(
                wins + len(states) * rewards[player], transits + len(states)
            )
