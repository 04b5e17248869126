"""What runs in a worker process."""

import contextlib
import ctypes
import os
import signal
import sys
import threading
import time
import warnings
from multiprocessing.connection import Connection

from outplay.arena import referee
from outplay.arena.shipping import CannotShip, unpack
from outplay.errors import OutplayError, SlowRulesWarning

_PR_SET_PDEATHSIG = 1
_WATCH_SECONDS = 0.2


def serve(descriptor: int, parent: int) -> None:
    """Read a packed plan, then answer each list of tickets with its games, or with an error."""
    _die_with(parent)
    os.set_inheritable(descriptor, False)  # or a bot's own child would hide this one's death
    connection = Connection(descriptor)
    with contextlib.suppress(EOFError, ConnectionError):
        try:
            plan = unpack(connection.recv())
            with warnings.catch_warnings(action="ignore", category=SlowRulesWarning):
                referee.warm_up(plan)  # the parent did the same, and has given the warning
            connection.send([])
            while True:
                games = [referee.play(plan, ticket) for ticket in connection.recv()]
                sys.stdout.flush()  # the process is ended without notice
                connection.send(games)
        except (OutplayError, CannotShip) as error:
            connection.send(error)


def _die_with(parent: int) -> None:
    if sys.platform == "linux":  # this works even while a bot's C code holds the interpreter
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, name="outplay-watch", daemon=True).start()
