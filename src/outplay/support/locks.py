"""The locks that are held for long, and that a forked child must not inherit held."""

from __future__ import annotations

import logging  # noqa: F401
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from outplay.support import activity
from outplay.support.systems import system

LOADING = threading.RLock()
"""Held while a user's file runs."""
COMPILER = threading.RLock()
LLVM = threading.RLock()
"""Its global context is not thread-safe."""

# A fork waits for them, as half a compilation would leave the child's LLVM and stdout unusable.
# These hooks run last to first, so the locks are taken in the order in which they nest.
# That is why `logging` is imported above: a compilation needs the lock that its hook takes.
for _lock in LLVM, COMPILER, LOADING:
    system.around_forks(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


@contextmanager
def holding(lock: threading.RLock) -> Iterator[None]:
    """A wait for another thread's compilation counts as compiling, and not as searching."""
    if not lock.acquire(blocking=False):
        with activity.compiling("Waiting for another thread to finish compiling"):
            lock.acquire()
    try:
        yield
    finally:
        lock.release()
