import dataclasses
from typing import Any

import click

from outplay.cli.common import json_option, seed_option, starting_from, takes_game
from outplay.cli.output import Output
from outplay.limits import MAX_PLIES


@click.command()
@takes_game
@click.argument("players", nargs=-1, required=True, metavar="PLAYER...")
@click.option("--games", type=int, help="At each table.  [default: 100; up to 100,000 with --sprt]")
@seed_option
@click.option("--jobs", type=int, help="Games to play at once.  [default: by the cores]")
@click.option("--opening-plies", type=int, help="Random moves to start with.  [default: 2]")
@click.option("--openings", metavar="FILE", help="Start from these moves, one opening to a line.")
@click.option("--clock", metavar="SECONDS[+INC]", help="Each player's time for a whole game.")
@click.option("--max-plies", default=MAX_PLIES, show_default=True, help="A longer game is a draw.")
@click.option("--gauntlet", is_flag=True, help="Play only the first player's tables.")
@click.option("--sprt", metavar="ELO0,ELO1", help="Stop once the games favour one of these leads.")
@click.option("--alpha", default=0.05, show_default=True, help="The chance of a wrong ELO1.")
@click.option("--beta", default=0.05, show_default=True, help="The chance of a wrong ELO0.")
@click.option("--store", metavar="FILE", help="Keep every game in this file, and resume from it.")
@click.option("--cluster", metavar="ADDRESS", help="Play on the Dask scheduler at this address.")
@click.option("--hang-seconds", type=float, help="A player that takes longer over a move forfeits.")
@json_option
def match(
    out: Output,
    spec: str,
    position: str | None,
    moves: str | None,
    players: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Play many games between players, and rate them.

    A PLAYER is a built-in one, as in scout:depth=4 or mcts:playouts=1000, a file, as in bot.py,
    or a program, as in ./engine, uci:stockfish or "gtp:gnugo --mode gtp".
    As many as the game has seats share one table, and more make a round robin. Each random opening
    is played once from every seat.
    """
    import outplay
    from outplay.loading.games import find_game

    if position or moves:  # a mistake in these isn't one made in play
        find_game(spec).at(position, moves, deal=0)
    with starting_from(position, moves):
        result = outplay.match(
            spec, *players, position=position, moves=moves, progress=True, **options
        )
    if not as_json:
        out.line(str(result))
        return
    out.json(dataclasses.asdict(result) | {"warnings": result.warnings})
    for warning in result.warnings:
        click.echo(f"Warning: {warning}", err=True)
