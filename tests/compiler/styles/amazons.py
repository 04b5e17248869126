"""The game of the Amazons on 9x9 bitboards, one action at a time: move, then shoot."""

from enum import Flag, IntEnum, auto
from typing import NamedTuple

SIZE = 9
FULL = (1 << SIZE * SIZE) - 1
WEST_EDGE = sum(1 << SIZE * r for r in range(SIZE))
EAST_EDGE = WEST_EDGE << SIZE - 1


class Side(IntEnum):
    WHITE = 0
    BLACK = 1

    @property
    def other(self):
        return Side(1 - self)


class Way(Flag):
    N = auto()
    S = auto()
    E = auto()
    W = auto()


COMPASS = [*Way, *(v | h for v in (Way.N, Way.S) for h in (Way.E, Way.W))]


class Rollout(NamedTuple):
    source: int
    target: int


class Shoot(NamedTuple):
    target: int


def shift(bits, way):
    if Way.N in way:
        bits = bits << SIZE & FULL
    elif way & Way.S:
        bits >>= SIZE
    match way & ~(Way.N | Way.S):
        case Way.E:
            bits = (bits & ~EAST_EDGE) << 1
        case Way.W:
            bits = (bits & ~WEST_EDGE) >> 1
    return bits & FULL


def squares(bits):
    while bits:
        yield (low := bits & -bits).bit_length() - 1
        bits ^= low


class Amazons:
    __slots__ = ("_turn", "archer", "arrows", "queens")

    def __init__(self):
        self.queens = {Side.WHITE: 1 << 2 | 1 << 6, Side.BLACK: 1 << 74 | 1 << 78}
        self.arrows = 0
        self.archer = None
        self._turn = Side.WHITE

    @property
    def player(self):
        return self._turn

    @player.setter
    def player(self, side):
        self._turn = Side(side)

    def reach(self, bits):
        empty = FULL & ~self.arrows
        for side in Side:
            empty &= ~self.queens[side]
        seen = 0
        for way in COMPASS:
            ray = bits
            while ray := shift(ray, way) & empty:
                seen |= ray
        return seen

    def legal_moves(self):
        if self.archer is not None:
            return [Shoot(t) for t in squares(self.reach(1 << self.archer))]
        mine = self.queens[self.player]
        return [Rollout(s, t) for s in squares(mine) for t in squares(self.reach(1 << s))]

    def play(self, move):
        match move:
            case Rollout(source, target):
                self.queens[self.player] ^= 1 << source | 1 << target
                self.archer = target
            case Shoot(target=target):
                self.arrows |= 1 << target
                self.archer = None
                self.player = self.player.other
            case _:
                raise ValueError(f"not a move: {move!r}")

    def is_over(self):
        return not self.reach(self.queens[self.player])

    def payoff(self, player):
        return int(Side(player) is not self.player)

    def estimate(self, player):
        mine, theirs = (self.reach(self.queens[s]) for s in (Side(player), Side(player).other))
        return mine.bit_count() - bin(theirs).count("1")
