"""States for the `mcts` package, and for its successor `monte-carlo-tree-search`."""

from typing import Any, ClassVar

from outplay.adapters.wrapping import Family, defines, drawn, subclass_for
from outplay.errors import RulesError
from outplay.game import AnyGame
from outplay.kinds import DigestWithCode

_CAMEL_CASE = {"getPossibleActions": 0, "takeAction": 1, "isTerminal": 0, "getReward": 0}
_SNAKE_CASE = {"get_possible_actions": 0, "take_action": 1, "is_terminal": 0, "get_reward": 0}


class MctsGame:
    """`state` is the library's own object. Its reward is the maximiser's, who is player 0."""

    is_snake_case: ClassVar[bool]
    side_method: ClassVar[str | None]
    side_attribute: ClassVar[str | None]

    def __init__(self, state: Any) -> None:
        self.state = state

    @property
    def player(self) -> int:
        if self.side_method is not None:
            side = getattr(self.state, self.side_method)()
        elif self.side_attribute is not None:
            side = getattr(self.state, self.side_attribute)
        else:
            return 0
        if side != 1 and side != -1:
            raise RulesError(f"the current player must be 1, who maximises, or -1, not {side}")
        return 0 if side == 1 else 1

    def legal_moves(self) -> Any:
        state = self.state
        return state.get_possible_actions() if self.is_snake_case else state.getPossibleActions()

    def play(self, move: Any) -> None:
        state = self.state
        self.state = state.take_action(move) if self.is_snake_case else state.takeAction(move)

    def is_over(self) -> bool:
        return bool(self.state.is_terminal() if self.is_snake_case else self.state.isTerminal())

    def payoff(self, player: int) -> Any:
        reward = self.state.get_reward() if self.is_snake_case else self.state.getReward()
        return 0 + reward if player == 0 else 0 - reward  # a draw is often False

    def __str__(self) -> str:
        return drawn(self.state)


class MctsPackage(Family):
    name = "the mcts package"
    home = (__name__,)
    spellings = (_CAMEL_CASE, _SNAKE_CASE)

    def wrap(self, thing: Any) -> AnyGame:
        cls = type(thing)
        methods = [n for n in ("getCurrentPlayer", "get_current_player") if defines(cls, n, 0)]
        names = [n for n in ("currentPlayer", "current_player") if hasattr(thing, n)]
        wrapper = subclass_for(
            MctsGame,
            cls,
            is_snake_case=self.spelling(cls) is _SNAKE_CASE,
            side_method=next(iter(methods), None),
            side_attribute=next(iter(names), None),
            players=2 if methods or names else 1,  # the first releases maximise at every move
        )
        return wrapper(thing)

    def identify(self, game: AnyGame, digest_with_code: DigestWithCode) -> Any:
        return ["mcts", digest_with_code(game.state, type(game.state))]
