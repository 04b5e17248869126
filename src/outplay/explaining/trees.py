"""Trees as people type them, or as Python lists, read into `Branch`es and written back."""

# ruff: noqa: RUF001 (pasted text holds such characters)

import json
import math
import numbers
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from outplay.errors import OptionError
from outplay.explaining import syntax
from outplay.explaining.limits import MAX_CHARACTERS, MAX_DEPTH, MAX_NAME, MAX_NODES
from outplay.explaining.syntax import TOO_BIG, TOO_DEEP, Fault, Item, TreeError
from outplay.explaining.wording import number_text, printable
from outplay.loading.files import decode, read_bytes

__all__ = ["Branch", "Branching", "TreeError", "one_line", "read_number", "read_tree"]

Branching: TypeAlias = int | str | Sequence[int] | None
"""Children to a node: one number for all levels, or one for each level from the root."""

MOST_BYTES = 4 * MAX_CHARACTERS + 4
_MINUS = str.maketrans(dict.fromkeys(syntax.DASHES, "-") | {" ": None})
_INFINITY = re.compile(r"([-+]?)(?:(?:math\.|np\.|numpy\.|\\)?inf(?:inity|ty)?|∞)", re.I)
_DECIMAL = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?", re.I)
_TOO_LARGE = 10**MAX_NAME
_NO_VALUE = {"nan", "none", "null", "true", "false", "nil", "na", "n/a"}


@dataclass(frozen=True, slots=True)
class Branch:
    name: str
    value: float | None = None
    children: tuple["Branch", ...] = ()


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
    return float(word) if _DECIMAL.fullmatch(word) and math.isfinite(float(word)) else None


def read_tree(tree: Any, branching: Branching = None) -> Branch:
    """From text, from a file given as a path object, or from nested lists and dicts."""
    if isinstance(tree, os.PathLike):
        return _read_file(os.path.expanduser(tree), branching)
    if isinstance(tree, bytes):
        tree = decode(tree)
    text = syntax.tidied(tree) if isinstance(tree, str) else ""
    try:
        if not isinstance(tree, str):
            items = [_Objects().item(tree, "tree", 0)]
        elif branching is None and syntax.is_outline(text):
            items = syntax.outline(text)
        else:
            items = syntax.bracketed(text)
        root = _Reader().branch(_only_root(items, branching), 0)
        return root if branching is None else _grouped(root, branching)
    except Fault as fault:
        if isinstance(fault.at, str):
            raise TreeError(f"{fault.at}: {fault.cause}") from None
        line, column = text.count("\n", 0, fault.at) + 1, fault.at - text.rfind("\n", 0, fault.at)
        raise TreeError(fault.cause, line, column) from None


def one_line(tree: Any, branching: Branching = None) -> str:
    """The tree's canonical text, names included, which reads back as the same tree."""
    return _written(read_tree(tree, branching))


def _written(branch: Branch) -> str:
    name = branch.name
    if name and (not re.fullmatch(r"[A-Za-z]\w*", name) or re.match("(?i)inf|nan|float", name)):
        name = json.dumps(name, ensure_ascii=False)
    if branch.value is None:
        return f"{name}({' '.join(map(_written, branch.children))})"
    value = number_text(branch.value).replace("∞", "inf").removeprefix("+")
    return f"{name}={value}" if name else value


def _read_file(file: str, branching: Branching) -> Branch:
    try:
        if os.path.isfile(file) and os.path.getsize(file) > MOST_BYTES:
            raise TreeError(f"the file is longer than the limit of {MAX_CHARACTERS:,} characters")
        return read_tree(read_bytes(file), branching)
    except TreeError as error:
        raise TreeError(error.cause, error.line, error.column, file) from None


def _only_root(items: list[Item], branching: Branching) -> Item:
    if not items:
        raise Fault("there is no tree here; write one such as ((3 12 8) (2 4 6))", 0)
    if len(items) == 1:
        return items[0]
    if any(item.bracket for item in items):
        raise Fault(
            "a tree has one root, and this is a second; put everything in one pair of brackets, "
            "or indent it below the root",
            items[1].at,
        )
    for item in items:
        _leaf_value(item)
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


class _Reader:
    count = 0

    def branch(self, item: Item, depth: int) -> Branch:
        self.count += 1
        if self.count > MAX_NODES or depth > MAX_DEPTH:
            raise Fault(TOO_DEEP if depth > MAX_DEPTH else TOO_BIG, item.at)
        name, item = _unwrapped(item)
        items = item.items
        if not name and len(items) > 1 and _names_its_list(items[0]):
            name, items = items[0].word, items[1:]
        if len(name) > MAX_NAME:
            raise Fault(f"a name is longer than the limit of {MAX_NAME} characters", item.at)
        name = " ".join(printable(name).split())
        if not item.bracket:
            return Branch(name, _leaf_value(item))
        if not items and name:
            hint = f"as in '{name}: 5'"
            raise Fault(f"{name!r} is empty; give it children, or a value, {hint}", item.at)
        if not items:
            raise Fault("this node is empty; give it children, or write a value instead", item.at)
        return Branch(name, None, tuple([self.branch(child, depth + 1) for child in items]))


def _unwrapped(item: Item) -> tuple[str, Item]:
    """A node's name and content, where JSON's objects put them in fields."""
    name = item.name
    while item.bracket == "{":
        fields = {field.name.casefold(): field for field in item.items}
        if len(fields) < len(item.items) and "" not in fields and {"tree", "children"} & {*fields}:
            raise Fault("this object has the same key twice", item.at)
        label = fields.get("name") or fields.get("label") or fields.get("id")
        content = [fields[key] for key in ("tree", "children", "value") if key in fields]
        if content:
            name = str(label.word) if label and not label.bracket else name
            item = next((field for field in content if field.items), content[-1])
        elif not name and len(item.items) == 1 and item.items[0].name:
            name, item = item.items[0].name, item.items[0]
        else:
            break
    return name, item


def _names_its_list(item: Item) -> bool:
    if not item.may_be_name or item.name or not item.word[:1].isalpha():
        return False
    return read_number(item.word) is None and item.word.casefold() not in _NO_VALUE


def _leaf_value(item: Item) -> float:
    word = item.word
    if type(word) is int:
        if abs(word) >= _TOO_LARGE:
            raise Fault("this number is too large; write inf for infinity", item.at)
        return word
    if isinstance(word, str | numbers.Number) and (number := read_number(str(word))) is not None:
        return number
    shown = str(word)
    if "nan" in re.findall(r"[a-z]+", shown.casefold()):
        raise Fault("NaN can't be compared, so it can't be a leaf's value", item.at)
    if _DECIMAL.fullmatch(shown[: 2 * MAX_NAME]):
        raise Fault("this number is too large; write inf for infinity", item.at)
    raise Fault(f"expected a number, not {shown[:40]!r}", item.at)


def _grouped(row: Branch, branching: Branching) -> Branch:
    level = row.children or (row,)
    if any(branch.children for branch in level):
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
    return Branch(row.name, None, level[0].children)


def _factors(branching: Branching) -> list[int]:
    given = branching if isinstance(branching, list | tuple) else [branching]
    words = re.split(r"[\s,x×]+", " ".join(map(str, given)).strip())
    if not all(re.fullmatch(r"[1-9]\d{0,8}", word) for word in words):
        raise OptionError(
            f"branching must be a whole number, or one for each level as in 3,2; not {branching!r}"
        )
    return [int(word) for word in words]
