"""Checking the options that the searches share."""

import contextlib
import difflib
import math
import os
import re
from collections.abc import Iterable, Iterator
from contextvars import ContextVar

from outplay.errors import OptionError
from outplay.support.systems import system

MAX_THREADS = 256

_MEGABYTE = 1 << 20
_UNITS = {"": _MEGABYTE, "k": 1 << 10, "m": _MEGABYTE, "g": 1 << 30, "t": 1 << 40}

_default_threads: ContextVar[int | None] = ContextVar("default_threads", default=None)


def whole_number(name: str, value: object, lowest: int, highest: int | None = None) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, int)
        or value < lowest
        or (highest is not None and value > highest)
    ):
        span = f"{lowest} or more" if highest is None else f"from {lowest} to {highest:,}"
        raise OptionError(f"{name} must be a whole number, {span}, not {value!r}")
    return value


def positive_number(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < math.inf:
        raise OptionError(f"{name} must be a number above 0, not {value!r}")
    return value


def number_between(name: str, value: object, lowest: float, highest: float) -> float:
    if isinstance(value, int | float) and lowest <= value <= highest:
        return float(value)
    raise OptionError(f"{name} must be a number from {lowest:g} to {highest:g}, not {value!r}")


def one_of(name: str, value: object, choices: Iterable[str]) -> str:
    names = list(choices)
    text = str(value).strip().lower().replace("_", "-")
    if text not in names:
        raise OptionError(f"{name} must be one of {', '.join(names)}, not {value!r}")
    return text


def switch(name: str, value: object) -> bool:
    if not isinstance(value, int) or value not in (0, 1):
        raise OptionError(f"{name} must be true or false, not {value!r}")
    return bool(value)


def seed(value: object) -> int | None:
    if value is not None and (isinstance(value, bool) or not isinstance(value, int)):
        raise OptionError(f"seed must be a whole number, not {value!r}")
    return value


def threads(value: object) -> int:
    return 1 if value is None else whole_number("threads", value, 1, MAX_THREADS)


def all_threads() -> int:
    """How many threads a player that wants every core should start."""
    if (chosen := _default_threads.get()) is not None:
        return chosen
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MAX_THREADS)


@contextlib.contextmanager
def default_threads(count: int) -> Iterator[None]:
    """Set `all_threads` for a while, as when several games share the machine."""
    token = _default_threads.set(count)
    try:
        yield
    finally:
        _default_threads.reset(token)


def memory_bytes(value: object, default_megabytes: int) -> int:
    """Read megabytes, or a size such as "2GB". The default yields to a small machine."""
    if value is None:
        return min(default_megabytes * _MEGABYTE, _installed_memory() // 4)
    size = 0.0
    if isinstance(value, str):
        if match := re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*(?:([kmgt])(?:i?b)?)?\s*", value.lower()):
            size = float(match[1]) * _UNITS[match[2] or ""]
    elif isinstance(value, int | float) and not isinstance(value, bool):
        size = value * _MEGABYTE
    if not 0 < size < math.inf:
        raise OptionError(f"memory must be megabytes above 0, or a size such as 2GB, not {value!r}")
    return math.ceil(size)


def refuse_unknown(owner: str, unknown: Iterable[str], known: Iterable[str]) -> None:
    names = list(known)
    for name in unknown:
        close = difflib.get_close_matches(name, names, n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise OptionError(f"{owner} has no option {name!r}.{hint} It takes {', '.join(names)}")


def _installed_memory() -> int:
    with contextlib.suppress(ValueError, OSError):
        return system.installed_memory()
    return 1 << 62
