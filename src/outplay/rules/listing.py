"""Rules that draw random numbers, as the exact searches need them: with every outcome listed.

This table goes through another. A move that draws leads to a chance position, whose moves are the
scripts of its outcomes (see `chance/draws.py`).
"""

import math

from outplay.chance.draws import SAMPLING, Draws
from outplay.game import CHANCE, AnyGame
from outplay.limits import MAX_MOVES
from outplay.native.intrinsics import address_of, call2, call3, call4, call5, mix
from outplay.native.kernel import Kernel
from outplay.native.language import Floats, Ints, Struct, inline, native
from outplay.rules.context import Exit, draws_of, leave
from outplay.rules.predicates.base import Facts
from outplay.rules.table import (
    FUNCTIONS,
    OPTIONAL_FUNCTIONS,
    Feature,
    Rules,
    Selection,
    Table,
    WrappedRules,
)

UNLISTABLE = int(Exit.FIRST_FAULT) + (1 << 30)
"""The fault of a move that has too many outcomes, or continuous ones."""

_TACTICAL = int(Selection.TACTICAL)


class _Inner(Struct):
    turn: int
    moves: int
    ranked_moves: int
    advance: int
    copy: int
    payoffs: int
    estimate: int
    key: int
    chance_weight: int
    unseen: int
    seat: int
    redeal: int
    observation: int


class _Header(Struct):
    """The inner state follows it."""

    inner: _Inner
    is_drawing: bool
    move: int  # that is drawing. The inner state is still the one before it.


_HEADER_BYTES = _Header.item_size()


@native
def _body(state: _Header) -> int:
    return address_of(state) + _HEADER_BYTES


@inline
def _try(context: int, state: _Header, move: int, script: int) -> int:
    """Put one outcome in the scratch state, and return its turn."""
    draws = draws_of(context)
    draws.follow(script)
    next_turn = call4(state.inner.advance, context, _body(state), address_of(draws.scratch), move)
    draws.mode = SAMPLING
    if draws.refusal:
        leave(context, UNLISTABLE)
    return next_turn


@native
def turn(context: int, state: _Header) -> int:
    return CHANCE if state.is_drawing else call2(state.inner.turn, context, _body(state))


@native
def moves(context: int, state: _Header, out: Ints) -> int:
    if not state.is_drawing:
        return call3(state.inner.moves, context, _body(state), address_of(out))
    count = script = 0
    while script or not count:
        if count == MAX_MOVES:
            leave(context, UNLISTABLE)
        _try(context, state, state.move, script)
        out[count], script = script, draws_of(context).following
        count += 1
    return count


@native
def ranked_moves(context: int, state: _Header, selection: int, out: Ints, ranks: Floats) -> int:
    if state.is_drawing:
        return 0 if selection == _TACTICAL else moves(context, state, out)
    function = state.inner.ranked_moves
    return call5(function, context, _body(state), selection, address_of(out), address_of(ranks))


@native
def advance(context: int, state: _Header, child: _Header, move: int) -> int:
    draws: Draws = draws_of(context)
    inner, was_drawing = state.inner, state.is_drawing
    if was_drawing:
        next_turn = _try(context, state, state.move, move)
    else:
        next_turn = _try(context, state, move, 0)
    child.inner, child.is_drawing, child.move = inner, not was_drawing and draws.ways > 1, move
    if not child.is_drawing:
        call3(inner.copy, context, address_of(draws.scratch), _body(child))
        return next_turn
    if address_of(child) != address_of(state):
        call3(inner.copy, context, _body(state), _body(child))
    return CHANCE


@native
def play(context: int, state: _Header, move: int) -> int:
    return advance(context, state, state, move)


@native
def copy(context: int, state: _Header, target: _Header) -> None:
    target.inner, target.is_drawing, target.move = state.inner, state.is_drawing, state.move
    call3(state.inner.copy, context, _body(state), _body(target))


@native
def payoffs(context: int, state: _Header, out: Floats) -> None:
    call3(state.inner.payoffs, context, _body(state), address_of(out))


@native
def estimate(context: int, state: _Header, player: int, out: Floats) -> None:
    """While a move is drawing, the mean over its outcomes that don't end the game."""
    if not state.is_drawing:
        call4(state.inner.estimate, context, _body(state), player, address_of(out))
        return
    draws, total, weight, script, count = draws_of(context), 0.0, 0.0, 0, 0
    while (script or not count) and count < MAX_MOVES:
        if _try(context, state, state.move, script) >= CHANCE:
            odds = draws.odds
            call4(state.inner.estimate, context, address_of(draws.scratch), player, address_of(out))
            total, weight = total + odds * min(max(out[0], -1e200), 1e200), weight + odds
        script, count = draws.following, count + 1
    out[0] = total / weight if weight else 0.0


@native
def key(context: int, state: _Header) -> int:
    inner = call2(state.inner.key, context, _body(state))
    return mix(inner, mix(state.move, state.move)) if state.is_drawing else inner


@native
def unbanked_key(context: int, state: _Header, out: Floats) -> int:
    out[0] = 0.0
    return key(context, state)


@native
def bounds(context: int, state: _Header, out: Floats) -> None:
    out[0], out[1], out[2], out[3] = -math.inf, math.inf, 1.0, 1.0


@native
def chance_weight(context: int, state: _Header, move: int, out: Floats) -> None:
    if state.is_drawing:
        _try(context, state, state.move, move)
        out[0] = draws_of(context).odds
    else:
        call4(state.inner.chance_weight, context, _body(state), move, address_of(out))


@native
def unseen(context: int, state: _Header) -> int:
    return call2(state.inner.unseen, context, _body(state))


@native
def seat(context: int, state: _Header) -> int:
    return call2(state.inner.seat, context, _body(state))


@native
def redeal(context: int, state: _Header, number: int) -> None:
    call3(state.inner.redeal, context, _body(state), number)


@native
def observation(context: int, state: _Header, number: int) -> int:
    return call3(state.inner.observation, context, _body(state), number)


_TABLE = {name: globals()[name] for name in (*FUNCTIONS, *OPTIONAL_FUNCTIONS)}
_KERNEL = Kernel("the listing of draws", *_TABLE.values())


class ListedRules(WrappedRules):
    def __init__(self, inner: Rules) -> None:
        _KERNEL.load()
        super().__init__(inner)
        table = inner.table
        self._functions = _Inner(**{name: getattr(table, name) or 0 for name in _Inner.fields})
        # The hooks on margins speak of the mover, and a move that is drawing has none.
        features = Feature(table.features) & ~(Feature.BOUNDS | Feature.BANKED | Feature.DRAWS)
        features &= ~Feature.EVEN_ODDS
        self.table = Table(
            _HEADER_BYTES + table.state_size,
            table.players,
            features,
            table.lowest_payoff,
            table.highest_payoff,
            seats=table.seats,
            **{name: _KERNEL[entry] for name, entry in _TABLE.items() if getattr(table, name)},
        )

    def _make_facts(self) -> Facts:
        raise NotImplementedError("the searches that learn from predicates sample their draws")

    def write_state(self, game: AnyGame, address: int) -> None:
        header = _Header.view(address)
        header.inner, header.is_drawing = self._functions, False
        self.inner.write_state(game, address + _HEADER_BYTES)


def listed(rules: Rules) -> Rules:
    if not rules.table.features & Feature.DRAWS:
        return rules
    rules.listed = rules.listed or ListedRules(rules)
    return rules.listed
