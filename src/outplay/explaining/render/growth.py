"""What is on show at each step of a Monte Carlo search, whose tree grows."""

from collections import defaultdict

from outplay.drawing.text import width
from outplay.explaining.model import NarratedSearch, Step
from outplay.explaining.monte_carlo.figures import record, ucb_text
from outplay.explaining.monte_carlo.model import Backup, Round
from outplay.explaining.render.layout import Layout, Reach, Shown, is_inner
from outplay.explaining.render.shapes import Mark, boxed
from outplay.explaining.render.spans import Span, Stage
from outplay.explaining.wording import short

_UCB_REACH = 22
_PLAYOUT_ROOM = 34  # below the lowest row of a game


class GrowthLayout(Layout):
    """Above each node stand the rewards and visits of the move to it."""

    def __init__(self, explanation: NarratedSearch, shown: Shown) -> None:
        self._below = _PLAYOUT_ROOM if explanation.game else 14
        super().__init__(explanation, shown)

    def show(self, shown: Shown) -> None:
        super().show(shown)
        self.height += self._below

    def record(self, backup: Backup) -> Mark:
        look, text = self._record(backup)
        at = backup.node
        return boxed(f"record-{look}", self.x[at], self.y(at) - 31, width(text, 13) + 12, text)

    def _record(self, backup: Backup) -> tuple[str, str]:
        parent = self.nodes[backup.node].parent
        if parent is None or (mover := self.nodes[parent].player) is None:
            return "chance", f"{'N' if parent is None else 'n'} = {backup.visits:,}"
        return self.look(self.nodes[parent]), record(backup.totals[mover], backup.visits)

    def _slot(self, inner: bool) -> int:
        return 24

    def _label_reaches(self, explanation: NarratedSearch) -> dict[int, Reach]:
        reach: dict[int, int] = defaultdict(int)
        for found in explanation.rounds:
            for backup in found.backup:
                own = width(self._record(backup)[1], 13) // 2 + 6
                reach[backup.node] = max(reach[backup.node], own, _UCB_REACH)
        return {at: (half, half) for at, half in reach.items()}


def growth(explanation: NarratedSearch, layout: GrowthLayout) -> list[Span]:
    return _Growth(explanation, layout).until(len(explanation.steps))


class _Growth(Stage):
    layout: GrowthLayout

    def __init__(self, explanation: NarratedSearch, layout: GrowthLayout) -> None:
        super().__init__(layout)
        self.explanation = explanation
        self.passing: list[tuple[int, str]] = []
        """The parts that last until the end of the round."""
        self.spans = [Span(0, len(explanation.steps), mark) for mark in layout.rows()]
        for at in () if explanation.game else layout.shown:
            self.appear(at, "waiting")
        self.appear(0, "seen")
        self.put(0, "record", layout.record(Backup(0, 0, ())))
        for self.now, step in enumerate(explanation.steps):
            self.follow(step, explanation.rounds[(step.round or 0) - 1])

    def appear(self, at: int, state: str) -> None:
        if at not in self.layout.shown:
            return
        self.put(at, "body", self.layout.body(at, state))
        if at:
            self.put(at, "edge", self.layout.edge(f"edge-{state}", at))
        for place, mark in enumerate(self.layout.labels(at)):
            self.put(at, f"label {place}", mark)

    def for_the_round(self, at: int, part: str, mark: Mark) -> None:
        self.put(at, part, mark)
        self.passing.append((at, part))

    def trace_edge(self, at: int, shape: str) -> None:
        if at in self.layout.shown:
            self.for_the_round(at, "route", self.layout.edge(shape, at))

    def follow(self, step: Step, found: Round) -> None:
        at, shown = step.node, self.layout.shown
        if step.kind in ("select", "done") and at == 0:
            while self.passing:
                self.put(*self.passing.pop(), None)
        match step.kind:
            case "select":
                self.select(step, found)
            case "expand":
                self.appear(at, "seen")
                self.trace_edge(at, "edge-open")
            case "playout":
                self.play_out(at, found)
            case "backup":
                for backup in (each for each in found.backup if each.node in shown):
                    self.put(backup.node, "record", self.layout.record(backup))
            case "done":
                for below in (each for each in self.explanation.line[1:] if each in shown):
                    self.flash(self.layout.edge("best", below))
                return
        if at in shown:
            self.ring("current", at)

    def select(self, step: Step, found: Round) -> None:
        layout = self.layout
        (selection,) = [each for each in found.selection if each.node == step.node]
        if selection.chosen != found.expanded:
            self.trace_edge(selection.chosen, "edge-open")
        for arm in selection.children:
            if arm.visits and arm.node is not None and arm.node in layout.shown:
                node, text = self.nodes[arm.node], ucb_text(arm.ucb)
                y = layout.y(node.id) + (28 if is_inner(node) or node.label else 44)
                self.flash(boxed("ucb", layout.x[node.id], y, width(text, 12) + 8, text))

    def play_out(self, tip: int, found: Round) -> None:
        layout = self.layout
        for at in found.playout_nodes:
            self.trace_edge(at, "edge-playout")
        end = (tip, *found.playout_nodes)[-1]
        if end not in layout.shown:
            return
        x, y = layout.x[end], layout.y(end) + (29 if self.explanation.game else 45)
        if self.explanation.game and found.playout:
            self.for_the_round(end, "playout", Mark("playout", x, y - 7))
            y += 34
        sides = sorted(zip(layout.sides, found.rewards, strict=True), key=lambda p: p[0] == "MIN")
        text = ", ".join(short(reward) for _, reward in sides)
        self.for_the_round(end, "reward", boxed("reward", x, y, width(text, 12) + 12, text))
