"""The textbook searches' steps, with what each one proves and the reason for it."""

# ruff: noqa: RUF001 (the Greek letters are meant)

from dataclasses import dataclass
from typing import Any, NamedTuple

from outplay.errors import OptionError
from outplay.explaining.limits import MAX_STEPS
from outplay.explaining.model import Relation, Step, StepKind
from outplay.explaining.vertices import Roll, Vertex
from outplay.explaining.wording import counted, number_of, score_text, weighted_sum
from outplay.textbook import steps as textbook
from outplay.textbook.steps import Answer, Conventions, Kind, Search
from outplay.textbook.tree import HIGHEST, LOWEST, Score

_AMOUNTS = {"≥": "at least ", "≤": "at most ", "=": "", None: ""}


class Range(NamedTuple):
    """Where a node's true value lies, going by the leaves read so far."""

    low: Score = LOWEST
    high: Score = HIGHEST

    def within(self, other: "Range") -> "Range":
        return Range(max(self.low, other.low), min(self.high, other.high))

    def relation(self, score: Score) -> Relation | None:
        if self.low >= score:
            return "=" if self.high <= score else "≥"
        return "≤" if self.high <= score else None


class _Bound(NamedTuple):
    """One end of a window, and the node that set it."""

    score: Score
    owner: Vertex | None = None
    is_test: bool = False


class _Asked(NamedTuple):
    """How a node is searched."""

    alpha: _Bound = _Bound(LOWEST)
    beta: _Bound = _Bound(HIGHEST)
    null_window: bool = False
    research: bool = False


@dataclass(slots=True)
class _Visit:
    vertex: Vertex
    asked: _Asked
    """Its window narrows as the children answer."""
    next_child: _Asked
    seen: Range | None = None
    """The range of the best child so far."""
    answered: int = 0
    best: Vertex | None = None
    score: Score | None = None


class Narrator:
    def __init__(self, how: Conventions, windows: bool) -> None:
        self.how, self.windows = how, windows
        self.steps: list[Step] = []
        self.evaluated: list[int] = []
        self.early_estimates = 0
        self.round: int | None = None
        self.known: dict[Vertex, Range] = {}
        """In this round, in the order in which the nodes first answered."""
        self.results: dict[Vertex, Score] = {}
        self._stack: list[_Visit] = []
        self._clamped: set[Vertex] = set()  # whose last answer fail-hard had moved
        self._tellers = {
            Kind.ENTER: self._enter,
            Kind.EVALUATE: self._evaluate,
            Kind.UPDATE: self._update,
            Kind.CUT: self._cut,
            Kind.PROBE: self._probe,
            Kind.RESEARCH: self._research,
            Kind.TABLE: self._table,
            Kind.RETURN: self._return,
        }

    def begin_round(self, depth: int) -> None:
        self.round = depth
        self.known, self.results = {}, {}
        again = ", trying first the moves that were best before" if depth > 1 else ""
        self.steps.append(Step("round", 0, f"Search to depth {depth}{again}.", round=depth))

    def follow(self, search: Search) -> Answer:
        while len(self.steps) <= MAX_STEPS:
            try:
                step = next(search)
            except StopIteration as stop:
                answer: Answer = stop.value
                return answer
            self._tellers[step.kind](step)
        raise OptionError(f"the search takes more than the limit of {MAX_STEPS:,} steps")

    def relation(self, vertex: Vertex) -> Relation | None:
        return self.known[vertex].relation(self.results[vertex])

    def _say(self, kind: StepKind, step: textbook.Step, reason: str, **more: Any) -> None:
        visit = self._stack[-1]
        if self.windows and not isinstance(visit.vertex, Roll):
            more |= {"alpha": score_text(step.alpha), "beta": score_text(step.beta)}
        if "relation" in more and step.score:
            more |= {"text": score_text(step.score), "number": number_of(step.score.value)}
        more["null_window"] = visit.asked.null_window or kind == "probe"
        more["research"] = visit.asked.research or kind == "research"
        self.steps.append(Step(kind, visit.vertex.id, reason, round=self.round, **more))

    def _enter(self, step: textbook.Step) -> None:
        vertex = step.node
        assert isinstance(vertex, Vertex)
        asked = self._stack[-1].next_child if self._stack else _Asked()
        rolls = isinstance(vertex, Roll)
        below = asked._replace(alpha=_Bound(LOWEST), beta=_Bound(HIGHEST)) if rolls else asked
        self._stack.append(_Visit(vertex, asked, below))
        if not vertex.branches:
            return
        if rolls:
            reason = f"Chance decides at {vertex.called}, so every outcome is searched in full."
        else:
            window = f" with the window {_window(step)}" if self.windows else ""
            reason = f"{vertex.side} chooses at {vertex.called}{window}."
        self._say("enter", step, reason)

    def _evaluate(self, step: textbook.Step) -> None:
        vertex, score = self._stack[-1].vertex, _score(step)
        if vertex.leaf is None:
            self.early_estimates += 1
        else:
            self.evaluated.append(vertex.leaf)
        if not vertex.tree.game:
            reason = (
                f"{vertex.name or vertex.place_name or 'The root'} is worth {score_text(score)}."
            )
        elif score.value.proven:
            reason = f"The game is over at {vertex.called}: {score_text(score)} for MAX."
        else:
            reason = f"At the depth limit, {vertex.called} is estimated at {score_text(score)}."
        self._say("evaluate", step, reason, relation="=")
        self._finish(score, Range(score, score))

    def _update(self, step: textbook.Step) -> None:
        visit, score = self._stack[-1], _score(step)
        vertex, asked = visit.vertex, visit.asked
        child = vertex.children[step.children[0]]
        pick, found = max if vertex.maximising else min, self.known[child]
        seen = visit.seen or found
        visit.seen = Range(pick(seen.low, found.low), pick(seen.high, found.high))
        visit.answered += 1

        bound = _AMOUNTS[self.relation(child)]
        reason = f"{vertex.side} gets {bound}{score_text(self.results[child])} from {child.called}"
        if visit.score is not None and score == visit.score:
            reason += f", no better than {score_text(score)}"
        elif step.alpha != asked.alpha.score:
            asked = asked._replace(alpha=_Bound(step.alpha, vertex))
            reason += f", so α becomes {score_text(step.alpha)}"
        elif step.beta != asked.beta.score:
            asked = asked._replace(beta=_Bound(step.beta, vertex))
            reason += f", so β becomes {score_text(step.beta)}"
        elif self.windows:
            end, at = ("α", step.alpha) if vertex.maximising else ("β", step.beta)
            reason += f", which doesn't improve on {end} = {score_text(at)}"
        else:
            reason += ", its best so far"
        if visit.score is None or score != visit.score:
            visit.best, visit.score = child, score
        visit.asked = visit.next_child = asked
        relation = self._range(visit).relation(score)
        self._say("update", step, f"{reason}.", relation=relation, child=child.id)

    def _range(self, visit: _Visit) -> Range:
        found = visit.seen or Range()
        if visit.answered < visit.vertex.branches:
            found = Range(low=found.low) if visit.vertex.maximising else Range(high=found.high)
        return found.within(self.known.get(visit.vertex, found))

    def _cut(self, step: textbook.Step) -> None:
        visit, score = self._stack[-1], _score(step)
        vertex = visit.vertex
        if vertex.maximising:
            bound, test = visit.asked.beta, "> β" if self.how.strict else "≥ β"
        else:
            bound, test = visit.asked.alpha, "< α" if self.how.strict else "≤ α"
        owner = bound.owner
        assert owner is not None  # nothing reaches an open end
        deep = owner is not vertex.parent
        reason = f"{score_text(score)} {test} = {score_text(bound.score)}"
        if bound.is_test:
            reason += f", which is all that the null window from {owner.called} asks here"
        else:
            reason += f", set higher up at {owner.called}" if deep else ""
            reason += f", so {owner.side} will never allow this"
        if step.children:
            reason += f": skip {counted(len(step.children), 'child', 'children')}."
        else:
            reason += ", but no child is left to skip."
        self._say(
            "cut",
            step,
            reason,
            relation=self._range(visit).relation(score),
            cut=tuple(vertex.children[index].id for index in step.children),
            cause=owner.id,
            deep=deep,
        )

    def _probe(self, step: textbook.Step) -> None:
        visit = self._stack[-1]
        vertex, asked = visit.vertex, visit.asked._replace(null_window=True)
        child = vertex.children[step.children[0]]
        # Inside another node's null window, the test is still that node's.
        if step.beta != asked.beta.score:
            asked = asked._replace(beta=_Bound(step.beta, vertex, is_test=True))
        if step.alpha != asked.alpha.score:
            asked = asked._replace(alpha=_Bound(step.alpha, vertex, is_test=True))
        visit.next_child = asked
        than = f"above {score_text(step.alpha)}"
        than = than if vertex.maximising else f"below {score_text(step.beta)}"
        reason = f"Ask only whether {child.called} is {than}, with the null window {_window(step)}."
        self._say("probe", step, reason, child=child.id)

    def _research(self, step: textbook.Step) -> None:
        visit, score = self._stack[-1], _score(step)
        vertex, asked = visit.vertex, visit.asked._replace(research=True)
        child, bound = vertex.children[step.children[0]], _Bound(score, vertex)
        if vertex.maximising:
            visit.next_child, test = asked._replace(alpha=bound), "> α"
        else:
            visit.next_child, test = asked._replace(beta=bound), "< β"
        beaten = asked.alpha if vertex.maximising else asked.beta
        reason = (
            f"{score_text(score)} {test} = {score_text(beaten.score)}, so {child.called} is better "
            f"for {vertex.side}: search it again with {_window(step)} to learn by how much."
        )
        self._say("research", step, reason, child=child.id)

    def _table(self, step: textbook.Step) -> None:
        vertex, score, source = self._stack[-1].vertex, _score(step), step.source
        assert isinstance(source, Vertex)
        found = self.known[source].within(self.known.get(vertex, Range()))
        relation = found.relation(score)
        where = (
            "its earlier search" if source is vertex else f"the same position at {source.called}"
        )
        enough = "" if relation == "=" else ", outside the window"
        reason = (
            f"The table gives {vertex.called} {_AMOUNTS[relation]}{score_text(score)}{enough}, "
            f"from {where}: skip {counted(vertex.branches, 'child', 'children')}."
        )
        skipped = tuple(child.id for child in vertex.children)
        self._say("table", step, reason, relation=relation, cut=skipped, cause=source.id)
        self._finish(score, found)

    def _return(self, step: textbook.Step) -> None:
        visit, score = self._stack[-1], _score(step)
        vertex, text = visit.vertex, score_text(score)
        found = Range(score, score) if isinstance(vertex, Roll) else self._range(visit)
        relation = found.relation(score)
        self._clamped.discard(vertex)
        if isinstance(vertex, Roll):
            why = weighted_sum(
                [(c.odds or 0, score_text(self.results[c])) for c in vertex.children]
            )
        elif score != visit.score:
            why = "fail-hard reports no value beyond the window's end"
            self._clamped.add(vertex)
        elif relation == "=":
            why = f"the {'highest' if vertex.maximising else 'lowest'} of its children"
        elif visit.best and visit.best in self._clamped:
            why = f"only a bound because fail-hard kept {visit.best.called}'s answer in the window"
            self._clamped.add(vertex)
        else:
            why = "only a bound because part of the tree below it was skipped"
        value = "expected value" if isinstance(vertex, Roll) else "value"
        reason = f"The {value} of {vertex.called} is {_AMOUNTS[relation]}{text}: {why}."
        self._say("return", step, reason, relation=relation, child=visit.best and visit.best.id)
        self._finish(score, found)

    def _finish(self, score: Score, found: Range) -> None:
        vertex = self._stack.pop().vertex
        self.known[vertex], self.results[vertex] = found, score


def _score(step: textbook.Step) -> Score:
    assert step.score is not None
    return step.score


def _window(step: textbook.Step) -> str:
    return f"({score_text(step.alpha)}, {score_text(step.beta)})"
