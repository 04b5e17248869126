"""Ground rules as a small circuit of OR gates.

A signal is a gate's number times two, plus one if it is negated; AND is OR with everything negated.
"""

import collections
from collections.abc import Iterable, Sequence

from outplay.gdl.graphs import components
from outplay.gdl.grounding import Grounding

FALSE, TRUE = 0, 1


class NegativeCycle(Exception):
    def __init__(self, atoms: list[int]) -> None:
        self.atoms = atoms


class Circuit:
    """Gates come after their inputs, except for those in `loops`."""

    def __init__(self, grounding: Grounding) -> None:
        self.inputs: list[tuple[int, ...]] = [()]
        """Of each gate. Gate 0, with none, is always false, and any other is set from outside."""
        self.switches: list[int] = []
        """Signals that let recursive atoms be true, each for atoms that need only earlier ones."""
        self.loops: set[int] = set()
        self._bodies = grounding.bodies
        self._signals: dict[int, int] = {}
        self._levels: dict[int, int] = {}
        self._known: dict[tuple[int, ...], int] = {}
        self._choice_of: dict[int, frozenset[int]] = {}

    def _new_gate(self, inputs: tuple[int, ...] = ()) -> int:
        self.inputs.append(inputs)
        return 2 * len(self.inputs) - 2

    def add_input(self, atom: int) -> int:
        signal = self._signals[atom] = self._new_gate()
        return signal

    def add_choice(self, atoms: Iterable[int]) -> list[int]:
        """Inputs of which exactly one is true whenever the outputs are read."""
        signals = [self.add_input(atom) for atom in atoms]
        self._choice_of.update(dict.fromkeys(signals, frozenset(signals)))
        return signals

    def any_of(self, signals: Iterable[int]) -> int:
        wanted = set(signals) - {FALSE}
        if TRUE in wanted or any(signal ^ 1 in wanted for signal in wanted):
            return TRUE
        for choice in {self._choice_of[s] for s in wanted if s in self._choice_of}:
            # A frame rule lists nearly every move. The few that it leaves out say the same.
            if 2 * len(wanted & choice) > len(choice):
                return self.any_of([*(wanted - choice), self.any_of(choice - wanted) ^ 1])
        if len(wanted) <= 1:
            return wanted.pop() if wanted else FALSE
        inputs = tuple(sorted(wanted))
        if inputs not in self._known:
            self._known[inputs] = self._new_gate(inputs)
        return self._known[inputs]

    def all_of(self, signals: Iterable[int]) -> int:
        return self.any_of(signal ^ 1 for signal in signals) ^ 1

    def signals_for(self, atoms: Sequence[int]) -> list[int]:
        """Raises `NegativeCycle`."""
        for group in components(atoms, self._needs):
            if group[0] in self._signals:
                continue
            needs = {need for atom in group for need in self._needs(atom)}
            level = max((self._levels.get(need, 0) for need in needs), default=0)
            if needs.isdisjoint(group):
                self._signals[group[0]] = self._derivation(group[0])
            else:
                self._add_recursive(group, level)
                level += 1
            self._levels.update(dict.fromkeys(group, level) if level else {})
        return [self._signals[atom] for atom in atoms]

    def _needs(self, atom: int) -> Iterable[int]:
        if atom in self._signals:
            return ()
        return {abs(literal) for body in self._bodies.get(atom, ()) for literal in body}

    def _add_recursive(self, group: list[int], level: int) -> None:
        negated = {-literal for atom in group for body in self._bodies[atom] for literal in body}
        if not negated.isdisjoint(group):
            raise NegativeCycle(sorted(group, key=lambda atom: atom not in negated))
        if level == len(self.switches):
            self.switches.append(self._new_gate())
        for atom in group:
            self.loops.add(self.add_input(atom) >> 1)
        for atom in group:
            derived = self.all_of([self.switches[level], self._derivation(atom)])
            self.inputs[self._signals[atom] >> 1] = (derived,)

    def _derivation(self, atom: int) -> int:
        signals = self._signals
        bodies = {
            frozenset([signals[n] if n > 0 else signals[-n] ^ 1 for n in body]) - {TRUE}
            for body in self._bodies.get(atom, ())
        }
        return self._factored([body for body in bodies if FALSE not in body])

    def _factored(self, bodies: list[frozenset[int]]) -> int:
        """Any of the bodies, each under its commonest signal: ab + ac becomes a(b + c)."""
        if len(bodies) == 1:
            return self.all_of(bodies[0])
        if not all(bodies):
            return TRUE
        counts = collections.Counter(signal for body in bodies for signal in body)
        groups = collections.defaultdict(list)
        for body in bodies:
            groups[max(body, key=lambda signal: (counts[signal], -signal))].append(body)
        parts = []
        for group in groups.values():
            common = frozenset.intersection(*group)
            parts.append(self.all_of([*common, self._factored([body - common for body in group])]))
        return self.any_of(parts)
