"""The sizes beyond which a search is no longer something to read."""

MAX_NODES = 100_000
MAX_POSITIONS = 30_000
"""Nodes in a game's tree, each of which is played out in CPython."""
MAX_DEPTH = 100
MAX_CHARACTERS = 2_000_000
MAX_NAME = 200
MAX_STEPS = 1_000_000
MAX_ROUNDS = 1_000
MAX_PLAYED = 200_000
"""Positions that the rounds of one Monte Carlo search go through, each made in CPython."""
