import click

from outplay.cli.common import compile_option, json_option, starting_from, takes_game
from outplay.cli.output import Output


@click.command()
@takes_game
@click.argument("depth", type=click.IntRange(min=1))
@compile_option
@json_option
def perft(
    out: Output,
    spec: str,
    position: str | None,
    moves: str | None,
    depth: int,
    compile: bool,
    as_json: bool,
) -> None:
    """Count the move sequences of each length up to DEPTH."""
    import outplay

    game = outplay.load(spec, position=position, moves=moves)
    with starting_from(position, moves):
        result = outplay.perft(game, depth, compile)
    if as_json:
        out.json({"counts": result.counts, "compiled": result.compiled})
        return
    width = len(f"{max(result.counts):,}")
    for length, count in enumerate(result.counts, start=1):
        out.line(f"{length:{len(str(depth))}}  {count:{width},}")
