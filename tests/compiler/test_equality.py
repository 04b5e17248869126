"""Python's protocol for comparisons, in operators and inside containers."""

import collections
import enum
import itertools
import math
import operator
from dataclasses import dataclass
from typing import NamedTuple

import pytest
from compiler.harness import agree, refusal

PAIRS = [(0, 0), (0, 1), (1, 1), (2, 1)]


class Cell:
    """Blanks never match, not even themselves."""

    def __init__(self, colour):
        self.colour = colour

    def __eq__(self, other):
        return self.colour != 0 and self.colour == other.colour

    def __lt__(self, other):
        return self.colour <= other.colour

    def __hash__(self):
        return self.colour


class Card:
    def __init__(self, rank):
        self.rank = rank

    def __eq__(self, other):
        return self.rank == other.rank if isinstance(other, Card) else NotImplemented

    def __lt__(self, other):
        return "card <"

    def __gt__(self, other):
        return "card >"

    def __add__(self, other):
        return "card +" if self.rank else NotImplemented

    def __radd__(self, other):
        return "+ card"


class Joker(Card):
    def __eq__(self, other):
        return True

    def __radd__(self, other):
        return "+ joker"


class Trump(Card):
    pass


class Contrary:
    def __ne__(self, other):
        return "differs"


class Edge(NamedTuple):
    start: int
    end: int

    def __eq__(self, other):
        return sorted(self) == sorted(other)

    def __hash__(self):
        return self.start + self.end


class Wild(enum.IntEnum):
    NONE = 0
    ANY = 1

    def __eq__(self, other):
        return True if self is Wild.ANY else NotImplemented

    __hash__ = int.__hash__


class Counted:
    def __init__(self):
        self.asked = 0

    def __eq__(self, other):
        self.asked += 1
        return False


@dataclass(frozen=True)
class Never:
    number: int

    def __eq__(self, other):
        return False


def test_sequences_try_identity_first():
    def search(a, b):
        row = [Cell(a), Cell(b), Cell(a)]
        last = row[2]
        found = last in row, last in tuple(row), last in collections.deque(row), last in iter(row)
        counts = row.count(last), operator.countOf(row, last), row.index(last)
        groups = len(list(itertools.groupby([last, last, row[1]])))
        row.remove(last)
        return found, counts, groups, row[-1] is last

    agree(search, PAIRS)


def test_comparing_containers_tries_identity_first():
    def compare(a, b):
        one, other = Cell(a), Cell(b)
        equal = [one] == [one], (one, a) == (one, b), (one,) != (one,), {1: one} == {1: one}
        return equal, [one] < [one], [one] < [other], (1, one) in {1: one}.items()

    agree(compare, PAIRS)


def test_keys_are_found_by_identity_first():
    def look_up(a, b):
        one, other = Cell(a), Cell(b)
        return one in {one}, len({one, one, other}), {one: 5}.get(one), other in {one: 5}

    agree(look_up, PAIRS)


def test_a_subclass_on_the_right_is_asked_first():
    def compare(a, b):
        card = Card(a)
        equal = card == Joker(b), card != Joker(b), Joker(b) in [card], (card,) == (Joker(b),)
        return equal, card < Trump(b), card < Card(b), card + Joker(b), card + Trump(b)

    agree(compare, PAIRS)


def test_one_class_is_not_asked_twice():
    def add(a, b):
        return Card(a) + Card(b)

    agree(add, PAIRS)


def test_sequences_hand_on_the_operator_that_was_used():
    def compare(a, b):
        return [Card(a)] > [Card(b)], (Card(a),) < (Card(b),)

    agree(compare, PAIRS)


def test_each_side_has_its_own_ne():
    def differ(a, b):
        by_default = Joker(a) != Contrary(), Card(a) != Contrary(), Contrary() != Joker(a)
        return by_default, Edge(a, b) == Edge(b, a), Edge(a, b) != Edge(b, a)

    agree(differ, PAIRS)


def test_a_tuple_with_its_own_eq_is_one_key():
    def look_up(a, b):
        return Edge(a, b) in {Edge(b, a)}, len({Edge(a, b): 1, Edge(b, a): 2})

    agree(look_up, PAIRS)


class Token:
    def __init__(self, rank, name):
        self.rank, self.name = rank, name

    def __eq__(self, other):
        return self.rank == getattr(other, "rank", other)

    def __hash__(self):
        return hash((self.rank, self.name)) if self.name else self.rank


class Unique(Token):
    __hash__ = object.__hash__


def test_equal_keys_with_different_hashes_stay_apart():
    def look_up(a, b):
        one, names = Unique(a, ""), "xyz"
        tokens = {Token(1, names[a]): 1, Token(1, names[b]): 2}
        return len(tokens), one in {one}, Unique(a, "") in {one}, "pass" in {Token(a, "x")}

    agree(look_up, PAIRS)


@pytest.mark.parametrize(
    "look_up",
    [
        lambda a: Token(a, "") in {a, 7},
        lambda a: {Token(a, ""): 1}.get(a),
        lambda a: {(a, 1)} <= {(Token(a, ""), 1)},
        lambda a: len({a} | {Token(a, "")}),
    ],
)
def test_a_key_that_equals_a_number_stops(look_up):
    assert "equals one of another kind" in refusal(look_up, 1)


def test_an_int_with_its_own_eq():
    def compare(a, b):
        wild = Wild.ANY if b else Wild.NONE
        return a == wild, wild == a, wild in range(3, 5 + a), range(a + 2).count(wild)

    agree(compare, PAIRS)


def test_eq_is_called_as_often_as_in_cpython():
    def count_calls(a, b):
        one, other = Counted(), Counted()
        results = other in [one, other], (a, one) == (b, other), (one, a) == (other,)
        return results, one.asked, other.asked

    agree(count_calls, PAIRS)


def test_nan_among_other_numbers_compiles():
    def search(x):
        return x in [1.0, 2.5], [x, 1.0].count(1.0), (x, 1) == (2.5, 1)

    agree(search, [(math.nan,), (2.5,)])


@pytest.mark.parametrize(
    "search",
    [
        lambda x: x in [1.0, x],
        lambda x: [x].count(x),
        lambda x: (x, 1) == (x, 1),
        lambda x: len({x, x}),
        lambda x: {1: x} == {1: x},
    ],
)
def test_nan_that_may_be_the_same_object_stops(search):
    assert "NaN in a container" in refusal(search, math.nan)


def test_sorting_a_partial_order_stops():
    assert "sorting NaN" in refusal(lambda x: sorted([3.0, x, 1.0, 2.0])[0], math.nan)
    assert "sorting NaN" in refusal(lambda a: len(sorted([{a, 2}, {3}, {a}])[0]), 1)


def test_a_record_that_does_not_equal_itself_stops():
    def search(a):
        never = Never(a)
        return never in [never]

    assert "`is` on a Never" in refusal(search, 1)


class Agreeable(Cell):
    def __ne__(self, other):
        return False


def test_deques_that_leave_inequality_to_their_items_stop():
    def compare(a):
        return collections.deque([Agreeable(a)]) != collections.deque([Agreeable(a + 1)])

    assert "their own __ne__" in refusal(compare, 1)
