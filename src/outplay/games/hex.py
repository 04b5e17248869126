"""Hex, without the swap rule. Each player tries to join the two sides of their own colour.

A set of cells is an int with a bit for each cell, from a1 along the rows.
"""

from collections.abc import Iterator
from string import ascii_lowercase

from outplay.errors import OptionError
from outplay.game import Game

WORD = 0xFFFFFFFFFFFFFFFF


class Hex(Game[int]):
    def __init__(self, size: int = 11) -> None:
        if not 1 <= size <= 19:
            raise OptionError(f"size must be from 1 to 19, not {size}")
        self.size = size
        self.board = (1 << size * size) - 1
        top, left = (1 << size) - 1, sum(1 << (y * size) for y in range(size))
        bottom, right = top << (size * size - size), left << (size - 1)
        self.starts = (top, left)
        self.ends = (bottom, right)
        self.not_left = self.board ^ left
        self.not_right = self.board ^ right
        offsets = range(1 - size, size, 2)  # from the centre, in half cells
        self.remoteness = tuple(abs(x) + abs(y) + abs(x + y) for y in offsets for x in offsets)

        self.stones = [0, 0]
        self.joined = [0, 0]  # the stones linked to their owner's starting edge
        self.player = 0

    def legal_moves(self) -> Iterator[int]:
        empty = self.empty()
        for first in range(0, self.size * self.size, 64):  # a machine word at a time is faster
            cells = (empty >> first) & WORD
            while cells:
                yield first + (cells & -cells).bit_length() - 1
                cells &= cells - 1

    def play(self, move: int) -> None:
        player, stone = self.player, (1 << move) & self.board
        self.stones[player] |= stone
        if stone & (self.starts[player] | self.around(self.joined[player])):
            self.joined[player] |= self.flood(stone, self.stones[player] ^ self.joined[player])
        self.player = 1 - player

    def is_over(self) -> bool:
        return self.joined[1 - self.player] & self.ends[1 - self.player] != 0

    def payoff(self, player: int) -> int:
        return -1 if player == self.player else 1

    def empty(self) -> int:
        return self.board ^ self.stones[0] ^ self.stones[1]

    def around(self, cells: int) -> int:
        """`cells` and their neighbours."""
        with_west = cells | ((cells >> 1) & self.not_right)
        with_east = cells | ((cells << 1) & self.not_left)
        below = (with_west << self.size) & self.board
        return with_west | with_east | below | (with_east >> self.size)

    def flood(self, cells: int, through: int) -> int:
        """`cells` and all of `through` that is linked to them."""
        before = 0
        while cells != before:
            before = cells
            cells |= self.around(cells) & through
        return cells

    def estimate(self, player: int) -> int:
        return self.remaining(1 - player) - self.remaining(player)

    def remaining(self, player: int) -> int:
        """The stones still needed on the shortest path; a wide choice of paths breaks ties."""
        stones, empty = self.stones[player], self.empty()
        reached, needed = self.joined[player], 0
        while not reached & self.ends[player] and needed < self.size * self.size:
            frontier = (self.around(reached) | self.starts[player]) & empty
            reached = self.flood(reached | frontier, stones)
            needed += 1
        return 32 * needed - (reached & self.ends[player]).bit_count()

    # Notation

    def move_name(self, move: int) -> str:
        return f"{ascii_lowercase[move % self.size]}{move // self.size + 1}"

    def __str__(self) -> str:
        lines = ["   " + " ".join(ascii_lowercase[: self.size])]
        for y, marks in enumerate(self.board_rows()):
            lines.append(f"{' ' * y}{y + 1:2}  {' '.join(marks)}")
        return "\n".join([*lines, "X joins top and bottom, O joins left and right"])

    # Drawing

    board_style = "hexagons"

    def board_rows(self) -> list[list[str]]:
        (first, second), cells = self.stones, range(self.size * self.size)
        marks = ["X" if first >> n & 1 else "O" if second >> n & 1 else "." for n in cells]
        return [marks[y * self.size : (y + 1) * self.size] for y in range(self.size)]

    def move_cells(self, move: int) -> list[tuple[int, int]]:
        return [divmod(move, self.size)]

    # Expert hooks

    def move_priority(self, move: int) -> int:
        return -self.remoteness[move]

    def predicates(self) -> dict[str, int]:
        return {"X": self.stones[0], "O": self.stones[1]}

    def bit_name(self, bit: int) -> str:
        return self.move_name(bit)
