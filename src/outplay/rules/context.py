"""One thread's link to native code, and the way out of it.

Native code never checks for errors after a call. Whoever can't go on stores an exit code in the
context and jumps straight back to `Context.call`, so it must hold no lock at the time.
"""

import ctypes
import enum
import functools
from typing import Any

from outplay.chance.draws import Draws
from outplay.limits import MAX_PLIES, MAX_STATE_BYTES
from outplay.native import jit
from outplay.native.kernel import Kernel
from outplay.native.language import Ints, native, primitive
from outplay.native.memory import Block
from outplay.support import activity

ARENA_BYTES = 32 << 20


class Exit(enum.IntEnum):
    """Why a call ended. Codes from `FIRST_FAULT` up are the rules' own."""

    RETURNED = 0
    INTERRUPTED = 1  # the rules saw `interrupt` set
    FIRST_SEARCH_CODE = 2  # the searches number their own reasons from here
    FIRST_FAULT = 64


class Fields(ctypes.Structure):
    _fields_ = (
        ("jump_buffer", ctypes.c_int64 * 64),
        ("exit", ctypes.c_int64),
        ("interrupt", ctypes.c_int64),  # set by another thread; polled in the rules' loops
        # The rules' temporaries. They live for one call.
        ("arena_start", ctypes.c_int64),
        ("arena_top", ctypes.c_int64),
        ("arena_end", ctypes.c_int64),
        # Before each play, a search sets trail[ply] = move and trail_length = ply + 1, so that
        # a fault can be replayed from the root in CPython.
        ("trail", ctypes.c_int64),
        ("trail_length", ctypes.c_int64),
        ("edits", ctypes.c_int64),  # counts changes to data that a stored iterator has read ahead
        ("draws", ctypes.c_int64),  # the address of a `Draws`
        ("evaluator", ctypes.c_int64),  # this thread's sums for a learnt estimate
    )


LEAVE_IR = f"""
declare void @_longjmp(ptr, i32) noreturn nounwind
define internal void @leave(ptr %context, i64 %code) noreturn nounwind cold noinline {{
  %exit = getelementptr i8, ptr %context, i64 {Fields.exit.offset}
  store volatile i64 %code, ptr %exit
  call void @_longjmp(ptr %context, i32 1)
  unreachable
}}
"""
"""Defines `leave(context, code)` in a module."""

_GUARD_IR = """
declare i32 @_setjmp(ptr, ptr) returns_twice nounwind
define i64 @guard(ptr %context, ptr %function, i64 %a, i64 %b, i64 %c, i64 %d) {
  %jumped = call i32 @_setjmp(ptr %context, ptr null) returns_twice
  %first = icmp eq i32 %jumped, 0
  br i1 %first, label %run, label %left
run:
  %result = call i64 %function(ptr %context, i64 %a, i64 %b, i64 %c, i64 %d)
  ret i64 %result
left:
  ret i64 0
}
"""


@primitive(
    """%pointer = inttoptr i64 %context to ptr
       call void @leave(ptr %pointer, i64 %code)
       unreachable""",
    LEAVE_IR,
)
def leave(context: int, code: int) -> None:
    raise NotImplementedError("only native code can leave")


def pointer_ir(offset: int) -> str:
    """The body of a primitive that returns the pointer in one of the context's `Fields`."""
    return f"""%base = inttoptr i64 %context to ptr
        %field = getelementptr i8, ptr %base, i64 {offset}
        %pointer = load ptr, ptr %field
        ret ptr %pointer"""


@primitive(pointer_ir(Fields.draws.offset))
def draws_of(context: int) -> Draws:
    return Draws.view(Fields.from_address(context).draws)


@native
def draw(context: int, kind: int, argument: int) -> int:
    """What compiled rules call."""
    return draws_of(context).draw(kind, argument)


DRAWING = Kernel("random draws", draw)


@functools.cache
@activity.loading()
def _guard() -> tuple[jit.Library, Any]:
    library = jit.load_ir(_GUARD_IR)
    return library, library.function("guard", 6)


class Left(Exception):
    """Native code left early because it was interrupted, or for a search's own reason."""

    def __init__(self, code: int) -> None:
        self.code = code


class Fault(Exception):
    """The rules couldn't go on. `outplay.prepare.run` finds out why."""

    def __init__(self, code: int, trail: list[int], draws: Draws) -> None:
        self.code = code
        self.trail = trail
        self.root: Any = None
        """Where the trail starts, if a job has put another position there than its own."""
        # See `Draws`.
        self.first_luck, self.redealt_for = draws.first_luck, draws.redealt_for
        self.last_script = draws.script


class Context:
    def __init__(self) -> None:
        self._arena = Block(ARENA_BYTES)
        self._trail = Block(8 * (2 * MAX_PLIES))
        self._guard = _guard()[1]
        self.draws = Draws(scratch=Ints.array(MAX_STATE_BYTES // 8))
        self.fields = Fields(
            draws=self.draws.address,
            arena_start=self._arena.address,
            arena_end=self._arena.address + ARENA_BYTES,
            trail=self._trail.address,
        )
        self.address = ctypes.addressof(self.fields)
        self.trail = self._trail.integers

    def call(self, function: int, a: int = 0, b: int = 0, c: int = 0, d: int = 0) -> int:
        """Run `function(context, a, b, c, d)` without the GIL; raise `Left` or `Fault`."""
        result: int = self._guard(self.address, function, a, b, c, d)
        if code := self.fields.exit:
            self.fields.exit = Exit.RETURNED
            if code < Exit.FIRST_FAULT:
                raise Left(code)
            raise Fault(code, self.trail[: self.fields.trail_length].tolist(), self.draws)
        return result
