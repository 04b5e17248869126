"""The table filled with callbacks into CPython, for any game that doesn't compile."""

import bisect
import contextlib
import ctypes
import functools
import itertools
import operator
from array import array
from collections.abc import Callable, Collection, Iterator
from typing import Any

from outplay.chance.primitives import local
from outplay.game import (
    CHANCE,
    AnyGame,
    Estimate,
    has_method,
    player_count,
    unseen_moves,
    unwrapped,
)
from outplay.introspect.copying import copy_game, copy_sharing, lasting_objects
from outplay.introspect.digests import Freezer, UnreadableState
from outplay.introspect.objects import attributes
from outplay.introspect.watching import Watch
from outplay.limits import MAX_MOVES
from outplay.native import jit
from outplay.native.randomness import FRACTIONS
from outplay.rules import checked
from outplay.rules.bridge.move_codes import MoveCodes
from outplay.rules.bridge.object_playouts import ByCode, ByIndex, numbers_its_moves
from outplay.rules.bridge.positions import Position, Root
from outplay.rules.context import LEAVE_IR, Exit, Fault, Fields, draws_of
from outplay.rules.observations import observation_key
from outplay.rules.predicates.base import Facts
from outplay.rules.predicates.interpreted import InterpretedFacts, PythonFacts
from outplay.rules.predicates.shapes import Derived
from outplay.rules.sampling import Sample, copy_move
from outplay.rules.shared_tables import SharedTables
from outplay.rules.table import (
    FUNCTIONS,
    OPTIONAL_FUNCTIONS,
    Feature,
    Misfit,
    Rules,
    Selection,
    Table,
    features_of,
    optional_functions,
)

_MOST_REMEMBERED, _REMEMBERED_BYTES = 50_000, 64 << 20
_DRAWING = ("play", "advance", "playout", "redeal")
_SELECTIONS: dict[int, Callable[[AnyGame], list[Any]]] = {
    Selection.LEGAL: checked.legal_moves,
    Selection.WORTH_SEARCHING: checked.moves_worth_searching,
    Selection.TACTICAL: checked.tactical_moves,
}

# Setting `raw` writes only the bytes given, and is quicker than `memmove`, which drops the GIL.
_bytes_at = (ctypes.c_char * (8 * MAX_MOVES)).from_address


class _Interrupted(BaseException):
    """Raised in a search thread that is stuck in the user's code."""


@functools.cache
def _shims() -> jit.Library:
    """Each calls its callback, then leaves if that failed: CPython's frames can't be jumped."""
    parts = [LEAVE_IR]
    for name in (*FUNCTIONS, *OPTIONAL_FUNCTIONS, "facts", "count_moves", "playout"):
        parts.append(f"""
@{name}.callback = global ptr null
define i64 @{name}(ptr %context, i64 %a, i64 %b, i64 %c, i64 %d) {{
  %callback = load ptr, ptr @{name}.callback
  %result = call i64 %callback(ptr %context, i64 %a, i64 %b, i64 %c, i64 %d)
  %exit = getelementptr i8, ptr %context, i64 {Fields.exit.offset}
  %code = load i64, ptr %exit
  %fine = icmp eq i64 %code, 0
  br i1 %fine, label %done, label %failed
done:
  ret i64 %result
failed:
  call void @leave(ptr %context, i64 %code)
  unreachable
}}""")
    return jit.load_ir("\n".join(parts))


class SharedDataChanged(Exception):
    """Play has changed something that isn't copied with the position."""


class Bridge(Rules):
    """A state's bytes are unused: its address is the key to a Python object."""

    compiled = False

    def __init__(
        self,
        game: AnyGame,
        estimate: Estimate | None,
        sample: Sample,
        why: str,
        only_read: Collection[str] = (),
    ) -> None:
        """`only_read` names the sample's tables that no code can change."""
        self.origin = copy_game(game)
        self.slow_reason = why
        self.has_chance = sample.has_chance
        self.failure: BaseException | None = None
        self.tripwire: Watch | None = None
        """On data outside the game that play may change. The next job stops when it does."""
        self._estimate = estimate
        self._jobs = 0
        self._states: dict[int, AnyGame] = {}
        self._positions: dict[int, Position] = {}
        self._roots: list[Root] = []
        # Two sentinels may look alike, so keys and moves tell them apart by identity.
        lasting = self._lasting = lasting_objects(game)
        self._sentinels = {key: str(key).encode() for key in lasting}
        self._stand_ins = dict(self._sentinels)
        self._codes = MoveCodes(dict(self._stand_ins), set(map(type, lasting.values())))
        self._weighs = has_method(game, "chance_weight")
        self._has_move_objects = numbers_its_moves(game)
        self._unique_keys = itertools.count(1)
        self._features = features_of(game, estimate is not None)
        # An adapter may offer a key that suits the bridge, but that the compiler shouldn't see.
        hooks = [name for name in ("position_key", "_bridge_key") if has_method(game, name)]
        self._key_of: Callable[[AnyGame], Any]
        self._key_of = operator.methodcaller(hooks[0]) if hooks else lambda position: position
        self._table_names, self._only_read = list(sample.tables), only_read
        self.bytes_per_state = _rough_size(game, self._table_names)
        self._most_remembered = min(_MOST_REMEMBERED, _REMEMBERED_BYTES // self.bytes_per_state)
        if self._features & Feature.DRAWS:
            self._most_remembered = 0  # a move doesn't lead to the same position each time
        self._room = self._most_remembered
        self._ranks = bool(self._features & Feature.PRIORITY)
        self._library = _shims().duplicate()
        self._callbacks = [self._connect(name, count) for name, count in FUNCTIONS.items()]
        self.table = Table(
            8,
            player_count(game),
            self._features,
            -float("inf"),
            float("inf"),
            *(self._library.address(name) for name in FUNCTIONS),
            count_moves=self._function("count_moves", 1),
            playout=self._function("playout", 2),
            seats=player_count(unwrapped(game)),
            **{
                name: self._function(name, OPTIONAL_FUNCTIONS[name])
                for name in optional_functions(game)
            },
        )

    def _connect(self, name: str, count: int) -> Any:
        method: Callable[..., int | None] = getattr(self, f"_on_{name}")

        def callback(context: int, *arguments: int) -> int:
            try:
                return (method(context, *arguments) if wants_context else method(*arguments)) or 0
            except BaseException as error:
                self._fail(Fields.from_address(context), arguments[0], error)
                return 0

        wants_context = method.__code__.co_varnames[1] == "context"
        draws = self._features & Feature.DRAWS and name in _DRAWING
        signature = ctypes.CFUNCTYPE(*[ctypes.c_int64] * (2 + count))  # it ignores the rest
        pointer = signature(_with_draws(callback) if draws else callback)
        slot = ctypes.c_void_p.from_address(self._library.address(f"{name}.callback"))
        slot.value = ctypes.cast(pointer, ctypes.c_void_p).value
        return pointer

    def _fail(self, fields: Fields, state: int, error: BaseException) -> None:
        self.failure = error
        if isinstance(error, _Interrupted):
            fields.exit = Exit.INTERRUPTED
            return
        fields.exit = Exit.FIRST_FAULT
        with contextlib.suppress(Exception):  # the error is still reported, with fewer moves
            codes = self._codes.pack(self._unrecorded(self._positions[state], fields))
            ctypes.memmove(fields.trail + 8 * fields.trail_length, codes, len(codes))
            fields.trail_length += len(codes) >> 3

    def _unrecorded(self, position: Position, fields: Fields) -> list[Any]:
        game, played = position.playout or (None, [])
        if not isinstance(game, ByIndex):
            return played
        start = self._copy(Position(position.root.game, position.root)).game
        for code in _words(fields.trail_length).from_address(fields.trail):
            start.play(self.move_value(code))
        return game.retrace(start)

    def _function(self, name: str, count: int) -> int:
        """The address of a function that not every table has."""
        self._callbacks.append(self._connect(name, count))
        return self._library.address(name)

    def _make_facts(self) -> Facts:
        self._python_facts = PythonFacts(self.origin, self._function("facts", 2))
        return self._python_facts

    def facts_by(self, derived: Derived) -> Facts:
        return InterpretedFacts(derived, self._states.__getitem__)

    def write_state(self, game: AnyGame, address: int) -> None:
        game = copy_game(game)
        tables = SharedTables(game, self._table_names)
        self._lasting = lasting_objects(game)
        self._stand_ins |= tables.stand_ins(self._sentinels)
        checks = [seal.holds for seal in tables.seals_at_risk(self._only_read)]
        checks += [self.tripwire.holds] if self.tripwire else []
        self._roots.append(root := Root(game, tables, checks))
        self._place(address, position := Position(game, root))
        position.shared = True

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        self._jobs += 1
        try:
            yield
        except Fault:
            self._require_tables_unchanged()  # or else the fault may be of our making
            raise
        else:
            self._require_tables_unchanged()
        finally:
            self._jobs -= 1
            if not self._jobs:
                self._states.clear()
                self._positions.clear()
                self._roots.clear()
                self._stand_ins = dict(self._sentinels)
                self._room = self._most_remembered

    def _require_tables_unchanged(self) -> None:
        if any(root.tables.changed() for root in self._roots):
            raise Misfit from None

    def expect_no_revisits(self) -> None:
        self._room = 0

    def move_value(self, code: int) -> Any:
        return copy_move(self._codes.moves[code])

    def move_code(self, move: Any) -> int:
        return self._codes.code(move)

    def interrupt(self, thread_id: int) -> None:
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(thread_id), ctypes.py_object(_Interrupted)
        )

    def _place(self, state: int, position: Position) -> int | None:
        self._positions[state], self._states[state] = position, position.game
        return position.turn

    def _copy(self, position: Position) -> Position:
        root = position.root
        return Position(
            copy_sharing(position.game, self._lasting.copy(), root.tables.objects), root
        )

    def _to_play_on(self, state: int) -> Position:
        """The state's position, made its own, and with nothing known of it."""
        position = self._positions[state]
        if position.shared:
            position = self._copy(position)
            self._place(state, position)
        else:
            position.children = position.key = position.ranked = position.estimate = None
        return position

    def _on_turn(self, state: int) -> int:
        return checked.turn(self._states[state])

    def _on_moves(self, state: int, out: int) -> int:
        game = self._states[state]
        moves = game.legal_moves()
        if type(moves) is not list or not 0 < len(moves) <= MAX_MOVES:
            moves = checked.listed_moves(game, moves)
        _bytes_at(out).raw = self._codes.pack(moves)
        return len(moves)

    def _on_count_moves(self, state: int) -> int:
        return len(checked.legal_moves(self._states[state]))

    def _on_ranked_moves(self, state: int, selection: int, out: int, priorities: int) -> int:
        position = self._positions[state]
        if position.ranked is None or position.ranked[0] != selection:
            game = position.game
            moves = _SELECTIONS[selection](game)
            ranks = [checked.move_priority(game, move) for move in moves] if self._ranks else ()
            position.ranked = selection, self._codes.pack(moves), array("d", ranks).tobytes()
        _, codes, packed_ranks = position.ranked
        _bytes_at(out).raw = codes
        if packed_ranks:
            _bytes_at(priorities).raw = packed_ranks
        return len(codes) >> 3

    def _on_play(self, state: int, code: int) -> int | None:
        if self._has_move_objects and self._positions[state].shared:
            return self._on_advance(state, state, code)  # finding the object costs more than a copy
        position, move = self._to_play_on(state), self._codes.moves[code]
        game = position.game
        game.play(copy_move(move) if type(move) is list else move)
        if position.root.checks:
            _check(position.root)
        return checked.turn(game)

    def _on_advance(self, state: int, child: int, code: int) -> int | None:
        parent = self._positions[state]
        position = parent.children.get(code) if parent.children else None
        if position is None:
            position = self._copy(parent)
            position.game.play(copy_move(self._codes.moves[code]))
            if position.root.checks:
                _check(position.root)
            position.turn = checked.turn(position.game)
            if self._room and parent.shared:
                self._room -= 1
                parent.children = parent.children or {}
                parent.children[code], position.shared = position, True
        return self._place(child, position)

    def _on_playout(self, context: int, state: int, request: int) -> int:
        plies, randoms, log, function, chooser, out = _words(6).from_address(request)[:]
        choose, listed = function and _chooser_at(function), _bytes_at(out)
        position, signals = self._to_play_on(state), Fields.from_address(context)
        if position.playout is None:
            game = position.game
            if self._has_move_objects:
                game = ByCode(game) if log or choose else ByIndex(game)
            position.playout = game, []
        game, played = position.playout
        players, movers, before = self.table.players, [], len(played)
        # Dice without weights are as good as a player, and then nobody need ask whose turn it is.
        needs_turn = log or choose or self._weighs
        for bits in _words(plies).from_address(randoms):
            if signals.interrupt or game.is_over():
                break
            if needs_turn:
                turn = game.player
                if type(turn) is not int or not CHANCE <= turn < players:
                    turn = checked.turn(game)
                movers.append(turn)
            moves = game.legal_moves()
            if type(moves) is not list or not 0 < len(moves) <= MAX_MOVES:
                moves = checked.listed_moves(game, moves)
            if needs_turn and turn == CHANCE and self._weighs:
                totals = checked.odds(game, moves)
                top = choose(0, chooser, CHANCE, FRACTIONS) if choose else bits * FRACTIONS >> 64
                drawn = totals[-1] * (top / FRACTIONS)
                move = moves[bisect.bisect(totals, drawn, 0, len(moves) - 1)]
            elif choose:
                if turn != CHANCE and len(moves) > 1:
                    listed.raw = self._codes.pack_loosely(moves)
                move = moves[choose(0, chooser, turn, len(moves))]
            else:
                move = moves[bits * len(moves) >> 64]
            if type(move) is list:  # which `play` may consume, and the game may hold too
                duplicate = copy_move if list in map(type, move) else list.copy
                played.append(duplicate(move))
                game.play(duplicate(move))
            else:
                played.append(move)
                game.play(move)
        if position.root.checks:
            _check(position.root)
        count = len(played) - before
        if log:
            entries = array("q", bytes(16 * count))
            entries[::2], entries[1::2] = array("q", movers), array("q", self._codes.pack(played))
            _bytes_at(log).raw, position.playout = entries.tobytes(), None
        return count

    def _on_copy(self, state: int, target: int) -> None:
        position = self._positions[state]
        position.shared = True
        self._place(target, position)

    def _on_payoffs(self, state: int, out: int) -> None:
        _write_floats(out, *checked.payoffs(self._states[state]))

    def _on_estimate(self, state: int, player: int, out: int) -> None:
        position = self._positions[state]
        if position.estimate is None or position.estimate[0] != player:
            position.estimate = player, checked.estimate(position.game, player, self._estimate)
        ctypes.c_double.from_address(out).value = position.estimate[1]

    def _on_key(self, state: int) -> int:
        position = self._positions[state]
        if position.key is None:
            position.key = self._key(position.game, checked.banked_margin(position.game))
        return position.key

    def _on_unbanked_key(self, state: int, out: int) -> int:
        game = self._states[state]
        _write_floats(out, checked.banked_margin(game))
        return self._key(game, 0.0)

    def _key(self, game: AnyGame, banked: float) -> int:
        freezer = Freezer(self._stand_ins)
        try:
            freezer.add((self._key_of(game), banked + 0.0))
        except UnreadableState:
            freezer.add(next(self._unique_keys))  # no transpositions, but never a wrong one
        return int.from_bytes(freezer.digest(8), "little", signed=True)

    def _on_unseen(self, state: int) -> int:
        return unseen_moves(self._states[state])

    def _on_seat(self, state: int) -> int:
        return int(self._states[state].seat)

    def _on_redeal(self, state: int, seat: int) -> None:
        self._to_play_on(state).game.redeal(seat)

    def _on_observation(self, state: int, seat: int) -> int:
        return observation_key(self._states[state], seat)

    def _on_bounds(self, state: int, out: int) -> None:
        _write_floats(out, *checked.bounds(self._states[state]))

    def _on_facts(self, state: int, out: int) -> None:
        facts = self._python_facts
        data = facts.mask(self._states[state]).to_bytes(8 * facts.words, "little")
        ctypes.memmove(out, data, len(data))

    def _on_chance_weight(self, state: int, move: int, out: int) -> None:
        _write_floats(out, checked.chance_weight(self._states[state], self.move_value(move)))


def _with_draws(callback: Callable[..., int]) -> Callable[..., int]:
    def drawing(context: int, *arguments: int) -> int:
        local.supplied = draws_of(context)
        try:
            return callback(context, *arguments)
        finally:
            local.supplied = None

    return drawing


def _check(root: Root) -> None:
    for holds in root.checks:
        if not holds():
            raise SharedDataChanged


def _write_floats(address: int, *values: float) -> None:
    _bytes_at(address).raw = array("d", values).tobytes()


@functools.cache
def _chooser_at(address: int) -> Any:
    return ctypes.PYFUNCTYPE(*[ctypes.c_int64] * 5)(address)  # keeps the GIL, which is quicker


@functools.cache
def _words(count: int) -> Any:
    return ctypes.c_uint64 * count


def _rough_size(game: AnyGame, shared: Collection[str]) -> int:
    freezer = Freezer()
    try:
        freezer.add([value for name, value in attributes(game).items() if name not in shared])
    except UnreadableState:
        return 4096
    return 400 + 40 * len(freezer.tokens) + 4 * len(repr(freezer.tokens))
