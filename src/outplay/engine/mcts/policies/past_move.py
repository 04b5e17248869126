"""`past-move`: favour moves that have done well where some predicate true now was also true."""

from outplay.engine.mcts.moves import MoveRecord
from outplay.engine.mcts.policies.base import (
    Chooser,
    Lessons,
    Policy,
    PolicyKind,
    Tuning,
    kernel_for,
)
from outplay.engine.mcts.policies.mast import Mast
from outplay.engine.mcts.rollout import HERE, Rollout
from outplay.limits import MAX_PLIES
from outplay.native.intrinsics import lowest_bit
from outplay.native.language import Ints, Struct, inline, native

_ENOUGH_SAMPLES = 10  # a pair counts only with more than this
_MEMORY_SHARE = 4
_MOST_BYTES = 64 << 20


class _Pair(Struct):
    mean: float
    samples: float


class PastMove(Struct):
    """A move's record notes its row of pairs, from 1. Once the rows run out, MAST alone serves."""

    _walk: Rollout
    _mast: Mast
    _chooser: Chooser
    _describe: int
    _words: int
    _decay: float
    _history: Ints  # the set of true predicates at each ply of the walk
    _true: Ints
    _pairs: _Pair
    _rows: int
    _most_rows: int

    def __init__(self, walk: Rollout, tuning: Tuning, size: int) -> None:
        facts = walk.line.rules.facts()
        pairs = size // _Pair.item_size()
        super().__init__(
            _walk=walk,
            # Greedy, so that a record's appeal is its value.
            _mast=Mast(walk, Tuning(decay=tuning.decay)),
            _chooser=Chooser(walk.random, tuning),
            _describe=facts.function,
            _words=facts.words,
            _decay=tuning.decay,
            _history=Ints.array((MAX_PLIES + 1) * facts.words),
            _true=Ints.array(64 * facts.words),
            _pairs=_Pair.array(pairs),
            _most_rows=pairs // (64 * max(facts.words, 1)),
        )

    @native
    def begin(self) -> None:
        self.note()

    @native
    def note(self) -> None:
        walk = self._walk
        walk.line.describe(self._describe, HERE, self._history.at(walk.length * self._words))

    @native
    def pick(self, count: int) -> int:
        walk, chooser = self._walk, self._chooser
        if chooser.explores():
            return walk.random.below(count)
        true = self._list_true(walk.length)
        for index in range(count):
            record, best = self._mast.records.find(walk.turn, walk.moves[index]), -1.0
            for item in range(true if record.note else 0):
                pair = self._row(record).at(self._true[item])
                mean = pair.mean if pair.samples > _ENOUGH_SAMPLES else -1.0
                best = mean if mean > best else best
            chooser.values[index] = best if best >= 0 else record.appeal
        return chooser.choose(count)

    @native
    def learn(self) -> None:
        walk = self._walk
        self._mast.learn()
        for ply in range(walk.length):
            mover = walk.movers[ply]
            if mover >= 0:
                record = self._mast.records.find(mover, walk.played[ply])
                if not record.note and self._rows < self._most_rows:
                    record.note = self._rows = self._rows + 1
                reward = walk.scaled(walk.rewards[mover])
                for item in range(self._list_true(ply) if record.note else 0):
                    pair = self._row(record).at(self._true[item])
                    pair.samples += 1
                    pair.mean += (reward - pair.mean) / pair.samples

    @native
    def _row(self, record: MoveRecord) -> _Pair:
        return self._pairs.at((record.note - 1) * 64 * self._words)

    @inline
    def _list_true(self, ply: int) -> int:
        count = 0
        for word in range(self._words):
            left = self._history[ply * self._words + word]
            while left:
                self._true[count] = 64 * word + lowest_bit(left)
                count += 1
                left &= left - 1
        return count

    @native
    def fade(self) -> None:
        self._mast.fade()
        for item in range(self._rows * 64 * self._words):
            if self._pairs.at(item).samples:  # an untouched page takes up no memory
                self._pairs.at(item).samples *= self._decay

    def lessons(self) -> Lessons:
        return self._mast.lessons()


_KERNEL = kernel_for("PAST-by-pairs", PastMove)


def _make(walk: Rollout, tuning: Tuning, memory: int) -> Policy:
    size = min(memory // _MEMORY_SHARE, _MOST_BYTES)
    return Policy(walk).attach(PastMove(walk, tuning, size), _KERNEL, size)


KIND = PolicyKind(_make, Tuning(temperature=0.08))
