"""`mast`: favour moves that have done well, wherever they were played."""

from outplay.engine.mcts.moves import MoveRecords
from outplay.engine.mcts.policies.base import (
    Chooser,
    Lessons,
    Policy,
    PolicyKind,
    Tuning,
    kernel_for,
)
from outplay.engine.mcts.rollout import Rollout
from outplay.native.language import Struct, native


class Mast(Struct):
    records: MoveRecords
    _walk: Rollout
    _chooser: Chooser
    _decay: float

    def __init__(self, walk: Rollout, tuning: Tuning) -> None:
        # A move that has yet to be played has the highest value, whose appeal is 1.
        super().__init__(
            records=MoveRecords(1.0),
            _walk=walk,
            _chooser=Chooser(walk.random, tuning),
            _decay=tuning.decay,
        )

    @native
    def begin(self) -> None:
        pass

    @native
    def pick(self, count: int) -> int:
        walk, chooser = self._walk, self._chooser
        if chooser.explores():
            return walk.random.below(count)
        records, mover, moves, values = self.records, walk.turn, walk.moves, chooser.values
        for index in range(count):
            values[index] = records.find(mover, moves[index]).appeal
        return chooser.choose_by_appeal(count)

    @native
    def note(self) -> None:
        pass

    @native
    def learn(self) -> None:
        walk = self._walk
        for ply in range(walk.length):
            mover = walk.movers[ply]
            if mover >= 0:
                record = self.records.find(mover, walk.played[ply])
                record.total += walk.scaled(walk.rewards[mover])
                record.samples += 1
                record.appeal = self._chooser.appeal(record.total / record.samples)

    @native
    def fade(self) -> None:
        for index in range(self.records.count):
            record = self.records.numbered(index)
            record.total *= self._decay
            record.samples *= self._decay

    def lessons(self) -> Lessons:
        return Lessons({(r.owner - 1, r.move): (r.total, r.samples) for r in self.records})


_KERNEL = kernel_for("MAST", Mast)

KIND = PolicyKind(
    lambda walk, tuning, memory: Policy(walk).attach(
        Mast(walk, tuning), _KERNEL, reads_states=False
    ),
    Tuning(temperature=0.1),
)
