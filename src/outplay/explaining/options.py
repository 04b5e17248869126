"""The algorithms that can be explained, and which options each one takes."""

import re
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias, TypedDict, get_args

from outplay.errors import OptionError, suggestion
from outplay.explaining.trees import Branching
from outplay.game import REQUIRED_METHODS, Estimate
from outplay.limits import MAX_PLAYERS
from outplay.support.options import whole_number

Algorithm: TypeAlias = Literal["minimax", "alphabeta", "scout", "maxn", "mcts"]


class Options(TypedDict, total=False):
    strict: bool
    fail_hard: bool
    right_to_left: bool
    root: str | None
    branching: Branching
    depth: int | None
    estimate: Estimate | None
    table: bool
    deepening: bool
    players: int | None
    rounds: int | None
    policy: str | None
    exploration: float | None
    temperature: float | None
    epsilon: float | None
    prior: str | Mapping[str, tuple[float, float]] | None
    seed: int | None


_OTHER_NAMES = {"pvs": "scout", "negascout": "scout", "uct": "mcts"}
_OTHER_NAMES |= dict.fromkeys(("expectimax", "expectiminimax"), "minimax")
_TWO_SIDED = ("minimax", "alphabeta", "scout")
_TAKEN_BY = {
    **dict.fromkeys(("strict", "fail_hard", "table", "deepening"), _TWO_SIDED),
    **dict.fromkeys(("depth", "estimate"), (*_TWO_SIDED, "maxn")),
    **dict.fromkeys(("rounds", "policy", "exploration", "temperature", "epsilon"), ("mcts",)),
    **dict.fromkeys(("prior", "seed"), ("mcts",)),
    "players": ("maxn", "mcts"),
    "root": (*_TWO_SIDED, "mcts"),
}


def algorithm_named(typed: str) -> Algorithm:
    word = re.sub(r"[-_^\s]", "", str(typed).lower())
    word, known = _OTHER_NAMES.get(word, word), get_args(Algorithm)
    if word not in known:
        hint = suggestion(word, known)
        raise OptionError(f"there is no algorithm {typed!r}{hint} Choose {', '.join(known)}")
    algorithm: Algorithm = known[known.index(word)]
    return algorithm


def implied_algorithm(options: Mapping[str, Any]) -> Algorithm:
    """The one that these options are for, if none was named."""
    given = [name for name, value in options.items() if value is not None and name != "seed"]
    if any(_TAKEN_BY.get(name) == ("mcts",) for name in given):
        return "mcts"
    return "maxn" if "players" in given else "alphabeta"


def is_game(subject: Any) -> bool:
    return any(hasattr(subject, method) for method in REQUIRED_METHODS)


def checked_options(options: Options, algorithm: Algorithm, of_game: bool) -> Options:
    known = Options.__annotations__
    for name in options:
        if name not in known:
            raise OptionError(f"explain has no option {name!r}{suggestion(name, known)}")
    given = [name for name, value in options.items() if value is not None and value is not False]
    for name in given:
        if algorithm not in (takers := _TAKEN_BY.get(name, (algorithm,))):
            raise OptionError(f"{name} is for {' or '.join(takers)} (--algorithm), not {algorithm}")
        if not of_game and name in ("depth", "estimate", "table", "deepening"):
            raise OptionError(f"{name} is for games; a typed tree is searched as it stands")
    root = options.get("root")
    if root is not None and (root := str(root).strip().lower()) not in ("max", "min"):
        raise OptionError(f"root must be max or min, not {options['root']!r}")
    if of_game and (root == "min" or "branching" in given):
        raise OptionError("root and branching are for typed trees; in a game the mover is MAX")
    if "players" in given:
        whole_number("players", options["players"], 1 if of_game else 2, MAX_PLAYERS)
        if root:
            raise OptionError("root is for MAX and MIN; name the first player, as in P2(...)")
    return options | Options(root=root)
