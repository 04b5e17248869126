"""The kinds of game that are written to Outplay's own interface."""

from typing import Any

from outplay.game import JOINT_METHODS, REQUIRED_METHODS, AnyGame, has_method
from outplay.kinds import DigestWithCode, Kind
from outplay.support import signatures


class BuiltIn(Kind):
    name = "built-in"
    home = ("outplay.games.",)

    def recognises(self, thing: Any) -> bool:
        return type(thing).__module__.startswith(self.home)

    def wrap(self, thing: Any) -> AnyGame:
        is_plain = not any(has_method(thing, name) for name in ("redeal", "play_joint"))
        return thing if is_plain else Own().wrap(thing)

    def identify(self, game: AnyGame, digest_with_code: DigestWithCode) -> Any:
        """Releases may rewrite a built-in game, so it goes by what a player can see of it."""
        rows = game.board_rows() if has_method(game, "board_rows") else []
        cells = [[str(cell) for cell in row] for row in rows]
        return [*self.identify_rules(game, digest_with_code), cells]

    def identify_rules(self, game: AnyGame, digest_with_code: DigestWithCode) -> Any:
        options = signatures.signature(type(game)).parameters
        return [type(game).__name__, [getattr(game, name, None) for name in options]]


class Own(Kind):
    name = "Outplay"
    library = "outplay"

    def recognises(self, thing: Any) -> bool:
        abstract = getattr(thing, "__abstractmethods__", ()) if isinstance(thing, type) else ()
        return any(
            all(has_method(thing, name) and name not in abstract for name in methods)
            for methods in (REQUIRED_METHODS, (*JOINT_METHODS, "is_over", "payoff"))
        )

    def wrap(self, thing: Any) -> AnyGame:
        from outplay.adapters.probing import with_proxy  # slow to import

        return with_proxy(thing)
