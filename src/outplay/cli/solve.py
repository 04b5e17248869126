from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from outplay.cli import common
from outplay.cli.output import Output

if TYPE_CHECKING:
    from outplay.analyses.solving import Progress, Solution

_MOST_SETS_SHOWN = 40


@click.command()
@common.takes_game
@common.deal_option
@common.batch_option
@click.option(
    "--prove",
    type=click.Choice(["outcome", "margin", "plies"]),
    default="plies",
    show_default=True,
    help="How much to prove; each level includes those before it.",
)
@click.option(
    "--time",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help="Give up on a position after this long.",
)
@click.option(
    "--threads", type=click.IntRange(min=1), default=1, metavar="N", help="Threads to search with."
)
@click.option("--memory", metavar="SIZE", help="For the table: megabytes, or as in 2GB.")
@click.option(
    "--exploitability",
    type=click.FloatRange(min=0, min_open=True),
    metavar="X",
    help="With secrets or joint steps, stop below this.",
)
@common.seed_option
@common.compile_option
@common.json_option
def solve(
    out: Output,
    spec: str,
    position: str | None,
    moves: str | None,
    deal: int | None,
    batch: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Prove who wins, by how much and how soon; with dice, the expected margin.

    A game with secrets, or in which players choose at once, gets an equilibrium.
    """
    import outplay

    items = common.positions(spec, position, moves, batch, deal)
    solver = outplay.Solver(**options)
    common.warn_of_missing_hooks(items[0].game)
    for index, item in enumerate(items):
        prefix = common.counter(index, items)
        if index:
            out.progress(f"{prefix}solving")
        with common.starting_from(position, moves, item.line):
            solution = solver.solve(item.game, progress=partial(_show_progress, out, prefix))
        pv = outplay.line_names(item.game, solution.pv or ())
        best = pv[0] if pv else None
        if as_json:
            proven = {
                key: getattr(solution, key) for key in ("player", "outcome", "margin", "plies")
            }
            cost = {key: getattr(solution, key) for key in ("nodes", "seconds", "compiled")}
            note: dict[str, Any] = {"note": solution.note} if solution.note else {}
            if solution.line_payoff is not None:
                note["line_payoff"] = solution.line_payoff
            if solution.strategy is not None:
                cost |= {key: getattr(solution, key) for key in ("exploitability", "payoffs")}
                cost["strategy"] = dict(solution.strategy)
            out.json(common.origin(item) | proven | {"best": best, "pv": pv} | cost | note)
        elif item.line:
            advice = f"; best {best}" if pv else ""
            out.line(f"{item.line}: {item.position}: {_verdict(solution)}{advice}")
        else:
            out.table(
                {
                    "Result": _verdict(solution),
                    **_rows(solution, pv),
                    "Searched": common.effort(solution.nodes, solution.seconds, solution.compiled),
                }
            )
            _show_strategy(out, solution.strategy or {})


def _rows(solution: "Solution", pv: list[str]) -> dict[str, str | None]:
    if solution.payoffs is None:
        return {"Best move": pv[0] if pv else None, "Best line": common.listed(pv) or None}
    return {
        "Payoffs": ", ".join(f"{payoff:.4g}" for payoff in solution.payoffs),
        "Exploitability": f"{solution.exploitability:.2g}",
    }


def _show_strategy(out: Output, strategy: Mapping[str, dict[str, float]]) -> None:
    if len(strategy) > _MOST_SETS_SHOWN:
        out.line(f"\nThe strategy has {len(strategy):,} information sets, which --json lists.")
        return
    for number, (known, odds) in enumerate(strategy.items()):
        played = ", ".join(f"{name} {share:.1%}" for name, share in odds.items() if share >= 0.0005)
        out.line(f"{'' if number else chr(10)}{known}\n    {played}")


def _show_progress(out: Output, prefix: str, so_far: "Progress") -> None:
    out.progress(f"{prefix}{so_far.description}; {so_far.nodes:,} nodes in {so_far.seconds:.0f} s")


def _verdict(solution: "Solution") -> str:
    if solution.outcome == "unknown":
        return f"unknown: {solution.note or 'not proven'}"
    if solution.outcome == "draw":
        return "draw"
    text = f"{solution.outcome} for player {solution.player}"
    if solution.margin is not None:
        text += f", margin {solution.margin:.{10 if solution.strategy is None else 4}g}"
    if solution.plies is not None:
        text += f", in {common.plies(solution.plies)}"
    return f"{text} ({solution.note})" if solution.note else text
