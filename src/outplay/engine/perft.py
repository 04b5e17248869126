"""Walks through a game that judge nothing: perft and random playouts."""

from outplay.engine.line import Line, Stop
from outplay.game import CHANCE
from outplay.limits import MAX_MOVES, MAX_PLAYERS, MAX_PLIES
from outplay.native.kernel import Kernel
from outplay.native.language import Floats, Ints, Struct, inline, native
from outplay.native.randomness import Stream
from outplay.rules.table import OVER


class Counter(Struct):
    counts: Ints
    _line: Line
    _depth: int
    _moves: Ints

    def __init__(self, line: Line, depth: int) -> None:
        moves = Ints.array(depth * MAX_MOVES * (MAX_PLAYERS if line.simultaneous else 1))
        super().__init__(counts=Ints.array(depth), _line=line, _depth=depth, _moves=moves)

    @native
    def count(self) -> None:
        if self._line.can_count_moves and not self._line.simultaneous:
            self._count_without_last_codes(0, self._moves)
        else:
            self._count_from(0, 0, self._moves)

    @native
    def _count_without_last_codes(self, ply: int, moves: Ints) -> None:
        """Apart from `_count_from`, where the test would slow compiled rules."""
        line = self._line
        line.visit(ply)
        is_last = ply + 1 == self._depth
        count = line.count_moves(ply) if is_last else line.moves(ply, moves)
        self.counts[ply] += count
        for index in range(0 if is_last else count):
            if line.advance_with_dice(ply, moves[index]) != OVER:
                self._count_without_last_codes(ply + 1, moves.at(count))

    @native
    def _count_from(self, ply: int, step: int, moves: Ints) -> None:
        """The plies of players who choose at once make one step."""
        line = self._line
        line.visit(ply)
        if ply == MAX_PLIES:
            line.stop(Stop.TOO_DEEP)
        count = line.moves(ply, moves)
        line.record(ply, moves[0])
        ends_step = (
            not line.simultaneous or line.peek(ply, moves[0]) == OVER or not line.unseen(ply + 1)
        )
        if ends_step:
            self.counts[step] += count
            step += 1
        if step < self._depth:
            for index in range(count):
                if line.advance_with_dice(ply, moves[index]) != OVER:
                    self._count_from(ply + 1, step, moves.at(count))


class RandomPlayouts(Struct):
    """Plays random games, each cut off at `MAX_PLIES`."""

    playouts: int
    root_turn: int
    _steps: int  # apart from those that the line counts as its nodes
    _line: Line
    _random: Stream
    _moves: Ints
    _odds: Floats

    def __init__(self, line: Line, seed: int) -> None:
        moves, odds = Ints.array(MAX_MOVES), Floats.array(MAX_MOVES)
        super().__init__(_line=line, _random=Stream(seed), _moves=moves, _odds=odds)
        line.seed_draws(seed)

    @property
    def steps(self) -> int:
        return self._steps + self._line.nodes

    @native
    def play_for_ever(self) -> None:
        line = self._line
        while True:
            line.poll()
            line.begin_trail()
            line.copy(line.state(0), line.state(1))
            if line.has_playout and not line.simultaneous:
                line.play_out(1, self._random, MAX_PLIES, self._moves, False)
            else:
                self._play_ply_by_ply()
            self.playouts += 1

    @inline
    def _play_ply_by_ply(self) -> None:
        line, moves = self._line, self._moves
        turn, length, count = self.root_turn, 0, 0
        while turn != OVER and length < MAX_PLIES:
            line.poll()
            count = count or line.moves(1, moves)
            if turn == CHANCE:
                move = moves[line.roll(1, moves, count, self._odds, self._random)]
            else:
                move = moves[self._random.below(count)]
            line.record(length, move)
            turn, count = line.play_and_list(1, move, moves)
            length += 1
            self._steps += 0 if line.unseen(1) else 1


KERNEL = Kernel("perft and playouts", Counter.count, RandomPlayouts.play_for_ever)
