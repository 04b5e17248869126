"""Tic-tac-toe on any board: the first with `k` in a line wins."""

from collections.abc import Iterator
from string import ascii_lowercase

from outplay.errors import OptionError
from outplay.game import Game

EMPTY = -1
DIRECTIONS = ((1, 0), (0, 1), (1, 1), (1, -1))


class TicTacToe(Game[int]):
    def __init__(self, width: int = 3, height: int = 3, k: int = 3) -> None:
        if not (1 <= width <= 26 and 1 <= height <= 26):
            raise OptionError(f"width and height must be from 1 to 26, not {width} and {height}")
        if not 1 <= k <= max(width, height):
            raise OptionError(f"k must be from 1 to {max(width, height)} on this board, not {k}")
        self.width = width
        self.height = height
        self.k = k
        self.lines = tuple(
            tuple((y + i * dy) * width + x + i * dx for i in range(k))
            for y in range(height)
            for x in range(width)
            for dx, dy in DIRECTIONS
            if x + (k - 1) * dx < width and 0 <= y + (k - 1) * dy < height
        )
        self.lines_through = tuple(
            sum(cell in line for line in self.lines) for cell in range(width * height)
        )

        self.board = [EMPTY] * (width * height)  # row by row
        self.free = width * height
        self.player = 0
        self.won = False  # by the player who moved last

    def legal_moves(self) -> Iterator[int]:
        for cell in range(len(self.board)):
            if self.board[cell] == EMPTY:
                yield cell

    def play(self, move: int) -> None:
        self.board[move] = self.player
        self.free -= 1
        for dx, dy in DIRECTIONS:
            if 1 + self.run(move, dx, dy) + self.run(move, -dx, -dy) >= self.k:
                self.won = True
        self.player = 1 - self.player

    def is_over(self) -> bool:
        return self.won or self.free == 0

    def payoff(self, player: int) -> int:
        if not self.won:
            return 0
        return -1 if player == self.player else 1

    def run(self, cell: int, dx: int, dy: int) -> int:
        """How many of the mover's marks follow `cell` in one direction."""
        x, y, count = cell % self.width + dx, cell // self.width + dy, 0
        while 0 <= x < self.width and 0 <= y < self.height:
            if self.board[y * self.width + x] != self.player:
                break
            x, y, count = x + dx, y + dy, count + 1
        return count

    def estimate(self, player: int) -> int:
        """Lines that only one player can still complete, the fuller the better."""
        lead = 0
        for line in self.lines:
            own = sum(1 for cell in line if self.board[cell] == player)
            other = sum(1 for cell in line if self.board[cell] == 1 - player)
            if own == 0 or other == 0:
                lead += own * own * own - other * other * other
        return lead

    # Notation

    def move_name(self, move: int) -> str:
        return f"{ascii_lowercase[move % self.width]}{move // self.width + 1}"

    def __str__(self) -> str:
        rows = ["   " + " ".join(ascii_lowercase[: self.width])]
        rows += [f"{y + 1:2} {' '.join(row)}" for y, row in enumerate(self.board_rows())]
        return "\n".join(rows)

    # Drawing

    board_style = "marks"

    def board_rows(self) -> list[str]:
        marks = "".join("XO."[cell] for cell in self.board)
        return [marks[y * self.width : (y + 1) * self.width] for y in range(self.height)]

    def move_cells(self, move: int) -> list[tuple[int, int]]:
        return [divmod(move, self.width)]

    # Expert hooks

    def move_priority(self, move: int) -> int:
        return self.lines_through[move]
