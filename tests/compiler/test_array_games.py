"""Whole games on NumPy boards. Compiling a game also compares it with CPython, ply by ply."""

import random

import numpy as np
import pytest
from compiler import array_games as games

import outplay
from outplay import prepare
from outplay.errors import SlowRulesWarning
from outplay.introspect.copying import copy_game
from outplay.native.memory import Block
from outplay.rules.context import Context

EVERY_STYLE = [
    *(games.Noughts, games.Drop, games.Sowing, games.Sliding),
    *(games.Turning, games.Rebuilding, games.Letters),
]


@pytest.mark.parametrize("cls", EVERY_STYLE)
def test_a_position_has_one_spelling_and_predicates_that_match_its_cells(cls):
    def job(rules):
        assert rules.slow_reason is None
        game, facts, context, chooser = cls(), rules.facts(), Context(), random.Random(3)
        played, written = Block(rules.table.state_size), Block(rules.table.state_size)
        out, names = Block(8 * facts.words), [facts.name(n) for n in range(64 * facts.words)]
        on_cells = [(n, name) for n, name in enumerate(names) if "][" in name]
        assert on_cells
        rules.write_state(game, played.address)
        while not game.is_over():
            move = chooser.choice(list(game.legal_moves()))
            game.play(move)
            context.call(rules.table.play, played.address, rules.move_code(move))
            rules.write_state(game, written.address)
            assert bytes(played.bytes) == bytes(written.bytes)
            context.call(facts.function, played.address, out.address)
            mask = int.from_bytes(out.bytes, "little")
            for number, name in on_cells:
                assert mask >> number & 1 == eval(name, {}, vars(game)), name

    prepare.run(cls(), job)


def test_noughts_and_crosses_is_a_draw():
    assert outplay.solve(games.Noughts()).margin == 0


class Aliased(games.Sliding):
    def __init__(self):
        super().__init__()
        self.other = np.zeros((3, 3), dtype=int)

    def play(self, direction):
        self.board[0, 1] = direction + self.other[0, 0]
        self.other = self.board.T
        self.left -= 1


def test_two_attributes_that_share_cells_are_left_to_cpython():
    with pytest.warns(SlowRulesWarning):
        assert not prepare.run(Aliased(), lambda rules: rules.compiled)


class Flattened(games.Sliding):
    def __init__(self):
        super().__init__()
        self.backwards = self.board.ravel()[::-1]

    def play(self, direction):
        self.backwards[direction] += 5
        self.left -= 1


def test_a_copy_of_a_game_keeps_a_view_tied_to_its_array():
    original = Flattened()
    copied = copy_game(copy_game(original))
    copied.play(0)
    assert (copied.board[2, 2], original.board[2, 2]) == (5, 0)
    with pytest.warns(SlowRulesWarning, match="share cells"):
        assert not prepare.run(original, lambda rules: rules.compiled)
