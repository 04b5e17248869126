"""Sets, dicts and deques, and the faults that random programs have found."""

import itertools
from collections import Counter, defaultdict, deque

import pytest
from compiler.harness import agree, refusal

PAIRS = list(itertools.product((0, 1, 3), (-1, 0, 2)))


@pytest.mark.parametrize("direction", [iter, reversed])
@pytest.mark.parametrize(
    "change", [lambda q: q.rotate(), lambda q: q.append(q.popleft()), lambda q: q.reverse()]
)
def test_moving_the_items_of_a_deque_in_a_loop_over_it_stops(change, direction):
    def total(numbers):
        queue, result = deque(numbers), 0
        for number in direction(queue):
            result += number
            change(queue)
        return result

    assert "changing a deque in a loop" in refusal(total, (1, 2, 3))


def test_a_loop_over_a_deque_may_replace_its_items_or_leave_after_a_change():
    def double(numbers):
        queue = deque(numbers)
        for index, number in enumerate(queue):
            queue[index] = 2 * number
        for number in queue:
            if number == 4:
                queue.rotate()
                break
        return list(queue)

    agree(double, [((1, 2, 3),), ((5,),)])


def test_a_huge_float_finds_the_equal_int():
    def find(x, shift):
        return x in {1 << shift, -(1 << shift), 3}

    agree(find, [(2.0**60, 60), (-(2.0**61), 61), (2.0**61, 60), (3.0, 1)])


def test_a_union_of_two_kinds_of_dict_has_the_kind_that_cpython_gives():
    def unions(a, b):
        plain, counts, lenient = {a: b}, Counter([a, 1]), defaultdict(int, {b: a})
        return counts | plain, plain | counts, plain | lenient, lenient | plain

    agree(unions, PAIRS)


def test_counters_change_in_place():
    def change(a, b):
        counts = alias = Counter([a, b, 1])
        counts -= Counter([a, a])
        counts += Counter([b])
        counts |= Counter([1, 1])
        return alias

    agree(change, PAIRS)


def test_keys_act_as_a_set():
    def compare(a, b):
        keys = {a: 0, b: 1}.keys()
        return keys ^ {0}, keys <= {0, 1, 2}, keys > {a}, {a} < keys, keys.isdisjoint([2, 3])

    agree(compare, PAIRS)


def test_replacing_a_key_during_a_loop_is_left_to_cpython():
    def shift(a):
        table = {a: 0, a + 1: 1}
        for key in table:
            table[key + 5] = table.pop(key)
        return table

    assert "replacing a key" in refusal(shift, 1)


def test_a_full_deque_is_unchanged_by_a_failed_insert():
    def insert(a, b):
        recent = deque([1, 2], maxlen=a)
        try:
            recent.insert(b, 7)
        except IndexError:
            return "full", list(recent)
        return "room", list(recent)

    agree(insert, PAIRS)


def test_a_modulus_of_zero():
    agree(lambda a, b: pow(a, 3, b), PAIRS)


def test_rounding_and_dividing_huge_floats():
    agree(lambda x: (round(x, 1), x // 0.1), [(1e18,), (-1e300,), (2.25,)])


def test_finally_runs_before_an_outer_handler_and_outside_its_own():
    def log(a, b):
        steps = []

        def attempt():
            try:
                steps.append(6 // a)
                return 1
            except IndexError:
                steps.append("wrong handler")
            finally:
                steps.append((1, 2)[b])

        try:
            steps.append(attempt())
        except (ZeroDivisionError, IndexError):
            steps.append("outer")
        return steps

    agree(log, PAIRS)


def test_floats_mix_with_integers_of_any_width():
    def mix(n, x):
        return n + x, n < x, n == x, x <= n

    numbers = (3, 2**53 + 1, 2**63 - 1, 2**64, -(2**70) - 3, 2**100 + 2**47, 2**100 + 2**47 + 1)
    floats = (3.0, 2.0**53, 2.0**63, 2.0**64, -(2.0**70), -1e300)
    agree(mix, list(itertools.product(numbers, floats)))


def test_a_power_whose_exponent_may_be_negative():
    agree(lambda a, b: a**b, PAIRS)


def test_a_quotient_that_is_divided_again():
    def shrink(n, divisors):
        for divisor in divisors:
            n //= divisor
        return n

    agree(shrink, [(100, (-3, 2)), (-(2**63), (-1,)), (-7, (2, -1, -1))])


def test_an_intersection_keeps_the_members_that_cpython_keeps():
    def common(a, b):
        members = {True, 0, a}
        members &= {1.0, b}
        return members, {1} & {True, a + 4}, {1}.intersection([1.0, b], (True, a))

    agree(common, PAIRS)


def test_unpacking_takes_only_one_item_too_many():
    def spare(count):
        stack = [1, 2, 3, 4, 5]
        try:
            _, _ = (stack.pop() for _ in range(count))
        except ValueError:
            stack.append(0)
        return stack

    agree(spare, [(1,), (2,), (5,)])


def test_shrinking_during_a_backward_loop_raises():
    def drain(a, b):
        table, queue = {1: 2, a: b}, deque([a, b])
        for key in reversed(table):
            if b > 0:
                del table[key]
        for _ in reversed(queue):
            if b < 0:
                queue.pop()
        return list(reversed(table.items())), list(reversed(queue))

    agree(drain, PAIRS)


def test_a_list_that_failed_to_sort_is_left_to_cpython():
    def salvage(last):
        values = [3, 2, last, 1]
        try:
            values.sort()
        except TypeError:
            return values

    assert "failed to sort" in refusal(salvage, None)


def test_set_algebra_where_members_share_codes_or_summary_bits():
    keys = [0, 1, 61, 257, (1, 0), (0, 257)]

    def algebra(first, second):
        a, b = set(first), frozenset(second)
        results = [[key in made for key in keys] for made in (a | b, a & b, a - b, set(b - a))]
        tests = len(a | b), a <= b, a.isdisjoint(b)
        a.discard(0)
        return results, tests, 0 in a, 61 in a, a == b

    groups = [(), (0, 61), (61, 1), ((1, 0), 257, 0), (257, (0, 257), (1, 0), 61, 0)]
    agree(algebra, list(itertools.product(groups, groups)))
