import dataclasses
import sys

import click

from outplay.cli.common import json_option, seed_option, takes_game
from outplay.cli.output import MISTAKE, Output
from outplay.errors import IllegalMoveError, OptionError


@click.command()
@takes_game
@click.option(
    "--games",
    type=click.IntRange(min=1),
    default=30,
    metavar="N",
    help="Random games to play.  [default: 30]",
)
@seed_option
@json_option
def check(
    out: Output,
    spec: str,
    position: str | None,
    moves: str | None,
    games: int,
    seed: int,
    as_json: bool,
) -> None:
    """Test the rules by random play, and see whether they compile.

    Exits with status 2 if something is wrong. Rules that only fail to compile are not wrong.
    """
    from outplay.analyses import checking
    from outplay.loading.games import load
    from outplay.support import tracebacks

    try:
        game = load(spec, position=position, moves=moves)
    except Exception as error:
        if isinstance(error, OptionError | IllegalMoveError) or not tracebacks.is_users_mistake(
            error
        ):
            raise
        (report := checking.Report())._add(error)
    else:
        report = checking.check(
            game,
            games=games,
            seed=seed,
            progress=lambda so_far: out.progress(f"Played {so_far.games} of {games} games"),
        )

    if as_json:
        out.json(dataclasses.asdict(report))
    else:
        for problem in report.problems:
            out.line("Problem: ", end="", fg="red", bold=True)
            out.line(f"{problem}\n")
        if report.wrapper:
            out.line("Save this where that import works, fill it in, and check it:\n")
            out.line(report.wrapper)
        for warning in report.warnings:
            out.line("Warning: ", end="", fg="yellow", bold=True)
            out.line(f"{warning}\n")
        if not report.problems:
            out.line(
                f"No problems in {report.games} random games ({report.positions:,} positions)."
            )
        if report.compiled:
            out.line("The rules compile to native code.")
            if report.slow_reason:
                out.line(report.slow_reason)
        elif report.slow_reason:
            out.line(f"The rules don't compile, so they run slowly: {report.slow_reason}")
    if report.problems:
        sys.exit(MISTAKE)
