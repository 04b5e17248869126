"""The rounds of the textbook Monte Carlo search, as data and as sentences."""
