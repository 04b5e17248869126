"""Where the games are played: in this process, or in workers if that is worth their start."""

import itertools
import warnings
from collections.abc import Generator
from time import perf_counter

from outplay.arena import referee
from outplay.arena.plan import Plan
from outplay.arena.pool import play_in_workers
from outplay.arena.referee import PlayedGame
from outplay.arena.shipping import CannotShip, pack
from outplay.engine.options import all_threads

_TRIAL_SECONDS = 0.3
_WORKER_START_SECONDS = 1.5


def play_all(plan: Plan, jobs: int | None) -> Generator[PlayedGame, None, None]:
    """Every game, in the order of the tickets. Closing the generator ends any workers."""
    done = 0
    threads = max(entrant.threads for entrant in plan.entrants)
    workers = min(jobs or all_threads() // threads, plan.total)
    if workers > 1 and jobs is None:
        done = yield from _play_while_quicker(plan, workers)
    if workers > 1 and done < plan.total:
        tickets = itertools.islice(plan.tickets(), done, None)
        try:
            for played in play_in_workers(pack(plan), tickets, min(workers, plan.total - done)):
                done += 1
                yield played
        except CannotShip as problem:
            message = f"the games are played one at a time, because {problem}"
            warnings.warn(message, RuntimeWarning, stacklevel=3)
    with referee.keeping_generators():
        for ticket in itertools.islice(plan.tickets(), done, None):
            yield referee.play(plan, ticket)


def _play_while_quicker(plan: Plan, workers: int) -> Generator[PlayedGame, None, int]:
    """Play here until it shows that workers would repay their start. Return how many games."""
    started, done = perf_counter(), 0

    def reconsider() -> None:
        spent = perf_counter() - started
        still_to_spend = spent / (done + 1) * (plan.total - done - 1)
        if spent > _TRIAL_SECONDS and still_to_spend * (1 - 1 / workers) > _WORKER_START_SECONDS:
            raise referee.Abandoned

    with referee.keeping_generators():
        for ticket in plan.tickets():
            try:
                played = referee.play(plan, ticket, reconsider)
            except referee.Abandoned:
                break
            done += 1
            yield played
    return done
