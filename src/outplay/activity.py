"""Lets a front end say what Outplay is doing during a wait, such as a compilation."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

Display = Callable[[str], AbstractContextManager[object]]


class _Activity:
    display: Display | None = None


class Meter:
    seconds = 0.0


class _Thread(threading.local):
    def __init__(self) -> None:
        self.meter = Meter()


_thread = _Thread()


def show_with(display: Display | None) -> None:
    """Have `display(description)` entered around each slow step."""
    _Activity.display = display


@contextmanager
def compiling(description: str) -> Iterator[None]:
    started, before = time.perf_counter(), _thread.meter.seconds
    try:
        with _Activity.display(description) if _Activity.display else nullcontext():
            yield
    finally:
        _thread.meter.seconds = before + time.perf_counter() - started


def compile_meter() -> Meter:
    """The time that this thread has spent compiling, for leaving it out of reported times."""
    return _thread.meter
