"""The value of every move in a position, where a player finds only the best one."""

import math
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

from outplay import prepare
from outplay.analyses.solving import Solver
from outplay.engine.alphabeta.search import MAX_DEPTH
from outplay.engine.mcts.results import even_reward
from outplay.engine.threads import Clock, limited_by
from outplay.errors import OutplayError, after_moves, moves_before
from outplay.game import CHANCE, AnyGame, has_method, player_count
from outplay.introspect.copying import copy_game
from outplay.kinds import adapted, between_teams, own_moves
from outplay.network.estimate import LearntEstimate
from outplay.players.analysis import Analysis
from outplay.players.candidates import WIDEST_FOR_SCOUT
from outplay.players.depth_first import Scout
from outplay.players.estimates import EstimateOption
from outplay.players.mcts import MCTS
from outplay.position.notation import line_names, named_moves
from outplay.position.views import as_known_to_mover
from outplay.rules import checked
from outplay.rules.sampling import copy_move
from outplay.rules.table import OVER, Feature
from outplay.support import options
from outplay.values import Expectation, Value, margin_of, squash, tidy

_DEFAULT_MEGABYTES = 256
_FIRST_ROUND, _LONGEST_ROUND = 0.1, 0.8  # seconds of playouts between reports
_FEWEST_PLAYOUTS = 10  # in a round
_SOLVERS_SHARE, _LEAST_TO_SOLVE = 0.5, 0.01
_UNSEARCHED = "not searched"


@dataclass(frozen=True)
class MoveValue:
    """What a move is worth to the player who makes it."""

    move: Any
    name: str
    value: float
    value_kind: Literal["margin", "guess", "reward"]
    plies: int | None
    """Moves left in a proven win or loss, this one included."""
    exact: bool
    text: str
    standing: float
    """From 0, lost, to 1, won: one scale for every kind of value, to draw it by."""
    line: list[str]
    """The names of this move and of the best play found after it."""

    @property
    def _is_searched(self) -> bool:
        return self.text != _UNSEARCHED


@dataclass(frozen=True)
class MoveValues:
    player: int
    moves: list[MoveValue]
    """Every legal move, the best first. One that no search has reached is an even guess."""
    depth: int
    """The plies to which every move was searched; 0 if playouts guessed, or time ran out first."""
    playouts: int
    exact: bool
    """True if every move has its final value."""


def value_moves(
    game: AnyGame,
    *,
    time: float = 1.0,
    memory: float | str | None = None,
    progress: Callable[[MoveValues], object] | None = None,
    estimate: LearntEstimate | str | os.PathLike[str] | None = None,
) -> MoveValues:
    """Value each legal move, for `time` seconds in all. `progress` gets each better answer.

    With a learnt `estimate`, or its file, a guess is a share of the win.
    """
    clock = Clock(options.positive_number("time", time))
    megabytes = options.memory_bytes(memory, _DEFAULT_MEGABYTES) / (1 << 20)
    valuer = _Valuer(game, clock, time, megabytes, estimate)
    with limited_by(clock.remaining):
        for _ in valuer.rounds():
            if progress:
                progress(valuer.result())
            if clock.remaining() <= 0 or not valuer.unsettled():
                break
    return valuer.result()


@dataclass(frozen=True)
class _Child:
    name: str
    move: Any
    game: AnyGame


class _Valuer:
    def __init__(
        self, game: AnyGame, clock: Clock, time: float, megabytes: float, estimate: EstimateOption
    ) -> None:
        given, position = game, adapted(game)
        game = as_known_to_mover(between_teams(position))
        rules = prepare.rules_for(game)
        self._dice = rules.has_chance
        # Then a move has no one position after it that the mover may look at.
        self._only_guesses = bool(rules.table.features & Feature.UNCERTAIN)
        self._game, self._clock, self._time, self._megabytes = game, clock, time, megabytes
        self._players = player_count(game)
        with after_moves([]):
            self._player, offered = checked.turn(game), named_moves(game)
            self._seat = checked.seat(game)
        if self._player in (CHANCE, OVER):
            raise OutplayError("no player is to move here, so there are no moves to value")
        self._depth = self._playouts = 0
        narrow = len(offered) <= WIDEST_FOR_SCOUT
        self._deepens = self._players <= 2 and narrow and has_method(game, "estimate")
        self._deepens &= estimate is None and not self._only_guesses
        self._estimate = estimate
        self._found: dict[int, tuple[Value, MoveValue]] = {}
        self._children = [_Child(name, move, copy_game(game)) for name, move in offered]
        self._own_moves = [own_moves(given, position, [move])[0] for _, move in offered]
        for index, child in enumerate(self._children):
            self._note_unsearched(index)
            if self._only_guesses:
                continue
            with after_moves([child.name]):
                child.game.play(copy_move(child.move))
                if child.game.is_over():
                    margin = margin_of(checked.payoffs(child.game), self._player)
                    self._note(index, self._player, margin, proven=True, plies=0, exact=True)

    def unsettled(self) -> list[int]:
        return [index for index, (_, found) in self._found.items() if not found.exact]

    def result(self) -> MoveValues:
        exact = not self.unsettled()

        def merit(pair: tuple[Value, MoveValue]) -> Any:
            value, found = pair
            # A share of wins and a margin have no scale in common but the standing.
            standing = 0 if self._deepens or exact else found.standing
            return standing, value, found._is_searched

        moves = [found for _, found in sorted(self._found.values(), key=merit, reverse=True)]
        return MoveValues(self._seat, moves, self._depth, self._playouts, exact)

    def rounds(self) -> Iterator[None]:
        return self._deepen() if self._deepens else self._play_out()

    def _deepen(self) -> Iterator[None]:
        """Every move to the same depth, since guesses from different depths don't compare."""
        for depth in range(1, MAX_DEPTH + 1):
            scout = Scout(depth=depth, time=self._time, memory=self._megabytes)
            answers, unsettled = {}, self.unsettled()
            for index in unsettled:
                answer = self._search(index, scout.analyze)
                if answer.exact or answer.depth == depth or self._clock.remaining() > 0:
                    answers[index] = answer
                if self._clock.remaining() <= 0:
                    break
            is_complete = len(answers) == len(unsettled)
            if is_complete or depth == 1:
                for index, answer in answers.items():
                    self._note_analysis(index, answer)
            if not is_complete:
                return
            self._depth = depth + 1
            yield

    def _note_analysis(self, index: int, answer: Analysis) -> None:
        plies, exact = answer.plies, answer.exact
        # Short of an exact value, only a win or loss without dice is worth calling proven.
        decided = answer.value != 0 and not self._dice and self._players == 2
        proven = answer.value_kind == "margin" and (exact or decided)
        self._note(index, answer.player, answer.value, proven, plies, exact, answer.pv)

    def _play_out(self) -> Iterator[None]:
        """Playouts guess, and the solver replaces what guesses it can."""
        mcts = MCTS(
            time=self._time,
            threads=1,
            proofs=True,
            memory=self._megabytes / 2,
            estimate=self._estimate,
        )
        is_solvable = self._players <= 2 and not self._only_guesses
        solver = Solver(memory=self._megabytes / 2) if is_solvable else None
        seconds, finished = _FIRST_ROUND, False
        while solver or not finished:
            before = self._playouts
            if not finished:
                finished = self._guess(mcts, seconds)
                yield
            if solver:
                # Value iteration starts afresh each time, so the solver's turns must keep growing.
                turn = max(seconds, self._clock.elapsed() * _SOLVERS_SHARE)
                self._prove(solver, turn if finished else turn * _SOLVERS_SHARE)
                yield
            # The end of a round drops the playout in progress, so long playouts need long rounds.
            if seconds < _LONGEST_ROUND or self._playouts - before < _FEWEST_PLAYOUTS:
                seconds *= 2

    def _guess(self, mcts: MCTS, seconds: float) -> bool:
        """Whether more playouts would add nothing."""
        clock = Clock(seconds)
        with limited_by(clock.remaining):
            analysis = mcts.analyze(self._game)
        ended_early = clock.remaining() > 0
        assert analysis.learnt is not None
        self._playouts += analysis.playouts
        roots = {root.name: root for root in analysis.learnt.root_moves}
        best_line = line_names(self._game, analysis.pv)
        for index in self.unsettled():
            child = self._children[index]
            root = roots.get(child.name)
            if root and root.reward is not None and (root.visits or root.proven):
                line = best_line if best_line[0] == child.name else [child.name]
                value, found = self._found[index]
                share, text = root.reward, f"{root.reward:.0%}"
                found = replace(found, value=share, value_kind="reward", standing=share)
                self._found[index] = value, replace(found, text=text, line=line)
        return ended_early

    def _prove(self, solver: Solver, seconds: float) -> None:
        clock, unsettled = Clock(seconds), self.unsettled()
        unsettled.sort(key=lambda i: -self._found[i][1].standing)
        for index in unsettled:
            if clock.remaining() <= 0:
                return
            with limited_by(Clock(max(seconds / len(unsettled), _LEAST_TO_SOLVE)).remaining):
                found = self._search(index, solver.solve)
            if found.outcome == "draw" and found.margin is None:
                self._note_endless(index, found.pv)
            elif found._is_whole():
                self._note(index, found.player, found.margin, True, found.plies, True, found.pv)

    def _search(self, index: int, search: Callable[[AnyGame], Any]) -> Any:
        child = self._children[index]
        try:
            return search(child.game)
        except Exception as error:
            if moves_before(error) is not None:
                error.add_note(f"Those moves followed the move {child.name}")
            raise

    def _note_unsearched(self, index: int) -> None:
        child, alone = self._children[index], self._players == 1
        kind = Expectation if self._dice else Value
        self._found[index] = (
            kind.guess(0, alone=alone),
            MoveValue(
                move=self._own_moves[index],
                name=child.name,
                value=0,
                value_kind="guess",
                plies=None,
                exact=False,
                text=_UNSEARCHED,
                standing=even_reward(self._players, by_points=alone),
                line=[child.name],
            ),
        )

    def _note_endless(self, index: int, pv: list[Any]) -> None:
        """To a player alone, any ending is better than none."""
        self._note(index, 0, 0, True, None, True, pv)
        found = replace(self._found[index][1], text="never ends", standing=0.0)
        self._found[index] = Value.guess(-math.inf, alone=True), found

    def _note(
        self,
        index: int,
        whose: int,
        number: float,
        proven: bool,
        plies: int | None,
        exact: bool,
        pv: list[Any] | None = None,
    ) -> None:
        """Keep the value of the position after a move, as the player `whose` sees it."""
        child, alone = self._children[index], self._players == 1
        kind = Expectation if self._dice else Value
        value = (
            kind.result(number, plies, alone=alone) if proven else kind.guess(number, alone=alone)
        )
        value = (value if max(whose, 0) == self._player else -value).delayed()
        is_mean = self._dice and plies != 0
        if proven and not alone and not is_mean:
            standing = 0.5 if value.number == 0 else float(value.number > 0)
        else:
            lead = squash(value.number)
            # With dice a guess is a margin. Otherwise its scale is unknown, and usually wide.
            standing = (1 + (lead if self._dice else lead * abs(lead))) / 2
        self._found[index] = (
            value,
            MoveValue(
                move=self._own_moves[index],
                name=child.name,
                value=tidy(value.number),
                value_kind=value.kind,
                plies=value.plies,
                exact=exact,
                text=_wording(value, exact, is_mean),
                standing=standing,
                line=[child.name, *line_names(child.game, pv or [])],
            ),
        )


def _wording(value: Value, exact: bool, is_mean: bool) -> str:
    if not value.proven:
        return f"about {value.number:+.3g}" if value.number else "about 0"
    if is_mean:
        return f"{value.number:+.4g} on average"
    if exact:
        return str(value)
    return str(replace(value, plies=None)).replace(" by ", " by at least ")
