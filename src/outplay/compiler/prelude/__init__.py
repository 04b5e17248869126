"""Python's builtins, written in the Python that the compiler already handles.

Each function is expanded where it is called, for the types it is called with, so tests such as
`isinstance` cost nothing.
"""

from outplay.compiler.prelude import (  # noqa: F401
    arithmetic,
    buffers,
    chance,
    complexes,
    copying,
    counters,
    deques,
    dicts,
    formatting,
    functional,
    hashes,
    iterators,
    lists,
    queues,
    ranking,
    rationals,
    records,
    reductions,
    regexes,
    sequences,
    sets,
    specials,
    statistical,
    stores,
    strings,
)
