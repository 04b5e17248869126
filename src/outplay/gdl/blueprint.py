"""All that native code needs to play a sheet, as plain data that can be cached."""

from dataclasses import dataclass

from outplay.gdl.circuit import FALSE, Circuit, NegativeCycle
from outplay.gdl.grounding import Grounding, ground
from outplay.gdl.kif import KifError, Term
from outplay.gdl.sheet import Sheet
from outplay.gdl.wiring import Wiring, wire


@dataclass(frozen=True)
class Blueprint:
    """Each list of a wiring's inputs or outputs is padded to whole words of 64.

    `play` takes the fluents, then each role's moves, and gives the next fluents, each role's legal
    moves, and `terminal`. `scoring` takes the fluents and gives the `goals`.
    """

    fluents: list[str]
    initial: int
    moves: list[list[str]]
    goals: list[tuple[int, str]]
    """A role's number, and a value as it was written."""
    play: Wiring
    scoring: Wiring


def words_for(bits: int) -> int:
    return bits // 64 + 1


def _padded(signals: list[int]) -> list[int]:
    return signals + [FALSE] * (64 * words_for(len(signals)) - len(signals))


def in_order(term: Term) -> tuple[object, ...]:
    """A key that sorts terms as people would, with 2 before 10."""
    if isinstance(term, str):
        return ((0, len(term), term) if term.isdecimal() else (1, 0, term),)
    return tuple(part for item in term for part in in_order(item))


def draw_up(sheet: Sheet) -> Blueprint:
    grounding = ground(sheet)
    try:
        return _draw_up(sheet, grounding)
    except NegativeCycle as cycle:
        text, line = next(found for found in map(grounding.describe, cycle.atoms) if found[1])
        cause = f"{text} depends on its own negation, through recursion, so it has no clear meaning"
        raise KifError(sheet.source, line, cause) from None


def _draw_up(sheet: Sheet, grounding: Grounding) -> Blueprint:
    circuit = Circuit(grounding)
    atoms = {atom: n for own in grounding.atoms.values() for atom, n in own.items() if n}

    def signals(wanted: list[Term]) -> list[int]:
        found = iter(circuit.signals_for([atoms[atom] for atom in wanted if atom in atoms]))
        return _padded([next(found) if atom in atoms else FALSE for atom in wanted])

    fluents = sorted((atom[1] for atom in grounding.atoms["true", 1]), key=in_order)
    moves = [
        sorted((atom[2] for atom in grounding.atoms["does", 2] if atom[1] == role), key=in_order)
        for role in sheet.roles
    ]
    goals = sorted((a for a in grounding.atoms["goal", 2] if a[1] in sheet.roles), key=in_order)
    state = _padded([circuit.add_input(atoms["true", fluent]) for fluent in fluents])
    inputs = list(state)
    for role, own in zip(sheet.roles, moves, strict=True):
        inputs += _padded(circuit.add_choice(atoms["does", role, move] for move in own))
    outputs = signals([("next", fluent) for fluent in fluents])
    for role, own in zip(sheet.roles, moves, strict=True):
        outputs += signals([("legal", role, move) for move in own])
    outputs += signals(["terminal"])
    starting = signals([("init", fluent) for fluent in fluents])
    return Blueprint(
        fluents=list(map(sheet.spelt, fluents)),
        initial=sum(signal << index for index, signal in enumerate(starting)),
        moves=[list(map(sheet.spelt, own)) for own in moves],
        goals=[(sheet.roles.index(goal[1]), sheet.spelt(goal[2])) for goal in goals],
        play=wire(circuit, inputs, outputs, len(state)),
        scoring=wire(circuit, state, signals(goals), len(state)),
    )
