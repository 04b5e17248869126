"""The tables that go with the steps of a Monte Carlo search."""

import math
from collections.abc import Mapping, Sequence

from outplay.drawing.tables import Table
from outplay.explaining.monte_carlo.model import Arm, Candidate, Choice, Evidence, Lesson
from outplay.explaining.wording import short
from outplay.textbook.policies import Tally

_MOST_UNTRIED = 4  # listed one by one
_MOST_ROWS = 10
_MOST_MOVES, _MOST_PREDICATES = 4, 3


def record(wins: float, samples: float, places: int = 2) -> str:
    return f"{short(wins, places)}/{samples:,}"


def rated(wins: float, samples: float) -> str:
    return f"{record(wins, samples)} = {wins / samples:.2f}" if samples else "new = 1.00"


def ucb_text(number: float) -> str:
    return "∞" if math.isinf(number) else f"{number:.3f}"


def selection_table(title: str, arms: Sequence[Arm], chosen: int) -> Table:
    untried = [arm for arm in arms if not arm.visits and arm.node != chosen]
    listed = [arm for arm in arms if len(untried) <= _MOST_UNTRIED or arm not in untried]
    rows = [
        (
            arm.name,
            record(arm.total, arm.visits, 3) if arm.visits else "untried",
            "" if arm.mean is None else f"{arm.mean:.3f}",
            ucb_text(arm.bonus),
            ucb_text(arm.ucb),
        )
        for arm in listed
    ]
    if len(listed) < len(arms):
        rows.append((f"{len(untried):,} others", "untried", "", "∞", "∞"))
    marked = tuple(at for at, arm in enumerate(listed) if arm.node == chosen)
    return Table(title, ("Move", "w/n", "Mean", "Bonus", "UCB"), tuple(rows), marked)


def telling(candidate: Candidate, choice: Choice) -> list[Evidence]:
    """The largest terms first, less those that every move has, such as whose turn it is."""
    common = set.intersection(*({e.name for e in c.evidence} for c in choice.candidates))
    own = [each for each in candidate.evidence if each.name not in common]
    return sorted(own, key=lambda each: -abs(each.adds))


def choice_table(side: str, choice: Choice) -> Table:
    chosen = choice.candidates[choice.chosen]
    ranked = sorted(choice.candidates, key=lambda candidate: -candidate.value)
    if choice.mean is None:
        skipped = all(candidate.name == candidate.evidence[0].name for candidate in ranked)
        rows = [(c.name, *_mast_cells(c), f"{c.odds:.1%}")[skipped:] for c in ranked]
        columns = ("Child", "Move", "Mean reward", "Drawn")[skipped:]
        marked, words = (ranked.index(chosen),), len(columns) - 2
        table = Table(f"MAST's values for {side}", columns, tuple(rows), marked, words)
        return table.shortened(_MOST_ROWS)
    return _gains_table(f"PAST's gains for {side}, whose mean is {choice.mean:.2f}", choice, ranked)


def _mast_cells(candidate: Candidate) -> tuple[str, str]:
    (own,) = candidate.evidence
    return own.name, rated(own.wins, own.samples)


def _gains_table(title: str, choice: Choice, ranked: list[Candidate]) -> Table:
    chosen = choice.candidates[choice.chosen]
    wanted = [ranked[0], ranked[-1], chosen, *ranked]
    shown = list(dict.fromkeys(wanted))[:_MOST_MOVES]
    rows: list[tuple[str, ...]] = []
    marked = []
    for candidate in (each for each in ranked if each in shown):
        terms = telling(candidate, choice)[:_MOST_PREDICATES]
        lines = [
            (e.name, "true" if e.becomes else "false", rated(e.wins, e.samples), f"{e.adds:+z.2f}")
            for e in terms
        ]
        if others := len(candidate.evidence) - len(terms):
            rest = candidate.value - sum(each.adds for each in terms)
            lines.append((f"{others:,} more", "", "", f"{rest:+z.2f}"))
        first, *later = lines or [("none", "", "", "")]
        marked += [len(rows)] if candidate is chosen else []
        rows.append((candidate.name, *first, f"{candidate.value:+z.2f}", f"{candidate.odds:.0%}"))
        rows += [("", *line, "", "") for line in later]
    if len(ranked) > len(shown):
        odds = sum(each.odds for each in ranked if each not in shown)
        rows.append((f"{len(ranked) - len(shown):,} more", "", "", "", "", "", f"{odds:.0%}"))
    columns = ("Move", "Predicate", "Turns", "Wins/transits", "Adds", "Gain", "Drawn")
    return Table(title, columns, tuple(rows), tuple(marked), words=3)


def change_table(
    policy: str,
    sides: Sequence[str],
    lessons: Sequence[Lesson],
    before: Mapping[tuple[int, str], Tally],
) -> Table:
    """The rows that a round changed; if there are many, those with the most samples."""
    listed = sorted(lessons, key=lambda lesson: (-lesson.samples, lesson.name, lesson.player))
    rows = []
    for lesson in listed:
        old = before[lesson.player, lesson.name]
        was = rated(*old) if old.samples else "new"
        rows.append((lesson.name, sides[lesson.player], was, rated(lesson.wins, lesson.samples)))
    what, unit = _HEADINGS[policy]
    title = f"{policy.upper()}'s table: {unit.lower()}"
    table = Table(title, (what, "For", "Before", "After"), tuple(rows), words=2)
    return table.shortened(_MOST_ROWS)


def lessons_table(policy: str, sides: Sequence[str], lessons: Sequence[Lesson]) -> Table:
    """Each player's best, among the better known if there are many."""
    room, rows = max(2, _MOST_ROWS // len(sides)), []
    for player, side in enumerate(sides):
        own = [lesson for lesson in lessons if lesson.player == player]
        own = sorted(own, key=lambda lesson: -lesson.samples)[: max(room, len(own) // 2)]
        own = sorted(own, key=lambda lesson: -lesson.wins / lesson.samples)[:room]
        rows += [(lesson.name, side, rated(lesson.wins, lesson.samples)) for lesson in own]
    what, unit = _HEADINGS[policy]
    return Table(f"{policy.upper()}'s table, best first", (what, "For", unit), tuple(rows), words=2)


_HEADINGS = {"mast": ("Move", "Rewards/plays"), "past": ("Predicate", "Wins/transits")}
