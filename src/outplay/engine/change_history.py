"""The history heuristic, kept by what a move changes.

A move's code may say little: in Connect Four it is a column, where what matters is the cell. So a
move's merit is a sum of weights: one for each byte that it changes, by the byte's new value, one
for its code, and one for the whole change as a reply to the change before it. The weights learn
like a perceptron's, from nodes at which the first move didn't cut and a later one did.
"""

from outplay.engine.line import Line
from outplay.native.intrinsics import BYTES_COMPARED, byte_at, differing_bytes, lowest_bit
from outplay.native.language import Ints, Struct, inline, native

_SLOT_BITS = 15
_SCRAMBLER = 0x2545F4914F6CDD1D
_CODE_SCRAMBLER = 0x5851F42D4C957F2D


class ChangeHistory(Struct):
    """States are given by address, and must have `BYTES_COMPARED` readable bytes after them."""

    _bytes: int
    _weights: Ints

    def __init__(self, line: Line) -> None:
        # An uncompiled state's bytes say nothing, which leaves the move's code.
        size = line.rules.table.state_size if line.rules.compiled else 0
        super().__init__(_bytes=size, _weights=Ints.array(1 << _SLOT_BITS))

    @native
    def signature(self, parent: int, child: int) -> int:
        """Names a change, to be given as `last` for the moves that follow it."""
        return self._visit(parent, child, 0, 0)[1]

    @inline
    def merit(self, parent: int, child: int, mover: int, move: int, last: int) -> int:
        return self._adjusted(parent, child, mover, move, last, 0)

    @native
    def reward(self, parent: int, child: int, mover: int, move: int, last: int, bonus: int) -> None:
        self._adjusted(parent, child, mover, move, last, bonus)

    @inline
    def _adjusted(
        self, parent: int, child: int, mover: int, move: int, last: int, bonus: int
    ) -> int:
        total, signature = self._visit(parent, child, mover, bonus)
        total += self._weight((2 * move + mover + 1) * _CODE_SCRAMBLER, bonus)
        return total + self._weight((signature + 3 * last) * _SCRAMBLER, bonus)

    @inline
    def _visit(self, parent: int, child: int, mover: int, bonus: int) -> tuple[int, int]:
        """The sum of the changed bytes' weights, and the change's signature."""
        total = signature = start = 0
        while start < self._bytes:
            changed = differing_bytes(parent + start, child + start)
            changed &= (1 << min(self._bytes - start, BYTES_COMPARED)) - 1
            while changed:
                offset = start + lowest_bit(changed)
                changed &= changed - 1
                feature = (byte_at(child + offset) << 24 | offset << 4 | mover) * _SCRAMBLER
                signature += feature ^ feature >> 29
                total += self._weight(feature, bonus)
            start += BYTES_COMPARED
        return total, signature

    @inline
    def _weight(self, feature: int, bonus: int) -> int:
        slot = feature >> (64 - _SLOT_BITS) & ((1 << _SLOT_BITS) - 1)
        if bonus:
            self._weights[slot] += bonus
        return self._weights[slot]
