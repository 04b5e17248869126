"""Compiles a game's rules, written in ordinary Python, to the table of native functions."""
