"""What the wrappers of other interfaces share. None of it is compiled."""

import contextlib
import copyreg
import dis
import functools
import inspect
import io
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar

from outplay.game import AnyGame
from outplay.introspect.objects import attributes, per_class
from outplay.kinds import Kind
from outplay.position.display import text_of
from outplay.support import signatures

_STUB_OPERATIONS = {"RESUME", "NOP", "PUSH_NULL", "PRECALL", "CALL", "RAISE_VARARGS"}


class Family(Kind):
    """An interface that is known by the names of its methods, and needs no library."""

    tuple_lengths: ClassVar[tuple[int, ...]] = ()
    """Where the rules are apart from the position, a user passes both, with the rules first."""

    def recognises(self, thing: Any) -> bool:
        if type(thing) is tuple and len(thing) in self.tuple_lengths:
            thing = thing[0]
        cls = thing if isinstance(thing, type) else type(thing)
        return self.spelling(cls) is not None

    def spelling(self, cls: type) -> Mapping[str, int] | None:
        return next((methods for methods in self.spellings if _has_all(cls, methods)), None)


def _has_all(cls: type, methods: Mapping[str, int]) -> bool:
    return all(defines(cls, name, count) for name, count in methods.items())


def defines(owner: Any, name: str, arguments: int) -> bool:
    """Whether a class or a module has a real function that takes so many, besides any `self`."""
    function = getattr(owner, name, None)
    if not callable(function) or _is_stub(function):
        return False
    is_method = isinstance(owner, type) and not isinstance(
        inspect.getattr_static(owner, name, None), staticmethod | classmethod
    )
    try:
        signatures.signature(function).bind(*[None] * (arguments + is_method))
    except (TypeError, ValueError):
        return False
    return True


def _is_stub(function: Any) -> bool:
    """Whether it is only there to be overridden, and does nothing or raises."""
    if getattr(function, "__isabstractmethod__", False):
        return True
    if (code := getattr(function, "__code__", None)) is None:
        return False
    if code.co_names and code.co_names[0] not in ("NotImplementedError", "NotImplemented"):
        return False
    steps = [step for step in dis.get_instructions(code) if step.opname not in _STUB_OPERATIONS]
    if code.co_names:
        return all(step.opname in ("LOAD_GLOBAL", "LOAD_CONST", "RETURN_VALUE") for step in steps)
    returns = ("LOAD_CONST", "RETURN_CONST", "RETURN_VALUE")
    return all(step.opname in returns and step.argval in (None, ...) for step in steps)


def subclass_for(wrapper: type, original: type, **members: Any) -> Any:
    """`wrapper`, as a class of its own for one of the user's.

    Messages then name the user's class, and what is kept for each class, such as its sentinels
    and the code that it reaches, is found through `original_class`.
    """
    return _subclasses(original)(wrapper, **members)


@per_class
def _subclasses(original: type) -> Callable[..., type]:
    @functools.cache
    def subclass(wrapper: type, **members: Any) -> type:
        about = {"__module__": wrapper.__module__, "__doc__": original.__doc__}
        cls = type(original.__name__, (wrapper,), members | about | {"original_class": original})
        return picklable(cls, functools.partial(subclass_for, wrapper, original, **members))

    return subclass


def picklable(cls: type, remake: Callable[[], type]) -> type:
    """Let `pickle` take the instances of a class that it can't import."""
    copyreg.pickle(cls, lambda game: (_blank, (remake,), vars(game)))
    return cls


def _blank(remake: Callable[[], type]) -> Any:
    return object.__new__(remake())


class _Silence(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


_SILENCE = _Silence()


@contextlib.contextmanager
def trial() -> Iterator[None]:
    """For trying the rules out. An error is left to whatever plays them next to report."""
    state, stdout, sys.stdout = random.getstate(), sys.stdout, _SILENCE
    try:
        with contextlib.suppress(Exception):
            yield
    finally:
        random.setstate(state)
        if stdout is not _SILENCE:  # or threads that overlap could leave it in place
            sys.stdout = stdout


def displayed(rules: Any, state: Any) -> str:
    """What `display(state)` prints or returns, as a method or a function beside the class."""
    module: Any = sys.modules.get(type(rules).__module__)
    for owner, holder in (type(rules), rules), (module, module):
        if defines(owner, "display", 1):
            with contextlib.redirect_stdout(io.StringIO()) as shown:
                returned = holder.display(state)
            if text := shown.getvalue().strip("\n") or (isinstance(returned, str) and returned):
                return text
    return drawn(state)


def drawn(state: AnyGame) -> str:
    """A state as text, with a line to each row of a table."""
    if type(state) in (list, tuple) and all(isinstance(row, list | tuple) for row in state):
        cells = [["." if cell is None else str(cell) for cell in row] for row in state]
        return "\n".join(map(" ".join, cells))
    if inspect.isfunction(type(state).__repr__) and _is_stub(type(state).__repr__):
        return "\n".join(f"{name} = {value!r}" for name, value in attributes(state).items())
    return text_of(state).rstrip("\n")
