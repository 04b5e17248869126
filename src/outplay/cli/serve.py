import importlib.util
import os
import signal
import sys

import click

from outplay.cli.output import Output
from outplay.errors import OutplayError


@click.command()
@click.argument("games", nargs=-1, metavar="[GAME]...")
@click.option("--position", metavar="TEXT", help="Start the first GAME from this position.")
@click.option("--moves", metavar="NAMES", help='Play these moves first, as in "a1 b2".')
@click.option("--bot", "bots", multiple=True, metavar="PLAYER", help="Offer this player too.")
@click.option(
    "--estimate",
    "estimates",
    multiple=True,
    metavar="FILE",
    help="Use this learnt estimate in its game.",
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, help="8000; 0 is any free one."
)
@click.option("--host", default="127.0.0.1", help="The address to listen on; loopback by default.")
@click.option("--seed", type=int, help="Seed for the deals.  [default: at random]")
@click.pass_obj
def serve(
    out: Output,
    games: tuple[str, ...],
    position: str | None,
    moves: str | None,
    bots: tuple[str, ...],
    estimates: tuple[str, ...],
    port: int,
    host: str,
    seed: int | None,
) -> None:
    """Play and analyse games, and explore trees, in a browser.

    The pages offer each GAME named here, and the built-in games.
    """
    if not all(map(importlib.util.find_spec, ("fastapi", "uvicorn"))):
        raise OutplayError(
            "serve needs FastAPI and uvicorn, the extra `web`. In a clone of Outplay, run: "
            'pip install ".[web]"'
        )
    from outplay.web import server
    from outplay.web.app import create_app
    from outplay.web.catalogue import Catalogue
    from outplay.web.guards import is_loopback

    app = create_app(Catalogue(games, bots, position, moves, seed, estimates), host=host)
    with server.listen(host, port) as listener:
        if not is_loopback(listener.getsockname()[0]):
            click.echo("Warning: anyone who can reach this port can run searches here.", err=True)
        try:
            out.line(f"Serving at {server.address_of(listener)} (Ctrl-C stops it)")
            server.run(app, listener)
        except KeyboardInterrupt:
            # A normal exit would free the memory of searches that are still running.
            click.echo(err=True)
            sys.stdout.flush()
            os._exit(128 + signal.SIGINT)
