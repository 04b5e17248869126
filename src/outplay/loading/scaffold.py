"""For rules with an interface that Outplay doesn't know: the likeliest class, and a wrapper."""

import inspect
import re
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from outplay.adapters.wrapping import defines
from outplay.errors import RulesError
from outplay.game import REQUIRED_METHODS, AnyGame, has_method, require_game
from outplay.introspect.objects import attributes
from outplay.support import signatures

_VERBS = r"(?:get|generate|gen|list|find|compute|calc|check)?(?:all)?"
_MOVES = r"(?:moves|actions|plays|positions|locations|columns|cols|squares|cells|spaces)"
_PATTERNS = {  # for names in lower case without underscores, the likeliest first
    "legal_moves": (
        rf"{_VERBS}(?:legal|valid){_MOVES}",
        rf"{_VERBS}(?:possible|available|allowed){_MOVES}",
        rf"{_VERBS}(?:moves|actions|availables?|legal|successors)",
        rf".*(?:legal|valid|possible|available|empty|free|open).*{_MOVES}.*",
    ),
    "play": (
        r"(?:play|make|do|apply|execute|take|perform|push)(?:move|action|turn)",
        r"play|move|step|push|result|nextstate|getnextstate|apply|makeplay",
        r"(?:play|make|do|apply|execute|place|drop|put|forecast).*(?:move|action|piece|stone|turn)(?:to|at)?",
        r"place|drop|put|update",
    ),
    "is_over": (
        r"(?:is|has|check)?(?:game)?(?:over|terminal|ended|finished|done|end)(?:test|state)?",
        r".*(?:gameover|gameend|terminal|finished).*",
        r"(?:has|have|check|get)?a?(?:winner|win|won)|is(?:win|draw)|checkmate|game(?:state|status)",
    ),
    "payoff": (
        r"(?:get)?(?:game)?(?:payoff|utility|reward|winner|outcome)s?",
        r".*(?:winner|winvalues|gameresult|getresult).*",
        r"(?:get|check|is|has)?(?:scores?|win|won|result|evaluate|value)",
    ),
    "player": (
        r"(?:get)?(?:current|active|next|cur|curr)(?:player|turn)(?:id|num|index)?",
        r"(?:get)?(?:player|turn|toplay|tomove|nexttomove|whoseturn|side|playerturn)",
        r".*(?:tomove|toplay|currentplayer|playerturn|turn)",
    ),
    "start": (r"(?:get)?(?:initial|init|start|starting|new|empty)(?:state|board|game|position)?",),
}
_WEIGHTS = {"legal_moves": 3, "play": 4, "is_over": 2, "payoff": 1, "player": 1, "start": 0}
_STATES = {"state", "board", "history", "position", "pos", "mat", "grid", "game", "gamestate"}
_PLAYERS = {"player", "color", "colour", "side", "turn", "agent", "playerid", "mark", "piece"}
_CONVERSIONS = {
    "player": "count from 0",
    "legal_moves": "a list of the moves, not a mask",
    "payoff": "that player's points; the highest wins",
}


class UnknownInterface(RulesError):
    def __init__(self, message: str, wrapper: str = "") -> None:
        super().__init__(message)
        self.add_note("`outplay check` prints a wrapper to fill in.")
        self.wrapper = wrapper
        """The source of a class that adapts the likeliest rules, to be filled in."""


class _Guess(NamedTuple):
    owner: Any
    """A class, or a module of functions."""
    names: dict[str, str]
    """Its likeliest member for each of Outplay's."""
    score: float


def require_known(given: Any, game: AnyGame) -> None:
    """`require_game` for `game`, which is `adapted(given)`, with a wrapper to start from."""
    try:
        require_game(game)
    except RulesError as error:
        if isinstance(given, type) or all(has_method(game, name) for name in REQUIRED_METHODS):
            raise
        owner = given if isinstance(given, ModuleType) else type(given)
        guess = _guess(owner, list(attributes(given)))
        if not _is_foreign(guess):
            raise
        raise UnknownInterface(str(error), _wrapper(guess)) from None


def no_game_in(module: ModuleType, path: str) -> RulesError:
    classes = list(dict.fromkeys(filter(inspect.isclass, vars(module).values())))
    own = [cls for cls in classes if cls.__module__ == module.__name__]
    # Of equals, the later one usually builds on the earlier.
    best = max((_guess(owner) for owner in reversed([module, *own])), key=lambda g: g.score)
    if best.score == 0:
        calls = ", ".join(f"{name}()" for name in REQUIRED_METHODS)
        return RulesError(f"{path} has no game: a class with {calls}")
    lacking = [name for name in REQUIRED_METHODS if not _is_written(best.owner, name)]
    if best.owner is module:
        message = f"{path} has no game: its functions follow no interface that Outplay knows"
    else:
        calls = ", ".join(f"{name}()" for name in lacking)
        message = f"{path} has no game: {best.owner.__name__} lacks {calls}"
    if not _is_foreign(best):
        return RulesError(message)
    if best.owner is not module:
        message += ", but is the likeliest class"
    return UnknownInterface(message, _wrapper(best))


def _is_written(owner: Any, name: str) -> bool:
    return has_method(owner, name) and name not in getattr(owner, "__abstractmethods__", ())


def _is_foreign(guess: _Guess) -> bool:
    """As against no game at all, or one for Outplay that lacks a single method."""
    own = sum(_is_written(guess.owner, name) for name in REQUIRED_METHODS)
    return guess.score > 0 and (own < len(REQUIRED_METHODS) - 1 or inspect.ismodule(guess.owner))


def _guess(owner: Any, more: list[str] | None = None) -> _Guess:
    data = {*(more or ()), *_attribute_names(owner)}
    offered = sorted(name for name in {*dir(owner), *data} if not name.startswith("__"))
    if inspect.ismodule(owner):
        offered = [n for n in offered if inspect.isfunction(getattr(owner, n, None))]
    names, score = dict[str, str](), 0.0
    for role, patterns in _PATTERNS.items():
        matches = [
            (rank, name.startswith("_"), not callable(getattr(owner, name, None)), name)
            for rank, pattern in enumerate(patterns)
            for name in offered
            if re.fullmatch(pattern, _plain(name)) and _could_be(role, owner, name, names)
        ]
        if matches:
            rank, *_, names[role] = min(matches)
            score += _WEIGHTS[role] / (1 + rank / 3)
    inherits_all = isinstance(owner, type) and not {*names.values()} & vars(owner).keys()
    return _Guess(owner, names, score * (0.9 if inherits_all else 1))


def _could_be(role: str, owner: Any, name: str, taken: dict[str, str]) -> bool:
    if role == "play":
        return name not in taken.values() and any(defines(owner, name, n) for n in range(1, 6))
    if name.isupper() or (role == "player" and len(_parameters(owner, name)) > 1):
        return False
    return name != taken.get("play")


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _attribute_names(owner: Any) -> list[str]:
    """Those that a class declares, or that its methods set."""
    if not isinstance(owner, type):
        return []
    names = [name for cls in owner.__mro__ for name in signatures.annotations_of(cls)]
    for cls in owner.__mro__[:-1]:
        names += re.findall(r"\bself\.(\w+)\s*(?::[^=\n]+)?=(?!=)", _source(cls))
    return names


def _source(thing: Any) -> str:
    try:
        return inspect.getsource(thing)
    except (OSError, TypeError):
        return ""


def _parameters(owner: Any, name: str = "") -> list[str]:
    """Those of a method, or else of the constructor, that need an argument."""
    try:
        signature = signatures.signature(getattr(owner, name) if name else owner)
    except (AttributeError, TypeError, ValueError):
        return []
    is_method = isinstance(owner, type) and inspect.isfunction(
        inspect.getattr_static(owner, name, None)
    )
    parameters = list(signature.parameters.values())[is_method:]
    return [p.name for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL]


def _wrapper(guess: _Guess) -> str:
    owner, names = guess.owner, guess.names
    is_module = inspect.ismodule(owner)
    file = Path(getattr(inspect.getmodule(owner), "__file__", None) or "rules.py")
    module = owner.__name__ if is_module else owner.__module__
    module = file.stem if module.startswith(("_outplay_", "__main__")) else module
    holder = module if is_module else "self.game"
    methods = [name for role, name in names.items() if role != "start" and has_method(owner, name)]
    firsts = [_plain(first) for name in methods for first in _parameters(owner, name)[:1]]
    has_state = is_module or sum(first in _STATES for first in firsts) > 1

    def use(role: str, given: str = "") -> str:
        if role not in names:
            return "..."
        if not has_method(owner, names[role]):
            return f"{holder}.{names[role]}"
        arguments = _arguments(_parameters(owner, names[role]), role, given, has_state)
        return f"{holder}.{names[role]}({', '.join(arguments)})"

    def note(role: str) -> str:
        advice = _CONVERSIONS.get(role) if role in names else "no member of that kind was found"
        return f"  # TODO: {advice}" if advice else ""

    options = [] if is_module else _parameters(owner)
    setting = [] if is_module else [f"self.game = {owner.__name__}({', '.join(options)})"]
    setting += [f"self.state = {use('start')}{note('start')}"] if has_state else []
    result = ""
    if "play" in names and (has_state or _returns_position(getattr(owner, names["play"]), owner)):
        result = "self.state = " if has_state else "self.game = "
    bodies = {
        f"__init__({', '.join(['self', *options])})": setting,
        "player(self)": [f"return {use('player')}{note('player')}"],
        "legal_moves(self)": [f"return {use('legal_moves')}{note('legal_moves')}"],
        "play(self, move)": [f"{result}{use('play', 'move')}{note('play')}"],
        "is_over(self)": [f"return {use('is_over')}{note('is_over')}"],
        "payoff(self, player)": [f"return {use('payoff', 'player')}{note('payoff')}"],
    }
    imported = f"import {module}" if is_module else f"from {module} import {owner.__name__}"
    lines = [imported, "", "", "class Wrapper:"]
    for head, body in bodies.items():
        lines += ["    @property"] if head.startswith("player") else []
        lines += [f"    def {head}:", *(f"        {line}" for line in body), ""]
    return "\n".join(lines)


def _arguments(parameters: list[str], role: str, given: str, has_state: bool) -> list[str]:
    known = {}
    for name in parameters:
        if has_state and _plain(name) in _STATES:
            known[name] = "self.state"
        elif _plain(name) in _PLAYERS and role != "player" and (role != "play" or parameters[1:]):
            known[name] = "player" if role == "payoff" else "self.player"
    rest = [name for name in parameters if name not in known]
    for index, name in enumerate(rest):
        is_unpacked = role == "play" and len(rest) > 1
        known[name] = (
            f"move[{index}]" if is_unpacked else given if len(rest) == 1 and given else "..."
        )
    return [known[name] for name in parameters]


def _returns_position(method: Callable[..., Any], cls: type) -> bool:
    builds = (
        rf"return\s+(?:{cls.__name__}\(|type\(self\)\(|self\.__class__\(|.*replace\(|new_?\w*$)"
    )
    is_declared = cls.__name__ in str(signatures.annotations_of(method).get("return"))
    return is_declared or bool(re.search(builds, _source(method), re.M))
