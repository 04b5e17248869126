"""`learn`: from what the user gave, through self-play and a match, to a file."""

import contextlib
import math
import os
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from outplay import prepare
from outplay.arena.playing.plan import Origin, Plan, Ticket, first_position
from outplay.arena.running.progress_bar import games_bar
from outplay.engine.threads import Clock
from outplay.errors import OptionError
from outplay.game import AnyGame
from outplay.kinds import between_teams
from outplay.learning.measuring import MOST_GAMES, ClosingMatch
from outplay.learning.result import Learning, Measurement
from outplay.loading.games import find_game
from outplay.network.estimate import LearntEstimate, Trial, read_estimate
from outplay.network.identity import require_same_rules
from outplay.network.session import Session, untrained
from outplay.rules.table import Rules
from outplay.support import atomic_writes, options

_DEFAULT_SECONDS = 60.0
_SAVE_SECONDS = 30.0
_MATCH_SHARE, _LEAST_MATCH_SECONDS = 0.25, 5.0
_OPENING_PLIES, _MOST_PLIES = 2, 1_000
_TWINS = 3


def learn(
    game: AnyGame,
    time: float | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    games: int | None = None,
    threads: int | None = None,
    resume: bool | str | os.PathLike[str] | LearntEstimate = True,
    match: bool = True,
    seed: int = 0,
    position: str | None = None,
    moves: str | None = None,
    compile: bool = True,
    progress: Callable[[Learning], object] | bool | None = None,
) -> Learning:
    """Learn an estimate for `game` by self-play, and measure it against what there was before.

    time: seconds of learning; 60 if no limit is given. Compiling and the match come on top.
    out: the file to write, also now and then and on Ctrl-C. Without it, Ctrl-C ends this call
        with what has been learnt so far.
    games: of self-play. As the only limit and with one thread, one seed gives one result.
    threads: by default every core with `time`, and otherwise one.
    resume: True goes on from `out` if that exists, and False starts afresh. Or give an estimate,
        or its file, to go on from.
    match: False leaves out the closing match.
    position, moves: where every game starts, as for `load`.
    compile: False runs the rules in CPython, as for a debugger.
    progress: True for a progress bar, or a function to call five times a second.
    """
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise OptionError(f"progress must be True, False or a function, not {progress!r}")
    if time is None and games is None:
        time = _DEFAULT_SECONDS
    learner = _Learner(
        seconds=None if time is None else options.positive_number("time", time),
        games=None if games is None else options.whole_number("games", games, 1),
        threads=options.all_threads() if threads is None and time else options.threads(threads),
        compile=options.switch("compile", compile),
        file=None if out is None else _writable(out),
        progress=progress,
        plan=_plan(game, position, moves, options.seed(seed) or 0),
    )
    wants_match = options.switch("match", match)
    learner.earlier = _earlier(resume, learner.file, learner.plan.game)
    try:
        learner.train(game)
        if wants_match:
            learner.measure()
    except KeyboardInterrupt as interrupt:
        if not (learner.result and learner.result.games):
            raise
        learner.keep(learner.result)
        if learner.file:
            interrupt.add_note(f"What has been learnt so far is kept in {learner.file}.")
            raise
    assert learner.result
    return learner.result


def _writable(out: str | os.PathLike[str]) -> str:
    """Found out now, and not after the work."""
    if not isinstance(out, str | os.PathLike):
        raise OptionError(f"out must be the name of a file, not {out!r}")
    atomic_writes.require_writable(out)
    name = os.fspath(out)
    if not name.lower().endswith(".npz") and _has_content(name):  # it may be the rules
        try:
            read_estimate(name)
        except OptionError:
            raise OptionError(
                f"{name} exists and is no estimate, so it is left as it is. Name a .npz file"
            ) from None
    return name


def _plan(game: AnyGame, position: str | None, moves: str | None, seed: int) -> Plan:
    start, maker, _ = first_position(game, position, moves, None)
    if start.is_over():
        raise OptionError("the game is already over in the position given")
    origin = Origin(None, position, moves)
    return Plan(start, [], 0, seed, _OPENING_PLIES, _MOST_PLIES, origin=origin, maker=maker)


def _earlier(resume: object, file: str | None, game: AnyGame) -> LearntEstimate | None:
    if isinstance(resume, str | os.PathLike):
        resume = read_estimate(resume)
    if isinstance(resume, LearntEstimate):
        require_same_rules(resume, between_teams(game))
        return resume
    if not (options.switch("resume", resume) and file and _has_content(file)):
        return None
    try:
        return _earlier(file, file, game)
    except OptionError as error:
        error.add_note("To replace that file, start afresh: --fresh, or resume=False in Python.")
        raise


def _has_content(file: str) -> bool:
    return (path := Path(file).expanduser()).exists() and path.stat().st_size > 0


@dataclass
class _Learner:
    seconds: float | None
    games: int | None
    threads: int
    compile: bool
    file: str | None
    progress: Callable[[Learning], object] | bool | None
    plan: Plan
    """Where games start. It has no entrants."""
    earlier: LearntEstimate | None = None
    result: Learning | None = None
    _session: Session | None = None
    _compiled: bool = False

    def train(self, given: Any) -> None:
        start = between_teams(self.plan.game)

        def job(rules: Rules) -> None:
            self._compiled = rules.compiled
            if self._session is None:
                first = self.earlier or untrained(start, rules, self._twins(given), self.plan.seed)
                self._session = Session(first, self.seconds, self.games, self.plan.seed)
            with self._watching(self._session) as tick:
                self._session.run(rules, self._deal, self.threads, tick)

        try:
            prepare.run(start, job, compile=self.compile)
        finally:
            self.result = self._snapshot(self._session) if self._session else None
        assert self.result
        self.keep(self.result)

    def measure(self) -> None:
        result, session = self.result, self._session
        assert result
        assert session
        seconds = max(_MATCH_SHARE * result.seconds, _LEAST_MATCH_SECONDS)
        plies, compiled = session.plies / session.games, result.compiled
        jobs = min(self.threads, options.all_threads())
        closing = ClosingMatch(self.plan, seconds, jobs, plies, compiled, self.compile)
        if self.earlier and self.earlier._unless_beaten():
            against_earlier = self._play(closing, result.estimate, self.earlier)
            if against_earlier.verdict == "worse":
                self.keep(replace(result, estimate=self.earlier, matches=[against_earlier]))
                return
            result = self.result = replace(result, matches=[against_earlier])
        found = self._play(closing, result.estimate, None)
        estimate = replace(result.estimate, _trial=Trial(found.games, found.score - found.even))
        self.keep(replace(result, estimate=estimate, matches=[*result.matches, found]))

    def keep(self, result: Learning) -> None:
        self.result = result
        if self.file:
            result.estimate.save(self.file)

    def _play(
        self, closing: ClosingMatch, new: LearntEstimate, old: LearntEstimate | None
    ) -> Measurement:
        with self._bar(MOST_GAMES, "games") as show:
            return closing.play(
                new, old, lambda now: show(now.games, lambda: f"the estimate has {now.score:.0%}")
            )

    def _deal(self, dealer: random.Random) -> AnyGame:
        return between_teams(self.plan.start(Ticket((0,), -1 - dealer.getrandbits(62))))

    def _twins(self, given: Any) -> list[AnyGame]:
        """Made apart from the start, so that what a constructor varies isn't taken for a rule."""
        if not isinstance(given, str | os.PathLike | type):
            return []
        maker = self.plan.maker or find_game(given)
        return [between_teams(maker.at(deal=deal)) for deal in range(1, _TWINS + 1)]

    def _snapshot(self, session: Session) -> Learning:
        return Learning(
            estimate=replace(session.estimate(), _name=self.file or "learnt"),
            games=session.games,
            positions=session.positions,
            seconds=session.clock.elapsed(),
            compiled=self._compiled,
            file=self.file,
            earlier_games=self.earlier._experience.games if self.earlier else 0,
        )

    @contextlib.contextmanager
    def _watching(self, session: Session) -> Iterator[Callable[[], None]]:
        total = math.ceil(self.seconds or self.games or 0)
        due = Clock(_SAVE_SECONDS)

        def tick() -> None:
            nonlocal due
            show(int(total * session.share_done), lambda: f"{session.games:,} games of self-play")
            if callable(self.progress):
                self.progress(self._snapshot(session))
            if due.remaining() <= 0 and session.games:
                self.keep(self._snapshot(session))
                due = Clock(_SAVE_SECONDS)

        with self._bar(total, "seconds" if self.seconds else "games") as show:
            yield tick

    def _bar(self, total: int, unit: str) -> contextlib.AbstractContextManager[Callable[..., Any]]:
        if self.progress is True:
            return games_bar(total, unit)
        return contextlib.nullcontext(lambda done, describe: None)
