"""Games in which each player makes the move that the network likes best, and what they teach.

The targets are those of TD(λ). A position's target starts as the value of its best move, and gets
λ times the later surprise: the next position's target, less what the move played had promised. So
a random move or a lucky roll adds little noise to the positions before it.
"""

import math

from outplay.engine.line import Line
from outplay.engine.mcts.rollout import AHEAD, HERE, Rollout
from outplay.engine.threads import KEEP_GOING
from outplay.game import CHANCE
from outplay.limits import MAX_MOVES, MAX_PLAYERS
from outplay.native.language import Floats, Ints, Struct, inline, native
from outplay.network.evaluator import Evaluator, Network
from outplay.network.training import ReplayBuffer
from outplay.rules.table import OVER, Feature, plays_for_points

_LAMBDA = 0.7
_RANDOM_SHARE = 0.07
_MOST_OPENING_PLIES = 4
# A share of the win shrinks towards an even one with each choice, so a winner makes progress.
_DISCOUNT = 0.995
_LONGEST_GAME = 2_000
_TRIALS_A_MOVE, _LEAST_TRIALS = 3, 16


class SelfPlay(Struct):
    """One thread's."""

    walk: Rollout
    buffer: ReplayBuffer
    games: int
    plies: int
    most_games: int
    most_evaluations: int
    evaluations: int

    _network: Network
    _evaluator: Evaluator
    _is_uncertain: bool
    _discount: float
    # For each position of this game: its mover and predicates, and for each player the values of
    # the best move and of the one played.
    _length: int
    _positions: Ints
    _best: Floats
    _played: Floats
    _values: Floats  # for each listed move and player
    _target: Floats
    # For each chooser of an uncertain step and each of its moves.
    _totals: Floats
    _tries: Floats
    _counts: Ints
    _choosers: Ints
    _choices: Ints

    def __init__(self, line: Line, evaluator: Evaluator, seed: int) -> None:
        table, network = line.rules.table, evaluator.network
        super().__init__(
            walk=Rollout(line, plays_for_points(table), seed),
            buffer=ReplayBuffer(network),
            _network=network,
            _evaluator=evaluator,
            _is_uncertain=bool(table.features & Feature.UNCERTAIN),
            _discount=_DISCOUNT if network.is_logistic and table.players > 1 else 1.0,
            _positions=Ints.array(_LONGEST_GAME * (1 + network.words)),
            _best=Floats.array(_LONGEST_GAME * table.players),
            _played=Floats.array(_LONGEST_GAME * table.players),
            _values=Floats.array(MAX_MOVES * table.players),
            _target=Floats.array(MAX_PLAYERS),
            **{name: Floats.array(MAX_PLAYERS * MAX_MOVES) for name in ("_totals", "_tries")},
            **{name: Ints.array(MAX_PLAYERS) for name in ("_counts", "_choosers", "_choices")},
        )

    @native
    def run(self) -> int:
        self._evaluator.forget()
        while self.games < self.most_games and self.evaluations < self.most_evaluations:
            self._play()
            self._remember()
            self.games += 1
            self.plies += self.walk.length
        return KEEP_GOING

    @inline
    def _play(self) -> None:
        walk = self.walk
        walk.restart()
        if walk.line.has_secrets:
            walk.redeal(walk.random.below(walk.line.seats))
        self._length, opening = 0, walk.random.below(_MOST_OPENING_PLIES + 1)
        while walk.turn != OVER and walk.length < _LONGEST_GAME:
            self._note_position()
            if self._is_uncertain:
                self._play_uncertain(self._length < opening)
            else:
                self._play_open(self._length < opening)
            self._length += 1

    @inline
    def _note_position(self) -> None:
        network, line = self._network, self.walk.line
        position = self._positions.at(self._length * (1 + network.words))
        position[0] = network.mover(self.walk.turn)
        network.describe(line.context_address(), line.state(HERE), position.at(1))

    @inline
    def _value(self, state: int, turn: int, out: Floats) -> None:
        walk = self.walk
        self.evaluations += 1
        if turn != OVER:
            walk.line.expect(state, turn, out)
            return
        walk.score(state)
        for player in range(walk.players):
            out[player] = walk.rewards[player]

    @inline
    def _play_open(self, at_random: bool) -> None:
        walk, values, players = self.walk, self._values, self.walk.players
        count, best = walk.list_moves(), self._best.at(self._length * players)
        chosen, highest, mover = 0, -math.inf, max(walk.turn, 0)
        for index in range(count):
            walk.line.poll()
            self._value(AHEAD, walk.look_ahead(walk.moves[index]), values.at(index * players))
            value = values[index * players + mover]
            chosen, highest = index if value > highest else chosen, max(value, highest)
        walk.line.return_to(walk.length)
        for player in range(players):
            best[player] = values[chosen * players + player]
        if walk.turn == CHANCE:
            chosen = self._roll(count, best)
        elif at_random or walk.random.fraction() < _RANDOM_SHARE:
            chosen = walk.random.below(count)
        for player in range(players):
            self._played[self._length * players + player] = values[chosen * players + player]
        walk.play(walk.moves[chosen])

    @native
    def _roll(self, count: int, mean: Floats) -> int:
        walk = self.walk
        odds = walk.odds(count)
        for player in range(walk.players):
            total = before = 0.0
            for index in range(count):
                total += (odds[index] - before) * self._values[index * walk.players + player]
                before = odds[index]
            mean[player] = total / before
        return walk.random.draw(odds, count)

    @native
    def _play_uncertain(self, at_random: bool) -> None:
        """A whole step. Each chooser goes by trials with other luck and others' random choices."""
        walk, players = self.walk, self.walk.players
        count = walk.list_moves()
        if walk.turn == CHANCE and not walk.line.simultaneous:
            walk.play(walk.moves[walk.roll(count)])
        else:
            for trial in range(max(_TRIALS_A_MOVE * count, _LEAST_TRIALS)):
                self._try_step(trial, count)
            walk.line.return_to(walk.length)
            chooser = 0
            while walk.turn != OVER and (chooser == 0 or walk.is_blind()):
                walk.play(walk.moves[self._choice(chooser, walk.list_moves(), at_random)])
                chooser += 1
        best = self._best.at(self._length * players)
        self._value(HERE, walk.turn, best)
        for player in range(players):
            self._played[self._length * players + player] = best[player]

    @native
    def _try_step(self, trial: int, first_count: int) -> None:
        walk, line = self.walk, self.walk.line
        line.poll()
        line.copy(line.state(HERE), line.state(AHEAD))
        # The first chooser's moves all meet the same luck, so that luck doesn't decide among them.
        luck, turn, choosers = line.draws.luck, walk.turn, 0
        line.draws.luck = ~luck - (trial // first_count << 20)
        while turn != OVER and (choosers == 0 or line.unseen(AHEAD)):
            line.return_to(walk.length + choosers)
            count = line.moves(AHEAD, walk.moves)
            for place in range(choosers * MAX_MOVES, choosers * MAX_MOVES + count * (trial == 0)):
                self._totals[place] = self._tries[place] = 0.0
            index = walk.random.below(count) if choosers else trial % count
            self._choosers[choosers], self._choices[choosers] = turn, index
            line.record(walk.length + choosers, walk.moves[index])
            turn = line.play(AHEAD, walk.moves[index])
            choosers += 1
        line.draws.luck = luck
        self._value(AHEAD, turn, self._target)
        for chooser in range(choosers):
            place = chooser * MAX_MOVES + self._choices[chooser]
            self._totals[place] += self._target[max(self._choosers[chooser], 0)]
            self._tries[place] += 1

    @native
    def _choice(self, chooser: int, count: int, at_random: bool) -> int:
        walk = self.walk
        if walk.turn == CHANCE:
            return walk.roll(count)
        chosen, highest = walk.random.below(count), -math.inf
        for index in range(0 if at_random or walk.random.fraction() < _RANDOM_SHARE else count):
            place = chooser * MAX_MOVES + index
            if self._tries[place] and self._totals[place] / self._tries[place] > highest:
                chosen, highest = index, self._totals[place] / self._tries[place]
        return chosen

    @inline
    def _remember(self) -> None:
        walk, network, players = self.walk, self._network, self.walk.players
        if walk.turn == OVER:
            walk.score(HERE)
        else:
            walk.score_unfinished()
        even = network.lowest + network.span * (0.5 if walk.by_points else 1 / players)
        for ply in range(self._length - 1, -1, -1):
            position, record = self._positions.at(ply * (1 + network.words)), self.buffer.add()
            for word in range(1 + network.words):
                record[word] = position[word]
            discount = 1.0 if position[0] == players else self._discount
            for output in range(network.outputs):
                item = ply * players + output
                surprise = walk.rewards[output] - self._played[item]
                value = even + discount * (self._best[item] + _LAMBDA * surprise - even)
                target = (value - network.lowest) / network.span
                target = min(max(target, 0.0), 1.0) if network.is_logistic else target
                record.at(1 + network.words).as_floats()[output] = target
                walk.rewards[output] = network.lowest + network.span * target
