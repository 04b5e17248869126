"""Monte Carlo tree search as the books give it: select, expand, play out, back up."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from outplay.game import CHANCE
from outplay.rules.table import OVER
from outplay.textbook.policies import Choice, Line, Policy, State

LONGEST_PLAYOUT = 1_000


@dataclass(eq=False)
class TreeNode:
    state: State
    totals: list[float]
    """Each player's summed rewards, over the rounds that came through here."""
    visits: int = 0
    children: dict[int, "TreeNode"] = field(default_factory=dict)
    """By the index of the move."""


@dataclass(frozen=True)
class Arm:
    """A move as the selection saw it. One that is untried has an infinite bonus."""

    visits: int = 0
    total: float = 0.0
    mean: float = 0.0
    bonus: float = math.inf

    @property
    def ucb(self) -> float:
        return self.mean + self.bonus


@dataclass(frozen=True)
class Selection:
    node: TreeNode
    visits: int
    arms: list[Arm]
    """One for each move; none where dice decide."""
    chosen: int
    choice: Choice | None = None
    """If the policy picked among the untried moves."""


@dataclass(frozen=True)
class Round:
    selections: list[Selection]
    path: list[TreeNode]
    expanded: bool
    """Whether the path's last node is new. If not, the game is over there."""
    playout: Line
    choices: list[Choice]
    end: State
    rewards: Sequence[float]


class Mcts:
    def __init__(
        self,
        start: State,
        players: int,
        policy: Policy,
        exploration: float,
        dice: random.Random,
        right_to_left: bool = False,
    ) -> None:
        self.root = TreeNode(start, [0.0] * players)
        self.players, self.policy, self.exploration = players, policy, exploration
        self.dice, self.direction = dice, -1 if right_to_left else 1

    def rounds(self) -> Iterator[Round]:
        while True:
            path, selections, expanded = [self.root], [], False
            while path[-1].state.turn != OVER and not expanded:
                selections.append(selection := self._select(node := path[-1]))
                if expanded := selection.chosen not in node.children:
                    state = node.state.after(selection.chosen)
                    node.children[selection.chosen] = TreeNode(state, [0.0] * self.players)
                path.append(node.children[selection.chosen])

            playout, choices, end = self._play_out(path[-1].state)
            rewards = end.rewards()

            for node in path:
                node.visits += 1
                node.totals = [sum(pair) for pair in zip(node.totals, rewards, strict=True)]
            in_tree = [(selection.node.state, selection.chosen) for selection in selections]
            self.policy.learn([*in_tree, *playout], end, rewards)
            yield Round(selections, path, expanded, playout, choices, end, rewards)

    def _select(self, node: TreeNode) -> Selection:
        state = node.state
        if state.turn == CHANCE:
            return Selection(node, node.visits, [], self._roll(state))
        arms = [self._arm(node, index) for index in range(state.branches)]
        order = range(state.branches)[:: self.direction]
        untried = [index for index in order if index not in node.children]
        if choice := self.policy.choose(state, untried, self.dice):
            return Selection(node, node.visits, arms, choice.chosen, choice)
        return Selection(node, node.visits, arms, max(order, key=lambda index: arms[index].ucb))

    def _arm(self, node: TreeNode, index: int) -> Arm:
        if (child := node.children.get(index)) is None:
            return Arm()
        total = child.totals[node.state.turn]
        bonus = self.exploration * math.sqrt(math.log(node.visits) / child.visits)
        return Arm(child.visits, total, total / child.visits, bonus)

    def _play_out(self, state: State) -> tuple[Line, list[Choice], State]:
        line: Line = []
        choices = []
        while state.turn != OVER and len(line) < LONGEST_PLAYOUT:
            if state.turn == CHANCE:
                index = self._roll(state)
            elif choice := self.policy.choose(state, range(state.branches), self.dice):
                choices.append(choice)
                index = choice.chosen
            else:
                index = self.dice.randrange(state.branches)
            line.append((state, index))
            state = state.after(index)
        return line, choices, state

    def _roll(self, state: State) -> int:
        return self.dice.choices(range(state.branches), state.odds)[0]
