"""A game as a tree for the textbook searches, in which MAX is the player to move at the root.

Everyone else is MIN (paranoid search). At a root with dice, MAX is player 0.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from outplay.errors import UnsuitedSearch, note_moves
from outplay.game import CHANCE, AnyGame, Estimate, player_count, unseen_moves
from outplay.introspect.copying import copy_game
from outplay.kinds import between_teams
from outplay.rules import checked
from outplay.rules.replay import names_of
from outplay.rules.sampling import copy_move
from outplay.rules.table import OVER, Feature, features_of, require_open_turns
from outplay.values import ALMOST_ONE, LARGEST_GUESS, Average, Expectation, Value, margin_of, squash


def searchable(game: AnyGame) -> AnyGame:
    """An `adapted` game, between its teams. Raises `UnsuitedSearch` if it has no such tree."""
    features = features_of(game, False)
    require_open_turns(features)
    if features & Feature.DRAWS:
        raise UnsuitedSearch(
            "these rules draw random numbers in play(), and a textbook search needs each roll as a "
            "move of outplay.CHANCE. Write it so, or use scout, mcts or auto"
        )
    return between_teams(game)


def require_open_choice(position: AnyGame) -> None:
    """A rule sheet shows that its players choose at once only when they do."""
    if unseen_moves(position):
        require_open_turns(Feature.SIMULTANEOUS)


class StartAgain(Exception):
    """The tree has learnt something that changes the values it has given."""


@dataclass
class GameTree:
    game: AnyGame
    depth: int | None = None
    estimate: Estimate | None = None
    player: int = 0
    """Who MAX is. The root sets it."""
    guessed: bool = False
    """Whether any line has been cut short by `depth`."""
    dice: bool = False
    """Whether dice have been met. Then every value is an `Expectation`."""
    narrowest: float = math.inf
    """The narrowest win met since, inside which guesses are squashed."""
    widest: float = 0.0

    def root(self) -> "Position":
        return Position(self, self.game, ())

    def verdict(self, value: Value) -> Value:
        """The root's value, called proven only if the lines cut short can't overturn it."""
        if self.dice:
            # If lines were cut short, a mean stands only if every roll gives the widest margin.
            stands = not self.guessed or value.alone or 0 < self.widest <= abs(value.number)
            return Average(value.number, value.proven and stands, None, value.alone)
        if self.guessed and value.number == 0 and not value.alone:
            return Value.guess(0)  # a draw ties with a guess of 0, which may hide something better
        return value

    @property
    def unit(self) -> float:
        return self.narrowest if self.narrowest < math.inf else 1.0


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
            self.rolls = self.turn == CHANCE
            self.odds = self._keep_possible_rolls() if self.rolls and not is_leaf else []
        except Exception as error:
            self._mark(error)
            raise
        require_open_choice(self.game)
        if self.rolls and not tree.dice:
            tree.dice = True
            raise StartAgain
        if not line:
            tree.player = max(self.turn, 0)
        self.maximising = self.turn == tree.player
        self.branches = len(self.moves)

    def child(self, index: int) -> "Position":
        return Position(self.tree, self.game, (*self.line, self.moves[index]))

    def value(self) -> Value:
        tree, players = self.tree, player_count(self.game)
        judge = tree.player if self.rolls or players > 2 else self.turn
        try:
            if self.turn == OVER:
                number = margin_of(checked.payoffs(self.game), tree.player)
            else:
                number = checked.estimate(self.game, judge, tree.estimate)
        except Exception as error:
            self._mark(error)
            raise
        if self.turn == OVER:
            return self._result(number)
        tree.guessed = True
        if tree.dice:
            finite = max(-LARGEST_GUESS, min(number, LARGEST_GUESS))
            number = finite if players == 1 else tree.unit * squash(number)
        guess = (Expectation if tree.dice else Value).guess(number, alone=players == 1)
        return guess if judge == tree.player else -guess

    def average(self, values: Sequence[Value]) -> Value:
        """The expected margin. If it rests on a guess, it stays below the narrowest win."""
        numbers, alone = [value.number for value in values], player_count(self.game) == 1
        if all(value.proven for value in values):
            mean = max(min(numbers), min(self._mean(numbers), max(numbers)))
            return Expectation(mean, True, max(value.plies or 0 for value in values), alone)
        unit = math.inf if alone else self.tree.unit
        mean = self._mean([max(-unit, min(number, unit)) for number in numbers])
        return Expectation.guess(max(-unit * ALMOST_ONE, min(mean, unit * ALMOST_ONE)), alone=alone)

    def _mean(self, numbers: Sequence[float]) -> float:
        return sum(w * number for w, number in zip(self.odds, numbers, strict=True)) / sum(
            self.odds
        )

    def _result(self, margin: float) -> Value:
        tree, alone = self.tree, player_count(self.game) == 1
        if not tree.dice:
            return Value.result(margin, len(self.line), alone=alone)
        tree.widest = max(tree.widest, abs(margin))
        if not alone and 0 < abs(margin) < tree.narrowest:
            tree.narrowest = abs(margin)
            raise StartAgain
        return Expectation(margin, True, len(self.line), alone)

    def _keep_possible_rolls(self) -> list[float]:
        weights = [checked.chance_weight(self.game, move) for move in self.moves]
        if not any(weights):
            raise checked.broken(
                self.game, "chance_weight", "is 0 for every move; one must be possible"
            )
        self.moves = [move for move, weight in zip(self.moves, weights, strict=True) if weight]
        return [weight for weight in weights if weight]

    def _mark(self, error: Exception) -> None:
        if not isinstance(error, RecursionError):  # there is no stack left to name the moves with
            note_moves(error, names_of(self.tree.game, list(self.line)))
