"""Rules that could tell the order of a set stop, and those that can't are compiled."""

import collections
import functools
import heapq
import itertools
import math
import operator
from typing import NamedTuple

import numpy as np
import pytest
from compiler.harness import agree, probe_class, refusal

import outplay
from outplay import prepare

# CPython has 8 before 1, and the compiler 1 before 8.
CASES = [((8, 1, 3),), ((1, 8),), ((16, 9, 2, 1, 8),), ((5,),), ((),)]
NEAR = {n: {(n * 3 + 1) % 20, (n + 8) % 20, n // 2} for n in range(20)}
WORDS = frozenset({"north", "east", "south", "west"})

HARMLESS, HARMFUL = [], []


def harmless(function):
    HARMLESS.append(pytest.param(function, id=function.__name__))


def harmful(function):
    HARMFUL.append(pytest.param(function, id=function.__name__))


class Tally:
    def __init__(self):
        self.total, self.flag, self.items = 0, False, []

    def note(self, value):
        self.total += value
        self.items.append(value)


class Rank(NamedTuple):
    value: int

    def __lt__(self, other):
        return self.value // 100 < other.value // 100


@harmless
def reductions(t):
    s = set(t)
    tests = any(v > 5 for v in s), all(map(bool, s)), 8 in (v for v in s)
    return tests, sum(s), math.prod(s), max(s, default=0), min((v % 2 for v in s), default=0)


@harmless
def exact_floats(t):
    return sum(v / 4 for v in set(t))


@harmless
def best_without_a_tie(t):
    return max(set(t), key=lambda v: (v % 2, v), default=0), max(
        set(t) | {99}, key=lambda v: v > 50
    )


@harmless
def running_totals(t):
    total, bits, best, least, found = 0, 0, -1, 99, False
    for v in set(t):
        total += v
        bits = bits ^ 1 << v
        least = min(least, v)
        if v * 2 > best:
            best = v * 2
        if v == 8:
            found = True
    return total, bits, best, least, found


@harmless
def totals_in_an_object(t):
    tally = Tally()
    for v in set(t):
        tally.note(v)
        tally.flag = True
    return tally.total, tally.flag, sorted(tally.items)


@harmless
def own_cells(t):
    row, grid, cells = [1] * 20, [[0] * 20 for _ in range(2)], np.zeros(20, int)
    for v in set(t):
        row[v] = row[v] * v + 1
        cells[v] = v
    for r, c in {(v % 2, v) for v in t}:
        grid[r][c] = r + c
    return row, grid, cells.tolist()


@harmless
def one_value_in_many_cells(t):
    row, colour = [0] * 4, len(t)
    for v in set(t):
        row[v % 4] = colour
    return row


@harmless
def counting(t):
    counts, groups = {}, collections.defaultdict(set)
    for v in set(t):
        counts[v % 3] = counts.get(v % 3, 0) + 1
        groups[v % 2].add(v)
    tally = collections.Counter(v % 2 for v in set(t))
    return sorted(counts.items()), groups[0], tally[1], sum({v: -v for v in set(t)}.values())


@harmless
def sorting(t):
    evens = [v for v in set(t) if v % 2 == 0]
    evens.sort()
    return sorted(set(t)), sorted(set(t), key=operator.neg), evens, sorted(v % 2 for v in set(t))


@harmless
def lists_as_bags(t):
    items = [v + 1 for v in set(t)]
    more = items[:]
    more.append(4)
    more.extend(items)
    more.remove(4)
    return len(more), 9 in more, more.count(2), sum(more), set(more), len(sorted(set(t), key=bool))


@harmless
def without_duplicates(t):
    found = []
    for v in set(t):
        rest = v % 3
        if rest not in found:
            found.append(rest)
    return sorted(found)


@harmless
def only_member(t):
    s = {v for v in t if v == 8} or {0}
    (first,) = s
    return first, list(s)[0], next(iter(s)), s.pop()  # noqa: RUF015


@harmless
def only_match(t):
    for v in set(t):
        if v % 8 == 1 and v < 9:
            break
    else:
        v = None
    return v, next((u for u in set(t) if u == 8), None)


@harmless
def matches_that_agree(t):
    for v in set(t):
        if v % 8 == 0:
            return v % 8 + len(t)
    return -1


@harmless
def flag_and_leave(t):
    tally = Tally()
    for v in set(t):
        if v > 2:
            tally.flag = True
            break
    return tally.flag


@harmless
def removing_through_a_copy(t):
    s = set(t)
    for v in tuple(s):
        if v % 2:
            s.remove(v)
    return s


@harmless
def constant_words(t):
    return sum(len(word) for word in WORDS if len(word) > len(t)), sorted(WORDS), min(WORDS)


@harmless
def fill_marking_on_push(t):
    seen, stack, size = set(t), list(set(t)), 0
    while stack:
        cell = stack.pop()
        size += cell
        for near in NEAR[cell]:
            if near % 3 and near not in seen:
                seen.add(near)
                stack.append(near)
    return seen, size


@harmless
def fill_marking_on_pop(t):
    seen, border, frontier = set(), set(), set(t)
    while frontier:
        cell = frontier.pop()
        seen.add(cell)
        for near in NEAR[cell]:
            if near % 2 == 1 and near not in seen:
                frontier.add(near)
            elif near % 2 != 1:
                border.add(near)
    return seen, border


@harmless
def fill_skipping_on_pop(t):
    seen, queue, found = [False] * 20, collections.deque(t), []
    while queue:
        cell = queue.popleft()
        if seen[cell]:
            continue
        seen[cell] = True
        found.append(cell)
        queue.extend(near for near in NEAR[cell] if near % 3)
    return sorted(found)


@harmless
def fill_in_bulk(t):
    seen, frontier = set(t), set(t)
    while frontier:
        cell = frontier.pop()
        new = NEAR[cell] - seen
        seen |= new
        frontier |= new
    return seen


@harmless
def fill_to_a_goal(t):
    seen, stack = set(t), list(t)
    while stack:
        cell = stack.pop()
        if cell == 13:
            return True
        for near in NEAR[cell]:
            if near in seen or near % 5 == 0:
                continue
            seen.add(near)
            stack.append(near)
    return False


@harmless
def fill_by_levels(t):
    distances, level, depth = dict.fromkeys(t, 0), set(t), 0
    while level:
        depth += 1
        following = set()
        for cell in level:
            for near in NEAR[cell]:
                if near not in distances:
                    distances[near] = depth
                    following.add(near)
        level = following
    return sorted(distances.items())


def visit(cell, seen):
    seen.add(cell)
    for near in NEAR[cell]:
        if near % 3 and near not in seen:
            visit(near, seen)


@harmless
def fill_by_recursion(t):
    seen = set()
    visit(len(t), seen)
    return seen


@harmless
def heap(t):
    items = []
    for v in set(t):
        heapq.heappush(items, (v % 2, v))
    return [heapq.heappop(items) for _ in t]


for _name, _function in {
    "tied_max": lambda t: max(set(t), key=t.count),
    "tied_min": lambda t: min(set(t), key=lambda v: v // 100),
    "tied_sort": lambda t: sorted(set(t), key=t.count)[0],
    "tied_members": lambda t: sorted({Rank(v) for v in t})[0].value,
    "tied_smallest": lambda t: heapq.nsmallest(1, set(t), key=t.count),
    "most_common": lambda t: collections.Counter(set(t)).most_common(1),
    "first": lambda t: next(iter(set(t))),
    "first_match": lambda t: next(v for v in set(t) if v > 0),
    "pop": lambda t: set(t).pop(),
    "index": lambda t: [v + 1 for v in set(t)][1],
    "position": lambda t: list(set(t)).index(8),
    "list_as_move": lambda t: list(set(t)),
    "list_equality": lambda t: list(set(t)) == [8, 1, 3],
    "as_tuple": lambda t: tuple(frozenset(t)),
    "unpacking": lambda t: (lambda a, b, c: a)(*set(t)),
    "enumerated": lambda t: sum(n * v for n, v in enumerate(set(t))),
    "zipped": lambda t: sum(a * b for a, b in zip(t, set(t), strict=False)),
    "sliced": lambda t: sum(itertools.islice(set(t), 2)),
    "take_while": lambda t: sum(itertools.takewhile(lambda v: v < 5, set(t))),
    "taken_while": lambda t: len(list(itertools.takewhile(lambda v: v < 5, set(t)))),
    "pairs": lambda t: sum(a - b for a, b in itertools.combinations(set(t), 2)),
    "folded": lambda t: functools.reduce(operator.sub, set(t)),
    "joined": lambda t: "".join(str(v) for v in set(t)),
    "first_key": lambda t: next(iter(dict.fromkeys(set(t)))),
    "last_key": lambda t: {v: 0 for v in set(t)}.copy().popitem(),
    "last_wins": lambda t: {v // 100: v for v in set(t)}[0],
    "queued": lambda t: collections.deque(set(t)).popleft(),
    "array": lambda t: int(np.array(list(set(t)))[0]),
    "rounding": lambda t: sum(v / 10 for v in set(t)),
    "first_word": lambda t: next(iter(WORDS)),
    "listed_words": lambda t: list(WORDS)[len(t)],
    "longest_word": lambda t: max(WORDS, key=len),
    "one_or_true": lambda t: {True if v == 8 else 1 for v in set(t)},
}.items():
    HARMFUL.append(pytest.param(_function, id=_name))


@harmful
def last_item(t):
    for v in set(t):  # noqa: B007
        pass
    return v


@harmful
def leaving_with_a_total(t):
    total = 0
    for v in set(t):
        if v == 3:
            break
        total += v
    return total


@harmful
def leaving_half_done(t):
    done = set()
    for v in set(t):
        if v == 3:
            break
        done.add(v)
    return done


@harmful
def two_ways_out(t):
    for v in set(t):
        if v == 1:
            return "one"
        if v == 8:
            return "eight"
    return None


@harmful
def error_or_match(t):
    return any(6 // (v - 8) for v in set(t))


@harmful
def reading_the_total(t):
    total = 0
    for v in set(t):
        if total < 5:
            total += v
    return total


@harmful
def mixed_operators(t):
    tally = Tally()
    for v in set(t):
        tally.total += v
        tally.total *= 2
    return tally.total


@harmful
def best_so_far(t):
    best, chosen = -1, None
    for v in set(t):
        if v // 100 > best:
            best, chosen = v // 100, v
    return chosen


@harmful
def reading_a_neighbour(t):
    row = [0] * 20
    for v in set(t):
        row[v] = row[(v + 7) % 20] + 1
    return row


@harmful
def one_cell_by_two_names(t):
    row = [0] * 9
    for v in {8, -1, len(t)}:
        row[v] = v
    return row


@harmful
def greedy(t):
    chosen = set()
    for v in set(t):
        if v + 7 not in chosen and v - 7 not in chosen:
            chosen.add(v)
    return chosen


@harmful
def first_of_each_class(t):
    classes, chosen = set(), set()
    for v in set(t):
        rest = v % 7
        if rest not in classes:
            classes.add(rest)
            chosen.add(v)
    return chosen


def is_new(value, seen):
    if value in seen:
        return False
    seen.add(value)
    return True


@harmful
def first_of_each_class_by_a_helper(t):
    seen = set()
    return sum(v for v in set(t) if is_new(v % 7, seen))


@harmful
def first_of_each_class_by_a_flag(t):
    seen, total = set(), 0
    for v in set(t):
        rest, is_first = v % 7, False
        if rest not in seen:
            seen.add(rest)
            is_first = True
        total += v * is_first
    return total


@harmful
def depth_of_a_fill(t):
    depths, stack = {1: 0}, [1]
    while stack:
        cell = stack.pop()
        for near in NEAR[cell]:
            if near not in depths:
                depths[near] = depths[cell] + len(t)
                stack.append(near)
    return sum(depths.values())


@harmful
def rounds_of_a_fill(t):
    seen, stack, rounds = set(), list(t), 0
    while stack:
        cell = stack.pop()
        seen.add(cell)
        rounds += 1
        for near in NEAR[cell]:
            if near not in seen:
                stack.append(near)
    return rounds


@harmful
def fill_that_may_count_a_start_twice(t):
    seen, stack, total = set(), list(set(t)), 0
    while stack:
        cell = stack.pop()
        seen.add(cell)
        total += cell
        for near in NEAR[cell]:
            if near not in seen:
                seen.add(near)
                stack.append(near)
    return total


@harmful
def flag_before_leaving(t):
    tally = Tally()
    for v in set(t):
        if v == 8:
            tally.flag = True
            continue
        if v == 3:
            break
    return tally.flag


@harmful
def fill_cut_short(t):
    seen, frontier = set(t), set(t)
    while frontier:
        cell = frontier.pop()
        if cell == 3:
            break
        for near in NEAR[cell]:
            if near not in seen:
                seen.add(near)
                frontier.add(near)
    return seen


def descend(cell, depth, depths):
    depths[cell] = depth
    for near in NEAR[cell]:
        if near not in depths:
            descend(near, depth + 1, depths)


@harmful
def depth_of_a_recursion(t):
    depths = {}
    descend(len(t), 0, depths)
    return sum(depths.values())


@harmful
def replacing_a_member(t):
    s, rounds = {len(t)}, 0
    for v in s:
        rounds += 1
        if v < 6:
            s.remove(v)
            s.add(v + 1)
    return rounds


@pytest.mark.parametrize("function", HARMLESS)
def test_order_that_cannot_matter_compiles(function):
    agree(function, CASES)


@pytest.mark.parametrize("function", HARMFUL)
def test_order_that_matters_stops(function):
    reason = refusal(function, (8, 1, 3))
    assert "order of a set" in reason
    assert "test_set_order.py, line" in reason


class Chips:
    """Its moves are a set, and it keeps them in a list, and counts in a dict."""

    player = 0

    def __init__(self):
        self.free = {16, 9, 2, 1, 8}
        self.moves = list(self.free)
        self.ages = dict.fromkeys(sorted(self.free), 0)

    def legal_moves(self):
        return self.moves if self.player else self.free

    def play(self, move):
        self.free.remove(move)
        self.moves = list(self.free)
        for chip in self.free:
            self.ages[chip] = self.ages[chip] * 2 + move
        self.player = 1 - self.player

    def is_over(self):
        return not self.free

    def payoff(self, player):
        return next(iter(self.ages.values())) * player


def test_the_state_may_hold_a_list_in_the_order_of_a_set():
    assert prepare.rules_for(Chips()).slow_reason is None


def test_a_stop_in_a_branch_costs_nothing_until_it_is_reached():
    def pick(t):
        return set(t).pop() if len(t) > 2 else 0

    assert prepare.rules_for(probe_class(pick, (((8, 1),), ((1,),)))()).slow_reason is None


class Knockout:
    """Of those still in, the first with the most marks goes out."""

    players, player = 1, 0

    def __init__(self, names, rejoins):
        self.alive, self.rejoins = set(names), rejoins
        self.marks, self.out = [0] * 20, []

    def legal_moves(self):
        return sorted(self.alive)

    def play(self, move):
        self.marks[move] += len(self.out) % 2
        self.out.append(max(self.alive, key=lambda name: self.marks[name]))
        self.alive.remove(self.out[-1])
        if self.rejoins and len(self.out) == 2:
            self.alive.add(self.out[0])

    def is_over(self):
        return len(self.out) == 3

    def payoff(self, player):
        return self.out[0] + 20 * self.out[1] - 400 * self.out[2]


@pytest.mark.filterwarnings("ignore::outplay.SlowRulesWarning")
@pytest.mark.parametrize(
    ("names", "rejoins", "compiles"),
    [((5, 0, 7, 3), False, True), ((9, 2, 4, 19), False, False), ((5, 0, 7, 3), True, False)],
)
def test_a_tie_compiles_only_where_cpython_is_sure_to_ascend(names, rejoins, compiles):
    native, plain = (outplay.solve(Knockout(names, rejoins), compile=c) for c in (True, False))
    assert (native.margin, native.compiled) == (plain.margin, compiles)
