"""Fitting the weights to remembered positions, by Adam on small batches."""

import math

import numpy as np
from numpy.typing import NDArray

from outplay.limits import MAX_PLAYERS
from outplay.native.intrinsics import lowest_bit, prefetch
from outplay.native.language import Floats, Ints, Struct, inline, native
from outplay.native.randomness import Stream
from outplay.native.vectors import LANES, RealRows, reals
from outplay.network.evaluator import CEILING, LARGEST_SHORT, OUTPUT_UNIT, SUM_UNIT, Network

BATCH = 512

_MOMENTUM, _MEMORY = 0.9, 0.995  # Adam's two betas
_LEAST_SQUARE = 1e-8
_WARM_UP_STEPS = 20
_WEIGHT_DECAY = 0.05
# Old positions have old targets, so only the latest are used: this share, within these limits.
_WINDOW_SHARE, _LEAST_WINDOW, _CAPACITY = 0.1, 20_000, 1 << 17


def first_weights(movers: int, inputs: int, outputs: int, seed: int) -> NDArray[np.float32]:
    generator = np.random.default_rng(seed % (1 << 64))
    weights = generator.normal(0, 0.1, (movers, 1 + inputs + outputs, LANES))
    weights[:, 0] = 0.05
    weights[:, -outputs:] *= 3 / math.sqrt(LANES)
    return weights.astype(np.float32)


class Weights(Struct):
    """Shared by all threads, which update it without locks. A lost update does no harm."""

    values: RealRows
    means: RealRows  # of the gradients
    squares: RealRows
    steps: int
    rate: float

    def __init__(self, weights: NDArray[np.float32]) -> None:
        count = weights.size // LANES
        super().__init__(**{name: RealRows.array(count) for name in ("values", "means", "squares")})
        self.numbers = np.frombuffer(self.values.bytes(count), np.float32).reshape(weights.shape)
        self.numbers[:] = weights


class ReplayBuffer(Struct):
    """A ring of positions. Each is its mover, its predicates, and the target of each output."""

    count: int  # ever added
    _records: Ints
    _record_words: int

    def __init__(self, network: Network) -> None:
        words = 1 + network.words + network.outputs
        super().__init__(_records=Ints.array(_CAPACITY * words), _record_words=words)

    @inline
    def add(self) -> Ints:
        self.count += 1
        return self._record(self.count - 1)

    @inline
    def pick(self, random: Stream) -> Ints:
        window = min(max(int(_WINDOW_SHARE * self.count), _LEAST_WINDOW), _CAPACITY, self.count)
        return self._record(self.count - 1 - random.below(window))

    @inline
    def _record(self, number: int) -> Ints:
        return self._records.at((number & (_CAPACITY - 1)) * self._record_words)


class Trainer(Struct):
    """One thread's."""

    batches: int  # for `run`
    _network: Network
    _weights: Weights
    _buffer: ReplayBuffer
    _random: Stream
    _gradients: RealRows
    _touched: Ints  # by row, in this batch
    _active: Ints
    _errors: Floats
    _scratch: RealRows

    def __init__(self, network: Network, weights: Weights, buffer: ReplayBuffer, seed: int) -> None:
        rows = (network.players + 1) * network.stride
        super().__init__(
            _network=network,
            _weights=weights,
            _buffer=buffer,
            _random=Stream(seed),
            _gradients=RealRows.array(rows),
            _touched=Ints.array(rows),
            _active=Ints.array(64 * network.words + 1),
            _errors=Floats.array(MAX_PLAYERS),
            _scratch=RealRows.array(2),
        )

    @native
    def run(self) -> int:
        buffer = self._buffer
        for _ in range(self.batches if buffer.count else 0):
            record = buffer.pick(self._random)
            for _ in range(BATCH):
                following = buffer.pick(self._random)
                prefetch(following)
                prefetch(following.at(self._network.words + 1))
                self._add_gradient(record)
                record = following
            self._step()
        return 1

    @inline
    def _add_gradient(self, record: Ints) -> None:
        """Of the cross-entropy, or else of the squared error: either way, output less target."""
        network, values, gradients = self._network, self._weights.values, self._gradients
        active, first = self._active, record[0] * network.stride
        count = self._list_rows(record.at(1), first)
        sums = values[first]
        for place in range(1, count):
            sums = sums + values[active[place]]
        self._scratch[0] = sums.clipped(0.0, CEILING)
        slopes = self._scratch.at(1)
        slopes[0] = reals(0.0)
        targets = record.at(1 + network.words).as_floats()
        for output in range(network.outputs):
            self._errors[output] = self._output(first, output) - targets[output]
        for output in range(network.outputs):
            self._pass_back(first + network.stride - network.outputs + output, self._errors[output])
        slope = slopes[0]
        for place in range(count):
            row = active[place]
            gradients[row] = gradients[row] + slope
            self._touched[row] = 1

    @inline
    def _list_rows(self, predicates: Ints, first: int) -> int:
        network, active, count = self._network, self._active, 1
        active[0] = first
        for word in range(network.words):
            bits = predicates[word] & network.used[word]
            while bits:
                active[count] = first + network.row_of[64 * word + lowest_bit(bits)]
                count += 1
                bits &= bits - 1
        return count

    @inline
    def _output(self, first: int, output: int) -> float:
        network, clipped = self._network, self._scratch[0]
        head = self._weights.values[first + network.stride - network.outputs + output]
        return network.squashed((clipped * clipped * head).total())

    @inline
    def _pass_back(self, head: int, error: float) -> None:
        scratch, gradients = self._scratch, self._gradients
        scaled = scratch[0] * reals(error)
        gradients[head] = gradients[head] + scaled * scratch[0]
        scratch[1] = scratch[1] + (scaled + scaled) * self._weights.values[head]
        self._touched[head] = 1

    @native
    def _step(self) -> None:
        """Rows that this batch didn't use are left alone, which keeps a wide network quick."""
        weights, network = self._weights, self._network
        steps = weights.steps = weights.steps + 1
        rate = weights.rate * min(steps / _WARM_UP_STEPS, 1.0) * math.sqrt(1 - _MEMORY**steps)
        for row in range((network.players + 1) * network.stride):
            if self._touched[row]:
                self._touched[row] = 0
                # A unit that is never active would otherwise sink into slow, subnormal numbers.
                gradient, self._gradients[row] = self._gradients[row] + reals(1e-15), reals(0.0)
                mean = weights.means[row] * reals(_MOMENTUM) + gradient * reals(1 - _MOMENTUM)
                fresh = (gradient * gradient + reals(_LEAST_SQUARE)) * reals(1 - _MEMORY)
                square = weights.squares[row] * reals(_MEMORY) + fresh
                weights.means[row], weights.squares[row] = mean, square
                kept = weights.values[row] * reals(1 - rate * _WEIGHT_DECAY)
                weights.values[row] = kept - (mean * reals(rate)).over_root_of(square)

    @native
    def publish(self) -> None:
        """Give the searches' network these weights, as `Network.fill` would."""
        network = self._network
        for row in range((network.players + 1) * network.stride):
            is_head = row % network.stride >= network.stride - network.outputs
            scaled = self._weights.values[row] * reals(OUTPUT_UNIT if is_head else SUM_UNIT)
            network.rows[row] = scaled.clipped(-LARGEST_SHORT, LARGEST_SHORT).rounded()
