"""GAME: a built-in name or a rules file, with options, and a position in it."""

import functools
import importlib
import os
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from outplay.chance.deals import Dealer
from outplay.errors import OptionError, OutplayError, suggestion
from outplay.game import AnyGame, HoldsLuck, for_user, has_method, layer, unwrapped, with_luck
from outplay.games import BUILT_IN
from outplay.introspect.copying import copy_game
from outplay.kinds import adapted, recognise
from outplay.loading.classes import game_in, member_named, split_file_spec
from outplay.loading.files import decode, read_bytes
from outplay.loading.modules import load_module
from outplay.loading.options import arguments_for, split_options
from outplay.loading.scaffold import require_known
from outplay.position.notation import play_moves
from outplay.support import signatures
from outplay.support.options import whole_number

MAX_DEAL = 2**53 - 1
"""So that JSON's readers keep it exact."""

_Found = tuple[Callable[..., AnyGame], str, str]
"""What makes the game, its name in messages, and its options as written."""


def load(
    game: str | os.PathLike[str] | AnyGame,
    /,
    *,
    position: str | None = None,
    moves: str | None = None,
    **options: Any,
) -> AnyGame:
    """A game such as `"kalah:pits=4"` or `"rules.py:Class"`, at `position` and after `moves`.

    Given a live game, of any kind, it starts from a copy of that. Unless the game has an option of
    that name, `deal=NUMBER` fixes its constructor's random numbers and those of `moves`.
    """
    deal = options.pop("deal", None) if "deal" in options and not _takes_deal(game) else None
    if deal is not None:
        whole_number("deal", deal, 0, MAX_DEAL)
    return for_user(find_game(game, **options).at(position, moves, deal))


def _takes_deal(game: AnyGame) -> bool:
    for form in _FORMS if isinstance(game, str | os.PathLike) else ():
        if found := form(os.fspath(game).strip()):
            parameters = signatures.signature(found[0]).parameters
            return "deal" in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    return False


@dataclass(frozen=True)
class GameMaker:
    """A kind of game with its options, from which any number of positions can be set up."""

    make: Callable[..., AnyGame]
    arguments: dict[str, Any]
    is_live: bool = False
    """Whether it only copies a game that was already made."""

    @functools.cached_property
    def dealer(self) -> Dealer:
        return Dealer(self.make, self.arguments)

    def at(
        self, position: str | None = None, moves: str | None = None, deal: int | None = None
    ) -> AnyGame:
        """The position, `adapted`. Without a `deal`, its random numbers are Python's own."""
        is_plain = deal is None or self.is_live
        made = self.make(**self.arguments) if is_plain else self.dealer.deal(deal or 0)
        return self.set_up(made, position, moves, deal)

    def set_up(
        self, made: AnyGame, position: str | None, moves: str | None, deal: int | None
    ) -> AnyGame:
        require_known(made, game := adapted(made))
        if not self.is_live:
            self.dealer.remember(game)
        reads_text = position is not None and has_method(unwrapped(game), "from_text")
        if position is not None and reads_text:
            game = adapted(self._from_text(type(unwrapped(game)), position.strip(), deal))
        if layer(game, HoldsLuck):
            with_luck(game, random.getrandbits(62) if deal is None else deal)
        if position is not None and not reads_text:
            play_moves(game, position)
        play_moves(game, moves or "")
        return game

    def _from_text(self, cls: Any, text: str, deal: int | None) -> AnyGame:
        try:
            signatures.signature(cls.from_text).bind(text, **self.arguments)
        except TypeError:
            # Dropping the options would quietly set up some other game.
            parameters = "".join(f", {name}" for name in self.arguments)
            raise OptionError(
                f"to read a position here, {cls.__name__} needs the class method "
                f"from_text(cls, text{parameters})"
            ) from None
        try:
            read = functools.partial(cls.from_text, text)
            is_dealt = deal is not None and self.dealer.draws()
            game = (
                Dealer(read, self.arguments).deal(deal or 0) if is_dealt else read(**self.arguments)
            )
        except OutplayError:
            raise
        except Exception as error:
            error.add_note(f"This happened while reading the position {text!r}")
            raise
        if not has_method(game, "play"):
            raise OptionError(f"{cls.__name__}.from_text must return a game, not {game!r}")
        return game


def find_game(game: str | os.PathLike[str] | AnyGame, /, **options: Any) -> GameMaker:
    if isinstance(game, type) and recognise(game):
        make = maker_of(game)
        return GameMaker(make, arguments_for(make, game.__name__, {}, options))
    if not isinstance(game, str | os.PathLike):
        require_known(game, live := adapted(game))
        if options:
            raise OptionError(f"a game that is already made takes no options: {', '.join(options)}")
        return GameMaker(lambda: copy_game(live), {}, is_live=True)
    text = os.fspath(game).strip()
    for form in _FORMS:
        if found := form(text):
            make, name, written = found
            return GameMaker(make, arguments_for(make, name, split_options(written), options))
    name = text.partition(":")[0]
    known = [*BUILT_IN, *([f"{name}.py"] if os.path.isfile(f"{name}.py") else [])]
    raise OptionError(
        f"there is no game {name!r}{suggestion(name, known)} Name a file, as in rules.py or "
        f"rules.kif, an OpenSpiel game, as in openspiel:go, or one of {', '.join(BUILT_IN)}"
    )


def _built_in(text: str) -> _Found | None:
    name, _, options = text.partition(":")
    name = name.lower()
    if name not in BUILT_IN:
        return None
    return getattr(importlib.import_module(f"outplay.games.{name}"), BUILT_IN[name]), name, options


def _python_file(text: str) -> _Found | None:
    if (spec := split_file_spec(text)) is None:
        return None
    module = load_module(spec.path, as_game=True)
    found = member_named(module, spec.path, spec.name) if spec.name else game_in(module, spec.path)
    name = spec.name or (found.__name__ if isinstance(found, type) else spec.path)
    return maker_of(found), name, spec.options


def maker_of(found: Any) -> Callable[..., AnyGame]:
    """What makes the game that a class, a function or a module stands for."""
    kind = recognise(found)
    make: Callable[..., AnyGame] = kind.maker(found) if kind else found
    return make


def _openspiel(text: str) -> _Found | None:
    library, _, name = text.partition(":")
    if library.strip().lower() not in ("openspiel", "open_spiel"):
        return None
    from outplay.adapters.catalogue import find_openspiel_game  # slow to import

    return find_openspiel_game(name)


def _rule_sheet(text: str) -> _Found | None:
    if (match := re.fullmatch(r"(.*\.(?:kif|gdl))(?::(.*))?", text, re.I | re.S)) is None:
        return None
    from outplay.gdl.game import GdlGame  # slow to import

    rules = decode(read_bytes(match[1]))
    return lambda: GdlGame(rules, match[1]), match[1], match[2] or ""


_FORMS = (_built_in, _openspiel, _python_file, _rule_sheet)
"""Each takes a GAME, and returns None if it is of another form."""
