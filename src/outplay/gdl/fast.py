"""Python's way to the native machine."""

import ctypes
import threading
from collections.abc import Iterable, Iterator, Sequence

from outplay.gdl import machine
from outplay.gdl.blueprint import Blueprint
from outplay.gdl.machine import KERNEL, Machine, State
from outplay.gdl.reasoning import Prospects
from outplay.native.language import Ints
from outplay.rules.context import Context


class NativeReasoner:
    """A state is an int with a bit for each fluent."""

    def __init__(self, blueprint: Blueprint) -> None:
        KERNEL.load()
        self.blueprint, self.initial = blueprint, blueprint.initial
        self.names = list(dict.fromkeys(move for moves in blueprint.moves for move in moves))
        self.codes = {name: code for code, name in enumerate(self.names)}
        self.machine = Machine(blueprint, self.codes)
        self._context, self._lock = Context(), threading.Lock()
        self._state = Ints.array(self.machine.state_words)

    def set_period(self, period: int) -> None:
        """Before any search."""
        self.machine.period, self._context = period, Context()

    @property
    def events(self) -> int:
        """A measure of the work done since the period was set."""
        return machine.space_of(self._context.address)[1]

    def gate(self, role: int, move: str | None) -> int:
        return (
            machine.UNDECIDED
            if move is None
            else self.machine.roles.at(role).gates[self.codes[move]]
        )

    def write(self, address: int, state: int, joint: Iterable[str | None], phase: int = 0) -> State:
        record = State.view(address)
        record.machine, record.phase = self.machine, phase % self.machine.period
        for role, move in enumerate(joint):
            machine.joint_of(record)[role] = self.gate(role, move)
        size = 8 * self.machine.words
        ctypes.memmove(machine.fluents_of(record).address, state.to_bytes(size, "little"), size)
        return record

    def prospects(self, state: int, phase: int = 0) -> Prospects:
        with self._lock:
            self.write(self._state.address, state, (), phase)
            bank = self._context.call(KERNEL[machine.look], self._state.address)
            legal = []
            for number, moves in enumerate(self.blueprint.moves):
                role = self.machine.roles.at(number)
                bits = _bits(bank + 8 * role.legal_word, role.words)
                legal.append(tuple(moves[index] for index in _indexes(bits)))
            return Prospects(bool(_bits(bank + 8 * self.machine.terminal_word, 1)), tuple(legal))

    def goals(self, state: int) -> list[list[str]]:
        with self._lock:
            self.write(self._state.address, state, ())
            address = self._context.call(KERNEL[machine.score], self._state.address)
            true = [
                self.blueprint.goals[i] for i in _indexes(_bits(address, self.machine.goal_words))
            ]
        return [[v for r, v in true if r == role] for role in range(self.machine.role_count)]

    def following(self, state: int, joint: Sequence[str], phase: int = 0) -> int:
        with self._lock:
            record = self.write(self._state.address, state, joint, phase)
            self._context.call(KERNEL[machine.step], record.address)
            return _bits(machine.fluents_of(record).address, self.machine.words)

    def fluents(self, state: int) -> list[str]:
        return [self.blueprint.fluents[index] for index in _indexes(state)]


def _bits(address: int, words: int) -> int:
    return int.from_bytes(ctypes.string_at(address, 8 * words), "little")


def _indexes(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1
