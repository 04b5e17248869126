import itertools

import pytest
from compiler.harness import agree
from compiler.programs import verdict

BOUNDS = [None, -9, -2, 0, 1, 3, 9]
TABLE = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
TRIPLES = list(itertools.product([-4, -1, 0, 2, 3], repeat=2))


def test_indexing_and_its_errors():
    def index(i, j):
        grid = [[r * 3 + c for c in range(3)] for r in range(3)]
        grid[j][i] += 10
        return TABLE[i][j], grid[i][j], (5, "a", None)[i], "xyz"[j], range(2, 11, 3)[i]

    agree(index, TRIPLES)


def test_slices():
    def sliced(start, stop, step):
        items = [n * n for n in range(6)]
        return items[start:stop:step], tuple(items)[start:stop], "abcdef"[start:stop:step]

    agree(sliced, list(itertools.product(BOUNDS, BOUNDS, [None, -2, -1, 0, 2])))


def test_slice_assignment_and_deletion():
    def changed(start, stop, count):
        first, second, third = list(range(6)), list(range(6)), list(range(6))
        first[start:stop] = [9] * count
        del second[start:stop]
        del third[start:stop:2]
        return first, second, third

    agree(changed, list(itertools.product(BOUNDS, BOUNDS, [0, 2, 5])))


def test_list_methods():
    def methods(a, b):
        items = [3, a, 1, b]
        items.insert(a, 7)
        items.extend(items)
        items += (b, b)
        items.remove(1)
        taken = items.pop(b), items.pop()
        items.reverse()
        return items, taken, items.count(3), a in items, items < [3, 2], items.index(a + b)

    agree(methods, TRIPLES)


def test_aliases_see_each_others_changes():
    def aliased(a, b):
        row = [0, 0]
        grid = [row] * 2
        other = row if a > 0 else row[:]
        other[0] = b
        grid[1].append(a)
        return grid, other, other is row

    agree(aliased, TRIPLES)


def test_a_literal_that_is_changed_is_made_afresh_each_time():
    def counted(a):
        totals = []
        for _ in range(20):
            counts = [0, 0, 0]
            counts[a] += 1
            totals.append(sum(counts))
        return totals

    agree(counted, [(0,), (2,), (3,)])


@pytest.mark.parametrize("count", [0, 7, 130])
def test_sorting_is_stable(count):
    def ordered(seed):
        items = [((n * seed) % 11, n) for n in range(count)]
        falling = sorted(items, key=lambda item: item[0], reverse=True)
        return sorted(items), falling, max(items, key=lambda item: item[0], default=None)

    agree(ordered, [(3,), (7,)])


def test_unpacking():
    def unpacked(count):
        first, *middle, last = range(count)
        (a, b), c = [first, last], (*middle, 0)
        x, y = middle
        return a, b, c, x, y

    agree(unpacked, [(n,) for n in range(6)])


def test_tuples_of_varying_length():
    def path(count):
        steps = ()
        for n in range(count):
            steps += ((n, -n),)
        return steps, steps[-2:] == ((1, -1), (2, -2)), (1, -1) in steps, steps * 2

    agree(path, [(n,) for n in range(5)])


def test_builtin_iterators():
    def iterated(a, b):
        items = list(range(a, b, 2 if a < b else -1))
        return (
            list(enumerate(reversed(items), 1)),
            list(zip(items, "abc", (x * x for x in items), strict=False)),
            [list(column) for column in zip(*TABLE[: b % 4], strict=True)],
            list(map(abs, filter(None, items))),
            (any(x > 1 for x in items), all(items), sum(items), next(iter(items), None)),
            min(items),
        )

    agree(iterated, TRIPLES)


class Dealer:
    players, player = 1, 0

    def __init__(self):
        self.piles = [[1, 2], [3, 4], [5, 6], [7, 8], [9, 1]]
        self.total = 0

    def legal_moves(self):
        return range(8)

    def play(self, move):
        self.total += sum(self.piles.pop()) * move

    def is_over(self):
        return len(self.piles) == 1

    def payoff(self, player):
        return self.total


def test_a_list_popped_from_the_state_keeps_its_items():
    assert verdict(Dealer) == ("agrees", "")
