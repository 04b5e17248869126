"""Opponents for people: the levels of `auto` below the top one.

A level is UCT with few playouts, so it errs as a beginner does. It takes a win that is there, likes
moves that usually turn out well, and overlooks a reply. No clock has a say in its move.
"""

import math

from outplay.players.mcts import MCTS

TOP_LEVEL = 10

# Playouts beyond one for each move, in units of the square root of the number of moves.
_EFFORTS = 1, 6, 20, 60, 180, 520, 1500, 4200, 12_000
_MEGABYTES = 256


class Level(MCTS):
    def __init__(self, *, level: int, time: float | None, seed: int | None, compile: bool) -> None:
        super().__init__(
            time=time,
            playouts=_EFFORTS[level - 1],
            proofs=True,
            reuse=False,
            threads=1,
            memory=_MEGABYTES,
            seed=seed,
            compile=compile,
        )

    def _most_playouts(self, moves: int) -> int:
        assert self._playouts
        return moves + math.isqrt(self._playouts**2 * moves)
