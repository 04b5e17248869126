"""Finding out by quick games which search makes the most of an estimate, if any does.

Nothing short of play tells: an estimate that predicts random games well may still mislead a search.
"""

import random
import threading
import weakref
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any

from outplay.engine.threads import Clock
from outplay.game import CHANCE, AnyGame, HoldsLuck, layer, with_luck
from outplay.introspect.copying import copy_game
from outplay.players.analysis import Searcher
from outplay.position.record import draw_chance_move
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.rules.table import OVER, Feature, Rules
from outplay.values import margin_of

_DECISIVE_LEAD = 5  # wins; it mistakes a player who scores 70% about once in seventy
_TELLING_LEAD = 2
_LUCKY_LEAD = 4  # added to both, where dice or cards decide many games
_MOST_GAMES = 40
_OPENING_PLIES = 2
_LONGEST_GAME = 300

_trials: "weakref.WeakKeyDictionary[Rules, TrialMatch]" = weakref.WeakKeyDictionary()


class TrialMatch:
    """The first candidate meets the second, the winner meets the third, and so on.

    It is played a few moves at a time. Results are kept by the candidates' names, since which is
    the favourite varies with the position.
    """

    def __init__(self, has_luck: bool = False) -> None:
        self._allowance = _LUCKY_LEAD * has_luck
        self._beaten: frozenset[str] = frozenset()
        self._wins: Counter[str] = Counter()
        """In the present round."""
        self._rivals: Sequence[str] = ()
        self._games = self._games_before = 0
        self._pair: Iterator[None] | None = None
        self._has_failed = False
        self._lock = threading.Lock()

    @classmethod
    def of(cls, rules: Rules) -> "TrialMatch":
        """Every player of these rules adds to the same one."""
        has_luck = rules.has_chance or bool(rules.table.features & Feature.DRAWS)
        return _trials.setdefault(rules, cls(has_luck))

    def leader(self, names: Sequence[str]) -> str:
        """The first that is neither beaten nor far enough behind to tell."""
        wins, standing = self._wins, self._standing(names)
        behind = [
            name
            for name in self._rivals
            if max(wins.values(), default=0) - wins[name] >= _TELLING_LEAD + self._allowance
        ]
        return next((name for name in standing if name not in behind), names[0])

    def is_decided(self, names: Sequence[str]) -> bool:
        return self._has_failed or len(self._standing(names)) < 2

    def _standing(self, names: Sequence[str]) -> list[str]:
        return [name for name in names if name not in self._beaten]

    def go_on(
        self,
        game: AnyGame,
        names: Sequence[str],
        make: Callable[[str, int], Searcher],
        clock: Clock,
    ) -> None:
        """`make(name, seed)` is a new player. New games start from `game`."""
        if not self._lock.acquire(blocking=False):
            return
        try:
            while clock.remaining() > 0 and not self.is_decided(names):
                pair, self._pair = self._pair, None
                if pair is None:
                    self._rivals = self._rivals or self._standing(names)[:2]
                    players = [make(name, self._games) for name in self._rivals]
                    pair = self._play_pair(copy_game(game), players)
                for _ in pair:
                    if clock.remaining() <= 0:
                        self._pair = pair
                        break
        except Exception:  # the real search reports a fault in the rules, with the right moves
            self._has_failed = True
        finally:
            self._lock.release()

    def _play_pair(self, start: AnyGame, players: Sequence[Searcher]) -> Iterator[None]:
        """Two games with the same luck, in which each has every seat once."""
        chooser, seed = random.Random(self._games), self._games
        self._games += 2
        if layer(start, HoldsLuck):
            with_luck(start, seed)
        for _ in range(_OPENING_PLIES):
            if (turn := checked.turn(start)) != OVER:
                start.play(copy_move(_random_move(start, turn, chooser)))
        first = yield from _played(copy_game(start), players, random.Random(seed))
        second = yield from _played(copy_game(start), players[::-1], random.Random(seed))
        wins = Counter[str]()
        if len(first) == len(second) == 1:
            wins[self._rivals[first < second]] += first != second
        for payoffs, rivals in (first, self._rivals), (second, self._rivals[::-1]):
            for seat in range(len(payoffs) if len(payoffs) > 1 else 0):
                wins[rivals[seat % 2]] += margin_of(payoffs, seat) > 0
        self._wins = self._wins + wins  # a new one, as other threads read it
        self._end_round_if_due()

    def _end_round_if_due(self) -> None:
        one, other = self._rivals
        lead = abs(self._wins[one] - self._wins[other])
        if (
            lead >= _DECISIVE_LEAD + self._allowance
            or self._games - self._games_before >= _MOST_GAMES
        ):
            self._beaten |= {other if self.leader(self._rivals) == one else one}
            self._rivals, self._wins, self._games_before = (), Counter(), self._games


def _played(
    game: AnyGame, players: Sequence[Searcher], dice: random.Random
) -> Generator[None, None, list[float]]:
    """The payoffs; none if the game goes on for too long."""
    for _ in range(_LONGEST_GAME):
        if (turn := checked.turn(game)) == OVER:
            return checked.payoffs(game)
        if turn == CHANCE:
            game.play(copy_move(_random_move(game, turn, dice)))
        else:
            game.play(players[turn % 2].choose(game))
            yield
    return []


def _random_move(game: AnyGame, turn: int, chooser: random.Random) -> Any:
    moves = checked.legal_moves(game)
    return draw_chance_move(game, moves, chooser) if turn == CHANCE else chooser.choice(moves)
