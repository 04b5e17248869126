"""Running a wiring: when an input changes, only the gates that it changes are visited."""

import ctypes
from array import array

from outplay.gdl.wiring import Wiring
from outplay.native.intrinsics import lowest_bit
from outplay.native.language import Ints, Pointer, Struct, inline, native, primitive


class Halves(Pointer):
    """32-bit integers."""

    @classmethod
    def item_size(cls) -> int:
        return 4

    @classmethod
    def of(cls, numbers: "array[int]") -> "Halves":
        made = cls.array(len(numbers))
        ctypes.memmove(made.address, numbers.tobytes(), 4 * len(numbers))
        return made

    @primitive("""%item = getelementptr i32, ptr %self, i64 %index
                  %half = load i32, ptr %item
                  %value = sext i32 %half to i64
                  ret i64 %value""")
    def __getitem__(self, index: int) -> int:
        return ctypes.c_int32.from_address(self.address + 4 * index).value

    @primitive("""%item = getelementptr i32, ptr %self, i64 %index
                  %half = trunc i64 %value to i32
                  store i32 %half, ptr %item
                  ret void""")
    def __setitem__(self, index: int, value: int) -> None:
        ctypes.c_int32.from_address(self.address + 4 * index).value = value


@primitive("ret ptr %words")
def halves_at(words: Ints) -> Halves:
    return Halves.view(words.address)


def words_of(bits: int, count: int) -> Ints:
    words = Ints.array(count)
    ctypes.memmove(words.address, bits.to_bytes(8 * count, "little"), 8 * count)
    return words


class Network(Struct):
    """Constant, and shared by all threads. What changes is in a *bank* of each thread's own.

    A bank is a bit for each gate, then each gate's count of true inputs. An event is a gate's
    number times two, plus one if it has turned false.
    """

    bank_words: int
    stack_words: int
    loops_need_moves: bool
    _value_words: int
    _gates: int
    _starts: Halves
    _wires: Halves
    _first_counts: Halves
    _first_values: Ints
    _first_switch: int
    _switches: int

    def __init__(self, wiring: Wiring) -> None:
        gates = len(wiring.counts)
        value_words = gates // 64 + 1
        super().__init__(
            bank_words=value_words + gates // 2 + 1,
            stack_words=len(wiring.wires) // 2 + 2,
            loops_need_moves=wiring.loops_need_moves,
            _value_words=value_words,
            _gates=gates,
            _starts=Halves.of(wiring.starts),
            _wires=Halves.of(wiring.wires),
            _first_counts=Halves.of(wiring.counts),
            _first_values=words_of(wiring.values, value_words),
            _first_switch=wiring.first_switch,
            _switches=wiring.switches,
        )

    @native
    def set_up(self, bank: Ints, stack: Ints) -> None:
        counts = halves_at(bank.at(self._value_words))
        for word in range(self._value_words):
            bank[word] = self._first_values[word]
        for gate in range(self._gates):
            counts[gate] = self._first_counts[gate]
        self.switch_on(bank, stack)

    @inline
    def load(self, bank: Ints, stack: Ints, fluents: Ints, words: int) -> int:
        """Make the bank's first inputs these. Returns the number of events."""
        differs = 0
        for word in range(words):
            differs |= bank[word] ^ fluents[word]
        if not differs:
            return 0
        events = self.switch_off(bank, stack)
        for word in range(words):
            wanted = fluents[word]
            changed = bank[word] ^ wanted
            while changed:
                bit = lowest_bit(changed)
                events += self.spread(bank, stack, 2 * (64 * word + bit) + (~wanted >> bit & 1))
                changed &= changed - 1
        return events + self.switch_on(bank, stack)

    # Recursive atoms could keep each other true after their real support has gone. So they are
    # all turned false before a change, and derived afresh after it.

    @inline
    def switch_off(self, bank: Ints, stack: Ints) -> int:
        events = 0
        for level in range(self._switches - 1, -1, -1):
            events += self.spread(bank, stack, 2 * (self._first_switch + level) + 1)
        return events

    @inline
    def switch_on(self, bank: Ints, stack: Ints) -> int:
        events = 0
        for level in range(self._switches):
            events += self.spread(bank, stack, 2 * (self._first_switch + level))
        return events

    @native
    def spread(self, bank: Ints, stack: Ints, event: int) -> int:
        """Counts only add up, so the order of events doesn't change where they end."""
        counts, pending = halves_at(bank.at(self._value_words)), halves_at(stack)
        starts, wires, top, events = self._starts, self._wires, 0, 1
        while True:
            gate, fell = event >> 1, event & 1
            bank[gate >> 6] ^= 1 << (gate & 63)
            index, end = starts[gate], starts[gate + 1]
            while index < end:
                effect = wires[index] ^ fell
                before = counts[effect >> 1]
                counts[effect >> 1] = before + 1 - 2 * (effect & 1)
                pending[top] = effect  # kept only if the count has crossed between 0 and 1
                top += 1 if before == effect & 1 else 0
                index += 1
            if top == 0:
                return events
            top, events = top - 1, events + 1
            event = pending[top]
