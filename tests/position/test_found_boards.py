"""Boards found in states, against what each game itself says of its cells."""

import random
from dataclasses import dataclass

import numpy as np
import pytest

import outplay
from outplay.kinds import adapted
from outplay.position.display import board_text
from outplay.position.notation import named_moves
from outplay.position.presenting import Presenter


class Placing:
    """Four by four, and full after sixteen moves. Each subclass stores it in its own way."""

    def __init__(self):
        self.player, self.count = 0, 0
        self.set_up()

    def legal_moves(self):
        return [(r, c) for r in range(4) for c in range(4) if not self.is_taken(r, c)]

    def play(self, move):
        self.put(*move)
        self.player, self.count = 1 - self.player, self.count + 1

    def is_over(self):
        return self.count == 16

    def payoff(self, player):
        return 0


def placing(name, set_up, is_taken, put):
    def start(self):
        self.state = set_up()

    def take(self, row, column):
        changed = put(self.state, row, column, self.player)
        self.state = self.state if changed is None else changed

    members = {"set_up": start, "put": take, "is_taken": lambda s, r, c: is_taken(s.state, r, c)}
    return type(name, (Placing,), members)


@dataclass
class Stone:
    row: int
    col: int
    side: str


def bit(row, column):
    return 1 << 4 * row + column


STORAGES = [
    placing(
        "Lists",
        lambda: [[None] * 4 for _ in range(4)],
        lambda s, r, c: s[r][c] is not None,
        lambda s, r, c, p: s[r].__setitem__(c, p),
    ),
    placing(
        "Minus",
        lambda: [[-1] * 4 for _ in range(4)],
        lambda s, r, c: s[r][c] >= 0,
        lambda s, r, c, p: s[r].__setitem__(c, p),
    ),
    placing(
        "Array",
        lambda: np.zeros((4, 4)),
        lambda s, r, c: s[r, c],
        lambda s, r, c, p: s.__setitem__((r, c), 1 - 2 * p),
    ),
    placing(
        "Flat",
        lambda: [0] * 16,
        lambda s, r, c: s[4 * r + c],
        lambda s, r, c, p: s.__setitem__(4 * r + c, p + 1),
    ),
    placing(
        "Text",
        lambda: " " * 16,
        lambda s, r, c: s[4 * r + c] != " ",
        lambda s, r, c, p: s[: 4 * r + c] + "ab"[p] + s[4 * r + c + 1 :],
    ),
    placing(
        "Dict", dict, lambda s, r, c: (r, c) in s, lambda s, r, c, p: s.__setitem__((r, c), "ab"[p])
    ),
    placing(
        "Sets",
        lambda: [set(), set()],
        lambda s, r, c: (r, c) in s[0] | s[1],
        lambda s, r, c, p: s[p].add((r, c)),
    ),
    placing(
        "Bits",
        lambda: [0, 0],
        lambda s, r, c: sum(s) & bit(r, c),
        lambda s, r, c, p: s.__setitem__(p, s[p] | bit(r, c)),
    ),
    placing(
        "Objects",
        list,
        lambda s, r, c: any((x.row, x.col) == (r, c) for x in s),
        lambda s, r, c, p: s.append(Stone(r, c, "ab"[p])),
    ),
]


@pytest.mark.parametrize("cls", STORAGES, ids=lambda cls: cls.__name__)
def test_however_a_board_is_stored_it_looks_and_clicks_the_same(cls):
    game, dice, owners = cls(), random.Random(1), {}
    presenter = Presenter(game)
    for _ in range(9):
        board, moves = presenter.board(game, game.player), named_moves(game)
        assert presenter.clicks(game, board, moves) == [[move] for _, move in moves]
        shown = {
            (r, c): board.pieces[mark].owner
            for r, row in enumerate(board.rows)
            for c, mark in enumerate(row)
            if mark
        }
        assert shown == owners
        owners[move := dice.choice(moves)[1]] = game.player
        game.play(move)
    assert [(e.name, e.text) for e in presenter.panel(game, 0, board)] == [("count", "9")]


CLICKED = {
    "games/breakthrough_5x5.py": "chequered",
    "games/checkers_6x6.py": "chequered",
    "games/connect_four_lists.py": "columns",
    "games/domineering.py": "squares",
    "games/hex_5x5.py": "hexagons",
    "games/hexapawn.py": "chequered",
    "games/kalah_small.py": "pits",
    "games/nim_misere.py": "heaps",
    "games/othello_bitboard.py": "squares",
    "games/peg_solitaire_triangle.py": "triangle",
    "games/reversi_6x6.py": "squares",
    "games/tictactoe_strings.py": "squares",
    "games/tictactoe_three_players.py": "squares",
    "games/ultimate_tictactoe.py": "squares",
    "data/gdl/ticTacToe.kif": "squares",
    "data/gdl/connectFour.kif": "columns",
    "data/gdl/breakthrough.kif": "chequered",
}


@pytest.mark.parametrize(("file", "style"), CLICKED.items())
def test_every_choice_of_a_game_has_clicks_of_its_own(shared, file, style):
    game, dice = adapted(outplay.load(str(shared / file))), random.Random(7)
    presenter = Presenter(game)
    while moves := named_moves(game):
        board = presenter.board(game, game.player)
        clicks = list(map(tuple, presenter.clicks(game, board, moves)))
        assert board.style == style
        assert len(set(clicks)) == len(moves)
        assert all(clicks) or len(moves) == 1  # a pass
        for (name, _), cells in zip(moves, clicks, strict=True):
            if cells and board.column_labels[:1] == ["a"]:
                row, column = cells[-1]
                assert name.endswith(board.column_labels[column] + board.row_labels[row])
        game.play(dice.choice(moves)[1])


@pytest.mark.parametrize(
    "file",
    [
        "games/pig.py",
        "games/royal_ur_short.py",
        "tabletop/whist.py",
        "tabletop/auction.py",
        "tabletop/teams.py",
        "data/gdl/gt_prisoner.kif",
    ],
)
def test_no_board_is_made_up(shared, file):
    game = adapted(outplay.load(str(shared / file)))
    assert Presenter(game).board(game, None) is None


def test_a_king_looks_unlike_a_man(shared):
    game = outplay.load(str(shared / "games/checkers_6x6.py"))
    presenter, man = Presenter(game), game.board[0][1]
    game.board[2][1] = type(man)(owner=0, king=True)
    assert board_text(presenter.board(game, 0)).count("X♛") == 1


class Minefield(STORAGES[0]):
    """Nobody may see the board."""

    def redeal(self, player):
        cells = [cell for row in self.state for cell in row]
        random.shuffle(cells)
        self.state = [cells[at : at + 4] for at in range(0, 16, 4)]

    def observation(self, player):
        return {"count": self.count}


def test_a_hidden_board_stays_hidden():
    game = adapted(Minefield())
    presenter = Presenter(game)
    game.play((1, 1))
    assert presenter.board(game, None)
    assert presenter.board(game, 1) is None
    assert [entry.name for entry in presenter.panel(game, 1, None)] == ["count"]
