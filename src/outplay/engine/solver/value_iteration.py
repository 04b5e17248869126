"""Value iteration, for a game with dice whose positions repeat. Endless play pays 0.

Iterating from a single starting value can settle on a wrong answer, when a player may wait. So each
position has a lower and an upper bound, both always true, and the answer is where they meet.

With `banks`, positions that differ only in the banked margin are one place, whose value is what is
still to be won, and each step has a gain. Gains add up round a loop, so the first bounds then rest
on how soon play must end. If a player can keep it going, there are none.
"""

import math

from outplay.engine.line import NO_LIMIT, Line, Stop
from outplay.engine.ordering import Node, Ordering
from outplay.game import CHANCE
from outplay.native.intrinsics import address_of, mix, rank_of, scale
from outplay.native.kernel import Kernel
from outplay.native.language import Floats, Ints, Struct, inline, native
from outplay.rules.table import OVER, Selection

PASSES = 128
"""The most times that one sweep goes over a position."""

_MOST_PASSES_TO_END = 256
_LEAST_GAIN = 1e-16
_HERE, _CHILD = 1, 2  # the plies of the line that serve as scratch states
_ON_PV = _NOWHERE = -1


class _Place(Struct):
    lower: float  # with `upper`, bounds on player 0's expected margin
    upper: float
    turn: int
    first_step: int  # its steps end where those of the next place begin
    scratch: float
    key: int
    parent: int  # with `move`, how it was first reached
    move: int


class _Step(Struct):
    target: int
    weight: float


class _Visit(Struct):
    reach: int  # the earliest visit that it leads back to; 0 until it is visited
    heads: bool  # that visit is its own
    step: int
    caller: int


class ValueIteration(Struct):
    widest: float  # the largest margin, won or lost; with `banks`, the largest gain
    gap: float  # the most by which any position's bounds differ
    tolerance: float  # values this close count as equal
    rotation: int  # chooses among equal moves
    count: int
    banks: bool

    _line: Line
    _order: Ordering
    _places: _Place
    _expanded: int
    _visits: _Visit
    _sequence: Ints
    _set_ends: Ints  # for each index in `_sequence` at which a set starts
    _steps: _Step
    _gains: Floats  # of each step, with `banks`
    _step_count: int
    _states: Ints
    _state_words: int
    _slots: Ints  # a hash table of place numbers, plus one
    _slot_count: int
    _pv: Ints
    _pv_length: int
    _root_bank: float
    _room: int  # in bytes
    _place_bytes: int
    _step_bytes: int

    def __init__(self, line: Line, order: Ordering, memory: int, banks: bool) -> None:
        rules = line.rules
        place_bytes = _Place.item_size() + max(rules.bytes_per_state, rules.table.state_size)
        place_bytes += _Visit.item_size() + 16
        most = memory // (place_bytes + _Step.item_size() + 16) + 2
        super().__init__(
            banks=banks,
            _line=line,
            _order=order,
            _places=_Place.array(most + 1),
            _visits=_Visit.array(most),
            _sequence=Ints.array(most),
            _set_ends=Ints.array(most),
            _steps=_Step.array(memory // _Step.item_size() + 1),
            _gains=Floats.array(memory // _Step.item_size() + 1),
            _states=Ints.array(most * rules.table.state_size // 8),
            _state_words=rules.table.state_size // 8,
            _slots=Ints.array(2 * most),
            _slot_count=2 * most,
            _pv=Ints.array(most + 1),
            _room=memory - 16 * most,
            _place_bytes=place_bytes,
            _step_bytes=_Step.item_size() + 8 * banks,
        )
        self._places.turn = line.root_turn()
        line.node_limit = NO_LIMIT

    @property
    def root_bounds(self) -> tuple[float, float]:
        return self._places.lower + self._root_bank, self._places.upper + self._root_bank

    @property
    def pv(self) -> list[int]:
        return self._pv.read(self._pv_length)

    def full_trail(self, trail: list[int]) -> list[int]:
        """The moves from the root to a fault, given the line's own trail."""
        moves = self.pv
        number = self._expanded if self._expanded < self.count else 0
        while number:
            moves.insert(0, self._places.at(number).move)
            number = self._places.at(number).parent
        return moves + trail[_HERE:]

    @native
    def build(self) -> int:
        """List every position that play can reach, nearest first. 0 if they have no bounds."""
        self._line.return_to(0)
        self._root_bank = self._bank(0, self._places.turn)
        self._add(0, self._places.turn, 0)
        while self._expanded < self.count:
            if self._places.at(self._expanded).turn != OVER:
                self._expand(self._expanded)
            self._expanded += 1
            self._places.at(self._expanded).first_step = self._step_count
        self._sort()
        reach = self.widest * self._most_steps() if self.banks else self.widest
        for number in range(self.count):
            place = self._places.at(number)
            if place.turn != OVER:
                place.lower, place.upper = -reach, reach
        self.gap = 2 * reach
        return 1 if reach < math.inf else 0

    @native
    def _most_steps(self) -> float:
        """A bound on the expected length of play, found from the odds that it goes on so long."""
        for number in range(self.count):
            place = self._places.at(number)
            place.lower, place.scratch = 0.0, 0.0 if place.turn == OVER else 1.0
        for _ in range(_MOST_PASSES_TO_END):
            self._line.poll()
            # `lower` is the most steps expected before play ends or, with odds `scratch`, doesn't.
            steps = staying = 0.0
            for index in range(self.count):
                place = self._places.at(self._sequence[index])
                length = odds = 0.0
                for step in range(place.first_step, place.at(1).first_step):
                    child, weight = self._target(step), self._steps.at(step).weight
                    if place.turn == CHANCE:
                        length, odds = length + weight * child.lower, odds + weight * child.scratch
                    else:
                        length, odds = max(length, child.lower), max(odds, child.scratch)
                if place.turn != OVER:
                    place.lower, place.scratch = length + 1, odds
                steps, staying = max(steps, place.lower), max(staying, odds)
            if staying <= 0.5:
                return 2 * steps
        return math.inf

    @native
    def _bank(self, ply: int, turn: int) -> float:
        """Player 0's margin that the position's place leaves out."""
        if not self.banks:
            return 0.0
        if turn == OVER:
            return self._line.final_margin(ply, 0)
        banked = self._line.unbanked_key(ply)[1]
        return -banked if turn == 1 else banked

    @native
    def _gain(self, step: int) -> float:
        return self._gains[step] if self.banks else 0.0

    @native
    def _expand(self, number: int) -> None:
        line, turn = self._line, self._places.at(number).turn
        line.visit(_HERE)
        line.copy(self._state(number), line.state(_HERE))
        node, bank = self._moves(turn), self._bank(_HERE, turn)
        total = node.total_weight() if turn == CHANCE else 0.0
        for index in range(node.count):
            move = node.moves[index]
            self._take_room(self._step_bytes)
            step = self._steps.at(self._step_count)
            following = line.advance_with_dice(_HERE, move)
            step.target = self._add(_CHILD, following, move)
            if self.banks:
                self._gains[self._step_count] = gain = self._bank(_CHILD, following) - bank
                self.widest = max(self.widest, abs(gain))
            step.weight = node.ranks.as_floats()[index] / total if turn == CHANCE else 0.0
            self._step_count += 1

    @native
    def _moves(self, turn: int) -> Node:
        if turn == CHANCE:
            return self._order.expand_dice(_HERE)
        return self._order.expand(_HERE, Selection.WORTH_SEARCHING)

    @native
    def _look_up(self, ply: int, turn: int) -> tuple[int, int]:
        """A position's key and slot. Finished positions with one margin are one place."""
        line = self._line
        if turn == OVER:
            key = mix(rank_of(line.final_margin(ply, 0) - self._bank(ply, turn)), OVER)
        else:
            key = line.unbanked_key(ply)[0] if self.banks else line.key(ply)
        slot = scale(key, self._slot_count)
        while self._slots[slot] and self._places.at(self._slots[slot] - 1).key != key:
            slot = (slot + 1) % self._slot_count
        return key, slot

    @native
    def _add(self, ply: int, turn: int, move: int) -> int:
        """The number of the position at `ply`, which may be new."""
        key, slot = self._look_up(ply, turn)
        if not self._slots[slot]:
            self._take_room(self._place_bytes)
            place = self._places.at(self.count)
            place.key, place.turn, place.parent, place.move = key, turn, self._expanded, move
            if turn == OVER:
                place.lower = place.upper = self._line.final_margin(ply, 0) - self._bank(ply, turn)
                self.widest = max(self.widest, abs(place.lower))
            else:
                self._line.copy(self._line.state(ply), self._state(self.count))
            self.count += 1
            self._slots[slot] = self.count
        return self._slots[slot] - 1

    @native
    def _state(self, number: int) -> int:
        return address_of(self._states.at(number * self._state_words))

    @native
    def _take_room(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            self._line.stop(Stop.OUT_OF_MEMORY)

    @native
    def _target(self, step: int) -> _Place:
        return self._places.at(self._steps.at(step).target)

    @native
    def _sort(self) -> None:
        """Fill `_sequence` with sets of places that lead to one another, last first (Tarjan)."""
        visits, number, seen, waiting, listed = self._visits, 0, 0, _NOWHERE, 0
        visits.caller = _NOWHERE
        while number != _NOWHERE:
            self._line.poll()
            visit, place = visits.at(number), self._places.at(number)
            if not visit.reach:
                seen += 1
                visit.reach, visit.step, visit.heads = seen, place.first_step, True
            if visit.step < place.at(1).first_step:
                target = self._steps.at(visit.step).target
                if not visits.at(target).reach:
                    visits.at(target).caller, number = number, target
                    continue
                if visits.at(target).reach < visit.reach:
                    visit.reach, visit.heads = visits.at(target).reach, False
                visit.step += 1
                continue
            # Its steps are done, so `step` is free to link the places that wait for their set.
            visit.step, waiting = waiting, number
            if visit.heads:
                reach, start = visit.reach, listed
                while waiting != _NOWHERE and visits.at(waiting).reach >= reach:
                    self._sequence[listed], listed = waiting, listed + 1
                    visits.at(waiting).reach, waiting = NO_LIMIT, visits.at(waiting).step
                self._set_ends[start] = listed
            number = visit.caller

    @native
    def sweep(self) -> None:
        """Narrow every position's bounds, settling each set before those that lead to it."""
        start, self.gap = 0, 0.0
        while start < self.count:
            end = self._set_ends[start]
            for _ in range(PASSES):
                self._line.poll()
                gain = 0.0
                for index in range(end - 1, start - 1, -1):
                    gain = max(gain, self._narrow(self._places.at(self._sequence[index])))
                if gain <= _LEAST_GAIN * self.widest:
                    break
            for index in range(start, end):
                place = self._places.at(self._sequence[index])
                self.gap = max(self.gap, place.upper - place.lower)
            start = end

    @inline
    def _narrow(self, place: _Place) -> float:
        """Update its bounds from its children's, and say by how much they closed."""
        turn, before = place.turn, place.upper - place.lower
        if before <= 0:
            return 0.0
        lower = upper = 0.0 if turn == CHANCE else math.inf if turn else -math.inf
        for step in range(place.first_step, place.at(1).first_step):
            child, weight = self._target(step), self._steps.at(step).weight
            low, high = child.lower + self._gain(step), child.upper + self._gain(step)
            if turn == CHANCE:
                lower, upper = lower + weight * low, upper + weight * high
            elif turn:
                lower, upper = min(lower, low), min(upper, high)
            else:
                lower, upper = max(lower, low), max(upper, high)
        place.lower, place.upper = max(place.lower, lower), min(place.upper, upper)
        return before - (place.upper - place.lower)

    @native
    def deflate(self) -> None:
        """Round a loop, bounds prop each other up. Cut them to the best way out, or to 0."""
        self._deflate(0)
        self._deflate(1)

    @native
    def _deflate(self, player: int) -> None:
        """Raise each `scratch` from 0 to the most that `player` can hope for by leaving loops."""
        for number in range(self.count):
            place = self._places.at(number)
            place.scratch = _hope(place, player) if place.turn == OVER else 0.0
        changed = True
        while changed:
            changed = False
            for index in range(self.count):
                self._line.poll()
                place = self._places.at(self._sequence[index])
                opposed = place.turn == 1 - player
                reach = math.inf if opposed else place.scratch
                for step in range(place.first_step, place.at(1).first_step):
                    further = self._target(step).scratch
                    reach = min(reach, further) if opposed else max(reach, further)
                reach = min(reach, _hope(place, player))
                changed |= reach > place.scratch
                place.scratch = reach
        for number in range(self.count):
            place = self._places.at(number)
            if player:
                place.lower = max(place.lower, -place.scratch)
            else:
                place.upper = min(place.upper, place.scratch)

    @native
    def _measure_progress(self) -> None:
        """Set each `scratch` to the plies in which best play can, with luck, end or draw.

        Waiting is worth as much as winning later, so values alone can't tell the winner's move.
        """
        for number in range(self.count):
            place = self._places.at(number)
            ended = place.turn == OVER or abs(_value(place)) <= self.tolerance
            place.scratch = 0.0 if ended else math.inf
        changed = True
        while changed:
            changed = False
            for index in range(self.count):
                self._line.poll()
                place = self._places.at(self._sequence[index])
                hurries = place.turn == CHANCE or (_value(place) > 0) == (place.turn == 0)
                plies = math.inf if hurries else 0.0
                for step in range(place.first_step, place.at(1).first_step):
                    child = self._target(step)
                    if place.turn == CHANCE or self._keeps(place, child):
                        further = child.scratch + 1
                        plies = min(plies, further) if hurries else max(plies, further)
                if plies < place.scratch:
                    place.scratch, changed = plies, True

    @native
    def _keeps(self, place: _Place, child: _Place) -> bool:
        return abs(_value(child) - _value(place)) <= self.tolerance

    @native
    def trace_pv(self) -> None:
        """Play on from the root itself, as a place may hold a mirror image. Stop at a repeat."""
        if not self.banks:  # with which any move makes progress, as play must end
            self._measure_progress()
        line, place = self._line, self._places
        line.copy(line.state(0), line.state(_HERE))
        while place.turn != OVER and place.parent != _ON_PV:
            place.parent = _ON_PV
            line.poll()
            line.return_to(_HERE)
            node = self._moves(place.turn)
            move, following, merit = 0, place, (-math.inf, -math.inf)
            for offset in range(node.count):
                index = (offset + self.rotation) % node.count
                turn = line.advance_with_dice(_HERE, node.moves[index])
                _, slot = self._look_up(_CHILD, turn)
                if not self._slots[slot]:
                    continue
                child = self._places.at(self._slots[slot] - 1)
                gain = self._bank(_CHILD, turn) - self._bank(_HERE, place.turn)
                gap = abs(_value(child) + gain - _value(place))
                if place.turn == CHANCE:
                    own = node.ranks.as_floats()[index], -gap
                else:
                    own = -max(gap, self.tolerance), -child.scratch
                if own[0] > merit[0] or (own[0] == merit[0] and own[1] > merit[1]):
                    move, following, merit = node.moves[index], child, own
            if merit[0] == -math.inf:
                return
            line.advance_with_dice(_HERE, move)
            line.copy(line.state(_CHILD), line.state(_HERE))
            self._pv[self._pv_length] = move
            self._pv_length += 1
            place = following


@native
def _hope(place: _Place, player: int) -> float:
    return max(-place.lower if player else place.upper, 0.0)


@native
def _value(place: _Place) -> float:
    return (place.lower + place.upper) / 2


KERNEL = Kernel(
    "the solver for dice games that repeat",
    ValueIteration.build,
    ValueIteration.sweep,
    ValueIteration.deflate,
    ValueIteration.trace_pv,
)
