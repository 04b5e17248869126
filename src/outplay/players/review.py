"""Looking back over a game for each side's mistakes, from its last move to its first."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from outplay import prepare
from outplay.analyses.solving import Solution, Solver
from outplay.engine.threads import Clock, limited_by
from outplay.errors import IllegalMoveError
from outplay.game import CHANCE, AnyGame, move_name, player_count, require_game
from outplay.introspect.copying import copy_game
from outplay.kinds import adapted, between_teams
from outplay.network.estimate import LearntEstimate
from outplay.players.move_values import MoveValue, value_moves
from outplay.position.notation import line_names, move_named, named_moves, parse_move
from outplay.position.record import move_reader
from outplay.position.views import as_known_to_mover
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.rules.table import Feature
from outplay.support import options

_DEFAULT_MEGABYTES = 256
_SECONDS = 0.25
_LOOK, _LONG_LOOK = 4, 20  # for a solver, in units of the time for a position's guesses
_MOST_LONG_LOOKS = 2
_SERIOUS = 0.2  # a fall in the standing
_SOONER = 4  # plies by which a lost game must be shortened
_STANDINGS = {"win": 1.0, "draw": 0.5, "loss": 0.0}
_OPPOSITES = {"win": "loss", "draw": "draw", "loss": "win"}


@dataclass(frozen=True)
class MoveReview:
    ply: int
    """How many moves came before it."""
    player: int
    name: str
    standing: float
    """Of the position before it, for its player: from 0, lost, to 1, won."""
    text: str
    """That position's value, in words."""
    proven: bool
    """Whether that value is."""
    better: str | None = None
    """For a mistake, the name of a better move."""
    reason: str | None = None
    certain: bool = False
    """Whether the mistake is proven."""

    @property
    def is_mistake(self) -> bool:
        return self.better is not None


def review(
    game: AnyGame,
    moves: Iterable[Any],
    *,
    time: float = _SECONDS,
    memory: float | str | None = None,
    progress: Callable[[MoveReview], object] | None = None,
) -> list[MoveReview]:
    """Judge each choice in `moves`, which are values or names, played from `game`.

    `time` is for each position's guesses; a proof may take several times as long. `progress` gets
    the last move first.
    """
    require_game(position := copy_game(adapted(game)))
    played = []
    for ply, move in enumerate(moves):
        offered = named_moves(position)
        try:
            read = move_reader(position)
            is_name = isinstance(move, str) and move not in [own for _, own in offered]
            own = read(parse_move(position, move) if is_name else move)
            if own not in [each for _, each in offered]:
                raise IllegalMoveError(f"{move!r} is not legal")
        except IllegalMoveError as error:
            raise IllegalMoveError(f"move {ply + 1}: {error}") from None
        played.append((ply, copy_game(position), move_name(position, own)))
        position.play(copy_move(own))
    reviewer, found = Reviewer(time, memory), []
    for ply, before, name in reversed(played):
        if checked.turn(before) != CHANCE:
            found.append(reviewer.judge(ply, before, name))
            if progress:
                progress(found[-1])
    return found[::-1]


class Reviewer:
    """Going backwards, what is proven of each position helps to prove the one before."""

    def __init__(
        self,
        time: float = _SECONDS,
        memory: float | str | None = None,
        estimate: LearntEstimate | None = None,
    ) -> None:
        self._time, self._estimate = options.positive_number("time", time), estimate
        self._megabytes = options.memory_bytes(memory, _DEFAULT_MEGABYTES) / (1 << 20) / 3
        self._solver = Solver(prove="outcome", memory=self._megabytes)
        self._measurer = Solver(memory=self._megabytes)
        self._is_in_reach, self._long_looks = True, Counter[Solver]()
        self._later: tuple[int, int, str] | None = None
        """The ply, the mover's side and the outcome of the last position, if that was proven."""

    def judge(self, ply: int, game: AnyGame, name: str) -> MoveReview:
        values = value_moves(game, time=self._time, memory=self._megabytes, estimate=self._estimate)
        played = next(move for move in values.moves if move.name == name)
        rival = next((move for move in values.moves if move is not played), None)
        best = values.moves[0]
        proven = best.value_kind == "margin" and (values.exact or best.standing == 1)
        found = MoveReview(ply, values.player, name, best.standing, best.text, proven)
        if _has_outcomes(game):
            return self._by_outcomes(found, game, played, rival, values.moves)
        if rival and values.exact and rival.value > played.value and player_count(game) == 1:
            reason = f"{rival.name} reaches {rival.text}, and this only {played.text}."
            return replace(found, better=rival.name, reason=reason, certain=True)
        return _by_guesses(found, played, rival)

    def _by_outcomes(
        self,
        found: MoveReview,
        game: AnyGame,
        played: MoveValue,
        rival: MoveValue | None,
        moves: list[MoveValue],
    ) -> MoveReview:
        side, after = checked.turn(between_teams(game)), _outcome(played)
        if self._later and self._later[0] == found.ply + 1:
            _, mover, outcome = self._later
            after = outcome if mover == side else _OPPOSITES[outcome]
        known = [(after if m is played else _outcome(m), m.name) for m in moves]
        before, best = self._outcome_of(game, known, after)
        self._later = (found.ply, side, before) if before else None
        if before and not found.proven:
            found = replace(found, standing=_STANDINGS[before], text=before, proven=True)
        if before and after and _STANDINGS[after] < _STANDINGS[before]:
            result = "loses" if after == "loss" else "only draws"
            reason = f"{best} {'wins' if before == 'win' else 'holds the draw'}; this {result}."
            return replace(found, better=best, reason=reason, certain=True)
        if rival is None or (after and (after == "win" or before == after == "draw")):
            return found
        if before == "loss":
            return self._in_a_lost_game(found, game, played, rival)
        if after == "loss":
            hope = next(m for m in moves if m is not played and _outcome(m) != "loss")
            reason = f"This loses by force. No forced loss was found after {hope.name}."
            found = replace(found, standing=hope.standing, text=hope.text)
            return replace(found, better=hope.name, reason=reason)
        if after == "draw":
            played = replace(played, standing=_STANDINGS[after], text=after)
        return _by_guesses(found, played, rival)

    def _outcome_of(
        self, game: AnyGame, known: list[tuple[str | None, str]], after: str | None
    ) -> tuple[str | None, str]:
        """With a move that achieves it."""
        proven = [(outcome, name) for outcome, name in known if outcome]
        top = max(proven, key=lambda pair: _STANDINGS[pair[0]], default=None)
        if top and (top[0] == "win" or len(proven) == len(known)):
            return top
        if not (self._is_in_reach or after):
            return None, ""
        solution = self._settle(self._solver, game, is_urgent=after == "loss")
        # An earlier position is nearly always harder still.
        self._is_in_reach = solution.outcome in _STANDINGS and bool(solution.pv)
        if not self._is_in_reach:
            return None, ""
        return solution.outcome, line_names(game, solution.pv[:1])[0]

    def _in_a_lost_game(
        self, found: MoveReview, game: AnyGame, played: MoveValue, rival: MoveValue
    ) -> MoveReview:
        """A move can still be a mistake, if it makes the loss much quicker."""
        best, longest, plies = rival.name, rival.plies if rival.exact else None, played.plies
        if not (longest and played.exact):
            if self._long_looks[self._measurer] > _MOST_LONG_LOOKS:
                return _by_guesses(found, played, rival)
            following = copy_game(game)
            following.play(copy_move(move_named(game, played.name)))
            rest, whole = (self._settle(self._measurer, each) for each in (following, game))
            if rest.plies is None or whole.plies is None:
                return _by_guesses(found, played, rival)
            best, longest, plies = line_names(game, whole.pv[:1])[0], whole.plies, rest.plies + 1
        if plies is None or longest - plies < _SOONER or best == played.name:
            return found
        reason = f"It was lost already, but {best} lasts {longest} plies, and this only {plies}."
        return replace(found, better=best, reason=reason, certain=True)

    def _settle(self, solver: Solver, game: AnyGame, is_urgent: bool = True) -> Solution:
        """Each solver may take a long look at a few positions that are urgent."""
        may_go_on = is_urgent and self._long_looks[solver] < _MOST_LONG_LOOKS
        with limited_by(Clock((_LONG_LOOK if may_go_on else _LOOK) * self._time).remaining):
            solution = solver.solve(game)
        self._long_looks[solver] += solution.seconds > _LOOK * self._time
        return solution


def _has_outcomes(game: AnyGame) -> bool:
    """Whether each position is a win, a draw or a loss."""
    rules = prepare.rules_for(as_known_to_mover(between_teams(game)))
    is_uncertain = rules.has_chance or rules.table.features & Feature.UNCERTAIN
    return rules.table.players == 2 and not is_uncertain


def _outcome(move: MoveValue) -> str | None:
    if move.value_kind != "margin":
        return None
    return "win" if move.value > 0 else "loss" if move.value < 0 else "draw"


def _by_guesses(found: MoveReview, played: MoveValue, rival: MoveValue | None) -> MoveReview:
    if rival is None or not (played._is_searched and rival._is_searched):
        return found
    if rival.standing - played.standing < _SERIOUS:
        return found
    reason = f"{rival.name} is worth {rival.text}, and this {played.text}."
    return replace(found, better=rival.name, reason=reason, certain=rival.exact and played.exact)
