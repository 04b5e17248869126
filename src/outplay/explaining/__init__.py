"""A textbook search, step by step, on a typed tree or on a game."""
