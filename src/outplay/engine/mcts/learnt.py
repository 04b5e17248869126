"""What a Monte Carlo search has learnt, by name."""

import functools
import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from outplay.engine.mcts.forest import Searches
from outplay.engine.mcts.results import Verdict, scaled
from outplay.game import CHANCE, AnyGame, move_name
from outplay.introspect.copying import copy_game
from outplay.kinds import own_moves
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.rules.table import OVER

_SHOWN = 5  # for each player
_RARE = 1 / 200  # of the commonest one's samples; rarer moves and predicates are mostly noise
_NAMING_PLIES = 3_000

_Sums = dict[tuple[int, int], tuple[float, float]]


@dataclass(frozen=True)
class RootMove:
    move: Any
    name: str
    visits: int
    reward: float | None
    """The mover's mean, from 0 to 1: its win rate, unless rewards are points. None for dice."""
    proven: bool
    odds: float | None = None
    """Where players choose at once: how often to play it."""


@dataclass(frozen=True)
class MoveLesson:
    player: int
    name: str
    reward: float
    samples: float


@dataclass(frozen=True)
class PredicateLesson:
    player: int
    name: str
    wins: float
    transits: float

    @property
    def rate(self) -> float:
        return self.wins / self.transits


class Learnt:
    """A snapshot. Names are worked out when they are first asked for."""

    def __init__(self, game: AnyGame, forest: Searches[Any], verdict: Verdict) -> None:
        searches = forest.searches
        self._game, self._rules = copy_game(game), forest.pool.rules
        is_chance = forest.turn == CHANCE
        self._root = [
            (c, None if is_chance or not c.visits else scaled(searches, c.reward))
            for c in verdict.candidates
        ]
        lessons = [search.policy.learner.lessons() for search in searches if search.policy.learner]
        self._moves = _ranked(lesson.moves for lesson in lessons)
        self._predicates = _ranked(lesson.predicates for lesson in lessons)

    @functools.cached_property
    def root_moves(self) -> list[RootMove]:
        """The most visited first."""
        moves = []
        for candidate, reward in self._root:
            move = self._rules.move_value(candidate.move)
            name = move_name(self._game, move)
            (move,) = own_moves(None, self._game, [move])
            moves.append(
                RootMove(
                    move, name, candidate.visits, reward, bool(candidate.proof), candidate.odds
                )
            )
        return moves

    @functools.cached_property
    def best_moves(self) -> list[MoveLesson]:
        """MAST's favourites for each player."""
        rows = [(player, *row) for player, ranked in self._moves.items() for row in ranked[:_SHOWN]]
        moves = [(player, self._rules.move_value(code)) for player, code, _, _ in rows]
        names = _names_where_legal(self._game, moves)
        return [
            MoveLesson(player, name, total / samples, samples)
            for name, (player, _, total, samples) in zip(names, rows, strict=True)
        ]

    @property
    def best_predicates(self) -> list[PredicateLesson]:
        return self._named_predicates(slice(_SHOWN))

    @property
    def worst_predicates(self) -> list[PredicateLesson]:
        return self._named_predicates(slice(None, -_SHOWN - 1, -1))

    def _named_predicates(self, which: slice) -> list[PredicateLesson]:
        return [
            PredicateLesson(player, self._rules.facts().name(index), wins, transits)
            for player, ranked in self._predicates.items()
            for index, wins, transits in ranked[which]
        ]


def _ranked(parts: Iterable[_Sums]) -> dict[int, list[tuple[int, float, float]]]:
    """For each player, (item, total, samples) over all threads, from the highest mean down."""
    sums: _Sums = {}
    for part in parts:
        for key, (total, samples) in part.items():
            before = sums.get(key, (0.0, 0.0))
            sums[key] = before[0] + total, before[1] + samples
    least = _RARE * max((samples for _, samples in sums.values()), default=0)
    rows = defaultdict(list)
    for (player, item), (total, samples) in sorted(sums.items()):
        if samples > least:
            rows[player].append((item, total, samples))
    return {player: sorted(own, key=lambda row: -row[1] / row[2]) for player, own in rows.items()}


def _names_where_legal(start: AnyGame, moves: list[tuple[int, Any]]) -> list[str]:
    """A move's name may depend on the position, so look in random games for one that has it."""
    names: dict[int, str] = {}
    chooser, game = random.Random(0), copy_game(start)
    for _ in range(_NAMING_PLIES):
        if len(names) == len(moves):
            break
        if (turn := checked.turn(game)) == OVER:
            game = copy_game(start)
            continue
        legal = checked.legal_moves(game)
        for index, (player, move) in enumerate(moves):
            if index not in names and player == turn and move in legal:
                names[index] = move_name(game, move)
        game.play(copy_move(chooser.choice(legal)))
    return [names.get(index, str(move)) for index, (_, move) in enumerate(moves)]
