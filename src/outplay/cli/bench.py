import click

from outplay.cli.common import compile_option, json_option, seed_option, starting_from, takes_game
from outplay.cli.output import Output


@click.command()
@takes_game
@click.option(
    "--time",
    "--seconds",
    "seconds",
    type=click.FloatRange(min=0, min_open=True),
    default=1.0,
    metavar="SECONDS",
    help="How long to play for.  [default: 1]",
)
@seed_option
@compile_option
@json_option
def bench(
    out: Output,
    spec: str,
    position: str | None,
    moves: str | None,
    seconds: float,
    seed: int,
    compile: bool,
    as_json: bool,
) -> None:
    """Measure the speed of random playouts on one thread."""
    import outplay

    game = outplay.load(spec, position=position, moves=moves)
    with starting_from(position, moves):
        speed = outplay.bench(game, seconds=seconds, seed=seed, compile=compile)
    if as_json:
        keys = ("playouts_per_second", "states_per_second", "compiled")
        out.json({key: getattr(speed, key) for key in keys})
        return
    out.table(
        {
            "Playouts a second": round(speed.playouts_per_second),
            "States a second": round(speed.states_per_second),
            "Compiled": "yes" if speed.compiled else "no",
        }
    )
