"""An explained search as plain data: all that a picture needs, with no searching of its own.

Values are MAX's. Each comes as `text` to show, and where that helps as a `number` too. In text the
infinities are `-∞` and `+∞`. JSON has none, so there such a number is the string "inf" or "-inf".
"""

import math
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Literal, TypeAlias

from outplay.drawing.tables import Table
from outplay.explaining.monte_carlo.model import Lesson, Round

FORMAT_VERSION = 1

NodeKind: TypeAlias = Literal["max", "min", "chance"]
Relation: TypeAlias = Literal["=", "≥", "≤"]
StepKind: TypeAlias = Literal[
    "round",  # iterative deepening starts again from the root, one ply deeper
    "enter",  # an inner node is reached with a window
    "evaluate",  # a leaf is reached and read (in an early round, any node at that round's depth)
    "update",  # `child` has answered; the value is the node's so far, the window the narrowed one
    "cut",  # the children in `cut` are skipped
    "probe",  # Scout will ask `child`, with this null window, only whether it is better
    "research",  # it was, so `child` is searched again with this window
    "table",  # the table answers for a node just reached, so the children in `cut` are skipped
    "return",  # an inner node is finished; the window is the one that it was entered with
    "select",  # MCTS goes down to `child`, or to a move that it hasn't tried
    "choose",  # MAST or PAST weighs some moves
    "expand",  # the node is added to the search's tree
    "playout",  # the game is played from the node to its end
    "backup",  # the rewards are added to the node and its ancestors
    "learn",  # MAST or PAST updates its table
    "done",  # the last step: the best line and the count of leaves
]


@dataclass(frozen=True, slots=True)
class Node:
    """A node of the whole tree, searched or not. A parent comes before its children."""

    id: int
    """Its index in `NarratedSearch.nodes`, in depth-first order from the left. The root is 0.

    MCTS numbers a game's nodes in the order in which it adds them.
    """
    parent: int | None
    children: tuple[int, ...]
    """From left to right, whatever the order of the search."""
    depth: int
    kind: NodeKind
    """Who moves here. Sides need not alternate. Where each plays for itself, all are `max`."""
    name: str
    """The name typed, or one made up, such as `B`. Empty for an unnamed leaf, and in a game."""
    label: str
    """The text on the edge from its parent: a game's move. Empty in a typed tree."""
    leaf: int | None
    """A leaf's number, from 0 at the left; None for an inner node."""
    number: float | None
    """A leaf's value, whether or not the search reads it; None for an inner node."""
    text: str
    """That value as shown, such as `2.5`, `-∞`, `win in 3` or a guess, `~4`; empty if inner."""
    proven: bool
    """False for a leaf whose value is a game's estimate."""
    odds: float | None
    """Below a chance node, the probability of this child."""
    drawing: str
    """A game's position as lines of text. Empty in a typed tree."""
    visited: bool
    """Whether the search reached it, in the last round if there are several."""
    cut: bool
    """Whether the edge to it is cut: its parent was visited, and it never was."""
    result: str | None
    """The value that it last returned, as shown; None if it wasn't visited."""
    result_number: float | None
    relation: Relation | None
    """How its true value stands to `result`."""
    called: str = ""
    """How the sentences refer to it. The second child of `C`, if it is an unnamed leaf, is `C2`."""
    player: int | None = None
    """In max^n and MCTS, who moves here: an index into `NarratedSearch.sides`."""
    payoffs: tuple[float, ...] | None = None
    """Each player's: in max^n its value, and in MCTS a leaf's if it has several."""
    visits: int | None = None
    """In MCTS, at the end."""
    totals: tuple[float, ...] | None = None
    """In MCTS, each player's summed rewards at the end."""
    predicates: tuple[str, ...] | None = None
    """Those typed for it."""


@dataclass(frozen=True, slots=True)
class Step:
    kind: StepKind
    node: int
    """The id of the node at which it happens."""
    reason: str
    """One sentence."""
    alpha: str | None = None
    """The window's lower end as shown, such as `-∞`, `3` or `2.5+ε`. None in minimax."""
    beta: str | None = None
    text: str | None = None
    """The node's value after this step; None if the step says nothing about it."""
    number: float | None = None
    relation: Relation | None = None
    """How the node's true value stands to `text`. None if that isn't known yet."""
    child: int | None = None
    """The id of the child concerned. On returning, the best child."""
    cut: tuple[int, ...] = ()
    """The ids of the children skipped."""
    cause: int | None = None
    """In a cut, the ancestor that set the bound; in a table hit, the node that was stored."""
    deep: bool = False
    """Whether `cause` in a cut lies above the parent."""
    null_window: bool = False
    """Whether this is a probe, or happens inside one."""
    research: bool = False
    """Whether this starts a re-search, or happens inside one."""
    round: int | None = None
    """Under iterative deepening, the depth of this round. In MCTS, its number, from 1."""
    payoffs: tuple[float, ...] | None = None
    """In max^n, the node's value after this step."""
    tables: tuple[Table, ...] = ()
    """The figures behind the reason, as they are shown."""
    drawing: str | None = None
    """In a game, the position at the end of a playout."""


@dataclass(frozen=True, repr=False)
class NarratedSearch:
    """One search of one tree. `Explanation` adds the ways to show it."""

    algorithm: Literal["minimax", "alphabeta", "scout", "maxn", "mcts"]
    title: str
    """The algorithm with its switches, such as `Alpha-beta (strict, right to left)`."""
    strict: bool
    fail_hard: bool
    right_to_left: bool
    table: bool
    deepening: bool
    game: str | None
    """The name of the game's class; None for a typed tree."""
    nodes: tuple[Node, ...]
    steps: tuple[Step, ...]
    value: Any
    """A number. In max^n, a tuple of payoffs. In MCTS, the mover's mean reward after `best`."""
    text: str
    """The root's value as shown."""
    proven: bool
    """False if that value is a guess."""
    best: int | None
    """The first child searched that has the value, from 0 at the left. None at a leaf or a roll."""
    line: tuple[int, ...]
    """The ids along the best line, starting with the root's."""
    leaves: int
    """How many the whole tree has."""
    evaluated: tuple[int, ...]
    """The leaves' numbers in the order evaluated, repeats included."""
    summary: str
    """Such as `evaluated 16 of 27 leaves`."""
    sides: tuple[str, ...] = ()
    """In max^n and MCTS, the players' names, such as `MAX` or `P2`."""
    notes: tuple[str, ...] = ()
    """What a reader must know before the steps."""
    rounds: tuple[Round, ...] = ()
    learnt: tuple[Lesson, ...] = ()
    """MAST's or PAST's whole table at the end."""

    def to_json(self) -> dict[str, Any]:
        """Every field as JSON's own types, and `version`, less those that don't apply."""
        found = {n: v for n, v in vars(self).items() if v != () or n not in _FOR_SOME_SEARCHES}
        found["nodes"] = [
            {
                name: _plain(value)
                for name in Node.__slots__
                if (value := getattr(node, name)) is not None or name not in _FOR_SOME_SEARCHES
            }
            for node in self.nodes
        ]
        found["steps"] = [
            {
                name: _plain(value)
                for name in Step.__slots__
                if (value := getattr(step, name)) is not None and value is not False and value != ()
            }
            for step in self.steps
        ]
        return {"version": FORMAT_VERSION} | {name: _plain(value) for name, value in found.items()}

    def __repr__(self) -> str:
        return f"<{self.title}: value {self.text}, {self.summary}>"


_FOR_SOME_SEARCHES = {"sides", "notes", "rounds", "learnt"}
_FOR_SOME_SEARCHES |= {"player", "payoffs", "visits", "totals", "predicates"}


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int):
        return value
    if type(value) is float and math.isinf(value):
        return "inf" if value > 0 else "-inf"
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    return list(map(_plain, value)) if type(value) is tuple else value
