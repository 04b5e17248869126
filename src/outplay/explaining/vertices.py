"""The whole tree, typed or a game's, laid out in full for the textbook searches to walk."""

import contextlib
import itertools
import math
import string
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from outplay.errors import OptionError, after_moves
from outplay.explaining.limits import MAX_DEPTH, MAX_POSITIONS
from outplay.explaining.model import Node
from outplay.explaining.numbers import mean
from outplay.explaining.trees import Branch
from outplay.explaining.wording import number_of, printable, value_text
from outplay.game import AnyGame, Estimate, has_method, move_name, unwrapped
from outplay.introspect.copying import freeze
from outplay.rules import checked
from outplay.textbook.positions import GameTree, Position, StartAgain
from outplay.values import Value

_LONGEST_STEM = 3
_UNSEARCHED: dict[str, Any] = {"visited": False, "cut": False}
_UNSEARCHED |= dict.fromkeys(("result", "result_number", "relation"))


@dataclass
class Tree:
    vertices: list["Vertex"] = field(default_factory=list)
    """Depth first, from the left."""
    game: GameTree | None = None
    whole_values: bool = False
    horizon: int | None = None
    """The depth at which this round of deepening stops."""
    sides: tuple[str, ...] = ()
    """The players' names, where each plays for itself."""
    game_name: str | None = None

    @property
    def has_dice(self) -> bool:
        return any(isinstance(vertex, Roll) for vertex in self.vertices)

    def described(self, **switches: bool) -> dict[str, Any]:
        """The fields of a `NarratedSearch` that say what was searched, and how."""
        off = dict.fromkeys(("strict", "fail_hard", "right_to_left", "table", "deepening"), False)
        return off | switches | {"game": self.game_name, "sides": self.sides}

    def route(self, line: Sequence["Vertex"]) -> str:
        names = [vertex.label or vertex.called for vertex in line[bool(self.game_name) :]]
        return f", along {' > '.join(names)}" if len(line) > 1 else ""

    def number(self, root: "Vertex") -> None:
        stack, leaves = [root], itertools.count()
        while stack:
            vertex = stack.pop()
            vertex.id = len(self.vertices)
            vertex.leaf = None if vertex.children else next(leaves)
            self.vertices.append(vertex)
            stack += reversed(vertex.children)


class Vertex:
    """A textbook `Node` that stays the same object however often it is searched."""

    id = 0
    leaf: int | None = None
    name = label = drawing = ""
    place_name = ""
    """For a typed leaf with no name: its parent's, and its place among the children."""
    has_typed_name = False
    player = 0
    predicates: tuple[str, ...] = ()
    odds: float | None = None
    worth: Any = None
    position: Position

    def __init__(self, tree: Tree, parent: "Vertex | None", maximising: bool) -> None:
        self.tree, self.parent, self.maximising = tree, parent, maximising
        self.depth: int = parent.depth + 1 if parent else 0
        self.children: list[Vertex] = []
        if parent:
            parent.children.append(self)

    @property
    def branches(self) -> int:
        return 0 if self.depth == self.tree.horizon else len(self.children)

    @property
    def whole_values(self) -> bool:
        return self.tree.whole_values

    def child(self, index: int) -> "Vertex":
        return self.children[index]

    def value(self) -> Any:
        if self.worth is None:
            self.worth = self.position.value()
        return self.worth

    @property
    def moves(self) -> list[str]:
        return [*self.parent.moves, self.label] if self.parent else []

    @property
    def called(self) -> str:
        """How a sentence refers to it."""
        if self.tree.game_name and self.parent:
            return f"[{' '.join(self.moves)}]"
        return self.name or self.place_name or "the root"

    @property
    def side(self) -> str:
        if self.tree.sides:
            return self.tree.sides[self.player]
        return "MAX" if self.maximising else "MIN"

    def as_node(self, **found: Any) -> Node:
        """With the fields that a search has `found`."""
        is_leaf, has_payoffs = self.leaf is not None, isinstance(self.worth, tuple)
        rolls, worth = isinstance(self, Roll), self.worth if is_leaf else None
        own: dict[str, Any] = {
            "id": self.id,
            "parent": self.parent.id if self.parent else None,
            "children": tuple([child.id for child in self.children]),
            "depth": self.depth,
            "kind": "chance" if rolls else "max" if self.maximising else "min",
            "name": self.name,
            "label": self.label,
            "leaf": self.leaf,
            "number": number_of(self.worth) if is_leaf and not has_payoffs else None,
            "text": value_text(self.worth) if is_leaf else "",
            "proven": not isinstance(worth, Value) or worth.proven,
            "odds": self.odds,
            "drawing": self.drawing,
            "called": self.called,
            "player": self.player if self.tree.sides and not (is_leaf or rolls) else None,
            "payoffs": worth if has_payoffs else None,
            "predicates": self.predicates or None,
        }
        return Node(**(_UNSEARCHED | own | found))


class Roll(Vertex):
    rolls = True

    @property
    def side(self) -> str:
        return "chance"

    def average(self, values: Sequence[Any]) -> Any:
        if isinstance(values[0], Value):
            return self.position.average(values)
        odds = [child.odds or 0 for child in self.children]
        if isinstance(values[0], tuple):
            return tuple(mean(payoffs, odds) for payoffs in zip(*values, strict=True))
        return mean(values, odds)


def player_names(count: int) -> tuple[str, ...]:
    return tuple(f"P{player}" for player in range(count))


def typed_tree(root: Branch, first: str | None = None) -> Tree:
    """Unless a node says who moves, it is the player after the last one who did.

    `first`, `max` or `min`, overrules the root, or says who moves after a root that rolls.
    """
    tree, leaf = Tree(), root
    while leaf.children:
        leaf = leaf.children[0]
    tree.sides = player_names(len(leaf.value)) if isinstance(leaf.value, tuple) else ()
    players = len(tree.sides) or 2

    def vertex_for(branch: Branch, parent: Vertex | None, player: int) -> Vertex:
        if branch.kind not in ("", "chance") and (parent or not first):
            player = int(branch.kind[1:]) if tree.sides else int(branch.kind == "min")
        make = Roll if branch.kind == "chance" else Vertex
        vertex = make(tree, parent, bool(tree.sides) or player == 0)
        vertex.player, vertex.odds, vertex.predicates = player, branch.odds, branch.predicates
        vertex.name, vertex.worth = branch.name, branch.value
        vertex.has_typed_name = bool(branch.name)
        return vertex

    queue = [(root, vertex_for(root, None, int(first == "min")))]
    for branch, vertex in queue:
        after = (vertex.player + (branch.kind != "chance")) % players
        queue += [(child, vertex_for(child, vertex, after)) for child in branch.children]
    _name([vertex for _, vertex in queue])
    tree.number(queue[0][1])
    if not (tree.sides or tree.has_dice):
        values = [vertex.worth for vertex in tree.vertices if not vertex.children]
        tree.whole_values = all(math.isinf(value) or value == int(value) for value in values)
    return tree


def _name(level_by_level: list[Vertex]) -> None:
    taken = {vertex.name for vertex in level_by_level}
    names = (name for name in _letters() if name not in taken)
    for vertex in level_by_level:
        if vertex.children and not vertex.name:
            vertex.name = next(names)
        is_short = len(vertex.name) <= _LONGEST_STEM and vertex.name.isalpha()
        for place, child in enumerate(vertex.children, start=1):
            if not (child.children or child.name):
                joined = f"{vertex.name}{place}"
                fits = is_short and joined not in taken
                child.place_name = joined if fits else f"{vertex.name} #{place}"


def _letters() -> Iterator[str]:
    for length in itertools.count(1):
        yield from map("".join, itertools.product(string.ascii_uppercase, repeat=length))


def game_tree(game: AnyGame, depth: int | None, estimate: Estimate | None) -> Tree:
    source = GameTree(game, depth, estimate)
    tree = Tree(game=source, game_name=type(unwrapped(game)).__name__)
    root = None
    while root is None:
        with contextlib.suppress(StartAgain):
            root = _unfold(tree, source)
    tree.number(root)
    while True:  # with dice, a narrower win rescales the guesses made before it
        with contextlib.suppress(StartAgain):
            for vertex in tree.vertices:
                vertex.worth = None if vertex.children else vertex.position.value()
            break
    for vertex in tree.vertices:
        _describe(vertex)
    return tree


def _unfold(tree: Tree, source: GameTree) -> Vertex:
    """Level by level, so that one too large is refused before its positions are made."""

    def vertex_at(position: Position, parent: Vertex | None) -> Vertex:
        vertex = (Roll if position.rolls else Vertex)(tree, parent, position.maximising)
        vertex.position, vertex.player = position, max(position.turn, 0)
        return vertex

    queue = [vertex_at(source.root(), None)]
    count = 1 + queue[0].position.branches
    for parent in queue:
        for index in range(parent.position.branches):
            child = vertex_at(parent.position.child(index), parent)
            queue.append(child)
            count += child.position.branches
            if count > MAX_POSITIONS or (child.depth == MAX_DEPTH and child.position.branches):
                limit = f"{MAX_POSITIONS:,} positions and {MAX_DEPTH} levels"
                raise OptionError(
                    f"the game's tree is beyond the limit of {limit}; "
                    f"give a depth of at most {child.depth} (--depth)"
                )
    return queue[0]


def drawing_of(game: AnyGame) -> str:
    cls: Any = type(unwrapped(game))
    if cls.__str__ is object.__str__ and cls.__repr__ is object.__repr__:
        return ""
    return "\n".join(map(printable, str(game).expandtabs().splitlines()))


def _describe(vertex: Vertex) -> None:
    position = vertex.position
    with after_moves(vertex.moves):
        vertex.drawing = drawing_of(position.game)
        for child, move in zip(vertex.children, position.moves, strict=True):
            child.label = printable(move_name(position.game, move))
    for child, weight in zip(vertex.children, position.odds, strict=False):
        child.odds = weight / sum(position.odds)


def table_key(vertex: Any) -> Hashable:
    """With the depth in it, a hit never changes the value that minimax gives."""
    game = vertex.position.game
    with after_moves(vertex.moves):
        if has_method(game, "position_key"):
            return (
                vertex.depth,
                vertex.position.turn,
                game.position_key(),
                checked.banked_margin(game),
            )
        return vertex.depth, freeze(game)
