"""Finding a board in the state of a game that has no drawing code, by watching it played."""
