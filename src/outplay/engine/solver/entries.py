"""The solver's table entries: a lower and an upper bound on each position.

An entry leaves out the banked margin, so it serves every position that differs only in that. The
best moves are the same in all of them, but the distance depends on who is hurrying, and so on the
sign of the whole margin. A distance is therefore stored with its sign, and ignored by a reader
whose own margin has the other.
"""

from outplay.engine.scores import FAR, Score
from outplay.engine.transpositions import TranspositionTable, details_in
from outplay.native.intrinsics import float_at, floor, high_word, join, low_word, rank_of
from outplay.native.language import inline

_DISTANCE_BITS = FAR.bit_length() + 1
_UNUSED_BITS = 64 - _DISTANCE_BITS
_EXACT_FRACTION = 256.0  # sums of whole numbers and such fractions aren't rounded


@inline
def recall(
    table: TranspositionTable,
    key: int,
    banked: float,
    ply: int,
    alone: bool,
    low: Score,
    high: Score,
) -> tuple[Score, Score, int]:
    """Tighten `low` and `high` by the position's entry, and give its notes."""
    lower, upper, notes = table.probe(key)
    if notes:
        details = details_in(notes)
        lower_distance = details << _UNUSED_BITS >> _UNUSED_BITS
        low = max(low, _bound(lower, lower_distance, banked, ply, alone, True))
        high = min(high, _bound(upper, details >> _DISTANCE_BITS, banked, ply, alone, False))
    return low, high, notes


@inline
def _bound(rank: int, distance: int, banked: float, ply: int, alone: bool, lower: bool) -> Score:
    if banked != 0:
        rank = rank_of(float_at(rank) + banked)
    if alone or rank > 0:
        return join(rank, (distance if distance < 0 else -FAR if lower else -1) - ply)
    if rank < 0:
        return join(rank, (distance if distance > 0 else 1 if lower else FAR) + ply)
    return join(0, 0)


@inline
def remember(
    table: TranspositionTable,
    key: int,
    banked: float,
    ply: int,
    low: Score,
    high: Score,
    move: int,
    worth: int,
) -> None:
    lower, lower_distance = _unbanked(low, banked, ply)
    upper, upper_distance = _unbanked(-high, -banked, ply)
    details = (lower_distance & ((1 << _DISTANCE_BITS) - 1)) | -upper_distance << _DISTANCE_BITS
    table.store(key, lower, -upper, move, worth, details)


@inline
def _unbanked(low: Score, banked: float, ply: int) -> tuple[int, int]:
    """A lower bound's rank and signed distance, as seen from the position. 0 is no distance."""
    rank, distance = high_word(low), low_word(low)
    distance = max(distance + ply, -FAR) if distance < 0 else min(max(distance - ply, 0), FAR)
    if banked == 0:
        return rank, distance
    margin = float_at(rank)
    rounded = floor(margin * _EXACT_FRACTION) / _EXACT_FRACTION
    return rank_of(rounded - banked), distance if rounded == margin else 0
