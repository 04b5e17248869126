"""Lines to and from a program that may do anything at all."""

import contextlib
import os
import queue
import shlex
import shutil
import subprocess
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from typing import IO

from outplay.errors import OptionError, OutplayError
from outplay.support.systems import system

MAX_LINE = 1 << 16
MAX_BYTES = 8 << 20
"""On both of its outputs, between one question and the next."""

_LOOK_SECONDS = 0.05
_SECONDS_TO_QUIT = 0.3
_LAST_WORDS = 300


class ProgramFault(OutplayError):
    """The program broke the protocol, and has been ended."""


def command_from(text: str) -> list[str]:
    """Split at spaces outside quotes. A backslash is itself, as in a Windows path."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    try:
        words = [text] if os.path.isfile(os.path.expanduser(text)) else list(lexer)
    except ValueError:
        raise OptionError(f"a quotation mark is never closed in the command {text!r}") from None
    if not words:
        raise OptionError("name the program to run, as in uci:stockfish")
    name = os.path.expanduser(words[0])
    if (found := shutil.which(name)) is None:
        cause = "isn't executable" if os.path.isfile(name) else "is neither a file nor on the PATH"
        raise OptionError(f"the program {words[0]!r} {cause}")
    if system.needs_a_shell(found):
        raise OptionError(f"{found} would need a shell; name the program that it starts")
    return [os.path.abspath(found), *words[1:]]


class _Streams:
    """What the threads share. They hold nothing else, so a dropped conversation can end."""

    def __init__(self) -> None:
        self.heard: queue.Queue[bytes | None] = queue.Queue()
        self.to_say: queue.Queue[bytes | None] = queue.Queue()
        self.room, self.is_flooded, self.complaint = MAX_BYTES, False, b""

    def listen(self, stream: IO[bytes], is_answer: bool) -> None:
        with stream:
            while not self.is_flooded and (line := stream.readline(MAX_LINE)):
                self.room -= len(line) + 32  # or millions of empty lines would fit
                self.is_flooded |= self.room < 0 or (is_answer and len(line) == MAX_LINE)
                if is_answer:
                    self.heard.put(line)
                elif line.strip():
                    self.complaint = line
        if is_answer:
            self.heard.put(None)

    def speak(self, stream: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stream:
            while (data := self.to_say.get()) is not None:
                stream.write(data)
                stream.flush()


class Conversation:
    def __init__(self, command: list[str]) -> None:
        pipe, self._streams = subprocess.PIPE, (streams := _Streams())
        try:
            tree = system.ProcessTree(command, foreign=True, stdin=pipe, stdout=pipe, stderr=pipe)
        except OSError as error:
            raise ProgramFault(f"the program can't be started: {error.strerror}") from None
        self._process = process = tree.process
        self._end = weakref.finalize(self, _end, tree, streams)
        self._errors = _start(streams.listen, process.stderr, False)
        _start(streams.listen, process.stdout, True)
        _start(streams.speak, process.stdin)

    def say(self, *lines: str) -> None:
        """Never waits, even if the program doesn't read."""
        self._streams.room = MAX_BYTES
        self._streams.to_say.put("".join(f"{line}\n" for line in lines).encode(errors="replace"))

    def lines(self, seconds: float) -> Iterator[str]:
        """As they come, until a `ProgramFault`."""
        streams, deadline, has_ended = self._streams, time.monotonic() + seconds, False
        while not streams.is_flooded:
            if time.monotonic() > deadline:
                raise self.fault(f"hung: no answer in {seconds:g} s")
            try:
                line = streams.heard.get(timeout=_LOOK_SECONDS)
            except queue.Empty:
                if not has_ended:  # a child of its own may be holding its output open
                    has_ended = self._process.poll() is not None
                    continue
                line = None
            if line is None and not streams.is_flooded:
                raise self._ending()
            if line and not streams.is_flooded:
                yield line.decode("utf-8-sig", "replace").strip(" \r\n")
        limit = f"{MAX_BYTES >> 20} MB for an answer, or {MAX_LINE >> 10} kB in a line"
        raise self.fault(f"flooded its output, past the limit of {limit}")

    def fault(self, what: str) -> ProgramFault:
        self._end()
        return ProgramFault(f"the program {what}")

    def close(self, *farewell: str) -> None:
        """It gets a moment to end by itself."""
        try:
            self.say(*farewell)
            self._streams.to_say.put(None)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_SECONDS_TO_QUIT)
        finally:
            self._end()

    def _ending(self) -> ProgramFault:
        try:
            what = f"ended ({system.describe_exit(self._process.wait(_SECONDS_TO_QUIT))})"
        except subprocess.TimeoutExpired:
            what = "closed its output"
        self._errors.join(_SECONDS_TO_QUIT)
        last = self._streams.complaint.decode(errors="replace").strip()[:_LAST_WORDS]
        return self.fault(what + (f" after writing {last!r}" if last else ""))


def _start(work: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, name="outplay-program", daemon=True)
    thread.start()
    return thread


def _end(tree: system.ProcessTree, streams: _Streams) -> None:
    streams.to_say.put(None)
    tree.kill()
