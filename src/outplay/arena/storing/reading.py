"""Reading a store: its series, its games, and any one game move by move."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from outplay.arena.storing import exporting, fingerprints
from outplay.arena.storing.database import Database, StoreError
from outplay.arena.storing.records import StoredGame, StoredSeries
from outplay.arena.storing.writing import decode_game
from outplay.game import AnyGame, unwrapped
from outplay.introspect.copying import copy_game
from outplay.kinds import adapted
from outplay.loading.games import load
from outplay.position.notation import after_moves, named_moves, play_moves
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.support import options

_PAGE = 500
_COLUMNS = "id, series, rotation, reason, seating, moves, payoffs, forfeited_by"


@dataclass(frozen=True)
class Replay:
    stored: StoredGame
    positions: list[AnyGame]
    """The start, and the position after each move."""
    address: str
    """What follows the address of `outplay serve GAME` to show this game."""


class Store:
    """The games in a file made by `store=`. It only reads, so a run can be adding to the file."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._database = Database(path)
        self._database.check_format()

    @property
    def series(self) -> list[StoredSeries]:
        """A match has one, and a study has several."""
        return list(self._series().values())

    def __len__(self) -> int:
        return int(self._read("SELECT count(*) FROM games")[0][0])

    def __iter__(self) -> Iterator[StoredGame]:
        return self.games()

    def games(self, *, player: str | None = None, forfeits: bool = False) -> Iterator[StoredGame]:
        """In the order stored; only those of the player so named, or only those forfeited."""
        last = self._read("SELECT coalesce(max(id), 0) FROM games")[0][0]
        series = self._series()
        names = dict.fromkeys(name for each in series.values() for name in each.players)
        if player is not None and player not in names:
            raise StoreError(f"{self._database.name} has no {player!r}, only {', '.join(names)}")
        return (
            game
            for game in self._pages(series, last, forfeits)
            if player is None or player in game.players
        )

    def game(self, number: int) -> StoredGame:
        """Games are numbered from 1."""
        options.whole_number("a game's number", number, 1, 2**63 - 1)
        rows = self._read(f"SELECT {_COLUMNS} FROM games WHERE id = ?", number)
        if not rows:
            raise StoreError(f"{self._database.name} has no game {number}, of its {len(self):,}")
        return self._game(self._series(), *rows[0])

    def export(
        self, path: str | os.PathLike[str], *, player: str | None = None, forfeits: bool = False
    ) -> int:
        """Write a .csv or .jsonl file, whole or not at all. Return how many games it has."""
        if Database(path).path == self._database.path:
            raise StoreError(f"{os.fspath(path)} is the store itself. Export to another file")
        seats = max((series.seats for series in self.series), default=0)
        return exporting.export(self.games(player=player, forfeits=forfeits), seats, path)

    def replay(self, number: int, game: AnyGame = None) -> Replay:
        """Play a stored game again. `game` is a GAME, or a live game in the starting position.

        Without it, the GAME that the store names is loaded, which runs that file if it is Python.
        """
        stored = self.game(number)
        start, before = self._start(stored.series, game)
        positions, played = [start], list[str]()
        with after_moves(played):
            for name in stored.moves:
                position = copy_game(positions[-1])
                meant = [move for known, move in named_moves(position) if known == name]
                if not meant or any(move != meant[0] for move in meant[1:]):
                    problem = "names several moves" if meant else "is not legal"
                    raise StoreError(f"in game {number}, {name!r} {problem}")
                played.append(name)
                position.play(copy_move(meant[0]))
                positions.append(position)
            end = positions[-1]
            if stored.payoffs != (checked.payoffs(end) if end.is_over() else None):
                raise StoreError(f"the moves of game {number} don't lead to its stored result")
        moves = ",".join(quote(name, safe="") for name in [*before, *stored.moves])
        seats = ",".join(["human"] * stored.series.seats)
        positions = list(map(unwrapped, positions))
        return Replay(stored, positions, f"#v=1&seats={seats}&moves={moves}&ply={len(before)}")

    def _start(self, series: StoredSeries, game: AnyGame) -> tuple[AnyGame, list[str]]:
        """The starting position, and the names of any moves that set it up."""
        name, before = self._database.name, []
        if game is None and series.game is None:
            raise StoreError(f"{name} was made from a live {series.title}. Name the game to replay")
        if game is None or isinstance(game, str | os.PathLike):
            start = adapted(load(game or series.game, position=series.position))
            before = play_moves(start, series.moves or "")
        else:
            start = adapted(load(game))
        forms = (fingerprints.of_rules(start, as_first_stored=first) for first in (False, True))
        if series.rules not in forms:
            raise StoreError(
                f"{name} was made with other rules, options or starting position ({series.title}, "
                "as it was then). Its games can still be listed and exported"
            )
        return start, before

    def _pages(
        self, series: dict[int, StoredSeries], last: int, forfeits: bool
    ) -> Iterator[StoredGame]:
        # No lock is held between pages, so a slow reader never holds up a run.
        only = "AND forfeited_by IS NOT NULL" if forfeits else ""
        query = f"SELECT {_COLUMNS} FROM games WHERE id > ? AND id <= ? {only} ORDER BY id LIMIT ?"
        after = 0
        while rows := self._read(query, after, last, _PAGE):
            yield from (self._game(series, *row) for row in rows)
            after = rows[-1][0]

    def _game(
        self,
        known: dict[int, StoredSeries],
        number: int,
        key: int,
        rotation: int,
        reason: str,
        *row: Any,
    ) -> StoredGame:
        if (series := known.get(key)) is None:
            raise self._database.damaged(f"game {number} is in no series")
        seating, moves, payoffs = decode_game(self._database, series.seats, *row)
        if not all(0 <= entrant < len(series.players) for entrant in seating):
            raise self._database.damaged(f"game {number} has an unknown player")
        players = [series.players[entrant] for entrant in seating]
        return StoredGame(number, series, rotation, players, moves, payoffs, row[3], reason)

    def _series(self) -> dict[int, StoredSeries]:
        rows = self._read(
            "SELECT id, seed, label, title, game, position, moves, rules, seats, opening_plies, "
            "max_plies, (SELECT count(*) FROM games WHERE series = series.id) FROM series"
        )
        players = self._read("SELECT series, name FROM players ORDER BY number")
        try:
            return {
                key: StoredSeries([n for of, n in players if of == key], int(seed), *rest)
                for key, seed, *rest in rows
            }
        except ValueError:
            raise self._database.damaged("a seed is not a number") from None

    def _read(self, query: str, *values: Any) -> list[Any]:
        with (
            contextlib.closing(self._database.reader()) as reader,
            self._database.explaining("read"),
        ):
            return reader.execute(query, values).fetchall()
