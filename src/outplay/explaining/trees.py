"""Trees as people type them, or as Python lists, read into `Branch`es and written back."""

# ruff: noqa: RUF001 (pasted text holds such characters)

import json
import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from outplay.errors import OptionError
from outplay.explaining import syntax
from outplay.explaining.branches import Branch, Reader, leaf_value
from outplay.explaining.limits import MAX_CHARACTERS, MAX_DEPTH, MAX_NODES
from outplay.explaining.numbers import read_number
from outplay.explaining.syntax import TOO_BIG, TOO_DEEP, Fault, Item, TreeError
from outplay.explaining.wording import number_text
from outplay.loading.files import decode, read_bytes

__all__ = ["Branch", "Branching", "TreeError", "one_line", "read_number", "read_tree"]

Branching: TypeAlias = int | str | Sequence[int] | None
"""Children to a node: one number for all levels, or one for each level from the root."""

MOST_BYTES = 4 * MAX_CHARACTERS + 4


def read_tree(
    tree: Any, branching: Branching = None, *, vectors: bool = False, players: int | None = None
) -> Branch:
    """From text, from a file given as a path object, or from nested lists and dicts.

    With `vectors` or `players`, each leaf is a list with a payoff for each player.
    """
    vectors = vectors or players is not None
    if isinstance(tree, os.PathLike):
        return _read_file(os.path.expanduser(tree), branching, vectors, players)
    if isinstance(tree, bytes):
        tree = decode(tree)
    text = syntax.tidied(tree) if isinstance(tree, str) else ""
    try:
        if not isinstance(tree, str):
            items = [_Objects().item(tree, "tree", 0)]
        elif branching is None and syntax.is_outline(text):
            items = syntax.outline(text, vectors)
        else:
            items = syntax.bracketed(text)
        root = Reader(vectors, players).root(_only_root(items, branching, vectors))
        return root if branching is None else _grouped(root, branching)
    except Fault as fault:
        if isinstance(fault.at, str):
            raise TreeError(f"{fault.at}: {fault.cause}") from None
        raise TreeError(fault.cause, *syntax.place(text, fault.at)) from None


def one_line(tree: Any, branching: Branching = None, *, players: int | None = None) -> str:
    """The tree's canonical text, names included, which reads back as the same tree."""
    return written(read_tree(tree, branching, players=players))


def written(branch: Branch) -> str:
    name = branch.name
    if name and (not re.fullmatch(r"[A-Za-z]\w*", name) or re.match("(?i)inf|nan|float", name)):
        name = json.dumps(name, ensure_ascii=False)
    before = [] if branch.odds is None else [_typed(branch.odds)]
    before += ["".join(f"@{each}" for each in branch.predicates)] if branch.predicates else []
    if branch.value is None:
        before += [name] if name and branch.kind else []
        between = ", " if branch.kind == "chance" else " "
        rest = f"{branch.kind.upper() or name}({between.join(map(written, branch.children))})"
    else:
        value = branch.value
        rest = f"({', '.join(map(_typed, value))})" if isinstance(value, tuple) else _typed(value)
        rest = f"{name}={rest}" if name else rest
    return ": ".join([*before, rest])


def _typed(number: float) -> str:
    return number_text(number).replace("∞", "inf").removeprefix("+")


def _read_file(file: str, branching: Branching, vectors: bool, players: int | None) -> Branch:
    try:
        if os.path.isfile(file) and os.path.getsize(file) > MOST_BYTES:
            raise TreeError(f"the file is longer than the limit of {MAX_CHARACTERS:,} characters")
        return read_tree(read_bytes(file), branching, vectors=vectors, players=players)
    except TreeError as error:
        raise TreeError(error.cause, error.line, error.column, file) from None


def _only_root(items: list[Item], branching: Branching, vectors: bool) -> Item:
    if not items:
        raise Fault("there is no tree here; write one such as ((3 12 8) (2 4 6))", 0)
    if len(items) == 1:
        return items[0]
    if vectors and branching is not None:
        return Item(items[0].at, "(", items=items)
    if any(item.bracket for item in items):
        raise Fault(
            "a tree has one root, and this is a second; put everything in one pair of brackets, "
            "or indent it below the root",
            items[1].at,
        )
    for item in items:
        leaf_value(item)
    if branching is None:
        raise Fault(
            "a row of leaves needs a branching factor (--branching), or brackets", items[0].at
        )
    return Item(items[0].at, "(", items=items)


class _Objects:
    """Lists, dicts and arrays as `Item`s. The limits also stop a list that holds itself."""

    count = 0

    def item(self, value: Any, at: str, depth: int) -> Item:
        self.count += 1
        if self.count > syntax.MOST_ITEMS or depth > syntax.MOST_NESTED:
            raise TreeError(TOO_DEEP if depth > syntax.MOST_NESTED else TOO_BIG)
        if hasattr(value, "tolist"):
            value = value.tolist()
        if isinstance(value, str | bytes) or not isinstance(value, Mapping | Sequence):
            return Item(at, word=value)
        named = isinstance(value, Mapping)
        item = Item(at, "{" if named else "[")
        for key, member in value.items() if isinstance(value, Mapping) else enumerate(value):
            item.items.append(self.item(member, f"{at}[{key!r}]", depth + 1))
            item.items[-1].name = str(key) if named else ""
        return item


def _grouped(row: Branch, branching: Branching) -> Branch:
    level = row.children or (row,)
    if row.kind == "chance" or any(branch.children for branch in level):
        raise OptionError("branching is for a row of leaves, but this tree already has a shape")
    factors = _factors(branching)
    if len(factors) == 1:
        if factors[0] == 1:
            raise OptionError("a single branching factor must be 2 or more")
        while math.prod(factors) < len(level):
            factors.append(factors[0])
    if len(factors) > MAX_DEPTH:
        raise TreeError(TOO_DEEP)
    if (wanted := math.prod(factors)) != len(level):
        fewer = f"{wanted // factors[0]:,} or " if len(_factors(branching)) < len(factors) else ""
        raise TreeError(f"that branching needs {fewer}{wanted:,} leaves, not {len(level):,}")
    count = len(level)
    for factor in reversed(factors):
        starts = range(0, len(level), factor)
        level = tuple(Branch("", None, level[at : at + factor]) for at in starts)
        if (count := count + len(level)) > MAX_NODES:
            raise TreeError(TOO_BIG)
    return replace(row, value=None, children=level[0].children)


def _factors(branching: Branching) -> list[int]:
    given = branching if isinstance(branching, list | tuple) else [branching]
    words = re.split(r"[\s,x×]+", " ".join(map(str, given)).strip())
    if not all(re.fullmatch(r"[1-9]\d{0,8}", word) for word in words):
        raise OptionError(
            f"branching must be a whole number, or one for each level as in 3,2; not {branching!r}"
        )
    return [int(word) for word in words]
