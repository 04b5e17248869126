"""Python's builtins, written in the Python that the compiler already handles.

Each function is expanded where it is called, for the types it is called with, so tests such as
`isinstance` cost nothing.
"""

from outplay.compiler.prelude import (  # noqa: F401
    arithmetic,
    deques,
    dicts,
    formatting,
    functional,
    iterators,
    lists,
    ranking,
    records,
    reductions,
    sequences,
    sets,
    stores,
    strings,
)
