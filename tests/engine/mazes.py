"""Seeded random games, and a slow, sure way to value them.

Everything about a position comes from a hash of its number, so one compilation serves every seed.
Positions recur at different depths, players often move twice, and payoffs are fractions.
"""

import copy
import graphlib
import itertools

import numpy

from outplay.game import CHANCE
from outplay.values import Value, margin_of

ROOMS = 4096
PRIZES = (-2.5, -1.0, -1.0, 0.0, 0.1, 1.0, 1.0, 1.0000000000000002, 3.0)


def noise(number, salt):
    mixed = (number * 40503 + salt * 9973 + 12345) % 1_000_003
    return (mixed * mixed + 7 * mixed) % 999_983


class Maze:
    """Each move goes a few rooms further on."""

    size = 14

    def __init__(self, seed):
        self.room = seed * ROOMS
        self.player = seed % 2

    def legal_moves(self):
        return range(1 + noise(self.room, 1) % 4)

    def play(self, move):
        self.room += 1 + noise(self.room, 10 + move) % 5
        self.player = noise(self.room, 2) % 2

    def is_over(self):
        place = self.room % ROOMS
        return place >= self.size or (place > 0 and noise(self.room, 3) % 9 == 0)

    def payoff(self, player):
        return PRIZES[noise(self.room, 4) % len(PRIZES)] if player == 0 else 0.0

    def estimate(self, player):
        return (noise(self.room, 5 + player) % 13 - 6) * 0.7


class PlainMaze(Maze):
    """Every win has the highest margin, so lines are pruned by their distance to one."""

    def payoff(self, player):
        if noise(self.room, 6) % 4 == 0:
            return 0
        return 1 if noise(self.room, 4) % 2 == player else -1


class BigMaze(Maze):
    size = 400

    def legal_moves(self):
        return range(2 + noise(self.room, 1) % 4)

    def is_over(self):
        return self.room % ROOMS >= self.size


class LoneMaze(Maze):
    players = 1

    def __init__(self, seed):
        self.room = seed * ROOMS
        self.player = 0

    def play(self, move):
        self.room += 1 + noise(self.room, 10 + move) % 5


class BankedMaze(Maze):
    """Points are won on the way, and the key leaves them out."""

    def __init__(self, seed):
        self.room = seed * ROOMS
        self.player = seed % 2
        self.lead = 0

    def play(self, move):
        self.lead += noise(self.room, 20 + move) % 3 - 1
        self.room += 1 + noise(self.room, 10 + move) % 5
        self.player = noise(self.room, 2) % 2

    def payoff(self, player):
        return self.lead + (noise(self.room, 4) % 3 - 1) * 0.5 if player == 0 else 0.0

    def estimate(self, player):
        return self.lead if player == 0 else -self.lead

    def position_key(self):
        return self.room

    def banked_margin(self):
        return self.lead if self.player == 0 else -self.lead


class LoopMaze(Maze):
    """A move may go to any room, so play can be endless."""

    size = 24

    def play(self, move):
        self.room += noise(self.room, 10 + move) % self.size - self.room % ROOMS
        self.player = noise(self.room, 2) % 2

    def is_over(self):
        return self.room % ROOMS > 0 and noise(self.room, 3) % 5 == 0


class PlainLoopMaze(LoopMaze, PlainMaze):
    pass


class LoneLoopMaze(LoopMaze):
    players = 1

    def __init__(self, seed):
        self.room = seed * ROOMS
        self.player = 0

    def play(self, move):
        self.room += noise(self.room, 10 + move) % self.size - self.room % ROOMS


class DiceMaze(Maze):
    """A third of the rooms roll loaded dice, some of whose faces can't come up."""

    size = 12

    def __init__(self, seed):
        self.room = seed * ROOMS
        self.player = self.mover()

    def mover(self):
        if noise(self.room, 7) % 3 == 0:
            return CHANCE
        return noise(self.room, 2) % getattr(self, "players", 2)

    def play(self, move):
        self.room += 1 + noise(self.room, 10 + move) % 5
        self.player = self.mover()

    def chance_weight(self, move):
        return noise(self.room, 30 + move) % 4 + (0.3 if move == 0 else 0.0)

    def payoff(self, player):
        return PRIZES[noise(self.room, 40 + player) % len(PRIZES)]


class PlainDiceMaze(DiceMaze):
    """Every win has a margin of 1."""

    size = 24

    def payoff(self, player):
        return int(noise(self.room, 4) % (getattr(self, "players", 2) + 1) == player)


class LoneDiceMaze(DiceMaze):
    players = 1


class CrowdedDiceMaze(PlainDiceMaze):
    players = 4


class CrowdedMaze(DiceMaze):
    players = 3

    def mover(self):
        return noise(self.room, 2) % 3


class LoopDiceMaze(DiceMaze):
    def play(self, move):
        self.room += noise(self.room, 10 + move) % self.size - self.room % ROOMS
        self.player = self.mover()

    def is_over(self):
        return self.room % ROOMS > 0 and noise(self.room, 3) % 4 == 0


class LoneLoopDiceMaze(LoopDiceMaze):
    players = 1


def after(game, *moves):
    child = copy.deepcopy(game)
    for move in moves:
        child.play(move)
    return child


def final_value(game, player, plies=0):
    players = getattr(game, "players", 2)
    margin = margin_of([game.payoff(seat) for seat in range(players)], player)
    return Value.result(margin, plies, alone=players == 1)


def move_values(game):
    """Each move's true value, by iterating until nothing changes. Endless play is a draw."""

    def name(position):
        return repr(vars(position))

    alone = getattr(game, "players", 2) == 1
    positions, children, waiting = {name(game): game}, {}, [game]
    while waiting:
        position = waiting.pop()
        if not position.is_over():
            followers = [after(position, move) for move in position.legal_moves()]
            children[name(position)] = [name(child) for child in followers]
            waiting += [c for c in followers if positions.setdefault(name(c), c) is c]

    endless = Value.guess(float("-inf"), alone=True) if alone else Value.result(0, None)
    values = dict.fromkeys(children, endless)

    def worth(child, player):
        if child not in children:
            return final_value(positions[child], player, 1)
        value = values[child].delayed()
        return value if positions[child].player == player else -value

    while True:
        newer = {
            key: max(worth(child, positions[key].player) for child in followers)
            for key, followers in children.items()
        }
        if newer == values:
            root = children[name(game)]
            return dict(zip(game.legal_moves(), (worth(c, game.player) for c in root), strict=True))
        values = newer


def expected_margin(game, player, worth=float):
    """The mean `worth` of its margin that a player can force against all the others.

    For mazes whose room is the whole position. Endless play pays 0.
    """
    rooms, children, waiting = {}, {}, [game]
    while waiting:
        position = waiting.pop()
        if rooms.setdefault(position.room, position) is position:
            moves = [] if position.is_over() else position.legal_moves()
            followers = [after(position, move) for move in moves]
            children[position.room] = [child.room for child in followers]
            waiting += followers

    number = {room: index for index, room in enumerate(rooms)}
    fixed, values = numpy.zeros((len(rooms),) * 2), numpy.zeros(len(rooms))
    own, others = {}, {}
    for room, position in rooms.items():
        here = number[room]
        if not children[room]:
            fixed[here, here], values[here] = 1, worth(final_value(position, player).number)
        elif position.player == CHANCE:
            for move, child in enumerate(children[room]):
                fixed[here, number[child]] += position.chance_weight(move)
            fixed[here] /= fixed[here].sum()
        else:
            side = own if position.player == player else others
            side[here] = sorted({number[child] for child in children[room]})

    try:
        order = list(graphlib.TopologicalSorter(children).static_order())
    except graphlib.CycleError:
        return _best_of_all_strategies(fixed, values, own, others)
    for here in map(number.get, order):
        if here in own or here in others:
            values[here] = max(values[own[here]]) if here in own else min(values[others[here]])
        else:
            values[here] = fixed[here] @ values
    return values[0]


def _best_of_all_strategies(fixed, endings, own, others):
    """Stationary ones, each a choice of one child for every position."""

    def value(choices):
        steps = fixed.copy()
        steps[[*own, *others], list(choices)] = 1
        return numpy.linalg.matrix_power(steps, 1 << 14)[0] @ endings

    return max(
        min(value(ours + theirs) for theirs in itertools.product(*others.values()))
        for ours in itertools.product(*own.values())
    )


def value_in(game, report):
    """The value in an `Analysis` or a `Solution`."""
    alone = getattr(game, "players", 2) == 1
    if hasattr(report, "margin"):
        return Value.result(report.margin, report.plies, alone=alone)
    if report.value_kind == "margin":
        return Value.result(report.value, report.plies, alone=alone)
    return Value.guess(report.value, alone=alone)


def assert_line_ends_as_promised(game, report):
    end = after(game, *report.pv)
    assert end.is_over()
    assert final_value(end, game.player, len(report.pv)) == value_in(game, report)
