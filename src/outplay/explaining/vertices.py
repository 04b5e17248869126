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
from outplay.explaining.trees import Branch
from outplay.explaining.wording import printable
from outplay.game import AnyGame, Estimate, has_method, move_name, unwrapped
from outplay.introspect.copying import freeze
from outplay.rules import checked
from outplay.textbook.positions import GameTree, Position, StartAgain


@dataclass
class Tree:
    vertices: list["Vertex"] = field(default_factory=list)
    """Depth first, from the left."""
    game: GameTree | None = None
    whole_values: bool = False
    horizon: int | None = None
    """The depth at which this round of deepening stops."""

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
        if self.tree.game:
            return f"[{' '.join(self.moves)}]" if self.parent else "the root"
        return self.name or f"leaf {self.leaf}"


class Roll(Vertex):
    rolls = True

    def average(self, values: Sequence[Any]) -> Any:
        return self.position.average(values)


def typed_tree(root: Branch, maximising: bool) -> Tree:
    tree = Tree()
    queue = [(root, Vertex(tree, None, maximising))]
    for branch, vertex in queue:
        vertex.name, vertex.worth = branch.name, branch.value
        queue += [(child, Vertex(tree, vertex, not vertex.maximising)) for child in branch.children]
    taken = {branch.name for branch, _ in queue}
    names = (name for name in _letters() if name not in taken)
    for _, vertex in queue:
        if vertex.children and not vertex.name:
            vertex.name = next(names)
    values = [branch.value for branch, _ in queue if branch.value is not None]
    tree.whole_values = all(math.isinf(value) or value == int(value) for value in values)
    tree.number(queue[0][1])
    return tree


def _letters() -> Iterator[str]:
    for length in itertools.count(1):
        yield from map("".join, itertools.product(string.ascii_uppercase, repeat=length))


def game_tree(game: AnyGame, depth: int | None, estimate: Estimate | None) -> Tree:
    source = GameTree(game, depth, estimate)
    tree = Tree(game=source)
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
        vertex.position = position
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


def _describe(vertex: Vertex) -> None:
    position = vertex.position
    cls: Any = type(unwrapped(position.game))
    with after_moves(vertex.moves):
        if cls.__str__ is not object.__str__ or cls.__repr__ is not object.__repr__:
            lines = str(position.game).expandtabs().splitlines()
            vertex.drawing = "\n".join(map(printable, lines))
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
