"""The transposition table, which threads share without locks.

A bucket is one cache line of two entries. An entry has two words for its search to use as it
likes, and a word of notes. Its check word mixes these with the full key, so an entry that two
threads wrote at once just fails to match.
"""

from outplay.engine.line import Line
from outplay.native.intrinsics import mix, prefetch, scale
from outplay.native.language import Struct, inline, native

NO_MOVE = -1

_BUCKET_BYTES = 64
_FIRST_BUCKETS = 1 << 14

# The notes, from the lowest bit: move + 1 (13 bits), worth (7), age (8), the search's own (36).
_WORTH_SHIFT, _AGE_SHIFT, _DETAILS_SHIFT = 13, 20, 28
_MAX_WORTH, _MAX_AGE = 127, 255


@native
def move_in(notes: int) -> int:
    """An index into the position's moves, or `NO_MOVE`. It may be out of range."""
    return (notes & ((1 << _WORTH_SHIFT) - 1)) - 1


@native
def worth_in(notes: int) -> int:
    return (notes >> _WORTH_SHIFT) & _MAX_WORTH


@native
def details_in(notes: int) -> int:
    return notes >> _DETAILS_SHIFT


class _Entry(Struct, shared=True):
    check: int
    first: int
    second: int
    notes: int  # 0 if empty

    @inline
    def read(self) -> tuple[int, int, int, int]:
        first, second, notes = self.first, self.second, self.notes
        return self.check ^ notes ^ mix(first, second), first, second, notes

    @inline
    def write(self, key: int, first: int, second: int, notes: int) -> None:
        self.check = key ^ notes ^ mix(first, second)
        self.first = first
        self.second = second
        self.notes = notes


class TranspositionTable(Struct):
    """Starts small, where it is quick to set up and stays in cache, and doubles on request."""

    _entries: _Entry
    _buckets: int
    _most_buckets: int
    _age: int

    def __init__(self, size: int) -> None:
        most = max(size // _BUCKET_BYTES, 1)
        doublings = max((most // _FIRST_BUCKETS).bit_length() - 1, 0)
        first = most >> doublings
        super().__init__(
            _entries=_Entry.array(2 * (first << doublings), huge_pages=True),
            _buckets=first,
            _most_buckets=first << doublings,
            _age=1,
        )
        self.size = size

    def age(self) -> None:
        """Make what is here now the first to be replaced. It can still be found."""
        self._age = self._age % _MAX_AGE + 1

    def should_grow(self, entries: int) -> bool:
        return 2 * self._buckets < entries and self._buckets < self._most_buckets

    @native
    def grow(self, line: Line) -> None:
        """Split each bucket in two, in place. If interrupted, entries are only mislaid."""
        count = self._buckets
        self._buckets = 2 * count
        for index in range(2 * count - 1, -1, -1):
            line.poll()
            entry = self._entries.at(index)
            key, first, second, notes = entry.read()
            entry.write(0, 0, 0, 0)
            if notes and scale(key, count) == index >> 1:
                # Entries go up in memory, or stay, so none lands on one that has yet to move.
                self._bucket(key).at(index & 1).write(key, first, second, notes)

    @native
    def _bucket(self, key: int) -> _Entry:
        return self._entries.at(2 * scale(key, self._buckets))

    @native
    def prefetch(self, key: int) -> None:
        prefetch(self._bucket(key))

    @inline
    def probe(self, key: int) -> tuple[int, int, int]:
        """The two words and the notes. The notes are 0 if the position isn't here."""
        bucket = self._bucket(key)
        for slot in range(2):
            found, first, second, notes = bucket.at(slot).read()
            if found == key:
                return first, second, notes
        return 0, 0, 0

    @inline
    def store(self, key: int, first: int, second: int, move: int, worth: int, details: int) -> None:
        """Replace the position's own entry, or else the one that is worth less."""
        bucket = self._bucket(key)
        key0, _, _, notes0 = bucket.read()
        key1, _, _, notes1 = bucket.at(1).read()
        second_slot = key0 != key and (key1 == key or self._claim(notes1) < self._claim(notes0))
        notes = (
            (move + 1)
            | min(worth, _MAX_WORTH) << _WORTH_SHIFT
            | self._age << _AGE_SHIFT
            | details << _DETAILS_SHIFT
        )
        bucket.at(1 if second_slot else 0).write(key, first, second, notes)

    @native
    def _claim(self, notes: int) -> int:
        current = (notes >> _AGE_SHIFT) & _MAX_AGE == self._age
        return worth_in(notes) + (_MAX_WORTH + 1 if current else 0)
