"""Regular expressions as programs for a backtracking matcher, made while compiling.

`re` itself parses the pattern and says which letters each of its classes accepts.
"""

import functools
import re
from typing import Any

from outplay.compiler.prelude.registry import pure

_parser: Any = re._parser  # type: ignore[attr-defined]
_compiler: Any = re._compiler  # type: ignore[attr-defined]

FAIL, LETTER, SPLIT, JUMP, SAVE, ANCHOR, SAME, MARK, CUT, RETURN, BACK, ACCEPT = range(12)
START, END, BEFORE_LAST_NEWLINE, LINE_START, LINE_END, BOUNDARY, NO_BOUNDARY = range(7)
NEWLINE, WORD = 1, 2
"""The bits of the two classes that every program has."""

_MOST_CLASSES = 62
_LONGEST = 4000
_ANCHORS = {
    "AT_BEGINNING": (START, LINE_START),
    "AT_END": (BEFORE_LAST_NEWLINE, LINE_END),
    "AT_BEGINNING_STRING": (START, START),
    "AT_END_STRING": (END, END),
    "AT_BOUNDARY": (BOUNDARY, BOUNDARY),
    "AT_NON_BOUNDARY": (NO_BOUNDARY, NO_BOUNDARY),
}


class _Assembler:
    """An instruction is an operation and two operands. The first one fails, the second starts."""

    def __init__(self, pattern: str, flags: int) -> None:
        tree = _parser.parse(pattern, flags)
        self._state = tree.state
        self.classes = [re.compile("\n"), re.compile(r"\w", tree.state.flags & re.ASCII)]
        self.registers = 2 * tree.state.groups
        self.code: list[tuple[int, int, int]] = [(FAIL, 0, 0)]
        self._bits: dict[str, int] = {}
        try:
            self._sequence(tree)
            self._emit(ACCEPT)
        except NotImplementedError:
            self.code = []

    def _emit(self, operation: int, first: int = 0, second: int = 0) -> int:
        if len(self.code) > _LONGEST:
            raise NotImplementedError
        self.code.append((operation, first, second))
        return len(self.code) - 1

    def _sequence(self, tree: Any) -> None:
        for kind, details in tree:
            self._one(kind, details)

    def _one(self, kind: Any, details: Any) -> None:
        match kind.name, details:
            case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN", _:
                self._emit(LETTER, self._bit((kind, details)))
            case "FAILURE", _:
                self._emit(FAIL)
            case "AT", _:
                self._emit(ANCHOR, _ANCHORS[details.name][bool(self._state.flags & re.MULTILINE)])
            case "SUBPATTERN", (group, 0, 0, body):
                self._group(group, body)
            case "BRANCH", (_, options):
                self._branch(options)
            case "MAX_REPEAT" | "MIN_REPEAT", (least, most, body):
                self._repeat(least, most, body, is_greedy=kind.name == "MAX_REPEAT")
            case "GROUPREF", _ if not self._state.flags & re.IGNORECASE:
                self._emit(SAME, 2 * details)
            case "ASSERT" | "ASSERT_NOT", (direction, body):
                self._look(body, is_behind=direction < 0, is_wanted=kind.name == "ASSERT")
            case _:
                raise NotImplementedError

    def _bit(self, node: Any) -> int:
        if repr(node) not in self._bits:
            if len(self.classes) == _MOST_CLASSES:
                raise NotImplementedError
            self._bits[repr(node)] = 1 << len(self.classes)
            self.classes.append(_compiler.compile(_parser.SubPattern(self._state, [node])))
        return self._bits[repr(node)]

    def _group(self, number: int | None, body: Any) -> None:
        if number is not None:
            self._emit(SAVE, 2 * number)
        self._sequence(body)
        if number is not None:
            self._emit(SAVE, 2 * number + 1)

    def _branch(self, options: list[Any]) -> None:
        exits = []
        for option in options[:-1]:
            split = self._emit(SPLIT)
            self._sequence(option)
            exits.append(self._emit(JUMP))
            self.code[split] = SPLIT, split + 1, len(self.code)
        self._sequence(options[-1])
        for place in exits:
            self.code[place] = JUMP, len(self.code), 0

    def _repeat(self, least: int, most: int, body: Any, *, is_greedy: bool) -> None:
        # In these cases `re` has rules of its own: on empty rounds, and on what groups keep.
        if most > 1 and (body.getwidth()[0] == 0 or _has_optional_group(body)):
            raise NotImplementedError
        for _ in range(least):
            self._sequence(body)
        splits = []
        for _ in range(1 if most == _parser.MAXREPEAT else most - least):
            splits.append(self._emit(SPLIT))
            self._sequence(body)
        if most == _parser.MAXREPEAT:
            self._emit(JUMP, splits[0])
        for split in splits:
            more, done = split + 1, len(self.code)
            self.code[split] = (SPLIT, more, done) if is_greedy else (SPLIT, done, more)

    def _look(self, body: Any, *, is_behind: bool, is_wanted: bool) -> None:
        if not is_wanted and _has_group(body):
            raise NotImplementedError
        height, place = self.registers, self.registers + 1
        self.registers += 2
        self._emit(SAVE, place)
        self._emit(MARK, height)
        split = self._emit(SPLIT)
        self._emit(BACK, body.getwidth()[0] if is_behind else 0)
        self._sequence(body)
        self._emit(CUT, height)
        self._emit(RETURN if is_wanted else FAIL, place)
        self.code[split] = SPLIT, split + 1, 0 if is_wanted else len(self.code)


def _parts(details: Any) -> list[Any]:
    """The subpatterns directly inside one node."""
    if isinstance(details, list | tuple):
        return [found for part in details for found in _parts(part)]
    return [details] if isinstance(details, _parser.SubPattern) else []


def _has_group(tree: Any) -> bool:
    return any(
        (kind.name == "SUBPATTERN" and details[0]) or any(map(_has_group, _parts(details)))
        for kind, details in tree
    )


def _has_optional_group(tree: Any) -> bool:
    return any(
        (_has_optional_group if kind.name == "SUBPATTERN" else _has_group)(part)
        for kind, details in tree
        for part in _parts(details)
    )


_assembled = functools.lru_cache(maxsize=1024)(_Assembler)


@pure
def all_flags(pattern: str, flags: int) -> int:
    """Raises what `re.compile` would."""
    return re.compile(pattern, flags).flags


@pure
def program_of(pattern: str, flags: int) -> tuple[list[tuple[int, int, int]], int]:
    """The instructions, of which there are none if it doesn't compile, and how many registers."""
    made = _assembled(pattern, flags)
    return list(made.code), made.registers


@pure
def classes_of(pattern: str, flags: int, letter: str) -> int:
    """A bit for each of the pattern's classes that the letter is in."""
    classes = _assembled(pattern, flags).classes
    return sum(1 << number for number, test in enumerate(classes) if test.match(letter))


@pure
def group_count(pattern: str, flags: int) -> int:
    return re.compile(pattern, flags).groups


@pure
def group_names(pattern: str, flags: int) -> dict[str, int]:
    return dict(re.compile(pattern, flags).groupindex)


@pure
def template_of(pattern: str, flags: int, template: str) -> list[tuple[str, int]]:
    """A replacement's pieces, each a literal and then a group's number or -1."""
    compiled = re.compile(pattern, flags)
    parsed = _parser.parse_template(template, compiled)
    if isinstance(parsed, list):  # from Python 3.12
        return list(zip(parsed[::2], [*parsed[1::2], -1], strict=True))
    groups, literals = dict(parsed[0]), parsed[1]
    return [(literal or "", groups.get(n, -1)) for n, literal in enumerate(literals)] or [("", -1)]
