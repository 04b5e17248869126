from functools import partial
from typing import TYPE_CHECKING, Any

import click

from outplay.cli import common
from outplay.cli.output import Output

if TYPE_CHECKING:
    from outplay.analyses.solving import Progress, Solution


@click.command()
@common.takes_game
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
@common.seed_option
@common.compile_option
@common.json_option
def solve(
    out: Output,
    spec: str,
    position: str | None,
    moves: str | None,
    batch: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Prove who wins, by how much and how soon; with dice, the expected margin."""
    import outplay

    items = common.positions(spec, position, moves, batch)
    solver = outplay.Solver(**options)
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
            note = {"note": solution.note} if solution.note else {}
            out.json(common.origin(item) | proven | {"best": best, "pv": pv} | cost | note)
        elif item.line:
            advice = f"; best {best}" if pv else ""
            out.line(f"{item.line}: {item.position}: {_verdict(solution)}{advice}")
        else:
            out.table(
                {
                    "Result": _verdict(solution),
                    "Best move": best,
                    "Best line": common.listed(pv) or None,
                    "Searched": common.effort(solution.nodes, solution.seconds, solution.compiled),
                }
            )


def _show_progress(out: Output, prefix: str, so_far: "Progress") -> None:
    out.progress(f"{prefix}{so_far.description}; {so_far.nodes:,} nodes in {so_far.seconds:.0f} s")


def _verdict(solution: "Solution") -> str:
    if solution.outcome == "unknown":
        return f"unknown: {solution.note or 'not proven'}"
    if solution.outcome == "draw":
        return "draw"
    text = f"{solution.outcome} for player {solution.player}"
    if solution.margin is not None:
        text += f", margin {solution.margin:.10g}"
    if solution.plies is not None:
        text += f", in {common.plies(solution.plies)}"
    return f"{text} ({solution.note})" if solution.note else text
