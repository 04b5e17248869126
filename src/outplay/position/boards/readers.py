"""The ways in which a part of a state might be a board. Each is only a guess, to be tried."""

import functools
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from outplay.game import AnyGame, player_count, unwrapped
from outplay.position.boards.contents import (
    Path,
    at_path,
    constants_of,
    fields_of,
    has_fluents,
    is_row,
    parts_of,
    plain,
    state_of,
    token,
)
from outplay.position.display import MAX_SIDE, Cell, text_of

Cells: TypeAlias = dict[Cell, str]
Form: TypeAlias = Literal["rows", "blocks", "places", "bits", "triangle", "line", "heaps", "text"]

CARDS = re.compile(r"card|hand|deck|trick|discard|market|stock|on the table|played", re.I)

_SQUARE_NAME = re.compile(r"([a-zA-Z])(\d{1,2})")
_AXES = ("row", "col"), ("row", "column"), ("r", "c"), ("y", "x"), ("rank", "file")
_DEEPEST, _MOST_PARTS, _MOST_LAYERS = 4, 200, 12
_FEWEST_CELLS, _LONGEST_LINE = 9, 32
_OFF_THE_BOARD = 50  # captured pieces are often moved far away


@dataclass(frozen=True)
class Reader:
    form: Form
    paths: tuple[Path, ...]
    read: Callable[[AnyGame], Cells]
    """What the cells hold. Those left out are empty. It raises if the guess doesn't fit."""


def readers(positions: Sequence[AnyGame]) -> Iterator[Reader]:
    """`positions` are a few, from different stages of the game."""
    states, players = list(map(state_of, positions)), player_count(positions[0])
    sizes, is_sheet = _sizes(positions[0]), has_fluents(positions[0])
    layers: dict[tuple[Path, Form], list[Path]] = {}
    for path in _paths(states):
        values = [at_path(state, path) for state in states]
        for form, read in () if is_sheet else _dense(values, sizes, players):
            yield Reader(form, (path,), functools.partial(_read_at, path, read))
        for form, read in _sparse(values, sizes, is_sheet):
            yield Reader(form, (path,), functools.partial(_read_at, path, read))
        if all(type(value) is int and value >= 0 for value in values):
            if max(values).bit_length() > 4:
                layers.setdefault((path[:-1], "bits"), []).append(path)
        elif not is_sheet and all(_gives_places(value, players) for value in values):
            layers.setdefault((path[:-1], "places"), []).append(path)
    for (_, form), paths in layers.items():
        yield from _layered(form, tuple(paths[:_MOST_LAYERS]), states, sizes)
    yield Reader("text", (), lambda game: _rows(text_of(game).splitlines()))


def _read_at(path: Path, read: Callable[[Any], Cells], game: AnyGame) -> Cells:
    return read(at_path(state_of(game), path))


def _paths(states: list[Any]) -> list[Path]:
    """To the parts that aren't cards, from the top down."""
    paths: list[Path] = [()]
    for path in paths:
        values = [at_path(state, path) for state in states]
        is_table = any(is_row(value) and len(value) > _MOST_LAYERS for value in values)
        if len(path) < _DEEPEST and len(paths) < _MOST_PARTS and not is_table:
            found = dict.fromkeys(key for value in values for key in parts_of(value))
            keys = [key for key in found if not isinstance(key, tuple)]
            paths += [(*path, key) for key in keys if not CARDS.search(str(key))]
    return paths[1:]


def _sizes(game: AnyGame) -> list[int]:
    """Numbers in the rules that may be the board's width, the likeliest first."""
    own = unwrapped(game)
    holders = [own, *fields_of(own).values()]
    named = [item for holder in holders for item in fields_of(holder).items()]
    named += constants_of(own).items()
    found = [(name, n) for name, n in named if type(n) is int and 2 < n <= MAX_SIDE]
    return [n for name, n in sorted(found, key=lambda pair: not re.search("(?i)col|^w", pair[0]))]


def _width(cells: int, sizes: list[int]) -> int | None:
    if cells < _FEWEST_CELLS:
        return None
    stated = next((n for n in sizes if cells % n == 0 and cells // n in sizes), None)
    side = math.isqrt(cells)
    return stated or next((n for n in (side, side + 1) if cells == n * side), None)


def _dense(
    values: list[Any], sizes: list[int], players: int
) -> Iterator[tuple[Form, Callable[[Any], Cells]]]:
    first = values[0]
    if isinstance(first, str) and "\n" in first:
        yield "text", lambda text: _rows(text.splitlines())
    if not all((is_row(v) or isinstance(v, str)) and len(v) == len(first) > 1 for v in values):
        return
    rows = [plain(row) for row in first]
    if all(is_row(row) or (isinstance(row, str) and len(row) > 2) for row in rows):
        lengths = list(map(len, rows))
        if any([len(row) for row in value] != lengths for value in values):
            return
        if all(is_row(plain(cell)) and len(cell) > 2 for row in rows for cell in row):
            yield "rows", lambda layers: _rows(map(_stacked, zip(*layers, strict=True)))
        if lengths == list(range(1, len(rows) + 1)):
            yield "triangle", _rows
        elif sum(lengths) >= _FEWEST_CELLS:
            yield "rows", _rows
        if _is_square(len(rows)) and set(lengths) == {len(rows)}:
            yield "blocks", _blocks
        return
    if _is_square(len(rows)):
        for name, inner in fields_of(rows[0]).items():
            if is_row(inner := plain(inner)) and len(_flat(inner)) == len(rows):
                yield "blocks", functools.partial(_blocks, field=name)
    if width := _width(len(rows), sizes):
        yield "rows", lambda flat: {divmod(at, width): token(v) for at, v in enumerate(flat)}
    if len(rows) >= 10 and _is_square(8 * len(rows) + 1):
        yield "triangle", _triangle
    if max(players, 2) < len(rows) <= _LONGEST_LINE:
        yield "line", lambda flat: _rows([flat])
    if all(type(n) is int and 0 <= n <= _LONGEST_LINE for value in values for n in value):
        yield "heaps", lambda heaps: {(h, i): "|" for h, n in enumerate(heaps) for i in range(n)}


def _stacked(rows: Sequence[Any]) -> list[tuple[Any, ...]]:
    return list(zip(*rows, strict=True))


def _is_square(number: int) -> bool:
    return number >= _FEWEST_CELLS and math.isqrt(number) ** 2 == number


def _flat(rows: Any) -> list[Any]:
    return [cell for row in rows for cell in row] if all(map(is_row, rows)) else list(rows)


def _rows(rows: Any) -> Cells:
    return {(r, c): token(v) for r, row in enumerate(rows) for c, v in enumerate(plain(row))}


def _triangle(flat: Any) -> Cells:
    places = ((row, column) for row in range(len(flat)) for column in range(row + 1))
    return dict(zip(places, map(token, flat), strict=False))


def _blocks(blocks: Any, field: str | None = None) -> Cells:
    side, cells = math.isqrt(len(blocks)), {}
    for number, block in enumerate(blocks):
        top, left = divmod(number, side)
        for at, value in enumerate(_flat(plain(fields_of(block)[field] if field else block))):
            cells[side * top + at // side, side * left + at % side] = token(value)
    return cells


def _coordinate(value: Any) -> int | None:
    value = plain(value)
    if isinstance(value, str) and value.isascii():
        if len(value) == 1 and value.isalpha():
            return ord(value.lower()) - ord("a") + 1
        found = re.fullmatch(r"[a-z]?(\d+)", value)
        return int(found[1]) if found else None
    return value if type(value) is int else None


def _place(value: Any) -> Cell | None:
    """Of a pair, of a name such as `c3`, or of an object that says where it is."""
    if isinstance(value, str):
        found = _SQUARE_NAME.fullmatch(value)
        return _place((int(found[2]), found[1])) if found else None
    fields = fields_of(value)
    if pair := next((axes for axes in _AXES if {*axes} <= fields.keys()), None):
        value = [fields[axis] for axis in pair]
    elif held := [v for k, v in fields.items() if re.match("pos|loc|square|cell|at$", k)]:
        return _place(held[0])
    if not isinstance(value, list | tuple) or len(value) != 2:
        return None
    row, column = map(_coordinate, value)
    return None if row is None or column is None else (row, column)


def _gives_places(value: Any, players: int) -> bool:
    """A list with a list for each player holds their pieces' numbers, even if each has two."""
    if type(value) is tuple and _place(value):
        return True
    if is_row(value) and len(value) == players and all(isinstance(own, list) for own in value):
        return False
    is_collection = is_row(value) or isinstance(value, set | frozenset)
    if not (is_collection and all(_place(item) or type(item) is int for item in value)):
        return False
    return len(set(map(str, value))) == len(value)


def _sparse(
    values: list[Any], sizes: list[int], is_sheet: bool
) -> Iterator[tuple[Form, Callable[[Any], Cells]]]:
    if all(isinstance(value, Mapping) for value in values):
        items = [item for value in values for item in value.items()]
        if items and all(_place(key) for key, _ in items):
            yield "places", lambda held: _placed((_place(key), token(held[key])) for key in held)
        elif items and all(_place(at) or at is None for _, at in items):
            yield "places", lambda held: _placed((_place(held[key]), token(key)) for key in held)
        elif items and all(type(key) is int for key, _ in items):
            for width in _widths(max(key for key, _ in items) + 1, sizes):
                yield "places", functools.partial(_numbered, width)
    elif all(is_row(value) or isinstance(value, set | frozenset) for value in values):
        pieces = [plain(piece) for value in values for piece in value]
        if pieces and all(fields_of(piece) and _place(piece) for piece in pieces):
            yield "places", lambda held: _placed((_place(piece), token(piece)) for piece in held)
        elif pieces and all(is_row(piece) and len(piece) == len(pieces[0]) for piece in pieces):
            for axes in () if _is_a_table(values) else _axes_in(pieces, is_sheet):
                form: Form = "blocks" if len(axes) == 4 else "places"
                yield form, functools.partial(_records, axes, is_sheet)


def _is_a_table(values: list[Any]) -> bool:
    """Whether the records are pairs that give each of the same few names a number."""
    keys = [sorted(str(record[0]) for record in value if len(record) == 2) for value in values]
    return len(keys[0]) > 1 and all(own == sorted(set(keys[0])) for own in keys)


def _numbered(width: int, held: Mapping[int, Any]) -> Cells:
    return {divmod(at, width): token(value) for at, value in held.items()}


def _widths(cells: int, sizes: list[int]) -> list[int]:
    """The last cells may never have been seen."""
    return list(filter(None, (_width(n, sizes) for n in range(cells, cells + 3))))[:1]


def _axes_in(records: list[Any], is_sheet: bool) -> Iterator[tuple[int, ...]]:
    """Which neighbouring fields of records such as `(2, 3, "white")` could give the place."""
    fits = [all(_coordinate(r[at]) is not None for r in records) for at in range(len(records[0]))]
    if len(fits) > (1 if is_sheet else 2):
        yield from ((at, at + 1) for at in range(len(fits) - 1) if all(fits[at : at + 2]))
    if len(fits) == 5 and all(fits[:4]):
        yield 0, 1, 2, 3


def _records(axes: tuple[int, ...], is_sheet: bool, records: Any) -> Cells:
    found = []
    for record in records:
        place = [_coordinate(record[at]) or 0 for at in axes]
        if len(place) == 4:  # small boards of three by three, within a large one
            place = [3 * place[0] + place[2] - 4, 3 * place[1] + place[3] - 4]
        rest = [value for at, value in enumerate(record) if at not in axes]
        # Rule sheets give the column first.
        found.append(((place[is_sheet], place[not is_sheet]), token(rest) or "•"))
    if is_sheet and len(dict(found)) < len(found) - 1:
        raise ValueError("these fields don't tell the cells apart")
    return _placed(found)


def _placed(pieces: Any) -> Cells:
    return {at: text for at, text in pieces if at and max(map(abs, at)) < _OFF_THE_BOARD}


def _layered(
    form: Form, paths: tuple[Path, ...], states: list[Any], sizes: list[int]
) -> Iterator[Reader]:
    """Sets of places, or bitboards, that stand side by side: one for each kind of piece."""

    def members(value: Any) -> list[Any]:
        if form == "bits":
            return [bit for bit in range(value.bit_length()) if value >> bit & 1]
        return [value] if type(value) is tuple and _place(value) else list(value)

    def read(width: int, own: tuple[Path, ...], game: AnyGame) -> Cells:
        cells: Cells = {}
        state = state_of(game)
        for path in own:
            name = str(path[-1]) if isinstance(path[-1], str) else " ".join(map(str, path[-2:]))
            for member in members(at_path(state, path)):
                if at := divmod(member, width) if type(member) is int else _place(member):
                    cells[at] = f"{cells[at]}, {name}" if at in cells else name
        return cells

    for own in dict.fromkeys([paths, *((path,) for path in paths)]):
        seen = [m for state in states for path in own for m in members(at_path(state, path))]
        numbers = [member for member in seen if type(member) is int]
        for width in _widths(max(numbers) + 1, sizes) if numbers else [1] * bool(seen):
            yield Reader("bits" if numbers else form, own, functools.partial(read, width, own))
