"""Where games come from: a store if it has them, and else this process, workers or a cluster."""

import contextlib
import itertools
import os
from collections.abc import Generator
from typing import Any, Self

from outplay.arena.playing.plan import Plan
from outplay.arena.playing.referee import PlayedGame, warm_up
from outplay.arena.running.dispatch import play_all
from outplay.arena.storing.database import Database
from outplay.arena.storing.writing import Series, StoreWriter
from outplay.support import options

MAX_JOBS = 256


class GameSource:
    """A context manager. Several plans can share its store, each as a series with a label."""

    def __init__(
        self,
        *,
        store: str | os.PathLike[str] | None = None,
        jobs: int | None = None,
        cluster: object = None,
    ) -> None:
        self._jobs = None if jobs is None else options.whole_number("jobs", jobs, 1, MAX_JOBS)
        self._cluster = cluster
        self._database = None if store is None else Database(store)
        self._store_writer: StoreWriter | None = None
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> Self:
        if self._database:
            self._store_writer = StoreWriter(self._database, self._cleanup)
        return self

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        if error is not None:
            self._cleanup.__exit__(kind, error, traceback)
            return
        with self._cleanup:
            if self._store_writer:
                self._store_writer.adopt_log()

    def games(self, plan: Plan, label: str) -> Generator[PlayedGame, None, None]:
        """Every game of the plan, stored or fresh, in the order of its tickets."""
        tickets = plan.tickets()
        series = self._store_writer and Series(self._store_writer, plan, label)
        if series:
            yield from series.stored(tickets)
        if (first := next(tickets, None)) is None:
            return
        warm_up(plan)
        waiting = itertools.chain([first], tickets)
        fresh = play_all(plan, self._jobs, tickets=waiting, cluster=self._cluster)
        with contextlib.closing(fresh):
            for played in fresh:
                if series:
                    series.add(played)
                yield played
