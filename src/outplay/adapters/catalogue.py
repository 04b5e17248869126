"""Finding the game that `openspiel:NAME` means, and the parameters that it takes."""

import inspect
import re
from collections.abc import Callable
from typing import Any

from outplay.adapters.libraries import require
from outplay.adapters.openspiel import OpenSpielGame, require_playable
from outplay.errors import OptionError, suggestion

_SPEC = re.compile(r"\s*(\w+)\s*(?:\((.*)\))?\s*(?::(.*))?", re.S)


def find_openspiel_game(text: str) -> tuple[Callable[..., OpenSpielGame], str, str]:
    """What makes the game, its name in messages, and its options as written."""
    pyspiel = require("pyspiel")
    spec = _SPEC.fullmatch(text)
    if spec is None or text.count("(") != text.count(")"):
        raise OptionError(
            "write an OpenSpiel game as openspiel:hex, openspiel:hex:board_size=5 or "
            f"openspiel:hex(board_size=5), not as {'openspiel:' + text!r}"
        )
    name, bracketed, options = spec[1].lower(), spec[2] or "", spec[3] or ""
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if name not in kinds:
        raise OptionError(
            f"OpenSpiel has no game {name!r}{suggestion(name, kinds)} "
            "pyspiel.registered_names() lists its games"
        )
    defaults = kinds[name].parameter_specification
    if "game" not in defaults:  # a transform of another game takes after that one
        require_playable(kinds[name])
    nested = "(" in bracketed

    def make(**parameters: Any) -> OpenSpielGame:
        if "game" in defaults and "game" not in parameters and not nested:
            raise OptionError(f"{name} changes another game; name it, as in {name}(game=nim())")
        try:
            if isinstance(parameters.get("game"), str):
                parameters["game"] = pyspiel.game_parameters_from_string(parameters["game"])
            if nested:
                inner = pyspiel.game_parameters_from_string(f"{name}({bracketed})")
                parameters = {k: v for k, v in inner.items() if k != "name"} | parameters
            game = pyspiel.load_game(name, parameters)
            require_playable(game.get_type())
            return OpenSpielGame(game.new_initial_state())
        except (RuntimeError, ValueError, TypeError, IndexError, MemoryError) as error:
            complaint = str(error).strip().partition("Available games")[0]
            raise OptionError(f"OpenSpiel can't set up {name}: {complaint}") from None

    make.__signature__ = _signature(defaults)  # type: ignore[attr-defined]
    written = [options] if nested else [bracketed, options]
    return make, f"openspiel:{name}", ",".join(filter(None, written))


def _signature(defaults: dict[str, Any]) -> inspect.Signature:
    return inspect.Signature(
        [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=value, annotation=type(value)
            )
            for name, value in defaults.items()
        ]
    )
