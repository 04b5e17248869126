"""A transposition table for the textbook searches, and the best moves that deepening reuses."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from outplay.textbook.tree import HIGHEST, LOWEST, Node, Score


class Entry(NamedTuple):
    node: Node
    """Where it was stored."""
    low: Score
    high: Score


@dataclass
class TranspositionTable:
    key: Callable[[Node], Hashable] | None
    """Equal for nodes that have the same value. Without it, only best moves are kept."""
    entries: dict[Hashable, Entry] = field(default_factory=dict)
    best: dict[Node, int] = field(default_factory=dict)

    def find(self, node: Node) -> Entry | None:
        return self.entries.get(self.key(node)) if self.key else None

    def store(self, node: Node, score: Score, best: int | None, alpha: Score, beta: Score) -> None:
        low, high = score if score > alpha else LOWEST, score if score < beta else HIGHEST
        if self.key:
            self.entries[self.key(node)] = Entry(node, low, high)
        # If no child reached the window, the search hasn't learnt which is best.
        if best is not None and (score > alpha if node.maximising else score < beta):
            self.best[node] = best
