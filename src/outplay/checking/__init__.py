"""Testing a game's rules by random play in CPython."""

import random
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from outplay.blame import describe
from outplay.checking.hooks import HookAudit
from outplay.checking.placing import placed
from outplay.checking.playing import RandomGame
from outplay.errors import OptionError, RulesError, SlowRulesWarning
from outplay.game import AnyGame, require_game
from outplay.limits import MAX_PLIES
from outplay.rules.randomness import refuse_randomness

__all__ = ["Report", "check"]

_MOST_PROBLEMS = 10
_MOST_UNFINISHED = 3


@dataclass
class Report:
    problems: list[str] = field(default_factory=list)
    """What is wrong, where in the rules, and after which moves."""
    compiled: bool = False
    slow_reason: str | None = None
    """Why rules that may well be right don't compile, or why only `predicates()` doesn't."""
    games: int = 0
    positions: int = 0


def check(
    game: AnyGame,
    *,
    games: int = 30,
    seed: int = 0,
    progress: Callable[[Report], object] | None = None,
) -> Report:
    """Play random games from `game`, which is left unchanged, and report what is wrong."""
    if games < 1:
        raise OptionError(f"games must be 1 or more, not {games}")
    report = Report()
    seen: set[object] = set()

    @contextmanager
    def noting() -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if (kind := _kind_of(error)) not in seen:
                seen.add(kind)
                report.problems.append(describe(error))

    with noting():
        require_game(game)
        refuse_randomness(game)
    if report.problems:
        return report

    dice, audit, unfinished = random.Random(seed), HookAudit(game), 0
    while report.games < games and len(report.problems) < _MOST_PROBLEMS:
        playout = RandomGame(game, dice)
        with noting():
            playout.run()
            unfinished += not playout.finished
            audit.examine(playout.moves)
        report.games += 1
        report.positions += len(playout.moves) + 1
        if progress:
            progress(report)
        if unfinished == _MOST_UNFINISHED:
            break
    if unfinished == report.games:
        report.problems.append(
            f"no random game ended within {MAX_PLIES:,} moves. Endless play counts as a draw; "
            "check that play() changes self and that is_over() can become true"
        )

    with noting():
        report.compiled, report.slow_reason = _compile(game)
    return report


def _kind_of(error: Exception) -> object:
    """The same for one fault that turns up in many games, with other moves and values."""
    if isinstance(error, RulesError):
        place, _, complaint = str(error).partition(": ")
        return place, *complaint.split()[:2]
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return type(error), frame.filename, frame.lineno


def _compile(game: AnyGame) -> tuple[bool, str | None]:
    from outplay.compiler.compiled import CompiledRules  # slow to import
    from outplay.prepare import rules_for

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SlowRulesWarning)
        rules = rules_for(game)
    if isinstance(rules, CompiledRules) and (problem := rules.program.assumptions.hook_problem):
        return True, f"{problem}. Only predicates() is left out"
    return rules.compiled, rules.slow_reason and placed(rules.slow_reason, game)
