"""Running searches for pages: a few at a time, each only for as long as its page listens."""

import asyncio
import collections
import contextlib
import threading
import traceback
import weakref
from collections.abc import AsyncGenerator, Callable, Iterator
from typing import Any

from fastapi import Request

from outplay import prepare
from outplay.engine.threads import Clock, limited_by, stopped_by
from outplay.game import AnyGame
from outplay.kinds import between_teams
from outplay.native.workers import Task
from outplay.position.views import as_known_to_mover
from outplay.rules.table import Rules
from outplay.support.tracebacks import describe, is_users_mistake

MAX_SECONDS = 30
MAX_THREADS = 4
MEGABYTES = 256
MAX_RUNNING = 6
MAX_WAITING = 16

_POLL = 0.02

Event = dict[str, Any]


class _Abandoned(Exception):
    """The page went away before its turn came."""


class Job:
    """What a search's own thread knows of its page."""

    def __init__(self) -> None:
        self.events: collections.deque[Event] = collections.deque()
        self.stop = threading.Event()
        self.status = ""

    @contextlib.contextmanager
    def holding(self, turn: threading.Semaphore, why: str) -> Iterator[None]:
        while not turn.acquire(timeout=5 * _POLL):
            self.status = why
            if self.stop.is_set():
                raise _Abandoned
        self.status = ""
        try:
            yield
        finally:
            turn.release()


class Searches:
    def __init__(self) -> None:
        self.jobs: set[Job] = set()
        self._slots = threading.Semaphore(MAX_RUNNING)
        self._turns: weakref.WeakKeyDictionary[Rules, threading.Semaphore]
        self._turns = weakref.WeakKeyDictionary()
        self._compiling: list[str] = []

    @contextlib.contextmanager
    def announce(self, description: str) -> Iterator[None]:
        """Tell every waiting page of a compilation, which holds up all searches."""
        self._compiling.append(f"{description}. This takes some seconds.")
        try:
            yield
        finally:
            self._compiling.pop()

    @contextlib.contextmanager
    def using_rules(self, job: Job, game: AnyGame) -> Iterator[None]:
        """Rules that run in CPython serve one search at a time."""
        rules = prepare.rules_for(as_known_to_mover(between_teams(game)))
        with contextlib.ExitStack() as stack:
            if not rules.compiled:
                job.events.append({"slow": rules.slow_reason})
                turn = self._turns.setdefault(rules, threading.Semaphore())
                why = "Waiting for another search: rules that don't compile serve one at a time."
                stack.enter_context(job.holding(turn, why))
            if job.stop.is_set():
                raise _Abandoned
            with limited_by(Clock(MAX_SECONDS).remaining):
                yield

    async def run(
        self, request: Request, work: Callable[[Job], Any]
    ) -> AsyncGenerator[Event, None]:
        """The events of `work`, which end with its `result` or an `error`."""
        if len(self.jobs) >= MAX_RUNNING + MAX_WAITING:
            yield {"error": "the server has too many searches waiting; try again in a moment"}
            return
        job, shown = Job(), ""
        self.jobs.add(job)
        task = Task(lambda: self._work(job, work))
        try:
            while not await request.is_disconnected():
                finished = task.wait(0)
                while job.events:
                    yield job.events.popleft()
                if finished:
                    return
                if (status := next(iter(self._compiling[-1:]), job.status)) != shown:
                    shown = status
                    yield {"status": status}
                await asyncio.sleep(_POLL)
        finally:
            job.stop.set()

    def _work(self, job: Job, work: Callable[[Job], Any]) -> None:
        try:
            with job.holding(self._slots, "Waiting for other searches."), stopped_by(job.stop):
                job.events.append({"result": work(job)})
        except _Abandoned:
            pass
        except BaseException as error:  # rules may even call sys.exit()
            job.events.append({"error": explain_error(error)})
        finally:
            self.jobs.discard(job)


def explain_error(error: BaseException) -> str:
    if is_users_mistake(error):
        return describe(error)
    traceback.print_exception(error)
    return f"Outplay failed with {type(error).__name__}; the server's terminal has the details"
