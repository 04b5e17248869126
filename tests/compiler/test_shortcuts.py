"""Work that compiled rules skip, or do early, without a search being able to tell."""

import pytest
from compiler.harness import agree

import outplay
from outplay import prepare
from outplay.engine.line import Line
from outplay.limits import MAX_MOVES
from outplay.native.language import Ints
from outplay.players.mcts import MCTS
from outplay.rules.table import LISTED_SHIFT


class Dominoes:
    def __init__(self):
        self.free, self.player, self.asked = [True] * 9, 0, 0

    def fits(self, cell):
        return self.free[cell] and self.free[cell + 1 + self.player]

    def legal_moves(self):
        return [cell for cell in range(7) if self.fits(cell)]

    def play(self, move):
        self.free[move] = self.free[move + 1 + self.player] = False
        self.player = 1 - self.player

    def is_over(self):
        return not self.legal_moves()

    def payoff(self, player):
        return int(player != self.player)


class TwoLists(Dominoes):
    def legal_moves(self):
        even, odd = [], []
        for cell in range(7):
            if self.fits(cell) and cell % 2:
                odd.append(cell)
            elif cell not in even:
                even.extend([cell] * self.fits(cell))
        return odd or even

    def is_over(self):
        return len(self.legal_moves()) == 0


class Yielded(Dominoes):
    def legal_moves(self):
        yield from (cell for cell in {0, 1, 2, 3, 4, 5, 6} if self.fits(cell))

    def is_over(self):
        return not sorted(self.legal_moves())


class TakenBack(Dominoes):
    def legal_moves(self):
        moves = []
        for cell in range(7):
            if self.fits(cell):
                moves.append(cell)
        if len(moves) == 1:
            moves.pop()
        return moves


class Dropped(Dominoes):
    def legal_moves(self):
        moves = []
        for cell in range(7):
            if self.fits(cell):
                moves.append(cell)
        if not self.free[4]:
            return []
        return moves


class Tried(Dominoes):
    def legal_moves(self):
        moves = []
        for cell in range(7):
            was_free, self.free[cell] = self.free[cell], False
            if was_free and self.free[cell + 1 + self.player]:
                moves.append(cell)
            self.free[cell] = was_free
        return moves


class LooksForTheOther(Dominoes):
    def legal_moves(self):
        return super().legal_moves() or [None] * (self.asked == 0)

    def play(self, move):
        if move is None:
            self.player = 1 - self.player
        else:
            super().play(move)

    def is_over(self):
        self.player, self.asked = 1 - self.player, 1
        is_stuck = not self.legal_moves()
        self.player, self.asked = 1 - self.player, 0
        return is_stuck


@pytest.mark.parametrize(
    "kind", [Dominoes, TwoLists, Yielded, TakenBack, Dropped, Tried, LooksForTheOther]
)
def test_asking_for_a_move_gives_what_listing_them_would(kind):
    assert prepare.rules_for(kind()).compiled
    assert outplay.perft(kind(), 7).counts == outplay.perft(kind(), 7, compile=False).counts
    native, bridged = (
        MCTS(playouts=300, compile=compile).analyze(kind()) for compile in (True, False)
    )
    assert (native.best, native.value, native.nodes) == (bridged.best, bridged.value, bridged.nodes)


def test_the_test_stops_at_the_first_move_and_a_playout_lists_once():
    class Slow(Dominoes):
        def fits(self, cell):
            if self.asked and cell == 6:
                raise ValueError
            return super().fits(cell)

        def play(self, move):
            super().play(move)
            self.asked = int(move == 99)

    rules, listed = prepare.rules_for(game := Slow()), Ints.array(MAX_MOVES)
    assert rules.compiled, rules.slow_reason
    line = Line(rules)
    line.start(game)
    arguments = line.state(0), rules.move_code(0), listed.address
    count, turn = divmod(
        line.context.call(rules.table.play_and_list, *arguments), 1 << LISTED_SHIFT
    )
    assert (turn, listed.read(count)) == (1, [2, 3, 4, 5, 6])
    game.asked = 1
    line.start(game)
    assert line.root_turn() == 0  # it would fail if it reached the last cell


class Guarded:
    """Each second operand fails where the first is false."""

    players = 1

    def __init__(self):
        self.cells, self.player = [1, 0, 1, 1, 0, 0, 0], 0
        self.notes = [None, (1,), None, (0,), None, None, None]

    def legal_moves(self):
        ahead = [n for n in range(7) if self.cells[n] and self.cells[n + 1] == 0]
        noted = [n for n in range(7) if self.notes[n] is not None and self.notes[n][0] == 1]
        return ahead + [n + 10 for n in noted if all(self.cells[k] for k in (6, 9))]

    def play(self, move):
        self.cells[move], self.cells[move + 1] = 0, 1
        self.notes[move], self.notes[move + 1] = self.notes[move + 1], self.notes[move]

    def is_over(self):
        return self.cells[6] == 1

    def payoff(self, player):
        return sum(self.cells[3:])


def test_an_operand_that_python_skips_may_not_fail():
    assert outplay.perft(Guarded(), 8).counts == outplay.perft(Guarded(), 8, compile=False).counts
    assert prepare.rules_for(Guarded()).compiled


def test_an_operand_that_python_reaches_still_raises():
    class Late(Guarded):
        def is_over(self):
            return self.cells[5] == self.cells[6] == 1

    with pytest.raises(IndexError):
        outplay.perft(Late(), 12)


def test_a_list_made_in_a_loop_is_apart_from_the_last_if_that_is_kept():
    def runs(count):
        kept, last, total = [], [], 0
        for number in range(count):
            run, scratch = [], []
            for item in range(number * 20):
                run.append(item + len(last))
                scratch.append(item)
            total += sum(scratch) + sum(last)
            last = run
            kept.append([number])
        return total, kept

    agree(runs, [(1,), (4,)])


def test_cells_that_are_none_or_a_number():
    def equal(first, second):
        cells = [first, None, second]
        cells[1] = cells[2]
        return cells[0] == cells[1], cells[0] != 0, second in cells[:1], cells

    agree(equal, [(None, None), (None, 0), (0, None), (0, 0), (-1, 255), (3, 3)])


@pytest.mark.parametrize("count", [4095, 4096])
def test_the_most_moves_under_a_condition(count):
    class Wide(Dominoes):
        def legal_moves(self):
            return [n for n in range(4100) if n < count + self.asked]

        def play(self, move):
            self.asked = -4000

        def is_over(self):
            return self.asked != 0

    assert outplay.perft(Wide(), 1).counts == [count]
    assert prepare.rules_for(Wide()).compiled


def test_going_through_bits():
    def places(bits):
        found = [(bits & -bits).bit_length()]
        left = bits & 2**64 - 1
        while left:
            found.append((left & -left).bit_length() - 1)
            left &= left - 1
        return found

    agree(places, [(0,), (1,), (12,), (2**63,), (2**64 - 1,)])
    agree(places, [(0,), (-8,), (-(2**63),), (2**62,)])


def test_a_property_that_python_skips_is_not_run():
    class Chain(Dominoes):
        @property
        def gap(self):
            cell = 0
            while self.free[cell]:  # which would go round for ever on an empty board
                cell = (cell + 1) % 9
            return cell

        def legal_moves(self):
            return [
                cell for cell in range(7) if self.free[cell] and self.free[cell + 1 + self.player]
            ]

        def is_over(self):
            return (not self.free[3] and self.gap == 0) or not self.legal_moves()

    assert outplay.perft(Chain(), 4).counts == outplay.perft(Chain(), 4, compile=False).counts
