"""A `Value` as native code holds it: one 128-bit integer, in the same order.

The high word ranks the margin and the low word is the distance, negative for a player who is in a
hurry. Distances count from the root. A guess has a high word of 0 and its rank in the low word;
for a player alone it has its rank in the high word and a low word below every distance.

So negation is exact, unequal payoffs never merge, and `score + 1` is the next score up.
"""

import math
from typing import TypeAlias

from outplay.native.intrinsics import float_at, high_word, join, low_word, rank_of
from outplay.native.language import Wide, WideConstant, native
from outplay.values import Value, tidy

Score: TypeAlias = Wide

INFINITY: Score = WideConstant(join(rank_of(math.inf), 1 << 32))
"""Beyond every score, even one whose margin is infinite."""

FAR = (1 << 17) - 1
"""The distance of a result whose length isn't known. Anything further means the same."""

_UNFINISHED = -(1 << 40)


@native
def result(margin: float, plies: int, alone: bool) -> Score:
    if alone or margin > 0:
        return join(rank_of(margin), -plies)
    return join(rank_of(margin), plies if margin < 0 else 0)


@native
def guess(number: float, alone: bool) -> Score:
    return join(rank_of(number), _UNFINISHED) if alone else join(0, rank_of(number))


@native
def worst_result(margin: float, soonest: int, latest: int, alone: bool) -> Score:
    """The lowest score that has this margin and a distance in this range."""
    return result(margin, latest if alone or margin > 0 else soonest, alone)


@native
def best_result(margin: float, soonest: int, latest: int, alone: bool) -> Score:
    return result(margin, soonest if alone or margin > 0 else latest, alone)


@native
def has_distance(score: Score, alone: bool) -> bool:
    return low_word(score) != _UNFINISHED if alone else high_word(score) != 0


@native
def delayed(score: Score, plies: int, alone: bool) -> Score:
    """The score with its distance counted from `plies` earlier."""
    if not has_distance(score, alone):
        return score
    return score - plies if alone or score > 0 else score + plies


@native
def margin_in(score: Score) -> float:
    return float_at(high_word(score))


@native
def distance_in(score: Score) -> int:
    return abs(low_word(score))


def value_of(score: Score, proven: bool, alone: bool) -> Value:
    if not proven:
        rank = high_word(score) if alone else low_word(score)
        return Value.guess(tidy(float_at(rank)), alone=alone)
    plies = distance_in(score)
    return Value.result(tidy(margin_in(score)), plies if plies < FAR else None, alone=alone)
