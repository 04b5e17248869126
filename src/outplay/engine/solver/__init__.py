"""The exact solver: null-window search, retrograde analysis and value iteration."""
