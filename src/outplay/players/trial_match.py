"""Finding out by quick games whether a game's estimate is good enough for Scout to beat MCTS.

Nothing short of play tells: an estimate that predicts random games well may still mislead a search.
"""

import random
import threading
import weakref
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from outplay.engine.threads import Clock
from outplay.game import AnyGame
from outplay.introspect.copying import copy_game
from outplay.players.analysis import Searcher
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.rules.table import OVER, Rules
from outplay.values import margin_of

_DECISIVE_LEAD = 5  # wins; it mistakes a player who scores 70% about once in seventy
_TELLING_LEAD = 2
_MOST_GAMES = 40
_OPENING_PLIES = 2
_LONGEST_GAME = 300

_trials: "weakref.WeakKeyDictionary[Rules, TrialMatch]" = weakref.WeakKeyDictionary()


class TrialMatch:
    """Between two searches, a few moves at a time until it is decided.

    Wins are kept by class, since which is the favourite varies with the position.
    """

    def __init__(self) -> None:
        self._wins: Counter[type[Searcher]] = Counter()
        self._games = 0
        self._pair: Iterator[None] | None = None
        self._lock = threading.Lock()

    @classmethod
    def of(cls, rules: Rules) -> "TrialMatch":
        """Every player of these rules adds to the same one."""
        return _trials.setdefault(rules, cls())

    @property
    def leader(self) -> type[Searcher] | None:
        """None unless one is far enough ahead to tell."""
        return self._wins.most_common(1)[0][0] if self._lead >= _TELLING_LEAD else None

    @property
    def is_decided(self) -> bool:
        return self._pair is None and (self._lead >= _DECISIVE_LEAD or self._games >= _MOST_GAMES)

    @property
    def _lead(self) -> int:
        most, fewest, *_ = *sorted(self._wins.values(), reverse=True), 0, 0
        return most - fewest

    def go_on(
        self, game: AnyGame, searches: Callable[[int], Sequence[Searcher]], clock: Clock
    ) -> None:
        """`searches(seed)` are two new players, in any order. New games start from `game`."""
        if not self._lock.acquire(blocking=False):
            return
        try:
            while clock.remaining() > 0 and not self.is_decided:
                pair, self._pair = self._pair, None
                pair = pair or self._play_pair(copy_game(game), searches(self._games))
                for _ in pair:
                    if clock.remaining() <= 0:
                        self._pair = pair
                        break
        except Exception:  # the real search reports a fault in the rules, with the right moves
            self._games = _MOST_GAMES
        finally:
            self._lock.release()

    def _play_pair(self, start: AnyGame, players: Sequence[Searcher]) -> Iterator[None]:
        chooser, wins = random.Random(self._games), Counter[type[Searcher]]()
        self._games += 2
        for _ in range(_OPENING_PLIES):
            if checked.turn(start) != OVER:
                start.play(copy_move(chooser.choice(checked.legal_moves(start))))
        for seats in players[::-1], players:
            game = copy_game(start)
            for _ in range(_LONGEST_GAME):
                if (turn := checked.turn(game)) == OVER:
                    if margin := margin_of(checked.payoffs(game), 0):
                        wins[type(seats[margin < 0])] += 1
                    break
                game.play(seats[turn].choose(game))
                yield
        self._wins = self._wins + wins  # a new one, as other threads read it
