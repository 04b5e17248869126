import copy

from hypothesis import given, settings
from hypothesis import strategies as st

from outplay.rules.snapshot import copy_game, freeze

EMPTY = object()
scalars = st.none() | st.booleans() | st.integers(-2, 2) | st.sampled_from(["", "a", 1.0])
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(inner, max_size=3).map(tuple)
        | st.dictionaries(st.integers(-2, 2), inner, max_size=2)
    ),
    max_leaves=6,
)


class Holder:
    __slots__ = ("first", "second")

    def __init__(self, first, second):
        self.first, self.second = first, second

    def is_empty(self):
        return self.first is EMPTY


@settings(derandomize=True)
@given(values, values)
def test_digests_are_equal_exactly_when_the_values_are_written_alike(first, second):
    assert (freeze(first) == freeze(second)) == (repr(first) == repr(second))
    assert freeze(copy_game(Holder(first, second))) == freeze(copy.deepcopy(Holder(first, second)))


def test_sharing_is_part_of_a_state():
    row = [0]
    assert freeze([row, row]) != freeze([[0], [0]])
    twin = copy_game(Holder(row, row))
    assert twin.first is twin.second is not row


def test_the_order_of_a_set_is_not():
    assert list({0, 8}) != list({8, 0})
    assert freeze({0, 8}) == freeze({8, 0})


def test_a_copy_keeps_the_modules_sentinels():
    assert copy_game(Holder(EMPTY, None)).is_empty()
