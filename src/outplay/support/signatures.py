"""Reading a user's annotations, which from Python 3.14 may name things that don't exist."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

if sys.version_info >= (3, 14):
    from annotationlib import Format


def signature(function: Callable[..., Any]) -> inspect.Signature:
    if sys.version_info >= (3, 14):
        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)


def annotations_of(thing: Any) -> dict[str, Any]:
    """A callable's, or those in a class's own body."""
    if not callable(thing):
        return {}
    if sys.version_info >= (3, 14):
        return inspect.get_annotations(thing, format=Format.FORWARDREF)
    return inspect.get_annotations(thing)
