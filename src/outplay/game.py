"""The game interface, and the defaults of its optional members."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeAlias, TypeVar

from outplay.errors import RulesError
from outplay.limits import MAX_PLAYERS

CHANCE = -1
"""The value of `player` when dice decide the next move."""

REQUIRED_METHODS = ("legal_moves", "play", "is_over", "payoff")

EXPERT_HOOKS = (
    "position_key",
    "move_priority",
    "moves_worth_searching",
    "tactical_moves",
    "margin_bounds",
    "soonest_result",
    "banked_margin",
)

AnyGame: TypeAlias = Any
"""Any object with the members of `Game`; it need not inherit from it."""

Estimate: TypeAlias = Callable[[AnyGame, int], float]

Move = TypeVar("Move")


class Game(ABC, Generic[Move]):
    """An optional, typed base class for games.

    A game may also define `estimate(player)`, `chance_weight(move)`, `move_name(move)`,
    the class method `from_text(text)`, and these expert hooks, none of which is called
    on a finished game:

    - `position_key()`: an int or a tuple. Positions with equal keys have the same player to
      move, value and estimate, so a key may drop counters or fold symmetries.
    - `move_priority(move)`: a number; higher is searched first.
    - `moves_worth_searching()`: some of the legal moves, among them one that is best in both
      margin and distance.
    - `tactical_moves()`: the legal moves, perhaps none, to follow past a depth limit.
    - `margin_bounds()`: `(low, high)`, between which the mover's margin under best play lies.
    - `soonest_result()`: `(win, loss)`. Under best play the mover can't win in fewer than `win`
      plies, nor lose in fewer than `loss`.
    - `banked_margin()`: a whole number, the part of the mover's margin that is already settled
      and that `position_key` leaves out.

    For PAST it may define `predicates()`, which is called on finished games too. It gives the
    hashable values that are true of the position, or a dict from names to bit sets, whose bits
    `bit_name(bit)` may name.
    """

    __slots__ = ()

    players: int = 2
    player: int

    @abstractmethod
    def legal_moves(self) -> Iterable[Move]:
        """The moves on offer; at least one. Never called on a finished game."""

    @abstractmethod
    def play(self, move: Move) -> None:
        """Make a legal move, in place."""

    @abstractmethod
    def is_over(self) -> bool:
        """Whether the game has ended."""

    @abstractmethod
    def payoff(self, player: int) -> float:
        """That player's points at the end. The highest wins."""


class SharedSteps(ABC):
    """A game in whose steps several players may choose at once, each taking a ply in turn."""

    __slots__ = ()

    @property
    @abstractmethod
    def roles(self) -> list[str]:
        """The players' names."""

    @abstractmethod
    def moves_of(self, role: int) -> tuple[str, ...]:
        """What any player may do in this step."""

    @abstractmethod
    def _unseen_moves(self) -> int:
        """How many players have already chosen in this step."""

    @abstractmethod
    def _as_seen_by(self, player: int) -> AnyGame:
        """A copy in which `player` is the first to choose in this step."""

    @abstractmethod
    def _play_steps(self, text: str) -> list[str]:
        """Play a typed list of steps, and return the name of each ply."""


class Proxy:
    """Stands in for a game whose `play` or whose moves a search can't use as they are.

    Users never meet one: their bots and estimates get `game`, and they get back its moves.
    """

    game: AnyGame

    def _own_moves(self, line: list[Any]) -> list[Any]:
        """A line of play from here, in moves that `unwrapped(self)` takes."""
        return line

    def _coded_line(self, line: Iterable[Any]) -> Iterable[Any]:
        """The reverse of `_own_moves`."""
        return line

    def _reader(self) -> Callable[[Any], Any]:
        """`_coded_line` for one move, which still works once `unwrapped(self)` has changed."""
        return lambda move: move


def unwrapped(game: AnyGame) -> AnyGame:
    while isinstance(game, Proxy):
        game = game.game
    return game


def seen_by_mover(game: AnyGame) -> AnyGame:
    """`game`, or a copy without the choices that its mover must not know."""
    hides = isinstance(game, SharedSteps) and game._unseen_moves()
    return game._as_seen_by(game.player) if hides else game


def has_method(game: AnyGame, name: str) -> bool:
    return callable(getattr(game, name, None))


def player_count(game: AnyGame) -> int:
    count = getattr(game, "players", 2)
    if isinstance(count, bool) or not isinstance(count, int) or not 1 <= count <= MAX_PLAYERS:
        raise RulesError(
            f"{type(game).__name__}.players must be the number of players, from 1 to "
            f"{MAX_PLAYERS}, but it is {count!r}"
        )
    return count


def move_name(game: AnyGame, move: object) -> str:
    """How `move` is shown and typed in the position `game`."""
    return str(game.move_name(move) if has_method(game, "move_name") else move)


def require_game(game: AnyGame) -> None:
    """Raise `RulesError` unless `game` has every required member."""
    if isinstance(game, type):
        raise RulesError(f"expected a game, but got its class; call it: {game.__name__}()")
    missing = [f"{name}()" for name in REQUIRED_METHODS if not has_method(game, name)]
    if not hasattr(type(game), "player") and not hasattr(game, "player"):
        missing.insert(0, "player")
    if missing:
        raise RulesError(
            f"{type(game).__name__} is not a game: it has no {', '.join(missing)}. A game needs "
            "player, legal_moves(), play(move), is_over() and payoff(player)"
        )
    player_count(game)
