import dataclasses
import shlex
from typing import Any

import click

from outplay.cli.common import (
    compile_option,
    json_option,
    seed_option,
    starting_from,
    takes_game,
)
from outplay.cli.output import Output


@click.command()
@takes_game
@click.option("--out", "file", required=True, metavar="FILE", help="Write the estimate here.")
@click.option("--time", type=float, metavar="SECONDS", help="Of learning.  [default: 60]")
@click.option("--games", type=int, help="Stop after this many games of self-play.")
@click.option("--threads", type=int, help="[default: every core; 1 with --games alone]")
@click.option("--from", "earlier", metavar="FILE", help="Go on from this estimate.")
@click.option("--fresh", is_flag=True, help="Replace the file, and don't go on from it.")
@click.option("--match/--no-match", default=True, help="Measure the estimate at the end.")
@seed_option
@compile_option
@json_option
def learn(
    out: Output,
    spec: str,
    position: str | None,
    moves: str | None,
    file: str,
    earlier: str | None,
    fresh: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Learn an evaluation function from the rules alone, by self-play.

    It ends with a match that shows whether the estimate helps. If FILE exists, learning goes on
    from it, and Ctrl-C keeps the work so far. Use the file as in auto:estimate=FILE.
    """
    import outplay

    if earlier is not None and fresh:
        raise click.UsageError("give either --from or --fresh, not both")
    resume = not fresh if earlier is None else earlier
    try:
        with starting_from(position, moves):
            result = outplay.learn(
                spec,
                out=file,
                resume=resume,
                position=position,
                moves=moves,
                progress=True,
                **options,
            )
    except KeyboardInterrupt as interrupt:
        for note in getattr(interrupt, "__notes__", ()):
            click.echo(f"\n{note} Run the command again to go on from it.", err=True)
        raise
    if as_json:
        shown = "file", "games", "positions", "seconds", "earlier_games", "compiled", "helped"
        matches = [dataclasses.asdict(each) | {"verdict": each.verdict} for each in result.matches]
        out.json({name: getattr(result, name) for name in shown} | {"matches": matches})
        return
    out.line(str(result))
    out.line(f"Wrote {file}. Use it as in: {shlex.quote(f'auto:estimate={file}')}")
