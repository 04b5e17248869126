"""The progress of a study, on standard error or to the caller's function."""

import contextlib
import itertools
from collections.abc import Callable, Iterator

from outplay.arena.running.progress_bar import games_bar


@contextlib.contextmanager
def counting(
    progress: Callable[[int, int], object] | bool | None, total: int
) -> Iterator[Callable[[str], object]]:
    """Gives a function to call after each game, with the name of its series."""
    done = itertools.count(1)
    if progress is not True:
        yield lambda _: progress and progress(next(done), total)
        return
    with games_bar(total) as show:
        yield lambda series: show(next(done), lambda: series)
