"""Linux and macOS."""

import contextlib
import ctypes
import mmap
import os
import resource
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

WAKING_SIGNAL: int = signal.SIGURG
"""One that ends a sleep of the main thread."""
HAS_JITLINK = True
PASSES_WIDE_INTEGERS_BY_ADDRESS = False

_WATCH_SECONDS = 0.2
_PR_SET_PDEATHSIG = 1
_GUARD = "import os; os.read(0, 1); os.killpg(0, 9)"


def cache_home() -> Path:
    return Path(os.path.expanduser("~/.cache"))


def installed_memory() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


def private_memory(size: int) -> mmap.mmap:
    return mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)


def shared_memory(size: int, handle: int | None = None) -> tuple[mmap.mmap, int | None]:
    """New memory, and a handle to give a child and then `release`; or in the child, the same."""
    if handle is not None:
        memory = mmap.mmap(handle, size)
        release(handle)
        return memory, None
    if hasattr(os, "memfd_create"):  # not on macOS, nor in conda's builds for Linux
        handle = os.memfd_create("outplay")  # needs no room on a disk
    else:
        with tempfile.TemporaryFile() as file:
            handle = os.dup(file.fileno())
    os.ftruncate(handle, size)
    return mmap.mmap(handle, size), handle


def release(handle: int) -> None:
    os.close(handle)


def inherited_connection(handle: int) -> Any:
    os.set_inheritable(handle, False)  # or a child of this process would hide its death
    return Connection(handle)


def native_symbols() -> dict[str, int]:
    """Functions that native code calls, and that the process doesn't have by that name."""
    return {}


def around_forks(**hooks: Callable[[], object]) -> None:
    os.register_at_fork(**hooks)


def wake_main_thread() -> None:
    signal.pthread_kill(threading.main_thread().ident or 0, WAKING_SIGNAL)


def needs_a_shell(program: str) -> bool:
    return False


class ProcessTree:
    """A child and all that it starts, out of reach of Ctrl-C.

    It doesn't outlive this process, if it is `foreign` or else calls `end_with`.
    """

    def __init__(
        self,
        command: Sequence[str],
        *,
        handles: Sequence[int] = (),
        foreign: bool = False,
        **streams: Any,
    ) -> None:
        # However this process ends, the guard's input closes, and it kills the group.
        guarding = [sys.executable, "-I", "-S", "-c", _GUARD]
        self._guard = None
        if foreign:
            self._guard = subprocess.Popen(guarding, stdin=subprocess.PIPE, process_group=0)
        group = {"process_group": self._guard.pid} if self._guard else {"start_new_session": True}
        try:
            self.process = subprocess.Popen(command, pass_fds=handles, **streams | group)
        except BaseException:
            if self._guard:
                self._guard.communicate()
            raise
        self._group: int | None = (self._guard or self.process).pid

    def kill(self) -> None:
        group, self._group = self._group, None  # later, another may have its number
        if group is not None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(group, signal.SIGKILL)
        self.process.kill()  # it may have left the group
        self.process.wait()
        if self._guard and group is not None:
            self._guard.communicate()


def end_with(parent: int, *, at_once: bool = False) -> None:
    """In the root of a `ProcessTree`: kill the tree once `parent` is gone.

    `at_once` works even while C code holds the interpreter, but counts the parent as gone when
    the thread that started this process ends.
    """

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os.killpg(0, signal.SIGKILL)

    if at_once and sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=watch, name="outplay-watch", daemon=True).start()


def limit_this_process(seconds: int, memory: int) -> None:
    """Past so much processor time it ends, and past so many bytes it gets no more."""
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds}
    if sys.platform == "linux":  # macOS refuses this limit
        limits[resource.RLIMIT_AS] = memory
    for kind, wanted in limits.items():
        hard = resource.getrlimit(kind)[1]
        soft = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(kind, (soft, hard))


OUT_OF_TIME = -signal.SIGXCPU
OUT_OF_STACK = -signal.SIGSEGV
KILLED_FROM_OUTSIDE = frozenset({-signal.SIGKILL, -signal.SIGTERM, -signal.SIGHUP})


def describe_exit(status: int) -> str:
    return (signal.strsignal(-status) if status < 0 else None) or f"exit status {status}"
