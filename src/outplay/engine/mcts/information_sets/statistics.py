"""What the search has learnt of each move at each node, and the two ways to choose by it.

A node is only a key. Its moves may differ from one visit to the next, so each has its own record,
which also counts how often it was available.
"""

import math

from outplay.engine.key_index import BYTES_A_KEY, FULL, KeyIndex
from outplay.engine.mcts.rollout import Rollout
from outplay.limits import MAX_MOVES
from outplay.native.intrinsics import mix
from outplay.native.language import Floats, Ints, Struct, inline, native

UNKNOWN = -1

_LEAST_RECORDS = 2 * (MAX_MOVES + 1)  # half is always free for a new root
_TABULATED = 1 << 12
_EXPLORING, _LEAST_EXPLORING = 0.6, 0.02
_LEAST_SPREAD = 1 / 3  # of the range, or a safe move's steady reward would end all exploration


class Record(Struct):
    """Of a move, or else of a node."""

    visits: int
    available: int  # of a node: the last playout that came here
    mean: float  # the mover's reward, with its margin blended in
    doubt: float  # 1 / sqrt(visits)
    plain_mean: float
    regret: float
    weight: float  # of the move in the average strategy
    # Of a move: a bit for each seat that can't tell it from another.
    # Of a node: 1 if others choose at the same time.
    secrecy: int


class Statistics(Struct):
    index: KeyIndex
    _records: Record
    _walk: Rollout
    _exploration: float
    _reaches: Floats

    # Of the searching player's rewards in this search.
    _samples: int
    _mean: float
    _squares: float
    _spread: float

    def __init__(self, walk: Rollout, exploration: float, memory: int) -> None:
        capacity = max(memory // (BYTES_A_KEY + Record.item_size()), _LEAST_RECORDS)
        super().__init__(
            index=KeyIndex(capacity),
            _records=Record.array(capacity, huge_pages=True),
            _walk=walk,
            _exploration=exploration,
            _reaches=Floats.array(_TABULATED),
        )

    @property
    def used_bytes(self) -> int:
        return self.index.count * (BYTES_A_KEY + Record.item_size())

    @native
    def prepare(self) -> None:
        self._samples, self._mean, self._squares, self._spread = 0, 0.0, 0.0, math.inf
        for count in range(2, _TABULATED if self._reaches[2] == 0 else 0):
            self._reaches[count] = math.sqrt(math.log(count))

    @native
    def record(self, number: int) -> Record:
        return self._records.at(number)

    @inline
    def find(self, key: int) -> int:
        """The number of its record, which is made if need be; or `FULL`."""
        known = self.index.count
        number = self.index.number(key)
        if number == known:
            record = self._records.at(number)
            record.visits = record.available = 0
            record.mean = record.plain_mean = record.regret = record.weight = 0.0
            record.secrecy = UNKNOWN
        return number

    @native
    def offer(self, node: int, count: int, numbers: Ints) -> bool:
        """Find the records of the walk's listed moves. False if there is no room for them."""
        moves = self._walk.moves
        for place in range(count):
            number = numbers[place] = self.find(mix(node, moves[place]))
            if number == FULL:
                return False
            self._records.at(number).available += 1
        return True

    @native
    def by_bound(self, numbers: Ints, count: int) -> int:
        """UCB1, with each move's own availability in place of the node's visits."""
        span = self._walk.span()
        scale = self._exploration * min(max(self._spread, _LEAST_SPREAD * span), span)
        best, highest, chances, reach = 0, -math.inf, 0, 0.0
        for place in range(count):
            record = self._records.at(numbers[place])
            if self._walk.is_neglected(record.visits, record.available, count):
                return place
            if record.available != chances:  # often it is the same for all
                chances = record.available
                reach = scale * self._root_of_log(chances)
            score = record.mean + reach * record.doubt
            best = place if score > highest else best
            highest = score if score > highest else highest
        return best

    @inline
    def narrow_to(self, reward: float) -> None:
        """Explore in units of two standard deviations, which is the range for even wins and losses.

        Luck makes a few extreme results, so the range says little about a usual one.
        """
        self._samples += 1
        difference = reward - self._mean
        self._mean += difference / self._samples
        self._squares += difference * (reward - self._mean)
        self._spread = 2 * math.sqrt(self._squares / self._samples)

    @inline
    def _root_of_log(self, count: int) -> float:
        return self._reaches[count] if count < _TABULATED else math.sqrt(math.log(count))

    @native
    def by_regret(self, numbers: Ints, count: int, visits: int, odds: Floats) -> int:
        """Regret matching. It leaves the strategy in `odds`, and then the choice's own chance."""
        total = 0.0
        for place in range(count):
            total += max(self._records.at(numbers[place]).regret, 0.0)
        exploring = min(max(_EXPLORING * math.sqrt(count / visits), _LEAST_EXPLORING), 1.0)
        drawn, chosen = self._walk.random.fraction(), UNKNOWN
        for place in range(count):
            record = self._records.at(numbers[place])
            share = odds[place] = max(record.regret, 0.0) / total if total > 0 else 1 / count
            record.weight += visits * share  # early strategies are poor, so they count for less
            chance = exploring / count + (1 - exploring) * share
            drawn -= chance
            if chosen == UNKNOWN and (drawn < 0 or place == count - 1):
                chosen, odds[count] = place, chance
        return chosen

    @native
    def add_regrets(
        self, numbers: Ints, count: int, chosen: int, odds: Floats, reward: float
    ) -> None:
        """Before `add_reward`. Each move's mean is a baseline, which removes most of the noise."""
        surprise = (reward - self._expected(numbers[chosen], reward)) / odds[count]
        value = odds[chosen] * surprise
        for place in range(count):
            value += odds[place] * self._expected(numbers[place], reward)
        for place in range(count):
            self._records.at(numbers[place]).regret += (
                self._expected(numbers[place], reward) - value
            )
        self._records.at(numbers[chosen]).regret += surprise

    @native
    def _expected(self, number: int, otherwise: float) -> float:
        record = self._records.at(number)
        return record.mean if record.visits else otherwise

    @inline
    def add_reward(self, number: int, reward: float, plain: float) -> None:
        record = self._records.at(number)
        record.visits += 1
        share = 1 / record.visits
        record.doubt = math.sqrt(share)
        record.mean += share * (reward - record.mean)
        record.plain_mean += share * (plain - record.plain_mean)
