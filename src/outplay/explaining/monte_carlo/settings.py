"""The options of an explained Monte Carlo search. The defaults are those of the `mcts` player."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from outplay.errors import OptionError
from outplay.explaining.limits import MAX_ROUNDS
from outplay.explaining.options import Options
from outplay.support import options as checks
from outplay.textbook.policies import Mast, Past, Policy, Tally

_ROUNDS, _EXPLORATION, _TEMPERATURE, _EPSILON = 10, 0.6, 0.1, 0.4
_PRIOR = re.compile(r"\s*@?(.+?)\s*[=:]\s*(\d+(?:\.\d+)?)\s*/\s*(\d+)\s*(?:[,;]|\s|$)")


@dataclass(frozen=True)
class Settings:
    rounds: int
    exploration: float
    seed: int
    policy_name: str
    policy: Policy

    @classmethod
    def of(cls, options: Options, mover: int, players: int) -> "Settings":
        given = {name: value for name, value in options.items() if value is not None}
        name = checks.one_of("policy", given.get("policy", "random"), ("random", "mast", "past"))
        policy, prior = _policy(name, given), _prior(options.get("prior"))
        if prior:
            if not isinstance(policy, Past):
                raise OptionError("prior gives predicates a record, so it needs policy past")
            _preload(policy, prior, mover, players)
        return cls(
            checks.whole_number("rounds", given.get("rounds", _ROUNDS), 1, MAX_ROUNDS),
            checks.number_between("exploration", given.get("exploration", _EXPLORATION), 0, 1000),
            checks.seed(given.get("seed")) or 0,
            name,
            policy,
        )


def _policy(name: str, given: Mapping[str, object]) -> Policy:
    tuning = [option for option in ("temperature", "epsilon") if option in given]
    if name == "random":
        if tuning:
            raise OptionError(f"{tuning[0]} is for the policies mast and past")
        return Policy()
    if len(tuning) > 1:
        raise OptionError("give either temperature or epsilon, not both")
    make = Mast if name == "mast" else Past
    if tuning == ["temperature"] or (name == "mast" and not tuning):
        return make(checks.positive_number("temperature", given.get("temperature", _TEMPERATURE)))
    return make(epsilon=checks.number_between("epsilon", given.get("epsilon", _EPSILON), 0, 1))


def _prior(given: str | Mapping[str, tuple[float, float]] | None) -> dict[str, Tally]:
    form = "prior gives wins over transits for each predicate, as in P=20/31, Q=25/52"
    try:
        if isinstance(given, str):
            if len(given) > 10_000 or _PRIOR.sub("", given).strip():
                raise ValueError
            given = {name: (float(wins), int(all_)) for name, wins, all_ in _PRIOR.findall(given)}
        prior = {str(name): Tally(*record) for name, record in (given or {}).items()}
        if not all(0 <= wins <= transits < 1e15 and transits for wins, transits in prior.values()):
            raise ValueError
    except (AttributeError, TypeError, ValueError):
        raise OptionError(f"{form}; not {str(given)[:60]!r}") from None
    return prior


def _preload(policy: Past, prior: Mapping[str, Tally], mover: int, players: int) -> None:
    """The wins are those of the first mover. The others share the rest."""
    for player in range(players):
        own = {
            name: Tally(wins if player == mover else (transits - wins) / (players - 1), transits)
            for name, (wins, transits) in prior.items()
        }
        policy.tallies |= {(player, name): tally for name, tally in own.items()}
        policy.overall[player] = Tally(*map(sum, zip(*own.values(), strict=True)))
