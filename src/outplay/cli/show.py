import click

from outplay.cli.common import json_option, listed, takes_game, who
from outplay.cli.output import Output
from outplay.game import SharedSteps


@click.command()
@takes_game
@json_option
def show(out: Output, spec: str, position: str | None, moves: str | None, as_json: bool) -> None:
    """Draw a position and list its legal moves."""
    from outplay.loading.games import find_game
    from outplay.position.display import ending, text_of
    from outplay.position.notation import after_moves, named_moves, play_moves
    from outplay.rules import checked
    from outplay.rules.table import OVER

    game = find_game(spec).at(position)
    with after_moves(play_moves(game, moves or "")):
        turn = checked.turn(game)
        payoffs = checked.payoffs(game) if turn == OVER else None
        names = [name for name, _ in named_moves(game)]
        text = text_of(game)
        roles = game.roles if isinstance(game, SharedSteps) else []
        legal = [() if turn == OVER else game.moves_of(seat) for seat in range(len(roles))]
    if as_json:
        player = None if turn == OVER else turn
        over = turn == OVER
        fields = {"player": player, "moves": names, "over": over, "payoffs": payoffs, "text": text}
        out.json(fields | ({"roles": roles, "legal": legal} if roles else {}))
        return
    out.line(f"{text}\n")
    if payoffs is None:
        offers = {f"Moves of {role}": listed(own) for role, own in zip(roles, legal, strict=True)}
        out.table({"To move": who(turn)} | (offers or {"Moves": listed(names)}))
    else:
        out.line(ending(payoffs))
