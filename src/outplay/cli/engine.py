import sys

import click

from outplay.cli.output import Output


@click.command()
@click.argument("game", metavar="GAME")
@click.argument("player", metavar="[PLAYER]", required=False)
@click.option("--protocol", metavar="line|gtp|uci", help="By default, the first line tells.")
@click.pass_obj
def engine(out: Output, game: str, player: str | None, protocol: str | None) -> None:
    """Be an engine for a GUI or another referee, on standard input and output."""
    from outplay.programs.serving import serve_engine

    lines = (line.decode(errors="replace") for line in sys.stdin.buffer)
    serve_engine(game, player, lines, out.utf8_line, protocol and protocol.lower())
