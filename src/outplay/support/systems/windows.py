"""64-bit Windows. `posix` says what each name is for."""

import ctypes
import mmap
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

assert sys.platform == "win32"

import _winapi  # noqa: E402
from multiprocessing.connection import PipeConnection  # noqa: E402

WAKING_SIGNAL: int = signal.SIGINT  # no other ends a sleep
HAS_JITLINK = False
PASSES_WIDE_INTEGERS_BY_ADDRESS = True

OUT_OF_TIME = 0xC0000044  # STATUS_QUOTA_EXCEEDED
OUT_OF_STACK = 0xC00000FD
KILLED_FROM_OUTSIDE = frozenset({1, 15})  # by the Task Manager or taskkill; by os.kill

_CRASHES = {0xC0000005: "access violation", OUT_OF_STACK: "stack overflow", 0xC0000409: "abort"}
_WATCH_SECONDS = 0.2
_CREATE_SUSPENDED = 0x4
_EXTENDED_LIMITS, _LIMIT_MEMORY, _KILL_ON_CLOSE = 9, 0x100, 0x2000

_Handle = ctypes.c_void_p
_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _Handle
ctypes.WinDLL("winmm").timeBeginPeriod(1)  # or a wait may be 16 ms late, and a search with it


class _JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", ctypes.c_uint32),
        ("other_limits_and_counters", ctypes.c_int64 * 11),
        ("process_memory", ctypes.c_size_t),
        ("other_memory", ctypes.c_size_t * 3),
    )


def cache_home() -> Path:
    return Path(os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local"))


def installed_memory() -> int:
    status = (ctypes.c_uint64 * 8)(64)  # MEMORYSTATUSEX, which starts with its own size
    _require(_kernel.GlobalMemoryStatusEx(status))
    return int(status[1])


def private_memory(size: int) -> mmap.mmap:
    return mmap.mmap(-1, size)


def shared_memory(size: int, handle: int | None = None) -> tuple[mmap.mmap, int | None]:
    """Its handle is a negative number, by which it is named."""
    if handle is None:
        number = int.from_bytes(os.urandom(7))
        return mmap.mmap(-1, size, f"outplay-{number}"), -number
    return mmap.mmap(-1, size, f"outplay-{-handle}"), None


def release(handle: int) -> None:
    """Shared memory lasts for as long as it is mapped."""


def inherited_connection(handle: int) -> Any:
    os.set_handle_inheritable(handle, False)
    return PipeConnection(handle)


def native_symbols() -> dict[str, int]:
    """With a null frame, this pair jumps without unwinding, for which our code has no tables."""
    library = ctypes.CDLL("ucrtbase")
    found = {"_setjmp": library["__intrinsic_setjmp"], "_longjmp": library["longjmp"]}
    return {name: ctypes.cast(found[name], _Handle).value or 0 for name in found}


def around_forks(**hooks: Callable[[], object]) -> None:
    """There are none."""


def wake_main_thread() -> None:
    signal.raise_signal(WAKING_SIGNAL)


def needs_a_shell(program: str) -> bool:
    return program.lower().endswith((".bat", ".cmd"))


class ProcessTree:
    """A job object, which Windows ends when its last handle closes."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        handles: Sequence[int] = (),
        foreign: bool = False,
        **streams: Any,
    ) -> None:
        inherited = [handle for handle in handles if handle > 0]  # the rest name shared memory
        for handle in inherited:
            os.set_handle_inheritable(handle, True)
        self.process = subprocess.Popen(
            command,
            startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": inherited}),
            # It must start nothing before it is in the job.
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP | _CREATE_SUSPENDED,
            **streams,
        )
        own = _Handle(int(self.process._handle))  # type: ignore[attr-defined]
        try:
            self._job: int | None = _job_for(own, _JobLimits(flags=_KILL_ON_CLOSE))
        except OSError:
            self.process.kill()
            raise
        ctypes.WinDLL("ntdll").NtResumeProcess(own)

    def kill(self) -> None:
        job, self._job = self._job, None
        if job is not None:
            _kernel.TerminateJobObject(_Handle(job), 1)
            _winapi.CloseHandle(job)
        self.process.wait()


def end_with(parent: int, *, at_once: bool = False) -> None:
    """The parent's job does that."""


def limit_this_process(seconds: int, memory: int) -> None:
    def watch() -> None:
        while time.process_time() < seconds:
            time.sleep(_WATCH_SECONDS)
        _winapi.TerminateProcess(_winapi.GetCurrentProcess(), OUT_OF_TIME)

    own = _Handle(_winapi.GetCurrentProcess())
    _job_for(own, _JobLimits(flags=_LIMIT_MEMORY, process_memory=memory))
    threading.Thread(target=watch, name="outplay-watch", daemon=True).start()


def describe_exit(status: int) -> str:
    return _CRASHES.get(status) or f"exit status {status}"


def _job_for(process: ctypes.c_void_p, limits: _JobLimits) -> int:
    job = _Handle(_require(_kernel.CreateJobObjectW(None, None)))
    size = ctypes.sizeof(limits)
    _require(_kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), size))
    _require(_kernel.AssignProcessToJobObject(job, process))
    return job.value or 0


def _require(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
