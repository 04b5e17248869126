"""Published and independently computed results. `benchmarks/known_values.py` has the long ones."""

import json
import re

import pytest
from engine.mazes import assert_line_ends_as_promised

import outplay
from outplay.analyses.perft import perft
from outplay.analyses.solving import Solver, solve
from outplay.games.connect4 import ConnectFour
from outplay.games.kalah import Kalah
from outplay.games.othello import Othello
from outplay.players.depth_first import Scout


def score_of(moves, margin, plies):
    """22 less the number of stones that the winner has played."""
    return 0 if margin == 0 else (22 - (len(moves) + plies + 1) // 2) * (1 if margin > 0 else -1)


def connect_four_set(shared, name, count):
    lines = (shared / "data/connect4" / name).read_text().splitlines()[:count]
    return [(moves, int(score)) for moves, score in map(str.split, lines)]


@pytest.mark.parametrize(
    ("name", "count", "threads"),
    [
        ("Test_L3_R1", 1000, 1),
        ("Test_L2_R1", 1000, 1),
        ("Test_L1_R1", 1000, 1),
        ("Test_L2_R2", 300, 1),
        ("Test_L2_R2", 100, 2),
        ("Test_L1_R2", 15, 2),
    ],
)
def test_connect_four_sets(shared, name, count, threads):
    solver = Solver(threads=threads)
    for moves, score in connect_four_set(shared, name, count):
        game = ConnectFour.from_text(moves)
        solution = solver.solve(game)
        assert solution.compiled
        assert score_of(moves, solution.margin, solution.plies) == score, moves
        assert_line_ends_as_promised(game, solution)


@pytest.mark.parametrize("threads", [1, 2])
def test_the_engine_reaches_the_same_scores(shared, threads):
    player = Scout(nodes=10**12, threads=threads)
    positions = connect_four_set(shared, "Test_L3_R1", 100)
    for moves, score in positions + connect_four_set(shared, "Test_L2_R1", 100):
        game = ConnectFour.from_text(moves)
        analysis = player.analyze(game)
        assert analysis.exact
        assert score_of(moves, analysis.value, analysis.plies) == score, moves
        assert_line_ends_as_promised(game, analysis)


@pytest.mark.parametrize("size", ["4x4", "5x4", "6x4", "4x5", "5x5"])
def test_connect_four_boards(shared, size):
    known = json.loads((shared / "data/connect4/board_sizes.json").read_text())
    solution = solve(ConnectFour(*map(int, size.split("x"))))
    assert solution.outcome == ("draw", "win", "loss")[known["value"][size]]
    assert solution.plies == known["last_move_of_decided_games"].get(size)


def test_othello_endgames(shared):
    solver = Solver(prove="margin")
    for line in (shared / "data/othello/fforum-1-19.obf").read_text().splitlines():
        scores = {name.lower(): int(n) for name, n in re.findall(r"(\w\d):([+-]\d+)", line)}
        game = Othello.from_text(line)
        solution = solver.solve(game)
        assert solution.margin == max(scores.values()) == scores[game.move_name(solution.best)]


def test_othello_perft(shared):
    known = json.loads((shared / "data/othello/perft_and_values.json").read_text())
    assert perft(Othello(), 9).counts == known["pass_is_a_ply_finished_games_dropped"][:9]


@pytest.mark.parametrize(
    ("pits", "seeds", "empty_capture"),
    [
        (1, 3, True),
        (2, 4, True),
        (2, 4, False),
        (3, 6, True),
        (4, 3, False),
        (4, 4, True),
        (6, 2, True),
    ],
)
def test_kalah(shared, pits, seeds, empty_capture):
    known = json.loads((shared / "data/solved/kalah.json").read_text())
    margins = known["margin" if empty_capture else "margin_without_empty_capture"]
    game = Kalah(pits, seeds, empty_capture)
    solution = solve(game)
    assert solution.margin == margins[f"{pits},{seeds}"]
    assert_line_ends_as_promised(game, solution)


@pytest.mark.parametrize(
    "name", ["domineering", "hexapawn", "kalah_small", "nim_misere", "tictactoe_strings"]
)
def test_reference_games(shared, name):
    known = json.loads((shared / "games/expected.json").read_text())[name]
    solution = solve(outplay.load(str(shared / "games" / f"{name}.py")))
    assert (solution.margin, solution.plies) == (known["margin"], known["plies"])
