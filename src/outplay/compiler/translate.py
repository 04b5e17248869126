"""From a game and sample positions to LLVM IR: passes over the rules until the types settle."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from outplay.compiler import entries
from outplay.compiler.analysis.forms import Form, ObjectForm
from outplay.compiler.analysis.inference import Inference
from outplay.compiler.analysis.state import GameState
from outplay.compiler.analysis.types import Float
from outplay.compiler.codegen import constants, moves
from outplay.compiler.codegen.emitter import Emitter
from outplay.compiler.problems import Assumptions, TrapSite, Unsupported
from outplay.game import AnyGame, Estimate, has_method
from outplay.limits import MAX_STATE_BYTES
from outplay.rules.context import LEAVE_IR
from outplay.rules.hook import BitSets

_MOST_PASSES = 120
_RECURSION_LIMIT = 20_000


@dataclass(frozen=True)
class Interface:
    """What CPython's side needs to know about compiled rules."""

    state: ObjectForm
    state_size: int
    move: Form
    move_size: int
    constants: tuple[str, ...]
    """The attributes whose values are built into the code."""
    traps: dict[int, TrapSite]
    payoff_range: tuple[float, float]
    hook: entries.Hook | None
    first_hook_trap: int


def translate(
    games: Sequence[AnyGame],
    sample_moves: list[Any],
    estimate: Estimate | None,
    lasting: Iterable[Any],
    assumptions: Assumptions,
) -> tuple[str, Interface]:
    """Constants are read from `games[0]`. Raises `Unsupported`."""
    has_hook = has_method(games[0], "predicates") and assumptions.hook_problem is None
    hook = entries.Hook(BitSets.of(list(games))) if has_hook else None
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    try:
        c = _settle(games, sample_moves, estimate, list(lasting), assumptions, hook)
    finally:
        sys.setrecursionlimit(limit)
    for place, check in c.deferred_checks:
        try:
            check()
        except Unsupported as problem:
            problem.place = place
            c.problems.append(problem)
    if c.problems:
        raise c.problems[0]
    if entries.state_size(c) > MAX_STATE_BYTES:
        raise Unsupported(f"a state of over {MAX_STATE_BYTES:,} changing bytes")
    return "\n".join([LEAVE_IR, *constants.render(c), str(c.module)]), _interface(c, hook)


def _settle(
    games: Sequence[AnyGame],
    sample_moves: list[Any],
    estimate: Estimate | None,
    lasting: list[Any],
    assumptions: Assumptions,
    hook: entries.Hook | None,
) -> Emitter:
    changing: set[str] = set()
    inference = None
    for _ in range(_MOST_PASSES):
        if inference is None:
            inference = Inference(assumptions, lasting)
            state = GameState(inference, games, sample_moves, changing)
        inference.changed = False
        c = Emitter(inference, state)
        entries.generate(c, estimate, hook)
        if mistaken := state.mistaken_constants():
            # Start afresh: types learnt from a false constant would make slower code.
            changing, inference = state.changing | mistaken, None
        elif not inference.changed:
            return c
    raise c.problems[0] if c.problems else Unsupported("data that nests ever more deeply")


def _interface(c: Emitter, hook: entries.Hook | None) -> Interface:
    state = c.layout.content(c.state.box)
    assert isinstance(state, ObjectForm)
    ranges = [payoff.type for payoff in c.payoffs if isinstance(payoff.type, Float)]
    lowest = min((range_.low for range_ in ranges), default=-math.inf)
    highest = max((range_.high for range_ in ranges), default=math.inf)
    return Interface(
        state,
        entries.state_size(c),
        c.layout.form(c.state.move.type, True),
        moves.packed_size(c),
        tuple(sorted(c.state.constants)),
        {code: site for site, code in c.trap_sites.items()},
        (float(lowest), float(highest)),
        hook,
        c.first_hook_trap,
    )
