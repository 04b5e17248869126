"""The table filled with callbacks into CPython, for any game that doesn't compile."""

import contextlib
import ctypes
import functools
import itertools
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
from outplay.rules.sampling import Sample, copy_move, sample_widely, table_digest
from outplay.rules.snapshot import copy_game
from outplay.rules.table import FUNCTIONS, Feature, Misfit, Rules, Selection, Table, features_of

_Callback = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 6)
_SELECTIONS = {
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
        self._codes: dict[Any, int] = {}
        self._moves: list[Any] = []
        self._unique_keys = itertools.count(1)
        self._features = features_of(game, estimate is not None)
        self._has_key = has_method(game, "position_key")
        self._table_names = set(sample.tables)
        self._tables: dict[int, Any] = {}
        self._digests: dict[int, bytes] = {}
        self.bytes_per_state = _rough_size(game, self._table_names)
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
                return method(*arguments[:count]) or 0
            except BaseException as error:
                stuck = isinstance(error, _Interrupted)
                Fields.from_address(context).exit = Exit.INTERRUPTED if stuck else Exit.FIRST_FAULT
                self.failure = error
                return 0

        pointer = _Callback(callback)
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
        self._states[address] = copy_game(game, sharing)

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        self._jobs += 1
        try:
            yield
        finally:
            self._jobs -= 1
            if not self._jobs:
                self._states.clear()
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

    def _write_moves(self, moves: list[Any], address: int) -> int:
        (ctypes.c_int64 * len(moves)).from_address(address)[:] = [self.move_code(m) for m in moves]
        return len(moves)

    def _on_turn(self, state: int) -> int:
        return checked.turn(self._states[state])

    def _on_moves(self, state: int, out: int) -> int:
        return self._write_moves(checked.legal_moves(self._states[state]), out)

    def _on_ranked_moves(self, state: int, selection: int, out: int, priorities: int) -> int:
        game = self._states[state]
        moves = _SELECTIONS[Selection(selection)](game)
        if self._features & Feature.PRIORITY:
            _write_floats(priorities, *(checked.move_priority(game, move) for move in moves))
        return self._write_moves(moves, out)

    def _on_play(self, state: int, move: int) -> int:
        game = self._states[state]
        game.play(self.move_value(move))
        return checked.turn(game)

    def _on_advance(self, state: int, child: int, move: int) -> int:
        self._on_copy(state, child)
        return self._on_play(child, move)

    def _on_copy(self, state: int, target: int) -> None:
        self._states[target] = copy_game(self._states[state], self._tables)

    def _on_payoffs(self, state: int, out: int) -> None:
        _write_floats(out, *checked.payoffs(self._states[state]))

    def _on_estimate(self, state: int, player: int, out: int) -> None:
        _write_floats(out, checked.estimate(self._states[state], player, self._estimate))

    def _on_key(self, state: int) -> int:
        game = self._states[state]
        return self._key(game, checked.banked_margin(game))

    def _on_unbanked_key(self, state: int, out: int) -> int:
        game = self._states[state]
        _write_floats(out, checked.banked_margin(game))
        return self._key(game, 0.0)

    def _key(self, game: AnyGame, banked: float) -> int:
        freezer = Freezer(self._digests)
        try:
            freezer.add((game.position_key() if self._has_key else game, banked + 0.0))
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
