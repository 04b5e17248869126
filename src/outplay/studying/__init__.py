"""Studies of a game: is it fair, does skill matter, and did a change of rules help?

`api` has the arena play the games. `records` replays them, and `summary`, `ladder`, `facts` and
`changes` reduce them to the plain data of `results`. `render` puts that in words and pictures.
"""
