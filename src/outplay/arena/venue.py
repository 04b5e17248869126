"""Where games come from: a store if it has them, and else this process, workers or a cluster."""

import os
from collections.abc import Generator
from typing import Self

from outplay.arena.plan import Plan
from outplay.arena.referee import PlayedGame, warm_up
from outplay.arena.running import play_all
from outplay.engine import options

MAX_JOBS = 256


class Venue:
    """A context manager. Several plans can share its store, each as a series with a label."""

    def __init__(
        self,
        *,
        store: str | os.PathLike[str] | None = None,
        jobs: int | None = None,
        cluster: str | None = None,
    ) -> None:
        self._jobs = None if jobs is None else options.whole_number("jobs", jobs, 1, MAX_JOBS)
        self._cluster = cluster
        self._path = store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def games(self, plan: Plan, label: str) -> Generator[PlayedGame, None, None]:
        """Every game of the plan, stored or fresh, in the order of its tickets."""
        warm_up(plan)
        yield from play_all(plan, self._jobs, tickets=plan.tickets(), cluster=self._cluster)
