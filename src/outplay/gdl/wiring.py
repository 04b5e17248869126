"""A circuit laid out as flat arrays, for passing on only what changes."""

import collections
from array import array
from collections.abc import Sequence
from dataclasses import dataclass

from outplay.gdl.circuit import FALSE, Circuit
from outplay.gdl.graphs import components


@dataclass(frozen=True)
class Wiring:
    """Gates are numbered: the inputs, the outputs, the switches, then the rest.

    The wires from gate g are `wires[starts[g] : starts[g + 1]]`. Each is its target's number times
    two, plus one if it negates. `counts` and `values` hold while every input is false.
    """

    starts: "array[int]"
    wires: "array[int]"
    counts: "array[int]"
    """How many of each gate's inputs are true."""
    values: int
    """A bit for each gate. An output's bit is that of its signal, negated or not."""
    first_switch: int
    switches: int
    loops_need_moves: bool


def wire(
    circuit: Circuit, inputs: Sequence[int], outputs: Sequence[int], first_move: int
) -> Wiring:
    """`FALSE` among the inputs or the outputs leaves a gap."""
    gates = _flattened(circuit, outputs)
    switches = [switch for switch in circuit.switches if switch >> 1 in gates]
    numbers = {signal >> 1: index for index, signal in enumerate(inputs) if signal != FALSE}
    first_switch = len(inputs) + len(outputs)
    numbers |= {switch >> 1: first_switch + index for index, switch in enumerate(switches)}
    copies = {}
    for index, signal in enumerate(outputs, len(inputs)):
        if signal >> 1 and numbers.setdefault(signal >> 1, index) != index:
            copies[index] = signal >> 1
    rest = [gate for gate in gates if gate and gate not in numbers]
    size = first_switch + len(switches)
    numbers |= {gate: size + index for index, gate in enumerate(rest)}
    size += len(rest)

    leaving: list[list[int]] = [[] for _ in range(size)]
    counts = array("i", bytes(4 * size))
    is_true = {0: False} | dict.fromkeys(circuit.loops, False)
    for gate in sorted(gates):
        count = 0
        for signal in gates[gate]:
            if signal >> 1:
                leaving[numbers[signal >> 1]].append(2 * numbers[gate] + (signal & 1))
            count += gate not in circuit.loops and is_true[signal >> 1] ^ (signal & 1)
        is_true[gate] = count > 0
        if count:
            counts[numbers[gate]] = count
    for index, gate in copies.items():
        leaving[numbers[gate]].append(2 * index)
        counts[index] = is_true[gate]

    starts, wires = array("i", [0]), array("i")
    for own in leaving:
        wires.extend(own)
        starts.append(len(wires))
    bits = "".join("01"[is_true[signal >> 1] ^ (signal & 1)] for signal in reversed(outputs))
    moves = {signal >> 1 for signal in inputs[first_move:]} - {0}
    return Wiring(
        starts,
        wires,
        counts,
        int(bits, 2) << len(inputs),
        first_switch,
        len(switches),
        not moves.isdisjoint(_cone(circuit, [2 * gate for gate in circuit.loops & gates.keys()])),
    )


def _cone(circuit: Circuit, signals: Sequence[int]) -> list[int]:
    """The gates that these signals depend on."""
    groups = components((s >> 1 for s in signals), lambda g: (s >> 1 for s in circuit.inputs[g]))
    return [gate for group in groups for gate in group]


def _flattened(circuit: Circuit, outputs: Sequence[int]) -> dict[int, list[int]]:
    """Each needed gate's inputs, with any OR that feeds only one other OR merged into it."""
    needed = sorted(_cone(circuit, outputs))
    uses = collections.Counter(s >> 1 for gate in needed for s in circuit.inputs[gate])
    uses.update(signal >> 1 for signal in outputs)
    gates: dict[int, list[int]] = {}
    for gate in needed:
        own = gates[gate] = []
        for signal in circuit.inputs[gate]:
            inner = signal >> 1
            is_private = uses[inner] == 1 and not signal & 1 and gates.get(inner)
            if is_private and inner not in circuit.loops and gate not in circuit.loops:
                own += gates.pop(inner)
            else:
                own.append(signal)
    return gates
