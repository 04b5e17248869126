"""A game in progress: its moves so far, its dice, and taking moves back."""

import random
from collections.abc import Callable, Container
from typing import Any, Protocol

from outplay.errors import IllegalMoveError
from outplay.game import AnyGame, Proxy, require_game, seen_by_mover, unwrapped
from outplay.introspect.copying import copy_game
from outplay.kinds import adapted
from outplay.position.notation import after_moves, illegal_move, named_moves
from outplay.rules import checked
from outplay.rules.sampling import copy_move


class Player(Protocol):
    def choose(self, game: AnyGame) -> Any: ...


def move_reader(game: AnyGame) -> Callable[[Any], Any]:
    """What turns a move of `unwrapped(game)` into one of `game`. Get it before a bot has that."""
    if isinstance(game, Proxy) and not game.game.is_over():
        return game._reader()
    return lambda move: move


def draw_chance_move(game: AnyGame, moves: list[Any], dice: random.Random) -> Any:
    weights = [checked.chance_weight(game, move) for move in moves]
    if not any(weights):
        raise checked.broken(game, "chance_weight", "is 0 for every move; one must be possible")
    return dice.choices(moves, weights)[0]


class Record:
    """Plays on a copy of `game`. `seed` fixes the dice."""

    def __init__(self, game: AnyGame, seed: int | None = None) -> None:
        require_game(game := adapted(game))
        self.game = unwrapped(copy_game(game))
        self.names: list[str] = []
        self._earlier: list[AnyGame] = []
        self._dice = random.Random(seed)

    @property
    def turn(self) -> int:
        """The player to move, `CHANCE` or `OVER`."""
        with after_moves(self.names):
            return checked.turn(self.game)

    def play(self, move: Any) -> str:
        """Make a move, if it is legal, and return its name."""
        return self._play(move_reader(adapted(self.game))(move))

    def _play(self, move: Any) -> str:
        game = adapted(self.game)
        with after_moves(self.names):
            offered = named_moves(game)
        found = next((pair for pair in offered if pair[1] == move), None)
        if found is None:
            raise illegal_move(str(move), offered)
        following = copy_game(game)
        with after_moves([*self.names, found[0]]):
            following.play(copy_move(found[1]))
        self._earlier.append(self.game)
        self.names.append(found[0])
        self.game = unwrapped(following)
        return found[0]

    def roll(self) -> str:
        """Make a chance move by its odds."""
        game = adapted(self.game)
        with after_moves(self.names):
            move = draw_chance_move(game, checked.legal_moves(game), self._dice)
        return self._play(move)

    def ask(self, player: Player) -> str:
        """Make the move that `player` chooses. It sees only a copy of the game."""
        position = copy_game(seen_by_mover(adapted(self.game)))
        read = move_reader(position)
        move = player.choose(unwrapped(position))
        try:
            return self._play(read(move))
        except IllegalMoveError as error:
            raise IllegalMoveError(
                f"{type(player).__name__}.choose() must return one of legal_moves(), not a "
                f"move's name or anything else: {error}"
            ) from None

    def undo(self, seats: Container[int]) -> bool:
        """Go back to the last choice made by one of `seats`, if there was one."""
        for ply in reversed(range(len(self._earlier))):
            if checked.turn(self._earlier[ply]) in seats:
                self.game = self._earlier[ply]
                del self._earlier[ply:], self.names[ply:]
                return True
        return False
