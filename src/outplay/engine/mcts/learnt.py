"""What a Monte Carlo search has learnt, by name."""

import functools
import os
import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from outplay.drawing import files
from outplay.drawing.tables import Table, side_by_side
from outplay.engine.mcts.forest import Searches
from outplay.engine.mcts.results import Verdict, scaled
from outplay.game import CHANCE, AnyGame, move_name
from outplay.introspect.copying import copy_game
from outplay.kinds import own_moves
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.rules.table import OVER

_MOST_ROOT_ROWS = 13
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
    """A snapshot. Names are worked out when they are first asked for. It prints as tables."""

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

    def svg(self) -> str:
        """The tables as a picture."""
        return side_by_side(self._tables(), "What the search learnt")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write that picture as a `.svg`, `.png` or `.pdf` file."""
        suffix = files.suffix_of(path, files.PICTURES)
        files.write_bytes(path, files.converted(self.svg(), suffix))

    def __repr__(self) -> str:
        return "\n\n".join("\n".join(table.lines()) for table in self._tables())

    def _repr_html_(self) -> str:
        return "".join(table.html() for table in self._tables())

    def _tables(self) -> list[Table]:
        is_mixed = any(move.odds is not None for move in self.root_moves)
        roots = [
            (
                m.name,
                f"{m.visits:,}",
                _percent(m.reward),
                "proven" if m.proven else _percent(m.odds),
            )
            for m in self.root_moves
        ]
        moves = [
            (m.name, str(m.player), _percent(m.reward), f"{m.samples:,.0f}")
            for m in self.best_moves
        ]
        heading = ("Root move", "Visits", "Win rate", "Played" * is_mixed)
        tables = [
            Table("", heading, tuple(roots)).shortened(_MOST_ROOT_ROWS),
            Table("", ("MAST's best moves", "Player", "Win rate", "Samples"), tuple(moves)),
        ]
        for which, lessons in ("best", self.best_predicates), ("worst", self.worst_predicates):
            rows = [
                (p.name, str(p.player), _percent(p.rate), f"{p.wins:,.0f} / {p.transits:,.0f}")
                for p in lessons
            ]
            heading = (f"PAST's {which} predicates", "Player", "Win rate", "Wins / transits")
            tables.append(Table("", heading, tuple(rows)))
        return [table for table in tables if table.rows]

    def _named_predicates(self, which: slice) -> list[PredicateLesson]:
        return [
            PredicateLesson(player, self._rules.facts().name(index), wins, transits)
            for player, ranked in self._predicates.items()
            for index, wins, transits in ranked[which]
        ]


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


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
