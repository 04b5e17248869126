"""States in the style of `UCT.py` from mcts.ai, which say only who has just moved."""

import random
import time
import weakref
from typing import Any, ClassVar, NamedTuple

from outplay.adapters.wrapping import Family, defines, drawn, subclass_for, trial
from outplay.errors import RulesError
from outplay.game import AnyGame
from outplay.introspect.copying import copy_game
from outplay.kinds import DigestWithCode

_CAPITALISED = {"GetMoves": 0, "DoMove": 1, "GetResult": 1}
_SNAKE_CASE = {"get_moves": 0, "do_move": 1, "get_result": 1}
_NEXT, _LAST = ("playerToMove", "player_to_move"), ("playerJustMoved", "player_just_moved")
_TRIAL_GAMES, _TRIAL_PLIES, _TRIAL_SECONDS = 8, 300, 0.2
_PLIES_FOR_SIDES = 12


class UctGame:
    """`state` is the library's own object. It has an attribute that names the player to move."""

    _changed_in_place = "state"

    is_snake_case: ClassVar[bool]
    side_attribute: ClassVar[str]
    sides: ClassVar[tuple[Any, ...]]
    """What the rules call each player."""

    def __init__(self, state: Any) -> None:
        self.state = state

    @property
    def player(self) -> int:
        return self._seat(self.state)

    def _seat(self, state: Any) -> int:
        side = getattr(state, self.side_attribute)
        if side not in self.sides:
            raise RulesError(f"{side!r} has moved, but no sample game had such a player")
        return self.sides.index(side)

    def legal_moves(self) -> Any:
        return self.state.get_moves() if self.is_snake_case else self.state.GetMoves()

    def play(self, move: Any) -> None:
        if self.is_snake_case:
            self.state.do_move(move)
        else:
            self.state.DoMove(move)

    def is_over(self) -> bool:
        for _ in self.legal_moves():
            return False
        return True

    def payoff(self, player: int) -> Any:
        side = self.sides[player]
        return self.state.get_result(side) if self.is_snake_case else self.state.GetResult(side)

    def __str__(self) -> str:
        return drawn(self.state)


class RotatingUctGame(UctGame):
    """The attribute names the player before the one to move."""

    repeats: ClassVar[bool]
    """Whether a player is given another turn by leaving the attribute as it is."""

    @property
    def player(self) -> int:
        if getattr(self.state, self.side_attribute) not in self.sides:
            return 0  # nobody has moved yet
        return (self._seat(self.state) + 1) % len(self.sides)

    def play(self, move: Any) -> None:
        mover = self.player
        super().play(move)
        if not self.repeats and self._seat(self.state) != mover and not self.is_over():
            raise RulesError(
                "a player moved out of turn, as none did in the sample games. Say who is next in "
                "the attribute playerToMove"
            )


class IrregularUctGame(UctGame):
    """The attribute names whoever really moved last, so only making a move shows who is next."""

    @property
    def player(self) -> int:
        if self.is_snake_case:
            ahead = self.state.clone()
            ahead.do_move(next(iter(ahead.get_moves())))
        else:
            ahead = self.state.Clone()
            ahead.DoMove(next(iter(ahead.GetMoves())))
        return self._seat(ahead)


class Uct(Family):
    name = "UCT.py"
    home = (__name__,)
    spellings = (_CAPITALISED, _SNAKE_CASE)

    def wrap(self, thing: Any) -> AnyGame:
        cls = type(thing)
        if _hides_information(cls):
            raise RulesError(f"{cls.__name__} has hidden information, which a search would see")
        name = next((name for name in (*_NEXT, *_LAST) if hasattr(thing, name)), None)
        if name is None:
            raise RulesError(f"{cls.__name__} doesn't say who moves. Set self.playerJustMoved")
        members = {"is_snake_case": self.spelling(cls) is _SNAKE_CASE, "side_attribute": name}
        turns = _turns(subclass_for(UctGame, cls, **members)(thing))
        members |= {"sides": turns.sides, "players": len(turns.sides)}
        if name in _NEXT:
            return subclass_for(UctGame, cls, **members)(thing)
        if turns.is_irregular and not turns.depends_on_move:
            return subclass_for(IrregularUctGame, cls, **members)(thing)
        return subclass_for(RotatingUctGame, cls, repeats=turns.depends_on_move, **members)(thing)

    def identify(self, game: AnyGame, digest_with_code: DigestWithCode) -> Any:
        return ["uct", digest_with_code(game.state, type(game.state))]


def _hides_information(cls: type) -> bool:
    """The base class for information-set search has a method that only clones."""
    code = getattr(getattr(cls, "CloneAndRandomize", None), "__code__", None)
    return defines(cls, "CloneAndRandomize", 1) and code is not None and code.co_names != ("Clone",)


class _Turns(NamedTuple):
    sides: tuple[Any, ...]
    is_irregular: bool
    depends_on_move: bool
    """Whether two moves from one position have left the attribute with different values."""


_earlier: "weakref.WeakKeyDictionary[type, _Turns]" = weakref.WeakKeyDictionary()


def _turns(start: UctGame) -> _Turns:
    """From a few random games. A class that has had them needs only enough to see who plays."""

    def side_after(game: UctGame, move_index: int) -> Any:
        game.play(list(game.legal_moves())[move_index])
        return getattr(game.state, game.side_attribute)

    known = _earlier.get(type(start), _Turns((), False, False))
    most, deadline = (
        _PLIES_FOR_SIDES if known.sides else _TRIAL_PLIES,
        time.thread_time() + _TRIAL_SECONDS,
    )
    first = getattr(start.state, start.side_attribute)
    steps: list[tuple[Any, Any]] = []
    depends_on_move, chooser = known.depends_on_move, random.Random(0)
    for _ in range(_TRIAL_GAMES):
        game, side = copy_game(start), first
        with trial():
            while len(steps) < most and (count := len(list(game.legal_moves()))):
                other, index = copy_game(game), chooser.randrange(count)
                steps.append((side, side := side_after(game, index)))
                if count > 1 and steps[-1][0] == side and not game.is_over():
                    depends_on_move |= side_after(other, (index + 1) % count) != side
                if len(steps) >= _PLIES_FOR_SIDES and time.thread_time() > deadline:
                    most = 0
    seen = list(dict.fromkeys(after for _, after in steps))
    if len(seen) < 2 or start.side_attribute in _NEXT:
        seen = list(dict.fromkeys([*seen, first]))
    is_alone = len(seen) == 1 and len(steps) >= _PLIES_FOR_SIDES and len(known.sides) < 2
    sides = tuple(seen) if is_alone else _in_order(seen)
    following = dict(zip(sides, (*sides[1:], sides[0]), strict=True))
    is_irregular = any(following.get(before, after) != after for before, after in steps)
    turns = _Turns(sides, is_irregular or known.is_irregular, depends_on_move)
    if len(steps) >= _PLIES_FOR_SIDES:
        _earlier[type(start)] = turns
    return turns


def _in_order(seen: list[Any]) -> tuple[Any, ...]:
    """The same from any position of a game, as far as the players' names allow."""
    for usual in (1, 2), (1, -1), (0, 1):
        if set(seen) <= set(usual):
            return usual
    return tuple(sorted(seen) if all(isinstance(side, int) for side in seen) else seen)
