"""Small NumPy arrays and NumPy's scalars. Imported only where NumPy itself already is."""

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
