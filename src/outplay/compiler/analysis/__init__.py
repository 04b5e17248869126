"""What the compiler knows: types, the source of functions, and how values are laid out."""
