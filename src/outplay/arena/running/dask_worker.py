"""What runs in a Dask worker: it keeps a pool for each match, so no user's code runs in it."""

import pickle
import threading
import time
import zlib
from dataclasses import dataclass, field

from outplay.arena.playing.plan import Ticket
from outplay.arena.running import connecting
from outplay.arena.running.batches import Batch
from outplay.arena.running.pool import Pool

_IDLE_SECONDS = 60.0  # a client that is killed never says that its match is over
_SWEEP_SECONDS = 5.0


@dataclass
class _Match:
    pool: Pool
    tasks: int = 0
    used_at: float = field(default_factory=time.monotonic)


_lock = threading.Lock()
_matches: dict[str, _Match] = {}


@dataclass
class Job:
    """One object, as Dask would search a list of arguments for tasks of its own."""

    name: str
    software: tuple[str, str]
    parcel: bytes | None = field(repr=False)
    tickets: bytes = field(repr=False)
    """From `squeezed`."""

    def __call__(self) -> Batch | None:
        if self.parcel is not None:  # a worker that joins late gets tasks before it is checked
            connecting.compare("it", connecting.software(), self.software)
        return _play(self.name, self.parcel, pickle.loads(zlib.decompress(self.tickets)))


def squeezed(tickets: list[Ticket]) -> bytes:
    """The scheduler keeps its last thousand messages to each worker, so they should be small."""
    return zlib.compress(pickle.dumps(tickets))


def _play(name: str, parcel: bytes | None, tickets: list[Ticket]) -> Batch | None:
    """The games, or None if this worker has yet to be sent the parcel."""
    with _lock:
        if name not in _matches:
            if parcel is None:
                return None
            _admit(name, Pool(parcel, one_start_at_a_time=True))
        match = _matches[name]
        match.tasks += 1
    try:
        return match.pool.play(tickets)
    finally:
        with _lock:
            match.tasks -= 1
            match.used_at = time.monotonic()


def end(name: str) -> None:
    """End a match's processes. Its closed pool stays a while, to turn away late tasks."""
    with _lock:
        if name not in _matches:
            _admit(name, Pool(b""))
        _matches[name].pool.close()


def _admit(name: str, pool: Pool) -> None:
    match = _matches[name] = _Match(pool)

    def close_when_idle() -> None:
        while True:
            time.sleep(_SWEEP_SECONDS)
            with _lock:
                if not match.tasks and time.monotonic() - match.used_at > _IDLE_SECONDS:
                    _matches.pop(name).pool.close()
                    return

    threading.Thread(target=close_when_idle, name="outplay-sweep", daemon=True).start()
