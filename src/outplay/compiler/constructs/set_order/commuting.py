"""Whether the rounds of a loop commute: whether they leave the same behind in any order.

They do if, for each place that some round writes, one of these holds:

- Each round keeps to the part that its own item selects.
- All uses are of one manner, such as adding to a set or to a total.
- All uses are under a guard, which gives each key a turn of its own.
- It holds a flood fill's marks, which only keep an item from being pushed again.
"""

from __future__ import annotations

import ast
import collections
from collections.abc import Callable, Collection
from dataclasses import dataclass

from outplay.compiler.analysis.types import Box
from outplay.compiler.codegen.emitter import Frame, Variable
from outplay.compiler.codegen.journal import Manner, Operands
from outplay.compiler.constructs.set_order.uses import Assigned, Guard, Location, Use
from outplay.compiler.prelude.registry import ORDER_AWARE

_REPEATABLE = (Manner.LOOK_UP, Manner.ADD, Manner.DISCARD, "min", "max", "|", "&", "and", "or")


def _is_order_aware(frame: Frame) -> bool:
    return isinstance(frame.node, ast.FunctionDef) and (frame.file, frame.node.name) in ORDER_AWARE


@dataclass
class Rounds:
    uses: Collection[Use]
    """Only those of variables and objects that outlast a round."""
    item: Operands
    is_fixed: Callable[[str], bool]
    """Whether an operand is the same in every round."""
    carried: Collection[Variable]
    """The variables that a round may change and then go on."""
    needed: Collection[Variable]
    """Those that are read after the loop has run to its end."""
    pending: Collection[Box]
    """The list or set that the items come from, if the loop may add to it."""
    has_repeats: bool
    """Whether that can hold an item twice."""

    def __post_init__(self) -> None:
        self._by_location: dict[Location, list[Use]] = collections.defaultdict(list)
        for use in self.uses:
            self._by_location[use.location].append(use)
        self._is_marked = self._marks_late = False
        self.relies_on_item = False
        """Whether different items must select different parts, which -1 and the last don't."""

    def commute(self) -> bool:
        return (
            all(map(self._is_safe_variable, self.carried))
            and all(
                self._is_safe_memory(uses)
                for (owner, _), uses in self._by_location.items()
                if isinstance(owner, Box) and any(use.is_write for use in uses)
            )
            and not self._counts_repeats()
        )

    def _is_safe_variable(self, variable: Variable) -> bool:
        uses = self._by_location.get(variable, [])
        is_seen = variable in self.needed or not all(use.is_write for use in uses)
        return not is_seen or _is_order_aware(variable[0]) or self._have_one_manner(uses)

    def _is_safe_memory(self, uses: list[Use]) -> bool:
        if uses[0].location[0] in self.pending:
            return self._are_pushes(uses)
        if self._have_one_manner(uses):
            return True
        if self._keep_to_own_item(uses):
            self.relies_on_item = True
            return True
        return self._take_turns(uses) or self._are_marks(uses)

    def _have_one_manner(self, uses: list[Use]) -> bool:
        manners = {use.manner for use in uses}
        return len(manners) <= 1 and all(map(self._is_steady, manners))

    def _is_steady(self, manner: object) -> bool:
        if isinstance(manner, Assigned):
            return all(map(self.is_fixed, manner.inputs))
        return manner is not None

    def names_item(self, key: Operands | None) -> bool:
        return key is not None and bool(self.item) and set(self.item) <= set(key)

    def _keep_to_own_item(self, uses: list[Use]) -> bool:
        places = {tuple(part in self.item and part for part in use.key or ()) for use in uses}
        return len(places) == 1 and self.names_item(uses[0].key)

    def _is_closed(self, guard: Guard | None) -> bool:
        return (
            guard is not None
            and all(map(self.is_fixed, guard.inputs))
            and all(self._have_one_manner(self._by_location[total]) for total in guard.totals)
        )

    def _take_turns(self, uses: list[Use]) -> bool:
        guards = {use.guard for use in uses}
        are_alike = len({guard and (guard.node, guard.inputs) for guard in guards}) == 1
        return are_alike and all(map(self._is_closed, guards))

    def _only_pushes(self, use: Use) -> bool:
        if use.is_bulk:
            return True
        if not (use.guard and self._is_closed(use.guard) and use.guard.adds_key_to is not None):
            return False
        return any(box in self.pending for box in use.guard.adds_key_to)

    def _are_pushes(self, uses: list[Use]) -> bool:
        return all(
            use.manner in (Manner.ADD, Manner.APPEND) or self._only_pushes(use) for use in uses
        )

    def _are_marks(self, uses: list[Use]) -> bool:
        """An item may be marked as it is pushed, or late: in its own round."""
        manners = {use.manner for use in uses if use.is_write}
        if not self.pending or len(manners) > 1:
            return False
        (manner,) = manners
        if isinstance(manner, str) or not self._is_steady(manner):
            return False
        self._is_marked = True
        late = [use for use in uses if not self._only_pushes(use)]
        if not late:
            return True
        self._marks_late = True
        # Which items are still unmarked when they are met depends on the order.
        pushing = (use.guard for use in uses if use.guard and self._only_pushes(use))
        written = {box for guard in pushing for box in guard.adds_key_to or ()}
        return written <= {*self.pending, *self._boxes_beside(uses[0])} and all(
            self.names_item(use.key) and (use.manner == manner or self._is_closed(use.guard))
            for use in late
        )

    def _boxes_beside(self, mark: Use) -> set[Box | Frame]:
        """Those of the same container."""
        owners = {use.owner for use in self._by_location[mark.location]}
        return {use.location[0] for use in self.uses if use.owner in owners and use.key}

    def _counts_repeats(self) -> bool:
        """Whether the order decides how often an item has a round, and the rounds can tell."""
        pushes = [use for use in self.uses if use.is_write and use.location[0] in self.pending]
        if self.has_repeats:
            repeats = self._marks_late
        else:  # a set forgets an item that is pushed again before its round
            repeats = not (self._is_marked or all(use.is_guarded for use in pushes))
        return (
            bool(pushes)
            and repeats
            and any(map(self._adds_up, (use for use in self.uses if use not in pushes)))
        )

    def _adds_up(self, use: Use) -> bool:
        """Whether doing it twice differs from doing it once."""
        if not use.is_write or use.is_guarded:
            return False
        if not isinstance(use.location[0], Box) and use.manner is None:
            return False  # a variable that lasts just one round
        return not (isinstance(use.manner, Assigned) or use.manner in _REPEATABLE)
