"""The playout: from where the tree ends to the end of the game."""

from outplay.engine.mcts.guessing import Guesser
from outplay.engine.mcts.policies.base import Policy
from outplay.engine.mcts.rollout import HERE, NO_WIN, Rollout
from outplay.engine.mcts.settings import Settings
from outplay.game import CHANCE
from outplay.limits import MAX_PLAYERS, MAX_PLIES
from outplay.native.language import Floats, Struct, inline, native
from outplay.rules.table import OVER, Feature


class Playouts(Struct):
    cut_off: int  # playouts that didn't end
    estimated: bool
    guesser: Guesser
    _mix: float
    _guess: Floats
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
            estimated=settings.estimated,
            guesser=Guesser(walk),
            _mix=settings.mix,
            _guess=Floats.array(MAX_PLAYERS),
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
        while walk.turn != OVER and (walk.length < last or self._is_amid_a_step()):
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
            return
        self.cut_off += 1
        if self.estimated:
            self.guesser.guess(HERE, walk.turn, walk.rewards)
        else:
            walk.score_unfinished()

    @native
    def _is_amid_a_step(self) -> bool:
        """If so, there is no position to estimate yet."""
        return self.estimated and self._walk.length < MAX_PLIES - 1 and self._walk.is_blind()

    @native
    def run_with_estimate(self) -> None:
        """Like `run_with`, for the walk's position itself."""
        walk = self._walk
        if walk.turn == OVER or walk.is_blind():
            self.run()
        else:
            self.guesser.guess(HERE, walk.turn, self._guess)
            self.run_with(self._guess)

    @native
    def run_with(self, guess: Floats) -> None:
        """Like `run`, but the rewards are a mix of the playout's and of this guess."""
        walk, mix = self._walk, self._mix
        if mix:
            self.guesser.note_start()
            self.run()
            if walk.turn == OVER:
                self.guesser.note_result()
        for player in range(walk.players):
            walk.rewards[player] = mix * walk.rewards[player] + (1 - mix) * guess[player]
            if walk.by_points:
                walk.widen_to(walk.rewards[player])

    @native
    def choose(self, turn: int, count: int) -> int:
        """The policy's choice in a playout that the rules make."""
        walk = self._walk
        walk.turn = turn
        return walk.random.below(count) if turn == CHANCE else self._policy.pick(count)
