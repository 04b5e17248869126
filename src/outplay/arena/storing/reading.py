"""Reading a store: its series, its games, and any one game move by move."""

import contextlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

from outplay.arena.storing import exporting, fingerprints
from outplay.arena.storing.database import Database, StoreError, column
from outplay.arena.storing.records import StoredGame, StoredSeries
from outplay.arena.storing.writing import decode_game
from outplay.errors import after_moves
from outplay.game import AnyGame, Teams, for_user, team_of
from outplay.introspect.copying import copy_game
from outplay.loading.games import MAX_DEAL, find_game
from outplay.position.notation import named_moves, play_moves
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.support import options

_PAGE = 500
_COLUMNS = "id, series, rotation, reason, {deal}, seating, moves, payoffs, forfeited_by"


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
        deals = bool(self._read("SELECT 1 FROM games WHERE {deal} IS NOT NULL LIMIT 1"))
        return exporting.export(self.games(player=player, forfeits=forfeits), seats, deals, path)

    def replay(self, number: int, game: AnyGame = None) -> Replay:
        """Play a stored game again. `game` is a GAME, or a live game in the starting position.

        Without it, the GAME that the store names is loaded, which runs that file if it is Python.
        """
        stored = self.game(number)
        start, before = self._start(stored, game)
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
            if stored.payoffs != (_payoffs(end, stored.series.teams) if end.is_over() else None):
                raise StoreError(f"the moves of game {number} don't lead to its stored result")
        moves = ",".join(quote(name, safe="") for name in [*before, *stored.moves])
        seats = ",".join(["human"] * stored.series.seats)
        version = "v=1" if stored.deal is None else f"v=2&deal={stored.deal}"
        address = f"#{version}&seats={seats}&moves={moves}&ply={len(before)}"
        return Replay(stored, list(map(for_user, positions)), address)

    def _start(self, stored: StoredGame, game: AnyGame) -> tuple[AnyGame, list[str]]:
        """The starting position, and the names of any moves that set it up."""
        name, series = self._database.name, stored.series
        if game is None and series.game is None:
            raise StoreError(f"{name} was made from a live {series.title}. Name the game to replay")
        maker = find_game(series.game if game is None else game)

        def set_up(deal: int | None) -> tuple[AnyGame, list[str]]:
            if maker.is_live:
                return maker.at(deal=deal), []
            position = maker.at(series.position, deal=deal)
            return position, play_moves(position, series.moves or "")

        start, before = set_up(None if stored.deal is None else 0)
        forms = (fingerprints.of_rules(start, as_first_stored=first) for first in (False, True))
        if series.rules not in forms:
            raise StoreError(
                f"{name} was made with other rules, options or starting position ({series.title}, "
                "as it was then). Its games can still be listed and exported"
            )
        return (start, before) if stored.deal is None else set_up(stored.deal)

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
        deal: int | None,
        *row: Any,
    ) -> StoredGame:
        if (series := known.get(key)) is None:
            raise self._database.damaged(f"game {number} is in no series")
        teams = series.teams or tuple((seat,) for seat in range(series.seats))
        seating, moves, payoffs = decode_game(self._database, len(teams), *row)
        if not (deal is None or (type(deal) is int and 0 <= deal <= MAX_DEAL)):
            raise self._database.damaged(f"the deal of game {number} is not a number")
        if not all(0 <= entrant < len(series.players) for entrant in seating):
            raise self._database.damaged(f"game {number} has an unknown player")
        sides = [team_of(teams, seat) for seat in range(series.seats)]
        players = [series.players[seating[side]] for side in sides]
        payoffs = payoffs and [payoffs[side] for side in sides]
        forfeiter = None if row[3] is None else teams[row[3]][0]
        return StoredGame(
            number, series, rotation, players, moves, payoffs, forfeiter, reason, deal
        )

    def _series(self) -> dict[int, StoredSeries]:
        rows = self._read(
            "SELECT id, seed, label, title, game, position, moves, rules, seats, opening_plies, "
            "max_plies, (SELECT count(*) FROM games WHERE series = series.id), {teams} FROM series"
        )
        players = self._read("SELECT series, name FROM players ORDER BY number")
        try:
            return {
                key: _with_teams(
                    StoredSeries([n for of, n in players if of == key], int(seed), *rest), teams
                )
                for key, seed, *rest, teams in rows
            }
        except (ValueError, TypeError):
            raise self._database.damaged("a seed is not a number, or teams can't be read") from None

    def _read(self, query: str, *values: Any) -> list[Any]:
        with (
            contextlib.closing(self._database.reader()) as reader,
            self._database.explaining("read"),
        ):
            newer = {name: column(reader, name) for name in ("deal", "teams")}
            return reader.execute(query.format(**newer), values).fetchall()


def _with_teams(series: StoredSeries, written: str | None) -> StoredSeries:
    """The file has a seat, a player and a payoff for each team."""
    if written is None:
        return series
    teams = tuple(map(tuple, json.loads(written)))
    seats = sorted(seat for team in teams for seat in team)
    if seats != list(range(len(seats))) or len(teams) != series.seats or not all(teams):
        raise ValueError
    return replace(series, seats=len(seats), teams=teams)


def _payoffs(game: AnyGame, teams: Teams | None) -> list[float]:
    if teams is None:
        return checked.payoffs(game)
    means = checked.team_payoffs(game, teams)
    return [means[team_of(teams, seat)] for seat in range(sum(map(len, teams)))]
