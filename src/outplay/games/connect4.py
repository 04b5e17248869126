"""Connect Four. Drop stones into columns; four in a line wins.

A set of cells is an int with a bit for each cell, column by column from the bottom. Above each
column is one bit that stays empty, so that no line wraps round into the next column.
"""

from collections.abc import Iterator
from typing import Self

from outplay.errors import IllegalMoveError, OptionError
from outplay.game import Game

WIN = 2  # the winner's margin: 1 against -1


class ConnectFour(Game[int]):
    def __init__(self, width: int = 7, height: int = 6) -> None:
        if not (1 <= width <= 16 and 1 <= height <= 16):
            raise OptionError(f"width and height must be from 1 to 16, not {width} and {height}")
        self.width = width
        self.height = height
        self.stride = height + 1
        self.columns = tuple(((1 << height) - 1) << (x * self.stride) for x in range(width))
        self.bottom = sum(1 << (x * self.stride) for x in range(width))
        self.board = sum(self.columns)
        self.centre = self.columns[width // 2] | self.columns[(width - 1) // 2]
        self.odd_rows = sum(self.bottom << y for y in range(0, height, 2))
        self.upper_rows = sum(self.bottom << y for y in range(height - 1, -1, -2))

        self.own = 0  # the stones of the player to move
        self.filled = 0
        self.chances = 0  # the empty cells that would win for the player to move
        self.dangers = 0  # and for the other
        self.player = 0
        self.won = False  # by the player who moved last

    def legal_moves(self) -> Iterator[int]:
        for column in range(self.width):
            if self.columns[column] & ~self.filled:
                yield column

    def play(self, move: int) -> None:
        stone = self.playable() & self.columns[move]
        stones = self.own | stone
        self.won = stone & self.chances != 0
        self.filled |= stone
        self.own = self.filled ^ stones
        self.chances, self.dangers = self.dangers & ~stone, self.threats(stones)
        self.player = 1 - self.player

    def is_over(self) -> bool:
        return self.won or self.filled == self.board

    def payoff(self, player: int) -> int:
        if not self.won:
            return 0
        return -1 if player == self.player else 1

    def playable(self) -> int:
        """The lowest empty cell of each column."""
        return (self.filled + self.bottom) & self.board

    def threats(self, stones: int) -> int:
        """The empty cells that would give `stones` four in a line."""
        empty = self.board ^ self.filled
        cells = (stones << 1) & (stones << 2) & (stones << 3) & empty
        for step in (self.stride - 1, self.stride, self.stride + 1):
            left, right = (stones << step) & self.board, stones >> step
            two_left = left & (left << step)
            two_right = right & (right >> step)
            cells |= two_left & ((two_left << step) | right)
            cells |= two_right & ((two_right >> step) | left)
        return cells & empty

    def estimate(self, player: int) -> int:
        lead = self.promise(self.own, self.chances, self.player)
        lead -= self.promise(self.own ^ self.filled, self.dangers, 1 - self.player)
        return lead if player == self.player else -lead

    def promise(self, stones: int, threats: int, player: int) -> int:
        # As the board fills, the first player tends to get the odd rows and the second the even.
        rows = self.odd_rows if player == 0 else self.board ^ self.odd_rows
        central = (stones & self.centre).bit_count()
        return 3 * threats.bit_count() + 5 * (threats & rows).bit_count() + 2 * central

    # Notation

    def move_name(self, move: int) -> str:
        return str(move + 1)

    @classmethod
    def from_text(cls, text: str, width: int = 7, height: int = 6) -> Self:
        """The columns played, such as 4453. Anything after a space is ignored."""
        game = cls(width, height)
        for count, digit in enumerate("".join(text.split()[:1]), start=1):
            if game.is_over():
                raise IllegalMoveError(f"the game is over before move {count}")
            names = [game.move_name(move) for move in game.legal_moves()]
            if digit not in names:
                raise IllegalMoveError(
                    f"move {count}, {digit!r}, is not legal; the legal moves are {', '.join(names)}"
                )
            game.play(int(digit) - 1)
        return game

    def __str__(self) -> str:
        rows = [*self.board_rows(), [self.move_name(x) for x in range(self.width)]]
        pad = len(str(self.width))
        return "\n".join(" ".join(cell.rjust(pad) for cell in row) for row in rows)

    # Drawing

    board_style = "columns"

    def board_rows(self) -> list[list[str]]:
        def mark(x: int, y: int) -> str:
            cell = 1 << (x * self.stride + y)
            if not self.filled & cell:
                return "."
            return "XO"[self.player if self.own & cell else 1 - self.player]

        return [[mark(x, y) for x in range(self.width)] for y in reversed(range(self.height))]

    def move_cells(self, move: int) -> list[tuple[int, int]]:
        return [(self.height - 1 - (self.filled & self.columns[move]).bit_count(), move)]

    # Expert hooks

    def position_key(self) -> int:
        """The same for a position and its mirror image."""
        key = self.own + self.filled  # no two columns of stones have the same sum
        mirrored = 0
        for x in range(self.width):
            column = (key >> (x * self.stride)) & ((1 << self.stride) - 1)
            mirrored |= column << ((self.width - 1 - x) * self.stride)
        return min(key, mirrored)

    def winning_cells(self) -> int:
        return self.chances & self.playable()

    def safe_cells(self) -> int:
        """Where the mover can play without losing to the reply."""
        cells = self.playable()
        forced = cells & self.dangers
        if forced:
            cells = 0 if forced & (forced - 1) else forced
        return cells & ~(self.dangers >> 1)

    def moves_worth_searching(self) -> Iterator[int]:
        cells = self.winning_cells() or self.safe_cells() or self.playable()
        for column in range(self.width):
            if cells & self.columns[column]:
                yield column

    def move_priority(self, move: int) -> int:
        stone = self.playable() & self.columns[move]
        return 32 * self.threats(self.own | stone).bit_count() - abs(2 * move + 1 - self.width)

    def margin_bounds(self) -> tuple[int, int]:
        if self.winning_cells():
            return WIN, WIN
        if not self.safe_cells():
            return -WIN, -WIN
        empty = (self.board ^ self.filled).bit_count()
        low, high = (-WIN if empty >= 4 else 0), (WIN if empty >= 3 else 0)
        if empty % 2 == 0:
            return low, min(high, self.most_against_following(self.own, self.dangers))
        return max(low, -self.most_against_following(self.own ^ self.filled, self.chances)), high

    def most_against_following(self, stones: int, followers_threats: int) -> int:
        """The best margin for `stones`, whose owner moves when an even number of cells is empty.

        Pair each column's cells from the top. The opponent can take the upper cell of every pair
        by playing on top of the lower, and answer a cell that has no partner with another such.
        """
        empty = self.board ^ self.filled
        upper = empty & self.upper_rows & ~self.playable()
        ends = followers_threats & upper | self.bottom << self.height
        reached = (ends - self.bottom) & ~ends  # the game stops at the follower's lowest threat
        if self.has_four(stones | empty & ~upper & reached):
            return WIN
        return -WIN if self.has_four(self.filled ^ stones | upper) else 0

    def has_four(self, stones: int) -> bool:
        fours = 0
        for step in (1, self.stride - 1, self.stride, self.stride + 1):
            pairs = stones & stones >> step
            fours |= pairs & pairs >> 2 * step
        return fours != 0

    def soonest_result(self) -> tuple[int, int]:
        return (1 if self.winning_cells() else 3), (4 if self.safe_cells() else 2)

    def predicates(self) -> dict[str, int]:
        """By colour, since `own` changes hands at every move."""
        first = self.own ^ self.filled if self.player else self.own
        return {"X": first, "O": first ^ self.filled}

    def bit_name(self, bit: int) -> str:
        return f"column {bit // self.stride + 1}, row {bit % self.stride + 1}"
