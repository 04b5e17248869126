import click

from outplay.cli.common import deal_option, json_option, listed, takes_game, who
from outplay.cli.output import Output
from outplay.game import SharedSteps, layer, teams_of


@click.command()
@takes_game
@deal_option
@json_option
def show(
    out: Output, spec: str, position: str | None, moves: str | None, deal: int | None, as_json: bool
) -> None:
    """Draw a position and list its legal moves. Of a game with secrets, it is the mover's view."""
    from outplay.errors import after_moves
    from outplay.loading.games import find_game
    from outplay.position.display import ending
    from outplay.position.notation import named_moves, play_moves
    from outplay.position.presenting import Presenter
    from outplay.position.views import names_on_offer, text_for
    from outplay.rules import checked
    from outplay.rules.table import OVER

    game = find_game(spec).at(position, deal=deal)
    presenter = Presenter(game)
    with after_moves(play_moves(game, moves or "")):
        turn = checked.turn(game)
        payoffs = checked.payoffs(game) if turn == OVER else None
        names = [name for name, _ in named_moves(game)]
        text = (text_for if as_json else presenter.text)(
            game, None if turn == OVER else max(turn, 0)
        )
        roles = steps.roles if (steps := layer(game, SharedSteps)) else []
        legal = [names_on_offer(game, seat) for seat in range(len(roles))]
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
        out.line(ending(payoffs, teams_of(game)))
