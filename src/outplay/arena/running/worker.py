"""What runs in a worker process."""

import contextlib
import ctypes
import gc
import os
import signal
import sys
import warnings
from multiprocessing.connection import Connection

from outplay.arena.playing import referee
from outplay.arena.playing.trace import Trace
from outplay.arena.running.shipping import CannotShip, unpack
from outplay.errors import OutplayError, SlowRulesWarning
from outplay.support import activity, orphans

_PR_SET_PDEATHSIG = 1


def serve(descriptor: int, trace_descriptor: int, parent: int) -> None:
    """Read a packed plan, then answer each list of tickets with its games and any error."""
    _die_with(parent)
    os.set_inheritable(descriptor, False)  # or a bot's own child would hide this one's death
    connection, trace = Connection(descriptor), Trace(trace_descriptor)
    os.close(trace_descriptor)
    sys.stdout = sys.stderr  # which is flushed at each line: the process is ended without notice
    with contextlib.suppress(EOFError, ConnectionError), activity.monitored_by(trace):
        games: list[referee.PlayedGame] = []
        try:
            plan = unpack(connection.recv())
            with warnings.catch_warnings(action="ignore", category=SlowRulesWarning):
                referee.warm_up(plan, trace)  # the parent did the same, and has given the warning
        except (OutplayError, CannotShip) as error:
            connection.send((games, error))
            return
        gc.freeze()  # the imports made a great many objects, and all of them last
        failure = None
        while True:
            trace.game = -1
            trace.rest()
            sys.stderr.flush()
            connection.send((games, failure))
            games, failure = [], None
            try:
                for trace.game, ticket in enumerate(connection.recv()):
                    games.append(referee.play(plan, ticket, trace))
            except OutplayError as error:
                failure = error


def _die_with(parent: int) -> None:
    if sys.platform == "linux":  # this works even while a bot's C code holds the interpreter
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    orphans.end_with(parent)
