import contextlib
import functools
import itertools
import math
import operator
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from compiler.harness import agree

PAIRS = [(0, 0), (1, 3), (2, 1), (3, 2), (4, 0)]
DEFAULTS = {"scale": 2, "shift": 1}
NAMES = {0: "none", 1: "one"}
name_of = NAMES.get
second = operator.itemgetter(1)


@dataclass(frozen=True)
class Point:
    x: int
    y: int = 0


def line(x, scale=1, shift=0):
    return x * scale + shift


def doubled(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return 2 * function(*args, **kwargs)

    return wrapper


twice_line = doubled(line)


def test_keyword_parameters():
    def read(a, /, **options):
        return a, options.get("a", 9), "b" in options, list(options.items()), options["c"]

    def kept(**options):
        options["n"] = options.pop("b")
        return list(options.items())

    agree(lambda a, b: (read(a, a=b, c="x"), kept(a=a, b=b), twice_line(a, shift=b)), PAIRS)
    agree(lambda a, b: read(a) if b else line(a, **{"x": b}), PAIRS)


def test_unpacking_a_dict_into_a_call():
    def unpacked(a, b):
        options = {"shift": b, "scale": a}
        return line(a, **DEFAULTS), line(3, **options), replace(Point(a), **{"y": b}).y

    agree(unpacked, PAIRS)


def test_keywords_as_entries():
    def entries(a, b):
        table = dict({"z": 1}, x=a, y=b)
        table.update(x=b)
        far = defaultdict(lambda: 99, s=a)
        return list(table.items()), far["s"], far["t"], Counter("aab", a=b)["a"]

    agree(entries, PAIRS)


def test_unpacking_a_list_into_a_call():
    def spread(a, b):
        numbers = list(range(1, a + 1))
        rows = [[n, b] for n in numbers]
        return (
            max(b, 0, *numbers),
            math.lcm(*numbers),
            set().union(*rows),
            list(itertools.chain(*rows)),
            list(itertools.product(*rows)),
        )

    agree(spread, PAIRS)
    agree(lambda a, b: (line(*range(1, b + 2)[:3]), list(range(*[a, 9, 2][: b + 1]))), PAIRS)


def test_functions_that_make_functions():
    def made(a, b):
        points = [Point(a, b), Point(b, 1), Point(2, a)]
        order = functools.cmp_to_key(lambda p, q: q.y - p.y)
        return (
            functools.partial(line, scale=a, shift=1)(b, shift=5),
            [p.x for p in sorted(points, key=order)],
            list(map(operator.attrgetter("y", "x"), points)),
            operator.methodcaller("count", a)([a, b]),
            second((a, b)),
            name_of(a),
            functools.reduce(operator.ior, (a, b, 8)),
        )

    agree(made, PAIRS)


def test_lambdas_as_values():
    def chosen(a, b):
        steps = {0: lambda n: n + 1, 1: lambda n: -n}
        return steps[a](b), (min if b else lambda x, y: x * y)(a, b)

    agree(chosen, PAIRS)


def test_nested_functions_with_decorators_and_nonlocal():
    def counted(a, b):
        calls = 0

        @functools.lru_cache(maxsize=None)  # noqa: UP033
        def paths(x, y):
            return paths(x - 1, y) + paths(x, y - 1) if x and y else 1

        @doubled
        def bump():
            nonlocal calls
            calls += a
            return calls

        return paths(a, b), bump(), bump(), calls

    agree(counted, PAIRS)


class Walker:
    def steps(self, n):
        yield from range(n)


class Jumper(Walker):
    def steps(self, n):
        return (2 * step for step in super().steps(n)) if n > 1 else [7]


def test_one_iterator_or_another():
    def ordered(items, is_backwards):
        if is_backwards:
            return reversed(items)
        return iter(items)

    def looped(a, b):
        piece = Jumper() if a % 2 else Walker()
        first, *_ = (a, b) if a else reversed((a, b))
        return list(piece.steps(b)), [x for x in ordered([a, b, 9], a > 1)], first

    agree(looped, PAIRS)


@contextlib.contextmanager
def pushed(stack, value):
    stack.append(value)
    try:
        yield len(stack)
    finally:
        stack.pop()


class Raised:
    def __init__(self, cells):
        self.cells = cells

    def __enter__(self):
        self.cells[0] += 10
        return self

    def __exit__(self, *details):
        self.cells[0] -= 10


def test_with_suppress():
    def guarded(a, b):
        found = None
        with contextlib.suppress(IndexError, ZeroDivisionError):
            found = [5, 6, 7][a]
            found //= b
        return found

    agree(guarded, PAIRS)


def test_every_way_out_of_a_with_statement_runs_the_exit():
    def search(stack, a, b):
        for n in range(4):
            with pushed(stack, n) as depth, Raised(stack):
                if n == a:
                    continue
                if n == b:
                    break
                if n == 2:
                    return depth, sum(stack)
            stack[0] += 1
        return None

    def outer(a, b):
        stack = [0]
        return search(stack, a, b), stack

    agree(outer, PAIRS)


def test_zip_with_an_endless_iterator():
    agree(lambda a, b: list(zip(range(a), itertools.cycle((b, 7)), strict=False)), PAIRS)
