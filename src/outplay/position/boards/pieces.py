"""Which of the things in the cells are pieces, whose they are, and how each is marked."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from outplay.position.boards.contents import is_blank, is_count
from outplay.position.boards.watching import Watch
from outplay.position.display import Piece

COLOURS = ("white", "black", "red", "blue", "green", "yellow", "orange", "purple")

_PURE, _TIED = 0.9, 0.95
_FEWEST_COUNTS = 5
_FREE = re.compile("free|empty|open|avail|vacant|blank", re.I)
_CHESSMEN = {"k": "♚", "q": "♛", "r": "♜", "b": "♝", "n": "♞", "p": "♟"}
_CHESS_NAMES = {"king": "k", "queen": "q", "rook": "r", "bishop": "b", "knight": "n", "pawn": "p"}


def _traits(text: str) -> list[str]:
    """What pieces of one side may have in common."""
    if ", " in text:
        return [f"{place}:{part}" for place, part in enumerate(text.split(", "))]
    if re.fullmatch(r"-?\d+", text):
        return ["negative" if text[0] == "-" else "positive"]
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", text)
    if len(words) == 1 and len(text) == 2:
        words = list(text)
    case = ["upper" if text.isupper() else "lower"]
    return [f"{place}:{word}" for place, word in enumerate(words)] if len(words) > 1 else case


@dataclass
class Pieces:
    empty: set[str]
    owners: dict[str, int]
    are_counts: bool
    _owners_by_trait: dict[str, int]
    _usual: dict[int, str]
    """Each side's commonest piece."""
    _shared: frozenset[str] = frozenset()
    """Those that several players put down."""
    _only_neutral: str | None = None
    """If just one kind of piece is nobody's, it needs no label."""

    @classmethod
    def of(cls, watch: Watch, players: int) -> "Pieces":
        empty, arrivals = _empty(watch), defaultdict[str, Counter[int]](Counter)
        for effect in watch.effects:
            for _, new in effect.changes.values():
                arrivals[new][effect.mover] += 1
        owners = {}
        for text, movers in arrivals.items() if players > 1 else ():
            ((mover, count),) = movers.most_common(1)
            if text not in empty and count >= max(2, _PURE * movers.total()):
                owners[text] = mover
        owned = sum(arrivals[text].total() for text in owners)
        is_mostly_owned = 2 * owned > sum(m.total() for t, m in arrivals.items() if t not in empty)
        tokens = [text for text in watch.active if text]
        if len(tokens) >= _FEWEST_COUNTS and all(map(is_count, tokens)) and not is_mostly_owned:
            return cls({"0", ""}, {}, True, {}, {})
        if len(set(owners.values())) < 2:
            owners = {}
        sides = defaultdict(set)
        for text, owner in owners.items():
            for trait in _traits(text):
                sides[trait].add(owner)
        by_trait = {trait: min(own) for trait, own in sides.items() if len(own) == 1}
        common = Counter(text for board in watch.boards[::5] for text in board.values())
        usual = {owners[text]: text for text in sorted(owners, key=lambda text: common[text])}
        neutral = [text or "•" for text in watch.active if text not in {*owners, *empty}]
        only = neutral[0] if len(neutral) == 1 else None
        shared = frozenset(text for text, movers in arrivals.items() if len(movers) > 1)
        return cls(empty, owners, False, by_trait, usual, shared, only)

    def owner(self, text: str) -> int | None:
        """One that was never seen to arrive, such as a rare king, goes by what it looks like."""
        if text in self.owners or text in self.empty or text in self._shared:
            return self.owners.get(text)
        likely = {self._owners_by_trait[t] for t in _traits(text) if t in self._owners_by_trait}
        return likely.pop() if len(likely) == 1 else None

    def piece(self, text: str) -> Piece:
        if self.are_counts:
            return Piece(None, text)
        if (owner := self.owner(text)) is None:
            is_plain = text == self._only_neutral and (len(text) > 1 or not text.isalpha())
            return Piece(None, "" if is_plain else text[:3] if ", " not in text else text[-1])
        if man := self._chessman(text):
            return Piece(owner, man)
        usual = self._usual.get(owner, "")
        if text == usual:
            return Piece(owner, text.upper() if text.upper() in ("X", "O", "Z") else "")
        return Piece(owner, _difference(text, usual))

    def _chessman(self, text: str) -> str:
        def letter(each: str) -> str:
            named = [_CHESS_NAMES[word] for word in _CHESS_NAMES if word in each.lower()]
            return named[0] if named else each[-1].lower() if len(each) <= 2 else ""

        kinds = set(map(letter, self.owners))
        return _CHESSMEN.get(letter(text), "") if len(kinds & _CHESSMEN.keys()) >= 4 else ""

    def side_name(self, seat: int, constants: Mapping[str, object]) -> str | None:
        """Such as `White` or `X`, if the pieces say so, or a constant such as `RED = 0` does."""
        text = self._usual.get(seat, "")
        names = [text, *(name for name, value in constants.items() if str(value) == text)]
        if colour := next((c for c in COLOURS for name in names if c in name.lower()), None):
            return colour.title()
        return text.upper() if text.upper() in ("X", "O", "Z") else None


def _difference(text: str, usual: str) -> str:
    """A short mark for what sets a piece apart from its side's usual one."""
    if re.search("king|crown", text.lower().replace("king=false", "")):
        return "♛"
    own = [part for part in text.split(", ") if part not in usual.split(", ")] or [text]
    name, _, value = own[-1].rpartition("=")
    word = name if value == "True" else value
    return word.lstrip("-")[:2] if len(word) <= 2 else word[0].upper()


def _empty(watch: Watch) -> set[str]:
    """Nearly every move fills an empty cell or leaves one."""
    most, at_start = max(watch.active.values()), Counter(watch.start.values())
    likely = [
        t
        for t, n in watch.active.items()
        if n >= (0.4 if ", " in t and is_blank(t) else _TIED) * most
    ]
    if watch.reader.form == "places" and len(likely) == 2:
        free = [text for text in likely if _FREE.search(text)]
        if free and len(watch.reader.paths) == 1:
            return {free[0]}
    best = max(likely, key=lambda text: (text == "", is_blank(text), at_start[text]))
    return {best, ""}
