"""A rule sheet as checked rules, each a head and a plain list of conditions."""

import collections
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from outplay.gdl import kif
from outplay.gdl.graphs import components
from outplay.gdl.kif import KifError, Term, is_variable, variables_in, written
from outplay.limits import MAX_PLAYERS

MAX_BRANCHES = 10_000
"""Rules that one rule's `or`s may stand for."""
MAX_RULES = 200_000

Relation = tuple[str, int]
"""A name, and how many arguments it has."""

DICE = "random"
"""The role whose moves a game manager draws by lot."""

INPUTS = ("true", 1), ("does", 2)
OUTPUTS = ("next", 1), ("legal", 2), ("goal", 2), ("terminal", 0)
_ARITIES = dict([*INPUTS, *OUTPUTS, ("role", 1), ("init", 1), ("distinct", 2)])
_CONNECTIVES = ("<=", "not", "or", "and")


class Literal(NamedTuple):
    atom: Term
    holds: bool

    @property
    def binds(self) -> bool:
        return self.holds and relation_of(self.atom)[0] != "distinct"


class Rule(NamedTuple):
    head: Term
    body: tuple[Literal, ...]
    line: int


def relation_of(atom: Term) -> Relation:
    return (atom, 0) if isinstance(atom, str) else (str(atom[0]), len(atom) - 1)


@dataclass(frozen=True)
class Sheet:
    """Symbols are in lower case, and `spellings` has each as it was first written."""

    source: str
    rules: list[Rule]
    roles: list[Term]
    spellings: dict[str, str]

    def spelt(self, term: Term) -> str:
        if isinstance(term, str):
            return self.spellings.get(term, term)
        return f"({' '.join(map(self.spelt, term))})"

    def depending_on(self, *relations: Relation) -> set[Relation]:
        """These relations, and all that are derived from them."""
        users = collections.defaultdict(set)
        for rule in self.rules:
            for literal in rule.body:
                users[relation_of(literal.atom)].add(relation_of(rule.head))
        found, pending = set(relations), list(relations)
        while pending:
            fresh = users[pending.pop()] - found
            found |= fresh
            pending += fresh
        return found

    def rules_behind(self, *relations: Relation) -> list[Rule]:
        """The rules for these relations, and for all that they need."""
        by_head = collections.defaultdict(list)
        for rule in self.rules:
            by_head[relation_of(rule.head)].append(rule)
        found: list[Rule] = []
        pending = list(relations)
        while pending:
            for rule in by_head.pop(pending.pop(), ()):
                found.append(rule)
                pending += [relation_of(literal.atom) for literal in rule.body]
        return found


def read_sheet(text: str, source: str) -> Sheet:
    rules: list[Rule] = []
    spellings: dict[str, str] = {}
    for term, line in kif.read(text, source):
        for symbol in kif.symbols_in(term):
            spellings.setdefault(symbol.lower(), symbol)
        try:
            rules += _rules_of(term, line)
        except _Flaw as flaw:
            raise KifError(source, line, str(flaw)) from None
        if len(rules) > MAX_RULES:
            raise KifError(source, line, f"there are over {MAX_RULES:,} rules, the limit")
    sheet = Sheet(source, rules, _roles(rules, source), spellings)
    _check_dependencies(sheet)
    _check_recursion(sheet)
    return sheet


class _Flaw(Exception):
    pass


def _rules_of(term: Term, line: int) -> Iterator[Rule]:
    is_rule = isinstance(term, tuple) and term[:1] == ("<=",)
    head, *conditions = map(_normaliser(term), term[1:] or ["<="] if is_rule else [term])
    name = relation_of(_checked_atom(head))[0]
    if name in ("true", "does", "distinct"):
        raise _Flaw(f"`{name}` can be a condition, but not a fact or a rule's head")
    for body in _branches(("and", *conditions), True):
        bound = set().union(*(variables_in(literal.atom) for literal in body if literal.binds))
        for atom in (head, *(literal.atom for literal in body)):
            if unsafe := sorted(variables_in(atom) - bound):
                raise _Flaw(
                    f"the variable {unsafe[0]} in {written(atom)} is unsafe: it must also be in "
                    "a condition that is neither `not` nor `distinct`, in every branch of an `or`"
                )
        yield Rule(head, body, line)


def _normaliser(rule: Term) -> Callable[[Term], Term]:
    """Case is ignored, except between variables that are each plainly in use, as ?x and ?X."""
    uses = collections.Counter(filter(is_variable, kif.symbols_in(rule)))
    spelt = collections.Counter(name.lower() for name in uses)
    slips = {name.lower() for name, count in uses.items() if count == 1 or spelt[name.lower()] == 1}

    def normal(term: Term) -> Term:
        if isinstance(term, str):
            return term if is_variable(term) and term.lower() not in slips else term.lower()
        if not term or not isinstance(term[0], str) or is_variable(term[0]):
            raise _Flaw(f"{written(term)[:60]} must begin with a name")
        return normal(term[0]) if len(term) == 1 else tuple(map(normal, term))

    return normal


def _checked_atom(atom: Term) -> Term:
    name, arity = relation_of(atom)
    if name == "sees":
        raise _Flaw("`sees` is GDL-II, for hidden information, which Outplay doesn't play")
    if name == "<=":
        raise _Flaw("`<=` must begin a rule, which needs a head; is a ) missing before it?")
    if is_variable(name) or name in _CONNECTIVES:
        raise _Flaw(f"{written(atom)[:60]} can't stand here; a relation is needed")
    if _ARITIES.get(name, arity) != arity:
        raise _Flaw(f"`{name}` takes {_ARITIES[name]} arguments, but has {arity} here")
    return atom


def _branches(condition: Term, holds: bool) -> list[tuple[Literal, ...]]:
    """The ways in which a condition can hold, or fail."""
    name, arity = relation_of(condition)
    if name == "not":
        if arity != 1:
            raise _Flaw(f"`not` takes one condition, but has {arity}")
        return _branches(condition[1], not holds)
    if name not in ("and", "or"):
        return [(Literal(_checked_atom(condition), holds),)]
    parts = [_branches(part, holds) for part in condition[1 : 1 + arity]]
    is_choice = (name == "or") == holds
    if (sum if is_choice else math.prod)(map(len, parts)) > MAX_BRANCHES:
        raise _Flaw(f"its `or`s stand for over {MAX_BRANCHES:,} rules, the limit")
    if is_choice:
        return list(itertools.chain(*parts))
    return [tuple(itertools.chain(*choice)) for choice in itertools.product(*parts)]


def _roles(rules: list[Rule], source: str) -> list[Term]:
    roles: dict[Term, None] = {}
    for rule in rules:
        if relation_of(rule.head) == ("role", 1):
            if rule.body:
                raise KifError(source, rule.line, "a role must be a plain fact, as in (role white)")
            roles[rule.head[1]] = None
            if len(roles) > MAX_PLAYERS:
                raise KifError(source, rule.line, f"there are over {MAX_PLAYERS} roles, the limit")
    if not roles:
        raise KifError(source, None, "there is no role; name each player, as in (role white)")
    return list(roles)


def _check_dependencies(sheet: Sheet) -> None:
    on_moves, on_state = sheet.depending_on(("does", 2)), sheet.depending_on(*INPUTS)
    for rule in sheet.rules:
        name = relation_of(rule.head)[0]
        used = {relation_of(literal.atom) for literal in rule.body}
        if name == "init" and used & on_state:
            raise KifError(sheet.source, rule.line, "`init` can't depend on `true` or `does`")
        if name in ("legal", "goal", "terminal") and used & on_moves:
            raise KifError(sheet.source, rule.line, f"`{name}` can't depend on `does`")


def _check_recursion(sheet: Sheet) -> None:
    """Refuse a recursion that only wraps its own result in more brackets, as it would never end.

    One that other conditions might stop is left to the limits on grounding.
    """
    uses: dict[Relation, list[Relation]] = collections.defaultdict(list)
    for rule in sheet.rules:
        uses[relation_of(rule.head)] += [relation_of(item.atom) for item in rule.body if item.binds]
    groups = components(list(uses), lambda relation: uses.get(relation, ()))
    group_of = {relation: index for index, group in enumerate(groups) for relation in group}
    wrapping, unwrapping = {}, set()
    for rule in sheet.rules:
        own = group_of[relation_of(rule.head)]
        is_unchecked = all(group_of.get(relation_of(item.atom)) == own for item in rule.body)
        for name, depth in _depths(rule.head).items():
            binders = [
                (group_of[relation_of(literal.atom)], depths[name])
                for literal in rule.body
                if literal.binds and name in (depths := _depths(literal.atom))
            ]
            if is_unchecked and all(found < depth for _, found in binders):
                wrapping[own] = rule, name
            elif any(group == own and found > depth for group, found in binders):
                unwrapping.add(own)
    for group, (rule, name) in wrapping.items():
        if group not in unwrapping:
            cause = f"this recursion builds ever larger terms around {name}, and never ends"
            raise KifError(sheet.source, rule.line, cause)


def _depths(term: Term, depth: int = 0) -> dict[str, int]:
    """How deeply each variable lies, at its deepest."""
    if isinstance(term, str):
        return {term: depth} if is_variable(term) else {}
    found: dict[str, int] = {}
    for item in term:
        for name, own in _depths(item, depth + 1).items():
            found[name] = max(own, found.get(name, 0))
    return found
