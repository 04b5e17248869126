"""The table filled with a game's own machine code."""

from __future__ import annotations

import ctypes
import threading
import warnings
from dataclasses import dataclass
from typing import Any

from outplay.compiler import hooks
from outplay.compiler.analysis.forms import Buffer, DoesNotFit, to_bytes
from outplay.compiler.analysis.records import fill
from outplay.compiler.analysis.streams import StreamForm
from outplay.compiler.codegen import moves
from outplay.compiler.codegen.ir import callback_name
from outplay.compiler.predicates.native import BitSetFacts, DerivedFacts, InternedFacts
from outplay.compiler.problems import Assumptions
from outplay.compiler.translate import Interface
from outplay.errors import SlowRulesWarning
from outplay.game import AnyGame, Estimate, player_count, unwrapped
from outplay.introspect.copying import copy_game
from outplay.introspect.objects import attributes
from outplay.limits import MAX_STATE_BYTES
from outplay.native import jit
from outplay.native.memory import Block
from outplay.rules import checked
from outplay.rules.context import DRAWING, Context, draw
from outplay.rules.observations import observation_key
from outplay.rules.predicates.base import Facts
from outplay.rules.predicates.deriving import derive
from outplay.rules.predicates.interpreted import InterpretedFacts
from outplay.rules.predicates.shapes import Derived
from outplay.rules.sampling import sample_widely
from outplay.rules.table import FUNCTIONS, Feature, Misfit, Rules, Table, optional_functions


@dataclass(frozen=True)
class Program:
    """All that the cache keeps of one compilation."""

    code: bytes
    interface: Interface
    assumptions: Assumptions
    players: int
    features: Feature
    has_chance: bool
    caveat: str | None = None
    """What doesn't compile, and was reached by some random game but by no sample game."""


class CompiledRules(Rules):
    compiled = True
    slow_reason = None

    def __init__(self, program: Program, origin: AnyGame, estimate: Estimate | None) -> None:
        self.origin = copy_game(origin)
        self.program = program
        self.interface = interface = program.interface
        self.has_chance, self.fields = program.has_chance, interface.fields
        self.bytes_per_state = interface.state_size
        self._library = jit.Library(program.code)
        addresses = [self._library.address(name) for name in FUNCTIONS]
        self.has_growing_state = interface.has_growing_state
        features = program.features | (Feature.BOUNDS if interface.has_ceiling else 0)
        details = interface.state_size, program.players, features
        optional = {name: self._library.address(name) for name in optional_functions(origin)}
        seats = player_count(unwrapped(origin))
        self.table = Table(*details, *interface.payoff_range, *addresses, seats=seats, **optional)
        self.table.play_and_list = self._library.address("play_and_list")
        if program.features & Feature.DRAWS:
            DRAWING.load()
            slot = ctypes.c_void_p.from_address(self._library.address(callback_name("draw")))
            slot.value = DRAWING[draw]
        if interface.move_size > 8:
            self._large_moves = Block(moves.SLOTS * (16 + interface.move_size))
            self._context, self._lock = Context(), threading.Lock()
            slot = ctypes.c_void_p.from_address(self._library.address(moves.TABLE))
            slot.value = self._large_moves.address
        self._estimate = estimate
        problems = program.assumptions.hook_problems
        self._callbacks = [self._connect(hook) for hook in hooks.RUN_IN_CPYTHON if hook in problems]

    @property
    def is_full(self) -> bool:
        """Whether the state can be given no more room."""
        return self.interface.state_size >= MAX_STATE_BYTES

    @property
    def calls_python(self) -> bool:
        return bool(self._callbacks)

    def hook_complaints(self) -> dict[str, str]:
        return dict(hooks.complaints(self.origin, self.program.assumptions.hook_problems))

    def _connect(self, hook: str) -> Any:
        method = getattr(self, f"_ask_{hook}")

        def callback(state: int, argument: int, out: int) -> int:
            try:
                return int(method(self._game_at(state), argument, out))
            except BaseException:
                return -1  # a fault, whose replay raises the exception again

        pointer = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 4)(callback)
        slot = ctypes.c_void_p.from_address(self._library.address(callback_name(hook)))
        slot.value = ctypes.cast(pointer, ctypes.c_void_p).value
        return pointer

    def _ask_estimate(self, game: AnyGame, player: int, out: int) -> int:
        ctypes.c_double.from_address(out).value = checked.estimate(game, player, self._estimate)
        return 0

    def _ask_observation(self, game: AnyGame, seat: int, _: int) -> int:
        return observation_key(game, seat) & (1 << 63) - 1

    def _ask_tactical_moves(self, game: AnyGame, _: int, out: int) -> int:
        codes = [self.move_code(move) for move in checked.tactical_moves(game)]
        (ctypes.c_int64 * len(codes)).from_address(out)[:] = [*codes]
        return len(codes)

    @property
    def hook_function(self) -> int:
        """The compiled `predicates()`. It writes its bit sets, or else fingerprints."""
        assert self.interface.predicates
        return self._library.address(self.interface.predicates.function)

    def _make_facts(self) -> Facts:
        game, hook = self.origin, self.interface.predicates
        if hook and hook.sets:
            return BitSetFacts(game, hook.sets, self.hook_function)
        if hook:
            return InternedFacts(game, self.hook_function, self._game_at)
        if problem := self.program.assumptions.hook_problems.get("predicates"):
            message = (
                f"{problem}. PAST uses predicates derived from the state in place of "
                f"{type(game).__name__}.predicates(), unless it is given compile=False."
            )
            warnings.warn(message, SlowRulesWarning, stacklevel=2)
        return self.facts_by(derive(sample_widely(game), type(game), self.fields))

    def facts_by(self, derived: Derived) -> Facts:
        if isinstance(self.interface.state, StreamForm):  # in which nothing has a fixed place
            return InterpretedFacts(derived, self._game_at)
        return DerivedFacts(derived, self.interface)

    def _game_at(self, address: int) -> AnyGame:
        """Right in every attribute that compiled code reads."""
        state, size = self.interface.state, self.interface.state_size
        if isinstance(state, StreamForm):
            size = ctypes.c_int64.from_address(address).value
        game = self.read_state(ctypes.string_at(address, size))
        own = attributes(self.origin)
        return fill(game, {name: own[name] for name in self.interface.constants if name in own})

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
            raise Misfit(game) from None
        ctypes.memmove(address, bytes(data), len(data))

    def read_state(self, data: bytes | bytearray) -> AnyGame:
        """A game with only the attributes that the state with these bytes has."""
        return self.interface.state.read(Buffer(bytearray(data)), 0)

    def read_fields(self, data: bytes | bytearray) -> dict[str, Any]:
        return attributes(self.read_state(data))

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
