"""Worker processes, each given the plan once and then a few tickets at a time.

They are new interpreters that import nothing of the user's: forking a process with threads is
unsafe, and `multiprocessing` would run the user's script again.
"""

import contextlib
import itertools
import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from multiprocessing.connection import Pipe, wait
from typing import Any

from outplay.arena.plan import Ticket
from outplay.arena.referee import PlayedGame
from outplay.errors import OutplayError

_BATCH_SECONDS = 0.05  # long enough to hide the messages, short enough to share the work evenly
_STANDARD_ERROR = 2
_START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from outplay.arena.worker import serve; serve(*map(int, sys.argv[2:]))"
)


def play_in_workers(parcel: bytes, tickets: Iterator[Ticket], jobs: int) -> Iterator[PlayedGame]:
    """The games of the packed plan, in the order of `tickets`."""
    with contextlib.ExitStack() as stack:
        workers = [stack.enter_context(contextlib.closing(_Worker())) for _ in range(jobs)]
        for worker in workers:
            worker.send(parcel)
        busy = {worker.connection: worker for worker in workers}
        finished: dict[int, list[PlayedGame]] = {}
        sent = delivered = 0
        while busy:
            ready: list[Any] = wait(busy)
            for worker in [busy[connection] for connection in ready]:
                if games := worker.receive():
                    finished[worker.batch_number] = games
                if batch := list(itertools.islice(tickets, worker.appetite)):
                    worker.assign(sent, batch)
                    sent += 1
                else:
                    del busy[worker.connection]
            while delivered in finished:
                yield from finished.pop(delivered)
                delivered += 1


class _Worker:
    def __init__(self) -> None:
        self.batch_number = 0
        self.appetite = 1
        """How many games to ask for next."""
        self._batch: list[Ticket] = []
        self._asked_at = 0.0
        self.connection, theirs = Pipe()
        path = json.dumps([*map(str, sys.path)])
        flags = ["-P", *["-O"] * sys.flags.optimize]
        with theirs:
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    *flags,
                    "-c",
                    _START,
                    path,
                    f"{theirs.fileno()}",
                    f"{os.getpid()}",
                ],
                stdin=subprocess.DEVNULL,
                stdout=_STANDARD_ERROR,  # a bot's print() mustn't end up among the results
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the parent, which then ends the workers
            )

    def send(self, message: object) -> None:
        try:
            self.connection.send(message)
        except OSError:
            raise self._death() from None

    def assign(self, number: int, batch: list[Ticket]) -> None:
        self.batch_number, self._batch, self._asked_at = number, batch, time.perf_counter()
        self.send(batch)

    def receive(self) -> list[PlayedGame]:
        """The games asked for, or none from a worker that has just become ready."""
        try:
            answer: list[PlayedGame] | Exception = self.connection.recv()
        except (EOFError, OSError):
            raise self._death() from None
        if isinstance(answer, Exception):
            raise answer
        quick = time.perf_counter() - self._asked_at < _BATCH_SECONDS
        self.appetite = self.appetite * 2 if quick else max(self.appetite // 2, 1)
        return answer

    def close(self) -> None:
        # The whole group, since a bot may have started programs of its own.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self.connection.close()

    def _death(self) -> OutplayError:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        status = self._process.returncode or 0
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        when = "during a game" if self._batch else "as it started"
        return OutplayError(
            f"a worker process ended {when} ({how}). A player may have crashed it, or memory "
            "may have run out; with one job, the games are played without workers"
        )
