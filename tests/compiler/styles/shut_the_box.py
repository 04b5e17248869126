"""Shut the box for two, in a functional style. Each shuts tiles that add up to the dice until
stuck; the lower total left wins."""

import operator as op
from bisect import bisect_right
from functools import cache, partial, reduce
from itertools import accumulate, chain, combinations, compress, groupby, product, starmap

TILES = range(1, 10)
total = partial(reduce, op.add)


def powerset(items):
    return chain.from_iterable(combinations(items, n) for n in range(1, min(len(items), 4) + 1))


@cache
def ways(roll):
    return sum(map(partial(op.eq, roll), starmap(op.add, product(range(1, 7), repeat=2))))


def covers(tiles, roll):
    small = tiles[: bisect_right(tiles, roll)]
    return list(filter(lambda subset: total(subset) == roll, powerset(small)))


def longest_run(flags):
    return max((len(list(run)) for up, run in groupby(flags) if up), default=0)


class ShutTheBox:
    def __init__(self):
        self.up = [(True,) * len(TILES)] * 2
        self.seat = 0
        self.roll = None

    player = property(lambda self: -1 if self.roll is None else self.seat)

    def tiles(self, seat):
        return tuple(compress(TILES, self.up[seat]))

    def set(self, **changes):
        for name, value in changes.items():
            setattr(self, name, value)

    def legal_moves(self):
        return range(2, 13) if self.roll is None else covers(self.tiles(self.seat), self.roll)

    def chance_weight(self, roll):
        return ways(roll)

    def play(self, move):
        if self.roll is not None:
            shut = map(move.__contains__, TILES)
            self.up[self.seat] = tuple(map(op.gt, self.up[self.seat], shut))
            self.set(roll=None)
        elif covers(self.tiles(self.seat), move):
            self.set(roll=move)
        else:
            self.set(seat=self.seat + 1)

    def is_over(self):
        return self.seat == 2

    def payoff(self, player):
        *_, left = accumulate(self.tiles(player), initial=0)
        return op.neg(left)

    def estimate(self, player):
        return self.payoff(player) - self.payoff(1 - player) + longest_run(self.up[player]) / 10
