"""Questions about a game itself: its exact value, its move counts, and if its rules are sound."""
