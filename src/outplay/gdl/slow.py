"""Reasoning one state at a time, with clingo or else with the prover."""

import functools
import threading
from collections.abc import Iterable, Sequence

from outplay.gdl import asp
from outplay.gdl.blueprint import in_order
from outplay.gdl.kif import KifError, Term
from outplay.gdl.prover import Prover
from outplay.gdl.reasoning import Prospects
from outplay.gdl.sheet import Relation, Sheet


class SlowReasoner:
    """For a sheet that is too large to ground whole. A state is a frozenset of terms."""

    def __init__(self, sheet: Sheet, top_down: bool = False) -> None:
        self._prover = Prover(sheet) if top_down else None
        self._sheet, self._translator = sheet, asp.Translator(sheet)
        self._terms: dict[str, Term] = {}
        self._programs: dict[tuple[Relation, ...], str] = {}
        self._lock = threading.Lock()
        self.initial = frozenset(atom[1] for atom in self._derive([], ("init", 1)))
        self.prospects = functools.lru_cache(maxsize=4096)(self._prospects)

    def _prospects(self, state: frozenset[Term]) -> Prospects:
        atoms = self._derive(_true(state), ("legal", 2), ("terminal", 0))
        return Prospects("terminal" in atoms, tuple(map(tuple, self._by_role(atoms))))

    def goals(self, state: frozenset[Term]) -> list[list[str]]:
        return self._by_role(self._derive(_true(state), ("goal", 2)))

    def following(self, state: frozenset[Term], joint: Sequence[str]) -> frozenset[Term]:
        moves = zip(self._sheet.roles, joint, strict=True)
        given = [*_true(state), *(("does", role, self._terms[move]) for role, move in moves)]
        return frozenset(atom[1] for atom in self._derive(given, ("next", 1)))

    def fluents(self, state: frozenset[Term]) -> list[str]:
        return list(map(self._sheet.spelt, sorted(state, key=in_order)))

    def _by_role(self, atoms: list[Term]) -> list[list[str]]:
        pairs = sorted((atom for atom in atoms if atom != "terminal"), key=in_order)
        self._terms.update((self._sheet.spelt(atom[2]), atom[2]) for atom in pairs)
        return [
            [self._sheet.spelt(a[2]) for a in pairs if a[1] == role] for role in self._sheet.roles
        ]

    def _derive(self, given: Iterable[Term], *wanted: Relation) -> list[Term]:
        translator = self._translator
        with self._lock:
            if self._prover:
                return self._prover.derive(given, wanted)
            if wanted not in self._programs:
                rules = self._sheet.rules_behind(*wanted)
                self._programs[wanted] = "\n".join(map(translator.rule, asp.split(rules)))
            facts = "".join(f"{translator.atom(atom)}." for atom in given)
        control = asp.new_control()
        control.add(self._programs[wanted] + facts)
        control.ground()
        found = [pair for relation in wanted for pair in translator.atoms(control, relation)]
        if all(record.is_fact for _, record in found):
            return [atom for atom, _ in found]
        # Negation that is stratified only on ground atoms is left for the solver to settle.
        control.configuration.solve.models = 2
        with control.solve(yield_=True) as models:
            answers = [[a for a, record in found if m.is_true(record.literal)] for m in models]
        if len(answers) != 1:
            cause = "an atom depends on its own negation, through recursion"
            raise KifError(self._sheet.source, None, cause)
        return answers[0]


def _true(state: frozenset[Term]) -> list[Term]:
    return [("true", fluent) for fluent in state]
