"""Breakthrough. Pawns step forward or diagonally forward, and capture only diagonally.

Reach the far row, or capture every enemy pawn, to win. A set of squares is an int with a bit for
each square, from a1 along the rows. A move is its origin times 256 plus its target.
"""

from collections.abc import Iterator
from string import ascii_lowercase

from outplay.errors import OptionError
from outplay.game import Game


class Breakthrough(Game[int]):
    def __init__(self, width: int = 8, height: int = 8) -> None:
        if not (2 <= width <= 16 and 4 <= height <= 16):
            raise OptionError(
                f"width must be from 2 to 16 and height from 4 to 16, not {width} and {height}"
            )
        self.width = width
        self.height = height
        self.rows = tuple(((1 << width) - 1) << (y * width) for y in range(height))
        self.board = sum(self.rows)
        self.goals = (self.rows[-1], self.rows[0])
        left_column = sum(1 << (y * width) for y in range(height))
        self.not_left = self.board ^ left_column
        self.not_right = self.board ^ (left_column << (width - 1))

        self.own = self.rows[0] | self.rows[1]  # the pawns of the player to move
        self.other = self.rows[-1] | self.rows[-2]
        self.player = 0

    def legal_moves(self) -> Iterator[int]:
        return self.moves_onto(self.board)

    def play(self, move: int) -> None:
        origin, target = (1 << (move >> 8)) & self.board, (1 << (move & 255)) & self.board
        self.own, self.other = self.other & ~target, self.own ^ origin ^ target
        self.player = 1 - self.player

    def is_over(self) -> bool:
        return self.own == 0 or self.other & self.goals[1 - self.player] != 0

    def payoff(self, player: int) -> int:
        return -1 if player == self.player else 1

    def ahead(self, pawns: int, player: int) -> int:
        return (pawns << self.width) & self.board if player == 0 else pawns >> self.width

    def moves_onto(self, squares: int) -> Iterator[int]:
        ahead = self.ahead(self.own, self.player)
        forward = self.width if self.player == 0 else -self.width
        for sideways, reached in (
            (-1, (ahead & self.not_left) >> 1),
            (0, ahead & ~self.other),
            (1, (ahead << 1) & self.not_left),
        ):
            targets = reached & squares & ~self.own
            while targets:
                target = (targets & -targets).bit_length() - 1
                yield (target - forward - sideways) * 256 + target
                targets &= targets - 1

    def attacked(self, pawns: int, player: int) -> int:
        ahead = self.ahead(pawns, player)
        return ((ahead >> 1) & self.not_right) | ((ahead << 1) & self.not_left)

    def estimate(self, player: int) -> int:
        lead = self.promise(self.own, self.other, self.player)
        lead -= self.promise(self.other, self.own, 1 - self.player)
        return lead if player == self.player else -lead

    def promise(self, pawns: int, enemies: int, player: int) -> int:
        """Material, a guarded home row, and pawns that have advanced and can stay there."""
        safe = pawns & (self.attacked(pawns, player) | ~self.attacked(enemies, 1 - player))
        score = 30 * pawns.bit_count() + 8 * (pawns & self.goals[1 - player]).bit_count()
        for y in range(self.height):
            advance = y if player == 0 else self.height - 1 - y
            score += advance * advance * (safe & self.rows[y]).bit_count()
        return score

    # Notation

    def move_name(self, move: int) -> str:
        return "".join(self.bit_name(square) for square in divmod(move, 256))

    def __str__(self) -> str:
        lines = [f"{self.height - y:2} {' '.join(row)}" for y, row in enumerate(self.board_rows())]
        return "\n".join([*lines, "   " + " ".join(ascii_lowercase[: self.width])])

    # Drawing

    board_style = "chequered"

    def board_rows(self) -> list[list[str]]:
        first, second = (self.other, self.own) if self.player else (self.own, self.other)
        squares = range(self.width * self.height)
        marks = ["X" if first >> n & 1 else "O" if second >> n & 1 else "." for n in squares]
        return [marks[y * self.width : (y + 1) * self.width] for y in reversed(range(self.height))]

    def move_cells(self, move: int) -> list[tuple[int, int]]:
        return [(self.height - 1 - n // self.width, n % self.width) for n in divmod(move, 256)]

    # Expert hooks

    def tactical_moves(self) -> Iterator[int]:
        """Captures, and steps onto the far row."""
        return self.moves_onto(self.other | self.goals[self.player])

    def move_priority(self, move: int) -> int:
        target = (1 << (move & 255)) & self.board
        if target & self.goals[self.player]:
            return 4
        safe = 0 if target & self.attacked(self.other, 1 - self.player) else 1
        return safe + (2 if target & self.other else 0)

    def predicates(self) -> dict[str, int]:
        """By colour, since `own` changes hands at every move."""
        first, second = (self.other, self.own) if self.player else (self.own, self.other)
        return {"X": first, "O": second}

    def bit_name(self, bit: int) -> str:
        return f"{ascii_lowercase[bit % self.width]}{bit // self.width + 1}"
