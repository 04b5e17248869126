"""What runs in a worker process."""

import contextlib
import gc
import sys
import warnings

from outplay.arena.playing import referee
from outplay.arena.playing.trace import BYTES, Trace
from outplay.arena.running.shipping import CannotShip, unpack
from outplay.errors import OutplayError, SlowRulesWarning
from outplay.support import activity
from outplay.support.systems import system


def serve(descriptor: int, trace_descriptor: int, parent: int) -> None:
    """Read a packed plan, then answer each list of tickets with its games and any error."""
    system.end_with(parent, at_once=True)
    connection = system.inherited_connection(descriptor)
    trace = Trace(system.shared_memory(BYTES, trace_descriptor)[0])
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
