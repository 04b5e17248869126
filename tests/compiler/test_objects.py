"""Classes that take over how they are made, set or copied, and subclasses of containers."""

import copy
from collections import defaultdict, deque, namedtuple
from dataclasses import dataclass, field

import pytest
from compiler.harness import agree, refusal

NUMBERS = [(0,), (1,), (2,), (5,), (-3,)]


class Counted:
    def __new__(cls, value):
        if value < 0:
            return -value
        made = super().__new__(cls)
        made.born = value + 1
        return made

    def __init__(self, value):
        self.value = value * self.born


class Ordered(namedtuple("Ordered", "low high")):
    def __new__(cls, first=1, second=3):
        return super().__new__(cls, min(first, second), max(first, second))


class Vector(tuple):
    def __new__(cls, *parts):
        return tuple.__new__(cls, parts)

    def __add__(self, other):
        return Vector(self[0] + other[0], self[1] + other[1])


def own_new(n):
    made = Counted(n)
    pair = Ordered(n)
    moved = Vector(n, 1) + Vector(2, n)
    return (
        made if n < 0 else made.value,
        pair,
        pair._replace(low=9),
        type(moved) is Vector,
        moved[0],
    )


def copies_go_through_new(n):
    unordered = Ordered(n)._replace(low=9)
    return copy.copy(unordered), copy.deepcopy([unordered, 1])


class Mirror:
    def __init__(self):
        self.side = 1

    def __setattr__(self, name, value):
        super().__setattr__(name, value)
        if name == "side":
            self.other = -value

    def __delattr__(self, name):
        self.__dict__["gone"] = name
        object.__delattr__(self, name)


def own_setattr(n):
    mirror = Mirror()
    mirror.side += n
    if n == 2:
        del mirror.other
    if n > 1:
        del mirror.other
    return getattr(mirror, "other", None), getattr(mirror, "gone", None)


class Clamped:
    def __get__(self, owner, cls):
        return owner.raw + 100

    def __set__(self, owner, value):
        owner.raw = max(value, 0)


class Dial:
    level = Clamped()


def descriptor(n):
    dial = Dial()
    dial.level = n
    return dial.level


@dataclass(frozen=True)
class Square:
    side: int
    area: int = field(init=False)

    def __post_init__(self):
        object.__setattr__(self, "area", self.side**2)


def frozen_setting_itself(n):
    square = Square(n)
    if n == 5:
        square.side = 1
    return square.area, square == Square(2), len({square, Square(1)})


class Plain:
    default = 4

    def __init__(self, n):
        self.number, self.items, self.name = n, [n], "plain"

    def twin(self):
        made = Plain.__new__(Plain)
        made.__dict__.update(self.__dict__)
        return made

    def __eq__(self, other):
        return self.__dict__ == other.__dict__


def namespaces(n):
    first = Plain(n)
    second, third, fourth = first.twin(), Plain(0), Plain(0)
    third.__dict__ = first.__dict__.copy()
    fourth.__dict__ = copy.deepcopy(first.__dict__)
    first.items.append(7)
    if n > 1:
        first.default = n
    shared = second.items, third.items, fourth.items
    return shared, first == second, "default" in vars(first), copy.copy(first).default


def identities(n):
    things = [Plain(0), Plain(0), Plain(0)]
    return id(things[n]) == id(things[1]), len({id(things[i % 2]) for i in range(n)})


class Grid(list):
    def __init__(self, size):
        super().__init__([0] * size for _ in range(size))
        self.size = size

    def __getitem__(self, cell):
        return list.__getitem__(self, cell[0])[cell[1]]

    def __setitem__(self, cell, value):
        super().__getitem__(cell[0])[cell[1]] = value


class Board(defaultdict):
    def __init__(self, width, **more):
        self.__dict__.update(width=width, **more)

    def __missing__(self, cell):
        return "." if cell < self.width else "#"


class Line(deque):
    def front(self):
        return self[0]


class Group(set):
    colour = "black"


def containers(n):
    grid, board, line, group = Grid(3), Board(2, turn="X"), Line([1, n]), Group([n, 1])
    grid[n, 1] = 5
    twin = copy.deepcopy(grid)
    twin[0, 0] += 1
    board[1] = "X"
    line.rotate()
    group |= {2}
    seen = board[n], len(board), board.turn, line.front(), group.colour, sorted(group & {1, 2})
    return list(grid), list(twin), twin.size, grid == twin, isinstance(grid, list), seen


def hashes(n):
    return (
        hash(n),
        hash(n == 1),
        hash((n, -1, (2**70 * n, ()))),
        hash(Ordered(n)),
        hash(Square(n)),
        hash(frozenset([n, 3, (n, 1)])),
    )


class Part:
    def __init__(self, whole, value):
        self.whole, self.value = whole, value


class Whole:
    def __init__(self, n):
        self.parts = [Part(self, value) for value in range(40)]
        self.chosen, self.size = self.parts[n], self.count

    def count(self):
        return len(self.parts)


def deep_copy_of_a_cycle(n):
    first = Whole(n)
    second = copy.deepcopy(first)
    second.chosen.value = 99
    second.parts.append(Part(second, 0))
    owners = second.chosen.whole is second, first.chosen.whole is first
    return owners, second.parts[n].value, first.parts[n].value, second.size(), first.size()


def deep_copy_of_shared_rows(n):
    row = [n, 0]
    rows = copy.deepcopy([row, [n], row] if n > 1 else [row, [n], [n]])
    rows[0][0] += 1
    return rows, row


class Shallow:
    def __init__(self, shared, own):
        self.shared, self.own = shared, own

    def __deepcopy__(self, memo):
        return Shallow(self.shared, copy.deepcopy(self.own, memo))


def own_deep_copy(n):
    shared, own = [n], [n]
    one = Shallow(shared, own)
    first, again, twin = copy.deepcopy((one, one, own))
    first.shared.append(1)
    first.own.append(2)
    return first is again, shared, own, twin


class Unique:
    def __deepcopy__(self, memo):
        return self


SHAPES, EMPTY = [Plain(1), Plain(2), Plain(3)], Unique()


def copies_of_module_level_objects(n):
    first, again, empty = copy.deepcopy([SHAPES[n], SHAPES[1], EMPTY])
    first.items.append(9)
    shallow = copy.copy(SHAPES[n])
    shallow.number += 1
    return first is again, empty is EMPTY, first.items, SHAPES[n].items, shallow.number


@pytest.mark.parametrize(
    "function",
    [
        own_new,
        copies_go_through_new,
        own_setattr,
        descriptor,
        frozen_setting_itself,
        namespaces,
        identities,
        containers,
        hashes,
        deep_copy_of_a_cycle,
        deep_copy_of_shared_rows,
        own_deep_copy,
        copies_of_module_level_objects,
    ],
)
def test_agrees_with_cpython(function):
    agree(function, NUMBERS)


def test_two_objects_cant_share_one_dict():
    def share(n):
        first, second = Plain(n), Plain(0)
        second.__dict__ = first.__dict__
        first.number += 1
        return second.number

    assert "`__dict__`" in refusal(share, 1)
