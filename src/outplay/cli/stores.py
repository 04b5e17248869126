"""The commands that read a store."""

import itertools
from typing import Any

import click

from outplay.cli.common import Command, json_option, listed, plies
from outplay.cli.output import Output
from outplay.cli.serve import serve

_SHOWN = 20


def _choosing_games(command: Command) -> Command:
    command = click.option("--forfeits", is_flag=True, help="Only forfeited games.")(command)
    return click.option("--player", metavar="NAME", help="Only this player's games.")(command)


@click.command()
@click.argument("store")
@_choosing_games
@click.option(
    "--limit", type=click.IntRange(0), help=f"How many to list.  [default: {_SHOWN}; all as JSON]"
)
@json_option
@click.pass_obj
def games(out: Output, /, store: str, limit: int | None, as_json: bool, **only: Any) -> None:
    """List the games in a STORE, the file that --store made."""
    import outplay

    opened = outplay.Store(store)
    chosen = opened.games(**only)
    if as_json:
        for game in itertools.islice(chosen, limit):
            out.json(game.to_json())
        return
    for series in opened.series:
        out.line(f"{series.label}: {series.title}, seed {series.seed}, {series.games:,} stored")
    for game in itertools.islice(chosen, _SHOWN if limit is None else limit):
        seated = " v ".join(game.players)
        out.line(f"{game.number:>5}  {seated}, {plies(len(game.moves))}: {game.summary}")
    if next(chosen, None):
        out.line("There are more: raise --limit.", dim=True)


@click.command()
@click.argument("store")
@click.argument("file")
@_choosing_games
@click.pass_obj
def export(out: Output, /, store: str, file: str, **only: Any) -> None:
    """Write the games in a STORE to a .csv or .jsonl FILE."""
    import outplay

    count = outplay.Store(store).export(file, **only)
    out.line(f"Wrote {count:,} game{'s' * (count != 1)} to {file}")


@click.command()
@click.argument("store")
@click.argument("number", type=int)
@click.option("--game", metavar="GAME", help="The rules, if they aren't where the store says.")
@click.option("--web", is_flag=True, help="Serve it on the web page.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, help="For --web; 8000.")
@json_option
@click.pass_context
def replay(
    context: click.Context,
    store: str,
    number: int,
    game: str | None,
    web: bool,
    port: int,
    as_json: bool,
) -> None:
    """Show game NUMBER of a STORE, move by move.

    This loads the GAME that the store names, which runs that file if it is Python.
    """
    import outplay
    from outplay.game import CHANCE
    from outplay.kinds import adapted
    from outplay.position.display import ending, text_of
    from outplay.position.presenting import Presenter

    if web and as_json:
        raise click.UsageError("give either --web or --json, not both")
    out: Output = context.obj
    replayed = outplay.Store(store).replay(number, game)
    stored, series = replayed.stored, replayed.stored.series
    if web:
        out.line(f"Game {number} is at http://127.0.0.1:{port}/{replayed.address}")
        context.invoke(serve, games=(game or series.game,), position=series.position, port=port)
        return
    if as_json:
        boards = [text_of(position) for position in replayed.positions]
        out.json(stored.to_json() | {"positions": boards, "address": replayed.address})
        return
    presenter = Presenter(adapted(replayed.positions[0]))
    boards = [presenter.text(adapted(position), None) for position in replayed.positions]
    out.line(f"Game {number} of {series.title}: {' v '.join(stored.players)}\n\n{boards[0]}\n")
    for ply, name in enumerate(stored.moves):
        seat = adapted(replayed.positions[ply]).player
        mover = "chance" if seat == CHANCE else f"player {seat} ({stored.players[seat]})"
        out.line(f"{ply + 1}. {mover}: {name}", bold=True)
        out.line(f"{boards[ply + 1]}\n")
    out.line(f"Moves: {listed(stored.moves)}")
    out.line(stored.summary if stored.payoffs is None else ending(stored.payoffs, series.teams))
