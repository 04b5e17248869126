"""Asking a player for a move, and deciding whose fault an exception is."""

import contextlib
import math
import reprlib
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from outplay.arena.playing import hangs
from outplay.arena.playing.board import Board
from outplay.arena.playing.entrants import Entrant
from outplay.arena.playing.plan import Plan, Ticket
from outplay.arena.playing.seats import Clocks, Historian
from outplay.arena.playing.trace import RULES, SEARCH, Trace
from outplay.errors import (
    IllegalMoveError,
    OptionError,
    OutplayError,
    Resignation,
    RulesError,
    moves_before,
)
from outplay.game import AnyGame, for_user, team_of
from outplay.introspect.copying import copy_game
from outplay.position.record import move_reader
from outplay.position.views import as_known_to_mover
from outplay.programs.base import Program
from outplay.rules import checked
from outplay.support.seeds import mix_seed
from outplay.support.tracebacks import describe

RESIGNED = "resigned"
"""The `reason` of a game that was given up. It scores like a forfeit, but isn't one."""


class Forfeit(Exception):
    """With the reason."""


class Players:
    """Those of one game, from the position as dealt. Each is made when it first has to move."""

    def __init__(self, plan: Plan, ticket: Ticket, board: Board, trace: Trace) -> None:
        self._plan, self._ticket, self._board, self._trace = plan, ticket, board, trace
        self._seating, self._clocks = plan.seating(ticket), Clocks(plan)
        self._historian = Historian(plan, copy_game(board.game) if plan.lead_in else None)
        self._seated: dict[int, Any] = {}
        self._terms: dict[int, tuple[int, float]] = {}

    def move(self, seat: int) -> Any:
        """A legal move. Raises `Forfeit`."""
        plan, names, trace = self._plan, self._board.names, self._trace
        entrant = plan.entrants[self._seating[team := team_of(plan.teams, seat)]]
        legal = checked.legal_moves(self._board.game)
        position = as_known_to_mover(self._board.game, self._seed(len(names)))
        read = move_reader(None)
        if not entrant.built_in:
            position = copy_game(position)
            read, position = move_reader(position), for_user(position, to_choose=True)
        extras = {
            name: self._clocks.of(team) if name == "clock" else self._historian.history(names, seat)
            for name in entrant.asks_for
        }
        with _answering_for(entrant, self._seated, seat, trace):
            if seat not in self._seated:
                self._seat(entrant, seat, team)
            trace.enter(*self._terms[seat], built_in=entrant.built_in)
            choose = self._seated[seat].choose
            if plan.clock:
                chosen = self._on_the_clock(entrant, team, lambda: choose(position, **extras))
            else:
                chosen = choose(position, **extras)
            move = _among(legal, chosen, read)
            trace.enter(RULES, hangs.rules_allowance(plan))
        return move

    def close(self) -> None:
        for player in self._seated.values():
            if isinstance(player, Program):
                self._trace.rest()
                player.close()

    def _seed(self, number: int) -> int:
        return mix_seed(self._plan.seed, *self._ticket, number)

    def _seat(self, entrant: Entrant, seat: int, team: int) -> None:
        self._trace.record(self._board.names)
        self._trace.enter(*_terms(self._plan, entrant, None, team), built_in=entrant.built_in)
        made = entrant.for_game(self._seed(seat))
        self._seated[seat] = self._clocks.paced(made, team)
        self._terms[seat] = _terms(self._plan, entrant, self._seated[seat], team)
        if isinstance(made, Program):
            made.patience, made.is_vetted = math.inf, True
            made.start()

    def _on_the_clock(self, entrant: Entrant, team: int, choose: Callable[[], Any]) -> Any:
        if not entrant.built_in:
            allowed = min(self._clocks.allowance(team), self._plan.hang_seconds or math.inf)
            self._trace.enter(team, allowed, allowed != self._plan.hang_seconds)
        with self._clocks.running(team, entrant.built_in):
            chosen = choose()
        if self._clocks.has_fallen(team):
            raise Forfeit(f"choose() {hangs.OUT_OF_TIME}")
        return chosen


def ask_ahead(plan: Plan, entrant: Entrant, game: AnyGame, trace: Trace) -> None:
    """Ask a built-in player outside any game. What would be a forfeit is left for one."""
    trace.rest()
    players = {0: entrant.for_game(0)}
    trace.enter(*_terms(plan, entrant, players[0], 0), built_in=True)
    with contextlib.suppress(Forfeit), _answering_for(entrant, players, 0, trace):
        players[0].choose(game)


def runs_users_code(entrant: Entrant) -> bool:
    return not entrant.built_in or _own_estimate(entrant.make()) is not None


def _terms(plan: Plan, entrant: Entrant, player: Any, seat: int) -> tuple[int, float]:
    """Who is to blame if this player doesn't answer, and after how long."""
    ours = entrant.built_in and _own_estimate(player) is None and not hangs.is_foreign(player)
    return SEARCH if ours else seat, hangs.player_allowance(plan, entrant, player)


def _among(legal: list[Any], move: Any, read: Callable[[Any], Any]) -> Any:
    try:
        move = read(move)
    except IllegalMoveError as error:
        raise Forfeit(f"choose() returned another move: {error}") from None
    equal = []
    with contextlib.suppress(ValueError):  # an array is neither equal nor unequal
        equal = [offered for offered in legal if offered == move]
    if not equal:
        raise Forfeit(
            f"choose() returned {reprlib.repr(move)}, which is not one of legal_moves(): "
            f"{reprlib.repr(legal)}"
        )
    # 1 and True are equal, but a game may offer both.
    return next((offered for offered in equal if type(offered) is type(move)), equal[0])


@contextlib.contextmanager
def _answering_for(
    entrant: Entrant, players: dict[int, Any], seat: int, trace: Trace
) -> Iterator[None]:
    """Turn a player's exception into a forfeit, unless a built-in search blames the game."""
    try:
        yield
    except Forfeit:
        raise
    except Resignation:
        raise Forfeit(RESIGNED) from None
    except hangs.Hung:
        if trace.step.seat < 0:
            raise
        raise Forfeit(f"choose() {hangs.complaint(trace.step)}") from None
    except (Exception, SystemExit) as error:
        if entrant.built_in and not _in_own_estimate(players.get(seat), error):
            if isinstance(error, RulesError) or moves_before(error) is not None:
                raise
            if isinstance(error, OutplayError):
                raise OptionError(f"{entrant.name} can't play: {error}") from None
        raise Forfeit(describe(error)) from None


def _own_estimate(player: Any) -> Any:
    """If it is a user's function."""
    estimate = getattr(player, "_given", {}).get("estimate")
    return estimate if callable(estimate) else None


def _in_own_estimate(player: Any, error: BaseException) -> bool:
    code = getattr(_own_estimate(player), "__code__", None)
    return any(frame.f_code is code for frame, _ in traceback.walk_tb(error.__traceback__))
