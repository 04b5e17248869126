"""Python's constructs, a family to a file. Importing a file registers what it compiles."""

from outplay.compiler.constructs import (  # noqa: F401
    assignment,
    attributes,
    calls,
    classes,
    comparisons,
    comprehensions,
    containers,
    control,
    expressions,
    functions,
    iteration,
    library,
    names,
    numbers,
    patterns,
    reflection,
    results,
    sharing,
)
