"""The random numbers that rules draw: where they come from, and how their outcomes are listed."""
