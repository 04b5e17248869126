"""Text to `Item`s: brackets, JSON and outlines, before their words are given a meaning."""

# ruff: noqa: RUF001 (pasted text holds such characters)

import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from outplay.errors import OptionError
from outplay.explaining.labels import kind_and_name, lists_predicates, only_qualifies
from outplay.explaining.limits import MAX_CHARACTERS, MAX_DEPTH, MAX_NODES
from outplay.explaining.numbers import DASHES, read_odds
from outplay.explaining.wording import printable

# In JSON a node may take two brackets and three values: {"name": ..., "children": [...]}.
MOST_NESTED = 2 * MAX_DEPTH + 3
MOST_ITEMS = 3 * MAX_NODES
TOO_DEEP = f"the tree is deeper than the limit of {MAX_DEPTH} levels"
TOO_BIG = f"the tree is larger than the limit of {MAX_NODES:,} nodes"


class TreeError(OptionError):
    """A malformed tree. `line` and `column` count from 1, and are None if it wasn't text."""

    def __init__(
        self, cause: str, line: int | None = None, column: int | None = None, file: str = ""
    ) -> None:
        place = [printable(file)] if file else []
        place += [f"line {line}, column {column}"] if line else []
        super().__init__(f"{', '.join(place)}: {cause}" if place else cause)
        self.cause, self.line, self.column = cause, line, column


class Fault(Exception):
    """A cause, and where: an offset in the text, or the indices that lead to a Python object."""

    def __init__(self, cause: str, at: int | str) -> None:
        self.cause, self.at = cause, at


@dataclass(slots=True)
class Item:
    at: int | str
    bracket: str = ""
    """The opening one; empty for a single word or number."""
    word: Any = None
    name: str = ""
    """The first label before it, which in JSON is its key."""
    more_labels: tuple[str, ...] = ()
    items: list["Item"] = field(default_factory=list)
    may_be_name: bool = False
    """Whether, standing first in a list, this word could name the list."""

    @property
    def labels(self) -> list[str]:
        return [self.name, *self.more_labels] if self.name else [*self.more_labels]

    def label(self, labels: list[str]) -> "Item":
        self.name, self.more_labels = labels[0] if labels else "", tuple(labels[1:])
        return self


_INVISIBLE = str.maketrans(dict.fromkeys("\ufeff\u200b\u200e\u200f\u2060\x1a", " "))
_QUOTED = r""""(?:[^"\\\n]|\\.)*"|(?<!\w)'[^'\n]*'|“[^”\n]*”|‘[^’\n]*’"""
_COMMENTS = re.compile(
    rf"({_QUOTED})|(?:(?<!\w)#|//).*|/\*(?s:.*?)(?:\*/|\Z)|^[ \t]*(?:```|;;).*", re.M
)
_TOKEN = re.compile(
    rf"""(?P<open>[(\[{{])|(?P<close>[)\]}}])|(?P<comma>[,;，])|(?P<colon>[:=])
    |(?P<quoted>{_QUOTED})
    |(?P<word>(?:[-+{DASHES}][ ]*)?(?:float\(["'][-+\w]*["']\)|[^\s()\[\]{{}},;，:="]+))
    |(?P<stray>\S)""",
    re.X,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_LINE = re.compile(
    rf"(?P<indent>(?:[\s│├└─|]|[`+]?--+(?=\s))*)(?P<bullet>(?:[-*+•◦▪·{DASHES}]|\d+[.)])\s+)?"
    rf"(?:(?P<name>{_QUOTED}|[^:=]*?[^\s:=])\s*[:=]\s*)?(?P<rest>.*)"
)
_STARTS_A_VALUE = re.compile(rf"[-+{DASHES}]?\s*(?:[.\d∞]|(?:inf|infinity|nan)\b)|[(\[{{]", re.I)
_NAMED_LIST = re.compile(
    rf"[^\W\d]\w*\s*[(\[](?:[(\[]|[@\w]+\s*[:=(]\s*)*[-+{DASHES}]?[\d.∞].*[)\]]"
)


def tidied(text: str) -> str:
    """With plain line ends, and with spaces for comments, so that the columns stay the same."""
    if len(text) > MAX_CHARACTERS:
        raise TreeError(f"the text is longer than the limit of {MAX_CHARACTERS:,} characters")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return _COMMENTS.sub(
        lambda found: found[1] or re.sub(r".", " ", found[0]), text.translate(_INVISIBLE)
    )


def place(text: str, at: int) -> tuple[int, int]:
    """The line and column, from 1."""
    return text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)


def is_outline(text: str) -> bool:
    first, _, more = text.strip().partition("\n")
    opened = sum(map(first.count, "([{")) - sum(map(first.count, ")]}"))
    if not more or opened or first[0] in "([{" or (more.lstrip()[0] in "([{" and first[-1] == "="):
        return False
    return not (_STARTS_A_VALUE.match(first) and not re.search(r"[^\W\d]", first))


def bracketed(text: str, start: int = 0, end: int | None = None) -> list[Item]:
    """The items that stand outside every bracket."""
    stack = [Item(start, "(")]
    name: Item | None = None
    before, after_last, count = "open", start, 0
    for token in _TOKEN.finditer(text, start, len(text) if end is None else end):
        kind, at, siblings = str(token.lastgroup), token.start(), stack[-1].items
        follows_word = before in ("word", "quoted")
        if name and kind in ("close", "comma", "colon"):
            raise Fault(f"{name.word!r} has no value", name.at)
        if kind == "stray":
            raise Fault("this quotation mark is never closed", at)
        if kind == "comma":
            if before in ("open", "comma"):
                raise Fault(f"a value is missing before this {token[0]!r}", at)
            if follows_word:  # among commas, a word is more likely a mistyped value
                siblings[-1].may_be_name = False
        elif kind == "colon":
            if not follows_word:
                raise Fault(f"{token[0]!r} must follow a name", at)
            name = siblings.pop()
        elif kind == "close":
            if len(stack) == 1:
                raise Fault(f"this {token[0]!r} closes nothing", at)
            wanted = _CLOSERS[stack.pop().bracket]
            if token[0] != wanted:
                raise Fault(f"expected {wanted!r}, not {token[0]!r}", at)
            _refuse_decimal_commas(text, siblings)
        else:
            if (count := count + 1) > MOST_ITEMS:
                raise Fault(TOO_BIG, at)
            if kind == "open":
                if follows_word and _names_a_list(last := siblings[-1], before == "quoted"):
                    heads_list = len(stack) > 1 and len(siblings) == 1 and at > after_last
                    has_name = any(read_odds(label) is None for label in stack[-1].labels)
                    name = None if heads_list and not (has_name or last.name) else siblings.pop()
                if len(stack) > MOST_NESTED:
                    raise Fault(TOO_DEEP, at)
                item = Item(at, token[0])
                stack.append(item)
            else:
                word = _unquoted(token[0]) if kind == "quoted" else token[0]
                item = Item(at, word=word, may_be_name=kind == "quoted" or _is_name(word))
            if name:
                item.label([*name.labels, name.word])
            name = None
            siblings.append(item)
        before, after_last = kind, token.end()
    if name:
        raise Fault(f"{name.word!r} has no value", name.at)
    if len(stack) > 1:
        raise _unclosed(text, stack[-1], after_last)
    _refuse_decimal_commas(text, stack[0].items)
    return stack[0].items


def _is_name(word: str) -> bool:
    return (word[0].isalpha() or lists_predicates(word)) and not _STARTS_A_VALUE.match(word)


def _names_a_list(word: Item, is_quoted: bool) -> bool:
    if is_quoted:
        return not (word.name and _STARTS_A_VALUE.match(word.word))
    return _is_name(word.word)


def _unclosed(text: str, outermost: Item, end: int) -> Fault:
    """Brackets pair up with the wrong partners, so the layout must tell which one lacks its own."""
    lists = [item for item in outermost.items if item.bracket]
    for item in lists:
        lists += [inner for inner in item.items if inner.bracket]
    for looks_open in (lambda item: _holds_its_neighbour(text, item), _runs_into_its_like):
        if suspect := next(filter(looks_open, reversed(lists)), None):
            return Fault(f"this {suspect.bracket!r} seems never closed", suspect.at)
    line, column = place(text, int(outermost.at))
    opened = f"the {outermost.bracket!r} at line {line}, column {column} is never closed"
    return Fault(f"a {_CLOSERS[outermost.bracket]!r} is missing by here: {opened}", end - 1)


def _holds_its_neighbour(text: str, item: Item) -> bool:
    """Whether a list inside it starts a line that is indented no further than it is."""
    start = text.rfind("\n", 0, int(item.at)) + 1
    before = text[start : int(item.at)]
    column = len(before) - len(before.lstrip(" \t([{"))
    for inner in item.items:
        lead = text[max(start, int(inner.at) - column - 1) : int(inner.at)]
        if inner.bracket and "\n" in lead and not lead.rpartition("\n")[2].strip():
            return True
    return False


def _runs_into_its_like(item: Item) -> bool:
    """Whether its values are followed by a list of just as many."""
    values = list(itertools.takewhile(lambda inner: not inner.bracket, item.items))
    rest = item.items[len(values) :]
    return bool(rest) and len(values) == len(rest[0].items) > 1


def _unquoted(text: str) -> str:
    try:
        return str(json.loads(text))
    except ValueError:
        return text[1:-1]


def _refuse_decimal_commas(text: str, items: list[Item]) -> None:
    """`2,5 3,5` could be two numbers or four, and `1,000` one or two."""
    tight, other = None, False
    for left, right in itertools.pairwise(items):
        if left.bracket or right.bracket or right.name or left.may_be_name:
            continue
        gap = text[int(left.at) + len(left.word) : int(right.at)]
        if gap == "," and left.word[-1:].isdigit() and right.word[:1].isdigit():
            tight = tight or (left, right)
            other = other or bool(re.match(r"0\d", right.word))
        elif "," not in gap and "\n" not in gap:
            other = True
    if tight and other:
        raise _one_or_two(f"{tight[0].word},{tight[1].word}", tight[0].at)


def _one_or_two(typed: str, at: int | str) -> Fault:
    return Fault(
        f"{typed[:40]!r} could be one number or two; write decimals with a point, "
        "thousands with nothing, and a space after a comma",
        at,
    )


def outline(text: str, players: bool = False) -> list[Item]:
    """One node a line, with its children indented below it."""
    top = Item(0, "(")
    stack = [(-1, top)]
    lines = list(_lines(text))
    for count, (indent, at, found) in enumerate(lines, start=1):
        closed = None
        while stack[-1][0] >= indent:
            closed = stack.pop()[0]
        if closed not in (None, indent):
            raise Fault("this line's indentation matches no line above it", at)
        parent = stack[-1][1]
        if parent.bracket != "(" or (parent.items and closed is None):
            raise Fault("this line is indented below one that already has a value", at)
        has_children = count < len(lines) and lines[count][0] > indent
        is_outcome = any(kind_and_name(label)[0] == "chance" for label in parent.labels)
        items = _line_items(text, found, at, has_children, is_outcome, players)
        if count > MAX_NODES or len(stack) > MAX_DEPTH + 1:
            raise Fault(TOO_BIG if count > MAX_NODES else TOO_DEEP, at)
        parent.items += items
        stack.append((indent, items[-1]))
    return top.items


def _lines(text: str) -> Iterator[tuple[int, int, re.Match[str]]]:
    """Each one's indentation, the place of its first word, and its parts."""
    start = count = 0
    for line in text.split("\n"):
        found = _LINE.match(text, start, start + len(line.rstrip().rstrip(",;")))
        start += len(line) + 1
        if found and (found["name"] or found["rest"]):
            indent = 2 * len(found["indent"].expandtabs(4)) + bool(found["bullet"])
            yield indent, found.end("bullet" if found["bullet"] else "indent"), found
            if (count := count + 1) > MAX_NODES:
                return


def _line_items(
    text: str, found: re.Match[str], at: int, has_children: bool, is_outcome: bool, players: bool
) -> list[Item]:
    name, rest = found["name"], found["rest"]
    if _NAMED_LIST.fullmatch(text, at, found.end()):
        return bracketed(text, at, found.end())
    only_odds = has_children and is_outcome and read_odds(rest) is not None
    if name is None and (only_odds or not _STARTS_A_VALUE.match(rest)):
        name, rest = rest, ""
    labels = [] if name is None else [_plain(name)]
    if has_children and rest and not (_STARTS_A_VALUE.match(rest) or _NAMED_LIST.fullmatch(rest)):
        more = [_plain(part.strip()) for part in re.split("[:=]", rest) if part.strip()]
        return [Item(at, "(").label(labels + more)]
    items = bracketed(text, *found.span("rest")) if rest else []
    if re.fullmatch(r"[^\s,]*\d,\d+", rest) and not players:
        raise _one_or_two(rest, found.start("rest"))
    for item in items:
        item.may_be_name = False
    if players and len(items) > 1 and not any(item.bracket for item in items):
        return [Item(at, "(", items=items).label(labels)]
    if name is None:
        return items
    if len(items) == 1:
        # In `B: C(1 2)`, C is B's child. In `B: MIN(1 2)` and `0.5: C(1 2)` there is one node.
        only, own = items[0], labels[0]
        qualifies = only_qualifies(own, is_outcome)
        is_kind = only.bracket and kind_and_name(only.name, players)[0]
        if not only.name or qualifies or (is_kind and not kind_and_name(own, players)[0]):
            return [only.label(labels + only.labels)]
    return [Item(at, "(", items=items).label(labels)]


def _plain(name: str) -> str:
    return _unquoted(name) if re.fullmatch(_QUOTED, name) else name
