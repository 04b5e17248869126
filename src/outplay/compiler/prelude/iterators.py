"""Builtins that make iterators, and `itertools`."""

import itertools
from collections.abc import Iterator
from typing import Any

from outplay.compiler.prelude.cursors import Cursor
from outplay.compiler.prelude.primitives import (
    MISSING,
    ahead,
    as_tuple,
    assume,
    is_known,
    is_sequence,
    item,
    map_fixed,
    matches,
    numbered,
    poll,
    successor,
)
from outplay.compiler.prelude.registry import replaces


@replaces(iter)
def _iter(values: Any) -> Iterator[Any]:
    yield from values


def by_index(values: Any) -> Iterator[Any]:
    """How Python iterates over an object that has `__getitem__` but no `__iter__`."""
    for index in _count():
        try:
            value = values[index]
        except IndexError:
            return
        yield value


@replaces(enumerate)
def _enumerate(iterable: Any, start: int = 0) -> Iterator[tuple[int, Any]]:
    if is_sequence(iterable):
        for index, value in numbered(iterable):
            yield start + index, value
    else:
        index = 0
        for value in iterable:
            yield start + index, value
            index = successor(index)


@replaces(reversed)
def _reversed(values: Any) -> Iterator[Any]:
    """The length is taken now, and the items when the loop asks for them."""
    count = len(values) if hasattr(values, "__len__") else 0
    return _backwards(values, count)


def _backwards(values: Any, count: int) -> Iterator[Any]:
    if not is_sequence(values) and hasattr(type(values), "__reversed__"):
        yield from values.__reversed__()
        return
    for index in range(count - 1, -1, -1):
        if index >= len(values):  # the loop's body has shortened it
            return
        yield item(values, index) if is_sequence(values) else values[index]


def _is_sized(values: Any) -> bool:
    return is_sequence(values) or isinstance(values, range)


def _indexable(values: Any) -> Any:
    return values if _is_sized(values) else list(values)


def _at(column: Any, index: int) -> Any:
    return item(column, index) if is_sequence(column) else column.start + index * column.step


def _all_reach(columns: Any, index: int) -> bool:
    return len(columns) == 0 or (index < len(columns[0]) and _all_reach(columns[1:], index))


def _zip_with_stream(column: Any, stream: Any) -> Iterator[Any]:
    """The stream may be endless, so it drives the loop."""
    if len(column) > 0:
        first = _at(column, 0)
        for index, value in enumerate(stream, 1):
            yield first, value
            if index >= len(column):
                return
            first = _at(column, index)


@replaces(zip)
def _zip(*iterables: Any, strict: bool = False) -> Iterator[Any]:
    if not is_known(len(iterables)):
        yield from transpose(iterables, strict)
        return
    if len(iterables) == 0:
        return
    if isinstance(iterables[-1], Cursor) and not strict:
        yield from _in_step(map_fixed(iter, iterables))
        return
    if (
        len(iterables) == 2
        and not strict
        and _is_sized(iterables[0])
        and not _is_sized(iterables[1])
    ):
        yield from _zip_with_stream(*iterables)
        return
    for others in ahead(lambda: map_fixed(_indexable, iterables[1:])):
        count = 0
        for index, first in enumerate(iterables[0]):
            if not _all_reach(others, index):
                if strict:
                    raise ValueError
                return
            yield first, *map_fixed(lambda column: _at(column, index), others)  # noqa: B023
            count = index + 1
        if strict and any(map_fixed(lambda column: len(column) > count, others)):  # noqa: B023
            raise ValueError


def _in_step(iterators: Any) -> Iterator[Any]:
    """An item from each in turn, as the same iterator may be there twice."""
    while True:
        poll()
        try:
            row = as_tuple([next(iterator) for iterator in iterators])
        except StopIteration:
            return
        yield row


def transpose(rows: Any, strict: bool = False) -> Iterator[Any]:
    """`zip(*rows)`, where the number of rows isn't known."""
    if len(rows) > 0 and isinstance(rows[0], Cursor):
        assume(not strict, "zip(strict=True) of stored iterators")
        yield from _in_step(rows)
        return
    index = 0
    while len(rows) > 0 and all(index < len(row) for row in rows):
        yield as_tuple([row[index] for row in rows])
        index = successor(index)
    if strict and any(len(row) > index for row in rows):
        raise ValueError


@replaces(map)
def _map(function: Any, *iterables: Any) -> Iterator[Any]:
    if is_known(len(iterables)) and len(iterables) == 1:  # without zip's count of the items
        for value in iterables[0]:
            yield function(value)
        return
    for arguments in zip(*iterables):  # noqa: B905
        yield function(*arguments)


@replaces(filter)
def _filter(function: Any, values: Any) -> Iterator[Any]:
    for value in values:
        if value if function is None else function(value):
            yield value


@replaces(itertools.filterfalse)
def _filterfalse(function: Any, values: Any) -> Iterator[Any]:
    return _filter(lambda value: not (value if function is None else function(value)), values)


@replaces(itertools.starmap)
def _starmap(function: Any, values: Any) -> Iterator[Any]:
    for arguments in values:
        yield function(*arguments)


@replaces(itertools.chain)
def _chain(*iterables: Any) -> Iterator[Any]:
    if not is_known(len(iterables)):
        yield from itertools.chain.from_iterable(iterables)
    elif len(iterables) > 0:
        yield from iterables[0]
        yield from _chain(*iterables[1:])


@replaces(vars(itertools.chain)["from_iterable"])
def _from_iterable(_cls: type, iterables: Any) -> Iterator[Any]:
    for values in iterables:
        yield from values


def _pool(values: Any) -> Any:
    return values if isinstance(values, tuple | range | str) else list(values)


def _nested(pools: Any, chosen: Any) -> Iterator[Any]:
    if len(pools) == 0:
        yield chosen
    else:
        for value in pools[0]:
            yield from _nested(pools[1:], (*chosen, value))


@replaces(itertools.product)
def _product(*iterables: Any, repeat: int = 1) -> Iterator[Any]:
    if not is_known(len(iterables)):
        return _odometer([list(values) for values in iterables] * repeat)
    pools = map_fixed(_pool, iterables)
    if is_known(repeat):
        return _nested(pools * repeat, ())
    return _odometer(list(pools) * repeat)


def _odometer(pools: list[Any]) -> Iterator[Any]:
    places = [0] * len(pools)
    while all(len(pool) > 0 for pool in pools):
        poll()
        yield as_tuple([pools[n][place] for n, place in enumerate(places)])
        for n in reversed(range(len(pools))):
            places[n] = (places[n] + 1) % len(pools[n])
            if places[n]:
                break
        else:
            return


def _choices(pool: Any, count: int, places: Any, follows: Any) -> Iterator[Any]:
    """Tuples of `count` items, in the order of their places, each of which `follows` allows."""
    if len(places) == count:
        yield map_fixed(lambda place: _at(pool, place), places)
        return
    for place in range(len(pool)):
        if len(places) == 0 or follows(places, place):
            yield from _choices(pool, count, (*places, place), follows)


def _varying_choices(pool: Any, count: int, follows: Any) -> Iterator[Any]:
    places: list[int] = []
    place = 0
    while True:
        poll()
        if len(places) == count:
            yield as_tuple([_at(pool, chosen) for chosen in places])
        elif place < len(pool):
            is_allowed = len(places) == 0 or follows(places, place)
            if is_allowed:
                places.append(place)
            place = 0 if is_allowed else place + 1
            continue
        if not places:
            return
        place = places.pop() + 1


def _arrangements(pool: Any, count: int, follows: Any) -> Iterator[Any]:
    if count < 0:
        raise ValueError
    if is_known(count) and count <= 4:
        return _choices(pool, count, (), follows)
    return _varying_choices(pool, count, follows)


@replaces(itertools.combinations)
def _combinations(iterable: Any, r: int) -> Iterator[Any]:
    return _arrangements(_pool(iterable), r, lambda places, place: place > places[-1])


@replaces(itertools.combinations_with_replacement)
def _with_replacement(iterable: Any, r: int) -> Iterator[Any]:
    return _arrangements(_pool(iterable), r, lambda places, place: place >= places[-1])


@replaces(itertools.permutations)
def _permutations(iterable: Any, r: Any = None) -> Iterator[Any]:
    pool = _pool(iterable)
    return _arrangements(pool, len(pool) if r is None else r, lambda taken, n: n not in taken)


@replaces(itertools.count)
def _count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    while True:
        poll()
        yield start
        start = start + step


@replaces(itertools.repeat)
def _repeat(object: Any, times: Any = None) -> Iterator[Any]:
    for _ in _count() if times is None else range(times):
        yield object


@replaces(itertools.cycle)
def _cycle(values: Any) -> Iterator[Any]:
    for saved in ahead(lambda: list(values)):
        while saved:
            poll()
            yield from saved


@replaces(itertools.islice)
def _islice(values: Any, first: Any, stop: Any = MISSING, step: Any = None) -> Iterator[Any]:
    begin = 0 if stop is MISSING or first is None else first
    end = first if stop is MISSING else stop
    if begin < 0 or (end is not None and end < 0) or (step is not None and step < 1):
        raise ValueError
    if end == 0:
        return
    for index, value in enumerate(values):
        if index >= begin and (step is None or (index - begin) % step == 0):
            yield value
        if end is not None and index + 1 >= end:
            return


@replaces(itertools.takewhile)
def _takewhile(predicate: Any, values: Any) -> Iterator[Any]:
    for value in values:
        if not predicate(value):
            return
        yield value


@replaces(itertools.dropwhile)
def _dropwhile(predicate: Any, values: Any) -> Iterator[Any]:
    is_dropping = True
    for value in values:
        is_dropping = is_dropping and bool(predicate(value))
        if not is_dropping:
            yield value


@replaces(itertools.compress)
def _compress(data: Any, selectors: Any) -> Iterator[Any]:
    return (value for value, wanted in zip(data, selectors, strict=False) if wanted)


@replaces(itertools.accumulate)
def _accumulate(iterable: Any, func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    started = initial is not None
    if started:
        total = initial
        yield total
    for value in iterable:
        total = (total + value if func is None else func(total, value)) if started else value
        started = True
        yield total


@replaces(itertools.pairwise)
def _pairwise(values: Any) -> Iterator[Any]:
    started = False
    for value in values:
        if started:
            yield previous, value  # type: ignore[has-type]  # noqa: F821
        started, previous = True, value  # noqa: F841


@replaces(itertools.zip_longest)
def _zip_longest(*iterables: Any, fillvalue: Any = None) -> Iterator[Any]:
    for columns in ahead(lambda: map_fixed(list, iterables)):
        for n in range(max(map_fixed(len, columns))):
            yield map_fixed(lambda x: item(x, n) if n < len(x) else fillvalue, columns)  # noqa: B023


def _batched(iterable: Any, n: int) -> Iterator[Any]:
    if n < 1:
        raise ValueError
    batch = []
    for value in iterable:
        batch.append(value)
        if len(batch) == n:
            yield tuple(batch)
            batch.clear()
    if batch:
        yield tuple(batch)


if hasattr(itertools, "batched"):  # from Python 3.12
    replaces(itertools.batched)(_batched)


@replaces(itertools.groupby)
def _groupby(iterable: Any, key: Any = None) -> Iterator[Any]:
    for values in ahead(lambda: [(x if key is None else key(x), x) for x in iterable]):
        start = 0
        while start < len(values):
            label, stop = item(values, start)[0], start + 1
            while stop < len(values) and matches(label, item(values, stop)[0]):
                stop += 1
            yield label, (item(values, index)[1] for index in range(start, stop))
            start = stop
