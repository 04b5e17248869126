import random

import click

from outplay.cli.common import starting_from, takes_game
from outplay.cli.output import Output
from outplay.errors import OptionError
from outplay.game import player_count

_HUMAN = "human"


@click.command()
@takes_game
@click.argument("players", nargs=-1, metavar="[PLAYER]...")
@click.option("--seed", type=int, help="Seed for the deal and the dice.")
def play(
    out: Output,
    spec: str,
    position: str | None,
    moves: str | None,
    players: tuple[str, ...],
    seed: int | None,
) -> None:
    """Play a game in the terminal.

    PLAYERs take the seats in order: human, auto, mcts, scout, alphabeta, minimax, random or
    bot.py, with options as in auto:time=3. You take the first seat left over, unless a human is
    named, and auto takes the rest.
    """
    import outplay
    from outplay.cli.play_session import PlaySession
    from outplay.loading.games import MAX_DEAL, find_game
    from outplay.loading.players import DEFAULT_PLAYER
    from outplay.position.history import Transcript, asked_for

    maker, deal = find_game(spec), random.Random(seed).randint(0, MAX_DEAL)
    game = maker.at(position, moves, deal)
    names, count = [name.strip() for name in players], player_count(game)
    if len(names) > count:
        raise OptionError(f"{len(names)} players were named, but the game seats {count}")
    if len(names) < count and _HUMAN not in map(str.lower, names):
        names.append(_HUMAN)
    names += [DEFAULT_PLAYER] * (count - len(names))
    seats = [None if name.lower() == _HUMAN else outplay.load_player(name) for name in names]
    with starting_from(position, moves):
        record = outplay.Record(game, seed)
        if any("history" in asked_for(seat) for seat in seats if seat):
            record._lead_in = Transcript.of_moves(maker.at(position, None, deal), position, moves)
        PlaySession(out, record, names, seats).run()
