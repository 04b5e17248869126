"""What a textbook search reports as it goes, and the conventions that it follows."""

import enum
from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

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

    def order(self, node: Node) -> tuple[int, ...]:
        return tuple(range(node.branches))[:: -1 if self.right_to_left else 1]

    def cuts(self, alpha: Score, beta: Score) -> bool:
        return alpha > beta if self.strict else alpha >= beta

    def reported(self, best: Answer, alpha: Score, beta: Score) -> Answer:
        if not self.fail_hard:
            return best
        if self.strict:  # the ends themselves count as inside, so "outside" is just past them
            alpha, beta = alpha.nudged(-1), beta.nudged(+1)
        return Answer(max(alpha, min(best.score, beta)), best.best)


def finish(search: Search) -> Answer:
    """Run a search without looking at its steps."""
    while True:
        try:
            next(search)
        except StopIteration as stop:
            answer: Answer = stop.value
            return answer
