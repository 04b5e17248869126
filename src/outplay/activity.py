"""Lets a front end say what Outplay is doing during a wait, such as a compilation."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

Display = Callable[[str], AbstractContextManager[object]]


class _Activity:
    display: Display | None = None
    compile_seconds = 0.0


def show_with(display: Display | None) -> None:
    """Have `display(description)` entered around each slow step."""
    _Activity.display = display


@contextmanager
def compiling(description: str) -> Iterator[None]:
    started, before = time.perf_counter(), _Activity.compile_seconds
    try:
        with _Activity.display(description) if _Activity.display else nullcontext():
            yield
    finally:
        _Activity.compile_seconds = before + time.perf_counter() - started


def compile_seconds() -> float:
    """Time spent compiling so far, for leaving it out of reported times."""
    return _Activity.compile_seconds
