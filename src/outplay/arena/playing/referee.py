"""Playing one game of a match, and deciding whose fault an exception is."""

import contextlib
import math
import random
import reprlib
import threading
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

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
    note_moves,
)
from outplay.game import for_user, move_name, team_of
from outplay.introspect.copying import copy_game
from outplay.position.record import move_reader
from outplay.position.views import as_known_to_mover
from outplay.programs.base import Program
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.support.options import default_threads
from outplay.support.seeds import mix_seed
from outplay.support.tracebacks import describe

RESIGNED = "resigned"
"""The `reason` of a game that was given up. It scores like a forfeit, but isn't one."""


@dataclass(frozen=True)
class PlayedGame:
    """Plain data, so that it can be sent or stored."""

    ticket: Ticket
    seating: tuple[int, ...]
    moves: list[str]
    payoffs: list[float] | None = None
    """By seat, or by team if there are teams. None if the game was forfeited or cut off."""
    forfeited_by: int | None = None
    """A seat."""
    reason: str = ""


class Abandoned(Exception):
    """Raised between moves to drop a game, which can be played again from its ticket."""


class _Forfeit(Exception):
    pass


class _TracedBoard(Board):
    """Notes each move before the rules get it, in case they never come back."""

    def __init__(self, plan: Plan, trace: Trace) -> None:
        super().__init__(plan.game, plan.max_plies)
        self.trace, self._allowance = trace, hangs.rules_allowance(plan)
        self.over_to_the_rules()

    def deal(self, plan: Plan, ticket: Ticket) -> None:
        if (start := plan.start(ticket)) is not plan.game:
            self.game = start

    def over_to_the_rules(self) -> None:
        self.trace.record(self.names)
        self.trace.enter(RULES, self._allowance)

    def play(self, move: Any) -> None:
        self.names.append(move_name(self.game, move))
        self.over_to_the_rules()
        self.game.play(copy_move(move))


def play(
    plan: Plan,
    ticket: Ticket,
    trace: Trace | None = None,
    before_move: Callable[[], None] | None = None,
) -> PlayedGame:
    """Play one game. This reseeds the global generators: see `keeping_generators`."""
    trace = trace or Trace()
    seating, board = plan.seating(ticket), _TracedBoard(plan, trace)
    dice = plan.luck("dice", ticket)
    players: dict[int, Any] = {}
    terms: dict[int, tuple[int, float]] = {}
    clocks = Clocks(plan)
    _seed_generators(mix_seed(plan.seed, *ticket))
    with default_threads(1), _ending_programs(players, trace), _stopping_at_errors(board):
        board.deal(plan, ticket)
        historian = Historian(plan, copy_game(board.game) if plan.lead_in else None)
        board.play_named(plan.opening(ticket))
        board.open(plan.opening_plies, plan.luck("opening", ticket))
        while (seat := board.roll_to_a_choice(dice)) is not None:
            if before_move:
                before_move()
            entrant = plan.entrants[seating[team := team_of(plan.teams, seat)]]
            legal = checked.legal_moves(board.game)
            position = as_known_to_mover(board.game, mix_seed(plan.seed, *ticket, len(board.names)))
            read = move_reader(None)
            if not entrant.built_in:
                position = copy_game(position)
                read, position = move_reader(position), for_user(position, to_choose=True)
            extras = {
                name: clocks.of(team) if name == "clock" else historian.history(board.names, seat)
                for name in entrant.asks_for
            }
            try:
                with _answering_for(entrant, players, seat, trace):
                    if seat not in players:
                        trace.record(board.names)
                        trace.enter(*_terms(plan, entrant, None, team), built_in=entrant.built_in)
                        made = entrant.for_game(mix_seed(plan.seed, *ticket, seat))
                        players[seat] = clocks.paced(made, team)
                        terms[seat] = _terms(plan, entrant, players[seat], team)
                        if isinstance(made, Program):
                            made.patience, made.is_vetted = math.inf, True
                            made.start()
                    if plan.clock and not entrant.built_in:
                        allowed = min(clocks.allowance(team), plan.hang_seconds or math.inf)
                        trace.enter(team, allowed, allowed != plan.hang_seconds)
                    else:
                        trace.enter(*terms[seat], built_in=entrant.built_in)
                    with clocks.running(team, entrant.built_in):
                        chosen = players[seat].choose(position, **extras)
                    if clocks.has_fallen(team):
                        raise _Forfeit(f"choose() {hangs.OUT_OF_TIME}")
                    move = _among(legal, chosen, read)
                    trace.enter(RULES, hangs.rules_allowance(plan))
            except _Forfeit as forfeit:
                return PlayedGame(ticket, seating, board.names, None, team, str(forfeit))
            board.play(move)
        payoffs = checked.team_payoffs(board.game, plan.teams) if board.game.is_over() else None
    return PlayedGame(ticket, seating, board.names, payoffs)


@contextlib.contextmanager
def _ending_programs(players: dict[int, Any], trace: Trace) -> Iterator[None]:
    try:
        yield
    finally:
        for player in players.values():
            if isinstance(player, Program):
                trace.rest()
                player.close()


def runs_users_code(entrant: Entrant) -> bool:
    return not entrant.built_in or _own_estimate(entrant.make()) is not None


def _terms(plan: Plan, entrant: Entrant, player: Any, seat: int) -> tuple[int, float]:
    """Who is to blame if this player doesn't answer, and after how long."""
    ours = entrant.built_in and _own_estimate(player) is None and not hangs.is_foreign(player)
    return SEARCH if ours else seat, hangs.player_allowance(plan, entrant, player)


def warm_up(plan: Plan, trace: Trace | None = None) -> None:
    """Have each built-in player compile what it needs, or say why it can't play this game."""
    if trace is None:
        with hangs.interrupting_hangs(trace := Trace()):
            return warm_up(plan, trace)
    board = _TracedBoard(plan, trace)
    with _stopping_at_errors(board):
        finished = board.game.is_over()
    if finished:
        raise OptionError("the game is already over in the position given")
    if not any(entrant.built_in for entrant in plan.entrants):
        return
    trace.rest()
    from outplay.engine.threads import stopped_by  # slow to import, and users' bots don't need it

    at_once = threading.Event()
    at_once.set()
    with default_threads(1), stopped_by(at_once), _stopping_at_errors(board):
        board.over_to_the_rules()
        board.deal(plan, next(plan.tickets()))
        if board.roll_to_a_choice(plan.generator("dice", 0)) is None:
            return
        for entrant in plan.entrants:
            if entrant.built_in:
                trace.rest()
                players = {0: entrant.for_game(0)}
                trace.enter(*_terms(plan, entrant, players[0], 0), built_in=True)
                with contextlib.suppress(_Forfeit), _answering_for(entrant, players, 0, trace):
                    players[0].choose(board.game)


@contextlib.contextmanager
def keeping_generators() -> Iterator[None]:
    """Leave the caller's global random generators as they were."""
    state, numpy_state = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(state)
        np.random.set_state(numpy_state)


def _seed_generators(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)


def _among(legal: list[Any], move: Any, read: Callable[[Any], Any]) -> Any:
    try:
        move = read(move)
    except IllegalMoveError as error:
        raise _Forfeit(f"choose() returned another move: {error}") from None
    equal = []
    with contextlib.suppress(ValueError):  # an array is neither equal nor unequal
        equal = [offered for offered in legal if offered == move]
    if not equal:
        raise _Forfeit(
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
    except _Forfeit:
        raise
    except Resignation:
        raise _Forfeit(RESIGNED) from None
    except hangs.Hung:
        if trace.step.seat < 0:
            raise
        raise _Forfeit(f"choose() {hangs.complaint(trace.step)}") from None
    except (Exception, SystemExit) as error:
        if entrant.built_in and not _in_own_estimate(players.get(seat), error):
            if isinstance(error, RulesError) or moves_before(error) is not None:
                raise
            if isinstance(error, OutplayError):
                raise OptionError(f"{entrant.name} can't play: {error}") from None
        raise _Forfeit(describe(error)) from None


def _own_estimate(player: Any) -> Any:
    """If it is a user's function."""
    estimate = getattr(player, "_given", {}).get("estimate")
    return estimate if callable(estimate) else None


def _in_own_estimate(player: Any, error: BaseException) -> bool:
    code = getattr(_own_estimate(player), "__code__", None)
    return any(frame.f_code is code for frame, _ in traceback.walk_tb(error.__traceback__))


@contextlib.contextmanager
def _stopping_at_errors(board: _TracedBoard) -> Iterator[None]:
    """Raise `RulesError` for an error in the rules, as a user's class can't leave its process."""
    try:
        yield
    except (Abandoned, OptionError):
        raise
    except hangs.Hung:
        step = board.trace.step
        raise hangs.rules_failure(step.seat, hangs.complaint(step), board.names) from None
    except Exception as error:
        searched = moves_before(error)
        if searched is not None:  # its note counts from the position searched, not from the start
            error.__notes__ = [n for n in error.__notes__ if not n.startswith("This happened")]
        stop = RulesError(describe(error))
        note_moves(stop, [*board.names, *(searched or ())])
        raise stop from error
