"""The parts of a state that aren't on its board, as labelled lines and hands of cards."""

import enum
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from outplay.position.boards.contents import Path, fields_of, is_row, plain
from outplay.position.boards.readers import CARDS

_SUITS = {"s": "♠", "h": "♥", "d": "♦", "c": "♣"}
_FACE_DOWN = re.compile(r"deck|stock|draw", re.I)
_DEEPEST, _MOST_ENTRIES, _MOST_CARDS, _LONGEST = 3, 40, 40, 160


@dataclass(frozen=True)
class Card:
    text: str
    value: Any = field(repr=False)


@dataclass(frozen=True)
class Entry:
    name: str
    text: str
    cards: tuple[Card, ...] = ()
    seat: int | None = None
    """Whose it is, if the state has one for each player."""


def entries(state: Any, players: int, left_out: Collection[Path] = ()) -> list[Entry]:
    """`state` has named parts, or is a tuple of them, as an observation may be."""
    parts = state if isinstance(state, Mapping) else fields_of(state)
    if not parts and not hasattr(state, "__dict__"):
        parts = dict(enumerate(state)) if is_row(state) else {0: state}
    walk = _Walk(players, left_out)
    found = [e for key in parts for e in walk.entries((key,), parts[key], _label(key), None)]
    return found[:_MOST_ENTRIES]


def _label(key: Any) -> str:
    if isinstance(key, int):
        return ""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", str(key)).strip().lower()


@dataclass(frozen=True)
class _Walk:
    players: int
    left_out: Collection[Path]

    def entries(self, path: Path, value: Any, name: str, seat: int | None) -> Iterator[Entry]:
        lists_moves = re.search("(?:^|legal |possible )moves$", name) and not isinstance(value, int)
        if path in self.left_out or callable(value) or lists_moves:
            return
        value, fields = plain(value), fields_of(value)
        holds_board = any(other[: len(path)] == path for other in self.left_out)
        if self._is_by_seat(value) and seat is None and not _is_card(value[0]):
            for own, part in enumerate(value):
                yield from self.entries((*path, own), part, re.sub("hands$", "hand", name), own)
        elif cards := _cards(name, value):
            is_pile = bool(_FACE_DOWN.search(name)) or len(cards) > _MOST_CARDS
            text = f"{len(cards)} cards" if is_pile else ", ".join(card.text for card in cards)
            yield Entry(name, text, () if is_pile else cards, seat)
        elif fields and len(path) < _DEEPEST and (holds_board or not _shows_itself(value)):
            for key, part in fields.items():
                lead = "" if holds_board or seat is not None else f"{name} "
                yield from self.entries((*path, key), part, f"{lead}{_label(key)}".strip(), seat)
        elif not holds_board and "\n" not in (text := spelt(value)):
            yield Entry(name, text if len(text) <= _LONGEST else text[:_LONGEST] + "…", (), seat)

    def _is_by_seat(self, value: Any) -> bool:
        if not is_row(value) or len(value) != self.players or self.players < 2:
            return False
        return all(
            fields_of(p) or is_row(p) or isinstance(p, set | frozenset | dict) for p in value
        )


def _shows_itself(value: Any) -> bool:
    cls: Any = type(value)
    return cls.__str__ is not object.__str__ and "\n" not in str(value)


def _is_card(value: Any) -> bool:
    return "card" in type(value).__name__.lower()


def _cards(name: str, value: Any) -> tuple[Card, ...]:
    if isinstance(value, set | frozenset):
        items = sorted(value, key=lambda item: (len(text := spelt(item)), text))
    elif is_row(value):
        items = list(value)
    else:
        is_one = _is_card(value) or (name.endswith("card") and value is not None)
        return (Card(spelt(value), value),) if is_one else ()
    is_tally = all(type(item) is int for item in items) and not re.search("hand|card", name)
    if all(map(_is_card, items)) or (CARDS.search(name) and not is_tally):
        return tuple(Card(spelt(item), item) for item in items)
    return ()


def spelt(value: Any, depth: int = _DEEPEST) -> str:
    """In a person's words, as far as they can be guessed."""
    value = plain(value)
    if value is None or isinstance(value, bool):
        return {None: "none", True: "yes", False: "no"}[value]
    if isinstance(value, enum.Enum):
        is_plain = type(value).__str__ in (enum.Enum.__str__, enum.IntEnum.__str__)
        return value.name.replace("_", " ").capitalize() if is_plain else str(value)
    if isinstance(value, float):
        return f"{value:.6g}"
    fields = value if isinstance(value, Mapping) else fields_of(value)
    if not (isinstance(value, Mapping | set | frozenset) or is_row(value) or fields):
        return re.sub(r" at 0x\w+", "", str(value))
    if not isinstance(value, Mapping) and fields and _shows_itself(value):
        return str(value)
    if depth == 0:
        return "…"
    if {"suit", "rank"} <= fields.keys():
        suit = spelt(fields["suit"])
        return spelt(fields["rank"]) + _SUITS.get(suit[:1].lower(), f" {suit}")
    if isinstance(fields.get("name"), str):
        return str(fields["name"])
    if is_row(value) and len(value) == 1 and is_row(value[0]):
        return spelt(value[0], depth)
    if fields:
        items = [f"{spelt(key, 1)} {spelt(part, depth - 1)}" for key, part in fields.items()]
    else:
        items = ["·" if item is None else spelt(item, depth - 1) for item in value]
        items = items if is_row(value) else sorted(items, key=lambda text: (len(text), text))
    listed = ", ".join(items)
    return (listed or "none") if depth == _DEEPEST else f"({listed})"


def as_lines(found: Sequence[Entry], seat_names: Sequence[str]) -> list[str]:
    names = [
        entry.name if entry.seat is None else f"{seat_names[entry.seat]}'s {entry.name}"
        for entry in found
    ]
    return [f"{name}: {e.text}" if name else e.text for name, e in zip(names, found, strict=True)]
