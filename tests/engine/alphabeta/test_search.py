"""The engine against the textbook."""

import functools

import pytest
from engine.mazes import (
    BankedMaze,
    BigMaze,
    LoneMaze,
    LoopMaze,
    Maze,
    PlainLoopMaze,
    PlainMaze,
    after,
    assert_line_ends_as_promised,
    move_values,
    value_in,
)

from outplay import textbook
from outplay.engine.alphabeta import deepening
from outplay.games.connect4 import ConnectFour
from outplay.games.kalah import Kalah
from outplay.games.tictactoe import TicTacToe
from outplay.players.depth_first import AlphaBeta, Minimax, Scout

every_algorithm = pytest.mark.parametrize("algorithm", [Minimax, AlphaBeta, Scout])
PLENTY = 10**12


@functools.cache
def textbook_value(kind, seed):
    return textbook.minimax(kind(seed)).value


@functools.cache
def true_move_values(kind, seed):
    return move_values(kind(seed))


@pytest.fixture
def eager_threads(monkeypatch):
    monkeypatch.setattr(deepening, "_NODES_BEFORE_THREADS", 0)


@pytest.mark.parametrize("kind", [Maze, PlainMaze, LoneMaze, BankedMaze])
def test_the_two_oracles_agree(kind):
    for seed in range(20):
        assert max(move_values(kind(seed)).values()) == textbook.minimax(kind(seed)).value


@every_algorithm
@pytest.mark.parametrize("kind", [Maze, PlainMaze, LoneMaze, BankedMaze])
@pytest.mark.parametrize(
    "options",
    [
        {"nodes": PLENTY},
        {"depth": 40},
        {"nodes": PLENTY, "memory": 0.0002},
        {"nodes": PLENTY, "memory": 0.001, "threads": 2},
        {"nodes": PLENTY, "compile": False},
    ],
    ids=["usual", "depth", "tiny table", "threads", "bridged"],
)
def test_to_the_end_it_agrees_with_the_textbook(algorithm, kind, options, eager_threads):
    player = algorithm(**options)
    for seed in range(10 if "compile" in options else 40):
        game = kind(seed)
        analysis = player.analyze(game)
        assert (analysis.exact, analysis.value_kind) == (True, "margin")
        assert analysis.compiled == options.get("compile", True)
        assert value_in(game, analysis) == textbook_value(kind, seed)
        assert true_move_values(kind, seed)[analysis.best] == value_in(game, analysis)
        assert_line_ends_as_promised(game, analysis)


@every_algorithm
@pytest.mark.parametrize("threads", [1, 2])
def test_a_long_game_with_many_transpositions(algorithm, threads):
    for seed in range(3):
        game = BigMaze(seed)
        analysis = algorithm(nodes=PLENTY, threads=threads).analyze(game)
        values = true_move_values(BigMaze, seed)
        assert value_in(game, analysis) == max(values.values()) == values[analysis.best]
        assert_line_ends_as_promised(game, analysis)


@every_algorithm
@pytest.mark.parametrize("kind", [Maze, PlainMaze, LoneMaze, LoopMaze])
@pytest.mark.parametrize("memory", [0.0002, 1])
def test_at_a_depth_it_agrees_with_the_textbook(algorithm, kind, memory):
    for depth in range(1, 6):
        player = algorithm(depth=depth, memory=memory)
        for seed in range(15):
            game = kind(seed)
            # The second position meets what the first left in the table, at other depths.
            for position in game, after(game, 0):
                if not position.is_over():
                    expected = textbook.minimax(position, depth).value
                    assert value_in(position, player.analyze(position)) == expected


@every_algorithm
@pytest.mark.parametrize(
    ("game", "depth"), [(ConnectFour.from_text("44453"), 4), (Kalah(), 4), (TicTacToe(), 3)]
)
def test_real_games_at_a_depth(algorithm, game, depth):
    analysis = algorithm(depth=depth, quiescence=False).analyze(game)
    assert value_in(game, analysis) == textbook.minimax(game, depth).value
    child = after(game, analysis.best)
    value = textbook.minimax(child, depth - 1).value.delayed()
    assert value_in(game, analysis) == (value if child.player == game.player else -value)


@pytest.mark.parametrize("kind", [LoopMaze, PlainLoopMaze])
def test_a_proven_result_in_a_cyclic_game_is_true(kind):
    exact = 0
    for seed in range(120):
        game = kind(seed)
        analysis = Scout(nodes=20_000).analyze(game)
        found, true = value_in(game, analysis), max(move_values(game).values())
        exact += analysis.exact
        if analysis.exact:
            assert found == true
        elif found.proven:
            assert true >= found if found.number > 0 else true <= found
    assert exact >= 10


def test_every_algorithm_picks_the_same_move_for_a_seed():
    for seed in range(8):
        moves = {
            kind(depth=9, seed=seed).choose(TicTacToe()) for kind in (Minimax, AlphaBeta, Scout)
        }
        assert len(moves) == 1


def test_pruning_saves_nodes():
    game = ConnectFour()
    full, pruned, scouted = (kind(depth=8).analyze(game) for kind in (Minimax, AlphaBeta, Scout))
    assert full.value == pruned.value == scouted.value
    assert max(pruned.nodes, scouted.nodes) * 10 < full.nodes
    assert full.stats["cutoffs"] == pruned.stats["re_searches"] == 0
    assert scouted.stats["re_searches"] > 0
    assert scouted.stats["table_hits"] > 0


class Bait:
    """Taking the bait gains 1, but lets the opponent take back 5."""

    def __init__(self):
        self.player, self.lead, self.baited, self.plies = 0, 0, False, 0

    def legal_moves(self):
        return ["wait", "bait"] if self.plies == 0 else ["wait", *self.tactical_moves()]

    def tactical_moves(self):
        return ["take back"] if self.baited else []

    def play(self, move):
        self.lead += {"wait": 0, "bait": 1, "take back": -5}[move]
        self.baited = move == "bait"
        self.player, self.plies = 1 - self.player, self.plies + 1

    def is_over(self):
        return self.plies == 10

    def payoff(self, player):
        return 0

    def estimate(self, player):
        return -self.lead if player else self.lead


@every_algorithm
def test_quiescence_sees_the_recapture(algorithm):
    assert algorithm(depth=1, quiescence=False, compile=False).choose(Bait()) == "bait"
    assert algorithm(depth=1, compile=False).choose(Bait()) == "wait"
