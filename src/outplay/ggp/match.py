"""One match: passing on the manager's moves, and having ours before the clock runs out."""

import logging
import threading
import time
from multiprocessing.connection import wait
from typing import Any

from outplay.errors import OptionError, OutplayError, RulesError
from outplay.gdl import kif
from outplay.gdl.sheet import DICE, read_sheet
from outplay.ggp.pool import Pool, Worker
from outplay.ggp.spelling import Speller
from outplay.ggp.worker import SOURCE, Report, Setup, Turn

log = logging.getLogger("outplay.ggp")

_LEAST_MARGIN, _MARGIN_SHARE, _MOST_MARGIN = 0.35, 0.1, 2.0  # of a clock, left for the network


def _usable(clock: float) -> float:
    return max(clock - min(max(clock * _MARGIN_SHARE, _LEAST_MARGIN), _MOST_MARGIN), clock / 2)


class Match:
    """All reasoning is done in other processes, as it may take any time and can't be interrupted.

    The main worker grounds the sheet. Whenever it hasn't found the position by half of a clock, a
    backup that uses the prover stands in until it has caught up.
    """

    def __init__(
        self, rules: str, role: str, play_clock: float, options: dict[str, Any], pool: Pool
    ) -> None:
        sheet = read_sheet(rules, SOURCE)
        roles = [sheet.spelt(term) for term in sheet.roles]
        if role.lower() not in map(str.lower, roles):
            raise OptionError(f"there is no role {role}; the sheet has {', '.join(roles)}")
        seat = list(map(str.lower, roles)).index(role.lower())
        dice = sheet.roles.index(DICE) if DICE in sheet.roles and role.lower() != DICE else None
        self.play_clock, self._pool = play_clock, pool
        self._setup = Setup(rules, seat, dice, options | {"time": _usable(play_clock)})
        self._role = sheet.roles[seat]
        self._speller = Speller([form.term for form in kif.read(rules, SOURCE)])
        self._turns: list[Turn] = []
        self._main: Worker | None = None
        self._backup: Worker | None = None
        self._ended = False
        self._lock = threading.Lock()  # `end` comes from another request's thread

    def prepare(self, received: float, start_clock: float) -> None:
        """Use the start clock. Raises if the sheet turns out to be unplayable."""
        if clashes := self._speller.clashes():
            log.warning("Each pair is taken for one symbol, unlike in ggp-base: %s", clashes)
        self._hire(ground=True)
        self._ask(None, received, start_clock)

    def play(self, received: float, joint: list[str] | None) -> str:
        """Our move after the manager's. If those aren't legal, nothing changes."""
        if (move := self._ask(joint, received, self.play_clock)) is None:
            log.warning("No legal move was found in time, so the manager will choose one")
            return "nil"
        return kif.written(self._speller.move(self._role, kif.read(move, SOURCE)[0].term))

    def end(self) -> None:
        with self._lock:
            self._ended = True
        for worker in self._workers():
            worker.kill()

    def _ask(self, joint: list[str] | None, received: float, clock: float) -> str | None:
        """The best move that has been reported by the deadline."""
        turn = Turn(len(self._turns), joint, received + _usable(clock))
        self._turns.append(turn)
        for worker in self._workers():
            worker.send(turn)
        best, may_hire, halfway = None, self._backup is None, (received + turn.deadline) / 2
        while (now := time.monotonic()) < turn.deadline and not self._ended:
            if may_hire and (now >= halfway or self._main is None):
                self._hire(ground=False)
                may_hire = False
            report = self._next_report(turn, (halfway if may_hire else turn.deadline) - now)
            if report:
                if report.refusal:
                    raise report.refusal
                best, may_hire = report.move or best, False
                if report.final and (turn.number or not self._backup):  # or grounding has the rest
                    break
            elif not (may_hire or self._workers()):
                break
        return best

    def _next_report(self, turn: Turn, seconds: float) -> Report | None:
        """None if the time passes, or the next message is about something else."""
        workers = self._workers()
        ready = wait([worker.connection for worker in workers], seconds)
        if (worker := next((each for each in workers if each.connection in ready), None)) is None:
            return None
        message = worker.receive()
        if isinstance(message, Report):
            if message.turn != turn.number:
                return None
            if worker is self._main and self._backup:
                self._dismiss(self._backup)
            return message
        if isinstance(message, OutplayError):
            if isinstance(message, RulesError) and worker is self._main and not turn.number:
                raise message
            self._dismiss(worker)
        if not self._ended:
            log.warning("%s", message)
        return None

    def _workers(self) -> list[Worker]:
        return [worker for worker in (self._main, self._backup) if worker]

    def _hire(self, ground: bool) -> None:
        with self._lock:
            if self._ended:
                return
            worker = self._pool.take()
            worker.send(self._setup._replace(ground=ground))
            for turn in self._turns:
                worker.send(turn)
            if ground:
                self._main = worker
            else:
                self._backup = worker

    def _dismiss(self, worker: Worker) -> None:
        worker.kill()
        if worker is self._main:
            self._main = None
        else:
            self._backup = None
