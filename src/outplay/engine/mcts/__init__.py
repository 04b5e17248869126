"""Monte Carlo tree search, written once against the table of functions."""
