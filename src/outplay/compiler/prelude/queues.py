"""The `queue` module. The rules have one thread, so a call that would wait is left to CPython."""

from __future__ import annotations

import collections
import heapq
import queue
from typing import Any, ClassVar

from outplay.compiler.prelude.primitives import assume
from outplay.compiler.prelude.registry import MODELLED, models, replaces
from outplay.compiler.problems import Unsupported

_WAITING = "waiting for a queue"


@models(queue.Queue)
class Queue:
    has_public_attributes: ClassVar[bool] = True

    def __init__(self, items: Any, maxsize: int) -> None:
        self.queue = items
        self.maxsize = maxsize
        self.unfinished_tasks = 0

    @classmethod
    def from_python(cls, waiting: Any) -> Any:
        made = cls(waiting.queue, waiting.maxsize)
        made.unfinished_tasks = waiting.unfinished_tasks
        return made

    def to_python(self) -> Any:
        made = MODELLED[type(self)]()
        vars(made).update(vars(self))
        return made

    def _put(self, item: Any) -> None:
        self.queue.append(item)

    def _get(self) -> Any:
        return self.queue.popleft()

    def qsize(self) -> int:
        return len(self.queue)

    def empty(self) -> bool:
        return len(self.queue) == 0

    def full(self) -> bool:
        return 0 < self.maxsize <= len(self.queue)

    def put(self, item: Any, block: bool = True, timeout: Any = None) -> None:
        assume(timeout is None or timeout >= 0, _WAITING)
        if 0 < self.maxsize <= len(self.queue):
            assume(not block, _WAITING)
            raise queue.Full
        self._put(item)
        self.unfinished_tasks += 1

    def get(self, block: bool = True, timeout: Any = None) -> Any:
        assume(timeout is None or timeout >= 0, _WAITING)
        if self.empty():
            assume(not block, _WAITING)
            raise queue.Empty
        return self._get()

    def put_nowait(self, item: Any) -> None:
        self.put(item, False)

    def get_nowait(self) -> Any:
        return self.get(False)

    def task_done(self) -> None:
        if self.unfinished_tasks < 1:
            raise ValueError
        self.unfinished_tasks -= 1


@models(queue.LifoQueue)
class LifoQueue(Queue):
    def _get(self) -> Any:
        return self.queue.pop()


@models(queue.PriorityQueue)
class PriorityQueue(Queue):
    def _put(self, item: Any) -> None:
        heapq.heappush(self.queue, item)

    def _get(self) -> Any:
        return heapq.heappop(self.queue)


@models(queue.SimpleQueue)
class SimpleQueue(Queue):
    @classmethod
    def from_python(cls, waiting: Any) -> Any:
        raise Unsupported("a SimpleQueue that outlives a call", "use queue.Queue or a deque")


replaces(queue.Queue)(lambda maxsize=0: Queue(collections.deque(), maxsize))
replaces(queue.LifoQueue)(lambda maxsize=0: LifoQueue([], maxsize))
replaces(queue.PriorityQueue)(lambda maxsize=0: PriorityQueue([], maxsize))
replaces(queue.SimpleQueue)(lambda: SimpleQueue(collections.deque(), 0))
