"""The games and players on offer. A request picks among them, and never names a file."""

import inspect
import random
import re
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from outplay.errors import OptionError
from outplay.game import AnyGame
from outplay.games import BUILT_IN
from outplay.loading.games import GameMaker, find_game
from outplay.loading.options import arguments_for
from outplay.loading.players import DEFAULT_PLAYER, PLAYERS, find_player
from outplay.position.notation import play_moves
from outplay.support import signatures
from outplay.support.options import all_threads
from outplay.web.searches import MAX_THREADS, MEGABYTES


@dataclass(frozen=True)
class Offer:
    title: str
    maker: GameMaker
    options: dict[str, int | bool]
    """Those that a page may change, with their defaults."""
    position: str | None = None
    opening: list[str] = field(default_factory=list)

    @property
    def about(self) -> str:
        """The first paragraph of the rules' docstring."""
        make = self.maker.make
        module = inspect.getmodule(make) if inspect.isclass(make) else None
        text = make.__doc__ or (module and module.__doc__) or ""
        return " ".join(text.strip().split("\n\n")[0].replace("`", "").split())

    def start(self, chosen: Mapping[str, str]) -> AnyGame:
        if unknown := sorted(chosen.keys() - self.options.keys()):
            raise OptionError(f"{self.title} has no option {unknown[0]!r} that a page may set")
        make, arguments = self.maker.make, self.maker.arguments
        if chosen:
            arguments = arguments | arguments_for(make, self.title, chosen)
        return GameMaker(make, arguments).at(self.position)


class Catalogue:
    """`position` and `moves` are for the first of `games`."""

    def __init__(
        self,
        games: Sequence[str] = (),
        bots: Sequence[str] = (),
        position: str | None = None,
        moves: str | None = None,
    ) -> None:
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
            name = _unused(type(make()).__name__, ["human", *self.players])
            self._bots[name] = make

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

    def player(self, name: str, seconds: float) -> Any:
        if name not in self.players:
            raise OptionError(f"this server has no player {name!r}, only {', '.join(self.players)}")
        if name in self._bots:
            return self._bots[name]()
        if name == "random":
            return find_player(name)()
        threads, seed = min(all_threads(), MAX_THREADS), random.getrandbits(31)
        return find_player(name, time=seconds, threads=threads, memory=MEGABYTES, seed=seed)()

    def _add(self, spec: str, position: str | None, moves: str | None) -> None:
        maker = find_game(spec)
        game = maker.at(position)
        opening = play_moves(game, moves or "")
        name, options = spec.strip().partition(":")[0].lower(), {}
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
        self.games[name] = Offer(title, maker, options, position, opening)


def _title(class_name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", class_name)


def _unused(name: str, taken: Container[str]) -> str:
    number, candidate = 1, name
    while candidate in taken:
        number += 1
        candidate = f"{name}-{number}"
    return candidate
