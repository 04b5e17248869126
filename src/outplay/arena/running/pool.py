"""Worker processes, each given the plan once, watched as it plays, and replaced if it is lost.

They are new interpreters that import nothing of the user's: forking a process with threads is
unsafe, and `multiprocessing` would run the user's script again.
"""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from multiprocessing.connection import Pipe

from outplay.arena.playing import hangs
from outplay.arena.playing.plan import Plan, Ticket
from outplay.arena.playing.referee import PlayedGame
from outplay.arena.playing.trace import BYTES, Trace
from outplay.arena.running.batches import Batch, Forfeit, in_order
from outplay.errors import OutplayError
from outplay.support.systems import system

_BATCH_SECONDS = 0.1  # long enough to hide the messages, short enough to share the work evenly
_EXIT_SECONDS = 5
_STANDARD_ERROR = 2
_START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from outplay.arena.running.worker import serve; serve(*map(int, sys.argv[2:]))"
)

_Answer = tuple[list[PlayedGame], Exception | None]


def play_in_workers(
    plan: Plan, parcel: bytes, tickets: Iterator[Ticket], jobs: int
) -> Generator[PlayedGame, None, None]:
    """The games of the packed plan, in the order of `tickets`."""
    with (
        ThreadPoolExecutor(jobs, "outplay-pool") as threads,
        contextlib.closing(Pool(parcel)) as pool,
    ):
        yield from in_order(
            plan,
            tickets,
            lambda batch: threads.submit(pool.play, batch),
            lambda: jobs,
            _BATCH_SECONDS,
        )


class Pool:
    """A process for each thread that calls `play`, so that no two games share an interpreter.

    With `one_start_at_a_time`, the first process compiles and the others find its code on disk.
    """

    def __init__(self, parcel: bytes, *, one_start_at_a_time: bool = False) -> None:
        self._parcel = parcel
        self._processes: dict[int, _Process] = {}
        self._lock = threading.Lock()
        self._first_start = threading.Lock()
        self._compiled = not one_start_at_a_time
        self._closed = False

    def play(self, tickets: list[Ticket]) -> Batch:
        started = time.perf_counter()
        results: list[PlayedGame | Forfeit] = []
        waiting: list[list[Ticket] | Forfeit | Exception] = [tickets]
        tried_again: set[Ticket | None] = set()
        while waiting and not isinstance(part := waiting.pop(), Exception):
            if isinstance(part, Forfeit):
                results.append(part)
            elif part:
                try:
                    games, error = self._ask(part)
                except _Lost as lost:
                    waiting += reversed(lost.what_follows(part, tried_again))
                else:
                    results += games
                    waiting += [error] if error else []
        failure = part if isinstance(part, Exception) else None
        return Batch(results, failure, time.perf_counter() - started)

    def close(self) -> None:
        """End the processes. Any thread may call this, and those in `play` then leave it."""
        with self._lock:
            self._closed = True
            while self._processes:
                self._processes.popitem()[1].end()

    def _ask(self, tickets: list[Ticket]) -> _Answer:
        thread = threading.get_ident()
        with self._lock:
            if self._closed:
                raise CancelledError
            if is_new := thread not in self._processes:
                self._processes[thread] = _Process()
            process = self._processes[thread]
        try:
            error = self._start(process) if is_new else None
            answer = ([], error) if error else process.ask(tickets)
        except _Lost:
            self._discard(thread)
            raise
        if error:
            self._discard(thread)
        return answer

    def _start(self, process: "_Process") -> Exception | None:
        with self._first_start:
            if not self._compiled:
                error = process.ask(self._parcel)[1]
                self._compiled = True
                return error
        return process.ask(self._parcel)[1]

    def _discard(self, thread: int) -> None:
        with self._lock:
            if process := self._processes.pop(thread, None):
                process.end()


class _Lost(Exception):
    """A process hung, or ended with `status`."""

    def __init__(self, trace: Trace, status: int | None) -> None:
        self._step, self._moves, self._status = trace.step, trace.moves, status

    def what_follows(
        self, tickets: list[Ticket], tried_again: set[Ticket | None]
    ) -> list[list[Ticket] | Forfeit | Exception]:
        """The games before the one it was playing went with it, and are played again."""
        index, seat = self._step.game, self._step.seat
        ticket = tickets[index] if self._step.serial and index >= 0 else None
        may_be_innocent = self._status in system.KILLED_FROM_OUTSIDE or (
            self._status is not None and not ticket
        )
        if may_be_innocent and ticket not in tried_again:
            tried_again.add(ticket)
            return [tickets]
        if self._status is None:
            what = hangs.complaint(self._step)
        else:
            what = f"ended the process ({system.describe_exit(self._status)})"
            if not ticket:
                return [OutplayError(f"loading the game and the players in a worker {what}")]
        if ticket and seat >= 0:
            forfeit = Forfeit(ticket, seat, self._moves, f"choose() {what}")
            return [tickets[:index], forfeit, tickets[index + 1 :]]
        return [tickets[: max(index, 0)], hangs.rules_failure(seat, what, self._moves)]


class _Process:
    def __init__(self) -> None:
        self._connection, theirs = Pipe()
        memory, shared = system.shared_memory(BYTES)
        assert shared is not None
        try:
            self._trace = Trace(memory)
            flags = ["-P", *["-O"] * sys.flags.optimize]
            arguments = [json.dumps([*map(str, sys.path)]), theirs.fileno(), shared, os.getpid()]
            self._tree = system.ProcessTree(
                [sys.executable, *flags, "-c", _START, *map(str, arguments)],
                handles=[theirs.fileno(), shared],
                stdin=subprocess.DEVNULL,
                stdout=_STANDARD_ERROR,  # a bot's print() mustn't end up among the results
            )
            self._process = self._tree.process
        finally:
            theirs.close()
            system.release(shared)

    def ask(self, message: object) -> _Answer:
        timer = hangs.Timer(self._trace)
        with contextlib.suppress(EOFError, OSError):
            self._connection.send(message)
            while not self._connection.poll(hangs.LOOK_SECONDS):
                if timer.has_run_out():
                    raise _Lost(self._trace, None)
                if self._process.poll() is not None:  # a bot's fork may hold the pipe open
                    break
            else:
                answer: _Answer = self._connection.recv()
                return answer
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        raise _Lost(self._trace, self._process.returncode or 0)

    def end(self) -> None:
        self._tree.kill()  # with any programs that a bot has started
