"""Reading the trees: each root move's statistics, the move to play, and the position's value."""

import math
from dataclasses import dataclass
from typing import Literal

from outplay.game import CHANCE
from outplay.mcts.forest import KERNEL, Forest
from outplay.mcts.search import Search
from outplay.mcts.tree import UNKNOWN_LENGTH, Node, edges_of, results_of
from outplay.mcts.walk import Walk
from outplay.values import tidy


@dataclass(frozen=True)
class Proof:
    reward: float
    margin: float
    plies: int | None
    exact: bool

    @classmethod
    def of(cls, node: Node, player: int, players: int, extra_plies: int = 0) -> "Proof":
        results = results_of(node)
        plies = None if node.plies == UNKNOWN_LENGTH else node.plies + extra_plies
        return cls(results[player], results[players + player], plies, node.exact)

    def rank(self, alone: bool) -> tuple[float, ...]:
        plies = math.inf if self.plies is None else self.plies
        return self.reward, self.margin, -plies if alone or self.margin > 0 else plies


@dataclass
class Candidate:
    """A root move, over all the trees."""

    move: int
    search: Search
    """The one that knows most about it."""
    most_visits: int = -1
    visits: int = 0
    total: float = 0.0
    proof: Proof | None = None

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

    def line(self) -> list[int]:
        """Not while the search runs."""
        if self.plan:
            return self.plan
        search = self.best.search
        context = search.walk.line.context
        length = context.call(KERNEL[Search.best_line], search.address, self.best.move)
        return search.walk.played.read(length)


def judge(forest: Forest) -> Verdict:
    searches = forest.searches
    walk, turn = searches[0].walk, searches[0].tree.root.turn
    player, alone = max(turn, 0), walk.players == 1
    candidates = _candidates(searches, turn)
    proven = [search.tree.root for search in searches if search.tree.root.proven]
    best = _best(candidates, walk, bool(proven), turn)
    if proven:
        proofs = [Proof.of(root, player, walk.players) for root in proven]
        proof = next((p for p in proofs if p.exact), best.proof if turn != CHANCE else proofs[0])
        assert proof is not None
        if proof.exact or _holds_against_any_play(proof, walk):
            plies = proof.plies if proof.margin or alone else None
            exact = proof.exact or (proof.margin == 0 and not alone)
            return Verdict(best, candidates, tidy(proof.margin), "margin", plies, exact)
        return Verdict(best, candidates, scaled(searches, proof.reward), "reward")
    if turn == CHANCE:
        playouts = max(sum(search.playouts for search in searches), 1)
        mean = sum(search.first_players_total for search in searches) / playouts
        return Verdict(best, candidates, scaled(searches, mean), "reward")
    planner = max(searches, key=lambda search: (search.plan_payoff, -search.plan_length))
    if planner.plan_length and planner.plan_payoff >= max(c.reward for c in candidates if c.visits):
        plan = planner.plan.read(planner.plan_length)
        best = next(candidate for candidate in candidates if candidate.move == plan[0])
        return Verdict(best, candidates, tidy(planner.plan_payoff), "margin", len(plan), plan=plan)
    return Verdict(best, candidates, scaled(searches, best.reward), "reward")


def scaled(searches: list[Search], reward: float) -> float:
    """From 0 to 1, within the range of the rewards seen."""
    lowest = min(search.walk.lowest for search in searches)
    highest = max(search.walk.highest for search in searches)
    return min(max((reward - lowest) / (highest - lowest), 0), 1) if highest > lowest else 0.5


def _holds_against_any_play(proof: Proof, walk: Walk) -> bool:
    """Otherwise it rests on dice, or on each of several players serving itself."""
    is_duel = walk.players == 2 and not walk.by_points
    return proof.plies is not None and (is_duel or walk.players == 1 or proof.plies == 1)


def _candidates(searches: list[Search], turn: int) -> list[Candidate]:
    found: dict[int, Candidate] = {}
    players = searches[0].walk.players
    for search in searches:
        root = search.tree.root
        for edge in map(edges_of(root).at, range(root.count)):
            move, visits, child = edge.move, edge.visits, edge.child
            candidate = found.get(move) or found.setdefault(move, Candidate(move, search))
            candidate.visits += visits
            candidate.total += visits * edge.mean
            if child.address and child.proven:
                proof, known = Proof.of(child, max(turn, 0), players, 1), candidate.proof
                if known is None or proof.exact > known.exact:
                    candidate.proof, candidate.search = proof, search
            elif candidate.proof is None and visits > candidate.most_visits:
                candidate.search, candidate.most_visits = search, visits
    return sorted(found.values(), key=lambda candidate: -candidate.visits)


def _best(candidates: list[Candidate], walk: Walk, root_is_proven: bool, turn: int) -> Candidate:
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
