import bisect
import copy
import enum
import functools
import heapq
import math
from collections import Counter, OrderedDict, namedtuple
from collections.abc import Sequence
from dataclasses import InitVar, asdict, astuple, dataclass, field

from compiler.harness import agree

PAIRS = [(0, 0), (1, 3), (2, 1), (3, 2), (10**6, 0)]
Cell = namedtuple("Cell", "row col", defaults=[0])


class Suit(enum.Enum):
    CLUBS = 1
    HEARTS = 2
    SPADES = 3

    @functools.cached_property
    def letter(self):
        return self.name[0]


class Right(enum.IntFlag):
    SHORT = 1
    LONG = 2


@dataclass(order=True)
class Stack:
    height: int
    bonus: InitVar[int] = 1
    notes: list = field(default_factory=list, compare=False)

    def __post_init__(self, bonus):
        self.height += bonus

    @functools.cached_property
    def first_height(self):
        return self.height


@functools.total_ordering
class Row:
    width = 3

    def __init__(self, *cells):
        self._cells = list(cells)

    @classmethod
    def of(cls, n):
        return cls(*[n] * cls.width)

    @property
    def head(self):
        return self._cells[0]

    @head.setter
    def head(self, value):
        self._cells[0] = value

    def __getitem__(self, index):
        return self._cells[index]

    def __len__(self):
        return len(self._cells)

    def __eq__(self, other):
        return self._cells == other._cells

    def __lt__(self, other):
        return self._cells < other._cells

    def __neg__(self):
        return Row(*(-cell for cell in self))

    def __call__(self, n):
        return self.head * n

    def __deepcopy__(self, memo):
        return Row(*copy.deepcopy(self._cells, memo), 0)


class ShortRow(Row):
    width = 2

    @classmethod
    def of(cls, n):
        return super().of(n + 1)


def test_enum_lookups():
    agree(lambda a, b: (Suit(a).letter, [suit.value for suit in Suit if suit.value > b]), PAIRS)
    agree(lambda a, b: Suit["".join(x for x in "CLUBS"[b:])].name, PAIRS)
    agree(
        lambda a, b: (Right.LONG in Right(a & 3) | Right.SHORT, int(Right(b) & ~Right.LONG)), PAIRS
    )


def test_dataclass_options():
    def stacks(a, b):
        one, other = Stack(a), Stack(b, bonus=a)
        before = one.first_height
        one.height += 1
        return one < other, astuple(other), asdict(one)["height"], before, one.first_height

    agree(stacks, PAIRS)


def test_named_tuple_methods():
    def cells(a, b):
        cell = Cell._make([a, b])
        return cell._replace(col=a), list(cell._asdict().items()), Cell(a), cell._fields

    agree(cells, PAIRS)


def test_special_methods():
    def rows(a, b):
        row, short = Row.of(a), ShortRow.of(b)
        row.head = b
        return list(-row), list(reversed(short)), b in row, row >= short, row(2), bool(row)

    agree(rows, PAIRS)
    agree(lambda a, b: list(copy.deepcopy([Row(a, b)])[0]), PAIRS)


def test_ranking():
    def ranked(a, b):
        heap = [1, 2, 5, 4]
        taken = heapq.heapreplace(heap, a), heapq.heappushpop(heap, b)
        best = heapq.nlargest(2, heap), heapq.nsmallest(b, heap, key=lambda n: n % 3)
        return taken, heap, best, list(heapq.merge([0, a], [b, 3])), Counter(heap).most_common(1)

    agree(ranked, PAIRS)


def test_distances():
    agree(lambda a, b: (math.hypot(a % 9, b), math.dist((a % 9, 1), (5, b))), PAIRS)
    # What lets the compiled version take a plain square root.
    sides = ((x, y) for x in range(1001) for y in range(x + 1))
    assert all(math.hypot(x, y) == math.sqrt(x * x + y * y) for x, y in sides)


def test_bisect():
    def placed(a, b):
        items = [0, -1, 1, -3]
        bisect.insort_left(items, -b, key=abs)
        bisect.insort(items, b, 1, key=abs)
        return items, bisect.bisect_left([1, 2, 2, 3], a), bisect.bisect([1, 2, 2, 3], a, hi=b)

    agree(placed, PAIRS)


def test_bytearray():
    def changed(a, b):
        cells = bytearray(4)
        before = copy.copy(cells)
        cells[b] = a
        cells[:2] = reversed(cells[1:3])
        return list(cells), cells.count(0), cells.find(1), b in cells, cells == before

    agree(changed, PAIRS)


def test_ordered_dict_and_counter():
    def ordered(a, b):
        table = OrderedDict([(0, "a"), (1, "b"), (3, "c")])
        table.move_to_end(a, last=b > 0)
        match dict(table):
            case {1: "b", **rest}:
                return table.popitem(last=False), list(rest), list(-Counter({a: 1, 7: b - 2}))

    agree(ordered, PAIRS)


class Evens(Sequence):
    def __init__(self, count):
        self.numbers = range(count)

    def __len__(self):
        return len(self.numbers)

    def __getitem__(self, index):
        return 2 * self.numbers[index]


def test_a_class_built_on_sequence():
    agree(lambda a, b: (list(reversed(Evens(b))), a in Evens(b), Evens(b).index(a)), PAIRS)
