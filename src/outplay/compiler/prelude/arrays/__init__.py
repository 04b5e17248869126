"""Small NumPy arrays and NumPy's scalars. Imported only where NumPy itself already is."""

from outplay.compiler.constructs import axes, settling  # noqa: F401
from outplay.compiler.prelude.arrays import (  # noqa: F401
    elementwise,
    indexing,
    joining,
    lines,
    making,
    members,
    reducing,
    shaping,
)
