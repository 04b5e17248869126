"""Moves that are objects: what each holds, its name, and which move it is in another position."""

import collections
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from outplay.errors import IllegalMoveError
from outplay.game import AnyGame, has_method, unwrapped
from outplay.introspect.copying import copy_game, copy_sharing, lasting_objects
from outplay.introspect.objects import CODE_LIKE, SCALARS, attributes, is_plain_class

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+>")
_DEEPEST, _DEEPEST_NAMED, _LONGEST_NAMED = 6, 3, 12

Places = dict[int, tuple[int, Any]]
"""By `id`, each object in a position, with a number that is the same in any copy of it."""

_handed_out: collections.deque[tuple[Any, int]] = collections.deque(maxlen=1024)
"""The latest moves given to users, with their codes."""


def members(value: Any) -> list[tuple[Any, Any]]:
    """What is directly inside, by attribute, index or key. The members of a set have no key."""
    if type(value) in SCALARS or isinstance(value, CODE_LIKE):
        return []
    if isinstance(value, list | tuple | collections.deque):
        return list(enumerate(value))
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, set | frozenset):
        return [(None, item) for item in value]
    if hasattr(type(value), "__array_interface__"):
        return list(enumerate(value.flat)) if value.ndim and value.dtype.hasobject else []
    return list(attributes(value).items())


def is_instance(value: Any) -> bool:
    """Of a class written in Python, as against a number, a container or an enum."""
    return is_plain_class(type(value)) and not isinstance(value, CODE_LIKE)


def places_in(game: AnyGame) -> Places:
    places: Places = {}
    waiting, unordered = collections.deque([game]), list[Any]()
    while waiting or unordered:
        if not waiting:  # a set's order differs between copies, so its members go last, by value
            waiting += sorted(unordered, key=lambda item: _signature(item, places))
            unordered = []
        value = waiting.popleft()
        if type(value) in SCALARS or isinstance(value, CODE_LIKE) or id(value) in places:
            continue
        if isinstance(value, set | frozenset):
            unordered += value
        else:
            waiting += [item for _, item in members(value)]
            waiting += value if isinstance(value, Mapping) else ()
        if not isinstance(value, tuple | frozenset):  # a copy may share or part equal ones
            places[id(value)] = len(places), value
    return places


def _signature(value: Any, places: Places, depth: int = _DEEPEST) -> str:
    """Equal for moves that have equal fields, and hold the pieces in the same places."""
    if id(value) in places:
        return f"@{places[id(value)][0]}"
    if not (inside := members(value) if depth else []):
        return _ADDRESS.sub(">", repr(value)) if depth else ""
    parts = [
        f"{_signature(key, places, depth - 1)}={_signature(item, places, depth - 1)}"
        for key, item in inside
    ]
    return f"{type(value).__name__}({','.join(sorted(parts))})"


def signatures(game: AnyGame, moves: list[Any]) -> list[str]:
    places = places_in(unwrapped(game))
    return [_signature(move, places) for move in moves]


def ranking(game: AnyGame, moves: list[Any]) -> list[int]:
    """The moves' indices, in an order that is the same for any copy of the position."""
    return sorted(range(len(moves)), key=signatures(game, moves).__getitem__)


def copied(game: AnyGame, values: list[Any], sharing: Mapping[int, Any] | None = None) -> list[Any]:
    """Copies that keep the sentinels of `game`'s rules."""
    copy: list[Any] = copy_sharing(values, lasting_objects(game) | dict(sharing or {}))
    return copy


def names(game: AnyGame, moves: dict[int, Any]) -> dict[int, str]:
    """By code. Namesakes are numbered."""
    found = {}
    for code, move in moves.items():
        name = str(game.move_name(move) if has_method(game, "move_name") else move)
        found[code] = _written(move, unwrapped(game)) if _ADDRESS.search(name) else name
    counts, met = collections.Counter(found.values()), collections.Counter[str]()
    for code in sorted(found):
        if counts[name := found[code]] > 1:
            met[name] += 1
            found[code] = f"{name} #{met[name]}"
    return found


def _written(value: Any, game: AnyGame, around: tuple[Any, ...] = ()) -> str:
    """As in `Move(Piece(white, 3), 4)`. Empty for the board, or whatever else is too large."""
    inside = members(value)
    if value is game or any(value is outer for outer in around) or len(inside) > _LONGEST_NAMED:
        return ""
    if not _ADDRESS.search(text := str(value)):
        return text if "\n" not in text else ""
    if len(around) >= _DEEPEST_NAMED or _leads_back(value, around):
        return ""
    parts = filter(None, (_written(item, game, (*around, value)) for _, item in inside))
    listed = ", ".join(sorted(parts) if isinstance(value, set | frozenset) else parts)
    if isinstance(value, list | tuple | set | frozenset | dict):
        return f"({listed})"
    return f"{type(value).__name__}({listed})" if listed else type(value).__name__


def _leads_back(value: Any, around: tuple[Any, ...]) -> bool:
    """Whether it holds the piece that it was reached from, as a piece's board does."""
    return bool(around) and id(around[-1]) in places_in(value)


def _counterparts(source: AnyGame, target: AnyGame) -> dict[int, Any]:
    """For two copies of a position: by the `id` of each object in one, that object in the other."""
    pairs = zip(places_in(source), places_in(target).values(), strict=False)
    return {key: twin for key, (_, twin) in pairs}


def own_line(proxy: Any, codes: list[int]) -> list[Any]:
    """The moves as objects that hold the original's pieces, so that they can be played on it."""
    line = [proxy._theirs(code) for code in codes[:1]]
    if len(codes) > 1:
        game = copy_game(proxy)
        originals, _alive = _counterparts(game, proxy), places_in(game)
        for previous, code in itertools.pairwise(codes):
            game.play(previous)
            line += copied(proxy, [game._theirs(code)], originals)
    _handed_out.extend(zip(line, codes, strict=True))
    return line


def coded_line(proxy: Any, line: Iterable[Any]) -> Iterator[int]:
    """The reverse of `own_line`."""
    game = copy_game(proxy)
    twins = _counterparts(proxy, game)
    for move in line:
        yield (code := reader(game)(copied(proxy, [move], twins)[0], move))
        game.play(code)


def reader(proxy: Any) -> Callable[..., int]:
    """What gives the code of a move that is legal now, even once the position has changed."""
    places = places_in(unwrapped(proxy))
    offered = {
        code: (type(move), proxy.hash_of(move), _signature(move, places))
        for code, move in proxy._by_code().items()
    }

    def code_of(move: Any, as_given: Any = None) -> int:
        wanted = type(move), proxy.hash_of(move), _signature(move, places)
        given = move if as_given is None else as_given
        exact = [code for code, facts in offered.items() if facts == wanted]
        # A move from another copy of the position holds other pieces.
        ours = [code for known, code in list(_handed_out) if known is given and code in offered]
        alike = [code for code, facts in offered.items() if facts[:2] == wanted[:2]]
        if found := exact or ours or (alike if len(alike) == 1 else []):
            return found[-1]
        raise IllegalMoveError(f"{_written(move, None) or move} is not one of legal_moves()")

    return code_of
