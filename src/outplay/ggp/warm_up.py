"""Loading all that a match may need, as its clocks can't wait for a compilation."""

import sys

import outplay.gdl.game
import outplay.players.auto  # noqa: F401
from outplay.gdl import asp
from outplay.native.kernel import Kernel


def warm_up() -> None:
    """`Auto` picks its searches by the game, so this takes every kernel that it has imported."""
    asp.new_control()
    for name, module in list(sys.modules.items()):
        if name.startswith("outplay."):
            for member in list(vars(module).values()):
                if isinstance(member, Kernel):
                    member.load()
