"""Taking the next item from a flood fill's worklist, where any item will do."""

import collections
from typing import Any


def take(pending: Any, from_front: bool) -> Any:
    if isinstance(pending, collections.deque):
        return pending.popleft() if from_front else pending.pop()
    return pending.pop(0) if from_front else pending.pop()
