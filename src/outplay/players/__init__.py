"""The built-in players, each of which chooses a move by some search."""
