"""Exercises: a random tree to work through, and a check of a student's marks on it."""

# ruff: noqa: RUF001 (the Greek letters are meant)

import random
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from outplay.errors import OptionError
from outplay.explaining.api import explain
from outplay.explaining.explanation import Explanation
from outplay.explaining.model import Node, Step
from outplay.explaining.trees import one_line, read_number
from outplay.explaining.wording import number_text, printable

__all__ = ["Mistake", "check_marks", "exercise", "one_line"]

_MOST_LEAVES = 1_000
_MARK = re.compile(r"(>=|<=|=>|=<|[≥≤⩾⩽=<>]?)\s*(.*)", re.S)
_AMOUNTS = {"=": "exactly", "≥": "at least", "≤": "at most"}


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
                why = _why_searched(explanation, node, before.get(node.id))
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
    return node.name or node.label or ("The root" if node.leaf is None else f"Leaf {node.leaf}")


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


def _why_searched(explanation: Explanation, node: Node, before: Step | None) -> str:
    if node.parent is None:
        return "every search starts at the root"
    parent = explanation.nodes[node.parent]
    if explanation.algorithm == "minimax" or parent.kind == "chance":
        return "a mean needs every outcome" if parent.kind == "chance" else "minimax never cuts"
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
    parts = _MARK.fullmatch(typed)
    assert parts is not None
    sign, word = parts.groups()
    number = read_number(word)
    if word != node.result:
        if number is None:
            return f"{typed[:40]!r} at {name} isn't a value; write one such as 3, <= 2 or -inf."
        if number != node.result_number:
            return f"Not {number_text(number)}. {ending.reason}"
    claimed = "≥" if {*sign} & {*">≥⩾"} else "≤" if {*sign} & {*"<≤⩽"} else sign
    if claimed and node.relation not in ("=", claimed):  # an exact value is also a true bound
        return f"Not {_AMOUNTS[claimed]} {node.result}. {ending.reason}"
    return None


def exercise(seed: int, depth: int = 3, branching: int = 3) -> str:
    """A uniform tree, as text, in which alpha-beta cuts, whether strict or right to left."""
    whole = type(depth) is int and type(branching) is int
    if not whole or not 2 <= depth <= 10 or branching < 2 or branching**depth > _MOST_LEAVES:
        raise OptionError(
            f"an exercise needs a depth and a branching of 2 or more, and at most "
            f"{_MOST_LEAVES:,} leaves; not depth {depth!r} and branching {branching!r}"
        )
    dice = random.Random(seed)
    # With four leaves, no tree is cut from both sides.
    directions = (False, True) if branching**depth > 4 else (False,)
    while True:
        leaves = [dice.randint(-9, 20) for _ in range(branching**depth)]
        searches = (
            explain(leaves, branching=branching, strict=True, right_to_left=backwards)
            for backwards in directions
        )
        if all(len(search.evaluated) < search.leaves for search in searches):
            return one_line(leaves, branching)
