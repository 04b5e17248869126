"""Getting a game its table of functions, and keeping a search right when native code gives up."""

from collections.abc import Callable
from typing import TypeVar

from outplay.errors import note_moves
from outplay.game import AnyGame, Estimate
from outplay.prepare.request import Request, SuppliedRequest
from outplay.rules.bridge.callbacks import Bridge, SharedDataChanged
from outplay.rules.context import Fault
from outplay.rules.replay import names_of, replay
from outplay.rules.table import Misfit, Rules, SuppliesRules

Result = TypeVar("Result")


def _request(game: AnyGame, estimate: Estimate | None, compile: bool) -> Request | SuppliedRequest:
    return (SuppliedRequest if isinstance(game, SuppliesRules) else Request)(
        game, estimate, compile
    )


def rules_for(game: AnyGame, *, estimate: Estimate | None = None, compile: bool = True) -> Rules:
    """The same object for as long as the rules, and the constants in `game`, are the same."""
    return _request(game, estimate, compile).rules


def run(
    game: AnyGame,
    job: Callable[[Rules], Result],
    *,
    estimate: Estimate | None = None,
    compile: bool = True,
) -> Result:
    """`job(rules)`, started again with wider rules for as long as a guess in them proves wrong.

    If the user's rules are at fault, their exception is raised with the moves that led to it.
    """
    request = _request(game, estimate, compile)
    while True:
        rules = request.rules
        if rules.calls_python:
            request.watch_outside()
        try:
            with rules.in_use():
                result = job(rules)
        except Misfit:
            code, moves = None, []
        except Fault as fault:
            code, moves = fault.code, [rules.move_value(move) for move in fault.trail]
        else:
            if rules.calls_python:
                request.review_outside()
            return result
        # Outside the handler, so that the user's exception isn't chained to ours.
        failure = rules.failure if code is not None and isinstance(rules, Bridge) else None
        if isinstance(failure, SharedDataChanged) and isinstance(request, Request):
            request.resume()
            continue
        request.watch_outside()
        try:
            steps = [] if code is None else replay(game, moves, estimate)
        finally:
            request.review_outside()  # a leak is the cause of any error that follows from it
        if failure:
            note_moves(failure, names_of(game, moves))
            raise failure
        request.widen(rules, code, steps)
