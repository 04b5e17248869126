"""The operations on shapes and arrays that `constructs/axes.py` compiles directly."""

from collections.abc import Callable, Iterator
from typing import Any


def view(array: Any) -> Any:
    """Any array as a `View`."""
    raise NotImplementedError


def strided(
    kind: Any, cells: Any, offset: int, shape: Any, strides: Any, writable: bool = True
) -> Any:
    """A `View` of `cells`."""
    raise NotImplementedError


def fresh(kind: Any, cells: Any, shape: Any) -> Any:
    """The array that owns a new list: an `Owner` if its shape is known while compiling."""
    raise NotImplementedError


def kind_of(value: Any) -> Any:
    """The kind of an array or a scalar; the builtin class of Python's own; otherwise None."""
    raise NotImplementedError


def nesting(value: Any) -> tuple[int, Any]:
    """The number of axes of `np.array(value)`, and its kind if each class of item turns up."""
    raise NotImplementedError


def deepest(value: Any) -> tuple[int, Any]:
    """Like `nesting`, for items that may differ in their number of axes."""
    raise NotImplementedError


def holds_bools(value: Any) -> bool:
    """False only if no item, however deep, can be a bool."""
    raise NotImplementedError


def per_axis(function: Callable[[int], Any], count: int) -> Any:
    """`tuple(map(function, range(count)))`, with a length that is known while compiling."""
    raise NotImplementedError


def indexes(shape: Any) -> Iterator[Any]:
    """Like `np.ndindex`."""
    raise NotImplementedError


def place(offset: int, index: Any, strides: Any) -> int:
    """The offset plus each index times its stride."""
    raise NotImplementedError


def at(array: Any, index: Any) -> Any:
    """The plain number in a `View`, with no check."""
    raise NotImplementedError


def size_of(shape: Any) -> int:
    raise NotImplementedError


def packed_strides(shape: Any) -> Any:
    raise NotImplementedError


def position(index: Any, length: int) -> int:
    """From the end if negative, and IndexError if outside."""
    raise NotImplementedError


def reorder() -> None:
    """Note that NumPy may now hold some array in another order than row by row."""
    raise NotImplementedError


def all_in_row_order() -> bool:
    """Whether nothing in the rules calls `reorder`."""
    raise NotImplementedError


def by_rows(make: Callable[[], Any]) -> Any:
    """`make()`, whose result NumPy too holds row by row."""
    return make()


def read_only(array: Any) -> Any:
    """A `View` like this one, which it is a fault to write through."""
    raise NotImplementedError


def lock(array: Any) -> None:
    """Note that the rules make this array read-only."""
    raise NotImplementedError


def require_writable(array: Any) -> None:
    """Stop, unless NumPy would surely let this `View` be written to."""
    raise NotImplementedError
