"""A set of statistics for each thread, and the verdict of them all."""

import contextlib
import random

from outplay.engine.mcts.forest import Searches
from outplay.engine.mcts.information_sets.search import InformationSetSearch
from outplay.engine.mcts.playout import Playouts
from outplay.engine.mcts.results import Candidate, Verdict, even_reward, scaled
from outplay.engine.mcts.settings import Settings
from outplay.game import CHANCE, AnyGame
from outplay.introspect.digests import UnreadableState, freeze
from outplay.native.kernel import Kernel
from outplay.rules.table import Rules

_NOISE = 0.04  # of the likeliest move's odds; regret matching leaves a trace on every move

_KERNEL = Kernel(
    "information-set search",
    InformationSetSearch.open_root,
    InformationSetSearch.run,
    Playouts.choose,
)


class InformationSetForest(Searches[InformationSetSearch]):
    def __init__(self, rules: Rules, settings: Settings, threads: int) -> None:
        super().__init__(rules, settings, threads, InformationSetSearch, _KERNEL)
        self._root: bytes | None = None
        self._has_moved_on = True
        self._opened = 0

    def start(self, game: AnyGame) -> None:
        super().start(game)
        previous, self._root = self._root, None
        with contextlib.suppress(UnreadableState):
            self._root = freeze(game)
        self._has_moved_on = self._root is None or self._root != previous

    def open(self, turn: int) -> None:
        self.turn, self._opened = turn, self._opened + 1
        entry = _KERNEL[InformationSetSearch.open_root]
        for search in self.searches:
            search.walk.start(turn)
            search.walk.line.context.call(
                entry, search.address, self._has_moved_on, self.settings.reuse
            )
        self.reused = sum(candidate.visits for candidate in self._candidates())
        self.is_open = True

    @property
    def root_moves(self) -> int:
        return int(self.searches[0].root_count)

    @property
    def used_bytes(self) -> int:
        return sum(search.statistics.used_bytes for search in self.searches)

    def judge(self) -> Verdict:
        """Nothing is ever proven."""
        walk, candidates = self.searches[0].walk, self._candidates()
        best = max(candidates, key=lambda candidate: (candidate.visits, candidate.reward))
        reward, is_known = best.reward, bool(best.visits)
        if self.turn == CHANCE and self.playouts:
            reward = sum(search.first_players_total for search in self.searches) / self.playouts
        elif self.searches[0].root_mixes:
            best = self._draw(candidates)
            reward = sum((c.odds or 0) * c.reward for c in candidates)
        even = even_reward(walk.players, walk.by_points)
        value = scaled(self.searches, reward) if is_known else even
        return Verdict(best, candidates, value, "reward")

    def _draw(self, candidates: list[Candidate]) -> Candidate:
        """By the average strategy, whose weights become odds."""
        weights = [candidate.odds or 0.0 for candidate in candidates]
        least = _NOISE * max(weights)
        weights = [weight * (weight > least) if least else 1.0 for weight in weights]
        for candidate, weight in zip(candidates, weights, strict=True):
            candidate.odds = weight / sum(weights)
        # The sums differ from one position to the next, so one seed doesn't always draw alike.
        sums = [candidate.total for candidate in candidates]
        chooser = random.Random(f"{self.settings.seed} {self._opened} {self.playouts} {sums}")
        return chooser.choices(candidates, weights)[0]

    def _candidates(self) -> list[Candidate]:
        found: dict[int, Candidate] = {}
        for search in self.searches:
            count = search.root_count
            numbers = search.root_records.read(count)
            for move, number in dict(
                zip(search.root_moves.read(count), numbers, strict=True)
            ).items():
                record = search.statistics.record(number)
                candidate = found.get(move) or found.setdefault(move, Candidate(move, None))
                candidate.visits += record.visits
                candidate.total += record.visits * record.plain_mean
                if search.root_mixes:
                    candidate.odds = (candidate.odds or 0) + record.weight
        return sorted(found.values(), key=lambda candidate: -candidate.visits)
