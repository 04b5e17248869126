"""A sheet's rules in clingo's language.

Every symbol becomes a number and every name a numbered one, so no text of a sheet's reaches clingo,
and a sheet can't make it run a script or read a file.
"""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

from outplay.errors import OptionError
from outplay.gdl.kif import Term, is_variable, variables_in
from outplay.gdl.sheet import Literal, Relation, Rule, Sheet, relation_of


def new_control() -> Any:
    try:
        import clingo
    except ImportError:
        raise OptionError('rule sheets need clingo: pip install "outplay[gdl]"') from None
    return clingo.Control(["--warn=none"])


class Translator:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self._symbols = list(sheet.spellings)
        self._numbers = {symbol: number for number, symbol in enumerate(self._symbols)}
        self._terms: dict[Any, Term] = {}

    def _number(self, symbol: str) -> int:
        if symbol not in self._numbers:
            self._numbers[symbol] = len(self._symbols)
            self._symbols.append(symbol)
        return self._numbers[symbol]

    def name(self, relation: str, prefix: str) -> str:
        return f"{prefix}{self._number(relation)}"

    def term(self, term: Term) -> str:
        if isinstance(term, str):
            return f"V{self._number(term)}" if is_variable(term) else str(self._number(term))
        return self.atom(term, "f")

    def atom(self, atom: Term, prefix: str = "p") -> str:
        name = self.name(relation_of(atom)[0], prefix)
        return name if isinstance(atom, str) else f"{name}({','.join(map(self.term, atom[1:]))})"

    def rule(self, rule: Rule) -> str:
        def condition(atom: Term, holds: bool) -> str:
            if relation_of(atom)[0] == "distinct":
                return f"{self.term(atom[1])}{'!=' if holds else '='}{self.term(atom[2])}"
            return self.atom(atom) if holds else f"not {self.atom(atom)}"

        return f"{self.atom(rule.head)}:-{','.join(itertools.starmap(condition, rule.body))}."

    def decoded(self, symbol: Any) -> Term:
        """The term, or the atom, that one of clingo's symbols stands for."""
        if (known := self._terms.get(symbol)) is None:
            if symbol.type.name == "Number":
                known = self._symbols[symbol.number]
            else:
                name = self._symbols[int(symbol.name[1:])]
                known = (name, *map(self.decoded, symbol.arguments)) if symbol.arguments else name
            self._terms[symbol] = known
        return known

    def atoms(self, control: Any, relation: Relation) -> Iterator[tuple[Term, Any]]:
        """Each ground atom of a relation, with clingo's record of it."""
        for found in control.symbolic_atoms.by_signature(self.name(relation[0], "p"), relation[1]):
            yield self.decoded(found.symbol), found


def split(rules: Iterable[Rule]) -> list[Rule]:
    """The same rules in smaller steps, so that independent variables don't multiply."""
    steps: list[Rule] = []
    for rule in rules:
        body = list(rule.body)
        while found := _separable(rule.head, body):
            group, shared = found
            name = f"step {len(steps)}"  # no symbol of a sheet's has a space
            head: Term = (name, *sorted(shared)) if shared else name
            steps.append(Rule(head, tuple(group), rule.line))
            body = [Literal(head, True), *(literal for literal in body if literal not in group)]
        steps.append(Rule(rule.head, tuple(body), rule.line))
    return steps


def _separable(head: Term, body: list[Literal]) -> tuple[list[Literal], set[str]] | None:
    """Conditions that have some variables to themselves, and the variables that they share."""
    variables = {literal: variables_in(literal.atom) for literal in body}
    everything, kept = set().union(*variables.values()), variables_in(head)
    best = None
    for name in sorted(everything - kept):
        inside = set().union(*(own for own in variables.values() if name in own))
        group = [literal for literal, own in variables.items() if own and own <= inside]
        bound = set().union(*(variables[literal] for literal in group if literal.binds))
        if inside == bound and inside != everything:
            outside = kept.union(*(own for item, own in variables.items() if item not in group))
            if best is None or len(inside) < best[0]:
                best = len(inside), group, inside & outside
    return best and best[1:]
