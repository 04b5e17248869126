"""Other programs as players, by GTP, UCI or the line protocol."""
