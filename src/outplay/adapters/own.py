"""The kinds of game that are written to Outplay's own interface."""

from typing import Any

from outplay.game import REQUIRED_METHODS, AnyGame, has_method
from outplay.kinds import DigestWithCode, Kind
from outplay.support import signatures


class BuiltIn(Kind):
    name = "built-in"
    home = ("outplay.games.",)

    def recognises(self, thing: Any) -> bool:
        return type(thing).__module__.startswith(self.home)

    def identify(self, game: AnyGame, digest_with_code: DigestWithCode) -> Any:
        """Releases may rewrite a built-in game, so it goes by what a player can see of it."""
        options = signatures.signature(type(game)).parameters
        cells = [[str(cell) for cell in row] for row in game.board_rows()]
        return [type(game).__name__, [getattr(game, name, None) for name in options], cells]


class Own(Kind):
    name = "Outplay"
    library = "outplay"

    def recognises(self, thing: Any) -> bool:
        abstract = getattr(thing, "__abstractmethods__", ()) if isinstance(thing, type) else ()
        return all(has_method(thing, name) and name not in abstract for name in REQUIRED_METHODS)

    def wrap(self, thing: Any) -> AnyGame:
        from outplay.adapters.probing import with_proxy  # slow to import

        return with_proxy(thing)
