"""Where the games are played: in this process, or in workers if that is worth their start."""

import itertools
import warnings
from collections.abc import Generator, Iterable
from time import perf_counter

from outplay.arena import referee
from outplay.arena.plan import Plan, Ticket
from outplay.arena.pool import play_in_workers
from outplay.arena.referee import PlayedGame
from outplay.arena.shipping import CannotShip, pack
from outplay.engine.options import all_threads

_TRIAL_SECONDS = 0.3
_WORKER_START_SECONDS = 1.5


def play_all(
    plan: Plan, jobs: int | None, tickets: Iterable[Ticket] | None = None, cluster: object = None
) -> Generator[PlayedGame, None, None]:
    """The games of `tickets`, or of the whole plan, in order. Closing this ends any workers."""
    waiting = iter(plan.tickets() if tickets is None else tickets)
    threads = max(entrant.threads for entrant in plan.entrants)
    first = list(itertools.islice(waiting, jobs or max(all_threads() // threads, 1)))
    workers, waiting = len(first), itertools.chain(first, waiting)
    if workers > 1 and jobs is None:
        dropped = yield from _play_while_quicker(plan, waiting, workers)
        workers, waiting = workers if dropped else 0, itertools.chain(dropped, waiting)
    if workers > 1:
        waiting, again = itertools.tee(waiting)
        try:
            for played in play_in_workers(pack(plan), waiting, workers):
                next(again)
                yield played
        except CannotShip as problem:
            message = f"the games are played one at a time, because {problem}"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
        waiting = again
    with referee.keeping_generators():
        for ticket in waiting:
            yield referee.play(plan, ticket)


def _play_while_quicker(
    plan: Plan, tickets: Iterable[Ticket], workers: int
) -> Generator[PlayedGame, None, list[Ticket]]:
    """Play here until it shows that workers would repay their start. Return the game dropped."""
    started, done = perf_counter(), 0

    def reconsider() -> None:
        spent = perf_counter() - started
        still_to_spend = spent / (done + 1) * (plan.total - done - 1)
        if spent > _TRIAL_SECONDS and still_to_spend * (1 - 1 / workers) > _WORKER_START_SECONDS:
            raise referee.Abandoned

    with referee.keeping_generators():
        for ticket in tickets:
            try:
                played = referee.play(plan, ticket, reconsider)
            except referee.Abandoned:
                return [ticket]
            done += 1
            yield played
    return []
