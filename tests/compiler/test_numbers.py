import itertools
import math

import pytest
from compiler.harness import agree

SMALL = [-300, -128, -7, -1, 0, 1, 2, 5, 63, 64, 255]
EDGES = [0, 1, -1, 2**31, 2**63 - 1, -(2**63), 2**63, 2**64 - 1, 0x8100000000000081]
WIDE = [0, 1, -3, 2**64, 2**100 + 12345, -(2**90) - 1, 2**127 - 1]
FLOATS = [-7.5, -2.0, -0.0, 0.0, 0.1, 0.5, 1.0, 2.5, 1e9]
MASK = 2**64 - 1


def pairs(values):
    return list(itertools.product(values, values))


def ring(a, b):
    return a + b, a - b, a * b, -a, ~b, abs(a), a & b, a | b, a ^ b, min(a, b), max(a, b)


def order(a, b):
    return a < b, a <= b, a == b, a != b, a > b, a >= b, bool(a), not b


def division(a, b):
    return a // b, a % b, a // 8, a % 8, a // 7, a % -7, divmod(b, 3)


def bits(a, b):
    return a.bit_length(), b.bit_count(), a & -a, a & (a - 1), bin(a).count("1")


@pytest.mark.parametrize("values", [SMALL, EDGES, WIDE], ids=["small", "edges", "wide"])
@pytest.mark.parametrize("function", [ring, order, division, bits])
def test_integer_operators(function, values):
    agree(function, pairs(values))


@pytest.mark.parametrize("values", [SMALL, EDGES], ids=["small", "edges"])
def test_shifts_go_beyond_64_bits_and_back(values):
    def shifts(a, n):
        return a << n, a >> n, (a << n) & MASK, (a << 63) >> 60, (~a << 7) & MASK

    agree(shifts, list(itertools.product(values, [-1, 0, 1, 9, 63, 64, 100])))


def test_a_loop_that_outgrows_64_bits():
    def factorial_and_hash(n):
        product, state = 1, 7
        for factor in range(1, n + 1):
            product *= factor
            state = (state * 6364136223846793005 + 1442695040888963407) & MASK
        return product % 1_000_003, state, 3**n % 1000

    agree(factorial_and_hash, [(n,) for n in (0, 5, 20, 21, 30)])


def test_float_operators():
    def floats(a, b):
        return a + b, a - b, a * b, -a, abs(b), a < b, a == 1, 2 * a, a / b, a // b, a % b

    agree(floats, pairs(FLOATS))


def test_rounding_and_math():
    def rounded(x):
        whole = int(x), round(x), math.floor(x), math.ceil(x), x.is_integer()
        return whole, round(x, 2), math.sqrt(abs(x)), math.tanh(x), math.log(abs(x) + 1), x**2

    agree(rounded, [(x,) for x in [*FLOATS[:-1], 1.5, -0.5, 3.14159, 0.125]])


def test_a_value_keeps_its_class_among_bools_ints_and_floats():
    def mixed(a, b):
        total = 0
        for step in range(3):
            total += 0.5 if step == a else b > step
        return total, a and b, a or 1.5, (a > 0) & (b > 0), (a > 0) + (b > 0), a / 2

    agree(mixed, pairs([0, 1, 2, 5]))


def test_sums_of_floats_round_as_cpython_does():
    agree(lambda n: sum(0.1 * k if k % 3 else k for k in range(n)), [(n,) for n in range(25)])


def test_number_theory():
    def theory(a, b):
        return math.gcd(a, b), math.lcm(a, b), pow(a, b, 7), math.isqrt(a * 1000), math.comb(a, b)

    agree(theory, pairs([0, 1, 4, 6, 15]))
