"""Telling a hang from honest work.

A user's bot and the rules have a fixed time for each step. Compilation doesn't count, and a
built-in search may go on for as long as it keeps reaching new positions.
"""

import contextlib
import ctypes
import functools
import itertools
import math
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from outplay import activity
from outplay.arena.entrants import Entrant
from outplay.arena.plan import Plan
from outplay.arena.trace import Step, Trace
from outplay.blame import is_users_file
from outplay.player_base import BuiltInPlayer

DEFAULT_SECONDS = 60.0
LOOK_SECONDS = 0.1

_LONGEST_GAP = 0.5  # after a longer one, the watcher itself was asleep, as with Ctrl-Z
_TIME_MARGIN = 2
_TIME_NAMES = ("time", "seconds", "time_limit", "_time")

_is_users_file = functools.lru_cache(maxsize=1024)(is_users_file)


class Hung(BaseException):
    """Raised in a thread that has hung. Not an `Exception`, so that few handlers swallow it."""


def complaint(step: Step) -> str:
    return f"hung: no answer in {step.allowed_seconds:g} s, the limit that hang_seconds sets"


def rules_allowance(plan: Plan) -> float:
    return plan.hang_seconds or DEFAULT_SECONDS


def is_foreign(player: Any) -> bool:
    return isinstance(player, BuiltInPlayer) and player._is_foreign


def player_allowance(plan: Plan, entrant: Entrant, player: Any) -> float:
    if entrant.built_in and is_foreign(player):
        return plan.hang_seconds or math.inf  # another library's search shows no progress
    if plan.hang_seconds or entrant.built_in:
        return rules_allowance(plan)
    written = [given for given in getattr(entrant.make, "args", ()) if isinstance(given, dict)]
    stated = [options.get(name) for options in written for name in _TIME_NAMES]
    for name in _TIME_NAMES:
        with contextlib.suppress(Exception):
            stated.append(getattr(player, name))
    times = [seconds for seconds in stated if isinstance(seconds, int | float) and seconds > 0]
    return DEFAULT_SECONDS + _TIME_MARGIN * max(times, default=0)


class Timer:
    """Times the steps of a trace from outside. Ask it every `LOOK_SECONDS`."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace
        self._seen: object = None
        self._looked_at = self._waited = 0.0

    def has_run_out(self) -> bool:
        step, now = self._trace.step, time.monotonic()
        if (seen := (step, self._trace.beats)) != self._seen:
            self._seen, self._waited = seen, 0.0
        elif not self._trace.paused:
            self._waited += min(now - self._looked_at, _LONGEST_GAP)
        self._looked_at = now
        return step.serial > 0 and self._waited > step.allowed_seconds


@contextlib.contextmanager
def showing_life(trace: Trace, after_each_look: Callable[[], None] | None = None) -> Iterator[None]:
    """Mark on `trace` the calling thread's compilations, and its built-in searches' progress."""
    player, finished = threading.get_ident(), threading.Event()
    display = activity._Activity.display
    compilations: list[
        tuple[int, list[FrameType]]
    ] = []  # each one's thread, and stack at the start

    @contextlib.contextmanager
    def compiling(description: str) -> Iterator[None]:
        compilations.append(began := (threading.get_ident(), _stack(threading.get_ident())))
        trace.pause(True)
        try:
            with display(description) if display else contextlib.nullcontext():
                yield
        finally:
            compilations.remove(began)
            trace.pause(bool(compilations))

    def awaited() -> object:
        for thread, outside in compilations[-1:]:  # the compiler plays sample games
            return _awaited([frame for frame in _stack(thread) if frame not in outside])
        if not trace.in_built_in:
            return None
        return _awaited([*itertools.takewhile(_is_not_the_referee, _stack(player))])

    def look() -> None:
        before = None
        while not finished.wait(LOOK_SECONDS):
            now = awaited()
            stuck, before = now is not None and now == before, now
            trace.pause(bool(compilations) and not stuck)
            if trace.in_built_in and not stuck:
                trace.beat()
            if after_each_look:
                after_each_look()

    thread = threading.Thread(target=look, name="outplay-pulse", daemon=True)
    activity.show_with(compiling)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        if activity._Activity.display is compiling:
            activity.show_with(display)
        thread.join()


def _stack(thread: int) -> list[FrameType]:
    """Innermost first."""
    innermost = sys._current_frames().get(thread)
    return [frame for frame, _ in traceback.walk_stack(innermost)] if innermost else []


def _is_not_the_referee(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") != "outplay.arena.referee"


def _awaited(stack: list[FrameType]) -> object:
    """What these calls are waiting for: a search's next node, or the end of a user's function."""
    call = None
    for frame in stack:
        if frame.f_code.co_qualname == "Crew.supervise":
            return frame, frame.f_locals["self"].nodes
        if _is_users_file(frame.f_code.co_filename):
            call = frame
    return call


@contextlib.contextmanager
def interrupting_hangs(trace: Trace) -> Iterator[None]:
    """Raise `Hung` in the calling thread when it hangs, for games that have no worker."""
    timer, player = Timer(trace), threading.get_ident()
    by_signal = threading.current_thread() is threading.main_thread()  # which also ends a sleep
    overdue = None

    def interrupt_if_overdue() -> None:
        nonlocal overdue
        if timer.has_run_out():
            overdue = trace.step
            if by_signal:
                signal.pthread_kill(player, signal.SIGURG)
            else:
                raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
                raise_in(ctypes.c_ulong(player), ctypes.py_object(Hung))
            time.sleep(1)  # a search needs a moment to stop its threads

    def handle(number: int, frame: FrameType | None) -> None:
        if overdue == trace.step:
            raise Hung

    with contextlib.ExitStack() as stack:
        if by_signal:
            usual = signal.signal(signal.SIGURG, handle) or signal.SIG_DFL
            stack.callback(_restore_handler, usual)
        stack.enter_context(showing_life(trace, interrupt_if_overdue))
        yield


def _restore_handler(handler: Any) -> None:
    if threading.current_thread() is threading.main_thread():  # another may close a generator
        signal.signal(signal.SIGURG, handler)
