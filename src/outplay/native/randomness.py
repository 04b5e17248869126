"""Seeded random numbers for native code."""

from outplay.native.intrinsics import mix, scale
from outplay.native.language import Floats, Ints, Struct, native

_GOLDEN_STEP = 0x1E3779B97F4A7C15
FRACTIONS = 1 << 53


class Stream(Struct):
    _count: int

    def __init__(self, seed: int) -> None:
        super().__init__(_count=hash((seed, seed >> 60)))

    @native
    def below(self, count: int) -> int:
        self._count += _GOLDEN_STEP
        return scale(mix(self._count, self._count), count)

    @native
    def peek(self, out: Ints, count: int) -> None:
        """Write the bits that the next `count` choices would use."""
        state = self._count
        for index in range(count):
            state += _GOLDEN_STEP
            out[index] = mix(state, state)

    @native
    def skip(self, count: int) -> None:
        self._count += count * _GOLDEN_STEP

    @native
    def fraction(self) -> float:
        """From 0 up to, but never, 1."""
        return self.below(FRACTIONS) * (1 / FRACTIONS)

    @native
    def draw(self, running_totals: Floats, count: int) -> int:
        """An index, each as likely as its step in `running_totals` is large."""
        drawn, index = running_totals[count - 1] * self.fraction(), 0
        for other in range(count - 1):  # without a branch, which could only be mispredicted
            index += 1 if running_totals[other] <= drawn else 0
        return index
