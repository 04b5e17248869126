"""Silverman's 4x5 chess, with a class for each piece. Pawns become queens; 40 moves is a draw."""

import copy
from abc import ABC, abstractmethod

ROWS, COLS = 5, 4


class Piece(ABC):
    value = 0

    def __init__(self, side):
        self.side = side

    @abstractmethod
    def targets(self, board, r, c): ...

    def may_land(self, board, r, c):
        return 0 <= r < ROWS and 0 <= c < COLS and not self.is_friend(board[r][c])

    def is_friend(self, other):
        return other is not None and other.side == self.side

    def arrive(self, row):
        return self


class Slider(Piece):
    directions = ()
    reach = ROWS

    def targets(self, board, r, c):
        for dr, dc in self.directions:
            for n in range(1, self.reach + 1):
                y, x = r + n * dr, c + n * dc
                if not self.may_land(board, y, x):
                    break
                yield y, x
                if board[y][x]:
                    break


class Rook(Slider):
    value = 5
    directions = ((0, 1), (1, 0), (0, -1), (-1, 0))


class Queen(Slider):
    value = 9
    directions = (*Rook.directions, (1, 1), (1, -1), (-1, 1), (-1, -1))


class King(Queen):
    value = 0
    reach = 1


class Pawn(Piece):
    value = 1

    def __init__(self, side):
        super().__init__(side)
        self.forward = -1 if side else 1

    def targets(self, board, r, c):
        y = r + self.forward
        if board[y][c] is None:
            yield y, c
        yield from ((y, x) for x in (c - 1, c + 1) if self.may_land(board, y, x) and board[y][x])

    def arrive(self, row):
        return Queen(self.side) if row in (0, ROWS - 1) else super().arrive(row)


class MiniChess:
    def __init__(self):
        back = (Rook, Queen, King, Rook)
        self.board = [
            [kind(0) for kind in back],
            [Pawn(0) for _ in back],
            [None] * COLS,
            [Pawn(1) for _ in back],
            [kind(1) for kind in back],
        ]
        self.player = 0
        self.plies = 0

    def candidates(self, side):
        for r, row in enumerate(self.board):
            for c, piece in enumerate(row):
                if piece and piece.side == side:
                    for target in piece.targets(self.board, r, c):
                        yield (r, c), target

    def in_check(self, side):
        return any(isinstance(self.board[r][c], King) for _, (r, c) in self.candidates(1 - side))

    def legal_moves(self):
        moves = []
        for move in self.candidates(self.player):
            trial = copy.deepcopy(self)
            trial.play(move)
            if not trial.in_check(self.player):
                moves.append(move)
        return moves

    def play(self, move):
        (r, c), (y, x) = move
        self.board[y][x], self.board[r][c] = self.board[r][c].arrive(y), None
        self.player ^= 1
        self.plies += 1

    def is_over(self):
        return self.plies >= 40 or not self.legal_moves()

    def payoff(self, player):
        if self.plies < 40 and self.in_check(self.player):
            return float(player != self.player)
        return 0.5

    def estimate(self, player):
        pieces = [p for row in self.board for p in row if p]
        return sum(p.value if p.side == player else -p.value for p in pieces)
