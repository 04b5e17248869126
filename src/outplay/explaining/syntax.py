"""Text to `Item`s: brackets, JSON and outlines, before their words are given a meaning."""

# ruff: noqa: RUF001 (pasted text holds such characters)

import itertools
import json
import re
from dataclasses import dataclass, field
from typing import Any

from outplay.errors import OptionError
from outplay.explaining.limits import MAX_CHARACTERS, MAX_DEPTH, MAX_NODES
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
    items: list["Item"] = field(default_factory=list)
    may_be_name: bool = False
    """Whether, standing first in a list, this word could name the list."""


DASHES = "−–—‒‐‑﹣－"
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
_NAMED_LIST = re.compile(rf"[^\W\d]\w*\s*[(\[](?:\w+\s*[:=(]\s*)*[-+{DASHES}]?[\d.∞].*[)\]]")


def tidied(text: str) -> str:
    """With plain line ends, and with spaces for comments, so that the columns stay the same."""
    if len(text) > MAX_CHARACTERS:
        raise TreeError(f"the text is longer than the limit of {MAX_CHARACTERS:,} characters")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return _COMMENTS.sub(
        lambda found: found[1] or re.sub(r".", " ", found[0]), text.translate(_INVISIBLE)
    )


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
        follows_word = before in ("word", "quoted") and not siblings[-1].name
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
                if follows_word and (before == "quoted" or _is_name(siblings[-1].word)):
                    heads_list = len(stack) > 1 and len(siblings) == 1 and at > after_last
                    name = None if heads_list and not stack[-1].name else siblings.pop()
                if len(stack) > MOST_NESTED:
                    raise Fault(TOO_DEEP, at)
                item = Item(at, token[0])
                stack.append(item)
            else:
                word = _unquoted(token[0]) if kind == "quoted" else token[0]
                item = Item(at, word=word, may_be_name=kind == "quoted" or _is_name(word))
            item.name, name = name.word if name else "", None
            siblings.append(item)
        before, after_last = kind, token.end()
    if name:
        raise Fault(f"{name.word!r} has no value", name.at)
    if len(stack) > 1:
        raise Fault(f"this {stack[-1].bracket!r} is never closed", stack[-1].at)
    _refuse_decimal_commas(text, stack[0].items)
    return stack[0].items


def _is_name(word: str) -> bool:
    return word[0].isalpha() and not _STARTS_A_VALUE.match(word)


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


def outline(text: str) -> list[Item]:
    """One node a line, with its children indented below it."""
    top = Item(0, "(")
    stack = [(-1, top)]
    start = count = 0
    for line in text.split("\n"):
        found = _LINE.match(text, start, start + len(line.rstrip().rstrip(",;")))
        start += len(line) + 1
        if not found or not (found["name"] or found["rest"]):
            continue
        at = found.end("bullet" if found["bullet"] else "indent")
        indent = 2 * len(found["indent"].expandtabs(4)) + bool(found["bullet"])
        closed = None
        while stack[-1][0] >= indent:
            closed = stack.pop()[0]
        if closed not in (None, indent):
            raise Fault("this line's indentation matches no line above it", at)
        parent = stack[-1][1]
        if parent.bracket != "(" or (parent.items and closed is None):
            raise Fault("this line is indented below one that already has a value", at)
        items = _line_items(text, found, at)
        if (count := count + 1) > MAX_NODES or len(stack) > MAX_DEPTH + 1:
            raise Fault(TOO_BIG if count > MAX_NODES else TOO_DEEP, at)
        parent.items += items
        stack.append((indent, items[-1]))
    return top.items


def _line_items(text: str, found: re.Match[str], at: int) -> list[Item]:
    name, rest = found["name"], found["rest"]
    if _NAMED_LIST.fullmatch(text, at, found.end()):
        return bracketed(text, at, found.end())
    if name is None and not _STARTS_A_VALUE.match(rest):
        name, rest = rest, ""
    items = bracketed(text, *found.span("rest")) if rest else []
    if re.fullmatch(r"[^\s,]*\d,\d+", rest):
        raise _one_or_two(rest, found.start("rest"))
    for item in items:
        item.may_be_name = False
    if name is None:
        return items
    node = items[0] if len(items) == 1 and not items[0].name else Item(at, "(", items=items)
    node.name = _unquoted(name) if re.fullmatch(_QUOTED, name) else name
    return [node]
