"""Numbering 64-bit keys from 0, so that what is known of them can lie in plain arrays."""

from outplay.native.language import Ints, Struct, inline, native

FULL = -1
BYTES_A_KEY = 8 + 4 * 8

_FEWEST_SLOTS = 1 << 12


class KeyIndex(Struct):
    """Its hash table doubles as it fills, so a small one stays in the processor's cache."""

    count: int
    capacity: int
    _keys: Ints
    _slots: Ints  # a number + 1, or 0
    _mask: int

    def __init__(self, capacity: int) -> None:
        super().__init__(
            capacity=capacity,
            _keys=Ints.array(capacity),
            _slots=Ints.array(4 * capacity + _FEWEST_SLOTS),
            _mask=_FEWEST_SLOTS - 1,
        )

    @native
    def clear(self) -> None:
        self.count = 0
        self._resize(_FEWEST_SLOTS)

    @inline
    def number(self, key: int) -> int:
        """`key` must be well mixed. A new one gets the last number, or else `FULL`."""
        slot = key & self._mask
        while self._slots[slot]:
            if self._keys[self._slots[slot] - 1] == key:
                return self._slots[slot] - 1
            slot = (slot + 1) & self._mask
        if self.count == self.capacity:
            return FULL
        self._keys[self.count] = key
        self.count += 1
        self._slots[slot] = self.count
        if 2 * self.count > self._mask:
            self._resize(2 * self._mask + 2)
        return self.count - 1

    @native
    def _resize(self, size: int) -> None:
        self._mask = size - 1
        for slot in range(size):
            self._slots[slot] = 0
        for number in range(self.count):
            slot = self._keys[number] & self._mask
            while self._slots[slot]:
                slot = (slot + 1) & self._mask
            self._slots[slot] = number + 1
