"""How much the solver looks ahead at a node, decided by controlled trials.

Looking ahead saves nodes in most games, and only costs time in others. It also pays better where
subtrees are large. So nodes are grouped by the work that they tend to take, and in each group
every few nodes are a trial: they take the tactics in turn, and their subtrees' work is recorded.
A tactic takes over once it is significantly cheaper. Work is counted, not timed, so runs repeat.
"""

from outplay.native.intrinsics import bit_length
from outplay.native.language import Struct, inline, native

PLAIN, CHILDREN, REPLIES = range(3)
"""Search at once; play every move first; also count the replies to each."""
NO_TRIAL = -1

_TACTICS = 3
_GROUPS = 5
_EFFORT_TO_SPARE = 1 << 13  # a poor order at such a node is too dear for a trial
_SHORTEST_GAP, _LONGEST_GAP = 8, 1024
_EXPERTS_GAP = 128  # a game's own order is seldom beaten
_TRIALS_BETWEEN_VERDICTS = 64 * _TACTICS
_TRIALS_REMEMBERED = 4096
_SQUARED_ERRORS = 4.0


class _Record(Struct):
    trials: float
    total: float
    squares: float

    @native
    def mean(self) -> float:
        return self.total / self.trials

    @native
    def variance_of_mean(self) -> float:
        return (self.squares / self.trials - self.mean() * self.mean()) / self.trials

    @native
    def beats(self, other: "_Record") -> bool:
        lead = other.mean() - self.mean()
        noise = self.variance_of_mean() + other.variance_of_mean()
        return lead > 0 and lead * lead > _SQUARED_ERRORS * noise


class Group(Struct):
    tactic: int
    _records: _Record
    _wait: int
    _gap: int
    _begun: int
    _finished: int

    @inline
    def trial(self, effort: int) -> int:
        """The tactic to try at this node, or `NO_TRIAL`."""
        self._wait -= 1
        if self._wait > 0 or effort >= _EFFORT_TO_SPARE:
            return NO_TRIAL
        self._wait, self._begun = self._gap, self._begun + 1
        return self._begun % _TACTICS

    @native
    def record(self, tactic: int, work: int, effort: int) -> None:
        record, share = self._records.at(tactic), work / (effort + 1)
        weight = 0.5 if record.trials >= _TRIALS_REMEMBERED else 1.0
        record.trials = weight * record.trials + 1
        record.total = weight * record.total + share
        record.squares = weight * record.squares + share * share
        self._finished += 1
        if self._finished % _TRIALS_BETWEEN_VERDICTS == 0:
            self._judge()

    @native
    def _judge(self) -> None:
        before = self.tactic
        for tactic in range(_TACTICS):
            if self._records.at(tactic).beats(self._records.at(self.tactic)):
                self.tactic = tactic
        beaten = 0
        for tactic in range(_TACTICS):
            beaten += self._records.at(self.tactic).beats(self._records.at(tactic))
        growth = self._gap if beaten == _TACTICS - 1 else 1 + self._gap // 16
        self._gap = min(self._gap + growth, _LONGEST_GAP)
        if self.tactic != before:
            self._gap = _SHORTEST_GAP


class Tactics(Struct):
    _groups: Group

    def __init__(self, first: int) -> None:
        super().__init__(_groups=Group.array(_GROUPS))
        self._memory = _Record.array(_GROUPS * _TACTICS)
        for number in range(_GROUPS):
            group = self._groups.at(number)
            group.tactic, group._gap = first, _EXPERTS_GAP if first == PLAIN else _SHORTEST_GAP
            group._wait = group._gap  # no ply's effort is known at first
            group._records = self._memory.at(number * _TACTICS)

    @inline
    def group(self, effort: int) -> Group:
        """For nodes that tend to take this many others: under 8, under 32, and so on."""
        return self._groups.at(min(bit_length(effort >> 2) >> 1, _GROUPS - 1))
