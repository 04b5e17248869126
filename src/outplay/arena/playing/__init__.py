"""Playing one game of a match: the plan, the players and the referee."""
