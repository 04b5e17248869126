"""Looking for an ending that random play doesn't find, as in a sliding puzzle."""

import heapq
from dataclasses import dataclass
from typing import Any

from outplay.errors import note_moves
from outplay.game import CHANCE, AnyGame
from outplay.introspect.copying import copy_game, freeze
from outplay.introspect.digests import UnreadableState
from outplay.rules import checked
from outplay.rules.replay import names_of
from outplay.rules.sampling import copy_move
from outplay.rules.table import OVER

_MOST_POSITIONS = 10_000
_LONGEST_LINE = 1_000  # a game that keeps its history costs more to copy at every ply


@dataclass(frozen=True)
class EndingSearch:
    line: list[Any] | None
    """Moves that end the game."""
    positions: int
    exhausted: bool = False
    """Whether those were all the positions that play can reach."""


def find_ending(start: AnyGame) -> EndingSearch:
    """Best first by player 0's estimate, and so breadth first in a game without one."""
    seen: set[bytes] = set()
    frontier: list[tuple[float, int, AnyGame, list[Any]]] = [(0, 0, copy_game(start), [])]
    line: list[Any] = []
    exhausted = True
    try:
        seen.add(freeze(start))
        while frontier:
            *_, game, before = heapq.heappop(frontier)
            line = before
            if len(before) == _LONGEST_LINE:
                exhausted = False
                continue
            for move in _possible_moves(game):
                line, child = [*before, move], copy_game(game)
                child.play(copy_move(move))
                if (state := freeze(child)) in seen:
                    continue
                if len(seen) == _MOST_POSITIONS:
                    return EndingSearch(None, len(seen))
                seen.add(state)
                if checked.turn(child) == OVER:
                    return EndingSearch(line, len(seen))
                heapq.heappush(frontier, (-checked.estimate(child, 0), len(seen), child, line))
    except UnreadableState:
        exhausted = False
    except Exception as error:
        note_moves(error, names_of(start, line))
        raise
    return EndingSearch(None, len(seen), exhausted)


def _possible_moves(game: AnyGame) -> list[Any]:
    is_roll = checked.turn(game) == CHANCE
    return [m for m in checked.legal_moves(game) if not is_roll or checked.chance_weight(game, m)]
