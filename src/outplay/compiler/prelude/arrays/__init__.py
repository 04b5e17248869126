"""Small NumPy arrays and NumPy's scalars. Imported only where NumPy itself already is."""

from outplay.compiler.constructs import array_guards, axes, cellwise, library, settling  # noqa: F401
from outplay.compiler.prelude.arrays import (  # noqa: F401
    editing,
    elementwise,
    indexing,
    joining,
    lines,
    making,
    members,
    printing,
    products,
    reducing,
    shaping,
)
from outplay.compiler.prelude.registry import REPLACEMENTS

for _original, _replacement in REPLACEMENTS.items():
    if getattr(_replacement, "__module__", "").startswith(__name__):
        library.narrow_first(_original, axes.one_kind_at_a_time)
array_guards.register()
