"""What a textbook search reports as it goes, and the conventions that it follows."""

import enum
from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from outplay.textbook.table import TranspositionTable
from outplay.textbook.tree import HIGHEST, LOWEST, Node, Score

Path: TypeAlias = tuple[int, ...]
"""The children taken from the root, numbered from 0 at the left."""


class Kind(enum.Enum):
    ENTER = "enter"  # a node is reached with a window
    EVALUATE = "evaluate"  # a leaf's value is read
    UPDATE = "update"  # a child has answered; the score is the node's best so far
    CUT = "cut"  # the remaining children can't matter
    PROBE = "probe"  # Scout is about to ask a child only whether it is better
    RESEARCH = "research"  # it was, and is searched again to learn by how much
    TABLE = "table"  # the table answers for the node, in place of its children
    RETURN = "return"


class Step(NamedTuple):
    kind: Kind
    path: Path
    node: Node
    alpha: Score = LOWEST
    beta: Score = HIGHEST
    score: Score | None = None
    children: tuple[int, ...] = ()
    """The child concerned, or for a cut those skipped."""
    source: Node | None = None
    """In a table hit, the node that was stored."""


class Answer(NamedTuple):
    score: Score
    best: int | None = None
    """The first child searched that has the score."""


Search: TypeAlias = Generator[Step, None, Answer]


@dataclass(frozen=True)
class Conventions:
    """The points on which courses differ."""

    fail_hard: bool = False
    """Answer with the window's end, not with the best value seen outside it."""
    strict: bool = False
    """Equality doesn't cut."""
    right_to_left: bool = False
    table: TranspositionTable | None = None

    def order(self, node: Node) -> tuple[int, ...]:
        order = tuple(range(node.branches))[:: -1 if self.right_to_left else 1]
        if self.table and (first := self.table.best.get(node)) is not None:
            return (first, *(index for index in order if index != first))
        return order

    def cuts(self, alpha: Score, beta: Score) -> bool:
        return alpha > beta if self.strict else alpha >= beta

    def reported(self, best: Answer, alpha: Score, beta: Score) -> Answer:
        if not self.fail_hard:
            return best
        if self.strict:  # the ends themselves count as inside, so "outside" is just past them
            alpha, beta = alpha.nudged(-1), beta.nudged(+1)
        return Answer(max(alpha, min(best.score, beta)), best.best)

    def recall(self, node: Node, path: Path, alpha: Score, beta: Score) -> Step | None:
        """A table hit, if the stored value is exact or a bound outside the window."""
        if not self.table or not (entry := self.table.find(node)):
            return None
        if entry.low == entry.high or self.cuts(entry.low, beta):
            score = entry.low
        elif self.cuts(alpha, entry.high):
            score = entry.high
        else:
            return None
        score = self.reported(Answer(score), alpha, beta).score
        return Step(Kind.TABLE, path, node, alpha, beta, score, self.order(node), entry.node)

    def remember(self, node: Node, best: Answer, alpha: Score, beta: Score) -> None:
        if self.table:
            self.table.store(node, *best, alpha, beta)


def finish(search: Search) -> Answer:
    """Run a search without looking at its steps."""
    while True:
        try:
            next(search)
        except StopIteration as stop:
            answer: Answer = stop.value
            return answer
