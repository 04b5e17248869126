"""A search for each thread, kept from move to move.

They share nothing while they run, so threads never wait for each other and a search with a fixed
number of playouts is reproducible. Their roots' statistics are added up at the end.
"""

import threading
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, Generic, TypeVar

from outplay.engine.line import NO_LIMIT
from outplay.engine.mcts import defence, reuse
from outplay.engine.mcts.playout import Playouts
from outplay.engine.mcts.results import Candidate, Verdict, judge
from outplay.engine.mcts.search import Search
from outplay.engine.mcts.settings import Settings
from outplay.engine.mcts.tree import Tree
from outplay.engine.threads import ThreadPool
from outplay.game import CHANCE, AnyGame
from outplay.introspect.copying import copy_game
from outplay.native.kernel import Kernel
from outplay.rules.table import Rules
from outplay.support.seeds import mix_seed

_LEAST_BYTES = 1 << 19  # room for any root
_NEARLY_LOST = 0.25

_KERNEL = Kernel(
    "Monte Carlo search",
    Search.open_root,
    Search.take_win_at_root,
    Search.run,
    Playouts.choose,
    Search.best_line,
    Tree.thin,
    defence.plies_to_lose,
    *reuse.ENTRIES,
)

OneSearch = TypeVar("OneSearch", bound=Any)


class Searches(ABC, Generic[OneSearch]):
    def __init__(
        self, rules: Rules, settings: Settings, threads: int, kind: type[OneSearch], kernel: Kernel
    ) -> None:
        kernel.load()
        self.pool, self.settings = ThreadPool(rules, threads), settings
        self.is_open = False
        """Whether every search has a root for the present position."""
        self.turn = self.reused = 0
        share = max(settings.memory // len(self.pool.lines), _LEAST_BYTES)
        self.searches = [
            kind(line, settings, share, mix_seed(settings.seed, index))
            for index, line in enumerate(self.pool.lines)
        ]
        self._run = kernel[kind.run]
        for search in self.searches:
            if search.policy.learns:
                search.walk.line.guide(kernel[Playouts.choose], search.playing, search.walk.moves)

    def start(self, game: AnyGame) -> None:
        self.pool.start(game)
        self.is_open = False
        for search in self.searches:
            search.playouts = search.playing.cut_off = search.deepest = 0
            search.first_players_total = 0.0

    @abstractmethod
    def open(self, turn: int) -> None:
        """Keep what is known about the position, and give each search a root."""

    @property
    @abstractmethod
    def root_moves(self) -> int: ...

    @property
    @abstractmethod
    def used_bytes(self) -> int: ...

    @abstractmethod
    def judge(self) -> Verdict: ...

    def judge_at_last(self) -> Verdict:
        """Once the search is over."""
        return self.judge()

    def conclude(self, verdict: Verdict, with_line: bool) -> list[int]:
        """Once the search is over: the line that it expects."""
        return [verdict.best.move]

    @property
    def playouts(self) -> int:
        return sum(search.playouts for search in self.searches)

    def grow(self, playouts: int | None, nodes: int | None) -> None:
        count = len(self.searches)
        for index, search in enumerate(self.searches):
            search.most_playouts = NO_LIMIT if playouts is None else (playouts + index) // count
            search.most_nodes = NO_LIMIT if nodes is None else (nodes + index) // count
        self.pool.race(self._run, self.searches)


class Forest(Searches[Search]):
    """UCT's trees."""

    def __init__(self, rules: Rules, settings: Settings, threads: int) -> None:
        super().__init__(rules, settings, threads, Search, _KERNEL)
        self._chosen: tuple[int, Search] | None = None
        """The move that the last search found best, and the search that knows most about it."""
        self._finders = [reuse.Finder(search, _KERNEL) for search in self.searches]
        self._moving = threading.Lock()
        """Held while nodes move in the midst of a search."""
        self._game: AnyGame = None
        self._previous: AnyGame = None

    def start(self, game: AnyGame) -> None:
        super().start(game)
        self._previous = self._game if self.settings.reuse else None
        self._game = copy_game(game)

    def open(self, turn: int) -> None:
        path, chosen, self._chosen, self.turn = None, self._chosen, None, turn
        if self._previous is not None and chosen is not None:
            expected, guide = chosen
            finder = self._finders[self.searches.index(guide)]
            path = finder.path_to(self._previous, self._game, expected)
        for search, finder in zip(self.searches, self._finders, strict=True):
            finder.move_on(path)
            search.walk.start(turn)
            search.walk.line.context.call(_KERNEL[Search.open_root], search.address, path != [])
        self.is_open = True  # with slow rules time may run out below, and a legal move is due
        try:
            for search in self.searches:
                search.walk.line.context.call(_KERNEL[Search.take_win_at_root], search.address)
        finally:
            self.reused = sum(search.tree.root.visits for search in self.searches)

    @property
    def root_moves(self) -> int:
        return int(self.searches[0].tree.root.count)

    @property
    def used_bytes(self) -> int:
        return sum(search.tree.used_bytes for search in self.searches)

    def grow(self, playouts: int | None, nodes: int | None) -> None:
        """A search by an estimate learns nothing without new nodes, so it makes room for them."""
        super().grow(playouts, nodes)
        while full := [search for search in self.searches if search.is_full]:
            with self._moving:
                for search in full:
                    search.walk.line.context.call(_KERNEL[Tree.thin], search.tree.address)
                    search.is_full = False
            super().grow(playouts, nodes)

    def judge(self) -> Verdict:
        with self._moving:
            return judge(self.searches)

    def judge_at_last(self) -> Verdict:
        verdict, walk = self.judge(), self.searches[0].walk
        is_duel = walk.players == 2 and not walk.by_points and self.turn != CHANCE
        if not is_duel or verdict.kind != "reward" or verdict.value > _NEARLY_LOST:
            return verdict
        if self._plies_to_lose(verdict.best) == defence.NOT_LOST:
            return verdict
        return replace(
            verdict, best=max([verdict.best, *verdict.candidates], key=self._plies_to_lose)
        )

    def _plies_to_lose(self, candidate: Candidate) -> int:
        entry, context = _KERNEL[defence.plies_to_lose], self.pool.lines[0].context
        trees = (search.tree for search in self.searches)
        return min(context.call(entry, tree.address, candidate.move) for tree in trees)

    def conclude(self, verdict: Verdict, with_line: bool) -> list[int]:
        move, search = verdict.best.move, verdict.best.search
        assert search
        self._chosen = move, search
        if not with_line or verdict.plan:
            return verdict.plan if with_line and verdict.plan else [move]
        length = search.walk.line.context.call(_KERNEL[Search.best_line], search.address, move)
        return search.walk.played.read(length)
