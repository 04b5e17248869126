import copy
import threading

import pytest

from outplay.analyses.solving import Solver, solve
from outplay.errors import OptionError, RulesError, moves_before
from outplay.games.connect4 import ConnectFour
from outplay.games.hex import Hex
from outplay.games.kalah import Kalah
from outplay.games.tictactoe import TicTacToe
from outplay.limits import MAX_PLIES


def test_a_draw_has_a_margin_but_no_plies():
    solution = solve(TicTacToe())
    assert (solution.outcome, solution.margin, solution.plies) == ("draw", 0, None)
    assert len(solution.pv) == 9


def test_the_seed_chooses_among_equal_moves_reproducibly():
    first, second = ([solve(TicTacToe(), seed=s).best for s in range(12)] for _ in range(2))
    assert first == second
    assert len(set(first)) > 3


def test_a_finished_game_is_reported_for_player_0():
    solution = solve(ConnectFour.from_text("31212121"))
    assert (solution.player, solution.outcome, solution.margin) == (0, "loss", -2)
    assert (solution.plies, solution.best, solution.pv) == (0, None, [])


@pytest.mark.parametrize("compile", [True, False])
def test_the_users_object_is_left_alone(compile):
    game = Kalah(3, 2)
    before = copy.deepcopy(vars(game))
    solve(game, compile=compile)
    assert vars(game) == before


@pytest.mark.parametrize("compile", [True, False])
def test_one_solver_serves_games_that_differ_only_in_their_options(compile):
    solver = Solver(compile=compile)
    margins = [solver.solve(Kalah(2, 4, capture)).margin for capture in (True, False, True)]
    assert margins == [-12, -10, -12]


def test_when_time_runs_out_the_outcome_is_unknown():
    seen = []
    solution = solve(Hex(), time=1, progress=lambda p: seen.append((p, threading.get_ident())))
    assert (solution.outcome, solution.margin, solution.plies) == ("unknown", None, None)
    assert (solution.best, solution.pv) == (None, [])
    assert 0 < seen[-1][0].nodes <= solution.nodes
    assert {(p.description, thread) for p, thread in seen} == {("open", threading.get_ident())}


class Haystack:
    """Far too big to search, but player 0 wins by playing 7 three times from the start."""

    def __init__(self):
        self.player, self.plies, self.sevens, self.path = 0, 0, 0, 0

    def legal_moves(self):
        return range(8)

    def play(self, move):
        self.sevens += move == 7 and self.player == 0 and self.plies < 5
        self.path = (self.path * 8 + move) % 1_000_000_000_039
        self.player, self.plies = 1 - self.player, self.plies + 1

    def is_over(self):
        return self.sevens == 3 or self.plies == 200

    def payoff(self, player):
        if self.sevens == 3:
            return 1 - player
        return 1 if self.path % 7 % 2 == player else 0


class EndlessHaystack(Haystack):
    def is_over(self):
        return self.sevens == 3


@pytest.mark.parametrize("kind", [Haystack, EndlessHaystack])
def test_a_shallow_win_in_a_huge_game_is_found(kind):
    solution = solve(kind(), memory=16)
    assert (solution.outcome, solution.margin, solution.plies) == ("win", 1, 5)
    assert solution.pv[::2] == [7, 7, 7]


def test_what_was_proven_in_time_is_reported():
    class Jackpot(Haystack):
        def payoff(self, player):
            return 1 - player if self.sevens == 3 else self.path % (1009 + player)

    solution = solve(Jackpot(), time=3)
    assert (solution.outcome, solution.margin, solution.plies) == ("win", None, None)
    assert solution.pv[::2] == [7, 7, 7]


class Countdown:
    def __init__(self):
        self.player, self.left = 0, 3 * MAX_PLIES + 1

    def legal_moves(self):
        return [1, 2] if self.left > 1 else [1]

    def play(self, move):
        self.player, self.left = 1 - self.player, self.left - move

    def is_over(self):
        return self.left == 0

    def payoff(self, player):
        return 0 if player == self.player else 1


def test_a_game_longer_than_any_line_is_solved_as_a_graph():
    solution = solve(Countdown())
    assert (solution.outcome, solution.plies) == ("win", 2 * MAX_PLIES + 1)
    assert len(solution.pv) == solution.plies


class Ring:
    """An endless puzzle. The first move loops at once, so only the graph meets the fault."""

    players = 1

    def __init__(self):
        self.player, self.place = 0, 0

    def legal_moves(self):
        return [0, 1, 2, 3]

    def play(self, move):
        self.place = self.place + 1 if move == 3 else 0
        self.player = 0 * (1 // (self.place - 30))

    def is_over(self):
        return False

    def payoff(self, player):
        return 0


def test_a_fault_in_the_graph_comes_back_with_its_moves():
    with pytest.raises(ZeroDivisionError) as caught:
        solve(Ring(), compile=False)
    assert moves_before(caught.value) == ["3"] * 30


def test_bounds_that_the_search_disproves_are_reported():
    class Boastful(TicTacToe):
        def margin_bounds(self):
            return 2, 2

    with pytest.raises(RulesError, match="margin_bounds"):
        solve(Boastful(), compile=False)


@pytest.mark.parametrize("options", [{"prove": "all"}, {"time": -1}, {"thread": 2}], ids=str)
def test_a_bad_option_is_named(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        solve(TicTacToe(), **options)
