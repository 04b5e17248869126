"""Registering what compiles of NumPy and SciPy, for programs that have imported them already."""

import functools
import importlib
import sys

from outplay.compiler.constructs import library
from outplay.compiler.prelude.registry import REPLACEMENTS

_ARRAYS = "outplay.compiler.prelude.arrays"
_SCIPY = {"scipy.signal": f"{_ARRAYS}.signals", "scipy.ndimage": f"{_ARRAYS}.regions"}


def register() -> None:
    if "numpy" in sys.modules:
        _register_numpy()
    for theirs, ours in _SCIPY.items():
        if theirs in sys.modules:
            _register_scipy(ours)


@functools.cache
def _register_numpy() -> None:
    from outplay.compiler.constructs import array_guards, axes, cellwise, settling  # noqa: F401

    _split_kinds_of_array(_ARRAYS)
    array_guards.register()


@functools.cache
def _register_scipy(module: str) -> None:
    importlib.import_module(module)
    _split_kinds_of_array(module)


def _split_kinds_of_array(package: str) -> None:
    """Each replacement is written for arrays of one dtype and number of dimensions at a time."""
    from outplay.compiler.constructs.axes import one_kind_at_a_time

    for original, replacement in REPLACEMENTS.items():
        if getattr(replacement, "__module__", "").startswith(package):
            library.narrow_first(original, one_kind_at_a_time)
