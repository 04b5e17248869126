"""A game's moves as GTP and UCI spell them."""

import re
from typing import Any

from outplay.errors import OptionError
from outplay.game import AnyGame, has_method, has_secrets, luck_of, player_count, unwrapped
from outplay.introspect.objects import attributes
from outplay.kinds import own_moves
from outplay.position.notation import named_moves
from outplay.position.presenting import Presenter
from outplay.rules.sampling import sample_games

_VERTEX = re.compile(r"(?:[bw] )?([a-z]\d{1,2}|pass)", re.I)
_FROM_TO = re.compile(r"(?:[a-z]\d{1,2}){2}[a-z]?")
_GO_COLUMNS = "abcdefghjklmnopqrstuvwxyz"


def require_two_open_sides(game: AnyGame, protocol: str) -> None:
    is_open = not has_secrets(game) and luck_of(game) is None
    if player_count(game) != 2 or not is_open or sample_games(game).has_chance:
        raise OptionError(
            f"{protocol} is for two players, with no secrets and no luck. Use the line protocol"
        )


def _own(game: AnyGame) -> list[tuple[str, Any, Any]]:
    """Each move's name, its value, and its value in the user's own game."""
    return [(name, move, own_moves(None, game, [move])[0]) for name, move in named_moves(game)]


def texts_by_name(game: AnyGame, spelt: dict[str, Any]) -> dict[str, str]:
    """`spelt` has the legal moves by their text in a protocol."""
    texts = {str(move): text for text, move in spelt.items()}
    return {name: texts[str(move)] for name, move in named_moves(game)}


def uci_moves(game: AnyGame) -> dict[str, Any]:
    """By their text, such as `e2e4`. A move that has no such form goes by its name."""
    rules, found = unwrapped(game), {}
    for name, move, own in _own(game):
        forms = [rules.uci_name(own)] if has_method(rules, "uci_name") else []
        forms += [text for text in (str(own), name.replace("-", "")) if _FROM_TO.fullmatch(text)]
        found[str([*forms, "".join(name.split())][0])] = move
    return found


def require_uci_moves(game: AnyGame) -> None:
    odd = [text for text in uci_moves(game) if not _FROM_TO.fullmatch(text)]
    if odd and not has_method(unwrapped(game), "uci_name"):
        raise OptionError(
            f"UCI spells a move like e2e4, but this game has {odd[0]!r}. Give it uci_name(move)"
        )


def fen_of(game: AnyGame) -> str | None:
    """From the game's `fen()`, or that of a board which it holds."""
    rules = unwrapped(game)
    holders = (each for each in (rules, *attributes(rules).values()) if has_method(each, "fen"))
    return next((str(holder.fen()) for holder in holders), None)


class Vertices:
    """GTP's names for one game's moves: its own if they fit, or else the cells they fill."""

    def __init__(self, start: AnyGame) -> None:
        self._presenter, self._has_hook = Presenter(start), has_method(unwrapped(start), "gtp_name")
        self._by_name = all(_VERTEX.fullmatch(n) or n == "None" for n, _ in named_moves(start))
        board = None if self._has_hook or self._by_name else self._presenter.board(start, None)
        self._rows = len(board.rows) if board else 0
        if not (self._has_hook or self._by_name or 0 < self._rows <= len(_GO_COLUMNS)):
            raise OptionError(
                "GTP spells a move like d4, and no board was found in this game to name them by. "
                "Give it gtp_name(move)"
            )
        numbers = [int(n) for text in self.of(start) for n in re.findall(r"\d+", text)]
        self.size = max(numbers, default=0)
        if 2 * len(numbers) < self.size**2 and (board := self._presenter.board(start, None)):
            self.size = len(board.rows)  # the first moves don't reach the edge

    def of(self, game: AnyGame) -> dict[str, Any]:
        """The legal moves, by their text in lower case."""
        if self._has_hook:
            return {str(unwrapped(game).gtp_name(own)).lower(): move for _, move, own in _own(game)}
        moves = named_moves(game)
        if self._by_name:
            return {n.split()[-1].lower().replace("none", "pass"): move for n, move in moves}
        clicks = self._presenter.clicks(game, self._presenter.board(game, None), moves)
        return {
            "".join(f"{_GO_COLUMNS[c]}{self._rows - r}" for r, c in cells) or "pass": move
            for cells, (_, move) in zip(clicks, moves, strict=True)
        }
