"""The Python positions behind the bridge's states, and what is already known of each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from outplay.game import AnyGame
from outplay.rules.shared_tables import SharedTables


@dataclass(frozen=True)
class Root:
    """The game at the start of a trail, and what all positions below it share."""

    game: AnyGame
    tables: SharedTables
    checks: list[Callable[[], bool]]
    """To ask after each move. One fails if play has changed what positions share."""


class Position:
    """Deepening visits the top of the tree again and again, so answers are worth keeping."""

    __slots__ = (
        "children",
        "estimate",
        "game",
        "key",
        "playout",
        "ranked",
        "root",
        "shared",
        "turn",
    )

    def __init__(self, game: AnyGame, root: Root) -> None:
        self.game = game
        self.turn: int | None = None
        """Of a position made by `advance`."""
        self.shared = False
        """Whether anything but one state refers to it, so that it mustn't be played on."""
        self.children: dict[int, Position] | None = None
        self.root = root
        self.playout: tuple[AnyGame, list[Any]] | None = None
        """The game as a playout here sees it, and those of its moves that aren't on the trail."""
        self.key: int | None = None
        self.ranked: tuple[int, bytes, bytes] | None = None
        """A selection, with its move codes and priorities as native code reads them."""
        self.estimate: tuple[int, float] | None = None
        """A player, and the estimate for that player."""
