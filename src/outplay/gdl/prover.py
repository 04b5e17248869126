"""Proving from the goal down, for a sheet whose relations are too large to list even once."""

import collections
from collections.abc import Iterable, Iterator

from outplay.gdl.kif import KifError, Term, is_variable, variables_in
from outplay.gdl.sheet import INPUTS, Literal, Relation, Rule, Sheet, relation_of

_ANYTHING = "?"
_MOST_REMEMBERED = 200_000
_SETTLED = 1 << 30

_Bindings = dict[str, Term]


class Prover:
    """A goal is an atom in which `?` stands for any term. Its answers are ground atoms."""

    def __init__(self, sheet: Sheet) -> None:
        self._source, self._changing = sheet.source, sheet.depending_on(*INPUTS)
        self._rules: dict[Relation, list[Rule]] = collections.defaultdict(list)
        for rule in sheet.rules:
            self._rules[relation_of(rule.head)].append(rule._replace(body=_ordered(rule.body)))
        self._steady: dict[Term, set[Term]] = {}
        self._known: dict[Term, set[Term]] = {}
        self._open: dict[Term, tuple[int, set[Term]]] = {}
        self._given: list[Term] = []
        self._leans_on = _SETTLED  # the outermost open goal whose answers have been used

    def derive(self, given: Iterable[Term], wanted: Iterable[Relation]) -> list[Term]:
        self._given, self._known, self._open = list(given), {}, {}
        if len(self._steady) > _MOST_REMEMBERED:
            self._steady.clear()
        goals = [(name, *[_ANYTHING] * arity) if arity else name for name, arity in wanted]
        try:
            return [atom for goal in goals for atom in self._answers(goal)]
        except RecursionError:
            raise KifError(self._source, None, "a proof goes too deep to follow") from None

    def _answers(self, goal: Term) -> set[Term]:
        relation = relation_of(goal)
        known = self._known if relation in self._changing else self._steady
        if goal in known:
            return known[goal]
        if relation in INPUTS:
            return known.setdefault(goal, {atom for atom in self._given if _fits(goal, atom)})
        if goal in self._open:
            self._leans_on = min(self._leans_on, self._open[goal][0])
            return set(self._open[goal][1])
        depth, found = self._open[goal] = len(self._open), set[Term]()
        outer, before = self._leans_on, -1
        while before != len(found):  # a goal that needs itself is tried until nothing is new
            before, self._leans_on = len(found), _SETTLED
            found.update(list(self._conclusions(goal)))
            if self._leans_on > depth:
                break
        del self._open[goal]
        if self._leans_on >= depth:
            known[goal], self._leans_on = found, _SETTLED
        self._leans_on = min(outer, self._leans_on)
        return found

    def _conclusions(self, goal: Term) -> Iterator[Term]:
        for rule in self._rules.get(relation_of(goal), ()):
            if _bind(rule.head, goal, start := dict[str, Term]()):
                ways = [start]
                for literal in rule.body:
                    ways = [new for way in ways for new in self._meeting(literal, way, rule)]
                atoms = (_filled(rule.head, way) for way in ways)
                yield from (atom for atom in atoms if _fits(goal, atom))

    def _meeting(self, literal: Literal, way: _Bindings, rule: Rule) -> list[_Bindings]:
        goal = _filled(literal.atom, way)
        if literal.binds:
            tries = ((answer, dict(way)) for answer in self._answers(goal))
            return [new for answer, new in tries if _bind(literal.atom, answer, new)]
        if relation_of(goal)[0] == "distinct":
            return [way] if (goal[1] != goal[2]) == literal.holds else []
        outer, self._leans_on = self._leans_on, _SETTLED
        fails = not self._answers(goal)
        if self._leans_on != _SETTLED:
            raise KifError(self._source, rule.line, "an atom depends on its own negation")
        self._leans_on = outer
        return [way] if fails else []


def _ordered(body: tuple[Literal, ...]) -> tuple[Literal, ...]:
    """As written, but with each test as soon as its variables are bound."""
    tests = [literal for literal in body if not literal.binds]
    ordered: list[Literal] = []
    bound: set[str] = set()
    for binder in (None, *(literal for literal in body if literal.binds)):
        if binder:
            ordered.append(binder)
            bound |= variables_in(binder.atom)
        ordered += [test for test in tests if variables_in(test.atom) <= bound]
        tests = [test for test in tests if not variables_in(test.atom) <= bound]
    return tuple(ordered)


def _filled(term: Term, way: _Bindings) -> Term:
    if isinstance(term, str):
        return way.get(term, _ANYTHING) if is_variable(term) else term
    return tuple([_filled(item, way) for item in term])


def _bind(pattern: Term, term: Term, way: _Bindings) -> bool:
    """Whether they can be equal. A variable is bound only to a term without `?`."""
    if term == _ANYTHING:
        return True
    if isinstance(pattern, str):
        if not is_variable(pattern):
            return pattern == term
        return _has_gaps(term) or way.setdefault(pattern, term) == term
    if isinstance(term, str) or len(term) != len(pattern):
        return False
    return all(_bind(one, other, way) for one, other in zip(pattern, term, strict=True))


def _has_gaps(term: Term) -> bool:
    return term == _ANYTHING if isinstance(term, str) else any(map(_has_gaps, term))


def _fits(goal: Term, atom: Term) -> bool:
    if isinstance(goal, str) or isinstance(atom, str):
        return goal in (_ANYTHING, atom)
    return len(goal) == len(atom) and all(map(_fits, goal, atom))
