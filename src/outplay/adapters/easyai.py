"""An easyAI `TwoPlayerGame` as an Outplay game. It compiles like any other, if its rules do."""

import contextlib
import io
import marshal
from collections.abc import Callable
from typing import Any

from outplay.adapters.libraries import require
from outplay.adapters.wrapping import subclass_for
from outplay.errors import RulesError
from outplay.game import AnyGame, has_method
from outplay.introspect.copying import copy_sharing, lasting_objects
from outplay.introspect.objects import attributes, per_class
from outplay.kinds import DigestWithCode, Kind
from outplay.support import signatures

METHODS = ("possible_moves", "make_move", "is_over", "switch_player")


class EasyAIGame:
    """`game` is easyAI's object, whose players count from 1 and whose results are the mover's."""

    def __init__(self, game: Any) -> None:
        self.game = game
        self.over = bool(game.is_over())  # asked once, and before scoring(), which may rely on it

    @property
    def player(self) -> Any:
        return self.game.current_player - 1

    def legal_moves(self) -> Any:
        return self.game.possible_moves()

    def play(self, move: Any) -> None:
        self.game.make_move(move)
        self.game.switch_player()
        self.over = bool(self.game.is_over())

    def is_over(self) -> bool:
        return self.over

    def payoff(self, player: int) -> Any:
        """The winner gets the score and the loser nothing, so the margin is easyAI's value."""
        score = self._result() if player == self.player else -self._result()
        return score if score > 0 else 0

    def _result(self) -> Any:
        if hasattr(self.game, "lose") and self.game.lose():
            return -1
        return 1 if hasattr(self.game, "win") and self.game.win() else 0

    def _bridge_key(self) -> Any:
        """Compiled rules hash the whole state in no time, but the bridge is glad of `ttentry`."""
        if not hasattr(self.game, "ttentry"):
            return self
        entry = self.game.ttentry()
        with contextlib.suppress(ValueError):
            entry = marshal.dumps(entry, 2)  # far quicker to hash, above all with NumPy's numbers
        return entry, self.player  # which `ttentry` often leaves out

    def __str__(self) -> str:
        if not has_method(self.game, "show"):
            own = attributes(self.game).items()
            return "\n".join(f"{name} = {value!r}" for name, value in own if name != "players")
        with contextlib.redirect_stdout(io.StringIO()) as shown:
            self.game.show()
        return shown.getvalue().strip("\n")


class ScoredEasyAIGame(EasyAIGame):
    def _result(self) -> Any:
        return self.game.scoring()

    def estimate(self, player: int) -> Any:
        return self.game.scoring() if player == self.player else -self.game.scoring()


def is_easyai(game: Any) -> bool:
    """Of a class or of an instance."""
    return all(has_method(game, name) for name in METHODS) and not has_method(game, "legal_moves")


def wrap(original: Any) -> EasyAIGame:
    """A copy of the position. The players stay, since many games keep pieces in them."""
    name = type(original).__name__
    if not any(has_method(original, method) for method in ("scoring", "lose", "win")):
        raise RulesError(f"{name} doesn't say who has won. Give it scoring(), lose() or win()")
    # An AI's algorithm, with its table, is no part of the position.
    players = getattr(original, "players", None) or ()
    dropped = {id(p.AI_algo): None for p in players if hasattr(p, "AI_algo")}
    game = copy_sharing(original, lasting_objects(original) | dropped)
    game.__dict__.pop("ai_move", None)
    if not hasattr(game, "current_player") and hasattr(game, "nplayer"):
        own, game = vars(game), object.__new__(_old_style(type(game)))
        game.__dict__.update(own)
    if (mover := getattr(game, "current_player", None)) not in (1, 2):
        raise RulesError(f"{name} must set self.current_player to 1 or 2, but it is {mover!r}")
    wrapper = ScoredEasyAIGame if has_method(game, "scoring") else EasyAIGame
    wrapped: EasyAIGame = subclass_for(wrapper, type(game))(game)
    return wrapped


class _OldNames:
    """Before version 2, easyAI called the mover `nplayer` and the other `nopponent`."""

    nplayer: int

    @property
    def current_player(self) -> int:
        return self.nplayer

    @property
    def nopponent(self) -> int:
        return 3 - self.nplayer

    def switch_player(self) -> None:
        self.nplayer = 3 - self.nplayer


@per_class
def _old_style(cls: type) -> Any:
    # Behind the user's class only where that has its own way to pass the turn.
    own = cls.switch_player.__module__.partition(".")[0] != "easyAI"  # type: ignore[attr-defined]
    return type(cls.__name__, (cls, _OldNames) if own else (_OldNames, cls), {})


def maker(cls: type) -> Callable[..., Any]:
    """The constructor, with `players` filled in, so that the rest are the game's options."""
    signature = signatures.signature(cls)
    parameters = list(signature.parameters.values())
    # By easyAI's convention they come first, whatever their name.
    first = [p.name for p in parameters[:1] if p.default is p.empty and p.kind < p.VAR_POSITIONAL]
    seats = ["players"] if "players" in signature.parameters else first

    def make(**options: Any) -> Any:
        human = require("easyAI").Human_Player
        return cls(**{name: [human("Player 1"), human("Player 2")] for name in seats}, **options)

    others = [parameter for parameter in parameters if parameter.name not in seats]
    make.__signature__ = signature.replace(parameters=others)  # type: ignore[attr-defined]
    return make


class EasyAI(Kind):
    name = "easyAI"
    home = (__name__,)
    library = "easyAI"

    def recognises(self, thing: Any) -> bool:
        abstract = getattr(thing, "__abstractmethods__", ()) if isinstance(thing, type) else ()
        return is_easyai(thing) and not set(METHODS) & set(abstract)

    def maker(self, found: Any) -> Callable[..., Any]:
        return maker(found)

    def wrap(self, thing: Any) -> AnyGame:
        return wrap(thing)

    def identify(self, game: AnyGame, digest_with_code: DigestWithCode) -> Any:
        return digest_with_code(game.game, type(game.game))
