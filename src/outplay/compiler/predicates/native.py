"""The `Facts` of a compiled game."""

from __future__ import annotations

import contextlib
import ctypes
import threading
from collections.abc import Callable

from outplay.compiler.predicates import derived
from outplay.compiler.prelude.fingerprints import fingerprint
from outplay.compiler.problems import Unsupported
from outplay.compiler.translate import Interface
from outplay.game import AnyGame
from outplay.limits import MAX_PREDICATES
from outplay.native import jit
from outplay.native.memory import Block
from outplay.rules.predicates.base import Facts
from outplay.rules.predicates.hook import BitSets, Interned
from outplay.rules.predicates.shapes import Derived
from outplay.rules.sampling import sample_widely

_INDEX = 2 * MAX_PREDICATES - 1
"""The low bits of a slot are its index plus one, and the rest are those of the fingerprint."""

_LOOK_UP_IR = f"""
@links = global [5 x i64] zeroinitializer  ; hook, slots, slots - 1, words, learn or null
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
define i64 @facts(ptr %context, ptr %state, ptr noalias %out) nounwind {{
entry:
  %prints = alloca [{MAX_PREDICATES} x i64]
  %hook = load ptr, ptr @links
  %count = call i64 %hook(ptr %context, ptr %state, ptr %prints)
  %slots = load ptr, ptr getelementptr (i64, ptr @links, i64 1)
  %wrap = load i64, ptr getelementptr (i64, ptr @links, i64 2)
  %words = load i64, ptr getelementptr (i64, ptr @links, i64 3)
  %bytes = shl i64 %words, 3
  call void @llvm.memset.p0.i64(ptr %out, i8 0, i64 %bytes, i1 false)
  br label %each
each:
  %n = phi i64 [0, %entry], [%next, %onward]
  %more = icmp ult i64 %n, %count
  br i1 %more, label %start, label %done
start:
  %print.at = getelementptr i64, ptr %prints, i64 %n
  %print = load i64, ptr %print.at
  %home = lshr i64 %print, 40
  %upper = and i64 %print, {~_INDEX}
  br label %probe
probe:
  %try = phi i64 [%home, %start], [%further, %other], [%home, %learn]
  %may.learn = phi i1 [true, %start], [%may.learn, %other], [false, %learn]
  %place = and i64 %try, %wrap
  %slot.at = getelementptr i64, ptr %slots, i64 %place
  %slot = load atomic i64, ptr %slot.at monotonic, align 8
  %rest = xor i64 %slot, %upper
  %index = sub i64 %rest, 1
  %found = icmp ult i64 %index, {_INDEX}
  br i1 %found, label %set, label %other
other:
  %further = add i64 %try, 1
  %empty = icmp eq i64 %slot, 0
  br i1 %empty, label %missing, label %probe
missing:
  %learner = load volatile ptr, ptr getelementptr (i64, ptr @links, i64 4)
  %has.room = icmp ne ptr %learner, null
  %ask = and i1 %has.room, %may.learn
  br i1 %ask, label %learn, label %onward
learn:
  call void %learner(ptr %state)
  br label %probe
set:
  %word = lshr i64 %index, 6
  %shift = and i64 %index, 63
  %bit = shl i64 1, %shift
  %word.at = getelementptr i64, ptr %out, i64 %word
  %old = load i64, ptr %word.at
  %new = or i64 %old, %bit
  store i64 %new, ptr %word.at
  br label %onward
onward:
  %next = add i64 %n, 1
  br label %each
done:
  ret i64 0
}}
"""


class DerivedFacts(Facts):
    own = False

    def __init__(self, predicates: Derived, interface: Interface) -> None:
        self._derived = predicates
        ir = derived.generate(predicates, interface.state, interface.state_size)
        self._library = jit.load_ir(ir)
        self.words, self.function = predicates.words, self._library.address("facts")

    def name(self, index: int) -> str:
        return self._derived.name(index)


class BitSetFacts(Facts):
    """The compiled hook writes the words itself."""

    own = True

    def __init__(self, game: AnyGame, sets: BitSets, hook: int) -> None:
        self._game, self._sets = game, sets
        self.words, self.function = sets.words, hook

    def name(self, index: int) -> str:
        return self._sets.name(index, self._game)


class InternedFacts(Facts):
    """The compiled hook writes fingerprints. CPython is asked what a new one stands for."""

    own = True

    def __init__(self, game: AnyGame, hook: int, game_at: Callable[[int], AnyGame]) -> None:
        self._game, self._game_at = game, game_at
        self.interned = self._interned = Interned([step.game for step in sample_widely(game).steps])
        self.words = self._interned.words
        self._wrap = (1 << (256 * self.words - 1).bit_length()) - 1
        self._slots, self._entered = Block(8 * (self._wrap + 1)), 0
        self._lock, self._library = threading.Lock(), jit.load_ir(_LOOK_UP_IR)
        self._callback = ctypes.CFUNCTYPE(None, ctypes.c_int64)(self._learn)
        self._links = (ctypes.c_uint64 * 5).from_address(self._library.address("links"))
        learn = ctypes.cast(self._callback, ctypes.c_void_p).value or 0
        self._links[:] = [hook, self._slots.address, self._wrap, self.words, learn]
        self.function = self._library.address("facts")
        self._enter_new()

    def name(self, index: int) -> str:
        return self._interned.name(index, self._game)

    def _learn(self, state: int) -> None:
        # Native code has just got through the same hook, and can't take an exception from here.
        with self._lock, contextlib.suppress(Exception):
            self._interned.mask(self._game_at(state))
            self._enter_new()

    def _enter_new(self) -> None:
        slots, values = self._slots.bytes.cast("Q"), self._interned.values
        for index in range(self._entered, len(values)):
            try:
                code = fingerprint(values[index])
            except Unsupported:
                continue  # the compiled hook stops at it too
            place = code >> 40
            while slots[place & self._wrap]:
                place += 1
            slots[place & self._wrap] = code & ~_INDEX | index + 1
        self._entered = len(values)
        if self._interned.is_full:
            self._links[4] = 0
