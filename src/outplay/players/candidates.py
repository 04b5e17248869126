"""The searches that `auto` considers for a game, with the favourite first."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from outplay.engine.mcts.traits import Traits
from outplay.game import Estimate
from outplay.network.estimate import LearntEstimate
from outplay.players.analysis import Searcher
from outplay.players.depth_first import Scout
from outplay.players.mcts import MCTS
from outplay.rules.table import Feature, Table

WIDEST_FOR_SCOUT = 40  # moves; beyond this it sees too few plies for an estimate to pay

Candidates: TypeAlias = dict[str, Callable[..., Searcher]]


@dataclass(frozen=True)
class Wishes:
    """What `auto` was told."""

    for_scout: dict[str, Any]
    for_mcts: dict[str, Any]
    estimate: Estimate | LearntEstimate | None
    """In place of the game's own."""
    shuns_estimates: bool


def candidates_for(table: Table, traits: Traits, wishes: Wishes) -> Candidates:
    """`table` has any hand-written estimate, and no learnt one."""
    learnt = wishes.estimate if isinstance(wishes.estimate, LearntEstimate) else None
    written = None if learnt else wishes.estimate
    learnt = learnt and learnt._unless_beaten()
    if wishes.for_scout:
        return {"scout": functools.partial(Scout, estimate=learnt or written, **wishes.for_scout)}
    mcts = functools.partial(MCTS, proofs=True, **wishes.for_mcts)
    switches = _switches_for(table, traits) | wishes.for_mcts
    found: Candidates = {"playouts": functools.partial(mcts, **switches)}
    if table.features & Feature.ESTIMATE and not (wishes.shuns_estimates or wishes.for_mcts):
        if table.players == 2 and not table.features & Feature.UNCERTAIN:
            scout: Candidates = {"scout": functools.partial(Scout, estimate=written)}
            found = scout | found if traits.branching <= WIDEST_FOR_SCOUT else found | scout
        found["guided"] = functools.partial(mcts, estimate=written or True, **switches)
    if not learnt:
        return found
    guided: Candidates = {"learnt": functools.partial(mcts, estimate=learnt)}
    return guided if learnt._has_helped else guided | found


def _switches_for(table: Table, traits: Traits) -> dict[str, Any]:
    if table.features & Feature.SECRETS:
        return {}  # what a move is worth depends on the deal, so MAST doesn't repay its cost
    if traits.suits_rave and not table.features & Feature.UNCERTAIN:
        return {"rave": True}
    return {"policy": "mast"} if traits.suits_mast else {}
