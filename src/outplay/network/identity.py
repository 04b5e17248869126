"""Telling whether an estimate was learnt for these rules, from any position of theirs."""

import reprlib
from collections.abc import Sequence
from typing import Any

from outplay.errors import OptionError
from outplay.game import AnyGame, player_count, unwrapped
from outplay.introspect.code_digest import digest, digest_with_code
from outplay.introspect.objects import attributes
from outplay.introspect.watching import survey_game
from outplay.kinds import kind_of
from outplay.network.estimate import Identity, LearntEstimate
from outplay.rules.outside import OutsideData
from outplay.rules.predicates.shapes import row_of
from outplay.rules.sampling import table_digest


def identity_of(game: AnyGame, others: Sequence[AnyGame]) -> Identity:
    """`others` are positions from many games, with any deals, which show what never changes."""
    own, constants, lengths = unwrapped(game), {}, {}
    if not kind_of(game).supplies_table:
        outside = OutsideData(survey_game(own, None, ()), own)
        for name, value in attributes(own).items():
            seen = (attributes(unwrapped(other)).get(name) for other in others)
            values = {id(item): item for item in (value, *seen)}.values()
            if outside.is_only_read(name, value) and _are_alike(values):
                constants[name] = [digest_with_code(value, type(own)), reprlib.repr(value)]
            elif len(sizes := set(map(_length, values))) == 1 and (size := sizes.pop()):
                lengths[name] = size
    return Identity(type(own).__name__, _code_of(game), constants, lengths)


def require_same_rules(estimate: LearntEstimate, game: AnyGame) -> None:
    if cause := difference(estimate, game):
        raise OptionError(
            f"{estimate} was learnt for other rules: {cause}. Learn again with `outplay learn`"
        )


def difference(estimate: LearntEstimate, game: AnyGame) -> str | None:
    """Between the rules that it was learnt for and these, which are `between_teams`."""
    identity, cls, own = estimate._identity, type(unwrapped(game)), attributes(unwrapped(game))
    if identity.game != cls.__name__:
        return f"those of {identity.game}, and not of {cls.__name__}"
    for name, (known, shown) in identity.constants.items():
        if digest_with_code(own.get(name), cls) != known:
            now = reprlib.repr(own.get(name))
            return f"{name} has changed" if now == shown else f"{name} was {shown}, and is {now}"
    for name, length in identity.lengths.items():
        if _length(own.get(name)) != length:
            return f"{name} had {length} items, and has {_length(own.get(name))}"
    if identity.code != _code_of(game):
        return f"the code or the options of {cls.__name__} have changed"
    if estimate._outputs.players != player_count(game):
        return f"it had {estimate._outputs.players} players, and has {player_count(game)}"
    return None


def _code_of(game: AnyGame) -> str:
    return digest(kind_of(game).identify_rules(unwrapped(game), digest_with_code))


def _are_alike(values: Any) -> bool:
    digests = map(table_digest, values)
    return (first := next(digests)) is not None and all(other == first for other in digests)


def _length(value: Any) -> int:
    return 0 if isinstance(value, str) else len(row_of(value) or ())
