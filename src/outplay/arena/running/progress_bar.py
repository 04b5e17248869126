"""The progress of a match, a study or learning, on standard error."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from outplay.arena.rating.results import MatchResult

_LOG_SECONDS = 10.0  # between lines, where there is no terminal to redraw


@contextlib.contextmanager
def games_bar(
    total: int, unit: str = "games"
) -> Iterator[Callable[[int, Callable[[], str]], object]]:
    """Gives a function of the games played so far, and of a way to describe them."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    if not (console.is_jupyter or (sys.stderr.isatty() and console.is_interactive)):
        yield _logger(total, unit)
        return
    columns = (
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    bar = progress.Progress(*columns, console=console, transient=True, refresh_per_second=4)
    task = bar.add_task("", total=total)
    with bar:
        yield lambda done, describe: bar.update(task, completed=done, description=describe())


@contextlib.contextmanager
def progress_bar(total: int) -> Iterator[Callable[[MatchResult], object]]:
    with games_bar(total) as show:
        yield lambda result: show(result.games, lambda: _lead(result))


def _logger(total: int, unit: str) -> Callable[[int, Callable[[], str]], None]:
    last = time.monotonic()

    def log(done: int, describe: Callable[[], str]) -> None:
        nonlocal last
        if time.monotonic() - last > _LOG_SECONDS:
            last = time.monotonic()
            print(f"{done:,} of {total:,} {unit}; {describe()}", file=sys.stderr)

    return log


def _lead(result: MatchResult) -> str:
    if result.sprt:
        return f"LLR {result.sprt.llr:.2f} ({result.sprt.lower:.2f}, {result.sprt.upper:.2f})"
    leader = max(result.players, key=lambda player: player.score)
    return f"{leader.name} has {leader.score:.1%}"
