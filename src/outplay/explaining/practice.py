"""A check of a student's marks on a tree."""

# ruff: noqa: RUF001 (the Greek letters are meant)

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from outplay.errors import OptionError
from outplay.explaining.exercises import exercise
from outplay.explaining.explanation import Explanation
from outplay.explaining.model import Node, Step
from outplay.explaining.numbers import endless_fraction, read_number
from outplay.explaining.trees import one_line
from outplay.explaining.wording import number_text, printable

__all__ = ["Mistake", "check_marks", "exercise", "one_line"]

_MARK = re.compile(r"(>=|<=|=>|=<|[≥≤⩾⩽=<>]?)\s*(.*)", re.S)
_AMOUNTS = {"=": "exactly", "≥": "at least", "≤": "at most", ">": "above", "<": "below"}
_SIGNS = dict.fromkeys((">=", "=>", "⩾"), "≥") | dict.fromkeys(("<=", "=<", "⩽"), "≤")
_ROUNDED = re.compile(r".*\.(\d{2,})")


@dataclass(frozen=True)
class Mistake:
    kind: Literal["wrong value", "missing value", "missed cut", "wrong cut"]
    node: int
    """The node's id; for a cut, that of the child below the edge."""
    reason: str


def check_marks(
    explanation: Explanation, values: Mapping[int, str | float | None], cuts: Iterable[int]
) -> list[Mistake]:
    """What is wrong with the marks, in the order of the nodes; nothing if all are right.

    `values` maps ids to numbers, or to text such as `3` or `<= 2`. Each inner node that is searched
    needs one. `cuts` holds the ids below the cut edges, and may hold their descendants too.
    """
    if explanation.rounds:
        raise OptionError("Monte Carlo search has no values and cuts to mark; step through it")
    nodes, marked = explanation.nodes, set(cuts)
    for key in (*values, *marked):
        if type(key) is not int or not 0 <= key < len(nodes):
            raise OptionError(f"there is no node {key!r}; ids run from 0 to {len(nodes) - 1}")
    skipping = {child: step for step in explanation.steps for child in step.cut}
    endings = {step.node: step for step in explanation.steps if step.kind != "done"}
    before = _steps_before_entry(explanation)
    mistakes: list[Mistake] = []
    written_off: set[int | None] = set()  # one wrong cut is one mistake, whatever lies below it
    for node in nodes:
        name = _called(node)
        if node.parent in written_off:
            written_off.add(node.id)
        elif node.id in marked:
            written_off.add(node.id)
            if node.visited:
                why = _why_searched_anyway(explanation, node) if node.id in skipping else None
                why = why or _why_searched(explanation, node, before.get(node.id))
                mistakes.append(Mistake("wrong cut", node.id, f"{name} is searched: {why}."))
        elif node.cut:
            why = f"at {_called(nodes[node.parent or 0])}, {skipping[node.id].reason}"
            mistakes.append(Mistake("missed cut", node.id, f"{name} is never searched: {why}"))

        mark = values.get(node.id)
        typed = "" if mark is None else printable(str(mark)).strip()
        if typed and (fault := _fault(node, typed, endings.get(node.id))):
            mistakes.append(Mistake("wrong value", node.id, fault))
        elif not typed and node.visited and node.children and node.id not in written_off:
            reason = f"{name} is searched, so it needs a value or a bound."
            mistakes.append(Mistake("missing value", node.id, reason))
    return mistakes


def _called(node: Node) -> str:
    return node.name or node.label or (node.called if node.parent is not None else "The root")


def _steps_before_entry(explanation: Explanation) -> dict[int, Step]:
    """For each child searched after a sibling, its parent's last update before it."""
    updates: dict[int | None, Step] = {}
    before = {}
    for step in explanation.steps:
        if step.kind == "update":
            updates[step.node] = step
        elif step.kind in ("enter", "evaluate"):
            updates.pop(step.node, None)
            if update := updates.get(explanation.nodes[step.node].parent):
                before[step.node] = update
    return before


def _why_searched_anyway(explanation: Explanation, node: Node) -> str | None:
    """Scout may pass the edge twice, and cut it only once."""
    nodes, above = explanation.nodes, set()
    at = node.parent
    while at is not None:
        above.add(at)
        at = nodes[at].parent
    cut: Step | None = None
    again: Step | None = None
    for step in explanation.steps:
        if node.id in step.cut:
            cut = cut or step
        elif step.kind == "research" and step.child in above:
            again = step
        elif step.node == node.id and step.kind in ("enter", "evaluate"):
            break
    if not (cut and again):
        return None
    return (
        f"the null window did cut it at {_called(nodes[cut.node])}, but "
        f"{_called(nodes[again.child or 0])} is then searched again with "
        f"({again.alpha}, {again.beta}), and that search reaches it"
    )


def _why_searched(explanation: Explanation, node: Node, before: Step | None) -> str:
    if node.parent is None:
        return "every search starts at the root"
    parent = explanation.nodes[node.parent]
    if parent.kind == "chance":
        return "a mean needs every outcome"
    if explanation.algorithm in ("minimax", "maxn"):
        return f"{'max^n' if explanation.sides else 'minimax'} never cuts"
    if before is None:
        return f"it is the first child tried at {_called(parent)}, and a cut needs a value first"
    state = f"by then {_called(parent)} has α = {before.alpha} and β = {before.beta}"
    if before.alpha != before.beta:
        return f"{state}, so α < β and the window is still open"
    if explanation.strict:
        return f"{state}, and a strict search doesn't cut on equality"
    return f"{state}, but the window's open end lies beyond every value, even an infinite one"


def _fault(node: Node, typed: str, ending: Step | None) -> str | None:
    name = _called(node)
    if not node.visited or ending is None:
        return f"{name} is never searched, so it gets no value."
    if node.payoffs:
        return _fault_in_payoffs(node, typed, ending)
    parts = _MARK.fullmatch(typed)
    assert parts is not None
    sign, word = parts.groups()
    if word != node.result:
        if (number := read_number(word)) is None:
            return f"{typed[:40]!r} at {name} isn't a value; write one such as 3, <= 2 or -inf."
        if not _agrees(word, node.result_number):
            return f"Not {number_text(number)}. {ending.reason}"
    claimed = _SIGNS.get(sign, sign)
    if claimed in ("<", ">"):  # true only of a value reported as just outside the window
        is_true = str(node.result).endswith("-ε" if claimed == "<" else "+ε")
    else:  # an exact value is also a true bound, but at the root a bound isn't the answer
        is_bound = node.relation == "=" and node.parent is not None
        is_true = not claimed or claimed == node.relation or is_bound
    return None if is_true else f"Not {_AMOUNTS[claimed]} {word}. {ending.reason}"


def _fault_in_payoffs(node: Node, typed: str, ending: Step) -> str | None:
    payoffs, words = node.payoffs or (), re.findall(r"[^\s,;=()\[\]]+", typed)
    if len(words) != len(payoffs) or any(read_number(word) is None for word in words):
        wanted = f"{len(payoffs)} numbers, with commas between"
        return f"{typed[:40]!r} at {_called(node)} isn't a payoff for each player; write {wanted}."
    is_right = all(map(_agrees, words, payoffs))
    return None if is_right else f"Not ({', '.join(words)}). {ending.reason}"


def _agrees(word: str, wanted: float | None) -> bool:
    """A value with endless decimals may be rounded, to two places or more."""
    number, rounded = read_number(word), _ROUNDED.fullmatch(word)
    if wanted is not None and rounded and endless_fraction(wanted):
        return number in (wanted, round(wanted, len(rounded[1])))
    return number == wanted
