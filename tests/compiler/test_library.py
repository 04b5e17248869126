"""The standard library's replacements, compiled, against CPython."""

import array
import collections
import collections.abc
import copy
import enum
import json
import math
import operator
import pickle
import queue
import statistics
import types
from fractions import Fraction
from typing import Generic, NamedTuple, NewType, Optional, TypedDict, TypeVar, cast

import pytest
from compiler.harness import agree, refusal
from compiler.programs import verdict

CASES = [(0, 1, "ab"), (1, 2, "X O.x"), (2, 0, ""), (-1, -2, " 12 "), (2, 2, "-7")]


class Mark(str, enum.Enum):  # noqa: UP042
    X = "X"
    O = "O"  # noqa: E741
    NONE = " "


class Step(tuple, enum.Enum):
    UP = (0, 1)
    DOWN = (0, -1)
    RIGHT = (1, 0)


class Weight(float, enum.Enum):
    LIGHT = 0.5
    EVEN = 1.0
    HEAVY = 2.0


class Size(enum.IntEnum):
    SMALL = 1
    LARGE = 2


class Box(Generic[TypeVar("T")]):
    def __init__(self, content):
        self.content = content


class Spot(TypedDict):
    x: int


class Point(NamedTuple):
    x: int
    y: int


class Heading(Point, enum.Enum):
    NORTH = Point(0, 1)
    EAST = Point(1, 0)

    @classmethod
    def _missing_(cls, value):
        return cls.EAST


class Hand(collections.abc.Mapping):
    def __init__(self, counts):
        self.counts = counts

    def __getitem__(self, key):
        return self.counts[key]

    def __iter__(self):
        yield from self.counts

    def __len__(self):
        return len(self.counts)


Wall = enum.IntFlag("Wall", "A B C D E F G H")
Move = NewType("Move", int)
MARKS, STEPS, WEIGHTS = list(Mark), list(Step), list(Weight)


def text_members(a, b, s):
    text, mark = s * (a + 2), MARKS[a]
    return "".join([mark, MARKS[b]]), text.count(mark), text + mark, text.endswith((mark, "b"))


def other_members(a, b, s):
    x, y = STEPS[a]
    return x, y, STEPS[a][b % 2], STEPS[a] + (b,), WEIGHTS[a] * b, WEIGHTS[a] < b / 3


def enum_classes(a, b, s):
    last = Size(a) if a > 0 else a
    return next(reversed(Size)), s in Size.__members__, list(Size.__members__)[a], last in Size


def typing_helpers(a, b, s):
    made = Move(a), Box[int](b).content, Spot(x=a), list[int]([a]), collections.deque[int]([b])
    return made, cast(Optional[int], a)  # noqa: UP045


def special_methods(a, b, s):
    declined = a.__add__(0.5) is NotImplemented
    called = (a / 2).__rsub__(b), (a > 0).__or__(b), a.__neg__(), a.__divmod__(3), a.real
    return list(map(a.__mul__, (b, 3))), declined, called, operator.isub(a, b), round(a * 25, -1)


def queues(a, b, s):
    made = queue.Queue(), queue.LifoQueue(), queue.PriorityQueue(2), queue.SimpleQueue()
    taken = []
    for waiting in made:
        waiting.put(a)
        waiting.put_nowait(b)
        taken.append((waiting.get(), waiting.qsize(), waiting.empty()))
    try:
        return taken, list(made[0].queue), [made[1].get_nowait() for _ in range(a)]
    except queue.Empty:
        return taken


def namespaces(a, b, s):
    spot = types.SimpleNamespace(x=a, trail=[b])
    spot.x += 1
    spot.name = s
    return spot.x, spot.trail, spot.name, types.MappingProxyType({a: b}).get(1)


def runs_of_bytes(a, b, s):
    data = bytes([a % 3, b]) + s.encode()
    return (
        data[1:],
        data.count(1),
        b"a" in data,
        int.from_bytes(data[:2]),
        a.to_bytes(2, "little", signed=True),
    )


def typed_arrays(a, b, s):
    cells = array.array("b", [a, b]) * 2
    cells[b] += 1
    try:
        cells.append(a * 100)
    except OverflowError:
        cells.reverse()
    return copy.copy(cells), cells[1:].tolist(), array.array("f", [a / 3])[0]


def averages(a, b, s):
    values = [a, b, b, 1]
    return (
        statistics.mean(values),
        statistics.median(values),
        math.fsum([a / 10, 1e16, b / 3, -1e16]),
    )


def fractions(a, b, s):
    x = Fraction(a, 3) + Fraction(b, 2)
    return x, x > 1, 1 - x, x * 0.5, int(x), x / b


def floats_as_text(a, b, s):
    return f"{a / 8:.2f}|{b / 3:+8.3f}", str(a / 10 + b * 100), "%.0f" % (a / 2 + 0.5)


def parsing(a, b, s):
    text = s * (1 + (a > 1))
    return text.split(None, a), text.endswith("b", a, b), float(f"{a}.{b % 3}5"), int(text)


def serial_copies(a, b, s):
    rows = [[a], [b]]
    other = pickle.loads(pickle.dumps(rows, -1))
    other[0].append(1)
    return rows, other, json.loads(json.dumps({a: (b, None)})), json.dumps({"k": [a, b > 0]})


def wide_flags_and_records(a, b, s):
    walls = Wall(0)
    for n in range(a + 2):
        walls |= Wall(1 << n + b % 3)
    return int(walls), Wall.B in walls, Heading((a**9, b)).x, f"{Point(a, b).y}{[s][0]}"


def complex_numbers(a, b, s):
    z = complex(a, b)
    return z * 1j, 2 - z, z / 2, z == a, {z: 1, 1: 2}.get(1), z in {1j, 0}, abs(z)


class Stride(enum.IntEnum):
    BACK = -1
    ON = 2

    def __iter__(self):
        return iter(range(self))


def members_lack_their_metaclass_methods(a, b, s):
    step = Stride.ON if a else Stride.BACK
    return hasattr(step, "size"), getattr(step, "size", b), complex(a, b) - step, b in step


def literals(a, b, s):
    return eval(("(0, 1)", "(2, 3)", "None")[a]), json.loads(("1", "null", "]")[b])


def mixins(a, b, s):
    hand = Hand({a: b})
    return hand.get(1), b in hand, list(hand.items()), dict(hand)


@pytest.mark.filterwarnings("ignore:in 3.12 __contains__")
@pytest.mark.parametrize(
    "function",
    [
        *(text_members, other_members, enum_classes, typing_helpers, special_methods, queues),
        *(namespaces, runs_of_bytes, typed_arrays, averages, fractions, floats_as_text, parsing),
        *(serial_copies, wide_flags_and_records, complex_numbers, literals, mixins),
        members_lack_their_metaclass_methods,
    ],
)
def test_agrees_with_cpython(function):
    agree(function, CASES)


def test_a_float_of_too_many_digits_is_left_to_cpython():
    assert "long float" in refusal(lambda x: str(x + 0.2), 0.1)


class Hoard:
    players, player = 1, 0

    def __init__(self):
        self.waiting = queue.PriorityQueue()
        self.notes = types.SimpleNamespace(last=b"", cells=array.array("b", [0, 0]))

    def legal_moves(self):
        return range(8)

    def play(self, move):
        self.waiting.put(move)
        self.notes.last += bytes([move])
        if move % 3 == 0:
            self.notes.cells[move % 2] += self.waiting.get()

    def is_over(self):
        return len(self.notes.last) == 4

    def payoff(self, player):
        return self.waiting.qsize() + sum(self.notes.cells)


def test_library_containers_in_the_state():
    assert verdict(Hoard) == ("agrees", "")
