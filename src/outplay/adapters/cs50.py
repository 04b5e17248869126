"""Modules in the style of CS50's tic-tac-toe: functions of a board."""

import functools
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from outplay.adapters.wrapping import defines, drawn, picklable
from outplay.game import AnyGame
from outplay.kinds import DigestWithCode, Kind

_FUNCTIONS = {"actions": 1, "result": 2, "player": 1, "terminal": 1, "utility": 1}


class Cs50Game:
    """`board` is the module's own value. The utility is X's, who is player 0."""

    actions: ClassVar[Any]
    result: ClassVar[Any]
    side_to_move: ClassVar[Any]
    terminal: ClassVar[Any]
    utility: ClassVar[Any]
    maximiser: ClassVar[Any]

    def __init__(self, board: Any) -> None:
        self.board = board

    @property
    def player(self) -> int:
        return 0 if self.side_to_move(self.board) == self.maximiser else 1

    def legal_moves(self) -> Any:
        return self.actions(self.board)

    def play(self, move: Any) -> None:
        self.board = self.result(self.board, move)

    def is_over(self) -> bool:
        return bool(self.terminal(self.board))

    def payoff(self, player: int) -> Any:
        utility = self.utility(self.board)
        return utility if player == 0 else 0 - utility

    def __str__(self) -> str:
        return drawn(self.board)


class Cs50(Kind):
    name = "CS50"
    home = (__name__,)
    spellings = (_FUNCTIONS,)

    def recognises(self, thing: Any) -> bool:
        module = thing[0] if type(thing) is tuple and len(thing) == 2 else thing
        return (
            isinstance(module, ModuleType)
            and callable(getattr(module, "initial_state", None))
            and all(defines(module, name, count) for name, count in _FUNCTIONS.items())
        )

    def find(self, module: ModuleType) -> list[Any]:
        return [module] if self.recognises(module) else []

    def maker(self, found: Any) -> Callable[..., Any]:
        @functools.wraps(found.initial_state, assigned=())
        def make(**options: Any) -> Any:
            return found, found.initial_state(**options)

        make.__doc__ = found.__doc__
        return make

    def wrap(self, thing: Any) -> AnyGame:
        module, board = thing if type(thing) is tuple else (thing, thing.initial_state())
        maximiser = module.X if hasattr(module, "X") else module.player(module.initial_state())
        functions = tuple(getattr(module, name) for name in _FUNCTIONS)
        name = Path(getattr(module, "__file__", None) or module.__name__).stem
        return _class_for(name, functions, maximiser)(board)

    def identify(self, game: AnyGame, digest_with_code: DigestWithCode) -> Any:
        functions = game.actions, game.result, game.side_to_move, game.terminal, game.utility
        return ["cs50", digest_with_code((functions, game.maximiser, game.board), game.result)]


@functools.lru_cache(maxsize=64)
def _class_for(name: str, functions: tuple[Any, ...], maximiser: Any) -> Any:
    names = "actions", "result", "side_to_move", "terminal", "utility"
    members = dict(zip(names, map(staticmethod, functions), strict=True))
    cls = type(name, (Cs50Game,), members | {"maximiser": maximiser, "__module__": __name__})
    return picklable(cls, functools.partial(_class_for, name, functions, maximiser))
