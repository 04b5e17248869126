"""Why rules don't compile, and why compiled rules give up."""

import enum
import os
from dataclasses import dataclass, field
from typing import NamedTuple


class Place(NamedTuple):
    file: str
    line: int
    column: int = 0

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"


class Unsupported(Exception):
    """A construct that the compiler doesn't handle, with the smallest rewrite that it would."""

    def __init__(
        self, construct: str, advice: str = "", place: Place | None = None, hook: str = ""
    ) -> None:
        super().__init__(construct, advice, place, hook)
        self.hook = hook
        """The optional member of the game that is at fault, if the rules themselves aren't."""
        self.construct = construct
        self.advice = advice
        self.place = place

    def __str__(self) -> str:
        where = f"{self.place}: " if self.place else ""
        return f"{where}{self.construct} doesn't compile" + (self.advice and f"; {self.advice}")


def tripped(error: Exception, place: Place | None = None) -> Exception:
    """A fault of the compiler's own should cost the user speed, not the answer."""
    if os.environ.get("OUTPLAY_DEBUG"):
        raise error
    return Unsupported(
        f"something that trips the compiler ({type(error).__name__})",
        "please report it, with the traceback that OUTPLAY_DEBUG=1 gives",
        place,
    )


class Trap(enum.Enum):
    """What to try when native code stops at a point that CPython passes."""

    FINAL = enum.auto()  # nothing: use the bridge
    RANGE = enum.auto()  # stop assuming that an integer made or stored here is small
    WIDTH = enum.auto()  # allow wider integers everywhere
    CAPACITY = enum.auto()  # make more room in the state's containers
    ORDER = enum.auto()  # keep the state's dicts in the order of insertion
    HISTORY = enum.auto()  # keep more of the earlier states


@dataclass(frozen=True)
class TrapSite:
    trap: Trap
    place: Place | None
    construct: str
    advice: str = ""
    hook: str = field(default="", compare=False)


RAISED = TrapSite(Trap.FINAL, None, "an operation on these kinds of value", "spell it more plainly")
"""For an exception in compiled code. If its replay in CPython gets through, this is the reason."""


@dataclass(frozen=True)
class Assumptions:
    """The guesses that faults have corrected so far."""

    relaxed: frozenset[TrapSite] = frozenset()
    word_bits: int = 64
    """Shifts are assumed to be shorter than this, and all integers to fit three such words."""
    room: int = 1
    """A factor on the capacity of each container in the state."""
    history: int = 2
    """How many earlier states are kept, where each refers to the one before."""
    sorts_dicts: bool = True
    """Whether the rules are taken not to depend on the order of the state's dicts."""
    hook_problems: dict[str, str] = field(default_factory=dict)
    """Why each of these optional members isn't compiled."""
