"""KIF, the bracketed notation of rule sheets, moves and the GGP protocol."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from outplay.errors import RulesError

MAX_CHARACTERS = 2_000_000
MAX_NESTING = 100

Term: TypeAlias = "str | tuple[Term, ...]"
"""A symbol as it was spelt, a variable with its `?`, or a bracketed list."""

_TOKEN = re.compile(r"[()\n]|;[^\n]*|[^\s();]+")
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ufffd\ud800-\udfff]")


class KifError(RulesError):
    def __init__(self, source: str, line: int | None, cause: str) -> None:
        super().__init__(f"{source}{'' if line is None else f', line {line}'}: {cause}")
        self._parts = source, line, cause

    def __reduce__(self) -> tuple[object, ...]:
        return KifError, self._parts


class Form(NamedTuple):
    term: Term
    line: int


def read(text: str, source: str) -> list[Form]:
    """The outermost terms of `text`. `source` names it in errors."""
    if len(text) > MAX_CHARACTERS:
        raise KifError(source, None, f"it has over {MAX_CHARACTERS:,} characters, the limit")
    forms: list[Form] = []
    open_lists: list[tuple[list[Term], int]] = []
    for token, line in _tokens(text, source):
        term: Term = token
        if token == "(":
            if len(open_lists) == MAX_NESTING:
                raise KifError(source, line, f"brackets nest over {MAX_NESTING} deep, the limit")
            open_lists.append(([], line))
            continue
        if token == ")":
            if not open_lists:
                raise KifError(source, line, "this ) closes nothing")
            items, line = open_lists.pop()
            term = tuple(items)
        if open_lists:
            open_lists[-1][0].append(term)
        else:
            forms.append(Form(term, line))
    if open_lists:
        raise KifError(source, open_lists[0][1], "a ( on this line is never closed")
    return forms


def _tokens(text: str, source: str) -> Iterator[tuple[str, int]]:
    line = 1
    for token in _TOKEN.findall(re.sub(r"\r\n?", "\n", text).replace("\ufeff", "")):
        if token == "\n":
            line += 1
        elif token[0] != ";":
            if found := _UNPRINTABLE.search(token):
                raise KifError(source, line, f"the character {found[0]!r} can't be in a symbol")
            yield token, line


def written(term: Term) -> str:
    return term if isinstance(term, str) else f"({' '.join(map(written, term))})"


def folded(term: Term) -> Term:
    """The same for terms that differ only in case, or as `(noop)` does from `noop`."""
    if isinstance(term, str):
        return term.lower()
    return folded(term[0]) if len(term) == 1 else tuple(map(folded, term))


def is_variable(term: Term) -> bool:
    return isinstance(term, str) and term.startswith("?")


def symbols_in(term: Term) -> Iterator[str]:
    """Variables too."""
    if isinstance(term, str):
        yield term
    else:
        for item in term:
            yield from symbols_in(item)


def variables_in(term: Term) -> set[str]:
    return set(filter(is_variable, symbols_in(term)))
