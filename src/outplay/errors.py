"""What Outplay raises, and how an exception in a user's rules is marked as theirs."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager


class OutplayError(Exception):
    """A mistake in what Outplay was given. The message says what to change."""


class RulesError(OutplayError):
    """The game breaks the game interface, or one of the stated limits."""


class IllegalMoveError(OutplayError, ValueError):
    """A move that the position doesn't offer."""


class OptionError(OutplayError, ValueError):
    """An unknown name, or an option or value that doesn't apply."""


class UnsuitedSearch(OutplayError):
    """This search can't serve this game. The message names one that can."""


class Resignation(OutplayError):
    """A player gives the game up. In a match that is a loss, but no fault."""

    def __str__(self) -> str:
        return "the player resigned"


class SlowRulesWarning(UserWarning):
    """The rules don't compile, so they run in CPython."""


_MOVES = "_outplay_moves"


def note_moves(error: BaseException, names: Sequence[str]) -> None:
    """Record on an exception from the rules the moves that led to it."""
    if moves_before(error) is None:
        error.__dict__[_MOVES] = list(names)
        where = f"after the moves: {' '.join(names)}" if names else "in the position given"
        error.add_note(f"This happened {where}")


@contextmanager
def after_moves(names: Sequence[str]) -> Iterator[None]:
    """Mark an exception from the rules with the moves that `names` holds by then."""
    try:
        yield
    except IllegalMoveError:
        raise
    except Exception as error:
        note_moves(error, names)
        raise


def moves_before(error: BaseException) -> list[str] | None:
    """The names recorded by `note_moves`, or None if the rules didn't raise `error`."""
    names: list[str] | None = error.__dict__.get(_MOVES)
    return names


def suggestion(name: str, known: Iterable[str]) -> str:
    spellings = {candidate.lower(): candidate for candidate in known}
    close = difflib.get_close_matches(name.lower(), spellings, n=1)
    return f"; did you mean {spellings[close[0]]}?" if close else "."
