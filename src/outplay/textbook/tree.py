"""What the textbook searches see: nodes, and scores that can be compared."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable


class Node(Protocol):
    @property
    def maximising(self) -> bool:
        """Whether MAX moves here. Sides need not alternate."""

    @property
    def branches(self) -> int:
        """How many children there are; 0 at a leaf."""

    @property
    def whole_values(self) -> bool:
        """Whether all the tree's finite values are integers."""

    def child(self, index: int) -> "Node": ...

    def value(self) -> Any:
        """A leaf's worth to MAX: anything ordered."""


@runtime_checkable
class DiceNode(Protocol):
    """A `Node` that has these too may be a chance node."""

    rolls: bool

    def average(self, values: Sequence[Any]) -> Any:
        """Its worth to MAX, given each child's."""


@runtime_checkable
class PlayerNode(Protocol):
    """A `Node` whose leaves hold a payoff for each player."""

    player: int


class Score(NamedTuple):
    """A leaf's value, an end of the open window, or the point right beside a value."""

    end: int  # -1 and 1 lie outside every value, infinite ones included
    value: Any = None
    nudge: int = 0

    def nudged(self, direction: int) -> "Score":
        return self if self.end else Score(0, self.value, self.nudge + direction)

    def next(self, direction: int, whole: bool) -> "Score":
        """The other end of a null window: one further, or the next possible value."""
        if whole and not self.end and abs(self.value) != math.inf:
            return Score(0, int(self.value) + direction, self.nudge)
        return self.nudged(direction)


LOWEST = Score(-1)
HIGHEST = Score(1)


class ListNode:
    """A tree written as nested lists of numbers, in which the sides alternate."""

    def __init__(self, tree: Any, maximising: bool = True, whole_values: bool | None = None):
        self._tree = tree
        self.maximising = maximising
        self.branches = len(tree) if isinstance(tree, Sequence) else 0
        self.whole_values = _is_whole(tree) if whole_values is None else whole_values

    def child(self, index: int) -> "ListNode":
        return ListNode(self._tree[index], not self.maximising, self.whole_values)

    def value(self) -> Any:
        return self._tree


def _is_whole(tree: Any) -> bool:
    if isinstance(tree, Sequence):
        return all(_is_whole(child) for child in tree)
    return bool(abs(tree) == math.inf or tree == int(tree))
