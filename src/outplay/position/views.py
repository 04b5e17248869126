"""A position, and the moves that led to it, as one player knows them."""

import enum
from collections.abc import Sequence
from typing import Any

from outplay.errors import OptionError
from outplay.game import (
    CHANCE,
    AnyGame,
    SharedSteps,
    for_user,
    has_method,
    has_secrets,
    layer,
    luck_of,
    move_name,
    player_count,
    unseen_moves,
    with_luck,
)
from outplay.introspect.copying import copy_game
from outplay.kinds import adapted
from outplay.position.display import Board, board_of, text_of
from outplay.position.notation import named_moves
from outplay.rules import checked
from outplay.rules.observations import knowledge, redealt, require_same_view
from outplay.rules.sampling import copy_move

HIDDEN = "(hidden)"

_WORLDS = 4
_TEXT_WIDTH = 90
_PLAIN_ENUM_STRINGS = enum.Enum.__str__, enum.IntEnum.__str__


def seen_by(game: AnyGame, player: int, seed: int = 0) -> AnyGame:
    """A copy of `game` that holds nothing that `player` doesn't know.

    What is hidden is dealt afresh, by `seed`. Where players choose at once, the others' choices
    are gone, and the move is that player's.
    """
    count = player_count(position := adapted(game))
    if type(player) is not int or not 0 <= player < count:
        raise OptionError(f"player must be from 0 to {count - 1}, not {player!r}")
    return for_user(as_known_to(copy_game(position), player, seed), to_choose=True)


def as_known_to(game: AnyGame, seat: int, seed: int = 0) -> AnyGame:
    """Like `seen_by`, within any proxies. It is `game` itself if that has nothing to hide."""
    if layer(game, SharedSteps) and (unseen_moves(game) or checked.seat(game) != seat):
        steps = layer(game := copy_game(game), SharedSteps)
        assert steps
        steps._restart_step(seat)
    if has_secrets(game):
        game, before = redealt(game, seat, seed), game
        require_same_view(before, game, seat)
    return with_luck(copy_game(game), 0) if luck_of(game) else game


def as_known_to_mover(game: AnyGame, seed: int = 0) -> AnyGame:
    """At a roll, as player 0 knows it."""
    if not (luck_of(game) or has_secrets(game) or unseen_moves(game)) or game.is_over():
        return game
    if (seat := checked.seat(game)) == CHANCE and not has_secrets(game):
        return with_luck(copy_game(game), 0)
    return as_known_to(game, max(seat, 0), seed)


def names_on_offer(game: AnyGame, seat: int) -> list[str]:
    """The seat's moves in this step of a game with joint steps."""
    steps = layer(game := copy_game(game), SharedSteps)
    if steps and not game.is_over():
        steps._restart_step(seat)
    return [name for name, _ in named_moves(game)] if checked.turn(game) == seat else []


def text_for(game: AnyGame, seat: int | None) -> str:
    """With no seat, all of the position."""
    if seat is None or not has_secrets(game):
        return text_of(game)
    if has_method(game, "observation"):
        return observation_text(game.observation(seat))
    texts = [text_of(redealt(game, seat, seed)).splitlines() for seed in range(_WORLDS)]
    lines: list[str] = []
    for line in texts[0]:
        shown = line if all(line in text for text in texts) else HIDDEN
        lines += [] if lines[-1:] == [shown] == [HIDDEN] else [shown]
    return "\n".join(lines)


def observation_text(seen: Any, *, one_line: bool = False) -> str:
    if isinstance(seen, dict) and all(isinstance(name, str) for name in seen):
        rows = [f"{name}: {_spelt(value, True)}" for name, value in seen.items()]
        return ("; " if one_line else "\n").join(rows)
    text = _spelt(seen, False)
    if one_line:
        return " ".join(text.split())
    is_long = len(text) > _TEXT_WIDTH and isinstance(seen, tuple | list)
    return "\n".join(_spelt(part, False) for part in seen) if is_long else text


def _spelt(value: Any, is_bare: bool) -> str:
    """Like `repr`, but each item shows itself as it does to a person."""
    if isinstance(value, dict):
        return (
            "{"
            + ", ".join(f"{_spelt(k, False)}: {_spelt(v, False)}" for k, v in value.items())
            + "}"
        )
    if isinstance(value, set | frozenset):
        items = sorted((_spelt(item, False) for item in value), key=lambda text: (len(text), text))
    elif type(value) in (tuple, list):
        items = [_spelt(item, False) for item in value]
    elif isinstance(value, enum.Enum) and type(value).__str__ in _PLAIN_ENUM_STRINGS:
        return str(value.name)
    else:
        return str(value)
    return (", ".join(items) or "none") if is_bare else f"({', '.join(items)})"


def board_for(game: AnyGame, seat: int | None) -> Board | None:
    """None, too, if the drawing would show something hidden."""
    if seat is None or not has_secrets(game) or not has_method(game, "board_rows"):
        return board_of(game)
    first, *others = (board_of(redealt(game, seat, seed)) for seed in range(_WORLDS))
    return first if all(other == first for other in others) else None


def is_visible(before: AnyGame, line: Sequence[Any], seat: int | None) -> bool:
    """Whether the seat can tell the first move of `line`, which goes on as far as play has.

    It can if no other move, here or in a position that looks the same, would have looked alike.
    """
    steps = layer(before, SharedSteps)
    if seat is None or checked.turn(before) == seat or not (has_secrets(before) or steps):
        return True
    after, length = copy_game(before), 0
    while not length or unseen_moves(after):
        if length == len(line):
            return False  # others have yet to choose
        after.play(copy_move(line[length]))
        length += 1
    is_roll = checked.turn(before) == CHANCE
    if not has_secrets(before) or not (is_roll or has_method(before, "observation")):
        return True
    name, known = move_name(before, line[0]), knowledge(after, seat)
    for seed in range(_WORLDS + 1):
        world = redealt(before, seat, seed) if seed else before
        for other in checked.legal_moves(world):
            if move_name(world, other) != name and _leads_to(
                world, [other, *line[1:length]], seat, known
            ):
                return False
    return True


def _leads_to(start: AnyGame, line: list[Any], seat: int, known: object) -> bool:
    game = copy_game(start)
    for move in line:
        if game.is_over() or move not in checked.legal_moves(game):
            return False
        game.play(copy_move(move))
    return knowledge(game, seat) == known
