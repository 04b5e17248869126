"""Shows that the order of a set can't affect the rules, or makes them stop where it could."""
