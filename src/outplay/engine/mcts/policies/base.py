"""What a playout policy is, and the two ways of choosing among moves that have values."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from outplay.engine.mcts.rollout import Rollout
from outplay.limits import MAX_MOVES
from outplay.native.intrinsics import call2, call3, exp_of_negative
from outplay.native.kernel import Kernel
from outplay.native.language import Floats, Struct, inline, native
from outplay.native.randomness import Stream

_STEPS = "begin", "pick", "note", "learn", "fade"


@dataclass(frozen=True)
class Lessons:
    """Summed rewards and sample counts. A move is a code, and a predicate an index."""

    moves: dict[tuple[int, int], tuple[float, float]] = field(default_factory=dict)
    """By player and move."""
    predicates: dict[tuple[int, int], tuple[float, float]] = field(default_factory=dict)
    """By player and predicate."""


class Learner(Protocol):
    """A policy that learns: a `Struct` whose first five methods are native."""

    address: int

    def begin(self) -> None:
        """The walk is at the root. The last one may have been dropped half way."""

    def pick(self, count: int) -> int:
        """An index into the walk's listed moves, of which there are at least two."""

    def note(self) -> None:
        """The walk has made a move, in the tree or beyond it."""

    def learn(self) -> None:
        """The walk has its rewards."""

    def fade(self) -> None:
        """The game has moved on: scale the samples by the decay."""

    def lessons(self) -> Lessons: ...


def kernel_for(name: str, learner: Any) -> Kernel:
    return Kernel(f"the {name} policy", *(getattr(learner, step) for step in _STEPS))


class Policy(Struct):
    """The search's handle on a learner. Without one, every move is as likely as another."""

    learns: bool
    _random: Stream
    _learner: int
    _begin: int
    _pick: int
    _note: int
    _learn: int
    _fade: int

    def __init__(self, walk: Rollout) -> None:
        super().__init__(_random=walk.random)
        self.learner: Learner | None = None
        self.reserved_bytes = 0
        self.reads_states = False
        """If not, `pick` needs only the mover and the moves, and `note` may be left out."""

    def attach(
        self, learner: Learner, kernel: Kernel, reserved_bytes: int = 0, reads_states: bool = True
    ) -> "Policy":
        kernel.load()
        self.learns, self.learner, self._learner = True, learner, learner.address
        self.reserved_bytes, self.reads_states = reserved_bytes, reads_states
        for name in _STEPS:
            setattr(self, f"_{name}", kernel[getattr(type(learner), name)])
        return self

    @native
    def begin(self) -> None:
        if self.learns:
            call2(self._begin, 0, self._learner)

    @inline
    def pick(self, count: int) -> int:
        if self.learns and count > 1:
            return call3(self._pick, 0, self._learner, count)
        return self._random.below(count)

    @native
    def note(self) -> None:
        if self.learns:
            call2(self._note, 0, self._learner)

    @native
    def learn(self) -> None:
        if self.learns:
            call2(self._learn, 0, self._learner)

    @native
    def fade(self) -> None:
        if self.learns:
            call2(self._fade, 0, self._learner)


class Chooser(Struct):
    """Gibbs, P ∝ exp(value / temperature); or the best move, but any move with chance epsilon."""

    values: Floats  # filled by the policy
    _greedy: bool
    _epsilon: float
    _coldness: float
    _random: Stream

    def __init__(self, random: Stream, tuning: "Tuning") -> None:
        super().__init__(
            values=Floats.array(MAX_MOVES),
            _greedy=tuning.temperature is None,
            _epsilon=tuning.epsilon,
            _coldness=1 / (tuning.temperature or 1),
            _random=random,
        )

    @native
    def explores(self) -> bool:
        """Whether this move is to be a random one, so that no values are needed."""
        return self._greedy and self._random.fraction() < self._epsilon

    @native
    def appeal(self, value: float) -> float:
        """Of a value from 0 to 1. A policy that keeps these saves `choose` its exponentials."""
        return value if self._greedy else exp_of_negative((value - 1) * self._coldness)

    @inline
    def choose(self, count: int) -> int:
        if not self._greedy:
            top = self._top(count)
            for index in range(count):
                self.values[index] = exp_of_negative((self.values[index] - top) * self._coldness)
        return self.choose_by_appeal(count)

    @inline
    def choose_by_appeal(self, count: int) -> int:
        values, total = self.values, 0.0
        top = self._top(count) if self._greedy else 0.0
        for index in range(count):
            value = values[index]
            total += (1.0 if value == top else 0.0) if self._greedy else value
            values[index] = total
        return self._random.draw(values, count)

    @inline
    def _top(self, count: int) -> float:
        top = -math.inf
        for index in range(count):
            value = self.values[index]
            top = value if value > top else top
        return top


@dataclass(frozen=True)
class Tuning:
    """Gibbs if it has a temperature, and otherwise epsilon-greedy."""

    temperature: float | None = None
    epsilon: float = 0.0
    decay: float = 1.0
    candidates: int = MAX_MOVES
    """Where there are more moves, it chooses among this many random ones."""


@dataclass(frozen=True)
class PolicyKind:
    make: Callable[[Rollout, Tuning, int], Policy]
    """Also given the bytes that it shares with the tree."""
    tuning: Tuning = Tuning()
    """Its default way of choosing."""
