"""The source of every draw, in native code and in CPython alike.

All that the rules ask of a generator comes down to three kinds of draw. When sampling, they follow
from one word, the luck. When listing, they follow a script: a number whose digits, in the mixed
radix of the draws' sizes and from the lowest up, are their results.
"""

import enum

from outplay.native.intrinsics import mix, scale
from outplay.native.language import Ints, Struct, inline, native

BELOW, HAPPENS, BITS = 0, 1, 2
"""A number below the argument; 1 with the argument's chance in `CERTAIN`; a number below that."""
CERTAIN = 1 << 53
LARGEST_RANGE = 1 << 62

SAMPLING, CANONICAL, LISTING = 0, 1, 2
"""`CANONICAL` is sampling in which `mix` sorts first, so that how the items lay can't show."""

_STEP = 0x1E3779B97F4A7C15  # stored games replay by this and by `mix`, so neither may change
_MOST_WAYS = float(1 << 60)


class Refusal(enum.IntEnum):
    NONE = 0
    TOO_MANY = 1
    CONTINUOUS = 2


_TOO_MANY, _CONTINUOUS = int(Refusal.TOO_MANY), int(Refusal.CONTINUOUS)


class Draws(Struct):
    luck: int
    mode: int

    # What listing finds out about one script
    script: int
    following: int  # the next script, or 0 after the last
    odds: float
    ways: float  # the product of the draws' sizes
    refusal: int  # once it is set the draws are sampled, so that the rules' loops end
    _place: int

    # For the replay of a fault
    first_luck: int
    redealt_for: int  # the seat + 1, if the trail starts with a redeal

    scratch: Ints  # room for a state

    @native
    def follow(self, script: int) -> None:
        self.mode, self.script, self._place = LISTING, script, 1
        self.following = self.refusal = 0
        self.odds = self.ways = 1.0

    @inline
    def draw(self, kind: int, argument: int) -> int:
        if self.mode == LISTING:
            size = argument if kind == BELOW else 2
            self.ways *= size
            if not self.refusal and (kind == BITS or self.ways > _MOST_WAYS):
                self.refusal = _CONTINUOUS if kind == BITS else _TOO_MANY
            if not self.refusal:
                return self._next_digit(kind, argument, size)
        self.luck += _STEP
        luck = self.luck
        number = scale(mix(luck, luck), argument if kind == BELOW else CERTAIN)
        return int(number < argument) if kind == HAPPENS else number

    @native
    def _next_digit(self, kind: int, argument: int, size: int) -> int:
        place = self._place
        digit = self.script // place % size
        self._place = place * size
        if digit + 1 < size:
            self.following = self.script % self._place + place
        if kind == BELOW:
            self.odds /= size
        else:
            self.odds *= (argument if digit else CERTAIN - argument) / CERTAIN
        return digit
