"""The parts of `scipy.signal` that find lines on a board. Imported only where it already is."""

import sys
from typing import Any

import numpy as np

from outplay.compiler.prelude.arrays import products
from outplay.compiler.prelude.primitives import assume
from outplay.compiler.prelude.registry import replaces

_signal = sys.modules["scipy.signal"]

replaces(_signal.convolve2d)(products.convolve2d)


@replaces(_signal.correlate2d)
def _correlate2d(in1: Any, in2: Any, mode: str = "full") -> Any:
    kernel = np.asarray(in2)
    is_odd = kernel.shape[0] & kernel.shape[1] & 1
    assume(mode != "same" or is_odd, "correlate2d() with a kernel that has no centre")
    return products.convolve2d(in1, kernel[::-1, ::-1], mode)
