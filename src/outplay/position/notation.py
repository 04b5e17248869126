"""Moves as people type them, and the names of a line of play."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from outplay.errors import IllegalMoveError, OptionError, after_moves
from outplay.game import AnyGame, has_method, move_name
from outplay.introspect.copying import copy_game
from outplay.kinds import adapted, coded_line, own_moves
from outplay.rules import checked
from outplay.rules.sampling import copy_move

_SEPARATORS = re.compile(r"[\s,;]*")
_MOST_LISTED = 400


def named_moves(game: AnyGame) -> list[tuple[str, Any]]:
    """Each legal move's name and value; none in a finished game."""
    if game.is_over():
        return []
    if has_method(game, "_move_names"):  # which lists the moves once, and not once for each
        names = game._move_names()
        return [(names[move], move) for move in checked.legal_moves(game)]
    return [(move_name(game, move), move) for move in checked.legal_moves(game)]


def move_named(game: AnyGame, name: str) -> Any:
    """The legal move with exactly this name, which Outplay wrote down and nobody typed."""
    return dict(named_moves(game))[name]


def line_names(game: AnyGame, moves: Iterable[Any]) -> list[str]:
    """The names of moves played one after another from `game`, which is left unchanged."""
    start = adapted(game)
    moves, game = coded_line(game, start, moves), copy_game(start)
    names: list[str] = []
    with after_moves(names):
        for move in moves:
            names.append(move_name(game, move))
            game.play(copy_move(move))
    return names


def parse_move(game: AnyGame, text: str) -> Any:
    """The legal move that `text` names. Punctuation is optional: `1 2` can name `(1, 2)`."""
    position = adapted(game)
    offered, text = named_moves(position), text.strip()
    matches = [(name, move) for name, move in offered if _match(name, text, 0)[1] == len(text)]
    matches = matches or [(name, move) for name, move in offered if _words(name) == _words(text)]
    if not matches and text.lower() == "pass":
        matches = [(name, move) for name, move in offered if name == "None"]
    if not matches or not text:
        raise illegal_move(text, offered)
    return own_moves(game, position, [_only(matches, text)[1]])[0]


def play_moves(game: AnyGame, text: str) -> list[str]:
    """Play a list of move names on `game`, and return the names as the game spells them."""
    if has_method(game, "_play_steps"):  # a rule sheet, whose moves are KIF
        return list(game._play_steps(text))
    position = adapted(game)
    if position is not game and not _plays_on(position, game):
        raise OptionError(
            f"play_moves can't change this {type(position).__name__} in place. Use "
            "outplay.load(game, moves=...), which returns the new position"
        )
    game = position
    played: list[str] = []
    start = 0
    with after_moves(played):
        while text[start:].strip():
            offered = named_moves(game)
            found = _longest(offered, text, start)
            if found is None:  # only now, since a name may itself begin with a comma
                start = _SEPARATORS.match(text, start).end()  # type: ignore[union-attr]
                if start == len(text):
                    break
                found = _longest(offered, text, start)
            if found is None:
                length = max((len(name.split()) for name, _ in offered), default=1)
                typed = " ".join(text[start:].split()[:length])
                raise illegal_move(typed, offered, f" (move {len(played) + 1})")
            name, move, start = found
            played.append(name)
            game.play(copy_move(move))
    return played


def _plays_on(wrapper: AnyGame, game: AnyGame) -> bool:
    """Whether the moves made on `wrapper` change `game`, which is somewhere inside it."""
    while wrapper is not game and (inside := getattr(wrapper, "_changed_in_place", None)):
        wrapper = getattr(wrapper, inside)
    return wrapper is game


def illegal_move(
    typed: str, offered: Sequence[tuple[str, Any]], where: str = ""
) -> IllegalMoveError:
    if not offered:
        return IllegalMoveError(f"{typed!r}{where} can't be played: the game is over")
    names = ", ".join(name for name, _ in offered[:_MOST_LISTED])
    more = f" and {len(offered) - _MOST_LISTED} more" if len(offered) > _MOST_LISTED else ""
    return IllegalMoveError(f"{typed!r}{where} is not legal; the legal moves are {names}{more}")


def _longest(offered: list[tuple[str, Any]], text: str, start: int) -> tuple[str, Any, int] | None:
    matches = [_match(name, text, start) for name, _ in offered]
    best = max(matches, default=_NO_MATCH)
    if best == _NO_MATCH:
        return None
    equals = [pair for pair, match in zip(offered, matches, strict=True) if match == best]
    return *_only(equals, text[start : best[1]].strip()), best[1]


_NO_MATCH = (False, -1)


def _match(name: str, text: str, start: int) -> tuple[bool, int]:
    """Whether `name` is at `start` without joining two of the text's words, and where it ends."""
    at, whole_words, before = start, True, ""
    for word in name.split():
        for offset, letter in enumerate(word):
            spaced = False
            while at < len(text) and text[at].isspace():
                at, spaced = at + 1, True
            if at == len(text) or text[at].casefold() != letter.casefold():
                return _NO_MATCH
            if before.isdigit() and letter.isdigit() and spaced != (offset == 0):
                return _NO_MATCH  # "1 2" is never 12
            if spaced and offset > 0 and before.isalnum() and letter.isalnum():
                whole_words = False
            at, before = at + 1, letter
    if not before or (before.isalnum() and text[at : at + 1].isalnum()):
        return _NO_MATCH
    return whole_words, at


def _only(matches: list[tuple[str, Any]], typed: str) -> tuple[str, Any]:
    exact = [(name, move) for name, move in matches if name.split() == typed.split()]
    same_case = [pair for pair in matches if "".join(pair[0].split()) == "".join(typed.split())]
    matches = exact or same_case or matches
    if any(move != matches[0][1] for _, move in matches[1:]):
        meanings = " or ".join(f"{name} ({move!r})" for name, move in matches)
        raise IllegalMoveError(f"{typed!r} is ambiguous: it could be {meanings}")
    return matches[0]


def _words(text: str) -> list[str]:
    return re.findall(r"(?<!\w)-\d+|\w+", text.casefold()) or [text]
