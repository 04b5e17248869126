"""What an unfinished position is worth to each player, in the units of a playout's rewards.

A learnt estimate says so itself. A hand-written one has no known scale. So its leads are divided by
their usual size and go through a softmax, whose slope is fitted to the playouts as they come. It
never falls to 0, since an estimate may know what random play can't show.
"""

import math

from outplay.engine.mcts.rollout import HERE, Rollout
from outplay.game import CHANCE
from outplay.limits import MAX_PLAYERS
from outplay.native.intrinsics import exp_of_negative
from outplay.native.language import Floats, Struct, inline, native
from outplay.rules.table import OVER, Table, plays_for_points

_GAUGED_PLIES, _BRIDGED_GAUGED_PLIES = 200, 30
_FLATTEST, _FIRST_SLOPE, _STEEPEST = 0.3, 0.5, 4.0
_LEARNING_RATE = 0.01
_WIDEST_LEAD = 6.0  # in usual sizes
_DECISIVE = 1e6  # an estimate this large means a win, and says nothing of the usual size


def has_rewards(table: Table, by_points: bool) -> bool:
    """Whether the estimate is already in these units."""
    return bool(table.expectations) and by_points == plays_for_points(table)


class Guesser(Struct):
    has_rewards: bool
    _walk: Rollout
    _gauged_plies: int
    _usual_lead: float
    _slope: float
    _leads: Floats
    _noted: Floats  # the leads at the start of this playout
    _shares: Floats

    def __init__(self, walk: Rollout) -> None:
        rules = walk.line.rules
        super().__init__(
            has_rewards=has_rewards(rules.table, walk.by_points),
            _walk=walk,
            _gauged_plies=_GAUGED_PLIES if rules.compiled else _BRIDGED_GAUGED_PLIES,
            _slope=_FIRST_SLOPE,
            **{name: Floats.array(MAX_PLAYERS) for name in ("_leads", "_noted", "_shares")},
        )

    @native
    def gauge(self) -> None:
        """Find the usual size of a lead from random play, unless it is known."""
        walk, total, count = self._walk, 0.0, 0
        if self.has_rewards or walk.players == 1 or self._usual_lead:
            return
        walk.restart()
        for _ in range(self._gauged_plies):
            listed = walk.list_moves()
            index = walk.roll(listed) if walk.turn == CHANCE else walk.random.below(listed)
            walk.play(walk.moves[index])
            if walk.turn == OVER:
                walk.restart()
            elif not walk.is_blind():
                self._estimate(HERE, walk.turn)
                lead = abs(self._leads[0])
                total, count = total + lead * (lead < _DECISIVE), count + (0 < lead < _DECISIVE)
        self._usual_lead = total / count if count else 0.0

    @inline
    def guess(self, state: int, turn: int, out: Floats) -> None:
        walk = self._walk
        if self.has_rewards:
            walk.line.expect(state, turn, out)
        elif walk.players == 1:
            out[0] = min(max(walk.line.estimate(state, 0), -_DECISIVE), _DECISIVE)
        else:
            self._scaled_leads(state, turn)
            self._softmax(self._leads, out)
            for player in range(walk.players if walk.by_points else 0):
                out[player] = walk.unscaled(out[player])

    @inline
    def note_start(self) -> None:
        """Of a playout."""
        if not self.has_rewards and self._walk.players > 1:
            self._scaled_leads(HERE, self._walk.turn)
            for player in range(self._walk.players):
                self._noted[player] = self._leads[player]

    @inline
    def note_result(self) -> None:
        """Of that playout, if it reached the end."""
        walk = self._walk
        if not self.has_rewards and walk.players > 1:
            self._softmax(self._noted, self._shares)
            slope = self._slope
            for player in range(walk.players):
                error = walk.scaled(walk.rewards[player]) - self._shares[player]
                slope += _LEARNING_RATE * error * self._noted[player]
            self._slope = min(max(slope, _FLATTEST), _STEEPEST)

    @inline
    def _estimate(self, state: int, turn: int) -> None:
        """Each player's lead over their mean."""
        line, players, leads = self._walk.line, self._walk.players, self._leads
        if players == 2:
            mover = max(turn, 0)
            lead = _bounded(line.estimate(state, mover))
            leads[mover], leads[1 - mover] = lead, -lead
            return
        mean = 0.0
        for player in range(players):
            leads[player] = _bounded(line.estimate(state, player))
            mean += leads[player] / players
        for player in range(players):
            leads[player] -= mean

    @inline
    def _scaled_leads(self, state: int, turn: int) -> None:
        self._estimate(state, turn)
        scale = 1 / (self._usual_lead or 1.0)
        for player in range(self._walk.players):
            self._leads[player] = min(max(self._leads[player] * scale, -_WIDEST_LEAD), _WIDEST_LEAD)

    @inline
    def _softmax(self, leads: Floats, out: Floats) -> None:
        total = 0.0
        for player in range(self._walk.players):
            out[player] = exp_of_negative(self._slope * (leads[player] - _WIDEST_LEAD))
            total += out[player]
        for player in range(self._walk.players):
            out[player] /= total


@native
def _bounded(estimate: float) -> float:
    return estimate if abs(estimate) < math.inf else math.copysign(1e300, estimate)
