"""Where the games are played: in this process, in workers, or on a cluster."""

import contextlib
import itertools
import math
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from time import perf_counter

from outplay.arena.playing import hangs, referee
from outplay.arena.playing.asking import runs_users_code
from outplay.arena.playing.plan import Plan, Ticket
from outplay.arena.playing.referee import PlayedGame
from outplay.arena.playing.trace import Trace
from outplay.arena.running.pool import play_in_workers
from outplay.arena.running.shipping import CannotShip, pack
from outplay.support.options import all_threads

_TRIAL_SECONDS = 0.3
_WORKER_START_SECONDS = 1.5


def play_all(
    plan: Plan, jobs: int | None, tickets: Iterable[Ticket] | None = None, cluster: object = None
) -> Generator[PlayedGame, None, None]:
    """The games of `tickets`, or of the whole plan, in order. Closing this ends any workers."""
    waiting = iter(plan.tickets() if tickets is None else tickets)
    if cluster is not None:
        from outplay.arena.running.cluster import play_on_cluster

        yield from play_on_cluster(plan, waiting, cluster)
        return
    threads = max(entrant.threads for entrant in plan.entrants)
    first = list(itertools.islice(waiting, jobs or max(all_threads() // threads, 1)))
    workers, waiting = len(first), itertools.chain(first, waiting)
    # Only another process can be stopped whatever a user's bot does.
    apart = plan.hang_seconds != math.inf and any(map(runs_users_code, plan.entrants))
    if workers > 1 and jobs is None and not apart:
        dropped = yield from _play_while_quicker(plan, waiting, workers)
        workers, waiting = workers if dropped else 0, itertools.chain(dropped, waiting)
    if workers > (0 if apart else 1):
        waiting, unplayed = itertools.tee(waiting)
        try:
            with contextlib.closing(play_in_workers(plan, pack(plan), waiting, workers)) as games:
                for played in games:
                    next(unplayed)
                    yield played
            return
        except CannotShip as problem:
            message = f"the games are played one at a time in this process, because {problem}"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
        waiting = unplayed
    yield from _play_here(plan, waiting)


def _play_here(
    plan: Plan, tickets: Iterable[Ticket], before_move: Callable[[], None] | None = None
) -> Generator[PlayedGame, None, list[Ticket]]:
    """Return the game that `before_move` abandoned, if it did."""
    trace = Trace()
    with referee.keeping_generators(), hangs.interrupting_hangs(trace):
        for ticket in tickets:
            try:
                played = referee.play(plan, ticket, trace, before_move)
            except referee.Abandoned:
                return [ticket]
            trace.rest()
            yield played
    return []


def _play_while_quicker(
    plan: Plan, tickets: Iterable[Ticket], workers: int
) -> Generator[PlayedGame, None, list[Ticket]]:
    """Play here until it shows that workers would repay their start."""
    started, begun = perf_counter(), 0

    def counted() -> Iterator[Ticket]:
        nonlocal begun
        for ticket in tickets:
            begun += 1
            yield ticket

    def reconsider() -> None:
        spent = perf_counter() - started
        still_to_spend = spent / begun * (plan.total - begun)
        if spent > _TRIAL_SECONDS and still_to_spend * (1 - 1 / workers) > _WORKER_START_SECONDS:
            raise referee.Abandoned

    return (yield from _play_here(plan, counted(), reconsider))
