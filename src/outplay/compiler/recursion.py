"""Letting CPython recurse as deeply as the compiler does, and quickly."""

import gc
import sys
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

_DEEPEST_TRANSLATION = 20_000
"""Calls. Some go through C, whose stack would not hold many more."""
_WORDS_OF_STACK = 1 << 18


@contextmanager
def deep_recursion(calls: int) -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, calls))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _call(work: Callable[[], T]) -> T:
    return work()


# CPython maps and unmaps a small chunk of stack whenever a call crosses the end of one. The chunk
# for a huge frame is rounded up to twice its size, and the frames below it then fit in the rest.
_call_in_large_chunk = types.FunctionType(
    _call.__code__.replace(co_stacksize=_WORDS_OF_STACK), globals()
)


def run_deeply(work: Callable[[], T]) -> T:
    """The collector is paused too, as it would walk the sample games again and again."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        with deep_recursion(_DEEPEST_TRANSLATION):
            result: T = _call_in_large_chunk(work)
            return result
    finally:
        if was_collecting:
            gc.enable()
