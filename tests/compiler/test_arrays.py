"""NumPy's operations, compiled, against NumPy itself."""

import math

import numpy as np
import pytest
from compiler.harness import agree, refusal

GRID = np.array([[1, -2, 0, 4], [0, 3, -1, 2], [5, 0, 0, -3]], dtype=np.int8)
NOISE = np.random.default_rng(0).normal(size=400)
PAIRS = [(0, 0), (1, 2), (-1, -3), (2, 3), (3, 1), (1, -5)]


def cells(r, c):
    board = GRID.copy()
    board[r, c] += 2
    return board[r, c], board[r][c] * 2, board[r, c] > 1, -board[r, c] / 2, board.shape, len(board)


def views_alias(r, c):
    board = GRID.copy()
    board.T[c][:2] = 7
    board[r, ::-1][0] = 9
    board[1:, 1:] = board[:-1, :-1]
    return board.tolist(), board[r : r + 2, c:].tolist(), board[..., c].tolist()


def slices(r, c):
    up, down = abs(r), -1 - abs(c)
    return GRID[up:down].tolist(), GRID[down:, :up].tolist(), GRID[r, up : up + 2].tolist()


def masks_and_picks(r, c):
    board = GRID.copy()
    board[board < r] = c
    board[[0, r], [c, 1]] = [8, 9]
    return board[board > 1].tolist(), board[:, [c, 0]].tolist()


def broadcasting(r, c):
    made = GRID * np.arange(4) + GRID[:, c, None] - r
    made //= 2
    return made.tolist(), ((r < GRID) & ~(c == GRID)).tolist(), np.where(GRID, r, 0.5).tolist()


def reductions(r, c):
    part = GRID[r:, c:]
    return part.sum(), part.any(axis=0).tolist(), np.count_nonzero(part), part.argmax(), part.min()


def searches(r, c):
    rows, columns = np.where(r < GRID)
    found = [(y, x) for y, x in np.argwhere(c == GRID)]
    return list(zip(rows, columns, strict=True)), found, list(np.flatnonzero(GRID[r])), c in GRID


def turns(r, c):
    turned = np.rot90(GRID, r)
    return turned.tolist(), np.fliplr(GRID).diagonal(c).tolist(), np.roll(GRID, c, 1).tolist()


def making(r, c):
    line = np.array([r, c, 3])
    joined = np.concatenate((line[line != 0], np.zeros(3, dtype=int)))
    square = np.full((2, 2), r) + np.eye(2)
    return joined.tolist(), square.trace(), GRID.reshape(2, -1)[1, c], np.sign(line).tolist()


def unsigned(r, c):
    bits = np.array([abs(r), 200], dtype=np.uint8)
    return (bits + 100).tolist(), (~bits).tolist(), bits.sum(), np.uint64(1) << np.uint64(abs(c))


def letters(r, c):
    board = np.full((3, 4), ".")
    board[r, c] = "X"
    return (board == "X").sum(axis=1).tolist(), "".join(board[1]), board.tolist()


def joining(r, c):
    wide = np.concatenate([GRID, GRID * r], axis=1)
    return wide.tolist(), np.hstack((GRID[r], [c])).tolist(), np.pad(GRID[r:], 1).tolist()


def lines(r, c):
    windows = np.lib.stride_tricks.sliding_window_view(GRID, (2, 2))
    runs = np.convolve(GRID[r], [1, c], "same")
    return windows.sum(axis=(2, 3)).tolist(), runs.tolist(), np.unique(GRID[r]).tolist()


def counting(r, c):
    counts = np.bincount(np.abs(GRID[r]), minlength=3)
    return counts.tolist(), np.delete(GRID[r], c).tolist(), np.diff(np.sort(GRID[r])).tolist()


def scalars_among_builtins(r, c):
    cell = GRID[r, c]
    return {1: "a"}.get(cell), "abcdef"[cell], max(GRID[r]), len(set(GRID[r])), float(cell / 2)


def scalars_in_math_and_text(r, c):
    cell = GRID[r, c]
    return math.tanh(cell), math.floor(cell / 2), f"{cell} {cell > 0}", [0] * cell, cell**2


@pytest.mark.parametrize(
    "function",
    [
        *(cells, views_alias, masks_and_picks, broadcasting, reductions),
        *(searches, turns, making, unsigned, letters),
        *(slices, joining, lines, counting, scalars_among_builtins, scalars_in_math_and_text),
    ],
)
def test_agrees_with_numpy(function):
    agree(function, PAIRS)


def test_signed_overflow_is_left_to_numpy():
    assert "dtype" in refusal(lambda n: (GRID * n).tolist(), 100)


def test_floats_are_added_in_numpys_order():
    def sums(count, scale):
        return (NOISE[:count] * scale).sum(), NOISE[count::-2].mean(), (GRID * scale).sum()

    agree(sums, [(count, count / 7) for count in (0, 3, 7, 8, 9, 49, 128, 129, 225, 255, 361)])


def test_a_float_sum_in_an_unknown_order_is_left_to_numpy():
    assert "rounds" in refusal(lambda x: (GRID.T * x).sum(), 0.1)


def test_an_unknown_function_is_named_with_its_line():
    reason = refusal(lambda n: np.median(GRID * n), 1)
    assert "median" in reason and "line" in reason
