"""Counting different games exactly, in the same memory however many there are."""

import hashlib
import sqlite3
import weakref

from outplay.errors import OutplayError

_CACHE_KILOBYTES = 256


class DistinctGames:
    def __init__(self) -> None:
        self.count = 0
        # With no name, SQLite keeps what outgrows its cache in a file that is already deleted.
        self._seen = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._seen.close)
        self._seen.executescript(
            f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -{_CACHE_KILOBYTES};"
            "CREATE TABLE seen (digest INTEGER PRIMARY KEY)"
        )

    def add(self, moves: list[str]) -> None:
        digest = hashlib.blake2b(ascii(moves).encode(), digest_size=8).digest()
        key = int.from_bytes(digest, signed=True)
        try:
            self.count += self._seen.execute(
                "INSERT OR IGNORE INTO seen VALUES (?)", [key]
            ).rowcount
        except sqlite3.OperationalError as error:
            raise OutplayError(
                f"can't write a temporary file: the disk is full or failing ({error}). "
                "Make room, or set TMPDIR"
            ) from None
