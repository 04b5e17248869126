"""What the compiler guesses about the state, and what happens when a guess is wrong."""

import traceback

import pytest

import outplay
from outplay import prepare
from outplay.errors import RulesError, SlowRulesWarning, moves_before
from outplay.introspect.copying import copy_game


def python_perft(game, depth):
    counts = [0] * depth
    for move in [] if game.is_over() else list(game.legal_moves()):
        child = copy_game(game)
        child.play(move)
        below = [1, *python_perft(child, depth - 1)] if depth > 1 else [1]
        counts = [a + b for a, b in zip(counts, below, strict=True)]
    return counts


class Lock:
    """Only one line of play in millions reaches `opened`, so no sample game does."""

    players = 1
    player = 0

    def __init__(self):
        self.turned = 0
        self.failed = False
        self.score = 1
        self.cells = [0, 0, 0]

    def legal_moves(self):
        return range(10)

    def play(self, move):
        if move == 7:
            self.turned += 1
            if self.turned == 8:
                self.opened()
        else:
            self.failed = True

    def is_over(self):
        return self.failed or self.turned == 8

    def payoff(self, player):
        return self.score % 1_000_003 + sum(self.cells)


class Overflowing(Lock):
    def opened(self):
        for _ in range(self.turned):
            self.score = self.score * 1000 + self.turned


class Growing(Lock):
    def opened(self):
        for n in range(self.turned * 5):
            self.cells.append(n)


class Negative(Lock):
    def opened(self):
        self.cells[0] -= self.turned
        self.cells[1] += self.turned * 1000


class Shifting(Lock):
    def opened(self):
        self.score <<= self.turned * 20


class NewKey(Lock):
    def __init__(self):
        super().__init__()
        self.cells = {0: 0, 1: 0}

    def opened(self):
        self.score = 2

    def play(self, move):
        super().play(move)
        self.cells[5 if self.turned == 8 else move % 2] = 1


class Astronomical(Lock):
    def opened(self):
        self.score <<= self.turned * 1000


class BadIndex(Lock):
    def opened(self):
        self.cells[self.turned] = 1


class Stuck(Lock):
    def opened(self):
        self.turned = 9

    def legal_moves(self):
        return [] if self.turned == 9 else range(10)


def opened_payoff(game):
    for _ in range(8):
        game.play(7)
    return game.payoff(0)


@pytest.mark.parametrize("cls", [Overflowing, Growing, Negative, Shifting, NewKey])
def test_a_wrong_guess_is_widened_and_the_game_stays_compiled(cls):
    solution = outplay.solve(cls())
    assert (solution.margin, solution.compiled) == (opened_payoff(cls()), True)


def test_integers_too_wide_to_compile_go_through_the_bridge():
    with pytest.warns(SlowRulesWarning, match=r"test_state.py, line \d+"):
        solution = outplay.solve(Astronomical())
    assert (solution.margin, solution.compiled) == (opened_payoff(Astronomical()), False)


@pytest.mark.parametrize("compile", [True, False])
def test_an_exception_comes_back_at_the_users_line_with_its_moves(compile):
    with pytest.raises(IndexError) as caught:
        outplay.perft(BadIndex(), 9, compile=compile)
    assert traceback.extract_tb(caught.tb)[-1].line == "self.cells[self.turned] = 1"
    assert moves_before(caught.value) == ["7"] * 8


@pytest.mark.parametrize("compile", [True, False])
def test_no_legal_move_in_an_unfinished_game(compile):
    with pytest.raises(RulesError, match="no legal move") as caught:
        outplay.perft(Stuck(), 10, compile=compile)
    assert moves_before(caught.value) == ["7"] * 8


class WithTable:
    def __init__(self, size):
        self.steps = [[(n * k) % 3 + 1 for k in range(size)] for n in range(size)]
        self.log = "never read"
        self.position = 0
        self.player = 0

    def legal_moves(self):
        return range(self.steps[self.position][5] + 1)

    def play(self, move):
        self.position += move + 1
        self.log = f"went to {self.position}"
        self.player = 1 - self.player

    def is_over(self):
        return self.position > 20

    def payoff(self, player):
        return int(player != self.player)


def test_a_constant_table_takes_no_room_in_the_state():
    assert prepare.rules_for(WithTable(400)).table.state_size == 8
    assert prepare.rules_for(WithTable(400), compile=False).bytes_per_state < 2000


@pytest.mark.parametrize("compile", [True, False])
def test_another_table_gives_other_results(compile):
    game = WithTable(30)
    before = outplay.perft(game, 4, compile=compile).counts
    game.steps[0][5] = 3
    after = outplay.perft(game, 4, compile=compile).counts
    assert list(after) == python_perft(game, 4) != list(before)


class RarelyChangedTable(Lock):
    def __init__(self):
        super().__init__()
        self.table = list(range(500))

    def opened(self):
        self.table[0] = 50

    def payoff(self, player):
        return self.table[0] + (0 if self.turned == 8 else 1)


@pytest.mark.parametrize("compile", [True, False])
def test_a_table_that_turns_out_to_change_is_not_shared(compile):
    game = RarelyChangedTable()
    assert outplay.Solver(compile=compile).solve(game).margin == 50
    assert outplay.Solver(compile=compile).solve(game).pv == outplay.solve(game).pv
    assert game.table[0] == 0


class Aliased:
    """`mine` is one of the rows, and two of the rows are the same list."""

    def __init__(self):
        twice = [0, 0]
        self.rows = [twice, [0, 0], twice]
        self.mine = self.rows[1]
        self.player = 0

    def legal_moves(self):
        return [(r, c) for r in range(3) for c in range(2) if self.rows[r][c] < 2]

    def play(self, move):
        self.mine[move[1]] += 1
        self.mine = self.rows[move[0]]
        self.player = 1 - self.player

    def is_over(self):
        return sum(map(sum, self.rows)) >= 7

    def payoff(self, player):
        return self.mine[player]


class Swapping(Aliased):
    def __init__(self):
        self.rows = [[0, 0], [0, 1], [1, 0]]
        self.mine = [0, 0]
        self.player = 0

    def play(self, move):
        r, c = move
        self.mine, self.rows[r] = self.rows[r], self.mine
        self.mine[c] += 1
        self.rows[0][0] += self.mine[0] & 1


@pytest.mark.parametrize("cls", [Aliased, Swapping])
@pytest.mark.parametrize("compile", [True, False])
def test_lists_in_the_state_keep_their_identity(cls, compile):
    counted = outplay.perft(cls(), 6, compile=compile)
    assert (list(counted.counts), counted.compiled) == (python_perft(cls(), 6), compile)
