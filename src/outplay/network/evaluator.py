"""The network as searches run it: in 16-bit integers, updated from the predicates that change.

Each mover has its own weights. A hidden unit adds up its bias and the weights of the predicates
that hold. Its activation is the square of that sum, clipped between 0 and `CEILING`.
"""

import numpy as np
from numpy.typing import NDArray

from outplay.game import CHANCE
from outplay.native.intrinsics import address_of, call3, exp_of_negative, lowest_bit, mix
from outplay.native.language import Floats, Ints, Struct, inline, native
from outplay.native.vectors import LANES, SQUARE_SHIFT, ShortRows
from outplay.network.estimate import Outputs
from outplay.rules.predicates.base import Facts

# What 1 is as an integer, in a hidden unit's sum and in an output's weight.
SUM_UNIT, OUTPUT_UNIT = 512, 4096
LARGEST_SHORT = 32767
_MOST_SUM = 4095
CEILING = _MOST_SUM / SUM_UNIT
_OUTPUT_SCALE = (1 << SQUARE_SHIFT) / (SUM_UNIT * SUM_UNIT * OUTPUT_UNIT)


class Network(Struct):
    """What all threads share."""

    rows: ShortRows  # laid out as in the file
    stride: int  # rows for each mover
    players: int
    outputs: int
    is_logistic: bool
    lowest: float
    span: float

    words: int  # of predicates: the derived ones, and then the game's own
    derived_words: int
    used: Ints  # a bit for each predicate that has a row
    row_of: Ints
    _derived: int
    _own: int

    def __init__(
        self, stride: int, outputs: Outputs, derived: Facts | None, own: Facts | None
    ) -> None:
        derived_words = derived.words if derived else 0
        words = derived_words + (own.words if own else 0)
        super().__init__(
            rows=ShortRows.array((outputs.players + 1) * stride),
            stride=stride,
            players=outputs.players,
            outputs=outputs.count,
            is_logistic=outputs.is_logistic,
            lowest=outputs.lowest,
            span=outputs.span,
            words=words,
            derived_words=derived_words,
            used=Ints.array(words),
            row_of=Ints.array(64 * words),
            _derived=derived.function if derived else 0,
            _own=own.function if own else 0,
        )
        self._facts = derived, own  # keeps their code alive

    def connect(self, predicate: int, row: int) -> None:
        self.row_of[predicate] = row
        self.used[predicate >> 6] |= 1 << (predicate & 63)

    def fill(self, weights: NDArray[np.float32]) -> None:
        units = np.full((self.stride, 1), SUM_UNIT, np.float32)
        units[-self.outputs :] = OUTPUT_UNIT
        whole = np.rint(np.clip(weights * units, -LARGEST_SHORT, LARGEST_SHORT))
        np.frombuffer(self.rows.bytes(weights.size // LANES), np.int16)[:] = whole.ravel()

    @inline
    def describe(self, context: int, state: int, out: Ints) -> None:
        if self._derived:
            call3(self._derived, context, state, address_of(out))
        if self._own:
            call3(self._own, context, state, address_of(out.at(self.derived_words)))

    @inline
    def mover(self, turn: int) -> int:
        return self.players if turn == CHANCE else turn

    @inline
    def squashed(self, output: float) -> float:
        if not self.is_logistic:
            return output
        odds = exp_of_negative(-abs(output))
        return (1.0 if output > 0 else odds) / (1 + odds)


class Evaluator(Struct):
    """One thread's sums, for the last position of each mover that it was asked about.

    In a search that is usually a sibling of the next, so few predicates differ. Integer sums are
    exact, so a value never depends on the positions before it.
    """

    network: Network
    turn_function: int
    key_function: int
    rewards: Floats  # room for one result
    _sums: ShortRows
    _last: Ints
    _now: Ints

    def __init__(self, network: Network, turn_function: int, key_function: int) -> None:
        super().__init__(
            network=network,
            turn_function=turn_function,
            key_function=key_function,
            rewards=Floats.array(network.players),
            _sums=ShortRows.array(network.players + 1),
            _last=Ints.array((network.players + 1) * network.words),
            _now=Ints.array(network.words),
        )

    @native
    def forget(self) -> None:
        """Before the first position, and whenever the weights have changed."""
        network = self.network
        for mover in range(network.players + 1):
            self._sums[mover] = network.rows[mover * network.stride]
        for word in range((network.players + 1) * network.words):
            self._last[word] = 0

    @inline
    def evaluate(self, context: int, state: int, turn: int, out: Floats) -> None:
        network, now = self.network, self._now
        network.describe(context, state, now)
        mover = network.mover(turn)
        rows, last = network.rows.at(mover * network.stride), self._last.at(mover * network.words)
        sums, used, row_of = self._sums[mover], network.used, network.row_of
        for word in range(network.words):
            bits = now[word] & used[word]
            changed, last[word] = bits ^ last[word], bits
            while changed:
                bit = lowest_bit(changed)
                sums = sums.plus(rows[row_of[64 * word + bit]], 2 * (bits >> bit & 1) - 1)
                changed &= changed - 1
        self._sums[mover] = sums
        hidden, heads = sums.clipped_squares(_MOST_SUM), rows.at(network.stride - network.outputs)
        for output in range(network.outputs):
            value = network.squashed(hidden.dot(heads[output]) * _OUTPUT_SCALE)
            out[output] = network.lowest + network.span * value
        if network.outputs < network.players:
            out[1] = 1 - out[0]

    @inline
    def mixed_with_inputs(self, context: int, state: int, key: int) -> int:
        self.network.describe(context, state, self._now)
        for word in range(self.network.words):
            key += mix(self._now[word], key + word)
        return key
