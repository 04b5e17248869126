"""Features of a position that are true or false, which PAST learns from."""
