"""A store's SQLite file: its format, and opening it without harm to it or to any other file."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from outplay.errors import OutplayError
from outplay.support.atomic_writes import replacement_for

APPLICATION_ID = 0x4F504C59  # "OPLY"
FORMAT = 3

_SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE series (
    id INTEGER PRIMARY KEY,
    label TEXT NOT NULL UNIQUE,
    rules TEXT NOT NULL,
    seed TEXT NOT NULL,
    opening_plies INTEGER NOT NULL,
    max_plies INTEGER NOT NULL,
    gauntlet INTEGER NOT NULL,
    paired INTEGER NOT NULL,
    seats INTEGER NOT NULL,
    title TEXT NOT NULL,
    game TEXT,
    position TEXT,
    moves TEXT,
    outplay TEXT NOT NULL,
    teams TEXT,
    clock TEXT,
    openings TEXT
);
CREATE TABLE players (
    series INTEGER NOT NULL REFERENCES series,
    number INTEGER NOT NULL,
    name TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (series, number)
);
CREATE TABLE games (
    id INTEGER PRIMARY KEY,
    series INTEGER NOT NULL REFERENCES series,
    number INTEGER NOT NULL,
    rotation INTEGER NOT NULL,
    seating TEXT NOT NULL,
    moves TEXT NOT NULL,
    payoffs TEXT,
    forfeited_by INTEGER,
    reason TEXT NOT NULL,
    deal INTEGER,
    UNIQUE (series, number)
);
"""
_READER_SECONDS = 5.0  # that the end of a run waits for a query in another program
_CACHE_KILOBYTES = 256  # games are read and written in order, so more would only grow the process


class StoreError(OutplayError):
    """A store can't be used. The message says why."""


_LATER_COLUMNS = {  # with their formats and tables
    "teams": (2, "series", "TEXT"),
    "deal": (2, "games", "INTEGER"),
    "clock": (3, "series", "TEXT"),
    "openings": (3, "series", "TEXT"),
}


def column(connection: sqlite3.Connection, name: str) -> str:
    """What to select for a column that an earlier format lacks."""
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    return name if version >= _LATER_COLUMNS[name][0] else "NULL"


def upgrade(connection: sqlite3.Connection, needed: str) -> None:
    """To the first format that has this column, in one transaction."""
    version = _LATER_COLUMNS[needed][0]
    steps = [
        f"ALTER TABLE {table} ADD COLUMN {name} {kind};"
        for name, (since, table, kind) in _LATER_COLUMNS.items()
        if since <= version and column(connection, name) == "NULL"
    ]
    if steps:
        connection.executescript(
            f"BEGIN; {' '.join(steps)} PRAGMA user_version = {version}; COMMIT"
        )


class Database:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, str | os.PathLike) or not os.fspath(path).strip():
            raise StoreError(f"a store is named by a file's path, not {path!r}")
        self.name = os.fspath(path)
        self.path = Path(os.path.realpath(os.path.expanduser(path)))

    def is_new(self) -> bool:
        with self.explaining("read"):
            return not self.path.exists() or (self.path.is_file() and not self.path.stat().st_size)

    def reader(self) -> sqlite3.Connection:
        """A connection that can't change the file, not even to recover from a crash."""
        self.check_format()
        with self.explaining("read"):
            return self._connect("mode=ro")

    def check_format(self) -> None:
        with self.explaining("read"):
            if not self.path.exists():
                raise StoreError(f"there is no store {self.name}")
            if not self.path.is_file():
                raise self._not_a_store()
            # As immutable, another program's database gets no lock, journal or recovery.
            uri = f"{self.path.as_uri()}?immutable=1"
            with contextlib.closing(sqlite3.connect(uri, uri=True)) as header:
                header.execute("PRAGMA writable_schema = ON")  # its last pages may be in the log
                application = header.execute("PRAGMA application_id").fetchone()[0]
                version = header.execute("PRAGMA user_version").fetchone()[0]
        if application != APPLICATION_ID or version < 1:
            raise self._not_a_store()
        if version > FORMAT:
            raise StoreError(
                f"{self.name} is a store of format {version}, and this Outplay reads up to format "
                f"{FORMAT}. Upgrade Outplay; the file is unchanged"
            )

    @contextlib.contextmanager
    def writer(self) -> Iterator[sqlite3.Connection]:
        """Hold the `lock` first. A commit survives the process, and costs no wait for the disk."""
        with self.explaining("write"):
            if self.is_new():
                self._create()
            connection = self._connect("mode=rw")
        with contextlib.closing(connection):
            with self.explaining("write"):
                if connection.execute("PRAGMA journal_mode").fetchone()[0] != "wal":
                    # A kill during the switch must leave no journal, which a reader can't undo.
                    connection.execute("PRAGMA journal_mode = MEMORY")
                    if connection.execute("PRAGMA journal_mode = WAL").fetchone()[0] != "wal":
                        connection.execute("PRAGMA journal_mode = DELETE")
                connection.execute("PRAGMA synchronous = NORMAL")
            try:
                yield connection
                self._checkpoint(connection)
            except BaseException:
                with contextlib.suppress(sqlite3.Error):  # the first error is the one to report
                    connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
                raise
            finally:
                # At rest a store is one file. While a reader has it open, the log has to stay.
                with contextlib.suppress(sqlite3.Error):
                    connection.execute("PRAGMA busy_timeout = 0")
                    connection.execute("PRAGMA journal_mode = MEMORY")

    def has_log(self) -> bool:
        return not self.is_new() and self._beside("wal").exists()

    def _checkpoint(self, connection: sqlite3.Connection) -> None:
        """Copy the log's games into the file, which a reader in mid-query can prevent."""
        with self.explaining("write"):
            connection.execute(f"PRAGMA busy_timeout = {1000 * _READER_SECONDS:.0f}")
            busy, _, _ = connection.execute("PRAGMA wal_checkpoint(FULL)").fetchone()
        if busy:
            raise StoreError(
                f"every game is stored, but the newest are only in {self.name}-wal, because "
                f"another program is part way through reading {self.name}. Close it, and run the "
                "same command to finish the file and get the result"
            )

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Keep other runs out, but not readers. The system frees it if the process dies."""
        if not self.is_new():
            self.check_format()
        if not self.path.parent.is_dir():
            raise StoreError(f"can't write {self.name}: there is no folder {self.path.parent}")
        file = self._beside("lock")
        with self.explaining("write"):
            holder = sqlite3.connect(file, timeout=0, isolation_level=None)
        with contextlib.closing(holder):
            with self.explaining("write"):
                holder.execute("PRAGMA journal_mode = OFF")
                holder.execute("BEGIN EXCLUSIVE")
            try:
                yield
            finally:
                if not _remove_if_empty(file):  # Windows removes no file that is open
                    holder.close()
                    _remove_if_empty(file)

    @contextlib.contextmanager
    def explaining(self, action: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"can't {action} {self.name}: {error.strerror}") from None
        except sqlite3.Error as error:
            raise self._explained(error, action) from None

    def damaged(self, cause: object) -> StoreError:
        return StoreError(f"{self.name} is a damaged store: {cause}")

    def _explained(self, error: sqlite3.Error, action: str) -> StoreError:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        if code == sqlite3.SQLITE_NOTADB:
            return self._not_a_store()
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CONSTRAINT):
            return StoreError(
                f"{self.name} is in use by another run. Wait for it to end, or name another store"
            )
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) and action == "write":
            return StoreError(
                f"can't write {self.name}: the disk is full or failing ({error}). The games stored "
                "so far are safe. Make room, and run the same command to go on"
            )
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR):
            return self.damaged(error)
        return StoreError(f"can't {action} {self.name}: {error}")

    def _not_a_store(self) -> StoreError:
        return StoreError(f"{self.name} is not an Outplay store, and is unchanged")

    def _connect(self, mode: str) -> sqlite3.Connection:
        connection = sqlite3.connect(f"{self.path.as_uri()}?{mode}", uri=True)
        try:
            connection.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _create(self) -> None:
        """The file appears whole or not at all."""
        for leftover in "wal", "shm", "journal":  # a deleted store's log isn't ours
            self._beside(leftover).unlink(missing_ok=True)
        with (
            replacement_for(self.path) as temporary,
            contextlib.closing(sqlite3.connect(temporary)) as connection,
        ):
            connection.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {_SCHEMA} COMMIT;")

    def _beside(self, suffix: str) -> Path:
        return self.path.with_name(f"{self.path.name}-{suffix}")


def _remove_if_empty(file: Path) -> bool:
    try:
        if not file.stat().st_size:
            file.unlink()
    except OSError:
        return False
    return True
