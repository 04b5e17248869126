"""The registry of kinds of game: how each is recognised, found, wrapped and identified."""

import functools
import importlib
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from types import ModuleType
from typing import Any, ClassVar, Concatenate, ParamSpec, TypeVar

from outplay.game import AnyGame, Estimate, Proxy, declared_teams, player_count, unwrapped

KINDS = (
    "outplay.adapters.supplied:RuleSheet",
    "outplay.adapters.supplied:OpenSpiel",
    "outplay.adapters.own:BuiltIn",
    "outplay.adapters.own:Own",
    "outplay.adapters.easyai:EasyAI",
    "outplay.adapters.aima:Aima",
    "outplay.adapters.alpha_zero:AlphaZero",
    "outplay.adapters.mcts_package:MctsPackage",
    "outplay.adapters.uct:Uct",
    "outplay.adapters.cs50:Cs50",
)
"""In the order in which they are tried. These modules must be quick to import."""

DigestWithCode = Callable[[Any, Any], str]
"""The digest of a user's object and its code, given a class or function of the same package."""


class Kind:
    """One way to write a game."""

    name: ClassVar[str]
    spellings: ClassVar[tuple[Mapping[str, int], ...]] = ()
    """Each set of methods that makes such a game, with the number of arguments of each. The first
    two list and make moves."""
    home: ClassVar[tuple[str, ...]] = ()
    """The modules, by prefix, of the classes that Outplay plays such games through."""
    supplies_table: ClassVar[bool] = False
    """If so, the code in `home` is never compiled."""
    library: ClassVar[str | None] = None
    """A package whose code is no part of a game's identity."""
    is_sampled: ClassVar[bool] = True
    """Whether sample games are part of its identity."""
    sets_up_when_wrapped: ClassVar[bool] = False
    """Whether it is `wrap` that asks for the starting position, which may be a random one."""

    def recognises(self, thing: Any) -> bool:
        """Of a class, or of what a user passes as a game."""
        return False

    def find(self, module: ModuleType) -> list[Any]:
        """The games that a module offers."""
        classes = dict.fromkeys(item for item in vars(module).values() if inspect.isclass(item))
        return [cls for cls in classes if self.recognises(cls)]

    def maker(self, found: Any) -> Callable[..., Any]:
        """What makes a starting position. Its parameters are the game's options."""
        make: Callable[..., Any] = found
        return make

    def wrap(self, thing: Any) -> AnyGame:
        """The position, with the members of Outplay's interface. It may share the original."""
        return thing

    def identify(self, game: AnyGame, digest_with_code: DigestWithCode) -> Any:
        """What a store knows a wrapped game by, as JSON. No release may change it."""
        return digest_with_code(game, type(game))

    def identify_rules(self, game: AnyGame, digest_with_code: DigestWithCode) -> Any:
        """The same for the rules alone, in any position. A learnt estimate holds it."""
        cls = vars(type(game)).get("original_class", type(game))
        return digest_with_code(cls, cls)


@functools.cache
def kinds() -> tuple[Kind, ...]:
    places = (place.partition(":") for place in KINDS)
    return tuple(getattr(importlib.import_module(home), name)() for home, _, name in places)


def recognise(thing: Any) -> Kind | None:
    return next((kind for kind in kinds() if kind.recognises(thing)), None)


def kind_of(game: AnyGame) -> Kind:
    """Of a game that is already wrapped."""
    module = type(unwrapped(game)).__module__
    homeless = (kind for kind in kinds() if not kind.home)
    return next((kind for kind in kinds() if module.startswith(kind.home)), None) or next(homeless)


def adapted(game: Any) -> AnyGame:
    """`game` as the rest of Outplay needs it: `play` works in place, and moves are plain values.

    The result may share the original, so play on a copy. What is no game is returned as it is.
    """
    while not isinstance(game, type) and (kind := recognise(game)):
        if (wrapped := kind.wrap(game)) is game:
            break
        game = wrapped
    return game


def between_teams(game: AnyGame) -> AnyGame:
    """A game that is `adapted`, as the searches need it: its players are its teams."""
    if (teams := declared_teams(game)) is None or len(teams) == player_count(game):
        return game
    return importlib.import_module("outplay.adapters.teams").with_teams(game, teams)


def own_moves(given: Any, game: AnyGame, line: list[Any]) -> list[Any]:
    """A line of play from `game`, which is `adapted(given)`, in the moves that `given` takes."""
    return game._own_moves(line) if isinstance(game, Proxy) and game is not given else line


def coded_line(given: Any, game: AnyGame, line: Iterable[Any]) -> Iterable[Any]:
    """The reverse of `own_moves`."""
    return game._coded_line(line) if isinstance(game, Proxy) and game is not given else line


def adapted_estimate(game: AnyGame, estimate: Any) -> Any:
    """A user's function expects the user's own game."""
    while callable(estimate) and isinstance(game, Proxy):
        game, estimate = game.game, _looking_inside(estimate)
    return estimate


def _looking_inside(estimate: Estimate) -> Estimate:
    try:
        return _inside(estimate)  # the same function each time, as rules are looked up by it
    except TypeError:
        return _inside.__wrapped__(estimate)


@functools.lru_cache(maxsize=64)
def _inside(estimate: Estimate) -> Estimate:
    def estimate_inside(proxy: Proxy, player: int) -> float:
        return estimate(proxy.game, proxy._seat_of(player))

    return estimate_inside


Owner = TypeVar("Owner")
Answer = TypeVar("Answer")
Rest = ParamSpec("Rest")


def takes_any_game(
    search: Callable[Concatenate[Owner, AnyGame, Rest], Answer],
) -> Callable[Concatenate[Owner, AnyGame, Rest], Answer]:
    """For a method `(game, progress, ...)` whose answers have `best` and `pv`.

    It gets the game adapted and between teams. Its caller gets a seat as the answer's `player`,
    and moves that are valid in the game as given.
    """

    @functools.wraps(search)
    def search_adapted(self: Any, game: Any, progress: Any = None, *more: Any, **named: Any) -> Any:
        position = adapted(game)
        searched = between_teams(position)

        def restored(answer: Any) -> Any:
            if searched is not position and getattr(answer, "player", None) is not None:
                is_movers = not position.is_over() and answer.player == searched.player
                is_movers &= getattr(answer, "strategy", None) is None  # which is of the whole game
                answer = replace(answer, player=position.player if is_movers else 0)
            line = getattr(answer, "pv", None)
            if not line or (own := own_moves(game, position, line)) is line:
                return answer
            return replace(answer, best=own[0], pv=own)

        report = progress and (lambda answer: progress(restored(answer)))
        return restored(search(self, searched, report, *more, **named))  # type: ignore[arg-type]

    return search_adapted  # type: ignore[return-value]
