"""Regular expressions: the matcher against `re`, first in CPython and then compiled."""

import random
import re
import warnings

import pytest
from compiler.harness import agree, refusal

from outplay.compiler.prelude import automata, regexes
from outplay.introspect.digests import freeze

_ATOMS = [
    "a",
    "b",
    "A",
    ".",
    "[ab]",
    "[^a]",
    r"\w",
    r"\s",
    "^",
    "$",
    r"\b",
    r"\B",
    r"\1",
    r"\Z",
    "",
]
_REPEATS = ["*", "+", "?", "*?", "+?", "??", "{2}", "{1,2}", "{0,2}?"]
_FORMS = ["{}{}"] * 5 + ["(?:{}|{})", "({})"] * 2 + ["(?={})", "(?!{})", "(?<={})", "(?<!{})"]
RUN = re.compile(r"(?P<mark>[XO])(?P=mark)+|(\.)")
TEXTS = [("XXO..OOO", 0), ("", 1), ("X O,●X", 2), (".OX.", 1), ("OOOO\n", 0)]


def random_pattern(chooser, depth):
    if depth == 0 or chooser.random() < 0.25:
        return chooser.choice(_ATOMS)
    first, second = (random_pattern(chooser, depth - 1) for _ in range(2))
    if chooser.random() < 0.25:
        return f"(?:{first}){chooser.choice(_REPEATS)}"
    return chooser.choice(_FORMS).format(first, second)


def test_the_matcher_agrees_with_re_on_random_patterns():
    chooser, compared = random.Random(0), 0
    for _ in range(2000):
        source, flags = random_pattern(chooser, 5), chooser.choice([0, re.I, re.M, re.S])
        try:
            with warnings.catch_warnings(action="ignore"):
                real = re.compile(source, flags)
        except re.error:
            continue
        if automata.program_of(source, real.flags)[0]:
            text, start = "".join(chooser.choices("aaabb \n", k=6)), chooser.choice([0, 0, 1])
            found = regexes.Pattern.from_python(real).finditer(text, start)
            spans = [m._marks[: 2 * real.groups + 2] for m in found]
            assert spans == [[*sum(m.regs, ())] for m in real.finditer(text, start)], (source, text)
            compared += 1
    assert compared > 500


def groups(text, n):
    found = RUN.search(text, n)
    return found and (found.span(), found.groups(), found["mark"], found.group(0, n))


def one_of_several(text, n):
    return [m.start() for m in re.finditer("#(?!#)|^#".replace("#", "XO."[n]), text * 2)]


def rewriting(text, n):
    return re.sub(r"(X)(O)?", r"\2\1-", text * 2, count=n), re.split(r"\W", text * 2)


@pytest.mark.parametrize("function", [groups, one_of_several, rewriting])
def test_agrees_with_re(function):
    agree(function, TEXTS)


def test_a_repeat_that_may_be_empty_is_left_to_re():
    assert "this form" in refusal(lambda text: bool(re.match("(a*)*b", text)), "aab")


def test_patterns_are_told_apart_by_the_cache():
    assert freeze(re.compile("a")) != freeze(re.compile("b"))
