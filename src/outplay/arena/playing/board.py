"""A position that moves forwards only, and the random moves that start a game."""

import random
from collections.abc import Iterable
from typing import Any

from outplay.game import CHANCE, AnyGame, move_name
from outplay.introspect.copying import copy_game
from outplay.position.notation import move_named, named_moves
from outplay.position.record import draw_chance_move
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.rules.table import OVER

_ATTEMPTS = 20


class Board:
    """`names` ends with the last move given to the rules, so it reproduces an error in them."""

    def __init__(self, game: AnyGame, max_plies: int) -> None:
        self.game = copy_game(game)
        self.names: list[str] = []
        self._max_plies = max_plies

    def play(self, move: Any) -> None:
        self.names.append(move_name(self.game, move))
        self.game.play(copy_move(move))

    def roll_to_a_choice(self, dice: random.Random) -> int | None:
        """Make any chance moves. Return the player to move, or None if there is no more play."""
        while (turn := checked.turn(self.game)) != OVER and len(self.names) < self._max_plies:
            if turn != CHANCE:
                return turn
            self.play(draw_chance_move(self.game, self._moves_by_name(), dice))
        return None

    def play_named(self, names: Iterable[str]) -> None:
        for name in names:
            self.play(move_named(self.game, name))

    def open(self, plies: int, chooser: random.Random) -> None:
        """Make `plies` random choices, or as many as are found to leave the game unfinished."""
        start = best = self._save()
        most = 0
        for _ in range(_ATTEMPTS):
            self._restore(start)
            for made in range(1, plies + 1):
                if self.roll_to_a_choice(chooser) is None or not self._play_on(chooser):
                    break
                if made > most:
                    most, best = made, self._save()
            else:
                return
        self._restore(best)

    def _play_on(self, chooser: random.Random) -> bool:
        """Make a random move that doesn't end the game, if there is one."""
        before, moves = self._save(), self._moves_by_name()
        chooser.shuffle(moves)
        for move in moves:
            self.play(move)
            if not self.game.is_over():
                return True
            self._restore(before)
        return False

    def _moves_by_name(self) -> list[Any]:
        # Moves taken from a set of strings come in another order in each process.
        return [move for _, move in sorted(named_moves(self.game), key=lambda named: named[0])]

    def _save(self) -> tuple[AnyGame, list[str]]:
        return copy_game(self.game), self.names[:]

    def _restore(self, saved: tuple[AnyGame, list[str]]) -> None:
        self.game, self.names = copy_game(saved[0]), saved[1][:]
