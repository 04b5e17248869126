"""The games and players on offer. A request picks among them, and never names a file."""

import functools
import inspect
import random
import re
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from outplay.errors import OptionError
from outplay.game import AnyGame, has_secrets, luck_of, unwrapped
from outplay.games import BUILT_IN
from outplay.kinds import between_teams
from outplay.loading.games import GameMaker, find_game
from outplay.loading.options import arguments_for
from outplay.loading.players import DEFAULT_PLAYER, PLAYERS, find_player, option_names
from outplay.network.estimate import LearntEstimate, read_estimate
from outplay.network.identity import difference, require_same_rules
from outplay.players.levels import TOP_LEVEL
from outplay.players.openspiel_mcts import require_suited
from outplay.position.notation import play_moves
from outplay.position.presenting import Presenter
from outplay.programs.base import Program
from outplay.support import signatures
from outplay.support.options import all_threads
from outplay.web.sealing import Seals
from outplay.web.searches import MAX_THREADS, MEGABYTES

LEVELS = [f"{DEFAULT_PLAYER}:level={level}" for level in range(1, TOP_LEVEL)]

_DEPTH_FIRST, _OPENSPIEL = ("minimax", "alphabeta", "scout"), "openspiel-mcts"
_MOST_PRESENTERS = 64


@dataclass(frozen=True)
class Offer:
    title: str
    maker: GameMaker
    options: dict[str, int | bool]
    """Those that a page may change, with their defaults."""
    position: str | None = None
    opening: list[str] = field(default_factory=list)
    has_luck: bool = False
    """Whether it is dealt or draws random numbers, so that each game needs a deal."""
    has_secrets: bool = False

    @property
    def about(self) -> str:
        """The first paragraph of the rules' docstring."""
        make = self.maker.make
        module = inspect.getmodule(make) if inspect.isclass(make) else None
        own = make.__doc__ or ""
        is_made_up = own.startswith(f"{getattr(make, '__name__', '')}(")  # a dataclass's
        text = own if own and not is_made_up else (module and module.__doc__) or ""
        return " ".join(text.strip().split("\n\n")[0].replace("`", "").split())

    def start(self, chosen: Mapping[str, str], deal: int | None = None) -> AnyGame:
        if unknown := sorted(chosen.keys() - self.options.keys()):
            raise OptionError(f"{self.title} has no option {unknown[0]!r} that a page may set")
        maker = self.maker
        if chosen:
            arguments = maker.arguments | arguments_for(maker.make, self.title, chosen)
            maker = GameMaker(maker.make, arguments)
        return maker.at(self.position, deal=deal)


class Catalogue:
    """`position` and `moves` are for the first of `games`."""

    def __init__(
        self,
        games: Sequence[str] = (),
        bots: Sequence[str] = (),
        position: str | None = None,
        moves: str | None = None,
        seed: int | None = None,
        estimates: Sequence[str] = (),
    ) -> None:
        self.seals = Seals(seed)
        self._presenters = functools.lru_cache(_MOST_PRESENTERS)(self._new_presenter)
        if not games and (position is not None or moves is not None):
            raise OptionError("--position and --moves need a GAME")
        self.games: dict[str, Offer] = {}
        for spec in games:
            self._add(spec, position, moves)
            position = moves = None
        for name in BUILT_IN:
            if name not in self.games:
                self._add(name, None, None)
        self._bots: dict[str, Callable[[], Any]] = {}
        for spec in bots:
            make = find_player(spec)
            bot = make()
            title = bot.title if isinstance(bot, Program) else type(bot).__name__
            name = _unused(title, ["human", *self.players])
            self._bots[name] = make
        self._estimates = [read_estimate(file) for file in estimates]
        for estimate in self._estimates:
            self._require_a_game_for(estimate)

    def estimate_for(self, game: AnyGame) -> LearntEstimate | None:
        """A page may have set options for which none was learnt."""
        searched = between_teams(game)
        return next((each for each in self._estimates if not difference(each, searched)), None)

    def _require_a_game_for(self, estimate: LearntEstimate) -> None:
        starts = [between_teams(offer.start({}, 0)) for offer in self.games.values()]
        if all(difference(estimate, start) for start in starts):
            named = (s for s in starts if type(unwrapped(s)).__name__ == estimate._identity.game)
            require_same_rules(estimate, next(named, starts[0]))

    @property
    def players(self) -> list[str]:
        return list(dict.fromkeys([DEFAULT_PLAYER, *PLAYERS, *self._bots]))

    def offer(self, name: str) -> Offer:
        if name not in self.games:
            raise OptionError(
                f"this server has no game {name!r}, only {', '.join(self.games)}. Name others "
                "when you start it, as in: outplay serve rules.py"
            )
        return self.games[name]

    def start(
        self, name: str, options: Mapping[str, str], deal: str | None
    ) -> tuple[AnyGame, str | None]:
        """Also its deal: a new one if it needs one and none is given."""
        if not (offer := self.offer(name)).has_luck:
            return offer.start(options), None
        if deal is None:  # the moves that it was told to start with are those of deal 0
            deal = "0" if offer.opening else self.seals.new_deal(offer.has_secrets)
        return offer.start(options, self.seals.deal_number(deal)), deal

    def presenter(self, name: str, options: Mapping[str, str]) -> Presenter:
        return self._presenters(name, tuple(sorted(options.items())))

    def _new_presenter(self, name: str, options: tuple[tuple[str, str], ...]) -> Presenter:
        return Presenter(self.offer(name).start(dict(options), 0))

    def players_for(self, game: AnyGame, presenter: Presenter) -> list[str]:
        """Those that can move in this game."""
        is_blind = has_secrets(game) or presenter.has_joint_steps
        left_out = set(_DEPTH_FIRST if is_blind else ())
        try:
            require_suited(game)
        except OptionError:
            left_out.add(_OPENSPIEL)
        return [name for name in [*self.players, *LEVELS] if name not in left_out]

    def player(self, name: str, seconds: float, game: AnyGame = None) -> Any:
        if name not in self.players and name not in LEVELS:
            raise OptionError(f"this server has no player {name!r}, only {', '.join(self.players)}")
        if name in self._bots:
            return self._bots[name]()
        threads, seed = min(all_threads(), MAX_THREADS), random.getrandbits(31)
        options = {"time": seconds, "threads": threads, "memory": MEGABYTES, "seed": seed}
        learnt = self.estimate_for(game) if game is not None else None
        offered: dict[str, Any] = options | ({"estimate": learnt} if learnt else {})
        if name in LEVELS:  # a level is the same on every machine, so no clock may cut it short
            del offered["time"]
        taken = option_names(name)
        return find_player(name, **{key: offered[key] for key in offered if key in taken})()

    def _add(self, spec: str, position: str | None, moves: str | None) -> None:
        maker = find_game(spec)
        made, is_dealt = maker.dealer.first_deal()
        game = maker.set_up(made, position, None, 0)
        opening = play_moves(game, moves or "")
        name, options = re.split(r":(?![\\/])", spec.strip())[0].lower(), {}  # not at C:\
        # What a function makes, such as a rule sheet's game, is better known by its file.
        known_as = type(game).__name__ if inspect.isclass(maker.make) else Path(name).stem
        title = _title(known_as)
        if name in BUILT_IN and position is None and name not in self.games:
            parameters = signatures.signature(maker.make).parameters.values()
            options = {p.name: p.default for p in parameters} | maker.arguments
        else:
            name = _unused(known_as.lower(), [*BUILT_IN, *self.games])
            built_in = [_title(cls) for cls in BUILT_IN.values()]
            title = _unused(title, [*built_in, *(offer.title for offer in self.games.values())])
        self.games[name] = Offer(
            title,
            maker,
            options,
            position,
            opening,
            is_dealt or luck_of(game) is not None,
            has_secrets(game),
        )


def _title(class_name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", class_name)


def _unused(name: str, taken: Container[str]) -> str:
    number, candidate = 1, name
    while candidate in taken:
        number += 1
        candidate = f"{name}-{number}"
    return candidate
