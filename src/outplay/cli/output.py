"""Results on standard output; progress and warnings on standard error."""

import contextlib
import errno
import importlib
import json
import math
import os
import sys
import time
import warnings
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self

import click

from outplay.errors import SlowRulesWarning
from outplay.support import activity

if TYPE_CHECKING:
    from rich.status import Status

MISTAKE = 2
"""The exit status for a user's mistake."""

_QUIET_SECONDS = 0.3  # a quick answer needs no spinner
_LOG_SECONDS = 10.0  # between lines of progress, where there is no terminal to redraw


class Output:
    def __init__(self) -> None:
        self._stdout = sys.stdout
        self._status: Status | None = None
        self._since = time.monotonic()
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> Self:
        # A print() in the user's rules mustn't end up among the results.
        self._cleanup.enter_context(contextlib.redirect_stdout(sys.stderr))
        self._cleanup.enter_context(warnings.catch_warnings())
        self._cleanup.callback(activity.show_with, None)
        self._cleanup.callback(self.clear)
        warnings.simplefilter("default", SlowRulesWarning)
        warnings.showwarning = self._show_warning
        activity.show_with(self._busy)
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def line(self, text: str = "", *, end: str = "\n", **style: Any) -> None:
        if self._stdout.isatty():
            self.clear()
        encoding = self._stdout.encoding or "utf-8"
        text = text.encode(encoding, errors="replace").decode(encoding)
        self._write((click.style(text, **style) if style else text) + end)

    def utf8_line(self, text: str) -> None:
        """For a program to read: the same bytes on every system."""
        self._write(f"{text}\n".encode(errors="replace"))

    def _write(self, data: str | bytes) -> None:
        try:
            click.echo(data, self._stdout, nl=False)
        except OSError as error:
            if error.errno == errno.EINVAL:  # how Windows tells of a closed pipe
                raise BrokenPipeError from None
            raise

    def wipe(self) -> None:
        """Clear the screen, if there is one."""
        if self._stdout.isatty():
            self.line("\033[2J\033[3J\033[H", end="")

    def can_show(self, text: str) -> bool:
        encoding = self._stdout.encoding or "utf-8"
        return text.encode(encoding, errors="replace").decode(encoding) == text

    def json(self, fields: Mapping[str, Any]) -> None:
        self.line(json.dumps(_plain(fields), allow_nan=False))

    def table(self, rows: Mapping[str, object]) -> None:
        """Labelled values, leaving out those that are None."""
        shown = {label: value for label, value in rows.items() if value is not None}
        width = max(map(len, shown))
        for label, value in shown.items():
            self.line(f"{label:{width}}  ", end="", dim=True)
            self.line(f"{value:,}" if type(value) is int else str(value))

    def ask(self, prompt: str) -> str | None:
        """A line typed by the user, or None at the end of the input."""
        self.clear()
        with contextlib.suppress(ImportError):
            if sys.stdin.isatty():
                importlib.import_module("readline")  # gives input() arrow keys and a history
        try:
            with contextlib.redirect_stdout(self._stdout):
                typed = input(prompt).strip()
        except EOFError:
            return None
        if not sys.stdin.isatty():
            self.line(typed)
        return typed

    def progress(self, text: str) -> None:
        waited = time.monotonic() - self._since
        if _can_redraw():
            if self._status or waited > _QUIET_SECONDS:
                self._spin(text)
        elif waited > _LOG_SECONDS:
            self._since = time.monotonic()
            click.echo(text, err=True)

    def clear(self) -> None:
        if self._status:
            self._status.stop()
        self._status, self._since = None, time.monotonic()

    def _spin(self, text: str) -> None:
        from rich.console import Console
        from rich.status import Status
        from rich.text import Text

        label = Text(text, no_wrap=True, overflow="ellipsis")  # Text is never read as markup
        if self._status:
            self._status.update(label)
        else:
            self._status = Status(label, console=Console(file=sys.stderr), refresh_per_second=8)
            self._status.start()

    @contextlib.contextmanager
    def _busy(self, description: str) -> Iterator[None]:
        if _can_redraw():
            self._spin(description)
        else:
            click.echo(f"{description} ...", err=True)
        try:
            yield
        finally:
            self.clear()

    def _show_warning(self, message: Warning | str, *_: Any, **__: Any) -> None:
        self.clear()
        click.echo(f"Warning: {message}", err=True)


def _can_redraw() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def _plain(value: Any) -> Any:
    """JSON has no infinity, so an infinite estimate becomes the largest float."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and math.isinf(value):
        return math.copysign(sys.float_info.max, value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return value
