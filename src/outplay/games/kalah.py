"""Kalah. Sow the seeds of one pit anticlockwise, skipping the opponent's store.

Ending in your store earns another turn. Ending in an empty pit of yours captures that seed and
those opposite; with `empty_capture=False`, only if there are some. When either side is empty,
the other player takes what is left.
"""

from collections.abc import Iterator

from outplay.errors import OptionError
from outplay.game import Game


class Kalah(Game[int]):
    def __init__(self, pits: int = 6, seeds: int = 4, empty_capture: bool = True) -> None:
        if not (1 <= pits <= 20 and 1 <= seeds <= 100):
            raise OptionError(
                f"pits must be from 1 to 20 and seeds from 1 to 100, not {pits} and {seeds}"
            )
        self.pits = pits
        self.total = 2 * pits * seeds
        self.empty_capture = empty_capture
        # The holes that each player sows, in order from its first pit.
        self.laps = tuple(
            tuple((start + step) % (2 * pits + 2) for step in range(2 * pits + 1))
            for start in (0, pits + 1)
        )

        self.board = ([seeds] * pits + [0]) * 2  # each player's pits, then its store
        self.player = 0

    def legal_moves(self) -> Iterator[int]:
        for pit in range(self.pits):
            if self.board[self.hole(self.player, pit)]:
                yield pit

    def play(self, move: int) -> None:
        board, player = self.board, self.player
        start = self.hole(player, move)
        hand = board[start]
        board[start] = 0
        step = move
        for _ in range(hand):
            step = step + 1 if step < 2 * self.pits else 0
            board[self.laps[player][step]] += 1

        if step < self.pits:
            last = self.hole(player, step)
            opposite = 2 * self.pits - last
            if board[last] == 1 and (self.empty_capture or board[opposite] > 0):
                board[self.hole(player, self.pits)] += 1 + board[opposite]
                board[last] = 0
                board[opposite] = 0
        if step != self.pits:
            self.player = 1 - player

    def is_over(self) -> bool:
        return self.in_pits(0) == 0 or self.in_pits(1) == 0

    def payoff(self, player: int) -> int:
        return self.in_store(player) + self.in_pits(player)

    def hole(self, player: int, pit: int) -> int:
        return player * (self.pits + 1) + pit

    def in_store(self, player: int) -> int:
        return self.board[self.hole(player, self.pits)]

    def in_pits(self, player: int) -> int:
        return sum(self.board[self.hole(player, pit)] for pit in range(self.pits))

    def estimate(self, player: int) -> float:
        stored = self.in_store(player) - self.in_store(1 - player)
        return stored + 0.25 * (self.in_pits(player) - self.in_pits(1 - player))

    # Notation

    def move_name(self, move: int) -> str:
        return str(move + 1)

    def __str__(self) -> str:
        def row(cells: list[int]) -> str:
            return "     " + "".join(f"{cell:4}" for cell in cells)

        def label(numbers: list[int]) -> str:
            return "      " + "".join(f"({number})".rjust(4) for number in numbers)

        numbers = list(range(1, self.pits + 1))
        stores = f"[{self.in_store(1):3}]{' ' * (4 * self.pits + 3)}[{self.in_store(0):3}]"
        return "\n".join(
            [
                label(numbers[::-1]) + "  player 1",
                row(self.board[-2 : self.pits : -1]),
                stores,
                row(self.board[: self.pits]),
                label(numbers) + "  player 0",
            ]
        )

    # Drawing

    board_style = "pits"

    def board_rows(self) -> list[list[int | None]]:
        return [[*self.board[: self.pits : -1], None], [None, *self.board[: self.pits + 1]]]

    def move_cells(self, move: int) -> list[tuple[int, int]]:
        return [(0, self.pits - move) if self.player else (1, move + 1)]

    # Expert hooks

    def position_key(self) -> tuple[int, tuple[int, ...], tuple[int, ...]]:
        """Without the stores, which have no effect on the rest of the game."""
        pits = self.pits
        return self.player, tuple(self.board[:pits]), tuple(self.board[pits + 1 : 2 * pits + 1])

    def banked_margin(self) -> int:
        return self.in_store(self.player) - self.in_store(1 - self.player)

    def margin_bounds(self) -> tuple[int, int]:
        in_play = self.total - self.in_store(0) - self.in_store(1)
        return self.banked_margin() - in_play, self.banked_margin() + in_play

    def goes_again(self, pit: int) -> bool:
        return (pit + self.board[self.hole(self.player, pit)]) % (2 * self.pits + 1) == self.pits

    def captured_by(self, pit: int) -> int:
        """How many of the opponent's seeds sowing this pit would capture."""
        hand, lap = self.board[self.hole(self.player, pit)], 2 * self.pits + 1
        step = (pit + hand) % lap
        if hand > lap or step >= self.pits:
            return 0
        last = self.hole(self.player, step)
        if step != pit and self.board[last]:
            return 0
        return self.board[2 * self.pits - last] + (1 if step <= pit else 0)

    def move_priority(self, move: int) -> int:
        # Pits near the store go first: sowing them leaves the others' extra turns intact.
        if self.goes_again(move):
            return 1_000_000 + move
        return 32 * self.captured_by(move) + move

    def tactical_moves(self) -> Iterator[int]:
        for pit in self.legal_moves():
            if self.goes_again(pit) or self.captured_by(pit) > 0:
                yield pit
