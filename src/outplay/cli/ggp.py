import contextlib
import logging

import click

from outplay.cli.output import Output


@click.command()
@click.option("--port", type=int, default=9147, show_default=True, help="0 picks a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--name", default="outplay", show_default=True, help="The name that INFO gives.")
@click.option("--threads", type=int, help="Threads to think with; by default, every core.")
@click.option("--memory", metavar="SIZE", help="For the searches, in megabytes or as 2GB.")
@click.pass_obj
def ggp(
    out: Output, port: int, host: str, name: str, threads: int | None, memory: str | None
) -> None:
    """Play matches for a general game playing manager."""
    from outplay.ggp.protocol import GgpPlayer
    from outplay.ggp.server import GgpServer

    with (
        contextlib.closing(GgpPlayer(name, threads=threads, memory=memory)) as player,
        GgpServer(player, host, port) as server,
    ):
        logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
        out.line(f"Listening on {host}, port {server.server_address[1]}. Ctrl-C stops.")
        server.serve_forever()
