"""What doesn't compile is named by the user's file and line, with a rewrite."""

import contextlib
import decimal
import io
import itertools
import json
import math
import re

import pytest
from compiler.harness import refusal

from outplay import check

SEEN = []
NOWHERE = io.StringIO()


class Count(int):
    pass


@contextlib.contextmanager
def nothing():
    yield


def yielding():
    with nothing():
        yield 1


CASES = [
    (lambda n: print(end="" * n, file=NOWHERE), "to the console"),
    (lambda n: hash("a" * n) * 0, "use the value itself"),
    (lambda n: format(n, "0" * n + "d"), "rjust"),
    (lambda n: bool(re.match(f"a{n**9}", "a")), "constant patterns"),
    (lambda n: json.loads(str(n**9)), "read it once"),
    (lambda n: decimal.Decimal(n) > 1, "integers or floats"),
    (lambda n: len(itertools.tee([n])), "make a list"),
    (lambda n: Count(n) + 1, "keeps the data in an attribute"),
    (lambda n: math.gamma(n / 3), "plain loop"),
]


@pytest.mark.parametrize(("function", "advice"), CASES)
def test_it_names_the_line_and_a_rewrite(function, advice):
    reason = refusal(function, 2)
    assert f"test_refusals.py, line {function.__code__.co_firstlineno}:" in reason
    assert advice in reason.partition("doesn't compile; ")[2]


def test_the_line_is_in_the_function_at_fault():
    reason = refusal(lambda n: sum(yielding()), 2)
    assert f"line {yielding.__code__.co_firstlineno + 1}: `with` around `yield`" in reason


class Remembering:
    players, player, is_done = 1, 0, False

    def legal_moves(self):
        return [1]

    def play(self, move):
        SEEN.append(move)
        self.is_done = True

    def is_over(self):
        return self.is_done

    def payoff(self, player):
        return 0


def test_check_finds_the_line_that_changes_a_global():
    line = Remembering.play.__code__.co_firstlineno + 1
    assert f"test_refusals.py, line {line}: changing SEEN" in check(Remembering()).slow_reason
