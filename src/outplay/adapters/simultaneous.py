"""The proxy for a game in which players choose at once. It asks them one after another."""

from typing import Any

from outplay.adapters.proxies import Forwarding, stand_in
from outplay.game import (
    EXPERT_HOOKS,
    JOINT_METHODS,
    SIMULTANEOUS,
    AnyGame,
    Proxy,
    SharedSteps,
    has_method,
    move_name,
)
from outplay.introspect import bytecode
from outplay.introspect.watching import survey_game

_NOBODY = -1


class JointSteps(Forwarding, SharedSteps):
    """The game inside changes only with the last choice of a step, so it can't show the others.

    A bot is given this, as the game inside can't say whose choice is wanted.
    """

    _chooser: int
    _first: int
    _unseen: int

    def __init__(self, game: AnyGame) -> None:
        super().__init__(game)
        self._restart_step(0)

    def __getattr__(self, name: str) -> Any:
        if name[0] == "_" or name == "game":
            raise AttributeError(name)
        return getattr(self.game, name)

    @property
    def player(self) -> Any:
        return self.game.player if self._chooser == _NOBODY else self._chooser

    @property
    def roles(self) -> list[str]:
        return [f"player {seat}" for seat in range(self.players)]

    def moves_of(self, role: int) -> Any:
        if self._chooser != _NOBODY:
            return self.game.moves_of(role)
        return self.game.legal_moves() if role == self.game.player else [None]

    def legal_moves(self) -> Any:
        if self._chooser == _NOBODY:
            return self.game.legal_moves()
        return self.game.moves_of(self._chooser)

    def move_name(self, move: Any) -> Any:
        if self._chooser != _NOBODY and has_method(self.game, "_name_for"):
            return self.game._name_for(self._chooser, move)
        return move_name(self.game, move)

    def play(self, move: Any) -> None:
        if self._chooser == _NOBODY:
            self._go_on(self.game.play(move))
            return
        self._chosen[self._chooser] = move
        self._unseen += 1
        self._chooser = self._next_chooser((self._chooser - self._first) % self.players + 1)
        if self._chooser == _NOBODY:
            self.play_joint(tuple(self._chosen))

    def play_joint(self, moves: Any) -> None:
        self._go_on(self.game.play_joint(moves))

    def _go_on(self, returned: Any) -> None:
        if type(returned) is type(self.game):
            self.game = returned
        self._restart_step(0)

    def _next_chooser(self, passed: int) -> int:
        for offset in range(passed, self.players):
            seat = (self._first + offset) % self.players
            for move in self.game.moves_of(seat):
                if move is not None:
                    return seat
        return _NOBODY

    def _unseen_moves(self) -> int:
        return self._unseen

    def _restart_step(self, player: int) -> None:
        self._chosen: list[Any] = [None] * self.players
        self._first, self._chooser, self._unseen = player, _NOBODY, 0
        if not self.game.is_over() and self.game.player == SIMULTANEOUS:
            self._chooser = self._next_chooser(0)
            if self._chooser == _NOBODY:  # a step with no choice in it is one ply
                self._chooser = player


def chooses_at_once(game: AnyGame) -> bool:
    """The two methods alone may mean something else."""
    if isinstance(game, Proxy) or not all(has_method(game, name) for name in JOINT_METHODS):
        return False
    if not has_method(game, "play") or (not game.is_over() and game.player == SIMULTANEOUS):
        return True
    functions = survey_game(game, None, ()).functions()
    return any("SIMULTANEOUS" in bytecode.read(f.__code__).names for f in functions)


def with_joint_steps(game: AnyGame) -> AnyGame:
    """The expert hooks are for the depth-first searches, which can't serve such a game."""
    return stand_in(JointSteps, game, **dict.fromkeys(EXPERT_HOOKS))
