"""The questions that a game asks about a sheet's states."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, Protocol


class Prospects(NamedTuple):
    terminal: bool
    legal: tuple[tuple[str, ...], ...]
    """For each role."""


class Reasoner(Protocol):
    """A state is any hashable value. Moves, fluents and goal values are KIF text."""

    initial: Any

    def prospects(self, state: Any) -> Prospects: ...

    def goals(self, state: Any) -> list[list[str]]: ...

    def following(self, state: Any, joint: Sequence[str]) -> Hashable: ...

    def fluents(self, state: Any) -> list[str]: ...
