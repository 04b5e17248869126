"""Giving `Item`s their meaning: leaves, kinds, odds and JSON's fields."""

import math
import numbers
import re
from dataclasses import dataclass, replace

from outplay.errors import suggestion
from outplay.explaining.labels import Head, kind_named, only_qualifies
from outplay.explaining.limits import MAX_DEPTH, MAX_NAME, MAX_NODES
from outplay.explaining.numbers import DECIMAL, exact, read_number, read_odds
from outplay.explaining.syntax import TOO_BIG, TOO_DEEP, Fault, Item
from outplay.explaining.wording import number_text, printable

_TOO_LARGE = 10**MAX_NAME
_NO_VALUE = {"nan", "none", "null", "true", "false", "nil", "na", "n/a"}
_NAME_KEYS = ("name", "label", "id")
_CONTENT_KEYS = ("tree", "children", "value", "payoffs")
_KIND_KEYS = ("type", "kind", "player")
_ODDS_KEYS = ("p", "prob", "probability", "odds")
_KEYS = (*_NAME_KEYS, *_CONTENT_KEYS, *_KIND_KEYS, *_ODDS_KEYS, "predicates")
_OPTIONS = ("root", "branching", "players", "algorithm")
_DICE = "CHANCE(0.9: 10, 0.1: 0)"


@dataclass(frozen=True, slots=True)
class Branch:
    name: str
    value: float | tuple[float, ...] | None = None
    """A leaf's value for MAX, or each player's payoff."""
    children: tuple["Branch", ...] = ()
    kind: str = ""
    """If one was typed: `max`, `min`, `chance`, or a player, as in `P2`."""
    odds: float | None = None
    """Below a chance node."""
    predicates: tuple[str, ...] = ()


class Reader:
    """With `vectors`, a list of numbers is one leaf. They all have the length `players`."""

    def __init__(self, vectors: bool = False, players: int | None = None) -> None:
        self._vectors, self._players, self._count = vectors, players, 0
        self._seats: dict[int, int | str] = {}

    def root(self, item: Item) -> Branch:
        root = self._branch(item, 0, False)
        for seat, at in self._seats.items():
            if seat >= (self._players or 0):
                last = (self._players or 0) - 1
                raise Fault(f"there is no P{seat}: the players are P0 to P{last}", at)
        if root.kind == "P1" and 0 not in self._seats:
            raise Fault("players count from 0, but this tree starts at P1 and has no P0", item.at)
        return root

    def _branch(self, item: Item, depth: int, is_outcome: bool) -> Branch:
        self._count += 1
        if self._count > MAX_NODES or depth > MAX_DEPTH:
            raise Fault(TOO_DEEP if depth > MAX_DEPTH else TOO_BIG, item.at)
        if not (item.bracket or item.name or self._vectors):
            return Branch("", leaf_value(item))
        head, at = Head(), item.at
        try:
            item, items = self._read_head(item, head, is_outcome)
        except ValueError as error:
            raise Fault(str(error), at) from None
        if max(map(len, (head.name, *head.predicates))) > MAX_NAME:
            raise Fault(f"a name is longer than the limit of {MAX_NAME} characters", item.at)
        name, predicates = _tidy(head.name), tuple(map(_tidy, head.predicates))
        if item.bracket and not items:
            called = name or head.kind.upper()
            hint = f"a value, as in '{name}: 5'" if name else "write a value instead"
            subject = repr(called) if called else "this node"
            raise Fault(f"{subject} is empty; give it children, or {hint}", item.at)
        if self._is_leaf(item):
            value = self._payoffs(item, items, head) if self._vectors else leaf_value(item)
            return Branch(name, value, odds=head.odds, predicates=predicates)
        self._check_kind(head.kind, at)
        rolls = head.kind == "chance"
        children = tuple([self._branch(child, depth + 1, rolls) for child in items])
        if rolls:
            children = _with_odds(children, items, at)
        else:
            _refuse_stray_odds(children, at)
        return Branch(name, None, children, head.kind, head.odds, predicates)

    def _is_leaf(self, item: Item) -> bool:
        return not item.bracket or (self._vectors and not any(i.bracket for i in item.items))

    def _read_head(self, item: Item, head: Head, is_outcome: bool) -> tuple[Item, list[Item]]:
        """Fills `head`. Returns the item that holds the node's content, and its members."""
        item, labels, field_name = self._unwrapped(item, head, is_outcome)
        items, how = item.items, {"is_inner": not self._is_leaf(item), "players": self._vectors}
        for label in labels:
            head.take(label, is_outcome=is_outcome, **how)
        if field_name:
            # Dice faces make good names, but a name such as 0.9 must be meant as odds.
            head.name = ""
            head.take(field_name, is_outcome=is_outcome and not field_name.isdecimal(), **how)
        has_head = len(items) > 1 and not head.kind and _names_its_list(items[0])
        if has_head and (not head.name or kind_named(items[0].word, self._vectors)):
            head.take(items[0].word, is_outcome=False, **how)
            return item, items[1:]
        return item, items

    def _unwrapped(self, item: Item, head: Head, is_outcome: bool) -> tuple[Item, list[str], str]:
        """The content inside JSON's objects, the labels on the way, and any field's name."""
        labels, field_name = item.labels, ""
        while item.bracket == "{":
            fields = {field.name.casefold(): field for field in item.items}
            if content := [fields[key] for key in _CONTENT_KEYS if key in fields]:
                field_name = self._read_fields(item, fields, head, is_outcome) or field_name
                item = next((field for field in content if field.items), content[-1])
                labels += item.more_labels
            elif is_outcome and (key := next((k for k in _ODDS_KEYS if k in fields), None)):
                raise Fault(f'an outcome with "{key}" also needs "value" or "children"', item.at)
            elif len(item.items) == 1 and item.items[0].name and not (field_name or head.kind):
                if not all(only_qualifies(label, is_outcome) for label in labels):
                    break
                item = item.items[0]
                labels += item.labels
            else:
                break
        return item, labels, field_name

    def _read_fields(
        self, item: Item, fields: dict[str, Item], head: Head, is_outcome: bool
    ) -> str:
        """Returns the name, if a field gives one."""
        if len(fields) < len(item.items) and "" not in fields:
            raise Fault("this object has the same key twice", item.at)
        for key, field in fields.items():
            if key in _OPTIONS:
                raise Fault(f"{key!r} is an option of the search (--{key}), not a key", field.at)
            if key not in _KEYS and "tree" not in fields:  # beside a whole tree, others are notes
                known = f"{suggestion(key, _KEYS)} A node's keys are {', '.join(_KEYS[:3])}"
                more = ", ".join(_KEYS[4:])
                raise Fault(f"there is no key {field.name[:40]!r}{known}, {more}", field.at)
            if field.bracket and key in (*_KIND_KEYS, *_ODDS_KEYS):
                raise Fault(f"{key!r} takes one word or number", field.at)
            if _is_null(field):
                continue
            if key in _KIND_KEYS:
                head.set_kind(self._kind_in(key, field))
            elif key in _ODDS_KEYS:
                if not is_outcome:
                    hint = 'give its parent "type": "chance"'
                    raise Fault(f"this has odds, but isn't below a chance node; {hint}", field.at)
                if head.odds is not None or (odds := read_odds(str(field.word))) is None:
                    raise Fault(
                        "expected one number as the odds, such as 0.25, 1/4 or 25%", field.at
                    )
                head.odds = odds
            elif key == "predicates":
                words = [str(each.word) for each in (field.items if field.bracket else [field])]
                if any(each.bracket for each in field.items) or not all(map(_is_word, words)):
                    raise Fault("predicates are a list of words, such as P or in_check", field.at)
                head.predicates += tuple(words)
        label = next((fields[key] for key in _NAME_KEYS if key in fields), None)
        return str(label.word) if label and not label.bracket else ""

    def _kind_in(self, key: str, field: Item) -> str:
        word = str(field.word).strip()
        if word.casefold() in ("leaf", "terminal"):
            return ""
        seat = f"P{word}" if key == "player" and word.isdecimal() else word
        if kind := kind_named(seat, self._vectors):
            return kind
        kinds = "chance, or a player's number" if self._vectors else "max, min or chance"
        raise Fault(f"{key!r} must be {kinds}, not {word[:40]!r}", field.at)

    def _check_kind(self, kind: str, at: int | str) -> None:
        if kind.startswith("P"):
            self._seats.setdefault(int(kind[1:]), at)
        elif self._vectors and kind in ("max", "min"):
            hint = "name the player who moves, as in P0(...)"
            raise Fault(f"with a payoff for each player, there is no {kind.upper()}; {hint}", at)

    def _payoffs(self, item: Item, items: list[Item], head: Head) -> tuple[float, ...]:
        wanted = self._players = self._players or len(items)
        if len(items) != wanted or wanted < 2 or any(each.name for each in items):
            example = ", ".join(map(str, range(1, min(wanted if wanted > 1 else 3, 9) + 1)))
            count = f"{wanted} payoffs" if wanted > 1 else "a payoff for each player"
            raise Fault(f"a leaf needs {count}, as plain numbers such as ({example})", item.at)
        return tuple(map(leaf_value, items))


def _tidy(name: str) -> str:
    return " ".join(printable(name).split())


def _is_word(text: str) -> bool:
    return re.fullmatch(r"\w+", text) is not None


def _is_null(field: Item) -> bool:
    return not field.bracket and str(field.word).casefold() in ("none", "null")


def _names_its_list(item: Item) -> bool:
    if not item.may_be_name or item.name or not item.word[:1].isalpha():
        return False
    return read_number(item.word) is None and item.word.casefold() not in _NO_VALUE


def _with_odds(
    outcomes: tuple[Branch, ...], items: list[Item], at: int | str
) -> tuple[Branch, ...]:
    if all(outcome.odds is None for outcome in outcomes):
        firsts = [o.children[0].value if len(o.children) == 2 else None for o in outcomes]
        if _look_like_odds(firsts) or _look_like_odds([o.value for o in outcomes[::2]]):
            raise Fault(f"put a colon after the odds of each outcome, as in {_DICE}", at)
        return tuple(replace(outcome, odds=1 / len(outcomes)) for outcome in outcomes)
    odds = []
    for outcome, item in zip(outcomes, items, strict=True):
        if outcome.odds is None:
            raise Fault("this outcome has no odds; give them to every outcome, or to none", item.at)
        if outcome.odds < 0:
            raise Fault("odds can't be negative", item.at)
        odds.append(exact(outcome.odds))
    if not math.isclose(total := float(sum(odds)), 1, abs_tol=1e-9):
        hint = "; a fraction such as 1/3 is exact" if abs(total - 1) < 0.05 else ""
        raise Fault(f"these odds add up to {number_text(total)}, not 1{hint}", at)
    return outcomes


def _refuse_stray_odds(children: tuple[Branch, ...], at: int | str) -> None:
    if children[0].name and _look_like_odds([read_odds(child.name) for child in children]):
        raise Fault(f"these children have odds, so make this a chance node, as in {_DICE}", at)


def _look_like_odds(values: list[float | tuple[float, ...] | None]) -> bool:
    odds = [value for value in values if isinstance(value, float) and 0 < value < 1]
    return len(odds) == len(values) and math.isclose(sum(odds), 1)


def leaf_value(item: Item) -> float:
    word = item.word
    if type(word) is int:
        if abs(word) >= _TOO_LARGE:
            raise Fault("this number is too large; write inf for infinity", item.at)
        return word
    if isinstance(word, str | numbers.Number) and (number := read_number(str(word))) is not None:
        return number
    shown = str(word)
    if "nan" in re.findall(r"[a-z]+", shown.casefold()):
        raise Fault("NaN can't be compared, so it can't be a leaf's value", item.at)
    if DECIMAL.fullmatch(shown[: 2 * MAX_NAME]):
        raise Fault("this number is too large; write inf for infinity", item.at)
    raise Fault(f"expected a number, not {shown[:40]!r}", item.at)
