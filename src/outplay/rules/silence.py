"""Keeping what the rules print or log, in games that only Outplay sees, away from the user."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Any


class _OtherThreads:
    """A stream that drops what one thread writes."""

    def __init__(self, stream: Any) -> None:
        self._stream, self._thread = stream, threading.get_ident()

    def write(self, text: str) -> Any:
        return len(text) if threading.get_ident() == self._thread else self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def silenced() -> Iterator[None]:
    thread = threading.get_ident()

    def from_other_threads(record: logging.LogRecord) -> bool:
        return threading.get_ident() != thread

    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    handlers = [handler for logger in loggers for handler in getattr(logger, "handlers", ())]
    with ExitStack() as stack:
        for handler in filter(None, [logging.lastResort, *handlers]):
            handler.addFilter(from_other_threads)
            stack.callback(handler.removeFilter, from_other_threads)
        stack.enter_context(redirect_stdout(_OtherThreads(sys.stdout)))
        yield
