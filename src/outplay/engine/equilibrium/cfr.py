"""Discounted CFR (Brown and Sandholm, 2019) on the sequence form, and exact best responses.

Each of two sides plays for half its margin, which in a zero-sum game is its payoff.
"""

import math

from outplay.engine.equilibrium.sequence_form import SequenceForm
from outplay.engine.line import Line
from outplay.native.language import Floats, Struct, native


class Cfr(Struct):
    """Its arrays are by sequence."""

    iterations: int
    average: Floats  # each move's odds at its information set, after `assess`
    payoffs: Floats  # of the first player and the last, under that strategy
    gain: float  # what all agents together could gain, each by changing alone

    _form: SequenceForm
    _line: Line
    _stakes: Floats  # what the first player's payoff and the last's are worth, to each agent
    _regrets: Floats
    _current: Floats
    _reaches: Floats  # an agent's own chance of playing a sequence
    _totals: Floats
    _values: Floats

    def __init__(self, form: SequenceForm, line: Line, sides: list[int]) -> None:
        """`sides` has each agent's player."""
        arrays = "average", "_regrets", "_current", "_reaches", "_totals", "_values"
        super().__init__(
            payoffs=Floats.array(2),
            _form=form,
            _line=line,
            _stakes=Floats.array(2 * len(sides)),
            **{name: Floats.array(form.sequences) for name in arrays},
        )
        for agent, side in enumerate(sides):
            self._stakes[2 * agent] = 0.5 - side
            self._stakes[2 * agent + 1] = 0.5 if line.alone else side - 0.5

    @native
    def iterate(self, count: int) -> None:
        for agent in range(self._form.agents):
            self._normalise(agent, self._regrets, self._current)
        for _ in range(count):
            self._line.poll()
            self.iterations += 1
            for agent in range(self._form.agents):  # in turn, each against the others' latest
                self._evaluate(agent)
                self._add_regrets(agent)
                self._normalise(agent, self._regrets, self._current)

    @native
    def assess(self) -> None:
        form = self._form
        if form.agents == 1:  # with no opponent, the best response is the solution
            self._evaluate(0)
            self._best_response(0, True)
        for agent in range(form.agents):
            self._normalise(agent, self._totals, self.average)
        self.payoffs[0] = self.payoffs[1] = self.gain = 0.0
        for ending in range(form.ending_index.count):
            reach = self._reach_of(ending, form.agents)
            for side in range(2):
                self.payoffs[side] += reach * form.ending_payoffs[2 * ending + side]
        for agent in range(form.agents):
            self._evaluate(agent)
            stakes = self._stakes.at(2 * agent)
            value = stakes[0] * self.payoffs[0] + stakes[1] * self.payoffs[1]
            self.gain += max(self._best_response(agent, False) - value, 0.0)

    @native
    def _normalise(self, agent: int, weights: Floats, strategy: Floats) -> None:
        """Play in proportion to the weights above 0, and find the reaches of that."""
        form = self._form
        self._reaches[agent] = 1.0
        for number in range(form.set_index.count):
            known = form.sets.at(number)
            if known.agent == agent:
                total, reach = 0.0, self._reaches[known.parent]
                for sequence in range(known.first, known.first + known.count):
                    total += max(weights[sequence], 0.0)
                for sequence in range(known.first, known.first + known.count):
                    odds = max(weights[sequence], 0.0) / total if total > 0 else 1 / known.count
                    strategy[sequence], self._reaches[sequence] = odds, reach * odds

    @native
    def _reach_of(self, ending: int, without: int) -> float:
        form, reach = self._form, 1.0
        for agent in range(form.agents):
            if agent != without:
                reach *= self._reaches[form.ending_sequences[ending * form.agents + agent]]
        return reach

    @native
    def _evaluate(self, agent: int) -> None:
        """The counterfactual value of the endings that follow each sequence at once."""
        form, first, last = self._form, self._stakes[2 * agent], self._stakes[2 * agent + 1]
        for sequence in range(form.sequences):
            self._values[sequence] = 0.0
        for ending in range(form.ending_index.count):
            payoffs = form.ending_payoffs.at(2 * ending)
            worth = (first * payoffs[0] + last * payoffs[1]) * self._reach_of(ending, agent)
            self._values[form.ending_sequences[ending * form.agents + agent]] += worth

    @native
    def _add_regrets(self, agent: int) -> None:
        form, time = self._form, float(self.iterations)
        kept = time * math.sqrt(time) / (time * math.sqrt(time) + 1)
        for number in range(form.set_index.count - 1, -1, -1):
            known = form.sets.at(number)
            if known.agent == agent:
                value = 0.0
                for sequence in range(known.first, known.first + known.count):
                    value += self._current[sequence] * self._values[sequence]
                for sequence in range(known.first, known.first + known.count):
                    regret = self._regrets[sequence] + self._values[sequence] - value
                    self._regrets[sequence] = regret * (kept if regret > 0 else 0.5)
                    self._totals[sequence] += time * time * self._reaches[sequence]
                self._values[known.parent] += value

    @native
    def _best_response(self, agent: int, adopts: bool) -> float:
        form = self._form
        for number in range(form.set_index.count - 1, -1, -1):
            known = form.sets.at(number)
            if known.agent == agent:
                best = known.first
                for sequence in range(known.first, known.first + known.count):
                    best = sequence if self._values[sequence] > self._values[best] else best
                for sequence in range(known.first, known.first + (known.count if adopts else 0)):
                    self._totals[sequence] = 1.0 if sequence == best else 0.0
                self._values[known.parent] += self._values[best]
        return self._values[agent]
