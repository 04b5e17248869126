"""The kinds of game that fill the table themselves, known without importing their libraries."""

import sys
from typing import Any

from outplay.game import AnyGame
from outplay.kinds import DigestWithCode, Kind


class RuleSheet(Kind):
    name = "GDL"
    home = ("outplay.gdl.",)
    supplies_table = True
    is_sampled = False

    def recognises(self, thing: Any) -> bool:
        module = sys.modules.get("outplay.gdl.game")
        return isinstance(thing, getattr(module, "GdlGame", ()))

    def identify(self, game: AnyGame, digest_with_code: DigestWithCode) -> Any:
        rules = self.identify_rules(game, digest_with_code)
        return ["gdl", [rules, sorted(game.predicates()), game._joint]]

    def identify_rules(self, game: AnyGame, digest_with_code: DigestWithCode) -> Any:
        from outplay.gdl import kif  # slow to import

        text, source, *_ = game._book._arguments
        return [kif.written(form.term) for form in kif.read(text, source)]


class OpenSpiel(Kind):
    name = "OpenSpiel"
    home = ("outplay.adapters.openspiel",)
    supplies_table = True
    is_sampled = False

    def recognises(self, thing: Any) -> bool:
        if type(thing).__module__.startswith(self.home):
            return True
        pyspiel = sys.modules.get("pyspiel")
        return pyspiel is not None and isinstance(thing, pyspiel.Game | pyspiel.State)

    def wrap(self, thing: Any) -> AnyGame:
        from outplay.adapters.openspiel import OpenSpielGame, require_playable  # slow to import

        if isinstance(thing, OpenSpielGame):
            return thing._in_proxies()
        if isinstance(thing, sys.modules["pyspiel"].State):
            return OpenSpielGame(thing)
        require_playable(thing.get_type())
        return OpenSpielGame(thing.new_initial_state())

    def identify(self, game: AnyGame, digest_with_code: DigestWithCode) -> Any:
        state = game.state
        return ["openspiel", str(state.get_game()), state.history(), str(state)]

    def identify_rules(self, game: AnyGame, digest_with_code: DigestWithCode) -> Any:
        return str(game.state.get_game())
