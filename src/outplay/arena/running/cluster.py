"""Playing a plan's games on Dask."""

import contextlib
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any, NamedTuple

from outplay.arena.playing.plan import Plan, Ticket
from outplay.arena.playing.referee import PlayedGame
from outplay.arena.running import connecting, dask_worker
from outplay.arena.running.batches import Batch, in_order
from outplay.arena.running.roster import Roster
from outplay.arena.running.shipping import CannotShip, pack
from outplay.errors import OptionError, OutplayError

FIRST_WORKER_SECONDS = 3.0
NEXT_WORKER_SECONDS = 60.0
"""How long to wait when the last worker is lost, as another may be on its way."""

_BATCH_SECONDS = 0.5  # a task costs the scheduler about a millisecond
_CENSUS_SECONDS = 1.0
_SILENT_SECONDS = 15.0
_POLL_SECONDS = 0.1


def play_on_cluster(plan: Plan, tickets: Iterator[Ticket], cluster: object) -> Iterator[PlayedGame]:
    """The games, in the order of `tickets`. `cluster` is a scheduler's address or a `Client`."""
    try:
        with (
            connecting.connected(cluster) as client,
            contextlib.closing(_Dispatcher(client, pack(plan))) as dispatcher,
        ):
            dispatcher.wait_for_a_worker()
            yield from in_order(
                plan, tickets, dispatcher.submit, dispatcher.count_threads, _BATCH_SECONDS
            )
    except CannotShip as problem:
        raise OptionError(f"these games can't be played on a cluster: {problem}") from None


class _Order(NamedTuple):
    tickets: list[Ticket]
    result: "Future[Batch]"
    workers: list[str] | None
    """Those that may run it, if not all."""


class _Dispatcher:
    """Keeps one task on the cluster for each unfinished batch, and nothing else.

    The parcel goes with a worker's first tasks and stays there. As a dependency of every task it
    would draw them all to one worker.
    """

    def __init__(self, client: Any, parcel: bytes) -> None:
        self._client, self._parcel = client, parcel
        self._name = uuid.uuid4().hex
        self._address = getattr(client.scheduler, "address", "the client given")
        self._software = connecting.software()
        self._lock = threading.Lock()
        self._tasks: dict[Any, _Order] = {}
        self._closed = False
        self._roster = Roster(client)
        self._threads = self._parcels_due = 0
        self._counted_at = self._answered_at = self._staffed_at = time.monotonic()

    def wait_for_a_worker(self) -> None:
        try:
            connecting.check_scheduler(self._client)
            deadline = time.monotonic() + FIRST_WORKER_SECONDS
            while not self._census(connecting.ANSWER_SECONDS):
                if time.monotonic() > deadline:
                    which = " that answer" if len(self._roster) else ""
                    raise OutplayError(
                        f"the cluster at {self._address} has no workers{which}. "
                        f"Start some with: dask worker {self._address}"
                    )
                time.sleep(_POLL_SECONDS)
        except OutplayError:
            raise
        except Exception as error:
            raise self._lost(error) from None

    def count_threads(self) -> int:
        now = time.monotonic()
        if now - self._counted_at > _CENSUS_SECONDS:
            try:
                if not self._census() and now - self._staffed_at > NEXT_WORKER_SECONDS:
                    raise OutplayError(f"the cluster at {self._address} has lost all its workers")
            except OutplayError:
                raise
            except Exception as error:
                if self._client.status != "running" or now - self._answered_at > _SILENT_SECONDS:
                    raise self._lost(error) from None
            finally:
                self._counted_at = time.monotonic()
        return max(self._threads, 1)

    def submit(self, tickets: list[Ticket]) -> "Future[Batch]":
        result: Future[Batch] = Future()
        self._parcels_due -= 1
        self._send(tickets, result, with_parcel=self._parcels_due >= 0)
        return result

    def close(self) -> None:
        with self._lock:
            self._closed = True
            tasks, self._tasks = list(self._tasks), {}
        for task in tasks:
            task.release()
        self._roster.close()
        if self._roster.ready and self._client.status == "running":
            with contextlib.suppress(Exception):  # workers also tidy up by themselves, later
                self._client.run(
                    dask_worker.end,
                    self._name,
                    workers=self._roster.restriction(),
                    on_error="ignore",
                    callback_timeout=connecting.ANSWER_SECONDS,
                )

    def _census(self, patience: float = 0) -> int:
        """Count the threads of the workers that can play, and take work from those that can't."""
        roster, known = self._roster, self._roster.ready
        roster.update(patience)
        self._answered_at = time.monotonic()
        for address in roster.ready.keys() - known.keys():
            self._parcels_due = max(self._parcels_due, 0) + 2 * roster.ready[address]
        self._threads = sum(roster.ready.values())
        if self._threads:
            self._staffed_at = time.monotonic()
            self._resend_stranded()
        return self._threads

    def _resend_stranded(self) -> None:
        keys, ready = self._roster.stranded_keys(), self._roster.ready.keys()
        with self._lock:
            stranded = [
                task
                for task, order in self._tasks.items()
                if task.key in keys
                or (keys and task.done())  # Dask fetches results together, so one holds up others
                or (order.workers and ready.isdisjoint(order.workers))
            ]
        for task in stranded:
            if order := self._withdraw(task):
                self._send(order.tickets, order.result, with_parcel=True)

    def _withdraw(self, task: Any) -> _Order | None:
        """Its order goes to one caller only, so that no batch is counted twice."""
        with self._lock:
            order = self._tasks.pop(task, None)
        if order:
            task.release()
        return order

    def _send(self, tickets: list[Ticket], result: "Future[Batch]", *, with_parcel: bool) -> None:
        job = dask_worker.Job(
            self._name,
            self._software,
            self._parcel if with_parcel else None,
            dask_worker.squeezed(tickets),
        )
        workers = self._roster.restriction()
        with self._lock:
            if self._closed:
                return
            try:
                task = self._client.submit(job, key=f"outplay-{uuid.uuid4().hex}", workers=workers)
            except Exception as error:
                result.set_exception(self._lost(error))
                return
            self._tasks[task] = _Order(tickets, result, workers)
        # Not `result()` in Dask's one thread for callbacks: it waits if a worker has just died.
        collector = threading.Thread(target=self._collect, args=(task,), daemon=True)
        task.add_done_callback(lambda _: collector.start() if task in self._tasks else None)

    def _collect(self, task: Any) -> None:
        from distributed import KilledWorker

        batch = failure = None
        try:
            batch = task.result()
        except KilledWorker:  # Dask suspects a task whose workers keep dying, but it runs no bot
            pass
        except Exception as error:
            if task.status == "error":
                failure = OutplayError(f"a worker of {self._address} can't play: {error}")
            else:
                failure = self._lost(error)
        if (order := self._withdraw(task)) is None:
            return
        if failure:
            order.result.set_exception(failure)
        elif batch is None:
            self._send(order.tickets, order.result, with_parcel=True)
        else:
            order.result.set_result(batch)

    def _lost(self, error: Exception) -> OutplayError:
        cause = connecting.cause_of(error)
        return OutplayError(f"the cluster at {self._address} doesn't answer ({cause})")
