"""Games for alpha-zero-general, called as its `Arena` calls them. Moves are action numbers."""

from typing import Any, ClassVar

from outplay.adapters.wrapping import Family, defines, displayed, subclass_for
from outplay.errors import RulesError
from outplay.game import AnyGame
from outplay.kinds import DigestWithCode

_LARGEST_DRAW = 0.5
_CAMEL_CASE = {"getValidMoves": 2, "getNextState": 3, "getGameEnded": 2, "getInitBoard": 0}
_SNAKE_CASE = {"get_valid_moves": 2, "get_next_state": 3, "get_game_ended": 2, "get_init_board": 0}


class AlphaZeroGame:
    """`rules` and `board` are the library's own objects. `side` is 1 or -1."""

    # The names of the rules' methods.
    valid_moves: ClassVar[str]
    next_state: ClassVar[str]
    game_ended: ClassVar[str]
    canonical_form: ClassVar[str | None]

    def __init__(self, rules: Any, board: Any, side: int) -> None:
        self.rules, self.board, self.side = rules, board, side

    @property
    def player(self) -> int:
        return 0 if self.side == 1 else 1

    def _ask_as_player_one(self, method: Any) -> Any:
        if self.canonical_form is None:
            return method(self.board, self.side)
        return method(getattr(self.rules, self.canonical_form)(self.board, self.side), 1)

    def legal_moves(self) -> list[int]:
        valid = self._ask_as_player_one(getattr(self.rules, self.valid_moves))
        return [action for action, is_valid in enumerate(valid) if is_valid]

    def play(self, move: int) -> None:
        self.board, side = getattr(self.rules, self.next_state)(self.board, self.side, move)
        if side != 1 and side != -1:
            raise RulesError(f"{self.next_state}() must give the next player, 1 or -1, not {side}")
        self.side = int(side)

    def is_over(self) -> bool:
        return bool(getattr(self.rules, self.game_ended)(self.board, self.side) != 0)

    def payoff(self, player: int) -> int:
        ended = getattr(self.rules, self.game_ended)
        result = ended(self.board, self.side)
        if self.side == -1 and result == ended(self.board, 1):  # it ignores the player
            result = self._ask_as_player_one(ended)
        if abs(result) <= _LARGEST_DRAW:
            return 0
        if abs(result) != 1:
            raise RulesError(
                f"{self.game_ended}() gave {result}, but must give 0, 1, -1 or, for a draw, a "
                "small number"
            )
        return 1 if (result > 0) == (player == self.player) else -1

    def __str__(self) -> str:
        return displayed(self.rules, self.board)


class AlphaZero(Family):
    name = "alpha-zero-general"
    home = (__name__,)
    spellings = (_CAMEL_CASE, _SNAKE_CASE)
    tuple_lengths = (2, 3)
    sets_up_when_wrapped = True

    def wrap(self, thing: Any) -> AnyGame:
        rules, *position = thing if type(thing) is tuple else (thing,)
        cls = type(rules)
        valid_moves, next_state, game_ended, initial = self.spelling(cls) or _CAMEL_CASE
        board, side = (*(position or [getattr(rules, initial)()]), 1)[:2]
        if side not in (1, -1):
            raise RulesError(f"in (game, board, player), the player must be 1 or -1, not {side!r}")
        forms = [n for n in ("getCanonicalForm", "get_canonical_form") if defines(cls, n, 2)]
        wrapper = subclass_for(
            AlphaZeroGame,
            cls,
            valid_moves=valid_moves,
            next_state=next_state,
            game_ended=game_ended,
            canonical_form=next(iter(forms), None),
        )
        return wrapper(rules, board, int(side))

    def identify(self, game: AnyGame, digest_with_code: DigestWithCode) -> Any:
        return [
            "alpha-zero",
            digest_with_code((game.rules, game.board, game.side), type(game.rules)),
        ]
