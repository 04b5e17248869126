"""Playing one game of a match."""

import contextlib
import random
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from outplay.arena.playing import hangs
from outplay.arena.playing.asking import Forfeit, Players, ask_ahead
from outplay.arena.playing.board import Board
from outplay.arena.playing.plan import Plan, Ticket
from outplay.arena.playing.trace import RULES, Trace
from outplay.errors import OptionError, RulesError, moves_before, note_moves
from outplay.game import move_name, team_of
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.support.options import default_threads
from outplay.support.seeds import mix_seed
from outplay.support.tracebacks import describe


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
    _seed_generators(mix_seed(plan.seed, *ticket))
    with default_threads(1), contextlib.ExitStack() as cleanup, _stopping_at_errors(board):
        board.deal(plan, ticket)
        cleanup.callback((players := Players(plan, ticket, board, trace)).close)
        board.play_named(plan.opening(ticket))
        board.open(plan.opening_plies, plan.luck("opening", ticket))
        while (seat := board.roll_to_a_choice(dice)) is not None:
            if before_move:
                before_move()
            try:
                move = players.move(seat)
            except Forfeit as forfeit:
                team = team_of(plan.teams, seat)
                return PlayedGame(ticket, seating, board.names, None, team, str(forfeit))
            board.play(move)
        payoffs = checked.team_payoffs(board.game, plan.teams) if board.game.is_over() else None
    return PlayedGame(ticket, seating, board.names, payoffs)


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
                ask_ahead(plan, entrant, board.game, trace)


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
