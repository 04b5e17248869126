"""Othello. Outflank the opponent's discs to flip them; pass only when you can't.

The payoff is discs, and empty squares go to the winner. A set of squares is an int with a bit for
each square, from a1 (bit 0) along the rows to h8 (bit 63).
"""

import re
from collections.abc import Iterator
from typing import Self

from outplay.errors import OptionError
from outplay.game import Game

PASS = 64
BOARD = 0xFFFFFFFFFFFFFFFF
CORNERS = 0x8100000000000081
SIDES = 0x8181818181818181  # columns a and h
ENDS = 0xFF000000000000FF  # rows 1 and 8
RIM = SIDES | ENDS
INNER_CORNERS = 0x0042000000004200  # b2, g2, b7 and g7

# The step along each kind of line, and the squares at which such a line ends.
LINES = ((1, SIDES), (8, ENDS), (7, RIM), (9, RIM))


def run_up(start: int, through: int, step: int) -> int:
    """The unbroken runs of `through` that begin one step above a square of `start`."""
    run = through & (start << step)
    run |= through & (run << step)
    pairs = through & (through << step)
    run |= pairs & (run << 2 * step)
    return run | (pairs & (run << 2 * step))


def run_down(start: int, through: int, step: int) -> int:
    run = through & (start >> step)
    run |= through & (run >> step)
    pairs = through & (through >> step)
    run |= pairs & (run >> 2 * step)
    return run | (pairs & (run >> 2 * step))


def open_squares(own: int, other: int) -> int:
    """Where the owner of `own` may play."""
    squares = 0
    for step, edge in LINES:
        inside = other & ~edge
        squares |= (run_up(own, inside, step) << step) & BOARD
        squares |= run_down(own, inside, step) >> step
    return squares & ~(own | other)


def flipped_by(disc: int, own: int, other: int) -> int:
    flipped = 0
    for step, edge in LINES:
        up, down = run_up(disc, other & ~edge, step), run_down(disc, other & ~edge, step)
        flipped |= up if (up << step) & own else 0
        flipped |= down if (down >> step) & own else 0
    return flipped


def stable(discs: int) -> int:
    """Discs that can never flip, since on every line they touch the edge or another such disc."""
    known, found = 0, discs & CORNERS
    while found != known:
        known, found = found, discs
        for step, edge in LINES:
            found &= edge | (known << step) | (known >> step)
    return known


class Othello(Game[int]):
    def __init__(self) -> None:
        self.own = 0x0000000810000000  # the discs of the player to move
        self.other = 0x0000001008000000
        self.player = 0  # black
        self.open = open_squares(self.own, self.other)

    def legal_moves(self) -> Iterator[int]:
        squares = self.open
        if not squares:
            yield PASS
        while squares:
            yield (squares & -squares).bit_length() - 1
            squares &= squares - 1

    def play(self, move: int) -> None:
        self.other, self.own = self.discs_after(move)
        self.player = 1 - self.player
        self.open = open_squares(self.own, self.other)

    def is_over(self) -> bool:
        return self.open == 0 and open_squares(self.other, self.own) == 0

    def payoff(self, player: int) -> int:
        own, other = self.own.bit_count(), self.other.bit_count()
        if player != self.player:
            own, other = other, own
        if own == other:
            return 32
        return 64 - other if own > other else own

    def discs_after(self, move: int) -> tuple[int, int]:
        """The mover's discs and the opponent's."""
        if move == PASS:
            return self.own, self.other
        disc = (1 << move) & BOARD
        flipped = flipped_by(disc, self.own, self.other)
        return self.own | disc | flipped, self.other ^ flipped

    def estimate(self, player: int) -> int:
        lead = self.promise(self.own, self.other) - self.promise(self.other, self.own)
        return lead if player == self.player else -lead

    def promise(self, own: int, other: int) -> int:
        free = CORNERS & ~(own | other)
        exposed = own & INNER_CORNERS & (free << 9 | free << 7 | free >> 7 | free >> 9)
        return (
            2 * open_squares(own, other).bit_count()
            + 2 * stable(own).bit_count()
            + 16 * (own & CORNERS).bit_count()
            - 8 * exposed.bit_count()
        )

    # Notation

    def move_name(self, move: int) -> str:
        return "pass" if move == PASS else f"{'abcdefgh'[move % 8]}{move // 8 + 1}"

    @classmethod
    def from_text(cls, text: str) -> Self:
        """A line of an .obf file: 64 squares from a1, then the side to move. X is black."""
        position = "".join(text.partition(";")[0].split()).upper()
        if not re.fullmatch(r"[XO.-]{64}[XO]", position):
            raise OptionError("expected 64 squares (X, O or -) and then the side to move (X or O)")
        game = cls()
        game.player = "XO".index(position[64])
        discs = [sum(1 << n for n in range(64) if position[n] == mark) for mark in "XO"]
        game.own, game.other = discs[game.player], discs[1 - game.player]
        game.open = open_squares(game.own, game.other)
        return game

    def __str__(self) -> str:
        rows = [f"{y + 1} {' '.join(row)}" for y, row in enumerate(self.board_rows())]
        score = ", ".join(f"{mark} {''.join(rows).count(mark)}" for mark in "XO")
        return "\n".join(["  a b c d e f g h", *rows, score])

    # Drawing

    board_style = "discs"

    def board_rows(self) -> list[list[str]]:
        black, white = (self.other, self.own) if self.player else (self.own, self.other)
        marks = ["X" if black >> n & 1 else "O" if white >> n & 1 else "." for n in range(64)]
        return [marks[8 * y : 8 * y + 8] for y in range(8)]

    def move_cells(self, move: int) -> list[tuple[int, int]]:
        return [] if move == PASS else [divmod(move, 8)]

    # Expert hooks

    def position_key(self) -> tuple[int, int, int]:
        return self.own, self.other, self.player

    def move_priority(self, move: int) -> int:
        """Leave the opponent few replies, and no corner."""
        own, other = self.discs_after(move)
        replies = open_squares(other, own)
        corners = (own & CORNERS).bit_count() - (replies & CORNERS).bit_count()
        return corners - replies.bit_count()

    def margin_bounds(self) -> tuple[int, int]:
        return 2 * stable(self.own).bit_count() - 64, 64 - 2 * stable(self.other).bit_count()

    def predicates(self) -> dict[str, int]:
        """By colour, since `own` changes hands at every move."""
        first, second = (self.other, self.own) if self.player else (self.own, self.other)
        return {"X": first, "O": second}

    def bit_name(self, bit: int) -> str:
        return self.move_name(bit)
