"""What a thread is doing during a wait: for a front end to show, and for a referee to time."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Protocol

Display = Callable[[str], AbstractContextManager[object]]


@dataclass(frozen=True)
class State:
    is_compiling: bool = False
    awaits_rules: bool = False
    """Whether it is running a game's rules, and so should keep up a heartbeat."""


class Monitor(Protocol):
    def notice(self, state: State) -> None: ...

    def beat(self) -> None: ...


class Meter:
    seconds = 0.0
    """Of compiling."""
    seconds_with_loading = 0.0


class _Thread(threading.local):
    def __init__(self) -> None:
        self.meter, self.state = Meter(), State()
        self.monitors: tuple[Monitor, ...] = ()


class _Activity:
    display: Display | None = None


_thread = _Thread()


def show_with(display: Display | None) -> None:
    """Have `display(description)` entered around each slow step."""
    _Activity.display = display


@contextmanager
def compiling(description: str) -> Iterator[None]:
    shown = _Activity.display(description) if _Activity.display else nullcontext()
    with loading(), _metered("seconds"), _in_state(State(is_compiling=True)), shown:
        yield


@contextmanager
def loading() -> Iterator[None]:
    """Around the fetching of compiled code: too quick to show, but it would eat a short search."""
    with _metered("seconds_with_loading"):
        yield


@contextmanager
def _metered(name: str) -> Iterator[None]:
    """Time in a nested step counts once."""
    started, before = time.perf_counter(), getattr(_thread.meter, name)
    try:
        yield
    finally:
        setattr(_thread.meter, name, before + time.perf_counter() - started)


def compile_meter() -> Meter:
    """The time that this thread has spent compiling, for leaving it out of reported times."""
    return _thread.meter


@contextmanager
def awaiting_rules() -> Iterator[None]:
    """Around code that never ends if the rules don't. It must call `beat` as it gets on."""
    with _in_state(replace(_thread.state, awaits_rules=True)):
        beat()
        yield


def beat() -> None:
    for monitor in _thread.monitors:
        monitor.beat()


@contextmanager
def monitored_by(monitor: Monitor) -> Iterator[None]:
    """Tell `monitor` of this thread's states and heartbeats."""
    thread = vars(_thread)  # another thread may close a generator that is inside this
    thread["monitors"] += (monitor,)
    try:
        yield
    finally:
        thread["monitors"] = tuple(other for other in thread["monitors"] if other is not monitor)


@contextmanager
def _in_state(state: State) -> Iterator[None]:
    outer = _thread.state
    try:
        _announce(state)
        yield
    finally:
        _announce(outer)


def _announce(state: State) -> None:
    _thread.state = state
    for monitor in _thread.monitors:
        monitor.notice(state)
