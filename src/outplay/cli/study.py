import dataclasses
from typing import Any

import click

from outplay.cli.common import json_option, seed_option, starting_from, takes_game
from outplay.cli.output import Output


@click.command()
@takes_game
@click.option("--games", default=400, show_default=True, help="Games between equal players.")
@click.option("--player", metavar="PLAYER", help="Who plays every seat.  [default: a quick mcts]")
@click.option(
    "--vary",
    metavar="OPTION=A,B,C",
    multiple=True,
    help="Compare an option's values. Repeat it for more.",
)
@click.option("--report", metavar="FILE", help="Write an HTML page with plots.")
@seed_option
@click.option("--jobs", type=int, help="Games to play at once.  [default: by the cores]")
@click.option("--opening-plies", default=0, show_default=True, help="Random moves to start with.")
@click.option("--max-plies", default=1000, show_default=True, help="A longer game is a draw.")
@click.option("--store", metavar="FILE", help="Keep the games in SQLite, to resume or extend.")
@click.option("--cluster", metavar="ADDRESS", help="Play the games on this Dask scheduler.")
@json_option
def study(
    out: Output,
    spec: str,
    position: str | None,
    moves: str | None,
    vary: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Find out if a game is fair, if skill matters, and if a rule change helps.

    Equal players play many games, and then meet weaker ones. With --vary, as in seeds=3,4,5, each
    variant is compared with the first, and the fairest is named.
    """
    import outplay

    with starting_from(position, moves):
        result = outplay.study(
            spec,
            position=position,
            moves=moves,
            vary=list(vary) or None,
            progress=True,
            **options,
        )
    if as_json:
        answers = result.answers
        for each in result.variants or [result]:
            words: dict[str, Any] = {"answers": answers | each.answers, "warnings": each.warnings}
            words |= {"fairest": result.fairest} if result.variants else {}
            out.json(dataclasses.asdict(each) | words)
        for warning in result.warnings:
            click.echo(f"Warning: {warning}", err=True)
    else:
        out.line(str(result))
    if options["report"] is not None:
        click.echo(f"Wrote {options['report']}", err=True)
