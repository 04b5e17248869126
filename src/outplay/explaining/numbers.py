"""Numbers as people type them. A float that is a simple fraction is treated as that fraction."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction

from outplay.errors import OptionError
from outplay.explaining.limits import MAX_NAME

DASHES = "−–—‒‐‑﹣－"  # noqa: RUF001
DECIMAL = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?", re.I)

_MINUS = str.maketrans(dict.fromkeys(DASHES, "-") | {" ": None})
_INFINITY = re.compile(r"([-+]?)(?:(?:math\.|np\.|numpy\.|\\)?inf(?:inity|ty)?|∞)", re.I)
_LARGEST_DENOMINATOR = 100_000
_ENDLESS_DIGITS = 15  # a float with so many is a quotient, and wasn't typed


def read_number(word: str) -> float | None:
    """The number that a word spells, if it is one."""
    word = word.strip()
    if word.isdecimal() and len(word) <= MAX_NAME:
        return int(word)
    if re.search(r"\d\s", word) or len(word) > MAX_NAME:
        return None
    word = re.sub(r"""float\(["'](.*)["']\)""", r"\1", word.translate(_MINUS))
    if infinity := _INFINITY.fullmatch(word):
        return -math.inf if infinity[1] == "-" else math.inf
    if re.fullmatch(r"[-+]?\d+", word):
        return int(word)
    if (fraction := re.fullmatch(r"([-+]?\d+)/(\d+)", word)) and int(fraction[2]):
        return int(fraction[1]) / int(fraction[2])
    return float(word) if DECIMAL.fullmatch(word) and math.isfinite(float(word)) else None


def read_odds(word: str) -> float | None:
    """Such as `0.25`, `1/4` or `25%`."""
    word = word.strip()
    number = read_number(word.removesuffix("%"))
    if number is None or math.isinf(number):
        return None
    return float(exact(number) / 100) if word.endswith("%") else number


def endless_fraction(number: float) -> Fraction | None:
    """The fraction, such as 1/3, that this float stands for, if its decimals don't end."""
    if isinstance(number, int) or len(repr(number)) < _ENDLESS_DIGITS:
        return None
    near = Fraction(number).limit_denominator(_LARGEST_DENOMINATOR)
    return near if near.denominator > 1 and float(near) == number else None


def exact(number: float) -> Fraction:
    return endless_fraction(number) or Fraction(repr(number))


def mean(numbers: Sequence[float], odds: Sequence[float]) -> float:
    """Exact, as on paper, so that equal expectations tie."""
    terms = [(number, exact(p)) for number, p in zip(numbers, odds, strict=True) if p]
    if infinities := {number for number, _ in terms if math.isinf(number)}:
        if len(infinities) > 1:
            raise OptionError("a chance node has outcomes of both +inf and -inf, so it has no mean")
        return infinities.pop()
    found = sum(exact(number) * p for number, p in terms) / sum(p for _, p in terms)
    return int(found) if found == int(found) else float(found)
