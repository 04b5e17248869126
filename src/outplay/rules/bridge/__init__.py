"""The table of functions for rules that don't compile, filled with calls back into CPython."""
