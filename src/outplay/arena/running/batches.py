"""Handing out tickets a batch at a time, and putting the games back in order."""

import itertools
import queue
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import NamedTuple

from outplay.arena.playing.plan import Plan, Ticket
from outplay.arena.playing.referee import PlayedGame

MOST_IN_A_BATCH = 1000
MOST_HELD = 20_000
"""Finished games that may wait for an earlier one, before workers are left idle."""

_BATCHES_A_WORKER = 2  # so that the next is at hand when one is finished
_GROWTH = 4
_WAKE_SECONDS = 0.2  # Ctrl-C may land on another thread, and then doesn't end a wait


class Forfeit(NamedTuple):
    """A game whose process was lost, as its watcher saw it."""

    ticket: Ticket
    seat: int
    moves: list[str]
    reason: str


class Batch(NamedTuple):
    games: list[PlayedGame | Forfeit]
    error: Exception | None
    """What stopped the game after these."""
    seconds: float


def in_order(
    plan: Plan,
    tickets: Iterator[Ticket],
    submit: Callable[[list[Ticket]], "Future[Batch]"],
    count_workers: Callable[[], int],
    batch_seconds: float,
) -> Iterator[PlayedGame]:
    """The games, up to the first error in the order of the tickets, which is then raised.

    `count_workers` is called at least a few times a second during a wait, and may raise.
    """
    sent: deque[Future[Batch]] = deque()
    running: set[Future[Batch]] = set()
    finished: queue.Queue[Future[Batch]] = queue.Queue()
    size, held, failed = 1, 0, False
    while True:
        room = (
            0 if failed or held > MOST_HELD else _BATCHES_A_WORKER * count_workers() - len(running)
        )
        for _ in range(room):
            if not (some := list(itertools.islice(tickets, size))):
                break
            sent.append(future := submit(some))
            running.add(future)
            future.add_done_callback(finished.put)
        if not sent:
            return
        if sent[0] not in running:
            batch = sent.popleft().result()
            held -= len(batch.games)
            yield from (_as_played(plan, game) for game in batch.games)
            if batch.error:
                raise batch.error
            continue
        try:
            future = finished.get(timeout=_WAKE_SECONDS)
        except queue.Empty:
            count_workers()
            continue
        running.remove(future)
        games, error, seconds = future.result()
        held, failed = held + len(games), failed or error is not None
        growth = min(batch_seconds / seconds, _GROWTH)
        size = max(1, min(int(len(games) * growth), MOST_IN_A_BATCH))


def _as_played(plan: Plan, game: PlayedGame | Forfeit) -> PlayedGame:
    if isinstance(game, PlayedGame):
        return game
    ticket, seat, moves, reason = game
    return PlayedGame(ticket, plan.seating(ticket), moves, None, seat, reason)
