"""Plumbing that knows nothing of games: files, options, progress, locks and statistics."""
