"""A game in progress: its moves so far, its dice, and taking moves back."""

import random
from collections.abc import Callable, Container
from typing import Any, Protocol

from outplay.errors import IllegalMoveError, after_moves
from outplay.game import (
    AnyGame,
    HoldsLuck,
    Proxy,
    for_user,
    has_secrets,
    layer,
    require_game,
    with_luck,
)
from outplay.introspect.copying import copy_game
from outplay.kinds import adapted
from outplay.position.history import History, TimeLeft, Transcript, asked_for
from outplay.position.notation import illegal_move, named_moves
from outplay.position.views import HIDDEN, as_known_to_mover, is_visible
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
    """Plays on a copy of `game`. `seed` fixes the dice and the draws."""

    def __init__(self, game: AnyGame, seed: int | None = None) -> None:
        require_game(game := adapted(game))
        self.game = for_user(copy_game(game))
        self.names: list[str] = []
        self._earlier: list[AnyGame] = []
        self._plies: list[tuple[int, Any]] = []
        """Each move, after the luck of its draws."""
        self._dice = random.Random(seed)
        self._lead_in: Transcript | None = None
        """How play got to `game`, if a front end knows."""

    @property
    def turn(self) -> int:
        """The player to move, `CHANCE` or `OVER`."""
        with after_moves(self.names):
            return checked.turn(adapted(self.game))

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
        luck = self._dice.getrandbits(62) if layer(game, HoldsLuck) else 0
        following = with_luck(copy_game(game), luck)
        with after_moves([*self.names, found[0]]):
            following.play(copy_move(found[1]))
        self._earlier.append(self.game)
        self._plies.append((luck, found[1]))
        self.names.append(found[0])
        self.game = for_user(following)
        return found[0]

    def roll(self) -> str:
        """Make a chance move by its odds."""
        game = adapted(self.game)
        with after_moves(self.names):
            move = draw_chance_move(game, checked.legal_moves(game), self._dice)
        return self._play(move)

    def ask(self, player: Player, clock: TimeLeft | None = None) -> str:
        """Make the move that `player` chooses. It sees only a copy, as the mover knows it."""
        game = adapted(self.game)
        seed = self._dice.getrandbits(62) if has_secrets(game) else 0
        position = copy_game(as_known_to_mover(game, seed))
        read = move_reader(position)
        asked = asked_for(player)
        extras = {"history": self._history() if "history" in asked else None, "clock": clock}
        move = player.choose(for_user(position, to_choose=True), **{n: extras[n] for n in asked})
        try:
            return self._play(read(move))
        except IllegalMoveError as error:
            raise IllegalMoveError(
                f"{type(player).__name__}.choose() must return one of legal_moves(), not a "
                f"move's name or anything else: {error}"
            ) from None

    def _history(self) -> History:
        start = adapted((self._earlier or [self.game])[0])
        transcript = self._lead_in.continued() if self._lead_in else Transcript(start)
        for game, (luck, move) in zip(self._earlier, self._plies, strict=True):
            transcript.add(with_luck(copy_game(adapted(game)), luck), move)
        return transcript.seen_by(checked.seat(adapted(self.game)))

    def names_for(self, seat: int | None, first: int = 0) -> list[str]:
        """`names` from the ply `first` on, with `HIDDEN` for each that the seat hasn't seen."""
        moves = [move for _, move in self._plies]
        starts = (
            with_luck(copy_game(adapted(game)), luck)
            for game, (luck, _) in zip(self._earlier[first:], self._plies[first:], strict=True)
        )
        return [
            self.names[ply] if is_visible(start, moves[ply:], seat) else HIDDEN
            for ply, start in enumerate(starts, first)
        ]

    def undo(self, seats: Container[int]) -> bool:
        """Go back to the last choice made by one of `seats`, if there was one."""
        for ply in reversed(range(len(self._earlier))):
            if checked.turn(adapted(self._earlier[ply])) in seats:
                self.game = self._earlier[ply]
                del self._earlier[ply:], self.names[ply:], self._plies[ply:]
                return True
        return False
