"""The table of native functions through which every search sees every game.

Each function takes the thread's `Context` first. All arguments and results are 64-bit integers
or pointers. A state is `state_size` opaque bytes, duplicated only by `copy` or `advance`, and used
by one thread at a time. A move is a 64-bit code that means the same move in every position.
A function that can't go on doesn't return: it leaves through the context (see `context.py`).

turn(state) -> turn
    The player to move, `CHANCE` or `OVER`.
moves(state, moves) -> count
    The legal moves: from 1 to `MAX_MOVES`, in the same order whenever the state is the same.
ranked_moves(state, selection, moves, priorities) -> count
    The moves of a `Selection`, and a float for each if the game has `Feature.PRIORITY`.
play(state, move) -> turn
advance(state, child, move) -> turn
    Copy, then play.
copy(state, target)
payoffs(state, out)
    A finite float for each player.
estimate(state, player, out)
    One float, never NaN. It may be infinite.
key(state) -> key
    Of an unfinished state: 64 well-mixed bits.
unbanked_key(state, out) -> key
    The same without the banked margin, which is written as one float.
bounds(state, out)
    Four floats for the mover: lowest and highest margin, soonest win and soonest loss in plies.
    Without hooks they are -inf, inf, 1 and 1.
chance_weight(state, move, out)
    One float, finite and not negative.
unseen(state) -> count
    Only with `Feature.SIMULTANEOUS`. Players who choose at once take a ply each, and this is how
    many of the last plies are choices that the mover must not know.

seat(state) -> seat
    Only where a player of the table is a team: which of its members is to move.
redeal(state, seat)
    Only with `Feature.SECRETS`: make it a random state that this seat can't tell from it.
observation(state, seat) -> key
    Only where some seats have secrets: 64 well-mixed bits of all that this seat knows.

With `Feature.DRAWS`, `play`, `advance` and `redeal` take random numbers from the context's `Draws`.

Rules that have to look for a move to tell whether the game is over may also offer:

play_and_list(state, move, moves) -> turn + (count << LISTED_SHIFT)
    `play`. Unless the count is 0, it has also written the new position's `moves`.

Rules with a learnt estimate also offer:

expectations(state, turn, out)
    Of an unfinished state with this turn: a guess of each player's share of the win, or of its
    payoff if it plays alone or for `Feature.POINTS`.

Rules in which each call and each move's code are dear may also offer these:

count_moves(state) -> count
playout(state, request) -> count
    Play random moves in place, as a `Playout` asks, and stop early only if the game ends or
    `interrupt` is set. If the rules then fault in this state, they add to the trail any of these
    moves that they haven't logged.
"""

import ctypes
import enum
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from outplay.errors import UnsuitedSearch
from outplay.game import (
    AnyGame,
    Estimate,
    HoldsLuck,
    Proxy,
    SharedSteps,
    has_method,
    has_secrets,
    layer,
    player_count,
    unwrapped,
)
from outplay.native.language import Ints, Struct
from outplay.rules.predicates.base import Facts
from outplay.support import activity
from outplay.support.locks import COMPILER, holding

if TYPE_CHECKING:
    from outplay.rules.context import Context
    from outplay.rules.predicates.shapes import Derived

OVER = -2
"""The turn of a finished game."""
LISTED_SHIFT = 16

FUNCTIONS = {
    "turn": 1,
    "moves": 2,
    "ranked_moves": 4,
    "play": 2,
    "advance": 3,
    "copy": 2,
    "payoffs": 2,
    "estimate": 3,
    "key": 1,
    "unbanked_key": 2,
    "bounds": 2,
    "chance_weight": 3,
}
"""Each function's name, and how many arguments follow the context."""
OPTIONAL_FUNCTIONS = {"unseen": 1, "seat": 1, "redeal": 2, "observation": 2}


class Selection(enum.IntEnum):
    LEGAL = 0
    WORTH_SEARCHING = 1  # the legal moves, in a game without the hook
    TACTICAL = 2  # may be empty


class Feature(enum.IntFlag):
    """What a game says beyond its rules. Without a feature, the function gives the default."""

    ESTIMATE = 1
    PRIORITY = 2
    TACTICAL = 4
    BOUNDS = 8
    BANKED = 16
    POINTS = 32  # players play for their own payoffs, and not to beat each other
    SIMULTANEOUS = 64
    DRAWS = 128
    SECRETS = 256  # which comes with `DRAWS`
    EVEN_ODDS = 512  # every chance weight is 1
    UNCERTAIN = SIMULTANEOUS | DRAWS | SECRETS  # a line of moves doesn't say what the mover knows


def features_of(game: AnyGame, own_estimate: bool) -> Feature:
    hooks = {
        "estimate": Feature.ESTIMATE,
        "move_priority": Feature.PRIORITY,
        "tactical_moves": Feature.TACTICAL,
        "margin_bounds": Feature.BOUNDS,
        "soonest_result": Feature.BOUNDS,
        "banked_margin": Feature.BANKED,
    }
    features = Feature.ESTIMATE if own_estimate else Feature(0)
    for name, feature in hooks.items():
        if has_method(game, name):
            features |= feature
    if not has_method(game, "chance_weight"):
        features |= Feature.EVEN_ODDS
    if isinstance(layer(game, SharedSteps), Proxy):  # a rule sheet knows better, once it has seen
        features |= Feature.SIMULTANEOUS
    if layer(game, HoldsLuck):
        features |= Feature.DRAWS | (Feature.SECRETS if has_secrets(game) else 0)
    return features


def plays_for_points(table: "Table") -> bool:
    """Whether each player wants the highest payoff, rather than to finish first."""
    return table.players == 1 or bool(table.features & Feature.POINTS)


def require_open_turns(features: int) -> None:
    """For the depth-first searches."""
    if features & Feature.SECRETS:
        raise UnsuitedSearch(
            "this game has hidden information, and a depth-first search would see every card. "
            "Use mcts or auto"
        )
    if features & Feature.SIMULTANEOUS:
        raise UnsuitedSearch(
            "several players choose at once in this game, and a depth-first search would let one "
            "see the other's move. Use mcts or auto"
        )


def optional_functions(game: AnyGame) -> list[str]:
    """Those of `OPTIONAL_FUNCTIONS` that this game's table has."""
    has = {
        "unseen": layer(game, SharedSteps) is not None,
        "seat": player_count(game) != player_count(unwrapped(game)),
        "redeal": has_secrets(game),
        "observation": has_secrets(game) and has_method(game, "observation"),
    }
    return [name for name in OPTIONAL_FUNCTIONS if has[name]]


class Table(ctypes.Structure):
    _fields_ = (
        ("state_size", ctypes.c_int64),  # a multiple of 8
        ("players", ctypes.c_int64),
        ("features", ctypes.c_int64),
        # No payoff lies outside these. They are infinite unless the compiler proved them.
        ("lowest_payoff", ctypes.c_double),
        ("highest_payoff", ctypes.c_double),
        *((name, ctypes.c_void_p) for name in FUNCTIONS),
        *((name, ctypes.c_void_p) for name in OPTIONAL_FUNCTIONS),
        ("play_and_list", ctypes.c_void_p),
        ("count_moves", ctypes.c_void_p),
        ("playout", ctypes.c_void_p),
        ("expectations", ctypes.c_void_p),
        ("seats", ctypes.c_int64),  # 0 if each player is one
    )


class Playout(Struct):
    """Either way of choosing gives the very moves that a search would play one call at a time."""

    plies: int
    randoms: Ints  # 64 bits for each ply, used as by `Stream.below` or, for dice, `Stream.draw`
    log: int  # 0, or where to write each ply's mover and move, for the caller to record
    # Unless this is 0, choose(0, chooser, turn, count) picks a number below `count`, in place of
    # `randoms`. For a player, it finds the legal moves at `moves`.
    choose: int
    chooser: int
    moves: Ints


class Rules(ABC):
    """A filled table, and the translation between Python's values and the table's."""

    table: Table
    compiled: bool
    """If False the functions call CPython, and only one thread may use them."""
    slow_reason: str | None
    """Why the rules aren't compiled: the file, the line and the construct."""
    has_chance: bool
    """Whether dice came up in sample games. A search must still expect `CHANCE` if not."""
    bytes_per_state: int
    """What keeping one state really costs, Python objects included."""
    origin: AnyGame
    """A copy of the first position that these rules were asked for, to learn predicates from."""
    has_growing_state = False
    """Whether a container in the state gains items, so that a longer line may need more room."""
    listed: "Rules | None" = None
    """The same with their draws as chance moves, once a search has needed that."""
    fields: Mapping[type, Collection[str]] | None = None
    """For each class, the attributes that a state holds. None if it holds them all."""
    _facts: Facts | None = None

    @property
    def calls_python(self) -> bool:
        """Whether a search runs any of the user's code in CPython."""
        return not self.compiled

    def facts(self) -> Facts:
        """The game's predicates, made on first use."""
        if self._facts is not None:
            return self._facts
        with holding(COMPILER):
            if self._facts is None:
                with activity.compiling(f"Finding the predicates of {type(self.origin).__name__}"):
                    self._facts = self._make_facts()
            return self._facts

    @abstractmethod
    def _make_facts(self) -> Facts: ...

    def facts_by(self, derived: "Derived") -> Facts:
        """These predicates, which may have been derived from other samples, in another process."""
        raise NotImplementedError

    def equip(self, context: "Context") -> object:
        """Give a new thread's context what the functions need of it. Keep the result alive."""
        return None

    @abstractmethod
    def write_state(self, game: AnyGame, address: int) -> None:
        """Put a copy of the position `game` at `address`."""

    @abstractmethod
    def move_value(self, code: int) -> Any:
        """A Python value equal to the move that has this code."""

    @abstractmethod
    def move_code(self, move: Any) -> int:
        """The code of a legal move."""

    def interrupt(self, thread_id: int) -> None:  # noqa: B027
        """Free a thread that is stuck in the rules where `Fields.interrupt` can't reach it."""

    def expect_no_revisits(self) -> None:  # noqa: B027
        """The present search won't `advance` twice by one move, so nothing is worth keeping."""

    def in_use(self) -> AbstractContextManager[None]:
        """Entered around each search. Leaving raises `Misfit` if the result can't be trusted."""
        return nullcontext()


class WrappedRules(Rules):
    """Rules whose table goes through another."""

    def __init__(self, inner: Rules) -> None:
        self.inner, self.compiled, self.slow_reason = inner, inner.compiled, inner.slow_reason
        self.has_chance, self.bytes_per_state = inner.has_chance, inner.bytes_per_state

    @property
    def calls_python(self) -> bool:
        return self.inner.calls_python

    def _make_facts(self) -> Facts:
        return self.inner.facts()

    def equip(self, context: "Context") -> object:
        return self.inner.equip(context)

    def write_state(self, game: AnyGame, address: int) -> None:
        self.inner.write_state(game, address)

    def move_value(self, code: int) -> Any:
        return self.inner.move_value(code)

    def move_code(self, move: Any) -> int:
        return self.inner.move_code(move)

    def interrupt(self, thread_id: int) -> None:
        self.inner.interrupt(thread_id)

    def in_use(self) -> AbstractContextManager[None]:
        return self.inner.in_use()


class SuppliesRules(ABC):
    """A game that fills the table itself, in place of the compiler."""

    __slots__ = ()

    @abstractmethod
    def _rules(self, game: AnyGame, estimate: Estimate | None, compile: bool) -> Rules:
        """For `game`, which is this one inside any proxies. Asked again after a `Misfit`."""


class Misfit(Exception):
    """These rules assumed something that isn't so. `outplay.prepare.run` gets wider ones."""

    def __init__(self, position: AnyGame = None) -> None:
        self.position = position
        """The one that has no room, if that is the cause."""
