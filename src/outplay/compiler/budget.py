"""How long compiling may take."""

import math
import os
import time

from outplay.errors import OptionError

VARIABLE = "OUTPLAY_COMPILE_SECONDS"
_DEFAULT_SECONDS = 16.0
_MOST_LINES_OPTIMISED_FULLY = 20_000
_OPERATIONS_A_SECOND = 2_000
_SECONDS_A_LINE = {3: 2.5e-4, 1: 1.2e-4}


class OverBudget(BaseException):
    """Not an `Exception`, as nothing on the way out may take it for a fault in some construct."""


def allowed_seconds() -> float:
    text = os.environ.get(VARIABLE, "").strip()
    try:
        seconds = float(text or _DEFAULT_SECONDS)
    except ValueError:
        seconds = math.nan
    if not seconds >= 0:
        raise OptionError(f"{VARIABLE} must be a number of seconds, from 0 up, but is {text!r}")
    return seconds


class Budget:
    """In this thread's processor time, so that a busy machine compiles what an idle one does."""

    def __init__(self) -> None:
        self.seconds = allowed_seconds()
        self._end = time.thread_time() + self.seconds

    @property
    def left(self) -> float:
        return self._end - time.thread_time()

    def require(self) -> None:
        if self.left <= 0:
            raise OverBudget

    def require_room(self, operations: int) -> None:
        """Give up at once on more code than could be finished, rather than when time is up."""
        if operations > self.seconds * _OPERATIONS_A_SECOND:
            raise OverBudget
        self.require()

    def optimisation_level(self, lines: int) -> int:
        """LLVM can't be interrupted, so it is given only work that should end in time."""
        wanted = 3 if lines <= _MOST_LINES_OPTIMISED_FULLY else 1
        affordable = (n for n, cost in _SECONDS_A_LINE.items() if cost * lines < self.left)
        return min(next(affordable, 0), wanted)

    def __str__(self) -> str:
        return (
            f"compiling the rules would take over {self.seconds:g} s, which is the budget; "
            f"set {VARIABLE} to allow more"
        )
