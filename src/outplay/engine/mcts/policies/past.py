"""`past`: favour moves that lead to states whose predicates have done well.

Each predicate has, for each player, wins over transits through states in which it holds. A move's
value is its gain: what the predicates that it makes true are worth, less those that it makes false.
"""

from outplay.engine.mcts.policies.base import (
    Chooser,
    Lessons,
    Policy,
    PolicyKind,
    Tuning,
    kernel_for,
)
from outplay.engine.mcts.rollout import AHEAD, HERE, Rollout
from outplay.limits import MAX_MOVES
from outplay.native.intrinsics import lowest_bit
from outplay.native.language import Floats, Ints, Struct, inline, native


class Past(Struct):
    """Arrays by player and predicate end each player's row with one that always holds."""

    _walk: Rollout
    _chooser: Chooser
    _describe: int
    _words: int
    _always: int
    _decay: float
    _candidates: int
    _drawn: Ints

    _transits: Floats
    _wins: Floats
    _shortfalls: Floats  # 1 less wins over transits, so that a new predicate starts as the best

    # Sets of predicates: true here, true after some move, and true at any point of this walk.
    _here: Ints
    _ahead: Ints
    _met: Ints
    # Transits in this walk. A ply is subtracted when a predicate turns true, and added when it
    # turns false, so one that stays as it is costs nothing.
    _held: Ints

    def __init__(self, walk: Rollout, tuning: Tuning) -> None:
        facts = walk.line.rules.facts()
        row = 64 * facts.words + 1
        super().__init__(
            _walk=walk,
            _chooser=Chooser(walk.random, tuning),
            _describe=facts.function,
            _words=facts.words,
            _always=row - 1,
            _decay=tuning.decay,
            _candidates=tuning.candidates,
            _drawn=Ints.array(MAX_MOVES),
            _transits=Floats.array(row),
            _wins=Floats.array(row * walk.players),
            _shortfalls=Floats.array(row * walk.players),
            _held=Ints.array(row),
            **{name: Ints.array(facts.words) for name in ("_here", "_ahead", "_met")},
        )

    @native
    def begin(self) -> None:
        self._walk.line.describe(self._describe, HERE, self._here)
        for word in range(self._words):
            left = self._met[word]
            while left:
                self._held[64 * word + lowest_bit(left)] = 0
                left &= left - 1
            self._met[word] = self._here[word]

    @native
    def pick(self, count: int) -> int:
        walk, chooser = self._walk, self._chooser
        if chooser.explores() or walk.is_blind():
            return walk.random.below(count)
        shortfalls = self._shortfalls.at(walk.turn * (self._always + 1))
        looks, drawn = min(count, self._candidates), self._drawn
        for look in range(looks):
            index = drawn[look] = look if looks == count else walk.random.below(count)
            walk.look_ahead(walk.moves[index])
            walk.line.describe(self._describe, AHEAD, self._ahead)
            chooser.values[look] = self._gain(shortfalls)
        return drawn[chooser.choose(looks)]

    @inline
    def _gain(self, shortfalls: Floats) -> float:
        """Rates count from the player's mean, so that more predicates aren't better as such."""
        gain, mean = 0.0, shortfalls[self._always]
        for word in range(self._words):
            ahead = self._ahead[word]
            changed = ahead ^ self._here[word]
            while changed:
                bit = lowest_bit(changed)
                gain += (mean - shortfalls[64 * word + bit]) * (2 * (ahead >> bit & 1) - 1)
                changed &= changed - 1
        return gain

    @native
    def note(self) -> None:
        ply = self._walk.length
        self._walk.line.describe(self._describe, HERE, self._ahead)
        for word in range(self._words):
            now = self._ahead[word]
            changed = now ^ self._here[word]
            self._here[word] = now
            self._met[word] |= now
            while changed:
                bit = lowest_bit(changed)
                self._held[64 * word + bit] += ply * (1 - 2 * (now >> bit & 1))
                changed &= changed - 1

    @native
    def learn(self) -> None:
        walk = self._walk
        states, rewards = walk.length + 1, self._chooser.values
        for player in range(walk.players):
            rewards[player] = walk.scaled(walk.rewards[player])
        self._credit(self._always, states, rewards)
        for word in range(self._words):
            left, here = self._met[word], self._here[word]
            while left:
                bit = lowest_bit(left)
                transits = self._held[64 * word + bit] + states * (here >> bit & 1)
                self._credit(64 * word + bit, transits, rewards)
                left &= left - 1

    @inline
    def _credit(self, predicate: int, transits: int, rewards: Floats) -> None:
        total = self._transits[predicate] + transits
        self._transits[predicate], share = total, 1 / total
        for player in range(self._walk.players):
            item = player * (self._always + 1) + predicate
            wins = self._wins[item] + transits * rewards[player]
            self._wins[item], self._shortfalls[item] = wins, 1 - wins * share

    @native
    def fade(self) -> None:
        for predicate in range(self._always + 1):
            self._transits[predicate] *= self._decay
        for item in range((self._always + 1) * self._walk.players):
            self._wins[item] *= self._decay

    def lessons(self) -> Lessons:
        row = self._always + 1
        return Lessons(
            predicates={
                (player, index): (self._wins[player * row + index], transits)
                for index, transits in enumerate(self._transits.read(self._always))
                if transits
                for player in range(self._walk.players)
            }
        )


_KERNEL = kernel_for("PAST", Past)

KIND = PolicyKind(
    lambda walk, tuning, memory: Policy(walk).attach(Past(walk, tuning), _KERNEL),
    Tuning(epsilon=0.4),
)
