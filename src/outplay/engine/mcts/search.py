"""UCT: descend the tree, add a node, play out, and back up each player's own reward."""

import math

from outplay.engine.line import Line
from outplay.engine.mcts.guide import Guide
from outplay.engine.mcts.playout import Playouts
from outplay.engine.mcts.policies.base import Policy
from outplay.engine.mcts.proofs import any_as_good, best_proven, prove_ending, proven_above, settle
from outplay.engine.mcts.rave import Rave
from outplay.engine.mcts.rollout import NO_WIN, Rollout
from outplay.engine.mcts.settings import Settings
from outplay.engine.mcts.tree import (
    Edge,
    Node,
    Tree,
    child_of,
    edges_of,
    exists,
    fetch,
    node_at,
    results_of,
)
from outplay.engine.threads import KEEP_GOING
from outplay.game import CHANCE
from outplay.limits import MAX_PLIES
from outplay.native.language import Floats, Ints, Struct, inline, native
from outplay.rules.table import OVER

_DEEPEST = MAX_PLIES // 2
_TABULATED_VISITS = 1 << 12
_SETTLED = 0
_VISITS_TO_TRUST = 32


class _Step(Struct):
    node: Node
    edge: Edge
    preferred: (
        Node  # a proven child that the mover would choose, and that `edge` is explored in place of
    )


class Search(Struct):
    """One thread's tree and playouts."""

    walk: Rollout
    tree: Tree
    policy: Policy
    playing: Playouts

    playouts: int
    most_playouts: int
    most_nodes: int
    deepest: int
    first_players_total: float
    is_full: bool  # with an estimate, the search then waits for the tree to be thinned

    # Alone and without dice, the best playout is a plan that can simply be followed.
    plan: Ints
    plan_length: int
    plan_payoff: float

    _exploration: float
    _proofs: bool
    _takes_wins: bool
    _uses_rave: bool
    _rave: Rave
    _guided: bool
    _guide: Guide
    _path: _Step
    _reaches: Floats

    def __init__(self, line: Line, settings: Settings, memory: int, seed: int) -> None:
        players = line.rules.table.players
        walk = Rollout(line, settings.by_points(line.rules.table), seed)
        policy = settings.policy.make(walk, settings.tuning, memory)
        tree = Tree(memory - policy.reserved_bytes, players, settings.rave, settings.estimated)
        playing, rave = Playouts(walk, policy, settings), Rave(tree, walk)
        super().__init__(
            walk=walk,
            tree=tree,
            policy=policy,
            playing=playing,
            plan=Ints.array(MAX_PLIES),
            plan_payoff=-math.inf,
            _exploration=settings.exploration,
            _proofs=settings.proofs,
            _takes_wins=settings.take_wins,
            _uses_rave=settings.rave,
            _rave=rave,
            _guided=settings.estimated,
            _path=_Step.array(_DEEPEST),
            _reaches=Floats.array(_TABULATED_VISITS),
        )
        if settings.estimated:
            blended = rave if settings.rave else None
            self._guide = Guide(tree, walk, playing.guesser, blended, settings.minimax_share)

    @native
    def open_root(self, has_moved_on: int) -> None:
        """Keep the tree's root, if it has one."""
        if self._reaches[2] == 0:
            for visits in range(2, _TABULATED_VISITS):
                self._reaches[visits] = math.sqrt(math.log(visits))
        if has_moved_on:
            self.policy.fade()
        if self._guided:
            self.playing.guesser.gauge()
        self.walk.restart()
        if not exists(self.tree.root):
            self.tree.root = self._expand(False)

    @native
    def take_win_at_root(self) -> None:
        """After `open_root`: if a move wins at once, make it the root's only one."""
        walk = self.walk
        if walk.turn != CHANCE:
            count = walk.list_moves()
            winner = self._guide.look(count) if self._guided else walk.winning_index(count)
            if winner != NO_WIN:
                self.tree.clear()
                self.tree.root = self._add_choice(count, winner)
                self.plan_length, self.plan_payoff = 0, -math.inf

    @native
    def run(self) -> int:
        root, line = self.tree.root, self.walk.line
        while not root.proven and self.plan_payoff < self.walk.best_possible:
            if self.playouts >= self.most_playouts or line.nodes >= self.most_nodes or self.is_full:
                return KEEP_GOING
            self._iterate()
        return _SETTLED

    @inline
    def _iterate(self) -> None:
        walk = self.walk
        walk.restart()
        self.policy.begin()
        leaf = self._descend()
        depth = walk.length
        if exists(leaf) and leaf.proven:
            self._take_rewards(leaf)
        elif exists(leaf):
            self._guide.appraise(leaf)
            self.playing.run_with(self._guide.value)
        else:
            if self._guided:
                self.playing.run_with_estimate()
            else:
                self.playing.run()
            if walk.turn == OVER and walk.length == depth:
                self._add_ending(self._path.at(depth - 1).edge)
        self.policy.learn()
        if walk.players == 1 and walk.turn == OVER:
            self._keep_if_best()
        self._back_up(depth)
        self.playouts += 1
        self.first_players_total += walk.rewards[0]
        self.deepest = max(self.deepest, depth)

    @inline
    def _descend(self) -> Node:
        """Follow the tree to a proven node, a position with no node, or a node with new guesses."""
        walk, node = self.walk, self.tree.root
        while exists(node) and not node.proven:
            step = self._path.at(walk.length)
            step.preferred = node_at(0)
            edge = self._select(node)
            if not edge.doubt and node.turn != CHANCE:
                # Nothing more can be learnt there, so spend the playout on a move still in doubt.
                step.preferred = any_as_good(node, edge, walk)
                edge = self._best_unproven(node, edge)
            elif node.unproven < node.count and edge.visits and node.turn != CHANCE:
                step.preferred = proven_above(node, edge.mean, walk)
            step.node, step.edge = node, edge
            fetch(edge.child)  # while the move is played
            walk.play(edge.move)
            self.policy.note()
            node = edge.child
            if exists(node) or walk.turn == OVER or walk.length >= _DEEPEST:
                continue
            if edge.visits or self._guided:
                node = edge.child = self._expand(self._proofs or self._takes_wins)
                if self._guided and exists(node) and node.count > 1:
                    break
        return node

    @inline
    def _select(self, node: Node) -> Edge:
        if node.turn == CHANCE:
            return self._roll(node)
        if not (self._uses_rave or self._guided) and node.tried < node.count:
            return self._untried(node)
        if self.walk.is_range_open and node.visits & 3 == 0:
            edge = edges_of(node).at((node.visits >> 2) % node.count)
            if edge.doubt and self.walk.is_neglected(edge.visits, node.visits, node.count):
                return edge
        if self._guided:
            return self._guide.select(node, self._reach(node.visits + 1), False)
        reach = self._reach(node.visits)
        if self._uses_rave:
            return self._rave.select(node, reach)
        edges = edges_of(node)
        best, highest = 0, -math.inf
        for index in range(node.count):
            score = edges.at(index).mean + reach * edges.at(index).doubt
            best = index if score > highest else best
            highest = score if score > highest else highest
        return edges.at(best)

    @inline
    def _reach(self, visits: int) -> float:
        """The factor of an edge's doubt in UCT's bonus, c * sqrt(ln N / n)."""
        root = self._reaches[visits] if visits < _TABULATED_VISITS else math.sqrt(math.log(visits))
        return root * self._exploration * self.walk.span()

    @native
    def _best_unproven(self, node: Node, otherwise: Edge) -> Edge:
        if self._guided:
            edge = self._guide.select(node, self._reach(node.visits + 1), True)
            return edge if edge.doubt else otherwise
        best, highest, reach = otherwise, -math.inf, self._reach(node.visits)
        for index in range(node.count):
            edge = edges_of(node).at(index)
            score = edge.mean + reach * edge.doubt if edge.visits else math.inf
            if edge.doubt and score > highest:
                best, highest = edge, score
        return best

    @native
    def _untried(self, node: Node) -> Edge:
        """The policy orders a node's untried moves too."""
        first, left = edges_of(node).at(node.tried), node.count - node.tried
        if self.policy.learns:
            for index in range(left):
                self.walk.moves[index] = first.at(index).move
        chosen = first.at(self.policy.pick(left))
        first.move, chosen.move = chosen.move, first.move
        node.tried += 1
        return first

    @native
    def _roll(self, node: Node) -> Edge:
        edges, index, drawn = edges_of(node), 0, self.walk.random.fraction()
        while index < node.count - 1 and drawn >= edges.at(index).mean:
            drawn -= edges.at(index).mean
            index += 1
        return edges.at(index)

    @native
    def _expand(self, takes_wins: bool) -> Node:
        """A node for the walk's position, or null if the tree is full."""
        walk, tree = self.walk, self.tree
        count = walk.list_moves()
        if not tree.has_room(count):
            self.is_full = self._guided and tree.is_worth_thinning()
            return node_at(0)
        if walk.turn == CHANCE:
            return self._expand_chance(count)
        if self._guided:
            winner = self._guide.look(count)
            return self._add_choice(count, winner if takes_wins else NO_WIN)
        return self._add_choice(count, walk.winning_index(count) if takes_wins else NO_WIN)

    @inline
    def _add_choice(self, count: int, winner: int) -> Node:
        walk, tree = self.walk, self.tree
        if winner == NO_WIN:
            node = tree.add(walk.turn, walk.moves, count)
        else:
            node = tree.add(walk.turn, walk.moves.at(winner), 1)
            node.unproven = count  # the moves left out might have won by more
        if self._uses_rave:
            self._rave.open(node)
        if self._guided:
            self._guide.open(node, max(winner, 0))
        return node

    @native
    def _expand_chance(self, count: int) -> Node:
        walk = self.walk
        odds, possible, before = walk.odds(count), 0, 0.0
        total = odds[count - 1]
        for index in range(count):
            weight, before = odds[index] - before, odds[index]
            if weight > 0:
                walk.moves[possible], odds[possible] = walk.moves[index], weight
                possible += 1
        if self._guided:
            self._guide.look(possible)
        node = self.tree.add(CHANCE, walk.moves, possible)
        for index in range(possible):
            edges_of(node).at(index).mean = odds[index] / total
        if self._guided:
            self._guide.open(node, 0)
        return node

    @native
    def _add_ending(self, edge: Edge) -> None:
        if self.tree.has_room(0):
            edge.child = self.tree.add(OVER, self.walk.moves, 0)
            prove_ending(edge.child, self.walk)

    @inline
    def _back_up(self, depth: int) -> None:
        walk, has_news = self.walk, self._guided
        if self._uses_rave:
            self._rave.note_moves()
        for ply in range(depth - 1, -1, -1):
            node, edge = self._path.at(ply).node, self._path.at(ply).edge
            node.visits += 1
            edge.visits += 1
            if edge.doubt and self._proofs and exists(edge.child) and edge.child.proven:
                settle(node, edge, walk)
            elif edge.doubt and node.turn != CHANCE:
                share = 1 / (edge.visits + self._guided)  # a guess counts as a visit
                edge.mean += share * (walk.rewards[node.turn] - edge.mean)
                edge.doubt = math.sqrt(share)
            if has_news or (self._guided and not edge.doubt):
                has_news = self._guide.back_up(node, edge)
            if self._uses_rave and node.turn != CHANCE:
                self._rave.update(node, ply)
            if exists(self._path.at(ply).preferred):
                self._take_rewards(self._path.at(ply).preferred)

    @native
    def _take_rewards(self, proven: Node) -> None:
        for player in range(self.walk.players):
            self.walk.rewards[player] = results_of(proven)[player]

    @native
    def _keep_if_best(self) -> None:
        walk = self.walk
        payoff, shorter = walk.rewards[0], walk.length < self.plan_length
        if payoff < self.plan_payoff or (payoff == self.plan_payoff and not shorter):
            return
        for ply in range(walk.length):
            if walk.movers[ply] == CHANCE:
                return
        for ply in range(walk.length):
            self.plan[ply] = walk.played[ply]
        self.plan_length, self.plan_payoff = walk.length, payoff

    @native
    def best_line(self, move: int) -> int:
        """Leave the line expected after a root move in the walk's `played`. Returns its length."""
        node, length = child_of(self.tree.root, move), 1
        self.walk.played[0] = move
        while exists(node) and node.count and (node.proven or node.visits >= _VISITS_TO_TRUST):
            edge = _most_visited(node)
            if node.proven and node.turn != CHANCE:
                edge = best_proven(node, self.walk.players)
            self.walk.played[length] = edge.move
            node, length = edge.child, length + 1
        return length


@native
def _most_visited(node: Node) -> Edge:
    best = edges_of(node)
    for index in range(node.count):
        if edges_of(node).at(index).visits > best.visits:
            best = edges_of(node).at(index)
    return best
