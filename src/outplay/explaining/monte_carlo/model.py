"""The rounds of a Monte Carlo search as plain data. Nodes are given by their ids."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Arm:
    """A move at the time of a selection."""

    name: str
    node: int | None
    """None for a game's move that isn't in the tree yet."""
    visits: int
    total: float
    """The mover's summed rewards."""
    mean: float | None
    bonus: float
    """c·sqrt(ln N / n), which is infinite for an untried move."""
    ucb: float
    """The mean plus the bonus."""


@dataclass(frozen=True, slots=True)
class Selection:
    node: int
    visits: int
    children: tuple[Arm, ...]
    """Empty where dice decide."""
    chosen: int


@dataclass(frozen=True, slots=True)
class Evidence:
    """In MAST the move's own record, and in PAST a predicate that the move changes."""

    name: str
    wins: float
    samples: float
    """In PAST, transits."""
    becomes: bool | None
    adds: float
    """To the move's value."""


@dataclass(frozen=True, slots=True)
class Candidate:
    name: str
    value: float
    odds: float
    """The probability that the policy draws it."""
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True, slots=True)
class Choice:
    player: int
    in_playout: bool
    """If not, the choice is of the move to expand."""
    candidates: tuple[Candidate, ...]
    chosen: int
    """An index into `candidates`."""
    mean: float | None
    """In PAST, the player's rate over all transits, from which predicates are measured."""


@dataclass(frozen=True, slots=True)
class Backup:
    node: int
    visits: int
    totals: tuple[float, ...]
    """Each player's summed rewards."""


@dataclass(frozen=True, slots=True)
class Lesson:
    """A row of MAST's table of moves, or of PAST's table of predicates."""

    player: int
    name: str
    wins: float
    samples: float


@dataclass(frozen=True, slots=True)
class Round:
    number: int
    selection: tuple[Selection, ...]
    expanded: int | None
    """None if the selection ended where the game is over."""
    choices: tuple[Choice, ...]
    """The policy's choice of the move to expand, and its first in the playout."""
    playout: tuple[str, ...]
    """The names of a game's moves, or of a typed tree's nodes."""
    playout_nodes: tuple[int, ...]
    """Empty in a game."""
    rewards: tuple[float, ...]
    """Each player's."""
    backup: tuple[Backup, ...]
    """From the root down, after the update."""
    learnt: tuple[Lesson, ...]
    """The rows of the policy's table that changed, after the update."""
