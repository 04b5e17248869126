import random

import pytest

import outplay
from outplay.games import BUILT_IN
from outplay.position.display import board_of, cells_of, text_of
from outplay.position.notation import named_moves

WITHOUT_PIECES = {"pig", "kalah", "kuhn", "leduc", "goofspiel", "oh_hell"}
SPECS = [*sorted(BUILT_IN.keys() - WITHOUT_PIECES), "tictactoe:width=5", "breakthrough:width=3"]


def random_steps(spec):
    """The board before each move, the move's cells, its mover, and the board after."""
    record, dice = outplay.Record(outplay.load(spec)), random.Random(1)
    while not record.game.is_over():
        game, (_, move) = record.game, dice.choice(named_moves(record.game))
        record.play(move)
        before = board_of(game)
        yield before.rows, cells_of(game, before, move), game.player, board_of(record.game).rows


@pytest.mark.parametrize("spec", SPECS)
def test_a_piece_arrives_where_one_clicks(spec):
    for before, cells, player, after in random_steps(spec):
        if not cells:
            assert before == after  # a pass
            continue
        *origins, (row, column) = cells
        assert before[row][column] != after[row][column] == "XO"[player]
        assert all((before[y][x], after[y][x]) == ("XO"[player], "") for y, x in origins)


def test_the_pit_that_one_clicks_is_emptied():
    for before, [(row, column)], player, after in random_steps("kalah:seeds=2"):
        assert row == 1 - player
        assert before[row][column] != after[row][column] == "0"


@pytest.mark.parametrize(
    ("members", "complaint"),
    [
        ({"board_rows": lambda self: None}, "must return rows"),
        ({"board_rows": lambda self: [1, 2]}, "must return rows"),
        ({"board_rows": lambda self: ["." * 65]}, "at most 64"),
        ({"board_style": "round"}, "needs a board_style"),
        ({"move_cells": lambda self, move: (0, 0)}, "list of .row, column."),
        ({"move_cells": lambda self, move: [(0, 3)]}, "on the board"),
        ({"move_cells": lambda self, move: [(-1, 0)]}, "on the board"),
    ],
)
def test_a_bad_hook_is_named(members, complaint):
    game = type("Drawn", (type(outplay.load("tictactoe")),), members)()
    with pytest.raises(outplay.RulesError, match=complaint):
        cells_of(game, board_of(game), 0)


def test_a_game_without_a_drawing_shows_its_tables_and_objects():
    class Plain:
        def __init__(self, **parts):
            vars(self).update(parts)

    game = Plain(grid=[[1, 2], [3, 4]], pawn=Plain(x=5), hand=[])
    assert text_of(game) == "grid = [1, 2]\n       [3, 4]\npawn = {'x': 5}\nhand = []"
