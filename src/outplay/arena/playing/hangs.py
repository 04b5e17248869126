"""Telling a hang from honest work.

A user's bot and the rules have a fixed time for each step. Compilation doesn't count, and a
built-in search may go on for as long as it keeps up a heartbeat, by reaching new positions.
"""

import contextlib
import ctypes
import math
import signal
import threading
import time
from collections.abc import Iterator
from types import FrameType
from typing import Any, Protocol

from outplay.arena.playing.entrants import Entrant
from outplay.arena.playing.trace import SEARCH, Step, Trace
from outplay.errors import RulesError, note_moves
from outplay.players.base import BuiltInPlayer
from outplay.support import activity
from outplay.support.systems import system

DEFAULT_SECONDS = 60.0
LOOK_SECONDS = 0.1
OUT_OF_TIME = "ran out of time on its clock"

_LONGEST_GAP = 0.5  # after a longer one, the watcher itself was asleep, as with Ctrl-Z
_TIME_MARGIN = 2
_TIME_NAMES = ("time", "seconds", "time_limit", "_time")


class Hung(BaseException):
    """Raised in a thread that has hung. Not an `Exception`, so that few handlers swallow it."""


class _Limits(Protocol):
    @property
    def hang_seconds(self) -> float | None: ...


def complaint(step: Step) -> str:
    if step.on_the_clock:
        return OUT_OF_TIME
    return f"hung: no answer in {step.allowed_seconds:g} s, the limit that hang_seconds sets"


def rules_failure(culprit: int, what: str, moves: list[str]) -> RulesError:
    """The error for rules that hung or ended their process."""
    where = ", during a built-in player's search," if culprit == SEARCH else ""
    error = RulesError(f"the rules{where} {what}")
    note_moves(error, moves)
    return error


def rules_allowance(plan: _Limits) -> float:
    return plan.hang_seconds or DEFAULT_SECONDS


def is_foreign(player: Any) -> bool:
    return isinstance(player, BuiltInPlayer) and player._is_foreign


def player_allowance(plan: _Limits, entrant: Entrant, player: Any) -> float:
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
def interrupting_hangs(trace: Trace) -> Iterator[None]:
    """Raise `Hung` in the calling thread when it hangs, for games that have no worker."""
    timer, player = Timer(trace), threading.get_ident()
    is_main = threading.current_thread() is threading.main_thread()
    overdue, was_woken, finished = None, False, threading.Event()

    def watch() -> None:
        nonlocal overdue, was_woken
        while not finished.wait(LOOK_SECONDS):
            if not timer.has_run_out():
                continue
            overdue, was_woken = trace.step, True
            if is_main:
                system.wake_main_thread()
            else:
                raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
                raise_in(ctypes.c_ulong(player), ctypes.py_object(Hung))
            finished.wait(1)  # a search needs a moment to stop its threads

    def handle(number: int, frame: FrameType | None) -> None:
        nonlocal was_woken
        is_ours, was_woken = was_woken, False
        if overdue == trace.step:
            raise Hung
        if not is_ours and callable(usual):
            usual(number, frame)

    with contextlib.ExitStack() as stack:
        if is_main:
            usual = signal.signal(system.WAKING_SIGNAL, handle) or signal.SIG_DFL
            stack.callback(_restore_handler, system.WAKING_SIGNAL, usual)
        stack.enter_context(activity.monitored_by(trace))
        watchdog = threading.Thread(target=watch, name="outplay-watchdog", daemon=True)
        watchdog.start()
        stack.callback(watchdog.join)
        stack.callback(finished.set)
        yield


def _restore_handler(number: int, handler: Any) -> None:
    if threading.current_thread() is threading.main_thread():  # another may close a generator
        signal.signal(number, handler)
