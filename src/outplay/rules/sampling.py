"""A few seeded random games in CPython, from which the bridge and the compiler learn a game."""

import contextlib
import random
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from outplay.chance.deals import other_deals
from outplay.game import CHANCE, AnyGame, with_luck
from outplay.introspect.copying import copy_game, is_lasting
from outplay.introspect.digests import Freezer, UnreadableState
from outplay.introspect.objects import attributes, is_plain_class, per_class
from outplay.rules import checked
from outplay.rules.shared_tables import SharedTables, large_attributes
from outplay.rules.table import OVER
from outplay.support import activity

_GAMES = 12
_PLIES = 300
_SECONDS = 1.5
"""Of processor time. Slow rules get fewer plies."""
_MOST_CHECKED_EACH_PLY = 20_000
_WIDER = 4


@dataclass
class Step:
    game: AnyGame
    turn: int
    moves: list[Any] = field(default_factory=list)
    played: int | None = None
    """The index of the move that leads to the next step."""
    payoffs: list[float] | None = None


@dataclass
class Sample:
    lines: list[list[Step]]
    tables: dict[str, Any]
    """Large attributes that no game changed. All steps share one copy of each."""
    shared: Mapping[int, Any] = field(default_factory=dict)
    """Those tables and their parts, by id."""

    @property
    def steps(self) -> list[Step]:
        return [step for line in self.lines for step in line]

    @property
    def has_chance(self) -> bool:
        return any(step.turn == CHANCE for step in self.steps)

    def unchanged(self) -> tuple[str, ...]:
        """The attributes that are the same at the start and at the end of every game."""
        first = attributes(self.steps[0].game)
        ends = [attributes(line[-1].game) for line in self.lines if line]
        turned = [attributes(line[1].game) for line in self.lines if len(line) > 1][:1]
        return tuple(
            name
            for name, value in first.items()
            if name in self.tables
            or len({table_digest(value), *(table_digest(own.get(name)) for own in ends + turned)})
            == 1
        )

    def copy(self, game: AnyGame) -> AnyGame:
        return copy_game(game, self.shared)


def sample_widely(game: AnyGame) -> Sample:
    """More games, for predicates: a value that none of them shows may go without one."""
    return sample_games(game, _WIDER, other_deals(game))


def sample_games(game: AnyGame, scale: int = 1, starts: Sequence[AnyGame] = ()) -> Sample:
    """The first is from `game`. Others begin at each of `starts`, however few plies are left."""
    root = copy_game(game)
    names = large_attributes(root)
    while True:
        shared = SharedTables(root, names)
        sample = _play(root, starts, shared, scale)
        changed = shared.changed()
        names = [
            name
            for name, value in shared.tables.items()
            if name not in changed
            and all(attributes(step.game).get(name) is value for step in sample.steps)
        ]
        if len(names) == len(shared.tables):
            return sample
        root = copy_game(game)


def table_digest(value: Any, stand_ins: Mapping[int, bytes] | None = None) -> bytes | None:
    freezer = Freezer(stand_ins)
    try:
        freezer.add_table(value)
    except (UnreadableState, RecursionError):
        return None
    return freezer.digest()


@activity.awaiting_rules()
def _play(root: AnyGame, starts: Sequence[AnyGame], shared: SharedTables, scale: int) -> Sample:
    """It stops early at a change to a table, which a later move might undo."""
    sample = Sample([], shared.tables, shared.objects)
    is_small = shared.size() <= _MOST_CHECKED_EACH_PLY
    chooser = random.Random(0)
    waiting = list(starts)
    plies_left, end = scale * _PLIES, time.thread_time() + _SECONDS
    while plies_left > 0 and len(sample.lines) < scale * _GAMES and not shared.changed():
        line: list[Step] = []
        start = waiting.pop() if waiting and len(sample.lines) % 2 else root
        sample.lines.append(line)
        game = with_luck(sample.copy(start), len(sample.lines) << 40)
        try:
            while plies_left > 0 and not (is_small and shared.changed()):
                activity.beat()
                plies_left = plies_left - 1 if time.thread_time() < end else 0
                turn = checked.turn(game)
                moves = [] if turn == OVER else checked.legal_moves(game)
                line.append(Step(game, turn, moves))
                if turn == OVER:
                    line[-1].payoffs = list(checked.payoffs(sample.copy(game)))
                    break
                line[-1].played = chooser.randrange(len(moves))
                game = sample.copy(game)
                game.play(copy_move(moves[line[-1].played]))
        except Exception:
            continue  # reported, with its moves, if a search ever gets there
    for game in waiting:
        with contextlib.suppress(Exception):
            if (turn := checked.turn(game)) != OVER:
                sample.lines.append([Step(game, turn, checked.legal_moves(game))])
    return sample


def copy_move(move: Any) -> Any:
    """`play` may keep or change a list or an object that it is given, so it never gets ours."""
    if type(move) is list:
        return [copy_move(item) for item in move]
    if not _is_mutable_value(type(move)) or is_lasting(move):
        return move
    made = object.__new__(type(move))
    for name, value in attributes(move).items():
        object.__setattr__(made, name, copy_move(value) if type(value) is list else value)
    return made


@per_class
def _is_mutable_value(cls: Any) -> bool:
    is_frozen = getattr(getattr(cls, "__dataclass_params__", None), "frozen", False)
    return is_plain_class(cls) and cls.__eq__ is not object.__eq__ and not is_frozen
