"""What a few random games show about a game, for choosing how to search it."""

import math
from dataclasses import dataclass

from outplay.engine.mcts.moves import MoveRecords
from outplay.engine.mcts.rollout import HERE, Rollout
from outplay.engine.threads import Clock, ThreadPool
from outplay.game import CHANCE, AnyGame
from outplay.native.kernel import Kernel
from outplay.native.language import Ints, Struct, native
from outplay.rules.table import OVER, Feature, Rules

_PLIES, _BRIDGED_PLIES = 1_000, 60
_LONGEST_GAME = 300
_RECURRING, _LASTING, _REPLAYED = 0.15, 0.93, 0.01
_RECENT = 16  # plies


@dataclass(frozen=True)
class Traits:
    branching: float
    """The mean number of moves that a player has."""
    bits: float
    """The base-2 logarithm of the number of ways in which the game can go on."""
    lasting: float
    """The share of a player's moves that were also on offer at its previous turn."""
    recurring: float
    """The share of the moves played that were on offer again at the player's next turn."""
    replayed: float
    """The share of the moves played that the player had already played in that game."""
    constant_sum: bool
    """Whether one player's gain was always another's loss."""
    circling: float
    """The share of the positions that had just come up already. 0 if nobody looked."""
    is_whole: bool
    """False if time ran out during the first game. `bits` is then only a lower bound."""

    @property
    def suits_mast(self) -> bool:
        """A move that can be played again and again, as a column can, means little by itself."""
        return self.recurring <= _RECURRING

    @property
    def suits_rave(self) -> bool:
        """Moves stay legal until played, or are played only once, so their order matters little."""
        return self.suits_mast and (self.lasting >= _LASTING or self.replayed <= _REPLAYED)


class Observer(Struct):
    _walk: Rollout
    # A note is the owner's turn at which the move was last on offer, and a total is the game in
    # which it was last played.
    _records: MoveRecords
    _game_number: int
    _replayed: int
    _turns: Ints
    _budget: int
    _games: int
    _plies: int
    _choices: int
    _offered: int
    _repeated: int
    _first_offers: int
    _recurred: int
    _last_played: Ints
    _compares: bool
    _recent_keys: Ints
    _circled: int
    _bits: float
    _bits_of_whole_games: float
    _least_sum: float
    _greatest_sum: float

    def __init__(self, rules: Rules) -> None:
        _KERNEL.load()
        self.pool = ThreadPool(rules, 1)
        walk = Rollout(self.pool.lines[0], by_points=False, seed=0)
        super().__init__(
            _walk=walk,
            _records=MoveRecords(),
            _turns=Ints.array(walk.players),
            _last_played=Ints.array(walk.players),
            _compares=rules.compiled and not rules.table.features & Feature.UNCERTAIN,
            _recent_keys=Ints.array(_RECENT),
        )
        self._least_sum, self._greatest_sum = math.inf, -math.inf

    def observe(self, game: AnyGame, clock: Clock) -> Traits:
        pool = self.pool
        self._games = self._plies = self._choices = self._offered = 0
        self._repeated = self._first_offers = self._recurred = self._circled = self._replayed = 0
        self._bits = self._bits_of_whole_games = 0.0
        self._budget = _PLIES if pool.rules.compiled else _BRIDGED_PLIES

        def work() -> None:
            self._walk.start(turn := pool.lines[0].root_turn())
            if turn != OVER:
                pool.call(_KERNEL[Observer.play], self)

        pool.start(game)
        pool.supervise(work, clock)
        return Traits(
            branching=self._offered / max(self._choices, 1),
            bits=self._bits_of_whole_games / self._games if self._games else self._bits,
            lasting=self._repeated / max(self._offered - self._first_offers, 1),
            recurring=self._recurred / max(self._choices, 1),
            replayed=self._replayed / max(self._choices, 1),
            constant_sum=self._least_sum >= self._greatest_sum,
            circling=self._circled / max(self._plies, 1),
            is_whole=self._games > 0,
        )

    @native
    def play(self) -> None:
        walk = self._walk
        while self._plies < self._budget:
            walk.restart()
            self._game_number += 1
            for player in range(walk.players):
                self._turns[player] += 2  # so that no move counts as left from the last game
            while walk.turn != OVER and walk.length < _LONGEST_GAME:
                count = walk.list_moves()
                self._plies += 1
                if self._compares:
                    self._compare_with_recent()
                self._bits += math.log2(count)
                if walk.turn == CHANCE:
                    walk.play(walk.moves[walk.random.draw(walk.odds(count), count)])
                else:
                    self._count_offers(count)
                    move = self._last_played[walk.turn] = walk.moves[walk.random.below(count)]
                    record = self._records.find(walk.turn, move)
                    self._replayed += record.total == self._game_number
                    record.total = self._game_number
                    walk.play(move)
            self._games += 1
            self._bits_of_whole_games = self._bits
            if walk.turn == OVER:
                self._add_payoffs()

    @native
    def _compare_with_recent(self) -> None:
        key, is_known = self._walk.line.key(HERE), False
        for place in range(min(self._walk.length, _RECENT)):
            is_known |= self._recent_keys[place] == key
        self._recent_keys[self._walk.length % _RECENT] = key
        self._circled += is_known

    @native
    def _add_payoffs(self) -> None:
        payoffs, total = self._walk.line.payoffs(HERE), 0.0
        for player in range(self._walk.players):
            total += payoffs[player]
        self._least_sum = min(self._least_sum, total)
        self._greatest_sum = max(self._greatest_sum, total)

    @native
    def _count_offers(self, count: int) -> None:
        walk = self._walk
        turn = self._turns[walk.turn] = self._turns[walk.turn] + 1
        self._choices += 1
        self._offered += count
        self._first_offers += count if walk.length < walk.players else 0
        for index in range(count):
            record = self._records.find(walk.turn, walk.moves[index])
            if record.note == turn - 1:
                self._repeated += 1
                self._recurred += 1 if record.move == self._last_played[walk.turn] else 0
            record.note = turn


_KERNEL = Kernel("the survey of a game", Observer.play)
