"""The Python positions behind the bridge's states, and what is already known of each."""

from typing import Any

import numpy as np

from outplay.game import AnyGame
from outplay.rules.objects import CODE_LIKE, SCALARS, is_plain_class, per_class
from outplay.rules.snapshot import copy_sharing


class Position:
    """Deepening visits the top of the tree again and again, so answers are worth keeping."""

    __slots__ = ("children", "estimate", "game", "key", "ranked", "shared", "turn")

    def __init__(self, game: AnyGame, turn: int | None = None) -> None:
        self.game = game
        self.turn = turn
        """What the move that led here returned."""
        self.shared = False
        """Whether anything but one state refers to it, so that it mustn't be played on."""
        self.children: dict[int, Position] = {}
        self.key: int | None = None
        self.ranked: tuple[int, bytes, bytes] | None = None
        """A selection, with its move codes and priorities as native code reads them."""
        self.estimate: tuple[int, float] | None = None
        """A player, and the estimate for that player."""


@per_class
def _is_only_a_dict(cls: type) -> bool:
    return (
        is_plain_class(cls)
        and not issubclass(cls, CODE_LIKE)
        and not hasattr(cls, "__deepcopy__")
        and cls.__getattribute__ is object.__getattribute__
        and cls.__setattr__ is object.__setattr__
        and cls.__dictoffset__ != 0
        and not any(vars(base).get("__slots__") for base in cls.__mro__)
    )


def quick_copy(value: Any, copies: dict[int, Any]) -> Any:
    """`copy_sharing`, with short cuts for what most states are made of."""
    identity = id(value)
    if identity in copies:
        return copies[identity]
    kind = type(value)
    if kind is list:
        made = copies[identity] = value[:]
        if not SCALARS.issuperset(map(type, value)):
            made[:] = [item if type(item) in SCALARS else quick_copy(item, copies) for item in made]
    elif kind is np.ndarray and not value.dtype.hasobject and value.base is None:
        made = copies[identity] = value.copy("K")
    elif _is_only_a_dict(kind):
        made = copies[identity] = object.__new__(kind)
        own = made.__dict__ = value.__dict__.copy()
        for name, item in own.items():
            if type(item) not in SCALARS:
                own[name] = quick_copy(item, copies)
    else:
        return copy_sharing(value, copies)
    return made
