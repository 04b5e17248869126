"""The sizes that Outplay promises to handle."""

MAX_PLIES = 10_000
"""The longest line of play that a search follows."""

MAX_MOVES = 4_096
"""Legal moves in one position."""

MAX_PLAYERS = 16

MAX_PREDICATES = 4_096
"""Different predicates of one game. PAST ignores any more."""

MAX_STATE_BYTES = 65_536
"""The changing part of a compiled state. A larger game runs through the bridge."""

MAX_INTEGER_PAYOFF = 2**52
"""Beyond this, two different integer margins could round to the same float."""
