"""A tree for each thread, kept from move to move.

The trees share nothing while they grow, so threads never wait for each other and a search with a
fixed number of playouts is reproducible. Their roots' statistics are added up at the end.
"""

from outplay.engine.line import NO_LIMIT
from outplay.engine.mcts import reuse
from outplay.engine.mcts.search import Search
from outplay.engine.mcts.settings import Settings
from outplay.engine.threads import ThreadPool
from outplay.game import AnyGame
from outplay.introspect.copying import copy_game
from outplay.native.kernel import Kernel
from outplay.rules.table import Rules
from outplay.support.seeds import mix_seed

_LEAST_BYTES = 1 << 19  # room for any root

KERNEL = Kernel(
    "Monte Carlo search",
    Search.open_root,
    Search.take_win_at_root,
    Search.run,
    Search.choose,
    Search.best_line,
    *reuse.ENTRIES,
)


class Forest:
    def __init__(self, rules: Rules, settings: Settings, threads: int) -> None:
        KERNEL.load()
        self.pool = ThreadPool(rules, threads)
        self.is_open = False
        """Whether every tree has a root for the present position."""
        self.reused = 0
        self.chosen: tuple[int, Search] | None = None
        """The move that the last search found best, and the search that knows most about it."""
        self._settings = settings
        share = max(settings.memory // len(self.pool.lines), _LEAST_BYTES)
        self.searches = [
            Search(line, settings, share, mix_seed(settings.seed, index))
            for index, line in enumerate(self.pool.lines)
        ]
        for search in self.searches:
            if search.policy.learns:
                search.walk.line.guide(KERNEL[Search.choose], search, search.walk.moves)
        self._finders = [reuse.Finder(search, KERNEL) for search in self.searches]
        self._game: AnyGame = None
        self._previous: AnyGame = None

    def start(self, game: AnyGame) -> None:
        self.pool.start(game)
        self._previous = self._game if self._settings.reuse else None
        self._game, self.is_open = copy_game(game), False
        for search in self.searches:
            search.playouts = search.cut_off = search.deepest = 0
            search.first_players_total = 0.0

    def open(self, turn: int) -> None:
        """Keep what is known about the position, and give each tree a root."""
        path, chosen, self.chosen = None, self.chosen, None
        if self._previous is not None and chosen is not None:
            expected, guide = chosen
            finder = self._finders[self.searches.index(guide)]
            path = finder.path_to(self._previous, self._game, expected)
        for search, finder in zip(self.searches, self._finders, strict=True):
            finder.move_on(path)
            search.walk.start(turn)
            search.walk.line.context.call(KERNEL[Search.open_root], search.address, path != [])
        self.is_open = True  # with slow rules time may run out below, and a legal move is due
        try:
            for search in self.searches:
                search.walk.line.context.call(KERNEL[Search.take_win_at_root], search.address)
        finally:
            self.reused = sum(search.tree.root.visits for search in self.searches)

    @property
    def playouts(self) -> int:
        return sum(search.playouts for search in self.searches)

    def grow(self, playouts: int | None, nodes: int | None) -> None:
        count = len(self.searches)
        for index, search in enumerate(self.searches):
            search.most_playouts = NO_LIMIT if playouts is None else (playouts + index) // count
            search.most_nodes = NO_LIMIT if nodes is None else (nodes + index) // count
        self.pool.race(KERNEL[Search.run], self.searches)
