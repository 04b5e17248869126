"""A game's whole tree, reduced to its sequence form.

An agent is a seat, or a team whose members all know the same. A sequence is a move at one of its
information sets, which implies all its earlier moves. Endings that the same sequences lead to are
added together, whatever chance did on the way.
"""

import enum
import math

from outplay.engine.key_index import FULL, KeyIndex
from outplay.engine.line import Line, Stop
from outplay.game import CHANCE
from outplay.limits import MAX_MOVES
from outplay.native.intrinsics import mix
from outplay.native.language import Floats, Ints, Struct, native
from outplay.native.randomness import Stream
from outplay.rules.table import OVER

MOST_INFORMATION_SETS = 500_000
DEEPEST = 1_000
NO_SET = -1

_MOST_SEQUENCES = 16 * MOST_INFORMATION_SETS
_MOST_TRAIL_WORDS = 64 * MOST_INFORMATION_SETS


class Excess(enum.IntEnum):
    HISTORIES = max(Stop) + 1
    INFORMATION_SETS = enum.auto()
    ENDINGS = enum.auto()
    DEPTH = enum.auto()


_HISTORIES, _INFORMATION_SETS, _ENDINGS, _DEPTH = map(int, Excess)


class InformationSet(Struct):
    agent: int
    parent: int  # the sequence that leads here
    first: int  # its own sequences follow one another
    count: int
    # One way to reach it: a deal, and the trail from there
    deal: int
    trail: Ints
    length: int


class _Memory(Struct):
    """What one agent has at one ply."""

    sequence: int
    history: int  # the key of all that it has observed and done
    observed: int


class SequenceForm(Struct):
    """The first sequences are the agents' empty ones. Each set comes after its parent."""

    agents: int
    sets: InformationSet
    set_index: KeyIndex
    sequences: int
    moves: Ints  # by sequence

    ending_index: KeyIndex
    ending_sequences: Ints  # one for each agent
    ending_payoffs: Floats  # of the first player and the last, times the odds of the luck
    lowest: float
    highest: float

    histories: int
    most_histories: int
    root_set: int  # of the last deal
    guess: float  # see `probe`
    odds: float  # of the deal at the root

    _line: Line
    _by_seat: bool
    _deal: int
    _memories: _Memory
    _listed: Ints
    _weights: Floats
    _trails: Ints
    _trail_words: int
    _random: Stream

    def __init__(self, line: Line, by_seat: bool, most_histories: int, most_endings: int) -> None:
        agents = line.seats if by_seat else line.players
        super().__init__(
            agents=agents,
            sets=InformationSet.array(MOST_INFORMATION_SETS),
            set_index=KeyIndex(MOST_INFORMATION_SETS),
            sequences=agents,
            moves=Ints.array(_MOST_SEQUENCES),
            ending_index=KeyIndex(most_endings),
            ending_sequences=Ints.array(most_endings * agents),
            ending_payoffs=Floats.array(most_endings * 2),
            lowest=math.inf,
            highest=-math.inf,
            most_histories=most_histories,
            _line=line,
            _by_seat=by_seat,
            _memories=_Memory.array((DEEPEST + 2) * agents),
            _listed=Ints.array((DEEPEST + 1) * MAX_MOVES),
            _weights=Floats.array((DEEPEST + 1) * MAX_MOVES),
            _trails=Ints.array(_MOST_TRAIL_WORDS),
            _random=Stream(0),
        )

    @native
    def probe(self, turn: int) -> None:
        """Add Knuth's estimate of the number of histories, from one random line, to `guess`."""
        line, ply, width = self._line, 0, 1.0
        while turn != OVER and ply < DEEPEST:
            line.visit(ply)
            count = line.moves(ply, self._listed)
            width *= count
            self.guess += width
            turn = line.advance_with_dice(ply, self._listed[self._random.below(count)])
            ply += 1

    @native
    def add_deal(self, turn: int, deal: int) -> None:
        self._deal, self.root_set = deal, NO_SET
        for agent in range(self.agents):
            memory = self._memories.at(agent)
            memory.sequence, memory.history, memory.observed = agent, agent, 0
        self._walk(0, turn, self.odds, 0)

    @native
    def _walk(self, ply: int, turn: int, odds: float, top: int) -> None:
        line = self._line
        line.visit(ply)
        self.histories += 1
        if self.histories > self.most_histories or ply == DEEPEST:
            line.stop(_DEPTH if ply == DEEPEST else _HISTORIES)
        if turn == OVER:
            self._add_ending(ply, odds)
            return
        self._observe(ply)
        moves, weights = self._listed.at(top), self._weights.at(top)
        count = line.moves(ply, moves)
        agent = line.seat(ply, turn) if self._by_seat and turn != CHANCE else turn
        first = NO_SET
        if turn == CHANCE:
            line.odds(ply, moves, count, weights)
        elif count > 1:
            first = self._first_sequence(ply, agent, moves, count)
        for place in range(count):
            share = 1.0
            if turn == CHANCE:
                before = weights[place - 1] if place else 0.0
                share = (weights[place] - before) / weights[count - 1]
            if share > 0:
                self._remember(ply, agent, moves[place], NO_SET if first < 0 else first + place)
                following = line.advance_with_dice(ply, moves[place])
                self._walk(ply + 1, following, odds * share, top + count)

    @native
    def _observe(self, ply: int) -> None:
        line = self._line
        for agent in range(0 if line.unseen(ply) else self.agents):
            memory, observed = self._memory(ply, agent), line.knowledge(ply, ply + 1, agent)
            if observed != memory.observed:
                memory.history, memory.observed = mix(memory.history, observed), observed

    @native
    def _memory(self, ply: int, agent: int) -> _Memory:
        return self._memories.at(ply * self.agents + agent)

    @native
    def _remember(self, ply: int, mover: int, move: int, sequence: int) -> None:
        for agent in range(self.agents):
            old, new = self._memory(ply, agent), self._memory(ply + 1, agent)
            new.sequence = sequence if agent == mover and sequence != NO_SET else old.sequence
            new.history = mix(old.history, ~move) if agent == mover else old.history
            new.observed = old.observed

    @native
    def _first_sequence(self, ply: int, agent: int, moves: Ints, count: int) -> int:
        """It sorts the moves, which may be listed in another order in each history."""
        line, memory = self._line, self._memory(ply, agent)
        _sort(moves, count)
        key = mix(memory.history, line.seat(ply, agent))
        for place in range(count):
            key = mix(key, moves[place])
        known = self.set_index.count
        number = self.set_index.number(key)
        if number == known:
            self._add_set(self.sets.at(number), ply, agent, moves, count)
        elif number == FULL:
            line.stop(_INFORMATION_SETS)
        self.root_set = self.root_set if ply else number
        return self.sets.at(number).first

    @native
    def _add_set(self, new: InformationSet, ply: int, agent: int, moves: Ints, count: int) -> None:
        line = self._line
        if self.sequences + count > _MOST_SEQUENCES or self._trail_words + ply > _MOST_TRAIL_WORDS:
            line.stop(_INFORMATION_SETS)
        new.agent, new.parent = agent, self._memory(ply, agent).sequence
        new.first, new.count = self.sequences, count
        for place in range(count):
            self.moves[new.first + place] = moves[place]
        self.sequences += count
        new.deal, new.trail, new.length = self._deal, self._trails.at(self._trail_words), ply
        for earlier in range(ply):
            new.trail[earlier] = line.recorded(earlier)
        self._trail_words += ply

    @native
    def _add_ending(self, ply: int, odds: float) -> None:
        line, key = self._line, 0
        for agent in range(self.agents):
            key = mix(key, self._memory(ply, agent).sequence)
        number = self.ending_index.number(key)
        if number == FULL:
            line.stop(_ENDINGS)
        for agent in range(self.agents):
            self.ending_sequences[number * self.agents + agent] = self._memory(ply, agent).sequence
        payoffs = line.payoffs(ply)
        for side in range(2):
            payoff = payoffs[side * (line.players - 1)]
            self.ending_payoffs[2 * number + side] += odds * payoff
            self.lowest, self.highest = min(self.lowest, payoff), max(self.highest, payoff)


@native
def _sort(items: Ints, count: int) -> None:
    for end in range(1, count):
        item, place = items[end], end
        while place and items[place - 1] > item:
            items[place] = items[place - 1]
            place -= 1
        items[place] = item
