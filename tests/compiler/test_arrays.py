"""NumPy's operations, compiled, against NumPy itself."""

import enum
import math

import numpy as np
import pytest
from compiler.harness import agree, refusal
from compiler.programs import verdict

GRID = np.array([[1, -2, 0, 4], [0, 3, -1, 2], [5, 0, 0, -3]], dtype=np.int8)
NOISE = np.random.default_rng(0).normal(size=400)
PAIRS = [(0, 0), (1, 2), (-1, -3), (2, 3), (3, 1), (1, -5)]


Stone = enum.Enum("Stone", "BLACK WHITE")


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


def shown(*arrays):
    return [(array.tolist(), array.shape) for array in arrays]


def stacking(r, c):
    flags = np.hstack((False, GRID[r] > c))
    return shown(
        flags, np.vstack([GRID, GRID[r]]), np.dstack([GRID, -GRID]), np.stack((GRID[r], GRID[0]), 1)
    )


def growing_from_nothing(r, c):
    line = np.array([])
    for n in range(r):
        line = np.append(line, n)
    return (
        shown(line, np.array([r, c or 0.5]), np.array([r > 0, c or True])),
        np.array([(n, c) for n in range(r)]).shape,
        np.zeros([2, abs(c)]).shape,
    )


def several_dtypes_and_ranks(r, c):
    part = GRID[: 2 + r % 2].copy()
    either = part if r == 1 else part == c if r == 2 else part[0]
    return either.flatten().tolist(), np.flip(either).tolist(), either.sum()


def with_nans(r, c):
    cube = np.full((2, 2, 2), np.nan)
    cube[r % 2, c % 2] = cube[0, 0] = r
    return (
        shown(cube.sum(axis=r % 2), np.trace(cube, axis1=0, axis2=1)),
        np.nansum(cube),
        cube.argmax(),
    )


def single_precision(r, c):
    board = GRID.astype(np.float32) * 0.1 + r
    return shown(board / c, board == 0.1), board[r, c], np.floor(board).sum()


def words(r, c):
    board = np.array([["wR", "--"], ["--", "bK"]])
    board[r, 0], board[1, 1] = "long", c
    return shown(board, board == "--", np.where(board == "--", "", "taken"), np.zeros(2, str))


def objects(r, c):
    board = np.full((2, 2), None)
    board[r, 0], board[1, 1] = Stone.BLACK if c else Stone.WHITE, (r, c)
    return shown(board, board == Stone.BLACK), np.count_nonzero(board), board[0, 0] is None


def editing(r, c):
    wider = np.insert(GRID, c, [7, 8, 9], axis=1)
    return shown(
        wider, np.delete(GRID, [r, 0], 0), np.tile(GRID[r], 2), GRID.repeat(2, 0), np.triu(GRID, c)
    )


def reshaped_slices(r, c):
    board = GRID.copy()
    board[:, 1:].reshape(-1)[0] = 9  # a copy
    board[:, ::2].reshape(2, 3)[1, 1] = 8  # a view
    return shown(board, np.rot90(GRID, r).reshape(-1), *np.split(board, [c], axis=1))


def products(r, c):
    halves = GRID / 2
    return shown(GRID @ GRID.T * r, halves.dot(halves[r]), GRID.max(1, keepdims=True) // c)


def sorting(r, c):
    return shown(np.argsort(GRID[r], kind="stable"), np.sort(GRID * c, 0), np.cumsum(GRID * c, 1))


def keys(r, c):
    return (GRID[r] * c).tobytes(), (GRID[r, :1] / 2).tobytes(), str(GRID * c)


def traversing(r, c):
    cursor = np.nditer(GRID * r, flags=["multi_index"])
    found = [cursor.multi_index for cell in cursor if cell == c]
    return (
        found,
        shown(np.apply_along_axis(lambda row: row[c], 1, GRID)),
        np.ravel_multi_index((r, 1), (3, 4)),
    )


def growing_in_a_loop(r, c):
    line = np.zeros(1, int)
    for n in range(r * 3):
        line = np.hstack((line, n))
    return shown(
        line, np.pad(GRID[r], 2, "wrap"), np.unique(c < GRID, axis=0), GRID[r:c, ::-2][None]
    )


def rarer_functions(r, c):
    counts = np.zeros(4, int)
    np.add.at(counts, [r, c, r], 1)
    counts.flags.writeable = False
    doubled = np.vectorize(lambda cell: cell * 2 > r)(counts)
    return shown(doubled, np.r_[counts, c], np.correlate(counts, [1, 2], "same")), counts.std()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "function",
    [
        *(cells, views_alias, masks_and_picks, broadcasting, reductions),
        *(searches, turns, making, unsigned, letters),
        *(slices, joining, lines, counting, scalars_among_builtins, scalars_in_math_and_text),
        *(stacking, growing_from_nothing, several_dtypes_and_ranks, with_nans, single_precision),
        *(words, objects, editing, reshaped_slices, products, sorting, keys, traversing),
        *(growing_in_a_loop, rarer_functions),
    ],
)
def test_agrees_with_numpy(function):
    agree(function, PAIRS)


def test_signed_results_wrap():
    agree(
        lambda n: ((GRID * n).tolist(), (GRID.astype(int) * n).astype(np.int8).tolist()),
        [(1,), (100,)],
    )


def test_floats_are_added_in_numpys_order():
    def sums(count, scale):
        return (NOISE[:count] * scale).sum(), NOISE[count::-2].mean(), (GRID * scale).sum()

    agree(sums, [(count, count / 7) for count in (0, 3, 7, 8, 9, 49, 128, 129, 225, 255, 361)])


def test_a_float_sum_in_an_unknown_order_is_left_to_numpy():
    assert "rounds" in refusal(lambda x: (GRID.T * x).sum(), 0.1)


def test_an_unknown_function_is_named_with_its_line():
    reason = refusal(lambda n: np.einsum("ij->", GRID * n), 1)
    assert "einsum" in reason and "line" in reason


def test_convolving_a_board():
    signal = pytest.importorskip("scipy.signal")

    def runs(r, c):
        found = signal.convolve2d(r < GRID, np.eye(2, dtype=np.uint8), mode="valid")
        return shown(
            found, signal.convolve2d(GRID, [[1, c]], "same"), signal.correlate2d(GRID, GRID[:2] * c)
        )

    agree(runs, PAIRS)


def test_labelling_groups():
    ndimage = pytest.importorskip("scipy.ndimage")

    def groups(r, c):
        labels, count = ndimage.label(r < GRID)
        return labels.tolist(), count, ndimage.label(c > GRID, np.ones((3, 3)))[1]

    agree(groups, PAIRS)


class Collector:
    players, player = 1, 0

    def __init__(self):
        self.taken = np.array([])
        self.names = np.array([["--"] * 2] * 2)
        self.stones = np.full(2, None)

    def legal_moves(self):
        return range(8)

    def play(self, move):
        self.taken = np.append(self.taken, np.arange(move))
        self.names[move % 2, move // 4] = f"w{move}!"
        self.stones[move % 2] = Stone(1 + move // 4)

    def is_over(self):
        return len(self.taken) > 28

    def payoff(self, player):
        return int((self.names == "--").any() or self.stones[0] is None)


def test_a_state_with_words_objects_and_an_array_that_keeps_growing():
    assert verdict(Collector) == ("agrees", "")
