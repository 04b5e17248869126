"""Games for alpha-zero-general, called as its `Arena` calls them. Moves are action numbers."""

from typing import Any, ClassVar

from outplay.adapters.wrapping import Family, defines, displayed, subclass_for
from outplay.errors import RulesError
from outplay.game import AnyGame
from outplay.rules.kinds import Portray

_LARGEST_DRAW = 0.5


class AlphaZeroGame:
    """`rules` and `board` are the library's own objects. `side` is 1 or -1."""

    has_canonical_form: ClassVar[bool]

    def __init__(self, rules: Any, board: Any, side: int) -> None:
        self.rules, self.board, self.side = rules, board, side

    @property
    def player(self) -> int:
        return 0 if self.side == 1 else 1

    def legal_moves(self) -> list[int]:
        if self.has_canonical_form:
            valid = self.rules.getValidMoves(self.rules.getCanonicalForm(self.board, self.side), 1)
        else:
            valid = self.rules.getValidMoves(self.board, self.side)
        return [action for action, is_valid in enumerate(valid) if is_valid]

    def play(self, move: int) -> None:
        self.board, side = self.rules.getNextState(self.board, self.side, move)
        if side != 1 and side != -1:
            raise RulesError(f"getNextState() must give the next player as 1 or -1, not {side}")
        self.side = int(side)

    def is_over(self) -> bool:
        return bool(self.rules.getGameEnded(self.board, self.side) != 0)

    def payoff(self, player: int) -> int:
        result = self.rules.getGameEnded(self.board, self.side)
        # Some games ignore the player that they are given, and answer for player 1.
        if self.has_canonical_form and self.side == -1:  # noqa: SIM102
            if result == self.rules.getGameEnded(self.board, 1):
                result = self.rules.getGameEnded(self.rules.getCanonicalForm(self.board, -1), 1)
        if abs(result) <= _LARGEST_DRAW:
            return 0
        if abs(result) != 1:
            raise RulesError(
                f"getGameEnded() gave {result}: not 1, -1 or a small number, for a draw"
            )
        return 1 if (result > 0) == (player == self.player) else -1

    def __str__(self) -> str:
        return displayed(self.rules, self.board)


class AlphaZero(Family):
    name = "alpha-zero-general"
    home = (__name__,)
    spellings = ({"getValidMoves": 2, "getNextState": 3, "getGameEnded": 2, "getInitBoard": 0},)
    tuple_lengths = (2, 3)

    def wrap(self, thing: Any) -> AnyGame:
        given = thing if type(thing) is tuple else (thing, thing.getInitBoard())
        rules, board, side = (*given, 1)[:3]
        if side not in (1, -1):
            raise RulesError(f"in (game, board, player), the player must be 1 or -1, not {side!r}")
        canonical = defines(type(rules), "getCanonicalForm", 2)
        wrapper = subclass_for(AlphaZeroGame, type(rules), has_canonical_form=canonical)
        return wrapper(rules, board, int(side))

    def identify(self, game: AnyGame, portray: Portray) -> Any:
        return ["alpha-zero", portray((game.rules, game.board, game.side), type(game.rules))]
