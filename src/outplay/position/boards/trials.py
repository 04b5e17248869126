"""Random games, and what single moves lead to. Nothing here is shown unless it is learnt from."""

import random
import time
from dataclasses import dataclass, field
from typing import Any

from outplay.game import CHANCE, AnyGame, luck_of, unseen_moves, with_luck
from outplay.introspect.copying import copy_game
from outplay.position.notation import named_moves
from outplay.position.record import draw_chance_move
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.rules.table import OVER

_GAMES, _PLIES, _LONGEST_GAME = 30, 500, 150
_SECONDS = 2.0  # of processor time, so that a busy machine finds the same board
_PLIES_BETWEEN_FORKS, _MOVES_AT_A_FORK = 7, 8


@dataclass(frozen=True)
class Probe:
    """A position, and some of its moves by name, each with its `outcomes`."""

    before: AnyGame
    mover: int
    moves: dict[str, list[AnyGame]]


@dataclass
class Trials:
    start: AnyGame
    probes: list[Probe] = field(default_factory=list)
    endings: list[tuple[AnyGame, list[float]]] = field(default_factory=list)
    """With their payoffs."""
    has_joint_steps: bool = False

    @property
    def positions(self) -> list[AnyGame]:
        after = [games[0] for probe in self.probes for games in probe.moves.values()]
        return [self.start, *after]


def outcomes(game: AnyGame, move: Any) -> list[AnyGame]:
    """The position after a move. If others choose at once, two: what they share is the move's."""
    after = with_luck(copy_game(game), 0) if luck_of(game) else copy_game(game)
    after.play(copy_move(move))
    if not unseen_moves(after):
        return [after]
    found = [after, copy_game(after)]
    for end, position in zip((0, -1), found, strict=True):
        while unseen_moves(position):
            position.play(copy_move(checked.legal_moves(position)[end]))
    return found


def play_trials(start: AnyGame) -> Trials:
    """A fault in the rules ends them early. It is reported when real play gets there."""
    trials, dice, end = Trials(start), random.Random(0), time.thread_time() + _SECONDS
    try:
        for number in range(_GAMES):
            game = with_luck(copy_game(start), number + 1)
            for _ in range(_LONGEST_GAME):
                if (turn := checked.turn(game)) == OVER:
                    trials.endings.append((game, checked.payoffs(game)))
                    break
                if len(trials.probes) >= _PLIES or time.thread_time() > end:
                    return trials
                game = _step(trials, game, turn, dice)
    except Exception:
        return trials
    return trials


def _step(trials: Trials, game: AnyGame, turn: int, dice: random.Random) -> AnyGame:
    if turn == CHANCE:
        move = draw_chance_move(game, checked.legal_moves(game), dice)
    else:
        offered, forks = named_moves(game), len(trials.probes) % _PLIES_BETWEEN_FORKS == 0
        tried = dice.sample(offered, min(len(offered), _MOVES_AT_A_FORK if forks else 1))
        move = tried[0][1]
        if unseen_moves(game):
            trials.has_joint_steps = True
        else:
            found = {name: outcomes(game, each) for name, each in tried}
            trials.probes.append(Probe(game, turn, found))
    following: AnyGame = copy_game(game)
    following.play(copy_move(move))
    return following
