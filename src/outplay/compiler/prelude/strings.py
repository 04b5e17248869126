"""Strings built at run time. A string that is one of a few constants uses tables instead."""

import operator
import string
from collections.abc import Iterator
from typing import Any

from outplay.compiler.prelude.primitives import as_text, assume, collect, each_class, item, numbered
from outplay.compiler.prelude.registry import methods_of, replaces
from outplay.compiler.prelude.sequences import Sequence, slice_range


@replaces(chr)
def _chr(code: int) -> Any:
    code = operator.index(code)
    assume(0 <= code < 128, "chr() beyond ASCII")
    return chr(code & 127)


@replaces(ord)
def _ord(letter: str) -> int:
    if len(letter) != 1:
        raise TypeError
    return ord(item(letter, 0))


def _occurs_at(text: str, part: str, start: int) -> bool:
    if start < 0 or start + len(part) > len(text):
        return False
    return all(item(text, start + offset) == letter for offset, letter in numbered(part))


def _require_text(value: Any) -> None:
    if not isinstance(value, str):
        raise TypeError


def _occurrences(text: str, part: str) -> Iterator[int]:
    """Where `part` starts, without overlaps."""
    _require_text(part)
    free = 0
    for start in range(len(text) + 1):
        if start >= free and _occurs_at(text, part, start):
            free = start + len(part)
            yield start


def _mapped(text: str, change: Any) -> Any:
    assume(all(letter.isascii() for letter in text), "changing the case of text beyond ASCII")
    return as_text(collect((item(change(letter), 0) for letter in text), len(text)))


@methods_of(str)
class _Text(Sequence):
    def __contains__(self: Any, part: Any) -> bool:
        return self.find(part) >= 0  # type: ignore[no-any-return]

    def __str__(self: Any) -> Any:
        return self

    def join(self: Any, pieces: Any) -> Any:
        letters: list[str] = []
        is_first = True
        for piece in pieces:
            _require_text(piece)
            if not is_first:
                letters.extend(self)
            letters.extend(piece)
            is_first = False
        return as_text(letters)

    def find(self: Any, part: str, start: Any = None, stop: Any = None) -> int:
        _require_text(part)
        within = slice_range(slice(start, stop), len(self))
        if start is not None and start > len(self):
            return -1
        for position in range(within.start, within.stop - len(part) + 1):
            if _occurs_at(self, part, position):
                return position
        return -1

    def rfind(self: Any, part: str, start: Any = None, stop: Any = None) -> int:
        _require_text(part)
        within = slice_range(slice(start, stop), len(self))
        if start is not None and start > len(self):
            return -1
        positions = range(within.stop - len(part), within.start - 1, -1)
        return next((n for n in positions if _occurs_at(self, part, n)), -1)

    def index(self: Any, part: Any, start: Any = None, stop: Any = None) -> int:
        position: int = self.find(part, start, stop)
        if position < 0:
            raise ValueError
        return position

    def rindex(self: Any, part: str, start: Any = None, stop: Any = None) -> int:
        position: int = self.rfind(part, start, stop)
        if position < 0:
            raise ValueError
        return position

    def count(self: Any, part: Any, start: Any = None, stop: Any = None) -> int:
        if start is not None and start > len(self):
            return 0
        text = self if start is None and stop is None else self[start:stop]
        if isinstance(part, str) and len(part) == 1:
            return Sequence.count(text, item(part, 0))
        return sum(1 for _ in _occurrences(text, part))

    def startswith(self: Any, prefix: Any, start: int = 0, stop: Any = None) -> bool:
        at = max(start + len(self), 0) if start < 0 else start
        text = self if stop is None else self[:stop]
        if isinstance(prefix, tuple):
            return any(_occurs_at(text, "" + one, at) for one in prefix)
        return _occurs_at(text, prefix, at)

    def endswith(self: Any, suffix: Any, start: int = 0, stop: Any = None) -> bool:
        text = self if stop is None else self[:stop]
        room = len(text) - (max(start + len(self), 0) if start < 0 else start)
        return any(
            len(one) <= room and _occurs_at(text, "" + one, len(text) - len(one))
            for one in (suffix if isinstance(suffix, tuple) else (suffix,))
        )

    def removeprefix(self: Any, prefix: str) -> Any:
        return self[len(prefix) :] if self.startswith(prefix) else self

    def removesuffix(self: Any, suffix: str) -> Any:
        return self[: len(self) - len(suffix)] if self.endswith(suffix) else self

    def replace(self: Any, old: str, new: str, count: int = -1) -> Any:
        letters: list[str] = []
        done = 0
        for start in _occurrences(self, old):
            if count == 0:
                break
            letters.extend(self[done:start] + new)
            done, count = start + len(old), count - 1
        letters.extend(self[done:])
        return as_text(letters)

    def split(self: Any, sep: Any = None, maxsplit: int = -1) -> list[str]:
        if sep is None:
            return _words(self, maxsplit)
        if not sep:
            raise ValueError
        return _split(self, sep, maxsplit)

    def rsplit(self: Any, sep: Any = None, maxsplit: int = -1) -> list[str]:
        backwards = self[::-1].split(None if sep is None else sep[::-1], maxsplit)
        return [piece[::-1] for piece in reversed(backwards)]

    def splitlines(self: Any, keepends: bool = False) -> list[str]:
        assume(all(x == "\n" or x.isprintable() for x in self), "splitlines() at other than \\n")
        *lines, last = _split(self, "\n", -1)
        lines = [line + "\n" for line in lines] if keepends else lines
        if last:
            lines.append(last)
        return lines

    def translate(self: Any, table: Any) -> Any:
        letters: list[str] = []
        for letter in self:
            try:
                new = table[ord(letter)]
            except LookupError:
                new = letter
            if new is not None:
                letters.extend(each_class(lambda x: x if isinstance(x, str) else chr(x), new))
        return as_text(letters)

    def rpartition(self: Any, sep: str) -> tuple[str, str, str]:
        if not sep:
            raise ValueError
        at = self.rfind(sep)
        return ("", "", self) if at < 0 else (self[:at], sep, self[at + len(sep) :])

    def partition(self: Any, sep: str) -> tuple[str, str, str]:
        if not sep:
            raise ValueError
        at = self.find(sep)
        return (self, "", "") if at < 0 else (self[:at], sep, self[at + len(sep) :])

    def lstrip(self: Any, chars: Any = None) -> Any:
        start = 0
        while start < len(self) and _is_stripped(item(self, start), chars):
            start += 1
        return self[start:]

    def rstrip(self: Any, chars: Any = None) -> Any:
        stop = len(self)
        while stop > 0 and _is_stripped(item(self, stop - 1), chars):
            stop -= 1
        return self[:stop]

    def strip(self: Any, chars: Any = None) -> Any:
        return self.lstrip(chars).rstrip(chars)

    def ljust(self: Any, width: int, fillchar: str = " ") -> Any:
        return self + chr(ord(fillchar)) * (width - len(self))

    def rjust(self: Any, width: int, fillchar: str = " ") -> Any:
        return chr(ord(fillchar)) * (width - len(self)) + self

    def center(self: Any, width: int, fillchar: str = " ") -> Any:
        gap = max(width - len(self), 0)
        return self.rjust(len(self) + (gap >> 1) + (gap & width & 1), fillchar).ljust(
            width, fillchar
        )

    def zfill(self: Any, width: int) -> Any:
        sign = 1 if self[:1] in ("+", "-") else 0
        return self[:sign] + "0" * (width - len(self)) + self[sign:]

    def upper(self: Any) -> Any:
        return _mapped(self, str.upper)

    def lower(self: Any) -> Any:
        return _mapped(self, str.lower)

    casefold = lower

    def capitalize(self: Any) -> Any:
        return self[:1].upper() + self[1:].lower()

    def title(self: Any) -> Any:
        return "".join(
            self[n].lower() if n and self[n - 1].isalpha() else self[n].upper()
            for n in range(len(self))
        )

    def isalnum(self: Any) -> bool:
        return len(self) > 0 and all(letter.isalnum() for letter in self)

    def isascii(self: Any) -> bool:
        return all(letter.isascii() for letter in self)

    def isprintable(self: Any) -> bool:
        return all(letter.isprintable() for letter in self)

    def istitle(self: Any) -> bool:
        return any(letter.isalpha() for letter in self) and bool(self.title() == self)

    def isdecimal(self: Any) -> bool:
        return len(self) > 0 and all(letter.isdecimal() for letter in self)

    def isnumeric(self: Any) -> bool:
        return len(self) > 0 and all(letter.isnumeric() for letter in self)

    def swapcase(self: Any) -> Any:
        return _mapped(self, str.swapcase)

    def isdigit(self: Any) -> bool:
        return len(self) > 0 and all(letter.isdigit() for letter in self)

    def isalpha(self: Any) -> bool:
        return len(self) > 0 and all(letter.isalpha() for letter in self)

    def isspace(self: Any) -> bool:
        return len(self) > 0 and all(letter.isspace() for letter in self)

    def isupper(self: Any) -> bool:
        return any(x.isupper() for x in self) and not any(x.islower() for x in self)

    def islower(self: Any) -> bool:
        return any(x.islower() for x in self) and not any(x.isupper() for x in self)


def _is_stripped(letter: str, chars: Any) -> bool:
    return letter.isspace() if chars is None else letter in chars


def _split(text: str, separator: str, limit: int) -> list[str]:
    pieces: list[str] = []
    done = 0
    for start in _occurrences(text, separator):
        if len(pieces) == limit:
            break
        pieces.append(text[done:start])
        done = start + len(separator)
    pieces.append(text[done:])
    return pieces


def _words(text: str, limit: int) -> list[str]:
    words: list[str] = []
    start = 0
    for at, letter in numbered(text):
        if not letter.isspace():
            if len(words) == limit:
                break
            continue
        if at > start:
            words.append(text[start:at])
        start = at + 1
    if start < len(text):
        words.append(text[start:])
    return words


@replaces(string.capwords)
def _capwords(s: str, sep: Any = None) -> Any:
    return (sep or " ").join(word.capitalize() for word in s.split(sep))
