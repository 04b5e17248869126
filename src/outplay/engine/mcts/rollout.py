"""One game played out from the root, and what it was worth to each player."""

import math

from outplay.engine.line import Line
from outplay.limits import MAX_MOVES, MAX_PLAYERS, MAX_PLIES
from outplay.native.language import Floats, Ints, Struct, inline, native
from outplay.native.randomness import Stream
from outplay.rules.table import OVER, Feature

# The line's states: where the search starts, where the walk is, and one move further.
ROOT, HERE, AHEAD = 0, 1, 2

NO_WIN = -1


class Rollout(Struct):
    """A reward is a share of the win or, `by_points`, the player's own payoff."""

    line: Line
    random: Stream
    players: int
    by_points: bool
    best_possible: float
    highest_margin: float

    turn: int
    length: int
    movers: Ints
    played: Ints
    moves: Ints  # room for one position's
    rewards: Floats
    margins: Floats

    # The range of the rewards so far. Exploration and the policies work in units of it.
    lowest: float
    highest: float
    is_range_open: bool

    _root_turn: int
    _odds: Floats

    def __init__(self, line: Line, by_points: bool, seed: int) -> None:
        table, lowest, highest = line.rules.table, math.inf, -math.inf
        is_bounded = math.isfinite(table.lowest_payoff) and math.isfinite(table.highest_payoff)
        ceiling = table.highest_payoff if is_bounded else math.inf
        if table.features & Feature.POINTS and is_bounded:
            lowest, highest = table.lowest_payoff, table.highest_payoff
        super().__init__(
            line=line,
            random=Stream(seed),
            players=table.players,
            by_points=by_points,
            best_possible=ceiling if by_points else 1.0,
            highest_margin=line.highest_margin if is_bounded else math.inf,
            movers=Ints.array(MAX_PLIES),
            played=Ints.array(MAX_PLIES),
            moves=Ints.array(MAX_MOVES),
            rewards=Floats.array(MAX_PLAYERS),
            margins=Floats.array(MAX_PLAYERS),
            lowest=lowest if by_points else 0.0,
            highest=highest if by_points else 1.0,
            is_range_open=by_points and lowest > highest,
            _odds=Floats.array(MAX_MOVES),
        )
        line.seed_draws(seed)

    def start(self, turn: int) -> None:
        self._root_turn = turn

    @native
    def restart(self) -> None:
        line = self.line
        line.begin_trail()
        line.copy(line.state(ROOT), line.state(HERE))
        self.turn, self.length = self._root_turn, 0

    @native
    def redeal(self, seat: int) -> None:
        """Straight after `restart`."""
        self.line.poll()
        self.line.redeal(HERE, seat)

    @inline
    def list_moves(self) -> int:
        return self.line.moves(HERE, self.moves)

    @inline
    def play(self, move: int) -> None:
        self._note(move)
        self.turn = self.line.play(HERE, move)

    @inline
    def play_and_list(self, move: int) -> int:
        """The count of the next `moves`, or 0 if they are still to be listed."""
        self._note(move)
        self.turn, count = self.line.play_and_list(HERE, move, self.moves)
        return count

    @inline
    def _note(self, move: int) -> None:
        line, length = self.line, self.length
        line.visit(length)
        line.record(length, move)
        self.movers[length], self.played[length] = self.turn, move
        self.length = length + 1

    @native
    def play_out(self, last: int, logs: bool) -> None:
        """Have the rules play at random until `last`. Only `logs` fills `movers` and `played`."""
        line, start = self.line, self.length
        before = line.nodes
        line.return_to(start)
        self.turn = line.play_out(HERE, self.random, last - start, self.movers, logs)
        self.length = start + line.nodes - before
        for ply in range(start, self.length if logs else start):
            self.played[ply] = line.recorded(ply)

    @inline
    def look_ahead(self, move: int) -> int:
        """Put the position after `move` at `AHEAD`, and return its turn.

        Every look from one position has the same luck, which isn't that of the move itself.
        """
        line, draws = self.line, self.line.draws
        line.record(self.length, move)
        luck, draws.luck = draws.luck, ~draws.luck
        turn = line.peek(HERE, move)
        draws.luck = luck
        return turn

    @native
    def odds(self, count: int) -> Floats:
        """The running totals of the listed chance moves' weights."""
        return self.line.odds(HERE, self.moves, count, self._odds)

    @inline
    def roll(self, count: int) -> int:
        return self.line.roll(HERE, self.moves, count, self._odds, self.random)

    @native
    def is_blind(self) -> bool:
        """Whether others have made choices that the mover must not know, even by looking ahead."""
        return self.line.unseen(HERE) > 0

    @native
    def winning_index(self, count: int) -> int:
        """Which listed move ends the game with the best reward possible, by the most."""
        best, widest = NO_WIN, -math.inf
        for index in range(0 if self.is_blind() else count):
            self.line.poll()
            if self.look_ahead(self.moves[index]) == OVER:
                self.score(AHEAD)
                if self.wins_by_more(widest):
                    best, widest = index, self.margins[self.turn]
        self.line.return_to(self.length)
        return best

    @inline
    def wins_by_more(self, margin: float) -> bool:
        """Of the mover, in the game that was last scored."""
        return self.rewards[self.turn] >= self.best_possible and self.margins[self.turn] > margin

    @native
    def score(self, state: int) -> None:
        """Set the rewards and margins of a finished game."""
        payoffs = self.line.payoffs(state)
        top = runner_up = -math.inf
        winners = 0
        for player in range(self.players):
            payoff = payoffs[player]
            winners = 1 if payoff > top else winners + (1 if payoff == top else 0)
            top, runner_up = max(top, payoff), max(runner_up, min(top, payoff))
        if self.players == 1:
            runner_up = 0.0
        for player in range(self.players):
            payoff = payoffs[player]
            self.margins[player] = payoff - (runner_up if payoff == top else top)
            if self.by_points:
                self.rewards[player] = payoff
                self.widen_to(payoff)
            else:
                self.rewards[player] = (1.0 if payoff == top else 0.0) / winners

    @native
    def score_unfinished(self) -> None:
        """Endless play is a draw. By points, nobody gets more than the least seen so far."""
        least = self.lowest if self.lowest < math.inf else 0.0
        for player in range(self.players):
            self.rewards[player] = least if self.by_points else 1 / self.players

    @inline
    def widen_to(self, reward: float) -> None:
        self.lowest, self.highest = min(self.lowest, reward), max(self.highest, reward)

    @inline
    def is_neglected(self, visits: int, chances: int, moves: int) -> bool:
        """Whether a move has had less than its share of `chances` to the power 2/3.

        UCB explores by the range of the rewards, and a prize that hasn't been seen is outside it.
        """
        used = float((visits + 1) * moves)
        return self.is_range_open and used * used * used < float(chances) * chances

    @native
    def unscaled(self, share: float) -> float:
        return (self.lowest if self.lowest < math.inf else 0.0) + share * self.span()

    @native
    def span(self) -> float:
        return self.highest - self.lowest if self.highest > self.lowest else 1.0

    @native
    def scaled(self, reward: float) -> float:
        """From 0 to 1."""
        if not self.by_points:
            return reward
        if self.highest <= self.lowest:
            return 0.5
        return min(max((reward - self.lowest) / (self.highest - self.lowest), 0.0), 1.0)
