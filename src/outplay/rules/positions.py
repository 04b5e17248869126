"""The Python positions behind the bridge's states, and what is already known of each."""

from typing import Any

from outplay.game import AnyGame


class Position:
    """Deepening visits the top of the tree again and again, so answers are worth keeping."""

    __slots__ = ("children", "estimate", "game", "key", "ranked", "shared", "turn", "unrecorded")

    def __init__(self, game: AnyGame, turn: int | None = None) -> None:
        self.game = game
        self.turn = turn
        """Of a position made by `advance`."""
        self.shared = False
        """Whether anything but one state refers to it, so that it mustn't be played on."""
        self.children: dict[int, Position] | None = None
        self.unrecorded: list[Any] | None = None
        """The moves of a playout that led here, and that aren't on the trail."""
        self.key: int | None = None
        self.ranked: tuple[int, bytes, bytes] | None = None
        """A selection, with its move codes and priorities as native code reads them."""
        self.estimate: tuple[int, float] | None = None
        """A player, and the estimate for that player."""
