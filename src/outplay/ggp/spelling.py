"""Writing a move as the sheet's `legal` has it, since ggp-base tells x from X and go from (go).

The reasoners ignore those differences. So this is type inference on the sheet as it was written:
argument places that share a variable hold the same terms, and so spell them in the same way.
"""

import collections
from collections.abc import Hashable, Iterator

from outplay.gdl import kif
from outplay.gdl.kif import Term, is_variable
from outplay.gdl.sheet import Relation, relation_of

_FLUENT, _ROLE, _MOVE, _ATOM = "fluent", "role", "move", "atom"
_KEYWORD_PLACES = {
    **dict.fromkeys([("init", 1), ("true", 1), ("next", 1)], (_FLUENT,)),
    **dict.fromkeys([("legal", 2), ("does", 2)], (_ROLE, _MOVE)),
    ("role", 1): (_ROLE,),
    ("goal", 2): (_ROLE, "goal"),
}
_CONNECTIVES = "not", "or", "and"
_MOST_CLASHES = 5


class Speller:
    def __init__(self, rules: list[Term]) -> None:
        """`rules` have passed `read_sheet`."""
        self._parents: dict[Hashable, Hashable] = {}
        self._uses: list[tuple[Hashable, Term]] = []
        self._legal: list[tuple[int, Term]] = []
        parts = [list(rule[1:]) if relation_of(rule)[0] == "<=" else [rule] for rule in rules]
        for number, (head, *_) in enumerate(parts):  # first, as heads are where terms come from
            self._add_atom(head, number)
            if _name(head) == ("legal", 2):
                self._legal.append((number, head))
        for number, (_, *body) in enumerate(parts):
            for condition in body:
                self._add_atom(condition, number)
        self._spellings: dict[tuple[Hashable, Relation], dict[Term, None]]
        self._spellings = collections.defaultdict(dict)
        for place, term in self._uses:
            self._spellings[self._root(place), _name(term)][_outermost(term)] = None

    def move(self, role: Term, move: Term) -> Term:
        for number, head in self._legal:
            if _fits(head[1], role) and _fits(head[2], move):
                return self._filled(head[2], move, number)
        return move

    def clashes(self) -> str:
        """Spellings that can meet in one place. Without any, minding them changes no game."""
        pairs = (list(own)[:2] for own in self._spellings.values() if len(own) > 1)
        shown = dict.fromkeys(" and ".join(map(kif.written, pair)) for pair in pairs)
        return ", ".join(list(shown)[:_MOST_CLASHES])

    def _add_atom(self, atom: Term, rule: int) -> None:
        name = _name(atom)
        if name[0] in _CONNECTIVES:
            for condition in atom[1 : 1 + name[1]]:
                self._add_atom(condition, rule)
        elif name == ("distinct", 2):
            place = object()
            self._add(atom[1], place, rule)
            self._add(atom[2], place, rule)
        elif name in _KEYWORD_PLACES:
            for term, place in zip(atom[1:], _KEYWORD_PLACES[name], strict=True):
                self._add(term, place, rule)
        elif name != ("terminal", 0):
            self._add(atom, _ATOM, rule)

    def _add(self, term: Term, place: Hashable, rule: int) -> None:
        if is_variable(term):
            self._parents[self._root((rule, term))] = self._root(place)
            return
        self._uses.append((place, term))
        for inner, argument in _arguments(term):
            self._add(argument, inner, rule)

    def _root(self, place: Hashable) -> Hashable:
        parents = self._parents
        while (parent := parents.setdefault(place, place)) != place:
            parents[place] = parents[parent]
            place = parent
        return place

    def _filled(self, pattern: Term, term: Term, rule: int) -> Term:
        if is_variable(pattern):
            return self._spelt(term, (rule, pattern))
        if not _name(pattern)[1]:
            return pattern
        pairs = zip(pattern[1:], term[1:], strict=True)
        return (pattern[0], *(self._filled(own, other, rule) for own, other in pairs))

    def _spelt(self, term: Term, place: Hashable) -> Term:
        name = next(iter(self._spellings[self._root(place), _name(term)]), _outermost(term))
        arguments = [self._spelt(argument, inner) for inner, argument in _arguments(term)]
        return (name, *arguments) if arguments else name


def _name(term: Term) -> Relation:
    name, arity = relation_of(term)
    return name.lower(), arity


def _outermost(term: Term) -> Term:
    """A constant as it was written, or a function's name."""
    return term[0] if _name(term)[1] else term


def _arguments(term: Term) -> Iterator[tuple[Hashable, Term]]:
    """Each with its place."""
    name = _name(term)
    return (((name, index), term[index]) for index in range(1, 1 + name[1]))


def _fits(pattern: Term, term: Term) -> bool:
    if is_variable(pattern):
        return True
    return _name(pattern) == _name(term) and all(
        _fits(argument, term[index]) for index, (_, argument) in enumerate(_arguments(pattern), 1)
    )
