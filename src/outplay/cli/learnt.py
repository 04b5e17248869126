"""Printing what a Monte Carlo search has learnt."""

from typing import TYPE_CHECKING, Any

from outplay.cli.output import Output

if TYPE_CHECKING:
    from outplay.engine.mcts.learnt import Learnt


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
    if learnt is not None:
        out.line(f"\n{learnt}")


def _is_mixed(learnt: "Learnt") -> bool:
    return learnt.root_moves[0].odds is not None


def mixed_strategy(learnt: "Learnt | None") -> str | None:
    if learnt is None or not _is_mixed(learnt):
        return None
    played = sorted(((m.odds, m.name) for m in learnt.root_moves if m.odds), reverse=True)
    return ", ".join(f"{name} {odds:.0%}" for odds, name in played)


def _records(items: list[Any], *keys: str) -> list[dict[str, Any]]:
    return [{key: getattr(item, key) for key in keys} for item in items]
