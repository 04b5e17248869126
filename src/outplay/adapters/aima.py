"""Games in the style of aima-python: a rules object, and states that it never changes."""

import random
from typing import Any, ClassVar

from outplay.adapters.wrapping import Family, defines, displayed, subclass_for, trial
from outplay.errors import RulesError
from outplay.game import CHANCE, AnyGame
from outplay.introspect.copying import copy_game
from outplay.kinds import DigestWithCode

_METHODS = {"actions": 1, "result": 2, "utility": 2}
_DICE = {"chances": 1, "outcome": 2, "probability": 1}
_TRIAL_GAMES, _TRIAL_PLIES = 4, 100


class AimaGame:
    """`rules` and `state` are the library's own objects."""

    sides: ClassVar[tuple[Any, ...]] = ()
    """What the rules call each player, in the order of their first moves."""
    has_to_move: ClassVar[bool]
    has_terminal_test: ClassVar[bool]
    passes: ClassVar[bool] = False
    """Whether `result` takes None from a player who has no action."""

    def __init__(self, rules: Any, state: Any) -> None:
        self.rules, self.state = rules, state

    @property
    def player(self) -> int:
        side = self._side()
        if side not in self.sides:
            raise RulesError(f"{side!r} is to move, but no sample game had such a player")
        return self.sides.index(side)

    def _side(self) -> Any:
        return self.rules.to_move(self.state) if self.has_to_move else self.state.to_move

    def legal_moves(self) -> Any:
        actions = self.rules.actions(self.state)
        return (list(actions) or [None]) if self.passes else actions

    def play(self, move: Any) -> None:
        self.state = self.rules.result(self.state, move)

    def is_over(self) -> bool:
        if self.has_terminal_test:
            return bool(self.rules.terminal_test(self.state))
        return bool(self.rules.is_terminal(self.state))

    def payoff(self, player: int) -> Any:
        return self.rules.utility(self.state, self.sides[player])

    def __str__(self) -> str:
        return displayed(self.rules, self.state)


class StochasticAimaGame(AimaGame):
    """The dice are rolled before every move, and `actions` holds what the roll allows.

    A player who can neither act nor pass has lost, as in the library's own search.
    """

    def __init__(self, rules: Any, state: Any, rolled: bool) -> None:
        super().__init__(rules, state)
        self.rolled, self.actions = rolled and not super().is_over(), list[Any]()
        if self.rolled:
            self.actions = list(rules.actions(state))

    @property
    def player(self) -> int:
        return super().player if self.rolled else CHANCE

    def legal_moves(self) -> Any:
        if not self.rolled:
            return list(self.rules.chances(self.state))
        return (self.actions or [None]) if self.passes else self.actions

    def chance_weight(self, move: Any) -> Any:
        return self.rules.probability(move)

    def play(self, move: Any) -> None:
        if self.rolled:
            self.state, self.actions = self.rules.result(self.state, move), []
        else:
            self.state = self.rules.outcome(self.state, move)
            self.actions = list(self.rules.actions(self.state))
        self.rolled = not self.rolled

    def is_over(self) -> bool:
        return not (self.actions or self.passes) if self.rolled else super().is_over()

    def payoff(self, player: int) -> Any:
        if self.rolled:
            return -1 if self.sides[player] == self._side() else 1
        return super().payoff(player)


class Aima(Family):
    name = "AIMA"
    home = (__name__,)
    spellings = (_METHODS | {"terminal_test": 1}, _METHODS | {"is_terminal": 1})
    tuple_lengths = (2,)

    def wrap(self, thing: Any) -> AnyGame:
        rules, state = thing if type(thing) is tuple else (thing, _initial(thing))
        cls, initial = type(rules), _initial(rules, state)
        members: dict[str, Any] = {
            "has_to_move": defines(cls, "to_move", 1),
            "has_terminal_test": defines(cls, "terminal_test", 1),
        }
        if not members["has_to_move"] and not hasattr(state, "to_move"):
            raise RulesError(f"{cls.__name__} doesn't say who moves. Give it to_move(state)")
        has_dice = all(defines(cls, name, count) for name, count in _DICE.items())

        def make(state: Any) -> AimaGame:
            if not has_dice:
                return subclass_for(AimaGame, cls, **members)(rules, state)  # type: ignore[no-any-return]
            rolled = state is not initial and getattr(state, "chance", True) is not None
            return subclass_for(StochasticAimaGame, cls, **members)(rules, state, rolled)  # type: ignore[no-any-return]

        sides = _sides(make(initial), make(state))
        members |= {"sides": sides, "players": len(sides), "passes": _passes(make(initial))}
        return make(state)

    def identify(self, game: AnyGame, digest_with_code: DigestWithCode) -> Any:
        position = game.state, getattr(game, "rolled", None)
        return ["aima", digest_with_code((game.rules, *position), type(game.rules))]


def _initial(rules: Any, *otherwise: Any) -> Any:
    for name in ("initial", "initial_state"):
        if hasattr(rules, name):
            state = getattr(rules, name)
            return state() if callable(state) else state
    if otherwise:
        return otherwise[0]
    raise RulesError(
        f"{type(rules).__name__} has no starting state. Set self.initial, or in Python pass the "
        "pair (game, state)"
    )


def _sides(*starts: AimaGame) -> tuple[Any, ...]:
    """Play until the turn has gone all the way round."""
    sides, last, chooser = [starts[0]._side()], [], random.Random(0)
    for start in starts * _TRIAL_GAMES:
        game = copy_game(start)
        with trial():
            for _ in range(_TRIAL_PLIES):
                if game.is_over():
                    last = [game._side()]
                    break
                if (side := game._side()) not in sides:
                    sides.append(side)
                elif side == sides[0] != sides[-1]:
                    return tuple(sides)
                game.play(chooser.choice(list(game.legal_moves())))
    # In a very short game, the second player is only ever to move once it is over.
    others = [side for side in last if len(sides) == 1 and side not in (None, *sides)]
    return (*sides, *others)


def _passes(start: AimaGame) -> bool:
    with trial():
        game = copy_game(start)
        if isinstance(game, StochasticAimaGame) and not game.rolled:
            game.play(game.legal_moves()[0])
        mover, game.state = game._side(), game.rules.result(game.state, None)
        return bool(game._side() != mover)
    return False
