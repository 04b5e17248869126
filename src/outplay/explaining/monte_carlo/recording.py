"""Running the textbook Monte Carlo search, and keeping its rounds as data."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from outplay.errors import OptionError
from outplay.explaining.limits import MAX_PLAYED
from outplay.explaining.monte_carlo import model
from outplay.explaining.monte_carlo.settings import Settings
from outplay.explaining.monte_carlo.states import GameState, Ground, TypedState
from outplay.explaining.vertices import Roll, Vertex
from outplay.game import CHANCE
from outplay.rules.table import OVER
from outplay.textbook import mcts, policies
from outplay.textbook.policies import State, Tally

_ROWS_A_POSITION = 4  # in cost
_ROUNDS_TO_FORECAST, _FORECAST_ERROR = 3, 1.5


@dataclass(frozen=True)
class Played:
    """A round, with what only its sentences need."""

    round: model.Round
    end: State
    before: dict[tuple[int, str], Tally]
    """The rows of `round.learnt` as they were."""


class Recording:
    """A game's vertices are added to the ground's tree as the search grows, in that order."""

    def __init__(self, ground: Ground, settings: Settings, right_to_left: bool) -> None:
        self._ground, self._settings, self._tree = ground, settings, ground.tree
        players, dice = len(ground.tree.sides), random.Random(settings.seed)
        self._search = mcts.Mcts(
            ground.start, players, settings.policy, settings.exploration, dice, right_to_left
        )
        self._leaves = 0
        self.vertices: dict[mcts.TreeNode, Vertex] = {}
        self._add(self._search.root, None)

    def rounds(self) -> Iterator[Played]:
        policy, rows = self._settings.policy, 0
        numbers = range(1, self._settings.rounds + 1)
        for number, found in zip(numbers, self._search.rounds(), strict=False):
            if found.expanded:
                self._add(found.path[-1], found.selections[-1])
            yield Played(self._round(number, found), found.end, policy.updated)
            rows += len(policy.updated) + sum(len(each.arms) for each in found.selections)
            self._require_room(number, self._ground.made() + rows // _ROWS_A_POSITION)

    def _require_room(self, done: int, spent: int) -> None:
        wanted = self._settings.rounds
        forecast = spent * wanted / done / _FORECAST_ERROR if done >= _ROUNDS_TO_FORECAST else 0
        if done < wanted and max(spent, forecast) > MAX_PLAYED:
            raise OptionError(
                f"{wanted:,} rounds would go beyond the limit of {MAX_PLAYED:,} positions; "
                f"give at most {max(1, done * MAX_PLAYED // spent):,} (--rounds)"
            )

    def _add(self, node: mcts.TreeNode, by: mcts.Selection | None) -> None:
        state, tree = node.state, self._tree
        if isinstance(state, TypedState):
            self.vertices[node] = state.vertex
            return
        assert isinstance(state, GameState)
        player, parent = max(state.turn, 0), self.vertices[by.node] if by else None
        make = Roll if state.turn == CHANCE else Vertex
        vertex = self.vertices[node] = make(tree, parent, tree.sides[player] != "MIN")
        vertex.id, vertex.player, vertex.drawing = len(tree.vertices), player, state.drawing()
        tree.vertices.append(vertex)
        if state.turn == OVER:
            vertex.leaf, vertex.worth = self._leaves, tuple(state.payoffs())
            self._leaves += 1
        if by and parent:
            above = by.node.state
            vertex.label = above.move_name(by.chosen)
            vertex.odds = above.odds[by.chosen] if above.turn == CHANCE else None
            parent.children = [self.vertices[by.node.children[i]] for i in sorted(by.node.children)]

    def _round(self, number: int, found: mcts.Round) -> model.Round:
        choices = [_choice(each.choice, False) for each in found.selections if each.choice]
        choices += [_choice(choice, True) for choice in found.choices[:1]]
        walked = [
            state.vertex.children[index]
            for state, index in found.playout
            if isinstance(state, TypedState)
        ]
        names = [vertex.called for vertex in walked]
        policy = self._settings.policy
        return model.Round(
            number=number,
            selection=tuple(map(self._selection, found.selections)),
            expanded=self.vertices[found.path[-1]].id if found.expanded else None,
            choices=tuple(choices),
            playout=tuple(names or (state.move_name(index) for state, index in found.playout)),
            playout_nodes=tuple(vertex.id for vertex in walked),
            rewards=tuple(found.rewards),
            backup=tuple(
                model.Backup(self.vertices[node].id, node.visits, tuple(node.totals))
                for node in found.path
            ),
            learnt=tuple(model.Lesson(*key, *policy.tallies[key]) for key in policy.updated),
        )

    def _selection(self, found: mcts.Selection) -> model.Selection:
        node, vertex, arms = found.node, self.vertices[found.node], []
        for index, arm in enumerate(found.arms):
            if isinstance(node.state, TypedState):
                child: Vertex | None = vertex.children[index]
                name = vertex.children[index].called
            else:
                child = self.vertices[node.children[index]] if index in node.children else None
                name = child.label if child else node.state.move_name(index)
            mean = arm.mean if arm.visits else None
            figures = arm.visits, arm.total, mean, arm.bonus, arm.ucb
            arms.append(model.Arm(name, child.id if child else None, *figures))
        chosen = self.vertices[node.children[found.chosen]]
        return model.Selection(vertex.id, found.visits, tuple(arms), chosen.id)


def _choice(found: policies.Choice, in_playout: bool) -> model.Choice:
    state, candidates = found.state, []
    for index, own, value, odds in zip(
        found.indexes, found.evidence, found.values, found.odds, strict=True
    ):
        name = state.move_name(index)
        if isinstance(state, TypedState):
            name = state.vertex.children[index].called
        evidence = tuple(model.Evidence(e.name, *e.tally, e.becomes, e.adds) for e in own)
        candidates.append(model.Candidate(name, value, odds, evidence))
    chosen = list(found.indexes).index(found.chosen)
    return model.Choice(state.turn, in_playout, tuple(candidates), chosen, found.mean)
