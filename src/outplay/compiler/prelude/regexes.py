"""`re`, for a pattern that is a constant or one of a few."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from outplay.compiler.prelude import automata
from outplay.compiler.prelude.library import is_listed
from outplay.compiler.prelude.primitives import (
    assume,
    is_known,
    item,
    map_fixed,
    poll,
    put,
    truncate,
    unsupported,
)
from outplay.compiler.prelude.registry import PURE, models, pure, replaces

_MASK = 0x3FFFFFFF
_END = _MASK
_NO_BOUNDARY_IN_NOTHING = bool(re.match(r"\B", ""))  # from Python 3.14

PURE.add(re.escape)


def _is_anchored(anchor: int, classes: list[int], at: int, end: int) -> bool:
    before = item(classes, at - 1) if at > 0 else 0
    after = item(classes, at) if at < end else 0
    if anchor >= automata.BOUNDARY:
        is_boundary = (before ^ after) & automata.WORD != 0
        return is_boundary == (anchor == automata.BOUNDARY) and (end > 0 or _NO_BOUNDARY_IN_NOTHING)
    if anchor in (automata.START, automata.LINE_START):
        return at == 0 or (anchor == automata.LINE_START and before & automata.NEWLINE != 0)
    is_line_end = anchor == automata.LINE_END or (anchor != automata.END and at + 1 == end)
    return at == end or (is_line_end and after & automata.NEWLINE != 0)


def _run(scan: _Scan, start: int, is_whole: bool, must_advance: bool) -> bool:
    """Whether there is a match at `start`. If so, the first registers bound the groups."""
    classes, end, marks, stack = scan.classes, len(scan.classes), scan.marks, scan.stack
    for register in range(len(marks)):
        put(marks, register, -1)
    truncate(stack, 0)
    counter, at = 1, start
    while True:
        operation, first, second = item(scan.code, counter)
        counter, holds = (counter + 1) & _MASK, True
        if operation == automata.LETTER:
            holds, at = at < end and item(classes, at) & first != 0, (at + 1) & _MASK
        elif operation == automata.SPLIT:
            stack.append((second, at))
            counter = first & _MASK
        elif operation == automata.JUMP:
            counter = first & _MASK
        elif operation in (automata.SAVE, automata.MARK):
            stack.append((~(first & _MASK), item(marks, first)))
            put(marks, first, at if operation == automata.SAVE else len(stack))
        elif operation == automata.ANCHOR:
            holds = _is_anchored(first, classes, at, end)
        elif operation == automata.ACCEPT:
            if not ((is_whole and at != end) or (must_advance and at == start)):
                put(marks, 0, start)
                put(marks, 1, at)
                return True
            holds = False
        elif operation == automata.FAIL:
            holds = False
        else:
            at = _rare_step(scan, operation, first & _MASK, at)
            holds, at = at >= 0, at & _MASK
        while not holds:
            poll()
            if not stack:
                return False
            target, value = item(stack, len(stack) - 1)
            truncate(stack, len(stack) - 1)
            if target < 0:
                put(marks, ~target, value)
            else:
                counter, at, holds = target & _MASK, value & _MASK, True


def _rare_step(scan: _Scan, operation: int, operand: int, at: int) -> int:
    """The new place in the text, or a negative number for a failure."""
    if operation == automata.BACK:
        return at - operand
    low: int = item(scan.marks, operand)
    if operation == automata.RETURN:
        return low
    if operation == automata.CUT:  # the choices since the mark now fail, but saves are still undone
        for place in range(low, len(scan.stack)):
            if item(scan.stack, place)[0] > 0:
                put(scan.stack, place, (0, 0))
        return at
    length: int = item(scan.marks, operand + 1) - low
    if low < 0 or length < 0 or at + length > len(scan.classes):
        return -1
    for offset in range(length):
        if item(scan.text, low + offset) != item(scan.text, at + offset):
            return -1
    return at + length


@dataclass(frozen=True, eq=False)
class _Scan:
    code: Any
    text: str
    classes: list[int]
    marks: list[int]
    stack: list[tuple[int, int]]
    """Choices still open, as an instruction and a place; and `~register` with its old value."""


@models(re.Pattern)
@dataclass(frozen=True, eq=False)
class Pattern:
    _source: str
    _flags: int
    is_scalar: ClassVar[bool] = True

    @classmethod
    def from_python(cls, compiled: re.Pattern[str]) -> Pattern:
        return cls(compiled.pattern, compiled.flags)

    def to_python(self) -> re.Pattern[str]:
        return re.compile(self._source, self._flags)

    def _matches(self, text: Any, pos: int, endpos: int, moves_on: bool, is_whole: bool) -> Any:
        if not isinstance(text, str) or not isinstance(self._source, str):
            assume(not isinstance(text, bytes | bytearray), "a regular expression on bytes")
            raise TypeError
        source, flags, text = self._source, self._flags, str.__str__(text)
        code, registers = automata.program_of(source, flags)
        assume(len(code) > 0, "this form of regular expression")
        assume(0 <= pos <= endpos, "a regular expression between such bounds")
        end = min(endpos, len(text))
        classes = [automata.classes_of(source, flags, item(text, n)) for n in range(end)]
        scan = _Scan(code, text, classes, [0] * registers, [])
        start, must_advance = min(pos, end) & _MASK, False
        while start <= end:
            if _run(scan, start, is_whole, must_advance):
                yield Match(self, text, scan.marks.copy())
                start, must_advance = item(scan.marks, 1) & _MASK, item(scan.marks, 1) == start
            else:
                start, must_advance = (start + 1) & _MASK, False
            if not moves_on:
                return

    def pattern(self) -> str:
        return self._source

    def groups(self) -> int:
        return automata.group_count(self._source, self._flags)

    def match(self, string: str, pos: int = 0, endpos: int = _END) -> Any:
        return next(self._matches(string, pos, endpos, False, False), None)

    def fullmatch(self, string: str, pos: int = 0, endpos: int = _END) -> Any:
        return next(self._matches(string, pos, endpos, False, True), None)

    def search(self, string: str, pos: int = 0, endpos: int = _END) -> Any:
        return next(self._matches(string, pos, endpos, True, False), None)

    def finditer(self, string: str, pos: int = 0, endpos: int = _END) -> Any:
        return self._matches(string, pos, endpos, True, False)

    def findall(self, string: str, pos: int = 0, endpos: int = _END) -> Any:
        count = automata.group_count(self._source, self._flags)
        found = self.finditer(string, pos, endpos)
        return [one.groups("") if count > 1 else one._text_of(count, "") for one in found]

    def _first(self, string: str, count: int) -> Iterator[Any]:
        for number, found in enumerate(self.finditer(string)):
            if count != 0 and number >= count:
                return
            yield found

    def split(self, string: str, maxsplit: int = 0) -> Any:
        pieces, done = [], 0
        for found in self._first(string, maxsplit):
            pieces.append(string[done : found.start()])
            pieces.extend(found.groups())
            done = found.end()
        pieces.append(string[done:])
        return pieces

    def subn(self, repl: Any, string: str, count: int = 0) -> tuple[str, int]:
        if not callable(repl) and is_listed(repl):
            automata.template_of(self._source, self._flags, repl)  # it may raise
        elif not callable(repl):
            assume("\\" not in repl, "a computed replacement with escapes")
        pieces, done = [], 0
        for found in self._first(string, count):
            pieces.append(string[done : found.start()])
            pieces.append(repl(found) or "" if callable(repl) else found.expand(repl))
            done = found.end()
        return "".join(pieces) + string[done:], len(pieces) >> 1

    def sub(self, repl: Any, string: str, count: int = 0) -> str:
        return self.subn(repl, string, count)[0]


@pure
def _numbers_up_to(count: int) -> tuple[int, ...]:
    return tuple(range(1, count + 1))


@models(re.Match)
@dataclass(frozen=True, eq=False)
class Match:
    _pattern: Any
    _text: str
    _marks: list[int]

    def to_python(self) -> Any:
        unsupported("keeping a match of a regular expression", "keep its span() or group()")

    def _text_of(self, group: Any, default: Any) -> Any:
        start, end = self.span(group)
        return self._text[start:end] if group == 0 or start >= 0 else default

    def string(self) -> str:
        return self._text

    def span(self, group: Any = 0) -> tuple[int, int]:
        pattern = self._pattern
        if isinstance(group, str):
            group = automata.group_names(pattern._source, pattern._flags).get(group, -1)
        if not 0 <= group <= pattern.groups:
            raise IndexError
        return item(self._marks, 2 * group), item(self._marks, 2 * group + 1)

    def start(self, group: Any = 0) -> int:
        return self.span(group)[0]

    def end(self, group: Any = 0) -> int:
        return self.span(group)[1]

    def __getitem__(self, group: Any) -> Any:
        return self._text_of(group, None)

    def group(self, *groups: Any) -> Any:
        if len(groups) > 1:
            return map_fixed(lambda group: self[group], groups)
        return self[groups[0] if groups else 0]

    def groups(self, default: Any = None) -> Any:
        count = self._pattern.groups
        if is_known(count) and count <= 8:
            return map_fixed(lambda group: self._text_of(group, default), _numbers_up_to(count))
        return tuple([self._text_of(group + 1, default) for group in range(count)])

    def groupdict(self, default: Any = None) -> Any:
        names = automata.group_names(self._pattern._source, self._pattern._flags)
        return {name: self._text_of(group, default) for name, group in names.items()}

    def expand(self, template: str) -> str:
        if not is_listed(template):
            assume("\\" not in template, "a computed replacement with escapes")
            return template
        pieces = automata.template_of(self._pattern._source, self._pattern._flags, template)
        return "".join(text + (self._text_of(n, "") if n >= 0 else "") for text, n in pieces)


@replaces(re.compile)
def _compile(pattern: Any, flags: Any = 0) -> Any:
    if isinstance(pattern, re.Pattern):
        if flags:
            raise ValueError
        return pattern
    if not is_listed(pattern):
        unsupported("a regular expression built at run time", "choose among constant patterns")
    return Pattern(pattern, automata.all_flags(pattern, operator.index(flags)))


def _register(name: str) -> None:
    @replaces(getattr(re, name))
    def call(pattern: Any, string: str, flags: Any = 0) -> Any:
        return getattr(_compile(pattern, flags), name)(string)


for _name in ("match", "fullmatch", "search", "finditer", "findall"):
    _register(_name)


@replaces(re.split)
def _split(pattern: Any, string: str, maxsplit: int = 0, flags: Any = 0) -> Any:
    return _compile(pattern, flags).split(string, maxsplit)


@replaces(re.subn)
def _subn(pattern: Any, repl: Any, string: str, count: int = 0, flags: Any = 0) -> Any:
    return _compile(pattern, flags).subn(repl, string, count)


@replaces(re.sub)
def _sub(pattern: Any, repl: Any, string: str, count: int = 0, flags: Any = 0) -> Any:
    return _subn(pattern, repl, string, count, flags)[0]
