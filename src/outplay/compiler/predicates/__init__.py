"""Native functions for the predicates of a compiled game."""
