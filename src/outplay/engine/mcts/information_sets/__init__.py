"""Monte Carlo search where a line of moves doesn't say all that the mover knows, or says more."""
