"""A run's side of a store: refusing the wrong one, reading back its games and adding more."""

import contextlib
import importlib.metadata
import json
import sqlite3
from collections.abc import Iterator
from typing import Any

from outplay.arena.playing.plan import Plan, Ticket
from outplay.arena.playing.referee import PlayedGame
from outplay.arena.storing import fingerprints
from outplay.arena.storing.database import Database, StoreError, column, upgrade
from outplay.game import player_count

MATCH = "match"
"""The label of a match's one series. A study has several."""

_PAGE = 500
_LARGEST_INTEGER = 2**63 - 1


class StoreWriter:
    """Holds the store's lock until `cleanup` closes. Nothing is written before the first game."""

    def __init__(self, database: Database, cleanup: contextlib.ExitStack) -> None:
        self.database = database
        self._cleanup = cleanup
        self._writer: sqlite3.Connection | None = None
        cleanup.enter_context(database.lock())

    def read(self, query: str, *values: Any) -> list[Any]:
        with self.database.explaining("read"):
            if not self._writer and self.database.is_new():
                return []
            with self._reading() as reader:
                return reader.execute(query, values).fetchall()

    def column(self, name: str) -> str:
        with self.database.explaining("read"), self._reading() as reader:
            return column(reader, name)

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        writer = self._open_writer()
        with self.database.explaining("write"), writer:
            yield writer

    def adopt_log(self) -> None:
        """Have any games that an earlier run left in the log moved to the file when this ends."""
        if self.database.has_log():
            self._open_writer()

    def _reading(self) -> contextlib.AbstractContextManager[sqlite3.Connection]:
        if self._writer:
            return contextlib.nullcontext(self._writer)
        return contextlib.closing(self.database.reader())

    def _open_writer(self) -> sqlite3.Connection:
        self._writer = self._writer or self._cleanup.enter_context(self.database.writer())
        return self._writer


class Series:
    """One plan's games in a store. They are always the first of its tickets, with no gap."""

    def __init__(self, store_writer: StoreWriter, plan: Plan, label: str) -> None:
        self._store_writer, self._plan, self._label = store_writer, plan, _storable(label)
        self._terms = {
            "rules": fingerprints.of_rules(plan.game, plan.hang_seconds),
            "seed": str(plan.seed),
            "opening_plies": min(plan.opening_plies, _LARGEST_INTEGER),
            "max_plies": min(plan.max_plies, _LARGEST_INTEGER),
            "gauntlet": plan.gauntlet,
            "paired": plan.paired,
        }
        self._later_terms = {
            "clock": plan.clock and "{:g}+{:g}".format(*plan.clock),
            "openings": plan.openings and plan.openings.digest,
        }
        self._players = [fingerprints.of_player(entrant) for entrant in plan.entrants]
        self._teams = plan.teams if plan.seats < player_count(plan.game) else None
        self._id = self._find()
        self._count = 0

    def stored(self, tickets: Iterator[Ticket]) -> Iterator[PlayedGame]:
        """Takes from `tickets` only those whose games it yields."""
        query = (
            "SELECT number, seating, moves, payoffs, forfeited_by, reason FROM games "
            f"WHERE series = ? AND number >= ? ORDER BY number LIMIT {_PAGE}"
        )
        while rows := self._store_writer.read(query, self._id, self._count):
            for row, ticket in zip(rows, tickets, strict=False):
                yield self._played(ticket, *row)
                self._count += 1
            if self._count == self._plan.total:
                return

    def add(self, played: PlayedGame) -> None:
        deal = self._plan.deal(played.ticket)
        with self._store_writer.transaction() as connection:
            if deal is not None or self._teams:  # or else a store of format 1 stays as it is
                upgrade(connection, "deal")
            if any(self._later_terms.values()) and not self._id:
                upgrade(connection, "clock")
            series = self._id or self._begin(connection)
            payoffs = None if played.payoffs is None else compact([*map(_number, played.payoffs)])
            fields = {
                "series": series,
                "number": self._count,
                "rotation": played.ticket.rotation,
                "seating": compact(played.seating),
                "moves": compact(played.moves),
                "payoffs": payoffs,
                "forfeited_by": played.forfeited_by,
                "reason": _storable(played.reason),
            }
            _insert(connection, "games", fields | ({} if deal is None else {"deal": deal}))
        self._id, self._count = series, self._count + 1

    def _played(self, ticket: Ticket, number: int, *row: Any) -> PlayedGame:
        database = self._store_writer.database
        seating, moves, payoffs = decode_game(database, self._plan.seats, *row[:4])
        if number != self._count or tuple(seating) != self._plan.seating(ticket):
            raise database.damaged(f"game {self._count + 1:,} is missing or out of place")
        return PlayedGame(ticket, tuple(seating), moves, payoffs, *row[3:])

    def _find(self) -> int | None:
        rows = self._store_writer.read(
            f"SELECT id, label, title, seats, {', '.join(self._terms)} FROM series"
        )
        for number, label, title, seats, *terms in rows:
            if label == self._label:
                if self._teams and seats == player_count(self._plan.game):
                    raise self._refusal("was made with a player for each seat, and not each team")
                stored = dict(zip(self._terms, terms, strict=True))
                if differences := list(self._differences(number, title, stored)):
                    raise self._refusal(f"was made with {'; '.join(differences)}")
                return int(number)
            if MATCH in (label, self._label):
                raise self._refusal(f"holds a {'match' if label == MATCH else 'study'}")
        return None

    def _differences(self, series: int, title: str, stored: dict[str, Any]) -> Iterator[str]:
        plan = self._plan
        if stored["rules"] != self._terms["rules"] and stored["rules"] != fingerprints.of_rules(
            plan.game, plan.hang_seconds, as_first_stored=True
        ):
            yield f"other rules, options or starting position ({title}, as it was then)"
        query = "SELECT name, fingerprint FROM players WHERE series = ? ORDER BY number"
        players = self._store_writer.read(query, series)
        names = [name for name, _ in players]
        edited = [
            name
            for (name, old), new, entrant in zip(
                players, self._players, plan.entrants, strict=False
            )
            if old != new and old != fingerprints.of_player(entrant, as_first_stored=True)
        ]
        if edited or len(players) != len(plan.entrants):
            if names == [entrant.name for entrant in plan.entrants]:
                yield f"another version of {', '.join(edited)}"
            else:
                yield f"other players ({', '.join(names)}, in that order)"
        for term in ("seed", "opening_plies", "max_plies", "paired"):
            if stored[term] != self._terms[term]:
                yield f"{term.replace('_', ' ')} {stored[term]}, not {self._terms[term]}"
        later = ", ".join(map(self._store_writer.column, self._later_terms))
        query = f"SELECT {later} FROM series WHERE id = ?"
        ((clock, openings),) = self._store_writer.read(query, series)
        if clock != self._later_terms["clock"]:
            yield f"the clock {clock}" if clock else "no clock"
        if openings != self._later_terms["openings"]:
            yield "other openings" if openings else "no file of openings"
        if stored["gauntlet"] != self._terms["gauntlet"]:
            yield "a gauntlet" if stored["gauntlet"] else "a round robin"

    def _refusal(self, cause: str) -> StoreError:
        name = self._store_writer.database.name
        return StoreError(f"{name} {cause}. It is unchanged; name another store for this run")

    def _begin(self, connection: sqlite3.Connection) -> int:
        plan, origin = self._plan, self._plan.origin
        fields = self._terms | {
            "label": self._label,
            "seats": plan.seats,
            "title": _storable(origin.game or type(plan.game).__name__),
            "outplay": importlib.metadata.version("outplay"),
        }
        fields |= {name: text and _storable(text) for name, text in origin._asdict().items()}
        fields |= {"teams": compact(self._teams)} if self._teams else {}
        fields |= {name: term for name, term in self._later_terms.items() if term}
        series = _insert(connection, "series", fields)
        for number, entrant in enumerate(plan.entrants):
            row = series, number, _storable(entrant.name), self._players[number]
            connection.execute("INSERT INTO players VALUES (?, ?, ?, ?)", row)
        return series


def _insert(connection: sqlite3.Connection, table: str, fields: dict[str, Any]) -> int:
    insert = f"INSERT INTO {table} ({', '.join(fields)}) VALUES (:{', :'.join(fields)})"
    row = connection.execute(insert, fields).lastrowid
    assert row is not None
    return row


def compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def decode_game(
    database: Database, seats: int, *row: Any
) -> tuple[list[int], list[str], list[float] | None]:
    """The seating, moves and payoffs, from those columns and `forfeited_by`."""
    try:
        seating, moves = json.loads(row[0]), json.loads(row[1])
        payoffs = None if row[2] is None else json.loads(row[2])
        sound = (
            list(map(type, seating)) == [int] * seats
            and type(moves) is list
            and {str}.issuperset(map(type, moves))
            and (payoffs is None or [type(p) in (int, float) for p in payoffs] == [True] * seats)
            and (row[3] is None or row[3] in range(seats))
        )
    except (ValueError, TypeError):
        sound = False
    if not sound:
        raise database.damaged("a game can't be read")
    return seating, moves, payoffs


def _number(payoff: float) -> float:
    return payoff if type(payoff) is int else float(payoff)


def _storable(text: str) -> str:
    """SQLite takes only valid Unicode, and a file's name or an error's message may not be."""
    return text.encode(errors="backslashreplace").decode()
