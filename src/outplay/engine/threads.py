"""Running a search on worker threads while the caller keeps the clock and takes Ctrl-C."""

import contextlib
import functools
import math
import queue
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar

from outplay.engine.line import NO_LIMIT, Line, Stop
from outplay.errors import RulesError
from outplay.game import AnyGame
from outplay.native.language import Struct
from outplay.native.workers import Task
from outplay.rules import checked
from outplay.rules.context import Exit, Left
from outplay.rules.table import Rules
from outplay.support import activity

KEEP_GOING = 1

_LONGEST_WAIT = 0.05  # Ctrl-C may land on another thread, and then doesn't end a wait
_TICK = 0.2
_MOMENT = 0.0005
_PATIENCE = 5.0
_GRACE = 0.1
_ATTEMPTS = 5

_Limit = Callable[[], float]
_outer_limits: ContextVar[tuple[_Limit, ...]] = ContextVar("outer_limits", default=())


@contextlib.contextmanager
def limited_by(seconds_left: _Limit) -> Iterator[None]:
    """Searches started inside run out of time no later than `seconds_left()` does."""
    token = _outer_limits.set((*_outer_limits.get(), seconds_left))
    try:
        yield
    finally:
        _outer_limits.reset(token)


def stopped_by(event: threading.Event) -> contextlib.AbstractContextManager[None]:
    """Searches started inside behave as if their time ran out once `event` is set."""
    return limited_by(lambda: 0.0 if event.is_set() else math.inf)


class Clock:
    """Seconds since it was made, leaving out compilation."""

    def __init__(self, limit: float | None, *, stoppable: bool = True) -> None:
        self._outer = _outer_limits.get() if stoppable else ()
        self._limit = math.inf if limit is None else limit
        self._compiling = activity.compile_meter()
        self._start = time.perf_counter() - self._compiling.seconds_with_loading

    def elapsed(self) -> float:
        return time.perf_counter() - self._compiling.seconds_with_loading - self._start

    def remaining(self) -> float:
        return min([self._limit - self.elapsed(), *(limit() for limit in self._outer)])


class Halted(Exception):
    """The caller wants no more."""


class ThreadPool:
    """A line for each thread. `supervise` is for the caller, and the rest for its `work`."""

    def __init__(self, rules: Rules, threads: int) -> None:
        self.rules = rules
        self.lines = [Line(rules) for _ in range(threads if rules.compiled else 1)]
        self.broken = False
        """A thread was stopped by force, so nothing that it has touched may be used again."""
        self._halted = False
        # Not a SimpleQueue, which waits for ever if a short timeout passes before it begins to.
        self._mail: queue.Queue[Callable[[], object] | None] = queue.Queue()

    @property
    def nodes(self) -> int:
        return sum(line.nodes for line in self.lines)

    def start(self, game: AnyGame) -> None:
        for line in self.lines:
            line.start(game)

    @activity.awaiting_rules()
    def supervise(
        self,
        work: Callable[[], object],
        clock: Clock,
        *,
        tick: Callable[[], object] | None = None,
        ready: Callable[[], bool] = lambda: True,
    ) -> None:
        """Run `work` on another thread until it ends or time is up, and raise what it raises.

        However short the time, the work gets a moment to become `ready` with some answer.
        """
        self._halted = False
        self._signal(0)
        self.limit_nodes(None, 1)
        mail = self._mail = queue.Queue()
        task = Task(work, when_done=lambda: mail.put(None))
        try:
            self._serve(clock, tick)
            patience = Clock(_PATIENCE, stoppable=False)
            while not ready() and patience.remaining() > 0 and not task.wait(_MOMENT):
                pass
        finally:
            self._halt(task)
        error, task.error = task.error, None
        if error is None or self.broken or isinstance(error, Halted):
            return
        if not isinstance(error, Left):
            raise error
        if error.code == Stop.NO_ODDS:
            raise RulesError(checked.NO_ODDS)
        if error.code != Exit.INTERRUPTED:
            raise error

    def post(self, message: Callable[[], object]) -> None:
        """Have the caller's thread call `message`."""
        self._mail.put(message)

    def post_and_wait(self, message: Callable[[], object]) -> None:
        done = threading.Event()
        self.post(message)
        self.post(done.set)
        while not done.wait(_LONGEST_WAIT):
            self._check_halted()

    def limit_nodes(self, more: int | None, threads: int) -> None:
        """Share out a budget of further nodes among the first `threads` lines."""
        for line in self.lines:
            line.node_limit = NO_LIMIT if more is None else line.nodes + max(more, 0) // threads

    def call(self, function: int, *arguments: Struct) -> int:
        """Run a native function on the first line."""
        self._check_halted()
        return self.lines[0].context.call(function, *(item.address for item in arguments))

    def race(self, function: int, searches: Sequence[Struct]) -> int:
        """Run `function` on each line's search at once. Return the index of one that finished.

        A search that returns `KEEP_GOING` leaves the others to finish their work.
        """
        if len(searches) == 1:
            self.call(function, searches[0])
            return 0
        finished: list[int] = []
        codes: list[int] = []  # not the exceptions, whose tracebacks would keep the table alive
        errors: list[Exception] = []

        def run(index: int) -> None:
            answer = None
            try:
                answer = self.lines[index].context.call(function, searches[index].address)
                finished.append(index)
            except Left as left:
                codes.append(left.code)
            except Exception as error:
                errors.append(error)
            finally:
                if answer != KEEP_GOING:
                    self._signal(1)

        helpers = []
        try:
            for index in range(1, len(searches)):
                helpers.append(Task(functools.partial(run, index)))
            run(0)
        except BaseException:
            self._signal(1)
            raise
        finally:
            for helper in helpers:
                helper.wait()
        self._signal(0)
        self._check_halted()  # after clearing the signal, so that the caller's is never lost
        if errors:
            raise errors[0]
        if finished:
            return finished[0]
        raise Left(max(codes))  # one thread had a reason, and interrupted the rest

    def _check_halted(self) -> None:
        if self._halted:
            raise Halted

    def _signal(self, interrupt: int) -> None:
        for line in self.lines:
            line.context.fields.interrupt = interrupt

    def _serve(self, clock: Clock, tick: Callable[[], object] | None) -> None:
        next_tick, nodes = clock.elapsed() + _TICK, self.nodes
        while (remaining := clock.remaining()) > 0:
            try:
                message = self._mail.get(timeout=min(remaining, _LONGEST_WAIT))
            except queue.Empty:
                if nodes != (nodes := self.nodes):
                    activity.beat()
            else:
                activity.beat()
                if message is None:
                    return
                message()
            if tick and clock.elapsed() >= next_tick:
                next_tick = clock.elapsed() + _TICK
                tick()

    def _halt(self, task: Task) -> None:
        self._halted = True
        self._signal(1)
        was_broken, self.broken = self.broken, True  # a second Ctrl-C may cut this short
        if task.wait(_GRACE):
            self.broken = was_broken
            return
        # Bridged rules may be in a loop of their own. One that swallows the exception, or sits
        # in a C function, is left behind: its thread is a daemon, and keeps its memory alive.
        task.reusable = False
        for _ in range(_ATTEMPTS):
            if task.thread_id:
                self.rules.interrupt(task.thread_id)
            if task.wait(_GRACE):
                return
