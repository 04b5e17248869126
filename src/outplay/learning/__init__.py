"""`learn`: self-play that trains an estimate, and a match that shows what it is worth."""
