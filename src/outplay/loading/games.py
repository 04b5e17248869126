"""GAME: a built-in name or a rules file, with options, and a position in it."""

import importlib
import inspect
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from outplay.adapters import easyai
from outplay.errors import OptionError, OutplayError, suggestion
from outplay.game import REQUIRED_METHODS, AnyGame, has_method, require_game
from outplay.games import BUILT_IN
from outplay.loading.classes import member_named, most_derived, split_file_spec
from outplay.loading.files import decode, read_bytes
from outplay.loading.modules import load_module
from outplay.loading.options import arguments_for, split_options
from outplay.notation import play_moves
from outplay.rules.kinds import adapted
from outplay.rules.snapshot import copy_game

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

    Given a live game, whether Outplay's, easyAI's or OpenSpiel's, it starts from a copy of that.
    """
    return find_game(game, **options).at(position, moves)


@dataclass(frozen=True)
class GameMaker:
    """A kind of game with its options, from which any number of positions can be set up."""

    make: Callable[..., AnyGame]
    arguments: dict[str, Any]

    def at(self, position: str | None = None, moves: str | None = None) -> AnyGame:
        game = adapted(self.make(**self.arguments))
        require_game(game)
        if position is not None and has_method(game, "from_text"):
            game = self._from_text(type(game), position.strip())
        elif position is not None:
            play_moves(game, position)
        play_moves(game, moves or "")
        return game

    def _from_text(self, cls: Any, text: str) -> AnyGame:
        try:
            inspect.signature(cls.from_text).bind(text, **self.arguments)
        except TypeError:
            # Dropping the options would quietly set up some other game.
            parameters = "".join(f", {name}" for name in self.arguments)
            raise OptionError(
                f"to read a position here, {cls.__name__} needs the class method "
                f"from_text(cls, text{parameters})"
            ) from None
        try:
            game = cls.from_text(text, **self.arguments)
        except OutplayError:
            raise
        except Exception as error:
            error.add_note(f"This happened while reading the position {text!r}")
            raise
        if not has_method(game, "play"):
            raise OptionError(f"{cls.__name__}.from_text must return a game, not {game!r}")
        return game


def find_game(game: str | os.PathLike[str] | AnyGame, /, **options: Any) -> GameMaker:
    if not isinstance(game, str | os.PathLike):
        live = adapted(game)
        require_game(live)
        if options:
            raise OptionError(f"a game that is already made takes no options: {', '.join(options)}")
        return GameMaker(lambda: copy_game(live), {})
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
    module = load_module(spec.path)
    if spec.name:
        make = member_named(module, spec.path, spec.name)
    else:
        classes = [item for item in vars(module).values() if inspect.isclass(item)]
        ours = any(has_method(cls, "legal_moves") for cls in classes)
        theirs = not ours and any(map(easyai.is_easyai, classes))
        methods = easyai.METHODS if theirs else REQUIRED_METHODS
        make = most_derived(module, spec.path, methods, "game")
    name = spec.name or make.__name__
    return easyai.maker(make) if easyai.is_easyai(make) else make, name, spec.options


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
