"""Walks through a game that judge nothing: perft and random playouts."""

from outplay.engine.line import Line, Stop
from outplay.game import CHANCE
from outplay.limits import MAX_MOVES, MAX_PLIES
from outplay.native.intrinsics import mix, scale
from outplay.native.kernel import Kernel
from outplay.native.language import Floats, Ints, Struct, native
from outplay.rules.table import OVER

_GOLDEN_STEP = 0x1E3779B97F4A7C15
_FRACTIONS = 1 << 53


class Counter(Struct):
    counts: Ints
    _line: Line
    _depth: int
    _moves: Ints

    def __init__(self, line: Line, depth: int) -> None:
        moves = Ints.array(depth * MAX_MOVES)
        super().__init__(counts=Ints.array(depth), _line=line, _depth=depth, _moves=moves)

    @native
    def count(self) -> None:
        self._count_from(0, self._moves)

    @native
    def _count_from(self, ply: int, moves: Ints) -> None:
        line = self._line
        line.visit(ply)
        count = line.moves(ply, moves)
        self.counts[ply] += count
        if ply + 1 < self._depth:
            for index in range(count):
                if line.advance_with_dice(ply, moves[index]) != OVER:
                    self._count_from(ply + 1, moves.at(count))


class Rambler(Struct):
    """Plays random games, each cut off at `MAX_PLIES`. The line counts their states."""

    playouts: int
    root_turn: int
    _line: Line
    _random: int
    _moves: Ints
    _odds: Floats

    def __init__(self, line: Line, seed: int) -> None:
        moves, odds = Ints.array(MAX_MOVES), Floats.array(MAX_MOVES)
        super().__init__(_line=line, _random=hash(seed), _moves=moves, _odds=odds)

    @native
    def play_for_ever(self) -> None:
        line = self._line
        while True:
            line.poll()
            line.copy(line.state(0), line.state(1))
            turn, length = self.root_turn, 0
            while turn != OVER and length < MAX_PLIES:
                line.visit(length)
                count = line.moves(1, self._moves)
                move = self._moves[self._roll(count) if turn == CHANCE else self._below(count)]
                line.record(length, move)
                turn = line.play(1, move)
                length += 1
            self.playouts += 1

    @native
    def _below(self, count: int) -> int:
        self._random += _GOLDEN_STEP
        return scale(mix(self._random, self._random), count)

    @native
    def _roll(self, count: int) -> int:
        total = 0.0
        for index in range(count):
            total += self._line.chance_weight(1, self._moves[index])
            self._odds[index] = total
        if total == 0:
            self._line.stop(Stop.NO_ODDS)
        drawn = total * (self._below(_FRACTIONS) / _FRACTIONS)
        index = 0
        while index < count - 1 and self._odds[index] <= drawn:
            index += 1
        return index


KERNEL = Kernel("perft and playouts", Counter.count, Rambler.play_for_ever)
