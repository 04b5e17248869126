"""Matches between players.

A `Plan` fixes every game before any is played, so a game is a function of its `Ticket` alone.
Whatever plays the tickets, here or in other processes, hands `PlayedGame`s to a `Tally` in order.
"""
