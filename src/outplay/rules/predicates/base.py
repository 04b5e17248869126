"""The predicates of a game as a native function."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from outplay.rules.predicates.hook import Interned

UNUSED = "unused"
"""The name of an index that no predicate has."""


class Facts(ABC):
    """An index means the same predicate for the life of the `Rules`, on every thread."""

    words: int
    function: int
    """`(context, state, out) -> i64`, like the functions of the table, for any state.

    It writes all `words` 64-bit words. Bit `i & 63` of word `i >> 6` says if predicate `i` holds.
    """
    own: bool
    """Whether they come from the game's `predicates()`."""
    interned: "Interned | None" = None
    """If the hook's values get their indexes on first sight."""

    @abstractmethod
    def name(self, index: int) -> str:
        """For people, as in `grid[3][2] == 1`."""


def words_for(bits: int) -> int:
    return max(bits + 63 >> 6, 1)
