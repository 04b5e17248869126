"""Printing what a Monte Carlo search has learnt."""

from typing import TYPE_CHECKING, Any

from outplay.cli.output import Output

if TYPE_CHECKING:
    from outplay.engine.mcts.learnt import Learnt

_MOST_ROOT_MOVES = 12


def as_json(learnt: "Learnt | None") -> dict[str, Any]:
    if learnt is None:
        return {}
    odds = ["odds"] if _is_mixed(learnt) else []
    return {
        "root_moves": _records(learnt.root_moves, "name", "visits", "reward", "proven", *odds),
        "best_moves": _records(learnt.best_moves, "player", "name", "reward", "samples"),
        "best_predicates": _records(learnt.best_predicates, "player", "name", "wins", "transits"),
        "worst_predicates": _records(learnt.worst_predicates, "player", "name", "wins", "transits"),
    }


def show(out: Output, learnt: "Learnt | None") -> None:
    if learnt is None:
        return
    moves = learnt.root_moves
    rows = [
        [m.name, f"{m.visits:,}", _percent(m.reward), "proven" if m.proven else _percent(m.odds)]
        for m in moves[:_MOST_ROOT_MOVES]
    ]
    _section(out, ["Root move", "Visits", "Win rate", "Played" * _is_mixed(learnt)], rows)
    if len(moves) > len(rows):
        out.line(f"and {len(moves) - len(rows):,} more, which --json lists")
    rows = [
        [m.name, str(m.player), _percent(m.reward), f"{m.samples:,.0f}"] for m in learnt.best_moves
    ]
    _section(out, ["MAST's best moves", "Player", "Win rate", "Samples"], rows)
    for label, lessons in ("best", learnt.best_predicates), ("worst", learnt.worst_predicates):
        rows = [
            [p.name, str(p.player), _percent(p.rate), f"{p.wins:,.0f} / {p.transits:,.0f}"]
            for p in lessons
        ]
        _section(out, [f"PAST's {label} predicates", "Player", "Win rate", "Wins / transits"], rows)


def _is_mixed(learnt: "Learnt") -> bool:
    return learnt.root_moves[0].odds is not None


def mixed_strategy(learnt: "Learnt | None") -> str | None:
    if learnt is None or not _is_mixed(learnt):
        return None
    played = sorted(((m.odds, m.name) for m in learnt.root_moves if m.odds), reverse=True)
    return ", ".join(f"{name} {odds:.0%}" for odds, name in played)


def _records(items: list[Any], *keys: str) -> list[dict[str, Any]]:
    return [{key: getattr(item, key) for key in keys} for item in items]


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"


def _section(out: Output, heading: list[str], rows: list[list[str]]) -> None:
    if not rows:
        return
    widths = [max(map(len, column)) for column in zip(heading, *rows, strict=True)]
    out.line("")
    for name, *numbers in (heading, *rows):
        cells = [name.ljust(widths[0]), *map(str.rjust, numbers, widths[1:])]
        out.line("  ".join(cells).rstrip())
