"""Values and names as they are shown."""

# ruff: noqa: RUF001 (the Greek letters are meant)

import math
from collections.abc import Sequence

from outplay.explaining.numbers import endless_fraction
from outplay.textbook.tree import Score
from outplay.values import Average, Expectation, Value, tidy

_MOST_TERMS = 6
_ASCII = str.maketrans(
    {"α": "alpha", "β": "beta", "ε": "eps", "∞": "inf", "≥": ">=", "≤": "<=", "│": "|", "�": "?"}
    | {"×": "*", "√": "sqrt", "→": "->", "…": "...", "τ": "tau"}
)


def number_text(number: float) -> str:
    if math.isinf(number):
        return "+∞" if number > 0 else "-∞"
    return str(endless_fraction(number) or tidy(number))


def short(number: float, places: int = 2) -> str:
    """Rounded, without the zeros at its end."""
    return f"{number:z.{places}f}".rstrip("0").rstrip(".")


def value_text(value: float | Value | tuple[float | Value, ...]) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(value_text, value))})"
    if not isinstance(value, Value):
        return number_text(value)
    rounded = number_text(float(f"{value.number:.6g}"))
    if not value.proven:
        return f"~{rounded}"
    if isinstance(value, Expectation | Average):
        return rounded
    length = "" if value.plies is None else f" in {value.plies}"
    if value.alone:
        return number_text(value.number) + length
    if value.number == 0:
        return "draw"
    margin = "" if abs(value.number) == 1 else f" by {number_text(abs(value.number))}"
    return f"{'win' if value.number > 0 else 'loss'}{margin}{length}"


def score_text(score: Score) -> str:
    if score.end:
        return number_text(score.end * math.inf)
    text = value_text(score.value)
    if score.nudge:
        times = abs(score.nudge)
        text += f"{'+' if score.nudge > 0 else '-'}{times if times > 1 else ''}ε"
    return text


def number_of(value: float | Value) -> float:
    return value.number if isinstance(value, Value) else value


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def printable(text: str) -> str:
    """Without anything that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "�" for c in text)


def in_ascii(text: str) -> str:
    return text.translate(_ASCII).encode("ascii", "backslashreplace").decode()


def weighted_sum(terms: Sequence[tuple[float, str]]) -> str:
    """Of odds and values: the sum in full, if it is short enough to read."""
    if len(terms) > _MOST_TERMS:
        return "the mean of its outcomes, weighted by their odds"
    factors = [(odds_text(odds), f"({text})" if text[0] == "-" else text) for odds, text in terms]
    return " + ".join(f"{odds} × {text}" for odds, text in factors)


def odds_text(odds: float) -> str:
    text = number_text(odds)
    return text if len(text) < 10 else f"{odds:.3g}"
