"""The proxy for rules that draw random numbers, or that have hidden information.

Its position holds the luck from which the draws follow, so a game can be played again exactly. The
game inside, which is all that a bot gets, holds no generator's state.
"""

import weakref
from dataclasses import dataclass
from typing import Any

from outplay.adapters.proxies import Transparent, stand_in
from outplay.adapters.wrapping import trial
from outplay.chance.primitives import Drawing
from outplay.chance.running import forget, run
from outplay.chance.swapping import without_generators
from outplay.game import EXPERT_HOOKS, AnyGame, HoldsLuck, unwrapped
from outplay.introspect.randomness import draws_in_play, may_draw, reordering_lines
from outplay.introspect.watching import Watch, survey_game
from outplay.rules.observations import why_redeal_is_no_hook
from outplay.rules.vetting import depends_on_luck


class Seeded(Transparent, HoldsLuck):
    luck = 0
    scripts: tuple[int, ...] = ()
    """If there are any, each move's draws follow the next of these, and not the luck."""

    def __init__(self, game: AnyGame) -> None:
        super().__init__(without_generators(game))
        self.luck, self.scripts = 0, ()

    def play(self, move: Any) -> None:
        run(self, self.game.play, move)

    def redeal(self, player: int) -> None:
        run(self, self.game.redeal, player)

    def _bridge_key(self) -> Any:
        return self.game

    def _listing(self, move: Any, script: int) -> Drawing:
        """Play one outcome of a move, and tell what listing found."""
        self.scripts = (script,)
        return run(self, self.game.play, move)


@dataclass
class _Findings:
    """About one class, for as long as its code is the same."""

    watch: Watch
    has_secrets: bool
    draws: bool | None = False
    """None until sample games have shown whether the draws matter."""


_findings: "weakref.WeakKeyDictionary[type, _Findings]" = weakref.WeakKeyDictionary()


def _findings_for(game: AnyGame) -> _Findings:
    if (found := _findings.get(type(game))) and found.watch.holds():
        return found
    own, survey = unwrapped(game), survey_game(unwrapped(game), None, ())
    found = _Findings(Watch(survey, data=False), why_redeal_is_no_hook(own) is None)
    if may_draw(own, survey):
        quiet = reordering_lines(own, classes := survey.classes())
        if any(not draw.only_reorders for draw in draws_in_play(own, classes, False)):
            found.draws = True
        elif any(draw[:2] not in quiet for draw in draws_in_play(own, classes, True)):
            found.draws = None
    _findings[type(game)] = found
    forget(game)
    return found


def with_luck_if_needed(game: AnyGame) -> AnyGame:
    found = _findings_for(game)
    if found.has_secrets:
        return with_secrets(game)
    if found.draws is False:
        return game
    seeded = stand_in(Seeded, game, has_secrets=False, redeal=None, observation=None)
    if found.draws is None:
        found.draws = False
        with trial():
            found.draws = depends_on_luck(seeded)
    return seeded if found.draws else game


def with_secrets(game: AnyGame) -> AnyGame:
    """The expert hooks are for the depth-first searches, which can't serve such a game."""
    return stand_in(Seeded, game, has_secrets=True, **dict.fromkeys(EXPERT_HOOKS))
