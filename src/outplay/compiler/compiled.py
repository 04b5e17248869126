"""The table filled with a game's own machine code."""

from __future__ import annotations

import ctypes
import threading
import warnings
from dataclasses import dataclass
from typing import Any

from outplay.compiler.analysis.forms import Buffer, DoesNotFit, to_bytes
from outplay.compiler.analysis.records import make_instance
from outplay.compiler.codegen import moves
from outplay.compiler.predicates.native import BitSetFacts, DerivedFacts, InternedFacts
from outplay.compiler.problems import Assumptions
from outplay.compiler.translate import Interface
from outplay.errors import SlowRulesWarning
from outplay.game import AnyGame
from outplay.native import jit
from outplay.native.memory import Block
from outplay.rules.context import Context
from outplay.rules.facts import Facts
from outplay.rules.objects import attributes
from outplay.rules.snapshot import copy_game
from outplay.rules.table import FUNCTIONS, Feature, Misfit, Rules, Table


@dataclass(frozen=True)
class Program:
    """All that the cache keeps of one compilation."""

    code: bytes
    interface: Interface
    assumptions: Assumptions
    players: int
    features: Feature
    has_chance: bool


class CompiledRules(Rules):
    compiled = True
    slow_reason = None

    def __init__(self, program: Program, origin: AnyGame) -> None:
        self.origin = copy_game(origin)
        self.program = program
        self.interface = interface = program.interface
        self.has_chance = program.has_chance
        self.bytes_per_state = interface.state_size
        self._library = jit.Library(program.code)
        addresses = [self._library.address(name) for name in FUNCTIONS]
        details = interface.state_size, program.players, program.features
        self.table = Table(*details, *interface.payoff_range, *addresses)
        if interface.move_size > 8:
            self._large_moves = Block(moves.SLOTS * (16 + interface.move_size))
            self._context, self._lock = Context(), threading.Lock()
            slot = ctypes.c_void_p.from_address(self._library.address(moves.TABLE))
            slot.value = self._large_moves.address

    @property
    def hook_function(self) -> int:
        """The compiled `predicates()`. It writes its bit sets, or else fingerprints."""
        assert self.interface.hook
        return self._library.address(self.interface.hook.function)

    def _make_facts(self) -> Facts:
        game, hook = self.origin, self.interface.hook
        if hook and hook.sets:
            return BitSetFacts(game, hook.sets, self.hook_function)
        if hook:
            return InternedFacts(game, self.hook_function, self._game_at)
        if problem := self.program.assumptions.hook_problem:
            message = (
                f"{problem}. PAST uses predicates derived from the state in place of "
                f"{type(game).__name__}.predicates(), unless it is given compile=False."
            )
            warnings.warn(message, SlowRulesWarning, stacklevel=2)
        return DerivedFacts(game, self.interface)

    def _game_at(self, address: int) -> AnyGame:
        """Right in every attribute that compiled code reads."""
        state = self.interface.state
        others = {n: v for n, v in attributes(self.origin).items() if n not in state.fields}
        fields = self.read_fields(ctypes.string_at(address, self.interface.state_size))
        return make_instance(state.cls, others | fields)

    def holds(self, game: AnyGame, its_moves: list[Any]) -> bool:
        """Whether there is room for this position and these moves."""
        try:
            to_bytes(self.interface.state, game, self.interface.state_size)
            for move in its_moves:
                self._move_bytes(move)
        except DoesNotFit:
            return False
        return True

    def write_state(self, game: AnyGame, address: int) -> None:
        try:
            data = to_bytes(self.interface.state, game, self.interface.state_size)
        except DoesNotFit:
            raise Misfit from None
        ctypes.memmove(address, bytes(data), len(data))

    def read_fields(self, data: bytes | bytearray) -> dict[str, Any]:
        """The changing attributes of the state with these bytes."""
        return self.interface.state.read_fields(Buffer(bytearray(data)), 0)

    def move_value(self, code: int) -> Any:
        data = bytearray(code.to_bytes(8, "little", signed=True))
        if self.interface.move_size > 8:
            data = bytearray(self.interface.move_size)
            self._call("bytes_of_move", data, code)
        return self.interface.move.read(Buffer(data), 0)

    def move_code(self, move: Any) -> int:
        try:
            data = self._move_bytes(move)
        except DoesNotFit:
            raise Misfit from None
        if self.interface.move_size > 8:
            return self._call("code_of_move", data, 0)
        return int.from_bytes(data, "little", signed=True)

    def _move_bytes(self, move: Any) -> bytearray:
        return to_bytes(self.interface.move, move, self.interface.move_size, keeps_identity=False)

    def _call(self, name: str, data: bytearray, code: int) -> int:
        address = ctypes.addressof(ctypes.c_char.from_buffer(data))
        with self._lock:
            return self._context.call(self._library.address(name), address, code)
