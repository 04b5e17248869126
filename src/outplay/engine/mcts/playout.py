"""The playout: from where the tree ends to the end of the game."""

from outplay.engine.mcts.policies.base import Policy
from outplay.engine.mcts.rollout import HERE, NO_WIN, Rollout
from outplay.engine.mcts.settings import Settings
from outplay.game import CHANCE
from outplay.limits import MAX_PLIES
from outplay.native.language import Struct, inline, native
from outplay.rules.table import OVER, Feature


class Playouts(Struct):
    cut_off: int  # playouts that didn't end
    _walk: Rollout
    _policy: Policy
    _cutoff: int
    _takes_wins: bool
    _by_the_rules: bool
    _logs: bool

    def __init__(self, walk: Rollout, policy: Policy, settings: Settings) -> None:
        # A look ahead would see the next draw, or a card that the mover can't.
        takes_wins = settings.take_wins and not walk.line.rules.table.features & Feature.DRAWS
        super().__init__(
            _walk=walk,
            _policy=policy,
            _cutoff=settings.cutoff,
            _takes_wins=takes_wins,
            _by_the_rules=walk.line.has_playout and not (policy.reads_states or takes_wins),
            _logs=policy.learns or settings.rave or walk.players == 1,
        )

    @inline
    def run(self) -> None:
        """It leaves the rewards in the walk."""
        walk, policy = self._walk, self._policy
        last = min(walk.length + self._cutoff, MAX_PLIES - 1)
        if self._by_the_rules and walk.turn != OVER:
            walk.play_out(last, self._logs)
        count = 0
        while walk.turn != OVER and walk.length < last:
            count = count or walk.list_moves()
            if walk.turn == CHANCE:
                index = walk.roll(count)
            else:
                index = walk.winning_index(count) if self._takes_wins else NO_WIN
                if index == NO_WIN:
                    index = policy.pick(count)
            count = walk.play_and_list(walk.moves[index])
            policy.note()
        if walk.turn == OVER:
            walk.score(HERE)
        else:
            walk.score_unfinished()
            self.cut_off += 1

    @native
    def choose(self, turn: int, count: int) -> int:
        """The policy's choice in a playout that the rules make."""
        walk = self._walk
        walk.turn = turn
        return walk.random.below(count) if turn == CHANCE else self._policy.pick(count)
