"""Keeping a match's games in an SQLite file, and reading them back."""
