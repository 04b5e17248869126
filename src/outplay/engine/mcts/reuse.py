"""Finding the new position in the tree that the last search left."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator

from outplay.engine.line import Line
from outplay.engine.mcts.search import Search
from outplay.engine.mcts.tree import Node, Tree, child_of, edges_of, exists, node_at
from outplay.game import AnyGame
from outplay.introspect.copying import copy_game
from outplay.introspect.digests import UnreadableState, freeze
from outplay.native.kernel import Kernel
from outplay.native.language import Ints, Struct, native
from outplay.rules.context import Fault
from outplay.rules.sampling import copy_move
from outplay.rules.table import OVER

_FURTHEST = 12  # plies
_MOST_MATCHES = 8
_LOST = -1
_STEPS, _BRIDGED_STEPS = 20_000, 60
_GUIDED_STEPS = 1_000  # such a tree is narrow and deep, and often lacks the reply


class Finder(Struct):
    """Looks, nearest first, for nodes whose position has the wanted key."""

    _wanted: int
    _length: int
    _path: Ints
    _skip: int
    _steps_left: int
    _expected: int
    _only_expected: bool
    _line: Line
    _tree: Tree

    def __init__(self, search: Search, kernel: Kernel) -> None:
        super().__init__(_path=Ints.array(_FURTHEST), _line=search.walk.line, _tree=search.tree)
        self._search, self._kernel = search, kernel

    def path_to(self, old: AnyGame, new: AnyGame, expected: int) -> list[int] | None:
        """The moves from `old`, the tree's root, to `new`. They probably start with `expected`."""
        line = self._line
        self._call(Finder.take_key)
        line.start(old)
        try:
            paths = self._paths(expected)
            wanted = freeze(new)
            # Equal keys aren't enough: a game's key may fold symmetries, or drop counters.
            return next((path for path in paths if self._frozen(old, path) == wanted), None)
        except (UnreadableState, Fault):  # the search will meet a fault again, from its own root
            return None
        finally:
            line.start(new)

    def move_on(self, path: list[int] | None) -> None:
        """Cut the tree and the plan down to what lies beyond `path`."""
        search = self._search
        plan = search.plan.read(search.plan_length)
        if path is None or plan[: len(path)] != path or plan == path:
            search.plan_length, search.plan_payoff = 0, -math.inf
        else:
            search.plan_length -= len(path)
            for ply, move in enumerate(plan[len(path) :]):
                search.plan[ply] = move
        self._length = _LOST if path is None else len(path)
        for ply, move in enumerate(path or ()):
            self._path[ply] = move
        self._call(Finder.follow)

    def _call(self, method: Callable[["Finder"], object]) -> int:
        return self._line.context.call(self._kernel[method], self.address)

    def _paths(self, expected: int) -> Iterable[list[int]]:
        """In the order in which to try them."""
        at_once = [[expected]] * self._line.alone
        after_replies = self._matches(expected, only_expected=True)
        others = self._matches(expected, only_expected=False)
        # A proof or a plan may pass through its own root again, and must go on from there: to
        # start it afresh each time would never end the game.
        if self._tree.root.proven:
            return itertools.chain(at_once, after_replies, [[]], others)
        if self._search.plan_length:
            return itertools.chain(at_once, [[]], after_replies, others)
        return itertools.chain([[]], at_once, after_replies, others)

    def _matches(self, expected: int, only_expected: bool) -> Iterator[list[int]]:
        self._expected, self._only_expected = expected, only_expected
        steps = _GUIDED_STEPS if self._search.playing.estimated else _STEPS
        self._steps_left = steps if self._line.rules.compiled else _BRIDGED_STEPS
        for skip in range(_MOST_MATCHES):
            self._skip = skip
            if not self._call(Finder.find):
                break
            yield self._path.read(self._length)

    def _frozen(self, start: AnyGame, path: list[int]) -> bytes:
        reached = copy_game(start)
        for code in path:
            reached.play(copy_move(self._line.rules.move_value(code)))
        return freeze(reached)

    @native
    def take_key(self) -> None:
        self._wanted = self._line.key(0)

    @native
    def find(self) -> int:
        for length in range(1, _FURTHEST + 1):
            self._length = length
            if self._find_below(self._tree.root, 0):
                return 1
        return 0

    @native
    def _find_below(self, node: Node, ply: int) -> bool:
        line = self._line
        if ply == self._length:
            self._skip -= 1 if line.key(ply) == self._wanted else 0
            return self._skip < 0
        root = self._tree.root
        if self._only_expected and root.proven and ply > 0 and node.turn == root.turn:
            return False  # a second move by the same player might leave the proof
        for index in range(node.count):
            edge = edges_of(node).at(index)
            allowed = ply > 0 or not self._only_expected or edge.move == self._expected
            if allowed and self._steps_left and exists(edge.child) and edge.child.turn != OVER:
                self._steps_left -= 1
                self._path[ply] = edge.move
                line.advance_with_dice(ply, edge.move)
                if self._find_below(edge.child, ply + 1):
                    return True
        return False

    @native
    def follow(self) -> None:
        """Cut the tree down to what lies beyond `path`."""
        node = node_at(0) if self._length == _LOST else self._tree.root
        for ply in range(self._length):
            node = child_of(node, self._path[ply])
        if exists(node):
            self._tree.keep_only(node)
        else:
            self._tree.clear()


ENTRIES = Finder.take_key, Finder.find, Finder.follow
