"""The progress of a study, on standard error or to the caller's function."""

import contextlib
import itertools
import sys
import time
from collections.abc import Callable, Iterator

_LOG_SECONDS = 10.0  # between lines, where there is no terminal to redraw


@contextlib.contextmanager
def counting(
    progress: Callable[[int, int], object] | bool | None, total: int
) -> Iterator[Callable[[str], object]]:
    """Gives a function to call after each game, with the name of its series."""
    done = itertools.count(1)
    if progress is not True:
        yield lambda _: progress and progress(next(done), total)
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    console = Console(stderr=True)
    if console.is_jupyter or (sys.stderr.isatty() and console.is_interactive):
        columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}", markup=False)
        with Progress(*columns, console=console, transient=True, refresh_per_second=4) as bar:
            task = bar.add_task("", total=total)
            yield lambda series: bar.update(task, advance=1, description=series)
        return
    logged = time.monotonic()

    def log(series: str) -> None:
        nonlocal logged
        count = next(done)
        if time.monotonic() - logged > _LOG_SECONDS:
            logged = time.monotonic()
            print(f"{count:,} of {total:,} games; {series}", file=sys.stderr)

    yield log
