"""Games for one player, against breadth-first search and Dijkstra's algorithm."""

import heapq
import random

import pytest

import outplay
from outplay import prepare


class Slide:
    players = 1
    player = 0

    def __init__(self, side=3, shuffles=0, seed=0):
        self.side, self.tiles, self.steps = side, [*range(1, side * side), 0], 0
        chooser, last = random.Random(seed), 0
        for _ in range(shuffles):
            self.play(last := chooser.choice([m for m in self.legal_moves() if m != -last]))

    def legal_moves(self):
        row, column = divmod(self.tiles.index(0), self.side)
        edge = self.side - 1
        open_ways = (row > 0, -self.side), (row < edge, self.side), (column > 0, -1)
        return [way for is_open, way in (*open_ways, (column < edge, 1)) if is_open]

    def play(self, move):
        self.steps += 1
        gap = self.tiles.index(0)
        self.tiles[gap], self.tiles[gap + move] = self.tiles[gap + move], 0

    def distance(self):
        side = self.side
        return sum(
            abs(place // side - (tile - 1) // side) + abs(place % side - (tile - 1) % side)
            for place, tile in enumerate(self.tiles)
            if tile
        )

    def is_over(self):
        return self.distance() == 0

    def payoff(self, player):
        return 1


class Bounded(Slide):
    def soonest_result(self):
        return self.distance()


class Counted(Slide):
    def payoff(self, player):
        return max(100 - self.steps, 0)


class CountedAndBounded(Counted, Bounded):
    pass


class Guessed(Slide):
    def estimate(self, player):
        return -self.distance()


def fewest_moves(game):
    """A*, in plain Python."""
    seen, frontier = set(), [(0, 0, game.tiles)]
    position = Slide(game.side)
    while True:
        _, moves, position.tiles = heapq.heappop(frontier)
        if position.is_over():
            return moves
        if (tiles := tuple(position.tiles)) not in seen:
            seen.add(tiles)
            for move in position.legal_moves():
                position.tiles = list(tiles)
                position.play(move)
                heapq.heappush(
                    frontier, (moves + 1 + position.distance(), moves + 1, position.tiles)
                )


def ending(game, solution):
    for move in solution.pv:
        assert not game.is_over() and move in game.legal_moves()
        game.play(move)
    assert game.is_over()
    return game.payoff(0)


@pytest.mark.parametrize("time", [None, 600])
@pytest.mark.parametrize(
    ("kind", "side", "shuffles"),
    [(Bounded, 4, 26), (CountedAndBounded, 4, 26), (Counted, 3, 14), (Guessed, 3, 30)],
)
def test_the_line_is_the_shortest(kind, side, shuffles, time):
    for seed in range(3):
        game = kind(side, shuffles, seed)
        solution = outplay.solve(game, time=time, memory=200)
        assert solution.plies == len(solution.pv) == fewest_moves(game)
        assert solution.margin == ending(game, solution)


def test_an_estimate_finds_some_line_where_the_shortest_is_out_of_reach():
    game = Guessed(4, 500)
    solution = outplay.solve(game, prove="margin", memory=200)
    assert (solution.outcome, solution.margin) == ("solved", ending(game, solution))


class Picks:
    """Too many sums to list, and no bound on them."""

    players = 1

    def __init__(self):
        self.total = self.count = self.player = 0

    def legal_moves(self):
        return [1, 2, 3]

    def play(self, move):
        self.total = (self.total * 1_000_003 + move) % 999_999_999_989
        self.count += 1

    def is_over(self):
        return self.count == 40

    def payoff(self, player):
        return self.total


def test_when_time_runs_out_it_gives_the_best_line_found():
    solution = outplay.solve(game := Picks(), time=0.3, memory=16)
    assert (solution.outcome, solution.margin) == ("unknown", None)
    assert solution.line_payoff == ending(game, solution)
    assert str(solution.line_payoff) in solution.note


class Tolls:
    players = 1

    def __init__(self, seed=0):
        chooser = random.Random(seed)
        self.roads = [
            [(chooser.randrange(12), chooser.randrange(5)) for _ in range(2)] for _ in range(11)
        ]
        for town, roads in enumerate(self.roads):
            roads.append((town + 1, 4))
        self.town = self.paid = self.player = 0

    def legal_moves(self):
        return [0, 1, 2]

    def play(self, move):
        self.town, toll = self.roads[self.town][move]
        self.paid += 1 + abs(toll)

    def is_over(self):
        return self.town == 11

    def payoff(self, player):
        return -self.paid


class BankedTolls(Tolls):
    def position_key(self):
        return self.town

    def banked_margin(self):
        return -self.paid


def cheapest(game):
    costs, frontier = {}, [(0, 0)]
    while 11 not in costs:
        cost, town = heapq.heappop(frontier)
        if costs.setdefault(town, cost) == cost and town < 11:
            for other, toll in game.roads[town]:
                heapq.heappush(frontier, (cost + 1 + toll, other))
    return costs[11]


@pytest.mark.parametrize("kind", [Tolls, BankedTolls])
def test_a_cost_that_only_rises_bounds_the_payoff(kind):
    for seed in range(4):
        solution = outplay.solve(game := kind(seed), memory=16)
        assert solution.margin == -cheapest(game) == ending(game, solution)


class Refund(Tolls):
    def play(self, move):
        super().play(move)
        if self.paid == 1000:
            self.paid -= 5000


class Reset(Tolls):
    def play(self, move):
        super().play(move)
        if self.paid == 1000:
            Tolls.__init__(self)


class Reflected(Tolls):
    def play(self, move):
        super().play(move)
        if self.paid == 1000:
            setattr(self, "paid", 0)  # noqa: B010


class Clerk:
    def __init__(self, game):
        game.paid = 0


class Forgiven(Tolls):
    def play(self, move):
        super().play(move)
        if self.paid == 1000:
            Clerk(self)


class Signed(Tolls):
    def play(self, move):
        self.town, toll = self.roads[self.town][move]
        self.paid += toll


@pytest.mark.parametrize("kind", [Refund, Reset, Reflected, Forgiven, Signed])
def test_a_cost_that_might_fall_bounds_nothing(kind):
    assert prepare.rules_for(Tolls()).interface.has_ceiling
    assert not prepare.rules_for(kind()).interface.has_ceiling


def test_check_finds_a_bound_that_is_too_high():
    class Countdown(Picks):
        def is_over(self):
            return self.count == 3

        def payoff(self, player):
            return 0

        def soonest_result(self):
            return 4 - self.count

    problems = outplay.check(Countdown(), games=1).problems
    assert "soonest_result" in str(problems[0])


class Tosses:
    """Each toss costs 1. A fair coin has a fee, and one that shows heads 1 in 5 is free."""

    players = 1

    def __init__(self, fee):
        self.fee, self.odds, self.cost, self.heads, self.player = fee, 0, 0, False, 0

    def legal_moves(self):
        return [1, 4] if self.player == 0 else [True, False]

    def chance_weight(self, move):
        return 1 if move else self.odds

    def play(self, move):
        if self.player == 0:
            self.odds, self.player = move, outplay.CHANCE
            self.cost += self.fee * (move == 1)
        else:
            self.heads, self.cost = move, self.cost + 1

    def is_over(self):
        return self.heads

    def payoff(self, player):
        return -self.cost

    def position_key(self):
        return self.odds

    def banked_margin(self):
        return -self.cost


@pytest.mark.parametrize(("fee", "best", "margin"), [(2, 1, -4), (4, 4, -5)])
def test_a_banked_cost_with_dice_is_its_mean(fee, best, margin):
    solution = outplay.solve(Tosses(fee), memory=16)
    assert (solution.best, solution.margin) == (best, pytest.approx(margin, abs=1e-8))
