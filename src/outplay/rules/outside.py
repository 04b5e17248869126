"""Data outside the game object that play changes. No search can copy it, so it leaks between lines.

A count that nothing reads, and a function's own cache, are harmless. Anything else is refused.
"""

import ast
import functools
import types
from collections.abc import Collection, Iterable
from typing import Any

from outplay.errors import RulesError
from outplay.game import EXPERT_HOOKS, REQUIRED_METHODS, AnyGame
from outplay.introspect.parts import Seal, mutable_parts
from outplay.introspect.survey import Survey
from outplay.introspect.syntax import find_syntax
from outplay.introspect.uses import Use, is_mentioned, only_called_from, updates_entries, uses_of
from outplay.introspect.watching import Watch
from outplay.rules.sampling import table_digest

_ADVISORY = {"estimate", "move_priority", "predicates", "tactical_moves", "move_name"}
_ADVISORY |= {"__str__", "__repr__"}
_EXACT = {*REQUIRED_METHODS, *EXPERT_HOOKS, "player", "chance_weight"} - _ADVISORY
_MOST_CHECKED_EACH_MOVE = 2_000


def leak_error(game_name: str, names: Iterable[str]) -> RulesError:
    return RulesError(
        f"{game_name} keeps part of the position outside the game object, in "
        f"{', '.join(sorted(names))}, where a search can't copy it. Set it in __init__ "
        "as an attribute of self"
    )


class OutsideData:
    """The data of a survey, as it is now."""

    def __init__(self, survey: Survey, game: AnyGame, estimate: Any = None) -> None:
        self._survey, self._cls, self._estimate = survey, type(game), estimate
        self._digests = {name: _digests(values) for name, values in survey.data.items()}

    def changed_in(self, later: Survey) -> set[str]:
        now = ((name, later.data.get(name, ())) for name in self._digests)
        return {name for name, values in now if _digests(values) != self._digests[name]}

    @functools.cached_property
    def _in_play(self) -> list[types.FunctionType]:
        """The functions that may run during a search."""
        functions = self._survey.functions()
        constructors = [vars(base).get("__init__") for base in self._cls.__mro__]
        setting_up = only_called_from([f for f in functions if f in constructors], functions)
        return [function for function in functions if function not in setting_up]

    @functools.cached_property
    def _in_rules(self) -> list[types.FunctionType]:
        """Those of them on which a proof may rest."""
        functions = self._in_play
        methods = [member for base in self._cls.__mro__ for member in vars(base).values()]
        aside = [
            function
            for function in functions
            if function is self._estimate
            or (any(function is method for method in methods) and self._is_aside(function))
        ]
        advisers = only_called_from(aside, functions)
        return [function for function in functions if function not in advisers]

    def _is_aside(self, method: types.FunctionType) -> bool:
        """Whether only people and guesses have a use for one of the game's methods."""
        name, others = method.__name__, [f for f in self._in_play if f is not method]
        if name in _EXACT or is_mentioned(name, others):
            return False
        is_found_by_name = name.startswith("__") or is_mentioned("getattr", others)
        return name in _ADVISORY or not is_found_by_name

    def _uses(self, name: str, functions: Iterable[types.FunctionType]) -> dict[Any, set[Use]]:
        word, values = name.rpartition(".")[2], self._survey.data[name]
        found = {f: {use for v in values for use in uses_of(word, v, f)} for f in functions}
        return {function: uses for function, uses in found.items() if uses}

    def is_only_read(self, attribute: str, value: Any) -> bool:
        """For an attribute of the game."""
        return all(uses_of(attribute, value, function) <= {Use.READ} for function in self._in_play)

    def may_be_changed_by_play(self, name: str) -> bool:
        uses = self._uses(name, self._in_play).values()
        return " " in name or any(use - {Use.READ} for use in uses)

    def is_read_by_rules(self, name: str) -> bool:
        is_nameless = " " in name  # such as the list behind `push = stack.append`
        return is_nameless or any(
            uses - {Use.WRITE} for uses in self._uses(name, self._in_rules).values()
        )

    def leaks(self, name: str) -> bool:
        """Whether a change that a search made to it may have changed what the rules say."""
        users = self._uses(name, self._in_rules)
        if not self.is_read_by_rules(name):
            return False
        may_be_cache = all(v is None or isinstance(v, dict) for v in self._survey.data[name])
        is_private = len(users) == 1 and _is_helper_with_result(*users)
        return self.is_tally(name) or not (may_be_cache and is_private)

    def is_tally(self, name: str) -> bool:
        """Whether it is a dict whose entries the rules both update and read."""
        word, users = name.rpartition(".")[2], self._uses(name, self._in_rules)
        return (
            any(isinstance(value, dict) for value in self._survey.data[name])
            and any(updates_entries(word, function) for function in users)
            and self.is_read_by_rules(name)
        )

    @functools.cached_property
    def _suspects(self) -> list[str]:
        """What to check at every move, as a change that is undone later would leave no trace."""
        suspects, room = [], _MOST_CHECKED_EACH_MOVE
        for name, values in self._survey.data.items():
            uses = set[Use]().union(*self._uses(name, self._in_rules).values())
            if Use.WRITE in uses:
                suspects += [name] if self.leaks(name) else []
            elif Use.ESCAPE in uses and (cost := len(Seal(mutable_parts(*values)))) <= room:
                suspects, room = [*suspects, name], room - cost
        return suspects

    def tripwire(self, now: Survey) -> Watch | None:
        """`now` is a survey with the same fingerprint, whose objects may be newer."""
        return Watch(now, self._suspects) if self._suspects else None

    def drop_tripwire(self) -> None:
        """After a false alarm, such as a value that was replaced by an equal one."""
        self._suspects.clear()


def _digests(values: Collection[Any]) -> list[bytes | None]:
    return list(map(table_digest, values))


def _is_helper_with_result(function: types.FunctionType) -> bool:
    syntax = find_syntax(function.__code__)
    returns = (node for node in ast.walk(syntax) if isinstance(node, ast.Return)) if syntax else ()
    return function.__name__ != "play" and any(node.value for node in returns)
