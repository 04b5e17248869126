"""A record for each (player, move), wherever in the game it is played."""

from collections.abc import Iterator

from outplay.native.language import Ints, Struct, inline, native

_SLOT_BITS = 16
_SLOTS = 1 << _SLOT_BITS
MOST_RECORDS = _SLOTS // 2
"""Moves met after this many others share one record."""

_SPREAD = 0x1E3779B97F4A7C15
_PLAYER_STEP = 0x2545F4914F6CDD1D


class MoveRecord(Struct):
    move: int
    owner: int  # the player + 1; 0 if the slot is free
    appeal: float
    total: float
    samples: float
    note: int  # for whoever keeps the records


class MoveRecords(Struct):
    count: int
    _first_appeal: float
    _slots: MoveRecord
    _used: Ints

    def __init__(self, first_appeal: float = 0.0) -> None:
        slots = MoveRecord.array(_SLOTS + 1)
        slots.at(_SLOTS).appeal = first_appeal
        super().__init__(_first_appeal=first_appeal, _slots=slots, _used=Ints.array(MOST_RECORDS))

    def __iter__(self) -> Iterator[MoveRecord]:
        return map(self.numbered, range(self.count))

    @native
    def numbered(self, index: int) -> MoveRecord:
        return self._slots.at(self._used[index])

    @inline
    def find(self, player: int, move: int) -> MoveRecord:
        slot = ((move + player * _PLAYER_STEP) * _SPREAD >> (64 - _SLOT_BITS)) & (_SLOTS - 1)
        record = self._slots.at(slot)
        if record.move == move and record.owner == player + 1:
            return record
        return self._find_from(slot, player, move)

    @native
    def _find_from(self, slot: int, player: int, move: int) -> MoveRecord:
        while self._slots.at(slot).owner:
            record = self._slots.at(slot)
            if record.move == move and record.owner == player + 1:
                return record
            slot = (slot + 1) & (_SLOTS - 1)
        if self.count == MOST_RECORDS:
            return self._slots.at(_SLOTS)
        record = self._slots.at(slot)
        record.move, record.owner, record.appeal = move, player + 1, self._first_appeal
        self._used[self.count] = slot
        self.count += 1
        return record
