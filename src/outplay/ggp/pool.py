"""Worker processes, started ahead of the matches that use them."""

import collections
import contextlib
import json
import os
import queue
import subprocess
import sys
import threading
from multiprocessing.connection import Pipe

from outplay.errors import OutplayError
from outplay.ggp.warm_up import warm_up
from outplay.ggp.worker import Message, Setup, Turn
from outplay.support.systems import system

_SPARES = 2  # a match may need a second while its first is grounding
_START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[1]); "
    "from outplay.ggp.worker import serve; serve(*map(int, sys.argv[2:]))"
)


class Worker:
    """It serves one match and is then killed, so nothing that it started can slow the next."""

    def __init__(self) -> None:
        self.connection, theirs = Pipe()
        with theirs:
            arguments = [json.dumps([*map(str, sys.path)]), theirs.fileno(), os.getpid()]
            self._tree = system.ProcessTree(
                [sys.executable, "-P", "-c", _START, *map(str, arguments)],
                handles=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
            )
        self._process = self._tree.process
        self._outbox: queue.SimpleQueue[Setup | Turn | None] = queue.SimpleQueue()
        threading.Thread(target=self._deliver, name="outplay-ggp", daemon=True).start()

    def send(self, message: Setup | Turn) -> None:
        """Never waits, however busy the worker is."""
        self._outbox.put(message)

    def receive(self) -> Message:
        try:
            message: Message = self.connection.recv()
        except (EOFError, OSError):
            return OutplayError(f"the match's process ended with status {self._process.wait()}")
        return message

    def kill(self) -> None:
        self._process.kill()
        self._outbox.put(None)

    def _deliver(self) -> None:
        while (message := self._outbox.get()) is not None:
            with contextlib.suppress(OSError):  # `receive` reports its death
                self.connection.send(message)
        self._tree.kill()


class Pool:
    """Ready to play from the moment it is made."""

    def __init__(self) -> None:
        warm_up()  # once, where the wait can be shown; the workers find the code on disk
        self._spares = collections.deque(Worker() for _ in range(_SPARES))
        for worker in self._spares:
            if isinstance(message := worker.receive(), OutplayError):
                self.close()
                raise message

    def take(self) -> Worker:
        self._spares.append(Worker())
        return self._spares.popleft()

    def close(self) -> None:
        while self._spares:
            self._spares.pop().kill()
