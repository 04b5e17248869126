"""The game interface, and the defaults of its optional members."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeAlias, TypeVar

from outplay.errors import RulesError
from outplay.limits import MAX_PLAYERS

CHANCE = -1
"""The value of `player` when dice decide the next move."""

SIMULTANEOUS = -2
"""The value of `player` when all the players choose at once."""

REQUIRED_METHODS = ("legal_moves", "play", "is_over", "payoff")
JOINT_METHODS = ("moves_of", "play_joint")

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

Teams: TypeAlias = tuple[tuple[int, ...], ...]

Move = TypeVar("Move")
Layer = TypeVar("Layer")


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
      plies, nor lose in fewer than `loss`. One number stands for both; for a player alone, it is a
      lower bound on the moves left.
    - `banked_margin()`: a whole number, the part of the mover's margin that is already settled
      and that `position_key` leaves out.

    For cards, secret choices and teams there are `observation(player)`, `redeal(player)`,
    `moves_of(player)`, `play_joint(moves)` and `teams`.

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
    def moves_of(self, role: int) -> Iterable[Any]:
        """What any player may do in this step."""

    @abstractmethod
    def _unseen_moves(self) -> int:
        """How many players have already chosen in this step."""

    @abstractmethod
    def _restart_step(self, player: int) -> None:
        """Forget this step's choices. If `player` has one to make, it is the first to."""


class HoldsLuck:
    """A game whose random numbers follow from `luck`, which each draw moves on."""

    OUTSIDE_STATE = ("luck", "scripts")
    """Native code keeps these in its context, so that they never tell two positions apart."""

    luck: int
    has_secrets: bool
    """Whether its `redeal`, and any `observation`, are the hooks of hidden information."""


class Proxy:
    """Stands in for a game that a search can't use as it is.

    Users' bots and estimates get `game`, and users get back its moves.
    """

    game: AnyGame

    def _seat_of(self, player: int) -> int:
        """What `game` calls one of this proxy's players."""
        return player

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


def layer(game: AnyGame, kind: type[Layer] | Callable[..., Layer]) -> Layer | None:
    """The outermost of `game` and of what is inside its proxies that is of this class."""
    while not isinstance(game, kind):  # type: ignore[arg-type]
        if not isinstance(game, Proxy):
            return None
        game = game.game
    found: Layer = game
    return found


def for_user(game: AnyGame, *, to_choose: bool = False) -> AnyGame:
    """`unwrapped`, unless only a proxy can tell who is to choose, or what has been chosen."""
    steps = layer(game, SharedSteps)
    return steps if steps and (to_choose or steps._unseen_moves()) else unwrapped(game)


def unseen_moves(game: AnyGame) -> int:
    """How many of the last plies are choices that the mover must not know."""
    return steps._unseen_moves() if (steps := layer(game, SharedSteps)) else 0


def has_secrets(game: AnyGame) -> bool:
    return (holder := layer(game, HoldsLuck)) is not None and holder.has_secrets


def luck_of(game: AnyGame) -> int | None:
    return holder.luck if (holder := layer(game, HoldsLuck)) else None


def with_luck(game: AnyGame, luck: int) -> AnyGame:
    """`game` itself, changed if it draws random numbers."""
    if holder := layer(game, HoldsLuck):
        holder.luck = luck
    return game


def declared_teams(game: AnyGame) -> Teams | None:
    """Its `teams`, in order, if they divide the seats. The name may mean something else."""
    given: Any = getattr(unwrapped(game), "teams", None)
    groups: Any = list, tuple, set, frozenset, range
    if not isinstance(given, groups) or not all(isinstance(team, groups) for team in given):
        return None
    seats = [seat for team in given for seat in team]
    if not all(given) or any(type(seat) is not int for seat in seats):
        return None
    is_whole = sorted(seats) == list(range(player_count(unwrapped(game))))
    return tuple(sorted(tuple(sorted(team)) for team in given)) if is_whole else None


def teams_of(game: AnyGame) -> Teams:
    """In a game without teams, each seat is one."""
    return declared_teams(game) or tuple((seat,) for seat in range(player_count(game)))


def team_of(teams: Teams, seat: int) -> int:
    return next(number for number, team in enumerate(teams) if seat in team)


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
