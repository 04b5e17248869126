"""Marks that come and go, each with the steps between which it stands."""

from typing import NamedTuple

from outplay.explaining.render.layout import Layout, is_inner
from outplay.explaining.render.shapes import Mark, boxed


class Span(NamedTuple):
    start: int
    stop: int
    mark: Mark


class Stage:
    """Follows the steps in order. `now` is the index of the present one."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.nodes, self.now = layout, layout.nodes, 0
        self.standing: dict[tuple[int, str], tuple[int, Mark]] = {}
        self.spans: list[Span] = []

    def put(self, at: int, part: str, mark: Mark | None) -> None:
        """Replace one part of a node's picture from now on."""
        if old := self.standing.get((at, part)):
            if old[1] == mark:
                return
            del self.standing[at, part]
            if old[0] < self.now:
                self.spans.append(Span(old[0], self.now, old[1]))
        if mark:
            self.standing[at, part] = (self.now, mark)

    def flash(self, mark: Mark) -> None:
        self.spans.append(Span(self.now, self.now + 1, mark))

    def ring(self, shape: str, at: int) -> None:
        wide = 48 if is_inner(self.nodes[at]) else self.layout.leaf_width(at) + 12
        self.flash(boxed(shape, self.layout.x[at], self.layout.y(at), wide))

    def until(self, end: int) -> list[Span]:
        return self.spans + [Span(start, end, mark) for start, mark in self.standing.values()]
