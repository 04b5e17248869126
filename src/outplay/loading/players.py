"""PLAYER: a built-in player or a user's bot, with options."""

import functools
import importlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from outplay.errors import OptionError, suggestion
from outplay.game import has_method
from outplay.loading.classes import member_named, most_derived, split_file_spec
from outplay.loading.modules import load_module
from outplay.loading.options import AFTER_A_COMMAND, arguments_for, split_options
from outplay.support import signatures

PLAYERS = {
    "minimax": "outplay.players.depth_first:Minimax",
    "alphabeta": "outplay.players.depth_first:AlphaBeta",
    "scout": "outplay.players.depth_first:Scout",
    "mcts": "outplay.players.mcts:MCTS",
    "auto": "outplay.players.auto:Auto",
    "random": "outplay.players.random_player:Random",
    "openspiel-mcts": "outplay.players.openspiel_mcts:OpenSpielMCTS",
}
PROGRAMS = {
    "program": "outplay.programs.line:LineProgram",
    "gtp": "outplay.programs.gtp:GtpProgram",
    "uci": "outplay.programs.uci:UciProgram",
}
"""After the colon comes a command, and then any options."""
DEFAULT_PLAYER = "auto"


def load_player(player: str | None = None, /, **options: Any) -> Any:
    """A player such as `"scout:time=2"` or `"bot.py:Class"`: anything with `choose(game)`."""
    return find_player(DEFAULT_PLAYER if player is None else player, **options)()


def find_player(player: str, /, **options: Any) -> Callable[[], Any]:
    """A function that makes a new such player at each call."""
    make, name, written = _find(player.strip())
    converters = {"estimate": load_estimate}
    is_program = name.lower() in PROGRAMS
    pairs = split_options(written, AFTER_A_COMMAND) if is_program else split_options(written)
    arguments = arguments_for(make, name, pairs, options, converters)
    return functools.partial(_make, make, name, arguments)


def option_names(player: str) -> set[str]:
    return set(signatures.signature(_find(player.strip())[0]).parameters)


def _make(make: Callable[..., Any], name: str, arguments: dict[str, Any]) -> Any:
    made = make(**arguments)
    if not has_method(made, "choose"):
        raise OptionError(f"{name} is not a player: it has no choose(game)")
    return made


def _find(text: str) -> tuple[Callable[..., Any], str, str]:
    name, _, options = text.partition(":")
    if name.lower() not in PLAYERS | PROGRAMS and _names_a_program(text):
        name, options = "program", text
    if name.lower() in PROGRAMS:
        options = f"command={options.removeprefix('command=')}" if options.strip() else ""
        if not options:
            raise OptionError(f"name the program to run, as in {name}:./engine")
    if place := (PLAYERS | PROGRAMS).get(name.lower()):
        module_name, _, class_name = place.partition(":")
        return getattr(importlib.import_module(module_name), class_name), name, options
    if spec := split_file_spec(text):
        module = load_module(spec.path)
        if spec.name:
            return member_named(module, spec.path, spec.name), spec.name, spec.options
        cls = most_derived(module, spec.path, ("choose",), "bot")
        return cls, cls.__name__, spec.options
    if name.lower() == "human":
        raise OptionError("a human takes no options, and has a seat only in `outplay play`")
    raise OptionError(
        f"there is no player {name!r}{suggestion(name, [*PLAYERS, 'human'])} Name a Python file, "
        f"as in bot.py, a program, as in ./engine or uci:stockfish, or one of {', '.join(PLAYERS)}"
    )


def _names_a_program(text: str) -> bool:
    """By a path with a folder in it, so that a mistyped player never runs something on the PATH."""
    spec = split_file_spec(text)
    is_a_bot = spec and (len(spec.path.split()) == 1 or Path(spec.path).expanduser().exists())
    first = (text.split() or [""])[0].partition("=")[0]
    return (
        not is_a_bot and (os.sep in first or "/" in first) and (not spec or os.path.isfile(first))
    )


def load_estimate(text: str) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    spec, path = split_file_spec(text), Path(text).expanduser()
    if spec is None and (path.exists() or path.suffix.lower() == ".npz"):
        from outplay.network.estimate import read_estimate  # slow to import

        return read_estimate(text)
    if spec is None or spec.name is None or spec.options:
        raise OptionError(
            "estimate must be written as file.py:function, or be a file from `outplay learn`, "
            f"not {text!r}"
        )
    return member_named(load_module(spec.path), spec.path, spec.name)
