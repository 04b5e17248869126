"""The option `estimate`, which several players share."""

import os
from typing import TypeAlias

from outplay.errors import OptionError
from outplay.game import Estimate
from outplay.network.estimate import LearntEstimate

EstimateOption: TypeAlias = Estimate | LearntEstimate | str | os.PathLike[str] | bool | None
"""A function, a learnt estimate or its file, or whether to use the game's own."""


def stand_in(value: EstimateOption) -> Estimate | LearntEstimate | None:
    """What takes the place of the game's own estimate."""
    if value is None or isinstance(value, bool):
        return None
    if not (callable(value) or isinstance(value, LearntEstimate)):
        raise OptionError(
            "estimate must be a function of (game, player), a file from `outplay learn`, true or "
            f"false, not {value!r}"
        )
    return value
