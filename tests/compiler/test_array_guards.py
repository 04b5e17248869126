"""Rules stop where they could see an array's order in memory, or its flags, or a `numpy.str_`."""

import numpy as np
import pytest
from compiler.harness import agree, refusal
from numpy.lib.stride_tricks import sliding_window_view


def board(n):
    return np.array([[n, 1, 2], [3, 4, 5]])


def locked(n):
    array = board(n)
    array.setflags(write=False)
    return array


def flagged(n):
    array = board(n)
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "make", [lambda a: np.array(a.T), lambda a: a.T + 1, lambda a: np.copy(a.T) * 2]
)
@pytest.mark.parametrize("flatten", [lambda a: a.ravel(), lambda a: np.reshape(a, -1)])
def test_writing_through_what_may_be_a_copy_stops(make, flatten):
    def write(n):
        array = make(board(n))
        flatten(array)[1] = 9
        return array.tolist()

    assert "by columns" in refusal(write, 7)


def test_flattening_compiles_where_the_layout_is_known_or_cannot_show():
    def write(n):
        plain, turned = board(n), board(n).T.copy()
        plain.ravel()[1] = turned.reshape(-1)[1] = 9
        return plain.tolist(), turned.tolist(), (plain.T + 1).ravel().tolist()

    agree(write, [(7,), (0,)])


@pytest.mark.parametrize(
    "make",
    [
        lambda n: board(n).diagonal(),
        lambda n: np.diag(board(n))[::-1],
        lambda n: np.broadcast_to(board(n), (2, 2, 3))[0, 0],
        lambda n: sliding_window_view(board(n)[0], 2)[1],
        lambda n: next(iter(np.nditer(board(n)))),
        lambda n: locked(n)[0],
        flagged,
    ],
)
def test_writing_to_a_read_only_array_stops(make):
    def write(n):
        array = make(n)
        array[...] = 9
        return "written"

    assert "read-only" in refusal(write, 7)


def test_arrays_that_can_be_written_to_still_are():
    def write(n):
        array, copy = board(n), board(n).diagonal().copy()
        for cell in np.nditer(array, op_flags=["readwrite"]):
            cell[...] = cell + 1
        np.fill_diagonal(array, n)
        copy[0] = 9
        copy.setflags(write=False)
        return array.tolist(), copy.tolist()

    agree(write, [(7,), (0,)])


CROSS = "x"
MARKS = np.array([CROSS, "o"])


@pytest.mark.parametrize(
    "look",
    [
        lambda cell: type(cell) is str,
        lambda cell: isinstance(cell, np.generic),
        lambda cell: cell is CROSS,
        lambda cell: f"{cell!r}",
        lambda cell: str([cell]),
        lambda cell: str((cell, 1)),
    ],
)
def test_telling_a_cell_of_text_from_a_str_stops(look):
    assert "numpy.str_" in refusal(lambda n: look(np.array(["x", "o"])[n % 2]), 2)


def test_a_constant_cell_of_text_is_not_quoted_as_a_str():
    assert "numpy.str_" in refusal(lambda n: repr(MARKS[0]), 2)
