"""Features of a position that are true or false, which PAST and the network learn from."""
