"""Reaching a Dask cluster, and finding out whether it can play."""

import asyncio
import contextlib
import importlib.metadata
import platform
import re
import warnings
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from outplay.errors import OptionError, OutplayError

ANSWER_SECONDS = 5

_ADDRESS = re.compile(r"(?:(tcp|tls|ws|wss)://)?([\w.-]+|\[[\da-f:.]+\]):(\d{1,5})/?", re.A)
_HIGHEST_PORT = 65_535


@contextlib.contextmanager
def connected(cluster: object) -> Iterator[Any]:
    """A client for an address, or the user's own client, which stays open."""
    address = _address(cluster) if isinstance(cluster, str) else None
    try:
        from distributed import Client
        from distributed.versions import VersionMismatchWarning
    except ImportError:
        raise OptionError('a cluster needs Dask: pip install ".[cluster]"') from None
    if address is None:
        if not isinstance(cluster, Client) or cluster.asynchronous:
            raise OptionError(f"cluster must be an address or a Dask Client, not {cluster!r}")
        yield cluster
        return
    try:
        with ThreadPoolExecutor(1) as thread:  # a notebook's own thread already has an event loop
            thread.submit(asyncio.run, _greet(address)).result()
        with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
            client = Client(address, timeout=ANSWER_SECONDS, set_as_default=False, name="outplay")
    except Exception as error:
        raise OutplayError(
            f"no Dask scheduler answers at {address} ({cause_of(error)}). "
            "Start one with: dask scheduler"
        ) from None
    try:
        yield client
    finally:
        with contextlib.suppress(Exception):  # the scheduler may be gone
            client.close(timeout=ANSWER_SECONDS)


def cause_of(error: BaseException) -> str:
    if isinstance(error, TimeoutError):
        return "no reply in time"
    return str(error.__cause__ or error).partition("\n")[0].rpartition(">: ")[2] or repr(error)


async def _greet(address: str) -> None:
    """A `Client` would wait for ever on a port that is open but silent."""
    from distributed import Security, rpc

    security = Security().get_connection_args("client")
    async with rpc(address, connection_args=security, timeout=ANSWER_SECONDS) as peer:
        identity = await asyncio.wait_for(peer.identity(), ANSWER_SECONDS + 1)
    if identity["type"] in ("Worker", "Nanny"):
        raise ValueError("that is a worker's address")


def _address(text: str) -> str:
    found = _ADDRESS.fullmatch(text.strip().lower())
    if not found or not 0 < int(found[3]) <= _HIGHEST_PORT:
        raise OptionError(
            f"cluster must be a scheduler's address, such as tcp://10.0.0.5:8786, not {text!r}"
        )
    return f"{found[1] or 'tcp'}://{found[2]}:{found[3]}"


def check_scheduler(client: Any) -> None:
    """The scheduler unpacks each task, so it needs Outplay too."""

    def ask(*call: Any) -> Any:
        return client.sync(client._run_on_scheduler, *call, callback_timeout=ANSWER_SECONDS)

    python = ask(platform.python_version)
    try:
        outplay = ask(importlib.metadata.version, "outplay")
    except ImportError:
        outplay = None
    compare("the scheduler", (python, outplay), software())


def ask_scheduler(client: Any, operation: str) -> Any:
    return client.sync(getattr(client.scheduler, operation), callback_timeout=ANSWER_SECONDS)


def check_worker(client: Any, address: str) -> "Future[bool]":
    """Whether it answers. Only standard functions are sent, as any Python has them."""

    async def ask(*call: Any) -> Any:
        return (await client._run(*call, workers=[address], on_error="return")).get(address)

    async def check() -> bool:
        try:
            python = await ask(platform.python_version)
            outplay = await ask(importlib.metadata.version, "outplay")
        except OSError:
            return False
        if not (isinstance(python, str) and isinstance(outplay, str | ImportError)):
            return False
        compare(f"the worker at {address}", (python, outplay), software())
        return True

    return asyncio.run_coroutine_threadsafe(check(), client.loop.asyncio_loop)


def software() -> tuple[str, str]:
    """The versions of Python and Outplay in this process."""
    return platform.python_version(), importlib.metadata.version("outplay")


def compare(who: str, theirs: tuple[str, object], clients: tuple[str, str]) -> None:
    (python, outplay), (our_python, our_outplay) = theirs, clients
    if python.split(".")[:2] != our_python.split(".")[:2]:
        problem = f"has Python {python}, but this is {our_python}"
    elif not isinstance(outplay, str):
        problem = "doesn't have Outplay"
    elif outplay != our_outplay:
        problem = f"has Outplay {outplay}, but this is {our_outplay}"
    else:
        return
    raise OutplayError(
        f"{who} {problem}. Every machine needs Python {our_python.rpartition('.')[0]}, and "
        f"Outplay {our_outplay} with the cluster extra"
    )
