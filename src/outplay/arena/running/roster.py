"""Which of a cluster's workers can be given games."""

import concurrent.futures
import time
from dataclasses import dataclass
from typing import Any

from outplay.arena.running import connecting

SILENT_SECONDS = 15.0
"""Without a heartbeat. Dask itself waits five minutes before it drops a worker."""


@dataclass
class _Worker:
    threads: int
    check: "concurrent.futures.Future[bool]"
    heartbeat: float = 0.0
    """By the scheduler's clock."""
    heard_at: float = 0.0
    """By ours."""


class Roster:
    """Each worker is checked on its own, so that one that is stopped holds up no other."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._workers: dict[str, _Worker] = {}
        self.ready: dict[str, int] = {}
        """The threads of each worker that has the right software and is alive."""
        self.silent: list[str] = []

    def __len__(self) -> int:
        return len(self._workers)

    def update(self, patience: float = 0) -> None:
        """Wait up to `patience` seconds for the checks. Raises if a worker has other software."""
        listed = connecting.ask_scheduler(self._client, "identity")["workers"]
        now = time.monotonic()
        for address in self._workers.keys() - listed.keys():
            self._workers.pop(address).check.cancel()
        for address, details in listed.items():
            worker = self._workers.get(address)
            if worker is None or (worker.check.done() and not worker.check.result()):
                check = connecting.check_worker(self._client, address)
                worker = self._workers[address] = worker or _Worker(details["nthreads"], check)
                worker.check = check
            if worker.heartbeat != details["last_seen"]:
                worker.heartbeat, worker.heard_at = details["last_seen"], now
        concurrent.futures.wait([worker.check for worker in self._workers.values()], patience)
        self.silent = [
            address
            for address, worker in self._workers.items()
            if now - worker.heard_at > SILENT_SECONDS
        ]
        self.ready = {
            address: worker.threads
            for address, worker in self._workers.items()
            if worker.check.done() and worker.check.result() and address not in self.silent
        }

    def restriction(self) -> list[str] | None:
        """The workers to keep a task to, or None to leave the choice to Dask."""
        return list(self.ready) if 0 < len(self.ready) < len(self._workers) else None

    def stranded_keys(self) -> set[str]:
        """Of the tasks that a silent worker is running, or whose results it holds."""
        if not self.silent:
            return set()
        places = [connecting.ask_scheduler(self._client, op) for op in ("processing", "has_what")]
        return {key for keys in places for address in self.silent for key in keys.get(address, ())}

    def close(self) -> None:
        for worker in self._workers.values():
            worker.check.cancel()
