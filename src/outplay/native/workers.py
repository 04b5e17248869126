"""Daemon threads with stacks deep enough for a search, kept for reuse."""

import queue
import threading
from collections.abc import Callable

from outplay.support.systems import system

_STACK_BYTES = 128 << 20  # address space; only what is used takes up memory

_idle: list["queue.SimpleQueue[Task]"] = []
_stack_size_lock = threading.Lock()
system.around_forks(after_in_child=_idle.clear)


class Task:
    """Runs `work` on another thread, then `when_done` if there is one."""

    def __init__(
        self, work: Callable[[], object], when_done: Callable[[], object] | None = None
    ) -> None:
        self.error: BaseException | None = None
        self.thread_id = 0
        self.reusable = True
        """Clear this before raising an exception in the thread, as it may arrive late."""
        self._work = work
        self._when_done = when_done
        self._done = threading.Event()
        try:
            inbox = _idle.pop()
        except IndexError:
            inbox = _new_worker()
        inbox.put(self)

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the work has ended."""
        return self._done.wait(seconds)

    def _run(self, inbox: "queue.SimpleQueue[Task]") -> bool:
        self.thread_id = threading.get_ident()
        try:
            self._work()
        except BaseException as error:
            self.error = error
        if reusable := self.reusable:
            _idle.append(inbox)
        self._done.set()
        if self._when_done:
            self._when_done()
        return reusable


def _new_worker() -> "queue.SimpleQueue[Task]":
    inbox: queue.SimpleQueue[Task] = queue.SimpleQueue()

    def serve() -> None:
        while inbox.get()._run(inbox):
            pass

    with _stack_size_lock:
        usual = threading.stack_size(_STACK_BYTES)
        try:
            threading.Thread(target=serve, name="outplay-search", daemon=True).start()
        finally:
            threading.stack_size(usual)
    return inbox
