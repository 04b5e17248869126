"""Write a game's rules in plain Python; search and solve it at native speed."""
