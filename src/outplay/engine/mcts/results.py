"""Reading the trees: each root move's statistics, the move to play, and the position's value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from outplay.engine.alphabeta.search import AT_LEAST, AT_MOST, EXACTLY
from outplay.engine.mcts.proofs import sure_of
from outplay.engine.mcts.rollout import Rollout
from outplay.engine.mcts.search import Search
from outplay.engine.mcts.tree import UNKNOWN_LENGTH, Node, node_at, read_edges, results_of
from outplay.game import CHANCE
from outplay.values import tidy

_ROUNDING = 1e-14


@dataclass(frozen=True)
class Proof:
    reward: float
    margin: float
    plies: int | None
    sure: int
    """Whether the true value is `AT_LEAST` this margin in these plies, `AT_MOST` that, or both."""

    @classmethod
    def of(cls, node: Node, player: int, players: int, extra_plies: int = 0) -> "Proof":
        results = results_of(node)
        plies = None if node.plies == UNKNOWN_LENGTH else node.plies + extra_plies
        return cls(results[player], results[players + player], plies, sure_of(node, player))

    @property
    def exact(self) -> bool:
        return self.sure == EXACTLY

    def rank(self, alone: bool) -> tuple[float, ...]:
        plies = math.inf if self.plies is None else self.plies
        haste = -plies if alone or self.margin > 0 else plies
        # Of two moves with the same line's result, perhaps only one can force it.
        return self.reward, self.margin, haste, self.sure & AT_LEAST


@dataclass
class Candidate:
    """A root move, over all the trees."""

    move: int
    search: Search | None
    """The one whose tree knows most about it."""
    most_visits: int = -1
    visits: int = 0
    total: float = 0.0
    proof: Proof | None = None
    odds: float | None = None
    """In a mixed strategy."""

    @property
    def reward(self) -> float:
        return self.proof.reward if self.proof else self.total / max(self.visits, 1)


@dataclass(frozen=True)
class Verdict:
    best: Candidate
    candidates: list[Candidate]
    value: float
    kind: Literal["margin", "reward"]
    plies: int | None = None
    exact: bool = False
    plan: list[int] | None = None


def judge(searches: list[Search]) -> Verdict:
    walk, turn = searches[0].walk, searches[0].tree.root.turn
    candidates = _candidates(searches, turn)
    planned = _by_plan(searches, candidates)
    if proven := [search for search in searches if search.tree.root.proven]:
        proved = _by_proof(proven, searches, candidates)
        return planned if planned and _is_shortcut(planned, proved) else proved
    if planned:
        return planned
    best = _best(candidates, walk, False, turn)
    playouts = sum(search.playouts for search in searches)
    if not (playouts if turn == CHANCE else best.visits or best.proof):  # none has ended in time
        return Verdict(best, candidates, even_reward(walk.players, walk.by_points), "reward")
    reward = best.reward
    if turn == CHANCE:
        reward = sum(search.first_players_total for search in searches) / playouts
    return Verdict(best, candidates, scaled(searches, reward), "reward")


def _by_proof(proven: list[Search], searches: list[Search], candidates: list[Candidate]) -> Verdict:
    """The value, the move and the line all come from one root, since trees' proofs may differ."""
    walk, turn = proven[0].walk, proven[0].tree.root.turn
    alone = walk.players == 1
    proofs = [(Proof.of(s.tree.root, max(turn, 0), walk.players), s) for s in proven]
    proof, search = max(proofs, key=lambda pair: (pair[0].exact, pair[0].rank(alone)))
    best = _best(_candidates([search], turn), walk, True, turn)
    if not (proof.exact or _is_forced(proof, walk)):
        return Verdict(best, candidates, scaled(searches, proof.reward), "reward")
    plies = proof.plies if proof.margin or alone else None
    return Verdict(best, candidates, tidy(proof.margin), "margin", plies, proof.exact)


def _by_plan(searches: list[Search], candidates: list[Candidate]) -> Verdict | None:
    """A plan may be older than the tree, so its first move may have no visits, or no edge."""
    planner = max(searches, key=lambda search: (search.plan_payoff, -search.plan_length))
    plan, payoff = planner.plan.read(planner.plan_length), planner.plan_payoff
    first = next((c for c in candidates if [c.move] == plan[:1]), None)
    if first is None:
        return None
    # Rounding, or playouts that were cut off, can lift a mean above every payoff that there is.
    best_mean = max((c.reward for c in candidates if c.visits), default=-math.inf)
    hope = min(best_mean, max(search.walk.highest for search in searches))
    if hope > payoff and not math.isclose(hope, payoff, rel_tol=_ROUNDING):
        return None
    best = replace(first, search=planner)
    return Verdict(best, candidates, tidy(payoff), "margin", len(plan), plan=plan)


def _is_shortcut(planned: Verdict, proved: Verdict) -> bool:
    """A proof ends at the first line with the best payoff, and a plan may know a shorter one."""
    return planned.value == proved.value and (planned.plies or 0) < (proved.plies or 0)


def even_reward(players: int, by_points: bool) -> float:
    """From 0 to 1: what to expect before any playout."""
    return 0.5 if by_points else 1 / players


def scaled(searches: Sequence[Any], reward: float) -> float:
    """From 0 to 1, within the range of the rewards seen."""
    lowest = min(search.walk.lowest for search in searches)
    highest = max(search.walk.highest for search in searches)
    return min(max((reward - lowest) / (highest - lowest), 0), 1) if highest > lowest else 0.5


def _is_forced(proof: Proof, walk: Rollout) -> bool:
    """Whether the winner can force this margin. With dice or a crowd, the reward says more."""
    if proof.plies is None:
        return False
    if walk.players == 1:
        return True
    winners_bound = AT_LEAST if proof.margin > 0 else AT_MOST if proof.margin < 0 else 0
    is_duel = walk.players == 2 and not walk.by_points
    return bool(proof.sure & winners_bound) and (is_duel or proof.plies == 1)


def _candidates(searches: list[Search], turn: int) -> list[Candidate]:
    found: dict[int, Candidate] = {}
    players = searches[0].walk.players
    for search in searches:
        for move, visits, mean, _, address in read_edges(search.tree.root):
            candidate = found.get(move) or found.setdefault(move, Candidate(move, search))
            candidate.visits += visits
            candidate.total += visits * mean
            if address and (child := node_at(address)).proven:
                proof, known = Proof.of(child, max(turn, 0), players, 1), candidate.proof
                if known is None or proof.exact > known.exact:
                    candidate.proof, candidate.search = proof, search
            elif candidate.proof is None and visits > candidate.most_visits:
                candidate.search, candidate.most_visits = search, visits
    return sorted(found.values(), key=lambda candidate: -candidate.visits)


def _best(candidates: list[Candidate], walk: Rollout, root_is_proven: bool, turn: int) -> Candidate:
    """The most visited move, unless a proof shows that another is better."""
    if turn == CHANCE:
        return candidates[0]
    ranks = {c.move: c.proof.rank(walk.players == 1) for c in candidates if c.proof}
    surest = max((c for c in candidates if c.proof), key=lambda c: ranks[c.move], default=None)
    unproven = [candidate for candidate in candidates if not candidate.proof]
    favourite = max(unproven, key=lambda c: (c.visits, c.reward), default=None)
    if surest is None or favourite is None:
        return surest or favourite or candidates[0]
    settles = root_is_proven or surest.reward >= walk.best_possible
    return surest if settles or surest.reward > favourite.reward else favourite
