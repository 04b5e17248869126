"""The few operations that the prelude can't write in Python.

The compiler has an intrinsic for each. The bodies here say what they mean.
"""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn

from outplay.compiler.problems import Unsupported

MISSING: Any = object()
"""The default of an argument for which None is a real value."""


def is_sequence(value: Any) -> bool:
    """Whether `item` and `numbered` work on it."""
    return isinstance(value, list | tuple | str)


def is_quick_to_scan(sequence: Any, value: Any) -> bool:
    """Whether comparing the value with every item is harmless, and costs less than a branch."""
    return False


def item(sequence: Any, index: int) -> Any:
    """With no check: the index must be in range, and not negative."""
    return sequence[index]


def put(items: list[Any], index: int, value: Any) -> None:
    """With no check, like `item`."""
    items[index] = value


def truncate(items: list[Any], count: int) -> None:
    del items[count:]


def collect(items: Iterable[Any], count: int | None = None) -> list[Any]:
    """A new list. If `count` is given, there must be no more items than that."""
    return list(items)


def as_tuple(items: list[Any]) -> Any:
    """Without copying: the list must not be used again."""
    return tuple(items)


def as_text(letters: list[str]) -> Any:
    """Like `as_tuple`, for single letters."""
    return "".join(letters)


def numbered(sequence: Any) -> Iterator[tuple[int, Any]]:
    return enumerate(sequence)


def successor(count: int) -> int:
    """For counting items, which needs no check for overflow."""
    return count + 1


def moved(items: list[Any]) -> None:
    """Items of a deque have left their places, though it may be as long as before."""


def while_unmoved(items: list[Any], values: Iterable[Any]) -> Iterator[Any]:
    """`values`. It is a fault for the loop over them to go on once `items` have `moved`."""
    return iter(values)


def ahead(produce: Callable[[], Any]) -> Iterator[Any]:
    """Yield `produce()` once. It doesn't compile if the loop's body could affect the result."""
    yield produce()


def each_class(function: Callable[..., Any], value: Any, *others: Any) -> Any:
    """Compiles the call once for each class that `value` may have."""
    return function(value, *others)


def matches(mine: Any, theirs: Any) -> bool:
    """How a container compares an item with another value."""
    return mine is theirs or bool(mine == theirs)


def may_be_incomparable(value: Any) -> bool:
    """Whether the type can hold NaN or a set, for which `<` is only a partial order."""
    return True


def compared_fields(instance: Any) -> tuple[Any, ...]:
    return tuple(getattr(instance, f.name) for f in dataclasses.fields(instance) if f.compare)


def poll() -> None:
    """Notice Ctrl-C. The user's loops do so by themselves."""


def unsupported(construct: str, advice: str = "") -> NoReturn:
    raise Unsupported(construct, advice)


def assume(condition: bool, construct: str) -> None:
    """Leave the game to the bridge if the condition ever fails."""
    if not condition:
        raise Unsupported(construct)


def map_fixed(function: Callable[[Any], Any], values: Any) -> Any:
    """`tuple(map(...))`, for a tuple whose items must each keep their own type."""
    if len(values) == 0:
        return ()
    return (function(values[0]), *map_fixed(function, values[1:]))


def is_known(value: Any) -> bool:
    """Whether the value is known while compiling. Code must be right either way."""
    return False
