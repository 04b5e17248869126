"""A typed tree or a game as the states that the textbook Monte Carlo search walks."""

import functools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from outplay.errors import OptionError, note_moves
from outplay.explaining.vertices import Roll, Tree, Vertex, drawing_of, player_names
from outplay.explaining.wording import number_text, printable
from outplay.game import CHANCE, AnyGame, move_name, player_count, unwrapped
from outplay.introspect.copying import copy_game
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.rules.table import OVER
from outplay.textbook.mcts import LONGEST_PLAYOUT
from outplay.textbook.policies import State
from outplay.textbook.positions import require_open_choice

_SAMPLE_GAMES, _SAMPLE_PLIES = 100, 5_000


@dataclass
class Ground:
    """What is searched."""

    start: State
    tree: Tree
    """A typed tree in full. A game's is empty until the search has grown it."""
    rewards: str
    """A sentence on where they come from."""
    made: Callable[[], int] = lambda: 0
    """How many of a game's positions have been made so far."""


@dataclass(frozen=True)
class _Scale:
    low: float
    high: float

    def __call__(self, payoff: float) -> float:
        return (payoff - self.low) / (self.high - self.low) if self.high > self.low else 0.5

    def __str__(self) -> str:
        if self.high == self.low:
            return "counts as 0.5, since all are equal"
        if (self.low, self.high) == (0, 1):
            return "counts as it stands"
        return f"is scaled so that {number_text(self.low)} is 0 and {number_text(self.high)} is 1"


class TypedState:
    def __init__(self, vertex: Vertex, scale: _Scale, played: frozenset[str] | None = None) -> None:
        """`played` names the moves so far, which stand in if no predicate was typed."""
        self.vertex, self._scale, self._played = vertex, scale, played
        self.branches = len(vertex.children)
        self.turn = CHANCE if isinstance(vertex, Roll) else vertex.player if self.branches else OVER
        self.odds: Sequence[float] = [child.odds or 0 for child in vertex.children]

    def after(self, index: int) -> "TypedState":
        played = self._played
        if played is not None and self.turn != CHANCE:
            played |= {f"{self.vertex.side} played {self.move_name(index)}"}
        return TypedState(self.vertex.children[index], self._scale, played)

    def move_name(self, index: int) -> str:
        """Moves are the same if they have one typed name, or else one place among the children."""
        child = self.vertex.children[index]
        return child.name if child.has_typed_name else f"#{index + 1}"

    def rewards(self) -> list[float]:
        if isinstance(worth := self.vertex.worth, tuple):
            return list(map(self._scale, worth))
        return [self._scale(worth), 1 - self._scale(worth)]

    def predicates(self) -> frozenset[str]:
        return frozenset(self.vertex.predicates) if self._played is None else self._played


def typed_ground(tree: Tree) -> Ground:
    worths = [vertex.worth for vertex in tree.vertices if not vertex.children]
    payoffs = [payoff for worth in worths for payoff in worth] if tree.sides else worths
    low, high = min(payoffs), max(payoffs)
    if math.isinf(low) or math.isinf(high):
        raise OptionError("Monte Carlo search averages the leaves, so none can be infinite")
    scale = _Scale(0, 1) if low >= 0 and high <= 1 else _Scale(low, high)
    if tree.sides:
        rewards = f"A player's reward is its payoff, which {scale}."
    else:
        rewards = f"MAX's reward is the leaf, which {scale}. MIN gets 1 minus that."
    tree.sides = tree.sides or ("MAX", "MIN")
    has_predicates = any(vertex.predicates for vertex in tree.vertices)
    start = TypedState(tree.vertices[0], scale, None if has_predicates else frozenset())
    return Ground(start, tree, rewards)


class _Rules:
    """What all the states of one game share."""

    def __init__(self, game: AnyGame) -> None:
        self.game, self.players = game, player_count(game)
        self.scale: _Scale | None = None
        self.made = 0

    @functools.cached_property
    def predicates(self) -> Callable[[AnyGame], frozenset[str]]:
        from outplay.rules.predicates.interpreted import PythonFacts

        facts = PythonFacts(self.game)
        name = functools.cache(lambda index: printable(facts.name(index)))

        def true_in(game: AnyGame) -> frozenset[str]:
            bits = f"{facts.mask(game):b}"[::-1]
            return frozenset(name(index) for index, bit in enumerate(bits) if bit == "1")

        return true_in


class GameState:
    def __init__(self, rules: _Rules, before: "GameState | None" = None, index: int = 0) -> None:
        rules.made += 1
        self._rules, self._before, self._index = rules, before, index
        self._predicates: frozenset[str] | None = None
        self.game: AnyGame = copy_game(before.game if before else rules.game)
        with self._noting_moves():
            if before:
                self.game.play(copy_move(before._moves[index]))
            self.turn = checked.turn(self.game)
        require_open_choice(self.game)

    @functools.cached_property
    def _moves(self) -> list[object]:
        with self._noting_moves():
            return [] if self.turn == OVER else checked.legal_moves(self.game)

    @property
    def branches(self) -> int:
        return len(self._moves)

    @functools.cached_property
    def odds(self) -> Sequence[float]:
        with self._noting_moves():
            weights = [checked.chance_weight(self.game, move) for move in self._moves]
            if not (total := sum(weights)):
                raise checked.broken(self.game, "chance_weight", "is 0 for every move")
        return [weight / total for weight in weights]

    def after(self, index: int) -> "GameState":
        return GameState(self._rules, self, index)

    def move_name(self, index: int) -> str:
        return printable(move_name(self.game, self._moves[index]))

    def payoffs(self) -> list[float]:
        with self._noting_moves():
            return checked.payoffs(self.game)

    def rewards(self) -> list[float]:
        players, scale = self._rules.players, self._rules.scale
        if self.turn != OVER:
            return [0 if scale else 1 / players] * players
        payoffs = self.payoffs()
        if scale:
            return list(map(scale, payoffs))
        return [(payoff == max(payoffs)) / payoffs.count(max(payoffs)) for payoff in payoffs]

    def predicates(self) -> frozenset[str]:
        if self._predicates is None:
            with self._noting_moves():
                self._predicates = self._rules.predicates(self.game)
        return self._predicates

    def drawing(self) -> str:
        with self._noting_moves():
            return drawing_of(self.game)

    @contextmanager
    def _noting_moves(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            names, state = [], self
            while before := state._before:
                names.append(before.move_name(state._index))
                state = before
            note_moves(error, names[::-1])
            raise


def game_ground(game: AnyGame) -> Ground:
    from outplay.gdl.game import GdlGame

    rules = _Rules(game)
    start, sides = GameState(rules), player_names(rules.players)
    if rules.players == 2:
        sides = ("MIN", "MAX") if start.turn == 1 else ("MAX", "MIN")
    rewards = "A player's reward is its share of the win: 1, 0, or in a draw an equal part."
    if rules.players == 1 or isinstance(unwrapped(game), GdlGame):
        rules.scale = _Scale(0, 100) if rules.players > 1 else _sampled_scale(start)
        rewards = f"A player's reward is its payoff, which {rules.scale}."
    tree = Tree(sides=sides, game_name=type(unwrapped(game)).__name__)
    rules.made = 0
    return Ground(start, tree, rewards, lambda: rules.made)


def _sampled_scale(start: GameState) -> _Scale:
    """Fixed before the first round, so that its numbers can be checked by hand."""
    dice, payoffs, plies = random.Random(0), list[float](), 0
    while len(payoffs) < _SAMPLE_GAMES and plies < _SAMPLE_PLIES:
        state, end = start, plies + LONGEST_PLAYOUT
        while state.turn != OVER and (plies := plies + 1) < end:
            odds = state.odds if state.turn == CHANCE else None
            state = state.after(dice.choices(range(state.branches), odds)[0])
        payoffs += state.payoffs() if state.turn == OVER else []
    low, high = min(payoffs, default=0), max(payoffs, default=0)
    return _Scale(low, high if high > low else low + 1)
