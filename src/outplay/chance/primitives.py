"""The draws in which the library's functions are written. The compiler has its own `draw`."""

import random
import sys
import threading
from collections.abc import Container
from typing import Any

from outplay.chance.draws import BELOW, BITS, CERTAIN, HAPPENS, LISTING, SAMPLING, Draws

Line = tuple[str, int]


class Drawing:
    """One call of the rules, during which their generators answer from `draws`."""

    def __init__(self, draws: Draws, quiet_lines: Container[Line] = ()) -> None:
        self.draws = draws
        self.quiet_lines = quiet_lines
        """Those that only shuffle the legal moves."""
        self.seeded: set[int] = set()
        """By id, the generators that the rules have seeded. From then on those are no chance."""
        self.place = ""
        """When listing: the user's line that drew last, or that was refused."""


class _Local(threading.local):
    drawing: Drawing | None = None
    supplied: Draws | None = None
    """What a search wants the next moves to draw from, in place of the position's own luck."""


local = _Local()


def draw(kind: int, argument: int) -> int:
    if (drawing := local.drawing) is None:
        return Draws(luck=random.getrandbits(62)).draw(kind, argument)
    draws = drawing.draws
    if draws.mode == LISTING and not draws.refusal:
        frame: Any = sys._getframe()
        while frame.f_globals.get("__name__", "").startswith(("outplay.chance", "random")):
            frame = frame.f_back
        drawing.place = f"{frame.f_code.co_filename}, line {frame.f_lineno}"
    return draws.draw(kind, argument)


def is_canonical() -> bool:
    return local.drawing is None or local.drawing.draws.mode not in (SAMPLING, LISTING)


def fresh_seed() -> int:
    """For a real generator, which makes any draw that has no stand-in. That doesn't compile."""
    return draw(BITS, 0)


def below(count: int) -> int:
    """`count` is from 1 to `LARGEST_RANGE`."""
    return draw(BELOW, count)


def fraction() -> float:
    return draw(BITS, 0) / CERTAIN


def weighted_index(weights: list[float]) -> int:
    """One choice of two for each weight, so that the outcomes can be listed."""
    left, last = 0.0, -1
    for index in range(len(weights)):
        left += weights[index]
        if weights[index] > 0:
            last = index
        elif weights[index] != 0:
            raise ValueError("weights must be numbers from 0 up")
    if last < 0:
        raise ValueError("Total of weights must be greater than zero")
    for index in range(last):
        weight = weights[index]
        if weight > 0 and draw(HAPPENS, int(min(weight / max(left, weight), 1.0) * CERTAIN)):
            return index
        left -= weight
    return last
