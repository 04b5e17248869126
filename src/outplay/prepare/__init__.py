"""Getting a game its table of functions, and keeping a search right when native code gives up."""

from collections.abc import Callable
from typing import TypeVar

from outplay.errors import note_moves
from outplay.game import AnyGame, Estimate, layer
from outplay.network.estimate import LearntEstimate
from outplay.prepare.request import Request, SuppliedRequest
from outplay.rules.bridge.callbacks import Bridge, SharedDataChanged
from outplay.rules.context import Fault
from outplay.rules.listing import UNLISTABLE, listed
from outplay.rules.replay import names_of, replay
from outplay.rules.retracing import retrace, unlistable
from outplay.rules.table import Misfit, Rules, SuppliesRules

Result = TypeVar("Result")


def _request(game: AnyGame, estimate: Estimate | None, compile: bool) -> Request | SuppliedRequest:
    return (SuppliedRequest if layer(game, SuppliesRules) else Request)(game, estimate, compile)


def rules_for(game: AnyGame, *, estimate: Estimate | None = None, compile: bool = True) -> Rules:
    """The same object for as long as the rules, and the constants in `game`, are the same."""
    return _request(game, estimate, compile).rules


def run(
    game: AnyGame,
    job: Callable[[Rules], Result],
    *,
    estimate: Estimate | LearntEstimate | None = None,
    compile: bool = True,
    lists_draws: bool = False,
) -> Result:
    """`job(rules)`, started again with wider rules for as long as a guess in them proves wrong.

    If the user's rules are at fault, their exception is raised with the moves that led to it.
    With `lists_draws`, the job sees any random numbers of the rules as chance moves.
    """
    learnt = None
    if isinstance(estimate, LearntEstimate):
        learnt, estimate = estimate, None
    request = _request(game, estimate, compile)
    while True:
        rules = request.rules
        if rules.calls_python:
            request.watch_outside()
        used = rules
        if learnt:
            from outplay.network.rules import with_estimate  # slow to import

            used = with_estimate(rules, learnt, game)
        used = listed(used) if lists_draws else used
        fault = misfit = None
        try:
            with rules.in_use():
                result = job(used)
        except Misfit as error:
            misfit = error.position
        except Fault as error:
            fault = error.with_traceback(None)
        else:
            if rules.calls_python:
                request.review_outside()
            return result
        # Outside the handler, so that the user's exception isn't chained to ours.
        failure = rules.failure if fault and isinstance(rules, Bridge) else None
        if isinstance(failure, SharedDataChanged) and isinstance(request, Request):
            request.resume()
            continue
        request.watch_outside()
        try:
            start, moves = (
                retrace(game if fault.root is None else fault.root, used, fault)
                if fault
                else (game, [])
            )
            if fault and fault.code == UNLISTABLE:
                raise unlistable(start, moves)
            steps = replay(start, moves, estimate) if fault else []
        finally:
            request.review_outside()  # a leak is the cause of any error that follows from it
        if fault and failure:
            note_moves(failure, names_of(start, moves))
            raise failure
        request.widen(rules, fault.code if fault else None, steps, misfit)
