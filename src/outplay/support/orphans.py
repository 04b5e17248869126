"""Keeps a child process from outliving the one that started it."""

import os
import signal
import threading
import time

_WATCH_SECONDS = 0.2


def end_with(parent: int) -> None:
    """Kill this process's group once `parent` is gone. The process must have its own group."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, name="outplay-watch", daemon=True).start()
