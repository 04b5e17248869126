"""A game in progress as people see it: its record, the names of its moves, and its board."""
