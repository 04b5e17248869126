"""The narrow waist: a game as a table of native functions over flat bytes."""
