"""The solver against the textbook, and against value iteration where play can be endless."""

import pytest
from engine.mazes import (
    BankedMaze,
    BigMaze,
    LoneLoopMaze,
    LoneMaze,
    LoopMaze,
    Maze,
    PlainLoopMaze,
    PlainMaze,
    after,
    assert_line_ends_as_promised,
    final_value,
    move_values,
    value_in,
)
from hypothesis import given, settings
from hypothesis import strategies as st

from outplay import textbook
from outplay.analyses.solving import Solver, solve
from outplay.engine.solver import driver


@pytest.fixture(params=["usual rounds", "short rounds"])
def rounds(request, monkeypatch):
    """Short rounds bring restarts, the hunt for short wins and threads into small games."""
    if request.param == "short rounds":
        monkeypatch.setattr(driver, "_FIRST_BUDGET", 2)
        monkeypatch.setattr(driver, "_FIRST_BRIDGED_BUDGET", 2)
        monkeypatch.setattr(driver, "_SHORT_WIN_SHARE", 1)


def sign(number):
    return (number > 0) - (number < 0)


@pytest.mark.parametrize("kind", [Maze, PlainMaze, LoneMaze, BankedMaze])
@pytest.mark.parametrize(
    "options",
    [{}, {"memory": 0.0002}, {"memory": 0.001, "threads": 2}, {"time": 600}, {"compile": False}],
    ids=["usual", "tiny table", "threads", "timed", "bridged"],
)
def test_it_agrees_with_the_textbook(kind, options, rounds):
    solver = Solver(**options)
    for seed in range(15 if "compile" in options else 60):
        game = kind(seed)
        solution = solver.solve(game)
        assert value_in(game, solution) == textbook.minimax(game).value
        assert_line_ends_as_promised(game, solution)
        assert move_values(game)[solution.best] == value_in(game, solution)


def test_one_entry_serves_positions_that_differ_in_who_hurries():
    solver = Solver()
    for seed in range(40):
        for lead in 0, 3, -3, 1, -1:
            game = BankedMaze(seed)
            game.lead = lead
            assert value_in(game, solver.solve(game)) == max(move_values(game).values())


@pytest.mark.parametrize("threads", [1, 2])
def test_a_long_game_with_many_transpositions(threads, rounds):
    for seed in range(3):
        game = BigMaze(seed)
        solution = solve(game, threads=threads)
        assert value_in(game, solution) == max(move_values(game).values())
        assert_line_ends_as_promised(game, solution)


@pytest.mark.parametrize("kind", [Maze, PlainMaze, BankedMaze])
def test_each_level_proves_what_it_says_and_no_more(kind, rounds):
    for seed in range(40):
        game = kind(seed)
        values = move_values(game)
        true = max(values.values()).number

        solution = solve(game, prove="outcome")
        assert solution.outcome == ("draw", "win", "loss")[sign(true)]
        assert (solution.margin, solution.plies) == (None if true else 0, None)
        assert sign(values[solution.best].number) == sign(true)
        assert sign(final_value(after(game, *solution.pv), game.player).number) == sign(true)

        solution = solve(game, prove="margin")
        assert (solution.margin, solution.plies) == (true, None)
        assert values[solution.best].number == true
        assert final_value(after(game, *solution.pv), game.player).number == true


@pytest.mark.parametrize("options", [{}, {"compile": False}], ids=["compiled", "bridged"])
@pytest.mark.parametrize("kind", [LoopMaze, PlainLoopMaze])
def test_endless_play_is_a_draw(kind, options, rounds):
    solver, outcomes = Solver(**options), set()
    for seed in range(30 if options else 150):
        game = kind(seed)
        solution, values = solver.solve(game), move_values(game)
        assert value_in(game, solution) == max(values.values()) == values[solution.best]
        if solution.outcome != "draw":
            assert_line_ends_as_promised(game, solution)
        outcomes.add(solution.outcome)
    assert outcomes == {"win", "loss", "draw"}


def test_a_puzzle_with_loops_gets_its_shortest_best_line(rounds):
    solver, outcomes = Solver(), set()
    for seed in range(150):
        game = LoneLoopMaze(seed)
        solution, true = solver.solve(game), max(move_values(game).values())
        outcomes.add(solution.outcome)
        if true.proven:
            assert (solution.outcome, value_in(game, solution)) == ("solved", true)
            assert_line_ends_as_promised(game, solution)
        else:
            assert (solution.outcome, solution.margin) == ("draw", None)
    assert outcomes == {"solved", "draw"}


def test_without_room_for_the_graph_it_proves_less_but_never_errs(monkeypatch):
    monkeypatch.setattr(driver, "MAX_PLIES", 9)
    outcomes = set()
    for seed in range(60):
        game = LoopMaze(seed)
        solution, true = solve(game, memory=0.0005), max(move_values(game).values())
        outcomes.add(solution.outcome)
        assert solution.outcome in ("unknown", ("draw", "win", "loss")[sign(true.number)])
        assert solution.margin in (None, true.number)
        assert solution.plies in (None, true.plies)
        if true.plies and true.plies < 8:
            assert solution.outcome != "unknown"
    assert {"win", "loss", "unknown"} <= outcomes


class Tree:
    """A leaf is player 0's payoff, and any other node is (mover, children)."""

    def __init__(self, node):
        self.node = node

    @property
    def player(self):
        return self.node[0]

    def legal_moves(self):
        return range(len(self.node[1]))

    def play(self, move):
        self.node = self.node[1][move]

    def is_over(self):
        return not isinstance(self.node, tuple)

    def payoff(self, player):
        return self.node if player == 0 else 0


def branch(children):
    return st.tuples(st.integers(0, 1), st.lists(children, min_size=1, max_size=4).map(tuple))


leaves = st.integers(-2, 2) | st.floats(allow_nan=False, allow_infinity=False)


@settings(max_examples=150)
@given(branch(st.recursive(leaves, branch, max_leaves=25)))
def test_any_tree_with_any_payoffs(tree):
    game = Tree(tree)
    assert value_in(game, solve(game, compile=False)) == textbook.minimax(game).value
