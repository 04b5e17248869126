"""General game playing: rule sheets in GDL, as games like any other."""
