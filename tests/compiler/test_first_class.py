"""Iterators, closures and exceptions as values."""

import itertools

import pytest
from compiler.harness import agree, refusal

NUMBERS = [(0,), (1,), (2,), (5,), (-3,)]


def evens(limit):
    yield from range(0, limit, 2)


def one_of_several_iterators(n):
    step = n * 3
    if n > 2:
        items = (value + step for value in evens(n + 4))
    elif n == 2:
        items = map(lambda value: value * step, reversed([1, n]))
    elif n:
        items = evens(7 - n)
    else:
        items = range(3)
    return [value - 1 for value in items]


def an_iterator_or_none(n):
    items = None if n == 1 else zip(range(n), "abc", strict=False)
    return [] if items is None else list(items)


def stepping_through(n):
    items = iter([n, 2, 3, 4])
    first = items.__iter__().__next__()
    pairs = [(value, next(items, None)) for value in items]
    return first, pairs, next(items, "end")


def stored_iterators(n):
    rays = [range(n), evens(n), (value * 2 for value in range(3)), itertools.repeat(n, 2)]
    return [list(ray) for ray in rays], list(rays[1])


def pairs_from_one_iterator(n):
    items = iter([n, 1, 2, 3, 4])
    return list(zip(items, items, strict=False)), list(zip(*[iter(range(n))] * 2, strict=False))


class Countdown:
    def __init__(self, start):
        self.left = start

    def __iter__(self):
        return self

    def __next__(self):
        if self.left <= 0:
            raise StopIteration
        self.left -= 1
        return self.left


def a_class_that_is_an_iterator(n):
    items = Countdown(n)
    return next(items, None), [value * 2 for value in iter(items)], next(Countdown(n))


def one_of_several_closures(n):
    total = [0]
    if n > 1:

        def act(value):
            total[0] += value * n
    else:

        def act(value):
            total[0] -= value + n

    act(2)
    act(3)
    return total


def stored_closures(n):
    log = []
    actions = {
        0: lambda: log.append(n),
        1: lambda: log.extend([n, n]),
        2: lambda times=n + 1: log.append(times),
    }
    actions[n]()
    actions[0]()
    return log, [scale(2) for scale in [lambda v, k=k: v * k for k in range(n)]]


def names_that_vary(n):
    def volume(width=1, depth=2, height=3):
        return width * depth * height

    sizes = {"width": n}
    if n > 1:
        sizes["height"] = 7
    return volume(**sizes)


def descend(values, index):
    return 12 // values[index] + (descend(values, index + 1) if index < 3 else 0)


def caught_across_recursion(n):
    try:
        return descend([1, 2, n, 4][: n + 2], 0)
    except ZeroDivisionError:
        return "zero"


def raised_again(n):
    notes = []
    try:
        try:
            return 1 // n + [0, 1][n]
        except (ZeroDivisionError, IndexError) as error:
            notes.append("inner")
            print("oh:", error)
            if n == 5:
                raise error
            raise
        finally:
            notes.append("finally")
    except ZeroDivisionError:
        return notes


@pytest.mark.parametrize(
    "function",
    [
        one_of_several_iterators,
        an_iterator_or_none,
        stepping_through,
        stored_iterators,
        pairs_from_one_iterator,
        a_class_that_is_an_iterator,
        one_of_several_closures,
        stored_closures,
        names_that_vary,
        caught_across_recursion,
        raised_again,
    ],
)
def test_agrees_with_cpython(function):
    agree(function, NUMBERS)


def list_changes_under_a_stored_iterator(n):
    values = [n, 1]
    items = iter(values)
    first = next(items)
    values[1] = 9
    return first, next(items)


def variable_changes_under_a_stored_iterator(n):
    items = (value * n for value in range(3))
    first = next(items)
    n += 1
    return first, next(items)


def variable_changes_under_a_stored_closure(n):
    readers = []
    for value in range(n):
        readers.append(lambda: value)  # noqa: B023
    return [read() for read in readers]


def endless_iterator_that_is_kept(n):
    turns = itertools.cycle("XO")
    return next(turns), next(turns)


def result_of_a_generator(n):
    def inner():
        yield n
        return 2

    def outer():
        yield (yield from inner())

    return list(outer())


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (endless_iterator_that_is_kept, "temporaries"),
        (result_of_a_generator, "`yield from`"),
        (list_changes_under_a_stored_iterator, "changing data under an iterator"),
        (variable_changes_under_a_stored_iterator, "changing `n`"),
        (variable_changes_under_a_stored_closure, "changing `value`"),
    ],
)
def test_what_would_be_seen_late_is_left_to_cpython(function, reason):
    assert reason in refusal(function, 3)
