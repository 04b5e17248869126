"""A game as a tree for the textbook searches, in which MAX is the player to move at the root."""

from dataclasses import dataclass
from typing import Any

from outplay.errors import OptionError, note_moves
from outplay.game import CHANCE, AnyGame, Estimate, player_count
from outplay.rules import checked
from outplay.rules.replay import names_of
from outplay.rules.sampling import copy_move
from outplay.rules.snapshot import copy_game
from outplay.rules.table import OVER
from outplay.values import Value, margin_of


@dataclass
class GameTree:
    game: AnyGame
    depth: int | None = None
    estimate: Estimate | None = None
    player: int = 0
    """Who MAX is. The root sets it."""
    guessed: bool = False
    """Whether any line has been cut short by `depth`."""

    def root(self) -> "Position":
        if player_count(self.game) > 2:
            raise OptionError("the textbook searches are for games of one or two players")
        return Position(self, self.game, ())


class Position:
    """A `Node`. Its value counts plies from the root, so that values compare across the tree."""

    whole_values = False

    def __init__(self, tree: GameTree, before: AnyGame, line: tuple[Any, ...]) -> None:
        self.tree = tree
        self.line = line
        self.game = copy_game(before)
        try:
            if line:
                self.game.play(copy_move(line[-1]))
            self.turn = checked.turn(self.game)
            is_leaf = self.turn == OVER or len(line) == tree.depth
            self.moves = [] if is_leaf else checked.legal_moves(self.game)
        except Exception as error:
            self._mark(error)
            raise
        if self.turn == CHANCE:
            raise OptionError("the textbook searches are for games without dice")
        if not line:
            tree.player = max(self.turn, 0)
        self.maximising = self.turn == tree.player
        self.branches = len(self.moves)

    def child(self, index: int) -> "Position":
        return Position(self.tree, self.game, (*self.line, self.moves[index]))

    def value(self) -> Value:
        alone = player_count(self.game) == 1
        try:
            if self.turn == OVER:
                margin = margin_of(checked.payoffs(self.game), self.tree.player)
                return Value.result(margin, len(self.line), alone=alone)
            number = checked.estimate(self.game, self.turn, self.tree.estimate)
        except Exception as error:
            self._mark(error)
            raise
        self.tree.guessed = True
        guess = Value.guess(number, alone=alone)
        return guess if self.maximising else -guess

    def _mark(self, error: Exception) -> None:
        if not isinstance(error, RecursionError):  # there is no stack left to name the moves with
            note_moves(error, names_of(self.tree.game, list(self.line)))
