"""Machine code: building it, caching it and running it. Knows nothing of games."""
