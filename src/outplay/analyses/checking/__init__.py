"""Testing a game's rules by random play in CPython."""

import random
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from outplay.analyses.checking.endings import find_ending
from outplay.analyses.checking.hooks import HookAudit
from outplay.analyses.checking.locations import in_users_terms, placed
from outplay.analyses.checking.random_games import RandomGame
from outplay.chance.deals import other_deals
from outplay.errors import OptionError, RulesError, SlowRulesWarning
from outplay.game import AnyGame, HoldsLuck, layer, player_count, with_luck
from outplay.introspect.copying import copy_game
from outplay.kinds import adapted, between_teams
from outplay.limits import MAX_PLIES
from outplay.loading.scaffold import UnknownInterface, require_known
from outplay.rules.cautions import cautions, near_misses
from outplay.rules.vetting import vetted_sample
from outplay.support.tracebacks import describe

__all__ = ["Report", "check"]

_MOST_PROBLEMS = 10
_MOST_UNFINISHED = 3
_NO_RANDOM_ENDING = f"no random game ended within {MAX_PLIES:,} moves"
_ADVICE = (
    "Endless play counts as a draw; check that play() changes self or returns a new game, and "
    "that is_over() can become true"
)


@dataclass
class Report:
    problems: list[str] = field(default_factory=list)
    """What is wrong, where in the rules, and after which moves."""
    compiled: bool = False
    slow_reason: str | None = None
    """Why rules that may well be right don't compile, or why only `predicates()` doesn't."""
    games: int = 0
    positions: int = 0
    warnings: list[str] = field(default_factory=list)
    """What is unusual or went untested, but need not be wrong."""
    wrapper: str | None = None
    """For rules with an interface that Outplay doesn't know: a class to fill in, as source."""

    def _add(self, error: Exception, game: AnyGame = None) -> None:
        if isinstance(error, UnknownInterface):
            self.problems.append(str(error))
            self.wrapper = error.wrapper
        else:
            self.problems.append(in_users_terms(describe(error), game))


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
                report._add(error, game)

    with noting():
        given, game = game, adapted(game)
        require_known(given, game)
        vetted_sample(game)
    if report.problems:
        return report

    dice, audit, unfinished = random.Random(seed), HookAudit(between_teams(game)), 0
    deals = [game, *others] if (others := other_deals(game)) else []

    def play(opening: Sequence[Any] = ()) -> None:
        nonlocal unfinished
        start = game
        if deals and not opening:
            start = deals[report.games % len(deals)]
        if layer(start, HoldsLuck) and not opening:
            start = with_luck(copy_game(start), dice.getrandbits(62))
        playout = RandomGame(start, dice, opening)
        with noting():
            playout.run()
            unfinished += not playout.finished
            if start is game and not layer(game, HoldsLuck):
                audit.examine(playout.moves)
        for warning in playout.warnings:
            if (text := in_users_terms(warning, game)) not in report.warnings:
                report.warnings.append(text)
        report.positions += len(playout.moves) + 1

    while report.games < games and len(report.problems) < _MOST_PROBLEMS:
        play()
        report.games += 1
        if progress:
            progress(report)
        if unfinished == _MOST_UNFINISHED:
            break
    if unfinished == report.games:
        with noting():
            search = find_ending(game)
            if search.line is not None:
                play(search.line)
            elif search.exhausted:
                report.problems.append(f"{_NO_RANDOM_ENDING}, and no moves can end it. {_ADVICE}")
            elif player_count(game) > 1:
                report.problems.append(f"{_no_ending_in(search.positions)}. {_ADVICE}")
            else:
                report.warnings.append(
                    f"{_no_ending_in(search.positions)}, so payoff() is untested. That is normal "
                    "for a hard puzzle: check a position near its end too. Otherwise check that "
                    "is_over() can become true"
                )

    if report.problems:  # a change that was harmless in one game may not be in another
        report.warnings.clear()
    report.warnings += [*near_misses(game), *(text.rstrip(".") for text in cautions(game))]

    with noting():
        report.compiled, report.slow_reason = _compile(between_teams(game))
    return report


def _no_ending_in(positions: int) -> str:
    return f"{_NO_RANDOM_ENDING}, nor did a search of {positions:,} positions find an ending"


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
    if isinstance(rules, CompiledRules):
        complaints = list(rules.hook_complaints().values())
        if caveat := rules.program.caveat:
            complaints.append(f"{caveat}. Few games get there, but a search that does runs slowly")
        return True, ". ".join(complaints) or None
    return rules.compiled, rules.slow_reason and placed(rules.slow_reason, game)
