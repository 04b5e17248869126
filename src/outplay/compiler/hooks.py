"""What becomes of an optional member of the game that doesn't compile.

One that only speeds a search up is left out. One that changes what a search finds runs in CPython,
on a game that is rebuilt from the state's bytes.
"""

from collections.abc import Collection, Iterator, Mapping

from outplay.game import AnyGame, Estimate, has_method
from outplay.rules.table import Feature, features_of

RUN_IN_CPYTHON = ("estimate", "tactical_moves", "observation")

# The key may leave out what is banked, so neither is right without the other.
_PARTNERS = ("position_key", "banked_margin")
_FEATURES = {
    Feature.PRIORITY: ("move_priority",),
    Feature.BANKED: ("banked_margin",),
    Feature.BOUNDS: ("margin_bounds", "soonest_result"),
}


def with_partner(hook: str) -> tuple[str, ...]:
    return _PARTNERS if hook in _PARTNERS else (hook,)


def features(game: AnyGame, estimate: Estimate | None, uncompiled: Collection[str]) -> Feature:
    found = features_of(game, estimate is not None)
    for feature, hooks in _FEATURES.items():
        if not any(has_method(game, hook) and hook not in uncompiled for hook in hooks):
            found &= ~feature
    return found


def complaints(game: AnyGame, problems: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each hook that isn't compiled, with a sentence on why, and on what that costs."""
    for hook, problem in problems.items():
        if hook == "estimate" or has_method(game, hook):
            fate = "runs in CPython" if hook in RUN_IN_CPYTHON else "is left out"
            yield hook, f"{problem}. Only {hook}() {fate}"
