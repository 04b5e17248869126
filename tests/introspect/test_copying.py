import collections
import copy
import dataclasses
import functools
import threading
import types
from typing import Any, NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outplay
from outplay.introspect.copying import copy_game, copy_sharing, freeze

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


class Thing:
    def __init__(self, **own):
        vars(self).update(own)

    def itself(self):
        return self


def test_a_copy_is_deep_and_keeps_aliases():
    original = Thing(row=[1], cells=np.zeros(2), constant=[0])
    original.again = [original.row, {"cells": original.cells}, original, original.cells[1:]]
    twin = copy_sharing(original, {id(original.constant): original.constant})
    twin.row[0] = twin.cells[1] = 5
    assert (original.row[0], original.cells[1]) == (1, 0)
    assert twin.again[0] is twin.row
    assert twin.again[1]["cells"] is twin.cells
    assert twin.again[2] is twin
    assert twin.again[3][0] == 5
    assert twin.constant is original.constant


class Link(NamedTuple):
    cells: list
    before: Any


@dataclasses.dataclass(frozen=True)
class FrozenLink:
    cells: list
    before: Any


def two_way_link(cells, before):
    made = Thing(cells=cells, before=before)
    if before:
        before.after = made
    return made


def fields(link):
    return link.cells, link.before


def only_member(link):
    (member,) = link
    return member.first, member.second


CHAINS = {
    "objects": (lambda cells, before: Thing(cells=cells, before=before), fields),
    "both ways": (two_way_link, fields),
    "slots": (Holder, lambda link: (link.first, link.second)),
    "frozen": (FrozenLink, fields),
    "named tuples": (Link, fields),
    "namespaces": (lambda cells, before: types.SimpleNamespace(cells=cells, before=before), fields),
    "tuples": (lambda *parts: parts, tuple),
    "lists": (lambda *parts: list(parts), tuple),
    "deques": (lambda *parts: collections.deque(parts), tuple),
    "dicts": (lambda *parts: dict(enumerate(parts)), lambda link: link.values()),
    "ordered": (lambda *parts: collections.OrderedDict(enumerate(parts)), lambda d: d.values()),
    "sets": (lambda *parts: {Holder(*parts)}, only_member),
    "frozen sets": (lambda *parts: frozenset({Holder(*parts)}), only_member),
    "methods": (lambda c, b: Thing(cells=c, before=b).itself, lambda link: fields(link())),
}


@pytest.mark.parametrize("kind", CHAINS)
def test_a_long_chain_is_copied_and_read_to_its_end(kind):
    link, unlink = CHAINS[kind]
    chain = None
    for number in range(3000):
        chain = link([number], chain)
    twin, digest = copy_game(Holder(chain, None)).first, freeze(chain)
    assert freeze(twin) == digest
    rest = twin
    for number in reversed(range(3000)):
        cells, rest = unlink(rest)
        assert cells == [number]
    cells[0] = "changed"
    assert freeze(twin) != digest == freeze(chain)


def test_stored_methods_are_bound_to_the_copy():
    original = Thing(stack=[], part=Thing())
    original.table = {"own": original.itself, "part's": original.part.itself}
    original.push, original.later = original.stack.append, functools.partial(original.itself)
    twin = copy_game(original)
    assert freeze(twin) == freeze(original)
    assert twin.table["own"]() is twin.later() is twin
    assert twin.table["part's"]() is twin.part is not original.part
    twin.push(1)
    assert (twin.stack, original.stack) == ([1], [])


class Cell:
    """Its hash needs its attributes, and through one of them the identity of another object."""

    def __init__(self, number, owner):
        self.neighbours, self.distances, self.number, self.owner = set(), {}, number, owner

    def __hash__(self):
        return hash((self.number, self.owner))


@pytest.mark.parametrize("count", [3, 500])
def test_keys_in_a_cycle_can_be_found_in_the_copy(count):
    board = Thing()
    board.cells = [Cell(number, board) for number in range(count)]
    for number, cell in enumerate(board.cells):
        cell.neighbours |= {board.cells[number - 1], board.cells[(number + 1) % count]}
        cell.distances[board.cells[number - 1]] = 1
    twin = copy_game(board)
    for number, cell in enumerate(twin.cells):
        assert cell.owner is twin
        assert twin.cells[number - 1] in cell.neighbours
        assert cell.distances[twin.cells[number - 1]] == 1
    assert freeze(twin) == freeze(board)


def test_it_matters_which_member_of_a_set_is_held_elsewhere():
    digests = collections.defaultdict(set)
    for order in (0, 8), (8, 0):
        for chosen in order:
            pieces = {number: Colliding(number) for number in order}
            digests[chosen].add(freeze([set(pieces.values()), [[pieces[chosen]]]]))
    assert len(digests[0]) == len(digests[8]) == 1
    assert digests[0] != digests[8]


class Colliding:
    def __init__(self, number):
        self.number = number

    def __hash__(self):
        return 0


def test_library_containers_are_copied_as_deepcopy_does():
    row = [1]
    original = [
        collections.defaultdict(list, {(0, 1): row}),
        collections.Counter("aab"),
        collections.deque([row], maxlen=3),
        bytearray(b"ab"),
        frozenset({(1, 2)}),
        np.array([row, None], dtype=object),
        np.int8(3),
    ]
    twin = copy_sharing(original, {})
    assert repr(twin) == repr(original)
    assert freeze(twin) == freeze(copy.deepcopy(original))
    assert twin[0][0, 1] is twin[2][0] is twin[5][0] is not row


class Guarded:
    def __init__(self):
        vars(self).update(cells=[1], writes=0)

    @property
    def cells(self):
        return vars(self)["cells"]

    def __setattr__(self, name, value):
        raise AttributeError(name)


def test_copying_runs_no_setter():
    original = Guarded()
    twin = copy_game(original)
    assert vars(twin) == vars(original)
    assert twin.cells is not original.cells


def test_what_cannot_be_copied_is_named():
    with pytest.raises(outplay.RulesError, match="holds a lock"):
        copy_game(Thing(inner=collections.deque([threading.Lock()])))


class Chained:
    """Nim with one heap, which keeps every earlier state and a table of its own methods."""

    def __init__(self, stones):
        self.state = Thing(stones=stones, before=None, game=self)
        self.player, self.actions = 0, {1: self.take, 2: self.take}

    def take(self, count):
        self.state = Thing(stones=self.state.stones - count, before=self.state, game=self)

    def legal_moves(self):
        return [count for count in self.actions if count <= self.state.stones]

    def play(self, move):
        self.actions[move](move)
        self.player = 1 - self.player

    def is_over(self):
        return self.state.stones == 0

    def payoff(self, player):
        return int(player != self.player)


def test_a_game_with_a_long_past_is_searched():
    game = Chained(1205)
    for _ in range(1200):
        game.play(1)
    assert outplay.solve(game, compile=False).best == 2
    assert game.state.stones == 5


@pytest.mark.parametrize("base", [collections.defaultdict, collections.Counter])
def test_a_subclass_of_a_container_keeps_its_attributes(base):
    class Board(base):
        def __init__(self, to_move):
            self.to_move = [to_move]

    board, other = Board("X"), Board("O")
    board[1] = other[1] = 5
    copied = copy_game(board)
    assert (type(copied), dict(copied), copied.to_move) == (Board, {1: 5}, ["X"])
    assert copied.to_move is not board.to_move
    assert freeze(copied) == freeze(board) != freeze(other)
