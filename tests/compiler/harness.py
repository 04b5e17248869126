"""Runs a function both compiled and in CPython, by making its result the only move of a game."""

import collections
import queue
import types
import warnings

from outplay import prepare
from outplay.compiler.constructs.dispatch import intrinsic
from outplay.errors import SlowRulesWarning
from outplay.introspect.copying import copy_game
from outplay.native.memory import Block
from outplay.rules.context import Context


def keep_whole(game):
    """Has the compiler keep even the attributes that nothing reads, so that a test can."""


@intrinsic(keep_whole)
def _keep_whole(c, game):
    c.state.keep_whole(game.type)
    return game


def probe_class(function, cases):
    class Probe:
        players = 1
        player = 0

        def __init__(self):
            self.cases = cases
            self.number = 0
            self.arguments = cases[0]

        def outcome(self):
            try:
                return "gives", function(*self.arguments)
            except ZeroDivisionError:
                return "raises", "ZeroDivisionError"
            except IndexError:
                return "raises", "IndexError"
            except KeyError:
                return "raises", "KeyError"
            except ValueError:
                return "raises", "ValueError"
            except TypeError:
                return "raises", "TypeError"
            except (AttributeError, NameError, AssertionError, StopIteration, RuntimeError):
                return "raises", "another error"

        def legal_moves(self):
            return [self.outcome()]

        def play(self, move):
            self.number += 1
            if not self.is_over():
                self.arguments = self.cases[self.number]

        def is_over(self):
            return self.number == len(self.cases)

        def payoff(self, player):
            return 0

    return Probe


def native_results(game):
    def job(rules):
        context, state, moves = Context(), Block(rules.table.state_size), Block(64)
        rules.write_state(game, state.address)
        results = []
        for ply in range(len(game.cases)):
            context.call(rules.table.moves, state.address, moves.address)
            results.append(rules.move_value(moves.integers[0]))
            context.trail[ply], context.fields.trail_length = moves.integers[0], ply + 1
            context.call(rules.table.play, state.address, moves.integers[0])
        return results, rules.slow_reason

    with warnings.catch_warnings(action="ignore", category=SlowRulesWarning):
        return prepare.run(game, job)


def python_results(game):
    game, results = copy_game(game), []
    while not game.is_over():
        results.append(game.outcome())
        game.play(None)
    return results


def spelled(value):
    """Tells 1 from 1.0 from True, and 0.0 from -0.0, but not one order of a set from another."""
    if isinstance(value, set | frozenset):
        return type(value).__name__, sorted(map(repr, map(spelled, value)))
    if type(value) in (list, tuple):
        return type(value).__name__, [spelled(item) for item in value]
    if type(value) is collections.deque:
        return "deque", value.maxlen, spelled(list(value))
    if isinstance(value, queue.Queue):
        return type(value).__name__, spelled(list(value.queue))
    if isinstance(value, types.SimpleNamespace):
        return spelled(sorted(vars(value).items()))
    if hasattr(value, "dtype"):
        return str(value.dtype), spelled(value.tolist())
    if isinstance(value, dict):
        return type(value).__name__, [spelled(entry) for entry in value.items()]
    return repr(value)


def agree(function, cases):
    """`cases` are tuples of immutable arguments, which reach the function through the state."""
    game = probe_class(function, tuple(cases))()
    results, slow_reason = native_results(game)
    assert slow_reason is None, slow_reason
    for case, native, python in zip(cases, results, python_results(game), strict=True):
        assert spelled(native) == spelled(python), case


def refusal(function, *arguments):
    """Why the function doesn't compile. The bridge must still give CPython's result."""
    game = probe_class(function, (arguments,))()
    results, slow_reason = native_results(game)
    assert spelled(results) == spelled(python_results(game))
    assert slow_reason is not None
    return slow_reason
