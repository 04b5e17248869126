"""A player for the HTTP protocol of general game playing."""
