"""Sets and dicts whose keys are filed as bits, mixed with keys that aren't."""

import collections
import enum
from fractions import Fraction

import pytest
from compiler.harness import agree
from hypothesis import given
from hypothesis import strategies as st

from outplay.compiler.prelude import small_keys

Point = collections.namedtuple("Point", "x y")


class Side(enum.IntEnum):
    LEFT = 1


numbers = st.one_of(st.integers(-2, 40), st.integers(505, 515), st.booleans(), st.floats(-1, 3))
keys = st.one_of(numbers, st.tuples(numbers, numbers), st.tuples(numbers), st.text(max_size=1))


@given(keys, keys)
def test_only_equal_keys_share_a_small_code(first, second):
    codes = small_keys.key_code(first), small_keys.key_code(second)
    if first == second or min(codes) < small_keys.SMALL_CODES:
        assert (codes[0] == codes[1]) == (first == second)


@pytest.mark.parametrize("one", [True, 1.0, Fraction(1), 1 + 0j, Side.LEFT])
def test_all_that_equals_a_small_key_has_its_code(one):
    assert small_keys.key_code(one) == small_keys.key_code(1)
    assert small_keys.key_code(Point(one, 2)) == small_keys.key_code((1, 2))


@given(st.lists(st.tuples(st.integers(0, 31), st.integers(0, 47)), max_size=30))
def test_the_rows_depend_only_on_what_they_hold(toggled):
    rows, held = [], set()
    for code in (64 * row + bit for row, bit in toggled * 2 + toggled[::3]):
        if code in held:
            small_keys.remove(rows, code)
        else:
            small_keys.insert(rows, code)
        held ^= {code}
        assert rows == small_keys.rows_of(sorted(held))
        assert [small_keys.place_of(rows, code) for code in sorted(held)] == [*range(len(held))]


EDGES = [(0, 1), (30, 1), (-3, 2), (505, 3), (31, -16), (2**40, 7)]


def test_sets_across_the_edge_of_the_small_range():
    def shuffled(start, step):
        cells = {(start + n * step, n) for n in range(6)}
        numbers = {start + n * step for n in range(9)}
        mixed = cells | numbers
        mixed.discard((start, 0))
        mixed -= {start + step, (start + 5 * step, 5)}
        return (
            (sorted(mixed & cells), sorted(numbers - mixed), sorted(numbers ^ {start, 3, 600})),
            (mixed <= cells | numbers, cells <= mixed, cells.isdisjoint(numbers), len(mixed)),
            [(start + n, 1) in mixed for n in range(-2, 5)],
            [n in numbers - mixed or n in numbers & {start} for n in range(start, start + 4)],
        )

    agree(shuffled, EDGES)


def test_dicts_keep_their_order_across_the_edge():
    def filed(start, step):
        made = {(start - n * step, 3 - n): n for n in range(6)}
        made[start] = made.pop((start - step, 2))
        made[start - step, 2] = 9
        del made[start, 3]
        return made, [made.get((start - n, 3 - n)) for n in range(5)], start + 1 in made

    agree(filed, EDGES)


def test_the_first_of_equal_keys_is_kept():
    def kinds(number):
        members = {True, (1.0, 2)}
        members |= {number, (number, 2), Point(1, 2)}
        return members, 1.0 in members, (True, 2) in members

    agree(kinds, [(1,), (2,)])
