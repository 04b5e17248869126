"""What a store knows rules and players by: the same on every machine and in every release."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

from outplay.arena.playing import hangs
from outplay.arena.playing.entrants import Entrant
from outplay.arena.playing.trace import RULES, Trace
from outplay.game import CHANCE, AnyGame, player_count, unwrapped
from outplay.introspect.code_digest import digest, digest_with_code
from outplay.introspect.copying import copy_game
from outplay.kinds import adapted, kind_of
from outplay.position.notation import named_moves
from outplay.rules.sampling import copy_move

_SAMPLE_GAMES = 6
_SAMPLE_PLIES = 150


def of_rules(
    game: AnyGame, hang_seconds: float | None = None, *, as_first_stored: bool = False
) -> str:
    """Covers the rules, their options and the position."""
    kind = kind_of(game := adapted(game))
    known = kind.identify(
        unwrapped(game), functools.partial(digest_with_code, as_first_stored=as_first_stored)
    )
    if not kind.is_sampled:
        return digest(known)
    return digest([known, player_count(game), _sample(game, hang_seconds or hangs.DEFAULT_SECONDS)])


def of_player(entrant: Entrant, *, as_first_stored: bool = False) -> str:
    """Covers its code and options, and not the path by which it was named."""
    if entrant.is_program:
        return digest(entrant.make().identity())
    maker, settings = entrant.recipe()
    return digest_with_code((maker, settings), maker, as_first_stored=as_first_stored)


def _sample(start: AnyGame, hang_seconds: float) -> list[Any]:
    """Some games' moves and results, which show a change in a library or in a file of data."""
    seen: list[Any] = []
    with hangs.interrupting_hangs(trace := Trace()):
        for number in range(_SAMPLE_GAMES):
            names: list[str] = []
            try:
                trace.enter(RULES, hang_seconds)
                with contextlib.suppress(Exception):  # the referee's to report, if a game meets it
                    for fact in _facts(copy_game(start), number, names):
                        seen.append(digest(fact))
                        trace.enter(RULES, hang_seconds)
            except hangs.Hung:
                raise hangs.rules_failure(RULES, hangs.complaint(trace.step), names) from None
    return seen


def _facts(game: AnyGame, number: int, names: list[str]) -> Iterator[Any]:
    for ply in range(_SAMPLE_PLIES):
        if game.is_over():
            yield [f"{game.payoff(seat):.9g}" for seat in range(player_count(game))]
            return
        moves = sorted(named_moves(game), key=lambda named: named[0])
        yield [int(game.player), [name for name, _ in moves]]
        if game.player == CHANCE:
            weigh = getattr(game, "chance_weight", lambda move: 1)
            yield [f"{float(weigh(move)):.9g}" for _, move in moves]
        name, move = moves[int(digest([number, ply]), 16) % len(moves)]
        names.append(name)
        game.play(copy_move(move))
