"""The table filled with callbacks into CPython, for any game that doesn't compile."""

import contextlib
import ctypes
import functools
import itertools
import operator
from array import array
from collections.abc import Callable, Iterator
from typing import Any

from outplay.game import AnyGame, Estimate, has_method, player_count
from outplay.native import jit
from outplay.rules import checked
from outplay.rules.context import LEAVE_IR, Exit, Fields
from outplay.rules.deriving import derive
from outplay.rules.facts import Facts
from outplay.rules.freezing import Freezer, UnreadableState, freeze
from outplay.rules.hook import BitSets, Interned
from outplay.rules.objects import SCALARS, attributes
from outplay.rules.positions import Position
from outplay.rules.sampling import Sample, copy_move, sample_widely, table_digest
from outplay.rules.snapshot import _lasting, copy_game, copy_sharing
from outplay.rules.table import FUNCTIONS, Feature, Misfit, Rules, Selection, Table, features_of

_MOST_REMEMBERED, _REMEMBERED_BYTES = 50_000, 64 << 20
_SELECTIONS: dict[int, Callable[[AnyGame], list[Any]]] = {
    Selection.LEGAL: checked.legal_moves,
    Selection.WORTH_SEARCHING: checked.moves_worth_searching,
    Selection.TACTICAL: checked.tactical_moves,
}


class _Interrupted(BaseException):
    """Raised in a search thread that is stuck in the user's code."""


@functools.cache
def _shims() -> jit.Library:
    """Each calls its callback, then leaves if that failed: CPython's frames can't be jumped."""
    parts = [LEAVE_IR]
    for name in (*FUNCTIONS, "facts", "unseen"):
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


class _PythonFacts(Facts):
    def __init__(self, game: AnyGame, function: int) -> None:
        self.function, self.own = function, has_method(game, "predicates")
        sample = sample_widely(game)
        self.mask: Callable[[AnyGame], int]
        self._name: Callable[[int], str]
        if self.own:
            games = [step.game for step in sample.steps]
            hook = BitSets.of(games) or Interned(games)
            self.words, self.mask = hook.words, hook.mask
            self._name = lambda index: hook.name(index, game)
        else:
            derived = derive(sample, type(game))
            self.words, self._name = derived.words, derived.name
            self.mask = lambda position: derived.root.mask(position, 0)

    def name(self, index: int) -> str:
        return self._name(index)


class Bridge(Rules):
    """A state's bytes are unused: its address is the key to a Python object."""

    compiled = False

    def __init__(self, game: AnyGame, estimate: Estimate | None, sample: Sample, why: str) -> None:
        self.origin = copy_game(game)
        self.slow_reason = why
        self.has_chance = sample.has_chance
        self.failure: BaseException | None = None
        self._estimate = estimate
        self._jobs = 0
        self._states: dict[int, AnyGame] = {}
        self._positions: dict[int, Position] = {}
        self._uncopied: dict[int, Any] = {}
        self._codes: dict[Any, int] = {}
        self._moves: list[Any] = []
        self._unique_keys = itertools.count(1)
        self._features = features_of(game, estimate is not None)
        # An adapter may offer a key that suits the bridge, but that the compiler shouldn't see.
        hooks = [name for name in ("position_key", "_bridge_key") if has_method(game, name)]
        self._key_of: Callable[[AnyGame], Any]
        self._key_of = operator.methodcaller(hooks[0]) if hooks else lambda position: position
        self._table_names = set(sample.tables)
        self._tables: dict[int, Any] = {}
        self._digests: dict[int, bytes] = {}
        self.bytes_per_state = _rough_size(game, self._table_names)
        self._most_remembered = min(_MOST_REMEMBERED, _REMEMBERED_BYTES // self.bytes_per_state)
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
        )

    def _connect(self, name: str, count: int) -> Any:
        method: Callable[..., int | None] = getattr(self, f"_on_{name}")

        def callback(context: int, *arguments: int) -> int:
            try:
                return method(*arguments) or 0
            except BaseException as error:
                stuck = isinstance(error, _Interrupted)
                Fields.from_address(context).exit = Exit.INTERRUPTED if stuck else Exit.FIRST_FAULT
                self.failure = error
                return 0

        pointer = ctypes.CFUNCTYPE(*[ctypes.c_int64] * (2 + count))(callback)  # ignores the rest
        slot = ctypes.c_void_p.from_address(self._library.address(f"{name}.callback"))
        slot.value = ctypes.cast(pointer, ctypes.c_void_p).value
        return pointer

    def _function(self, name: str, count: int) -> int:
        """The address of a function that not every table has."""
        self._callbacks.append(self._connect(name, count))
        return self._library.address(name)

    def _make_facts(self) -> Facts:
        self._python_facts = _PythonFacts(self.origin, self._function("facts", 2))
        return self._python_facts

    def write_state(self, game: AnyGame, address: int) -> None:
        known = {digest: self._tables[key] for key, digest in self._digests.items()}
        own = attributes(game)
        sharing = {}
        for name in self._table_names & own.keys():
            digest = table_digest(own[name])
            if digest is not None:
                table = known[digest] if digest in known else copy_game([own[name]])[0]
                sharing[id(own[name])] = self._tables[id(table)] = table
                self._digests[id(table)] = digest
        self._place(address, Position(copy_game(game, sharing)))
        self._uncopied = _lasting[type(game)] | self._tables

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        self._jobs += 1
        try:
            yield
        finally:
            self._jobs -= 1
            if not self._jobs:
                self._states.clear()
                self._positions.clear()
                self._room = self._most_remembered
        # The tables that states share must really have stayed constant.
        if any(table_digest(self._tables[key]) != digest for key, digest in self._digests.items()):
            raise Misfit

    def move_value(self, code: int) -> Any:
        return copy_move(self._moves[code])

    def move_code(self, move: Any) -> int:
        # 1, 1.0 and True are equal as dict keys, but `play` could tell them apart.
        key = (type(move), move) if type(move) in SCALARS else self._move_key(move)
        code = self._codes.setdefault(key, len(self._moves))
        if code == len(self._moves):
            self._moves.append(copy_move(move))
        return code

    @staticmethod
    def _move_key(move: Any) -> Any:
        if type(move) is tuple and all(type(item) is int for item in move):
            return move
        try:
            return freeze(move)
        except UnreadableState:
            return type(move), move

    def interrupt(self, thread_id: int) -> None:
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(thread_id), ctypes.py_object(_Interrupted)
        )

    def _place(self, state: int, position: Position) -> int | None:
        self._positions[state], self._states[state] = position, position.game
        return position.turn

    def _after(self, position: Position, move: int, in_place: bool) -> Position:
        game = position.game
        if not in_place:
            game = copy_sharing(game, self._uncopied.copy())
        game.play(self.move_value(move))
        return Position(game, checked.turn(game))

    def _pack_moves(self, moves: list[Any]) -> bytes:
        return array("q", map(self.move_code, moves)).tobytes()

    def _on_turn(self, state: int) -> int:
        return checked.turn(self._states[state])

    def _on_moves(self, state: int, out: int) -> int:
        codes = self._pack_moves(checked.legal_moves(self._states[state]))
        ctypes.memmove(out, codes, len(codes))
        return len(codes) >> 3

    def _on_ranked_moves(self, state: int, selection: int, out: int, priorities: int) -> int:
        position = self._positions[state]
        if position.ranked is None or position.ranked[0] != selection:
            game = position.game
            moves = _SELECTIONS[selection](game)
            ranks = [checked.move_priority(game, move) for move in moves] if self._ranks else ()
            position.ranked = selection, self._pack_moves(moves), array("d", ranks).tobytes()
        _, codes, packed_ranks = position.ranked
        ctypes.memmove(out, codes, len(codes))
        if packed_ranks:
            ctypes.memmove(priorities, packed_ranks, len(packed_ranks))
        return len(codes) >> 3

    def _on_play(self, state: int, move: int) -> int | None:
        position = self._positions[state]
        return self._place(state, self._after(position, move, in_place=not position.shared))

    def _on_advance(self, state: int, child: int, move: int) -> int | None:
        parent = self._positions[state]
        position = parent.children.get(move)
        if position is None:
            position = self._after(parent, move, in_place=False)
            if self._room:
                self._room -= 1
                parent.children[move], position.shared = position, True
        return self._place(child, position)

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
        freezer = Freezer(self._digests)
        try:
            freezer.add((self._key_of(game), banked + 0.0))
        except UnreadableState:
            freezer.add(next(self._unique_keys))  # no transpositions, but never a wrong one
        return int.from_bytes(freezer.digest(8), "little", signed=True)

    def _on_bounds(self, state: int, out: int) -> None:
        _write_floats(out, *checked.bounds(self._states[state]))

    def _on_facts(self, state: int, out: int) -> None:
        facts = self._python_facts
        data = facts.mask(self._states[state]).to_bytes(8 * facts.words, "little")
        ctypes.memmove(out, data, len(data))

    def _on_chance_weight(self, state: int, move: int, out: int) -> None:
        _write_floats(out, checked.chance_weight(self._states[state], self.move_value(move)))


def _write_floats(address: int, *values: float) -> None:
    (ctypes.c_double * len(values)).from_address(address)[:] = list(values)


def _rough_size(game: AnyGame, shared: set[str]) -> int:
    freezer = Freezer()
    try:
        freezer.add([value for name, value in attributes(game).items() if name not in shared])
    except UnreadableState:
        return 4096
    return 400 + 40 * len(freezer.tokens) + 4 * len(repr(freezer.tokens))
