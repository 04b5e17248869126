"""From rules with variables to rules without, in two passes of clingo.

The first pass ignores every negation that depends on the state. What it derives bounds the
fluents and moves that can ever occur, whatever the sheet's own `base` and `input` say. The second
grounds the real rules over those.
"""

import collections
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from outplay.gdl import asp
from outplay.gdl.kif import Term
from outplay.gdl.sheet import INPUTS, OUTPUTS, Literal, Relation, Rule, Sheet, relation_of


@dataclass(frozen=True)
class Grounding:
    """Atoms are numbers from 1, and a negative number is that atom's negation."""

    bodies: dict[int, list[Sequence[int]]]
    """The ways to derive each atom. `true` and `does` atoms have none."""
    atoms: dict[Relation, dict[Term, int]]
    """Of the keywords' relations."""
    describe: Callable[[int], tuple[str, int | None]]
    """An atom's text, and the line of a rule for it."""


class _Recorder:
    def __init__(self) -> None:
        self.bodies: dict[int, list[Sequence[int]]] = collections.defaultdict(list)

    def rule(self, choice: bool, head: Sequence[int], body: Sequence[int]) -> None:
        if not choice:
            self.bodies[head[0]].append(body)


def ground(sheet: Sheet) -> Grounding:
    translator, changing = asp.Translator(sheet), sheet.depending_on(*INPUTS)
    steady = [rule for rule in sheet.rules if relation_of(rule.head) not in changing]
    others = [rule for rule in sheet.rules if relation_of(rule.head) in changing]
    shared = [translator.rule(rule) for rule in steady]

    control = asp.new_control()
    control.add("\n".join([*shared, *_bounding_program(translator, others, changing)]))
    control.ground()
    choices = [
        f"{{{translator.atom(atom)}}}."
        for relation in INPUTS
        for atom, _ in translator.atoms(control, relation)
    ]

    control, recorder = asp.new_control(), _Recorder()
    control.register_observer(recorder, replace=True)
    control.add("\n".join([*shared, *choices, *(translator.rule(r) for r in asp.split(others))]))
    control.ground()
    atoms = {
        relation: {atom: found.literal for atom, found in translator.atoms(control, relation)}
        for relation in (*INPUTS, *OUTPUTS, ("init", 1))
    }
    return Grounding(recorder.bodies, atoms, lambda atom: _describe(translator, control, atom))


def _bounding_program(
    translator: asp.Translator, rules: list[Rule], changing: set[Relation]
) -> list[str]:
    def is_kept(condition: Literal) -> bool:
        return condition.holds or relation_of(condition.atom) not in changing

    hopeful = [rule._replace(body=tuple(filter(is_kept, rule.body))) for rule in rules]
    needed = replace(translator.sheet, rules=hopeful).rules_behind(("next", 1), ("legal", 2))
    loops = [
        Rule(("true", "?x"), (Literal(("init", "?x"), True),), 0),
        Rule(("true", "?x"), (Literal(("next", "?x"), True),), 0),
        Rule(
            ("does", "?r", "?x"),
            (Literal(("legal", "?r", "?x"), True), Literal(("role", "?r"), True)),
            0,
        ),
    ]
    return [translator.rule(rule) for rule in (*loops, *asp.split(needed))]


def _describe(translator: asp.Translator, control: Any, number: int) -> tuple[str, int | None]:
    sheet = translator.sheet
    atom = next(translator.decoded(a.symbol) for a in control.symbolic_atoms if a.literal == number)
    own = [rule for rule in sheet.rules if relation_of(rule.head) == relation_of(atom)]
    negating = [rule for rule in own if not all(literal.holds for literal in rule.body)]
    return sheet.spelt(atom), next((rule.line for rule in (*negating, *own)), None)
