"""Playing a plan's games on Dask."""

import contextlib
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

from outplay.arena import connecting, guest
from outplay.arena.batches import Batch, in_order
from outplay.arena.plan import Plan, Ticket
from outplay.arena.referee import PlayedGame
from outplay.arena.shipping import CannotShip, pack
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
        self._tasks: set[Any] = set()
        self._closed = False
        self._checked: set[str] = set()
        self._threads = self._parcels_due = 0
        self._counted_at = self._answered_at = self._staffed_at = time.monotonic()

    def wait_for_a_worker(self) -> None:
        try:
            connecting.check_scheduler(self._client)
            deadline = time.monotonic() + FIRST_WORKER_SECONDS
            while not self._census():
                if time.monotonic() > deadline:
                    raise OutplayError(
                        f"the cluster at {self._address} has no workers. "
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
            tasks, self._tasks = list(self._tasks), set()
        for task in tasks:
            task.release()
        if self._checked and self._client.status == "running":
            with contextlib.suppress(Exception):  # workers also tidy up by themselves, later
                self._client.run(
                    guest.end,
                    self._name,
                    on_error="ignore",
                    callback_timeout=connecting.ANSWER_SECONDS,
                )

    def _census(self) -> int:
        """Count the workers' threads, and check any worker that is new."""
        client = self._client
        threads = client.sync(client.scheduler.ncores, callback_timeout=connecting.ANSWER_SECONDS)
        self._answered_at = time.monotonic()
        self._checked &= threads.keys()
        if new := [address for address in threads if address not in self._checked]:
            for address in connecting.check_workers(client, new):
                self._checked.add(address)
                self._parcels_due = max(self._parcels_due, 0) + 2 * threads[address]
        self._threads = sum(threads[address] for address in self._checked)
        if self._threads:
            self._staffed_at = time.monotonic()
        return self._threads

    def _send(self, tickets: list[Ticket], result: "Future[Batch]", *, with_parcel: bool) -> None:
        job = guest.Job(
            self._name,
            self._software,
            self._parcel if with_parcel else None,
            guest.squeezed(tickets),
        )
        with self._lock:
            if self._closed:
                return
            try:
                task = self._client.submit(job, key=f"outplay-{uuid.uuid4().hex}")
            except Exception as error:
                result.set_exception(self._lost(error))
                return
            self._tasks.add(task)
        # Not `result()` in Dask's one thread for callbacks: it waits if a worker has just died.
        collector = threading.Thread(
            target=self._collect, args=(task, tickets, result), daemon=True
        )
        task.add_done_callback(lambda _: None if self._closed else collector.start())

    def _collect(self, task: Any, tickets: list[Ticket], result: "Future[Batch]") -> None:
        from distributed import KilledWorker

        try:
            batch = task.result()
        except KilledWorker:  # Dask suspects a task whose workers keep dying, but it runs no bot
            batch = None
        except Exception as error:
            if task.status == "error":
                failure = OutplayError(f"a worker of {self._address} can't play: {error}")
            else:
                failure = self._lost(error)
            result.set_exception(failure)
            return
        finally:
            with self._lock:
                self._tasks.discard(task)
        task.release()
        if batch is None:
            self._send(tickets, result, with_parcel=True)
        else:
            result.set_result(batch)

    def _lost(self, error: Exception) -> OutplayError:
        cause = connecting.cause_of(error)
        return OutplayError(f"the cluster at {self._address} doesn't answer ({cause})")
