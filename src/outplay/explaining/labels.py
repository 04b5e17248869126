"""What the words before a typed node mean: its odds, its kind, its predicates or its name."""

import re
from dataclasses import dataclass

from outplay.explaining.numbers import read_odds

_KINDS = {
    "max": "max",
    "maximizer": "max",
    "maximiser": "max",
    "min": "min",
    "minimizer": "min",
    "minimiser": "min",
    "chance": "chance",
    "dice": "chance",
    "exp": "chance",
    "expect": "chance",
    "expectation": "chance",
}
_PLAYER = re.compile(r"p(?:layer)? ?(\d{1,3})", re.I)
_KIND_AFTER_NAME = re.compile(r"(.*\S)\s*[(\[](\w+)[)\]]")
_KIND_BEFORE_NAME = re.compile(r"(MAX|MIN|CHANCE)\s+(\S.*)")
_PREDICATES = re.compile(r"(?:@\w+)+")


def kind_named(word: str, players: bool = False) -> str:
    """`max`, `min` or `chance`; among `players`, also `P0` and so on. Empty for any other word."""
    if players and (found := _PLAYER.fullmatch(word.strip())):
        return f"P{int(found[1])}"
    return _KINDS.get(word.strip().casefold(), "")


def kind_and_name(label: str, players: bool = False) -> tuple[str, str]:
    """Of a label such as `MIN`, `attack`, `attack (MIN)` or `MIN attack`."""
    if kind := kind_named(label, players):
        return kind, ""
    if (found := _KIND_AFTER_NAME.fullmatch(label)) and (kind := kind_named(found[2], players)):
        return kind, found[1]
    if found := _KIND_BEFORE_NAME.fullmatch(label):
        return kind_named(found[1]), found[2]
    return "", label


def lists_predicates(label: str) -> bool:
    return _PREDICATES.fullmatch(label) is not None


def only_qualifies(label: str, is_outcome: bool) -> bool:
    """Whether it gives odds or predicates, so that the node's name may still follow."""
    return lists_predicates(label) or (is_outcome and read_odds(label) is not None)


@dataclass(slots=True)
class Head:
    """All that is said of a node apart from its value and children."""

    name: str = ""
    kind: str = ""
    odds: float | None = None
    predicates: tuple[str, ...] = ()

    def take(self, label: str, *, is_inner: bool, is_outcome: bool, players: bool) -> None:
        """Raises `ValueError` if the label contradicts an earlier one."""
        if is_outcome and self.odds is None and (odds := read_odds(label)) is not None:
            self.odds = odds
        elif lists_predicates(label):
            self.predicates += tuple(label.split("@")[1:])
        else:
            kind, name = kind_and_name(label, players) if is_inner else ("", label)
            self.set_kind(kind)
            if name and self.name:
                raise ValueError(f"this node has two names, {self.name[:40]!r} and {name[:40]!r}")
            self.name = name or self.name

    def set_kind(self, kind: str) -> None:
        if kind and self.kind and kind != self.kind:
            raise ValueError(f"this node is both {self.kind.upper()} and {kind.upper()}")
        self.kind = kind or self.kind
